//! The paths that no call may see.
//!
//! A rule is read as git reads it, and then in every other way that its author may have meant: as a path with `.`,
//! `..` or the root in it, with its braces expanded, without its outer blanks, and as plain text. Each reading becomes
//! one more rule in the same place, so it can only hide more. An exception has git's reading alone.

use std::path::{MAIN_SEPARATOR, Path, is_separator};

use super::members::{Member, Members};
use super::{Root, split, windows_readings};
use crate::error::{Code, Error, Result, quote};
use crate::glob::expand_leniently;
use crate::ignore::{Dialect, Name, Rules, fingerprint};
use crate::limits;
use crate::platform::{self, Kind};
use crate::text::fold;

/// What the braces of all the rules may add to them.
const MAX_EXPANDED_BYTES: usize = limits::PATTERN_BYTES;

/// Rules and names are both folded, so no letter case or composition gets round a rule.
pub struct Deny {
    rules: Rules,
    /// With several roots, each has its own rules in place of these, and all that lies between them is hidden.
    pub(super) members: Members,
    fingerprint: u64,
}

impl Deny {
    pub fn none() -> Self {
        Self::of_rules(Rules::parse(b"", Dialect::Git))
    }

    fn of_rules(rules: Rules) -> Self {
        Self { fingerprint: rules.fingerprint, rules, members: Members::default() }
    }

    pub(super) fn of_members(members: Members) -> Self {
        let add = |sum, member: &Member| fingerprint((sum, &member.path, member.root.deny.fingerprint));
        Self { fingerprint: members.iter().fold(0, add), members, ..Self::none() }
    }

    pub fn new(rules: &[String], root: &Root) -> Result<Self> {
        if rules.is_empty() {
            return Ok(Self::none());
        }
        let mut reader = Reader { roots: root.spellings().map(names_of), allowance: MAX_EXPANDED_BYTES };
        let texts: Vec<_> = rules.iter().map(|rule| folded(rule)).collect();
        let mut lines = Vec::new();
        for (index, (rule, text)) in rules.iter().zip(&texts).enumerate() {
            let text = text.strip_prefix('\u{FEFF}').filter(|_| index == 0).unwrap_or(text);
            for (line, written) in text.split('\n').zip(rule.split('\n')) {
                let mut readings = reader.readings(line).ok_or_else(|| expands_too_far(rule))?;
                if let Some(anchored) = from_respelt_root(written, root) {
                    readings.extend(reader.readings(&folded(&anchored)).ok_or_else(|| expands_too_far(rule))?);
                }
                lines.push((line, readings));
            }
            // A newline parts two rules, but a name can hold one too. The braces of many lines multiply when
            // they are read as one, and that is no fault of the rule.
            if text.contains('\n') {
                lines.push(("", reader.readings(text).unwrap_or_default()));
            }
        }
        Ok(Self::of_rules(Rules::with_readings(&lines)))
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.members.is_empty()
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// For an entry of a directory that is not denied itself.
    #[inline]
    pub fn hides(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        if !self.members.is_empty() {
            return match self.members.holding(directory) {
                Some(member) => member.root.deny.hides(&directory[member.path.len()..], name, is_directory),
                None => !is_directory || self.members.leaves_out(directory, name),
            };
        }
        !self.rules.is_empty()
            && self.rules.ignores([&fold(directory, true), b""], &Name::new(&fold(name, true), is_directory))
                == Some(true)
    }

    /// As `covers`. A path that leads nowhere is covered if either kind would be, so no error tells that it is missing.
    pub fn covers_as(&self, path: &[u8], kind: Option<Kind>) -> bool {
        kind.map_or_else(
            || self.covers(path, true) || self.covers(path, false),
            |kind| self.covers(path, kind == Kind::Dir),
        )
    }

    /// Whether `path`, or any directory on the way to it, is denied.
    pub fn covers(&self, path: &[u8], is_directory: bool) -> bool {
        let hides = |path, is_directory| {
            let (directory, name) = split(path);
            !name.is_empty() && self.hides(directory, name, is_directory)
        };
        // Nothing deeper can be searched, and the bound keeps a huge path from taking quadratic time.
        let mut parents = memchr::memchr_iter(b'/', path).take(crate::limits::DEPTH + 1);
        !self.is_empty() && (parents.any(|slash| hides(&path[..slash], true)) || hides(path, is_directory))
    }
}

/// Finds the other readings of rules.
struct Reader {
    /// The folded names in each spelling of the root.
    roots: [Vec<String>; 2],
    /// What is left of `MAX_EXPANDED_BYTES`.
    allowance: usize,
}

impl Reader {
    /// `None` if the braces expand too far.
    fn readings(&mut self, rule: &str) -> Option<Vec<String>> {
        if rule.starts_with('!') || trimmed(rule).is_empty() {
            return Some(Vec::new());
        }
        let path = platform::plain(trimmed(rule));
        let mut spellings = vec![rule.to_owned(), trimmed(rule).to_owned(), path.replace(MAIN_SEPARATOR, "/")];
        if cfg!(windows) {
            spellings.extend(windows_readings(&path));
        }
        spellings.dedup();
        let mut globs = Vec::new();
        for spelling in spellings {
            for alternative in self.alternatives(&spelling)? {
                globs.extend([trimmed(&alternative).to_owned(), alternative]);
            }
            if spelling.contains('\\') {
                globs.push(escaped(&spelling));
            }
            globs.push(spelling);
        }
        globs.dedup();
        let mut readings: Vec<_> = globs.iter().flat_map(|glob| self.as_paths(glob)).collect();
        readings.sort_unstable();
        readings.dedup();
        // Most rules have no reading but git's, and every entry of a walk meets every rule.
        if !rule.contains(['[', '#', '\n']) && trimmed(rule) == rule {
            readings.retain(|reading| reading != rule);
        }
        Some(readings)
    }

