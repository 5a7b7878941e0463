//! Compiles the patterns of a command line, and works out what a file must hold to match them.

use std::sync::Arc;

use grep_regex::RegexMatcherBuilder;
use regex_syntax::hir::Hir;

use super::flags::{Case, Flags, Mode, RegexEngine};
use super::syntax;
use crate::control::Control;
use crate::limits;
use crate::pattern::{self, InterruptibleMatcher, PerlMatcher, Prefilter, Whole};

/// For each thread. A regex that needs more only gets slower.
const DFA_BYTES: usize = 32 << 20;
/// Longer patterns rule out too little to be worth a prefilter.
const SCREENED_BYTES: usize = 16 << 10;

pub struct Patterns {
    pub matcher: CompiledPattern,
    /// Matches wherever they do. Absent unless a file without it can go unread: such a file must print nothing.
    pub necessary: Option<Hir>,
    pub prefilter: Option<Prefilter>,
}

/// A clone has scratch space of its own.
#[derive(Clone)]
pub enum CompiledPattern {
    Linear(Box<InterruptibleMatcher>),
    Perl(Arc<PerlMatcher>),
}

impl Patterns {
    pub fn new(patterns: &[String], flags: &Flags, control: &Arc<Control>) -> Result<Self, String> {
        let matcher = match flags.engine {
            RegexEngine::Linear => linear(patterns, flags, control).map_err(with_advice)?,
            RegexEngine::Perl if patterns.is_empty() => linear(patterns, flags, control)?,
            RegexEngine::Perl => perl(patterns, flags, control)?,
            RegexEngine::Either => linear(patterns, flags, control).or_else(|first| {
                perl(patterns, flags, control).map_err(|second| format!("{first}\n\nAs with -P: {second}"))
            })?,
        };
        let necessary = match &matcher {
            _ if !needs_match(flags) => None,
            CompiledPattern::Linear(_) if patterns.iter().map(String::len).sum::<usize>() > SCREENED_BYTES => None,
            CompiledPattern::Linear(linear) => Some(linear.hir().clone()),
            CompiledPattern::Perl(perl) => Some(perl.matcher.necessary().clone()),
        };
        Ok(Self { matcher, prefilter: necessary.as_ref().and_then(Prefilter::new), necessary })
    }
}

/// Whether a file prints nothing unless a pattern matches its bytes as they are.
fn needs_match(flags: &Flags) -> bool {
    let lists_others = flags.mode == Mode::FilesWithoutMatch || flags.include_zero;
    !(flags.invert_match || flags.passthru || lists_others) && flags.encoding.is_none()
}

fn linear(patterns: &[String], flags: &Flags, control: &Arc<Control>) -> Result<CompiledPattern, String> {
    let asked = flags.regex_size_limit.and_then(|bytes| bytes.try_into().ok());
    let mut builder = RegexMatcherBuilder::new();
    builder
        .multi_line(true)
        .unicode(!flags.no_unicode)
        .fixed_strings(flags.fixed_strings)
        .case_insensitive(flags.case == Case::Insensitive)
        .case_smart(flags.case == Case::Smart)
        .word(matches!(flags.whole, Some(Whole::Word)))
        .whole_line(matches!(flags.whole, Some(Whole::Line)))
        .dot_matches_new_line(flags.multiline && flags.multiline_dotall)
        .ban_byte(flags.detects_binary().then_some(0))
        .size_limit(asked.unwrap_or(usize::MAX).min(limits::COMPILED_REGEX_BYTES))
        .dfa_size_limit(DFA_BYTES)
        .crlf(flags.crlf);
    // `crlf` has set a terminator of two bytes, which only it can do.
    if flags.multiline || !flags.crlf {
        builder.line_terminator((!flags.multiline).then(|| flags.line_terminator().as_byte()));
    }
    let library = builder.build_many(patterns).map_err(|error| error.to_string())?;
    let hir = syntax::parse(&as_regexes(patterns, flags), flags)?;
    let needs_groups = flags.replace.as_deref().is_some_and(names_a_group);
    Ok(CompiledPattern::Linear(Box::new(InterruptibleMatcher::new(library, hir, needs_groups, Arc::clone(control)))))
}

fn with_advice(error: String) -> String {
    let advice = [
        ("look-around", "Add -P for lookaround and backreferences."),
        ("backreferences", "Add -P for lookaround and backreferences."),
        ("is not allowed in a regex", "Add -U (--multiline) to match across lines."),
        ("pattern contains \"\\0\"", "Add -a (--text) to match a NUL byte."),
    ];
    match advice.iter().find(|(sign, _)| error.contains(sign)) {
        Some((_, advice)) => format!("{error}\n\n{advice}"),
        None => error,
    }
}

fn perl(patterns: &[String], flags: &Flags, control: &Arc<Control>) -> Result<CompiledPattern, String> {
    let lacks = |what: &str| format!("regex parse error: -P runs on globgrep's engine, not on PCRE2. {what}");
    let regexes = as_regexes(patterns, flags);
    if let Some(what) = regexes.iter().find_map(|pattern| PerlMatcher::misread(pattern)) {
        return Err(lacks(&format!("It does not take {what}")));
    }
    if flags.replace.as_deref().is_some_and(names_a_group) {
        let cause = "With lookaround or backreferences, a replacement can use $0 but no other group";
        return linear(patterns, flags, control).map_err(|_| lacks(cause));
    }
    let dots_match_all = flags.multiline && flags.multiline_dotall;
    let modes = [(dots_match_all, "(?s)"), (flags.crlf, "(?R)"), (flags.no_unicode, "(?-u)")];
    let modes: String = modes.iter().filter(|(is_on, _)| *is_on).map(|(_, mode)| *mode).collect();
    let options = pattern::Options {
        ignore_case: match flags.case {
            Case::Smart => !regexes.iter().any(|pattern| has_capital(pattern)),
            case => case == Case::Insensitive,
        },
        whole: flags.whole,
        multiline: flags.multiline || flags.null_data,
        allow_newline: true,
        ..pattern::Options::default()
    };
    let patterns: Vec<_> = regexes.iter().map(|pattern| format!("{modes}{pattern}")).collect();
    let matcher = pattern::Matcher::compile(&patterns, options, control).map_err(|error| lacks(&error.message))?;
    let terminator = (!flags.multiline).then(|| flags.line_terminator());
    let matcher = matcher.ok_or("stopped")?;
    Ok(CompiledPattern::Perl(Arc::new(PerlMatcher {
        matcher,
        control: Arc::clone(control),
        terminator,
        skips_lines: !flags.invert_match,
    })))
}

fn as_regexes(patterns: &[String], flags: &Flags) -> Vec<String> {
    let regex = |pattern: &String| if flags.fixed_strings { regex_syntax::escape(pattern) } else { pattern.clone() };
    patterns.iter().map(regex).collect()
}

fn names_a_group(replacement: &str) -> bool {
    let rest = replacement.replace("$$", "").replace("${0}", "").replace("$0", "");
    rest.split('$').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_alphanumeric() || "{_".contains(c)))
}

/// The letter after a backslash does not count.
fn has_capital(pattern: &str) -> bool {
    let mut is_escaped = false;
    pattern.chars().any(|c| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && c == '\\';
        !was_escaped && c.is_uppercase()
    })
}
