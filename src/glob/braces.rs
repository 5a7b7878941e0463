//! Expands `{a,b}` and `@(a|b)` into a list of globs without them.
//!
//! Groups nest and multiply, so a short glob can stand for a huge list. The count, the bytes and the work are all
//! limited. Ignore rules and `deny` have only these two forms, and `forms` adds the rest for callers' globs.

use super::forms::Forms;
use crate::limits;
use crate::wildcard::Class;

const MAX_EXPANDED_BYTES: usize = 2 * limits::PATTERN_BYTES;
const MAX_WORK: usize = 32 * MAX_EXPANDED_BYTES;

/// A position in UTF-16 units, and the cause.
type Error = (usize, String);
pub type Result<T> = std::result::Result<T, Error>;

/// The alternatives of an ignore rule, or the rule itself if it is malformed. `None` if they would take more than
/// `allowance` bytes, at `bytes_each` apiece besides their text. The work done comes off `allowance` either way.
pub fn expand_within(rule: &str, allowance: &mut usize, bytes_each: usize) -> Option<Vec<String>> {
    *allowance = allowance.checked_sub(rule.len() * size_of::<char>())?;
    let mut expander = Expander {
        max_count: limits::BRACE_ALTERNATIVES.min(*allowance / bytes_each),
        max_work: MAX_WORK.min(*allowance),
        ..Expander::new(rule, Dialect::Ignore)
    };
    let alternatives = expander.sequence(&[], 0).ok();
    *allowance = allowance.saturating_sub(expander.work);
    alternatives.or_else(|| expander.is_malformed.then(|| vec![rule.to_owned()]))
}

/// The alternatives of a `deny` rule. What is malformed is plain text, and a group with no comma, as in
/// `{{name}}`, also stands for its own spelling. `None` past the limits.
pub fn expand_leniently(rule: &str) -> Option<Vec<String>> {
    Expander::new(rule, Dialect::Deny).sequence(&[], 0).ok()
}

/// The class that starts after the `[` before `text`, and its length. A class does not span a slash.
pub fn class_at(text: &[char]) -> Option<(Class, usize)> {
    Class::parse(text, Some('/'))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Ignore,
    Deny,
    Caller,
}

pub struct Expander {
    pub text: Vec<char>,
    pub at: usize,
    /// Where the alternative in parentheses that is being read ends, or else the text.
    pub end: usize,
    pub forms: Forms,
    /// The bytes copied, and the characters searched for a `)`, so far.
    work: usize,
    /// How many `[` opened no class. They are limited, because each costs a scan to the end of its path segment.
    pub unclosed: usize,
    max_count: usize,
    max_work: usize,
    dialect: Dialect,
    /// It failed on the syntax, and not on a limit.
    pub is_malformed: bool,
}

impl Expander {
    pub fn new(glob: &str, dialect: Dialect) -> Self {
        Self {
            text: glob.chars().collect(),
            at: 0,
            end: glob.chars().count(),
            forms: Forms::default(),
            work: 0,
            unclosed: 0,
            max_count: limits::BRACE_ALTERNATIVES,
            max_work: MAX_WORK,
            dialect,
            is_malformed: false,
        }
    }

    /// Reads up to one of `ends`, or to `self.end`.
    pub fn sequence(&mut self, ends: &[char], depth: usize) -> Result<Vec<String>> {
        let mut heads = vec![String::new()];
        // Plain text waits here, so that it is copied to every alternative once.
        let mut plain = String::new();
        while let Some(&c) = self.text[..self.end].get(self.at).filter(|c| !ends.contains(c)) {
            let tails = if self.dialect == Dialect::Caller { self.form(c, depth)? } else { self.rule_form(c, depth)? };
            if let Some(tails) = tails {
                heads = self.product(&heads, &std::mem::take(&mut plain), &tails)?;
            } else {
                let length = self.plain_length(c)?;
                plain.extend(self.text[self.at..].iter().take(length));
                self.at += length;
            }
        }
        self.product(&heads, &plain, &[String::new()])
    }

    /// Reads the group of a rule that starts at the current character `c`, if one does.
    fn rule_form(&mut self, c: char, depth: usize) -> Result<Option<Vec<String>>> {
        let start = self.at;
        let is_strict = self.dialect == Dialect::Ignore;
        let (mut all, separators) = match (c, self.text.get(start + 1).copied()) {
            ('{', _) => self.choices(1, [',', '}'], depth)?,
            ('@', Some('(')) if self.closing()?.is_some() => self.choices(2, ['|', ')'], depth)?,
            ('!' | '?' | '*' | '+', Some('('))
                if is_strict && self.closing()?.is_some_and(|inside| c == '!' || inside.contains(&'|')) =>
            {
                return Err(self.malformed(start, "a rule has no extglobs"));
            }
            _ => return Ok(None),
        };
        // A group that is not closed has its spelling already.
        if !is_strict && separators.is_empty() && matches!(self.text[self.at - 1], '}' | ')') {
            all.push(self.source(start));
        }
        Ok(Some(all))
    }

