//! The input of a fuzz target is text, so that a finding can be read: a character of options, a pattern, a tab and a subject.

use globgrep::internals::{Options, Syntax, Whole};

pub struct Case<'a> {
    pub options: Options,
    pub pattern: &'a str,
    pub subject: &'a str,
}

impl<'a> Case<'a> {
    #[must_use]
    pub fn parse(input: &'a [u8]) -> Option<Self> {
        let (&flags, rest) = input.split_first()?;
        let (pattern, subject) = str::from_utf8(rest).ok()?.split_once('\t')?;
        let options = Options {
            syntax: [Syntax::Regex, Syntax::Javascript, Syntax::Regex, Syntax::Literal][usize::from(flags & 3)],
            ignore_case: flags & 4 != 0,
            multiline: flags & 8 != 0,
            whole: [None, None, Some(Whole::Word), Some(Whole::Line)][usize::from(flags >> 6)],
            allow_newline: true,
        };
        Some(Self { options, pattern, subject })
    }

    /// Whether it has a repeat like `{100}`. Compiling those up to the size limit would take all the fuzzer's time.
    #[must_use]
    pub fn is_slow(&self) -> bool {
        let counts = self.pattern.split('{').skip(1).map(|rest| {
            let numbers = rest.split('}').next().unwrap_or_default().split(',');
            numbers.filter_map(|number| number.trim().parse::<u32>().ok()).max().unwrap_or(1).max(1)
        });
        counts.fold(1, u32::saturating_mul) > 50
    }
}
