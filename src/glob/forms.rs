//! The forms that callers' globs have and rules lack: extglobs, `(a|b)`, ranges, `{id}` and `{a, b}`.
//!
//! Each of them could also be part of a file's name. So a form expands to its meaning and to its own spelling, and the
//! glob is read once more as a rule is, with these forms as ordinary text: `*(1).txt` finds `copy(1).txt`.

use std::collections::{HashMap, HashSet};

use super::braces::{Dialect, Expander, Result, size};
use super::parse::MARK;
use super::range::Range;
use crate::limits;

/// Spellings multiply, so a glob with more groups in parentheses than this is spelled only as a whole.
const MAX_SPELLED_GROUPS: usize = 5;
/// Each costs time for every name.
const MAX_EXTGLOBS: usize = 1000;

/// The alternatives of `glob`, for `Glob::parse`. Escapes and classes are left as they are.
pub fn expand(glob: &str) -> Result<Vec<String>> {
    if glob.contains(MARK) {
        return Err((0, "it holds a NUL character".to_owned()));
    }
    let mut as_rule = Expander::new(glob, Dialect::Ignore);
    let plain = match as_rule.sequence(&[], 0) {
        result if !glob.contains(['{', '(']) => return result,
        Err(_) if as_rule.is_malformed => Vec::new(),
        result => result?,
    };
    let read = |spells| {
        let mut expander = Expander::new(glob, Dialect::Caller);
        expander.forms = Forms { spells, parentheses: expander.pair_parentheses()?, ..Forms::default() };
        expander.sequence(&[], 0)
    };
    let mut all = read(true).or_else(|_| read(false).map(|meant| [meant, vec![literal(glob)]].concat()))?;
    all.extend(plain);
    let mut seen = HashSet::new();
    all.retain(|alternative| seen.insert(alternative.clone()));
    Ok(all)
}

/// What an `Expander` keeps for a caller's glob.
#[derive(Default)]
pub struct Forms {
    /// A form also expands to its own spelling.
    spells: bool,
    /// For each `(` that is closed, the places of its bars and then of its `)`.
    parentheses: HashMap<usize, Vec<usize>>,
    is_in_extglob: bool,
    spelled_groups: usize,
    extglobs: usize,
}

impl Expander {
    /// Parentheses do not pair across the edge of a brace.
    fn pair_parentheses(&mut self) -> Result<HashMap<usize, Vec<usize>>> {
        let mut pairs = HashMap::new();
        // The open parentheses of the innermost brace, and those of the braces around it.
        let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
        let mut outer = Vec::new();
        while let Some(&c) = self.text.get(self.at) {
            match (c, open.last_mut()) {
                ('{', _) => outer.push(std::mem::take(&mut open)),
                ('}', _) => open = outer.pop().unwrap_or(open),
                ('(', _) => open.push((self.at, Vec::new())),
                ('|', Some((_, stops))) => stops.push(self.at),
                (')', Some((_, stops))) => {
                    stops.push(self.at);
                    pairs.extend(open.pop());
                }
                _ => {}
            }
            self.at += self.plain_length(c)?;
        }
        (self.at, self.unclosed) = (0, 0);
        Ok(pairs)
    }

    /// Reads the form that starts at the current character `c`, if one does.
    pub(super) fn form(&mut self, c: char, depth: usize) -> Result<Option<Vec<String>>> {
        let (stops, least) = match c {
            '{' => return self.braces(depth).map(Some),
            '@' | '?' | '*' | '+' | '!' => (self.forms.parentheses.get(&(self.at + 1)), 1),
            '(' => (self.forms.parentheses.get(&self.at), 2),
            _ => return Ok(None),
        };
        stops.filter(|stops| stops.len() >= least).cloned().map(|stops| self.parentheses(c, &stops, depth)).transpose()
    }

    fn braces(&mut self, depth: usize) -> Result<Vec<String>> {
        let start = self.at;
        if let Some((range, length)) = Range::parse(&self.text[start + 1..]) {
            self.check_size(range.count(), range.padding_bytes(), 0)?;
            self.at += 1 + length;
            return Ok(range.members().chain(self.forms.spells.then(|| self.source(start))).collect());
        }
        let (mut all, commas) = self.choices(1, [',', '}'], depth)?;
        if commas.is_empty() {
            // `{{name}}` is that name or `name`, and not `{name}`.
            let inside = String::from_iter(&self.text[start + 1..self.at - 1]);
            all.retain(|choice| self.forms.spells && !(inside.starts_with('{') && *choice == inside));
            all.push(self.source(start));
        } else if commas.iter().any(|comma| self.text[comma + 1].is_whitespace()) {
            let mut meant: Vec<_> = all.iter().map(|choice| trimmed(choice).to_owned()).collect();
            if self.forms.spells {
                meant.extend(all.into_iter().filter(|choice| trimmed(choice) != choice).chain([self.source(start)]));
            }
            all = meant;
        }
        Ok(all)
    }

    /// `operator` is the character before the parenthesis, or that itself in a bare group.
    fn parentheses(&mut self, operator: char, stops: &[usize], depth: usize) -> Result<Vec<String>> {
        let (start, end, was_in_extglob) = (self.at, self.end, self.forms.is_in_extglob);
        let is_extglob = !matches!(operator, '@' | '(');
        self.forms.extglobs += usize::from(is_extglob);
        if depth == limits::NESTING || self.forms.extglobs > MAX_EXTGLOBS {
            let cause =
                format!("it has more than {MAX_EXTGLOBS} extglobs, or nests more than {} deep", limits::NESTING);
            return Err(self.fail(start, &cause));
        }
        self.forms.is_in_extglob |= is_extglob;
        self.at += if operator == '(' { 1 } else { 2 };
        let (mut all, mut bytes) = (Vec::new(), 0);
        for &stop in stops {
            self.end = stop;
            let more = self.sequence(&[], depth + 1)?;
            bytes += size(&more);
            all.extend(more);
            self.check_size(all.len(), bytes, 0)?;
            self.at = stop + 1;
        }
        (self.end, self.forms.is_in_extglob) = (end, was_in_extglob);

        let source = self.source(start);
        // As in `*(1).txt`, it reads well with its parentheses as text.
        let may_be_text = is_extglob && operator != '!' && stops.len() == 1;
        match operator {
            '@' | '(' => {}
            _ if !source.contains('/') => {
                all = vec![format!("{MARK}{operator}{}{MARK})", all.join(&format!("{MARK}|")))];
            }
            '?' => all.push(String::new()),
            _ if may_be_text => all = vec![source.clone()],
            _ => {
                return Err(
                    self.fail(start, &format!("{operator}(…) cannot hold a slash; write {{a/b,c}}, or use `exclude`"))
                );
            }
        }
        if self.forms.spells && !was_in_extglob {
            self.forms.spelled_groups += 1;
            if self.forms.spelled_groups > MAX_SPELLED_GROUPS {
                return Err(self.fail(start, "it has too many spellings"));
            }
            all.push(literal(&source));
            all.extend(may_be_text.then_some(source));
        }
        Ok(all)
    }
}

/// Without its outer blanks, unless it has nothing else or the last is escaped.
fn trimmed(choice: &str) -> &str {
    match choice.trim() {
        "" => choice,
        text if text.ends_with('\\') => choice.trim_start(),
        text => text,
    }
}

/// An alternative that matches `text` alone.
fn literal(text: &str) -> String {
    text.chars().flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