    /// Expands the braces, except for those in the root's own name.
    fn alternatives(&mut self, rule: &str) -> Option<Vec<String>> {
        let ends_root = |&slash: &usize| {
            let names = resolved(&[], &rule[..slash]).0;
            self.roots.iter().any(|root| below(root, &names).is_some_and(<[_]>::is_empty))
        };
        if !rule.contains('{') && !rule.contains("@(") {
            return Some(Vec::new());
        }
        let ends = rule.match_indices('/').map(|(slash, _)| slash).take(limits::DEPTH).chain([rule.len()]);
        let (root, rest) = rule.split_at(ends.into_iter().find(ends_root).unwrap_or(0));
        let alternatives = expand_leniently(rest)?;
        let bytes: usize = alternatives.iter().map(|alternative| root.len() + alternative.len() + 1).sum();
        self.allowance = self.allowance.checked_sub(bytes.saturating_sub(rule.len() + 1))?;
        Some(alternatives.iter().map(|alternative| [root, alternative].concat()).collect())
    }

    /// Rules in git's syntax for where `glob` leads, from the root and as an absolute path.
    fn as_paths(&self, glob: &str) -> Vec<String> {
        if glob.is_empty() {
            return Vec::new();
        }
        let ending = if glob.ends_with('/') { "/" } else { "" };
        let anchored = |names: &[&str]| match names {
            [] => "/**".to_owned(),
            _ => format!("/{}{ending}", names.join("/")),
        };
        let (names, climbs) = resolved(&[], glob);
        let mut rules = Vec::new();
        match names[..] {
            _ if climbs => {}
            [name] if name == glob.trim_end_matches('/') => {
                rules.push(format!("{}{name}{ending}", if name.starts_with('!') { "\\" } else { "" }));
            }
            _ => rules.push(anchored(&names)),
        }
        for root in &self.roots {
            let path = if Path::new(glob).has_root() && !climbs {
                names.clone()
            } else if climbs {
                resolved(root, glob).0
            } else {
                break;
            };
            rules.extend(self.roots.iter().filter_map(|root| below(root, &path)).map(anchored));
            // `..` is a directory that holds the root. `/home` may be too, but git reads that as one inside it.
            if climbs && names.is_empty() {
                rules.push(anchored(&[]));
            }
        }
        rules
    }
}

/// An absolute rule as a path from the root, if it spells the root in a way that only the disk knows.
fn from_respelt_root(rule: &str, root: &Root) -> Option<String> {
    let rule = platform::plain(trimmed(rule));
    let is_known = root.spellings().iter().any(|known| Path::new(&*rule).starts_with(known));
    let rest = if is_known { None } else { root.after_respelt_root(&rule) }?;
    Some(format!("/./{rest}"))
}

/// The names that `path` leads to from `base`, and whether a `..` found none to cancel.
fn resolved<'a>(base: &'a [String], path: &'a str) -> (Vec<&'a str>, bool) {
    let mut names: Vec<_> = base.iter().map(String::as_str).collect();
    let mut climbs = false;
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if names.last() == Some(&"**") => {}
            ".." => climbs |= names.pop().is_none(),
            _ => names.push(name),
        }
    }
    (names, climbs)
}

/// What follows the root in `path`, which may spell the root's names plainly or with backslashes.
fn below<'a, 'b>(root: &[String], path: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let (start, rest) = path.split_at_checked(root.len())?;
    root.iter().zip(start).all(|(name, spelt)| name == spelt || *name == unescaped(spelt)).then_some(rest)
}

fn names_of(root: &Path) -> Vec<String> {
    platform::plain(&root.to_string_lossy()).split(is_separator).filter(|name| !name.is_empty()).map(folded).collect()
}

fn folded(text: &str) -> String {
    String::from_utf8_lossy(&fold(text.replace("[:upper:]", "[:lower:]").as_bytes(), true)).into_owned()
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}')
}

/// Makes the backslashes plain text. Every other special character already matches itself.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
}

fn unescaped(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}

fn expands_too_far(rule: &str) -> Error {
    let message = format!(
        "The braces of the deny rule {} expand too far (at most {} alternatives in a rule, and 1 MiB in all)",
        quote(rule),
        limits::BRACE_ALTERNATIVES
    );
    Error::new(Code::InvalidArgument, message).about("deny")
}
