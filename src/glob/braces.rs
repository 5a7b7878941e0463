//! Expands `{a,b}` and `@(a|b)` into a list of globs without them.
//!
//! Groups nest and multiply, so a short glob can stand for a huge list. The count, the bytes and the work are all
//! limited.

use super::Glob;
use crate::limits;
use crate::wildcard::Class;

const MAX_EXPANDED_BYTES: usize = 2 * limits::PATTERN_BYTES;
const MAX_WORK: usize = 32 * MAX_EXPANDED_BYTES;

/// A position in UTF-16 units, and the cause.
type Error = (usize, String);
type Result<T> = std::result::Result<T, Error>;

/// The alternatives of `glob`, with their escapes and classes left as they are.
pub fn expand(glob: &str) -> Result<Vec<String>> {
    Expander::new(glob).sequence(&[], 0)
}

/// Rules are expanded as globs are, but a fault in their syntax is no error.
impl Glob {
    /// The alternatives of an ignore rule, or the rule itself if it is malformed. `None` if they would take more than
    /// `allowance` bytes, at `bytes_each` apiece besides their text. The work done comes off `allowance` either way.
    pub fn expand_within(rule: &str, allowance: &mut usize, bytes_each: usize) -> Option<Vec<String>> {
        *allowance = allowance.checked_sub(rule.len() * size_of::<char>())?;
        let mut expander = Expander {
            max_count: limits::BRACE_ALTERNATIVES.min(*allowance / bytes_each),
            max_work: MAX_WORK.min(*allowance),
            ..Expander::new(rule)
        };
        let alternatives = expander.sequence(&[], 0).ok();
        *allowance = allowance.saturating_sub(expander.work);
        alternatives.or_else(|| expander.is_malformed.then(|| vec![rule.to_owned()]))
    }

    /// The alternatives of a `deny` rule. What is malformed is plain text, and a group with no comma, as in
    /// `{{name}}`, also stands for its own spelling. `None` past the limits.
    pub fn expand_leniently(rule: &str) -> Option<Vec<String>> {
        Expander { is_lenient: true, ..Expander::new(rule) }.sequence(&[], 0).ok()
    }
}

/// The class that starts after the `[` before `text`, and its length. A class does not span a slash.
pub fn class_at(text: &[char]) -> Option<(Class, usize)> {
    Class::parse(text, Some('/'))
}

struct Expander {
    text: Vec<char>,
    at: usize,
    /// The bytes copied, and the characters searched for a `)`, so far.
    work: usize,
    /// How many `[` opened no class. They are limited, because each costs a scan to the end of its path segment.
    unclosed: usize,
    max_count: usize,
    max_work: usize,
    is_lenient: bool,
    /// It failed on the syntax, and not on a limit.
    is_malformed: bool,
}

impl Expander {
    fn new(glob: &str) -> Self {
        Self {
            text: glob.chars().collect(),
            at: 0,
            work: 0,
            unclosed: 0,
            max_count: limits::BRACE_ALTERNATIVES,
            max_work: MAX_WORK,
            is_lenient: false,
            is_malformed: false,
        }
    }

    /// Reads up to one of `ends`, or to the end of the glob.
    fn sequence(&mut self, ends: &[char], depth: usize) -> Result<Vec<String>> {
        let mut heads = vec![String::new()];
        // Plain text waits here, so that it is copied to every alternative once.
        let mut plain = String::new();
        while let Some(&c) = self.text.get(self.at).filter(|c| !ends.contains(c)) {
            let tails = match (c, self.text.get(self.at + 1).copied()) {
                ('{', _) => self.group(1, [',', '}'], depth)?,
                ('@', Some('(')) if self.closing()?.is_some() => self.group(2, ['|', ')'], depth)?,
                ('!', Some('(')) if !self.is_lenient && self.closing()?.is_some() => {
                    return Err(self.malformed(
                        self.at,
                        "!(…) is not supported; use `exclude`, or a second glob that starts with \"!\"",
                    ));
                }
                ('?' | '*' | '+', Some('('))
                    if !self.is_lenient && self.closing()?.is_some_and(|inside| inside.contains(&'|')) =>
                {
                    return Err(self.malformed(self.at, &format!("{c}(a|b) is not supported; write {{a,b}}")));
                }
                _ => {
                    let length = match c {
                        '\\' => 2,
                        '[' => self.class_length()?,
                        _ => 1,
                    };
                    plain.extend(self.text[self.at..].iter().take(length));
                    self.at += length;
                    continue;
                }
            };
            heads = self.product(&heads, &std::mem::take(&mut plain), &tails)?;
        }
        self.product(&heads, &plain, &[String::new()])
    }

    fn group(&mut self, opening: usize, ends: [char; 2], depth: usize) -> Result<Vec<String>> {
        let start = self.at;
        if depth == limits::NESTING {
            return Err(self.fail(start, &format!("braces nest more than {} deep", limits::NESTING)));
        }
        self.at += opening;
        let mut all = Vec::new();
        let mut bytes = 0;
        let mut has_choice = false;
        loop {
            let more = self.sequence(&ends, depth + 1)?;
            bytes += size(&more);
            all.extend(more);
            self.check_size(all.len(), bytes, 0)?;
            self.at += 1;
            match self.text.get(self.at - 1) {
                Some(&c) if c == ends[1] => break,
                Some(_) => has_choice = true,
                None if self.is_lenient => {
                    // Each retry reads the rest again, so it counts as work.
                    self.work += (self.text.len() - start) * size_of::<String>();
                    self.at = start + opening;
                    return Ok(vec![self.text[start..self.at].iter().collect()]);
                }
                None => return Err(self.malformed(start, "this group is not closed; a backslash makes it literal")),
            }
        }
        if self.is_lenient && !has_choice {
            all.push(self.text[start..self.at].iter().collect());
        }
        Ok(all)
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

    fn check_size(&self, count: usize, bytes: usize, more_work: usize) -> Result<()> {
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

    fn fail(&self, at: usize, cause: &str) -> Error {
        (self.text[..at].iter().map(|c| c.len_utf16()).sum(), cause.to_owned())
    }
}

fn size(texts: &[String]) -> usize {
    texts.iter().map(String::len).sum()
}

#[cfg(test)]
mod tests {
    use super::expand;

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