    /// The alternatives of the group that opens here with `opening` characters, and the places of its separators.
    pub fn choices(&mut self, opening: usize, ends: [char; 2], depth: usize) -> Result<(Vec<String>, Vec<usize>)> {
        let start = self.at;
        if depth == limits::NESTING {
            return Err(self.fail(start, &format!("braces nest more than {} deep", limits::NESTING)));
        }
        self.at += opening;
        let (mut all, mut separators) = (Vec::new(), Vec::new());
        let mut bytes = 0;
        loop {
            let more = self.sequence(&ends, depth + 1)?;
            bytes += size(&more);
            all.extend(more);
            self.check_size(all.len(), bytes, 0)?;
            self.at += 1;
            match self.text[..self.end].get(self.at - 1) {
                Some(&c) if c == ends[1] => return Ok((all, separators)),
                Some(_) => separators.push(self.at - 1),
                None if self.dialect == Dialect::Deny => {
                    // Each retry reads the rest again, so it counts as work.
                    self.work += (self.text.len() - start) * size_of::<String>();
                    self.at = start + opening;
                    return Ok((vec![self.source(start)], Vec::new()));
                }
                None => return Err(self.malformed(start, "this group is not closed; a backslash makes it literal")),
            }
        }
    }

    /// What has been read since `start`.
    pub fn source(&self, start: usize) -> String {
        self.text[start..self.at].iter().collect()
    }

    /// The length of the escape, class or character that starts with the current character `c`.
    pub fn plain_length(&mut self, c: char) -> Result<usize> {
        match c {
            '\\' => Ok(2),
            '[' => self.class_length(),
            _ => Ok(1),
        }
    }

    /// What lies between the parenthesis after the current character and its closing one.
    fn closing(&mut self) -> Result<Option<&[char]>> {
        let inside = &self.text[self.at + 2..];
        let length = inside.iter().position(|&c| c == ')');
        self.work += length.unwrap_or(inside.len());
        if self.work > self.max_work {
            return Err(self.fail(self.at + 1, "too many parentheses are open; a backslash makes one literal"));
        }
        Ok(length.map(|length| &inside[..length]))
    }

    /// The length of the class at the current `[`, or 1 if that is plain text.
    fn class_length(&mut self) -> Result<usize> {
        let class = class_at(&self.text[self.at + 1..]);
        self.unclosed += usize::from(class.is_none());
        if self.unclosed > limits::NESTING {
            let cause = format!("more than {} brackets are open; a backslash makes one literal", limits::NESTING);
            return Err(self.fail(self.at, &cause));
        }
        Ok(1 + class.map_or(0, |(_, length)| length))
    }

    /// Every head, followed by `plain`, followed by every tail.
    fn product(&mut self, heads: &[String], plain: &str, tails: &[String]) -> Result<Vec<String>> {
        let count = heads.len() * tails.len();
        let bytes = size(heads) * tails.len() + plain.len() * count + size(tails) * heads.len();
        let work = count * size_of::<String>() + bytes;
        self.check_size(count, bytes, work)?;
        self.work += work;
        Ok(heads.iter().flat_map(|head| tails.iter().map(move |tail| [head, plain, tail].concat())).collect())
    }

    pub fn check_size(&self, count: usize, bytes: usize, more_work: usize) -> Result<()> {
        if count > self.max_count || bytes > MAX_EXPANDED_BYTES || self.work + more_work > self.max_work {
            return Err(self
                .fail(0, &format!("its braces expand too far (at most {} alternatives)", limits::BRACE_ALTERNATIVES)));
        }
        Ok(())
    }

    fn malformed(&mut self, at: usize, cause: &str) -> Error {
        self.is_malformed = true;
        self.fail(at, cause)
    }

    pub fn fail(&self, at: usize, cause: &str) -> Error {
        (self.text[..at].iter().map(|c| c.len_utf16()).sum(), cause.to_owned())
    }
}

pub fn size(texts: &[String]) -> usize {
    texts.iter().map(String::len).sum()
}

#[cfg(test)]
mod tests {
    use super::{Dialect, Expander, Result, expand_leniently, expand_within};

    fn expand(rule: &str) -> Result<Vec<String>> {
        Expander::new(rule, Dialect::Ignore).sequence(&[], 0)
    }

    #[test]
    fn rules_lack_the_forms_of_callers() {
        let within = |rule| expand_within(rule, &mut 100_000, 1).unwrap();
        assert_eq!(within("{1..2}{a, b}(c|d)"), ["1..2a(c|d)", "1..2 b(c|d)"]);
        assert_eq!(within("{a,b}!(c)"), ["{a,b}!(c)"]);
        assert_eq!(expand_leniently("{1..2}+(a|b){").unwrap(), ["1..2+(a|b){", "{1..2}+(a|b){"]);
    }

    #[test]
    fn groups_nest_and_multiply() {
        assert_eq!(expand("{a,b{c,}}/@(x|y)").unwrap(), ["a/x", "a/y", "bc/x", "bc/y", "b/x", "b/y"]);
    }

    #[test]
    fn escapes_and_classes_hide_braces() {
        assert_eq!(expand(r"\{a,b}[{]").unwrap(), [r"\{a,b}[{]"]);
    }

    #[test]
    fn an_unclosed_group_is_located() {
        assert_eq!(expand("😀/{a,b").unwrap_err().0, 3);
    }
}
