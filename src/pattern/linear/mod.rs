//! The engine that takes linear time.
//!
//! A search by `regex-automata` cannot be interrupted, and at worst it costs the length of the text times the `width`
//! of the pattern. So that library gets only searches for which this product is small, which are nearly all of them.
//! The rest go to `stepped`, which moves through the same automata by hand and checks the deadline as it goes.

mod simulate;
mod stepped;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::prefilter::Prefilter as LiteralSearcher;
use regex_automata::{Input, MatchKind, meta};
use regex_syntax::hir::{Hir, HirKind};

use super::literals;
use super::width::width;
use crate::control::Control;
use crate::error::Halt;
pub use stepped::Stepped;

/// The most work, in bytes times width, for one call of the library: a few milliseconds at worst.
pub const LIBRARY_WORK: usize = 250_000;
/// Less work than this is not worth a look at the clock. Callers look every so many matches.
const SLIGHT_WORK: usize = 2000;
/// A pattern up to this width compiles in a few milliseconds, so that a search can afford to do it.
const NARROW: usize = 400;
/// From this many plain words on, a searcher for literals beats a DFA.
const MANY_WORDS: usize = 3000;
const DFA_CACHE_BYTES: usize = 4 << 20;
const TOO_LARGE: &str = "it compiles to more than 100 MiB";

pub struct LinearRegex {
    pub hir: Hir,
    engine: Automaton,
}

enum Automaton {
    /// Most calls meet no long text, so `stepped` is built by the first that does.
    Narrow {
        library: Library,
        stepped: OnceLock<Box<Stepped>>,
    },
    Wide(Box<Stepped>),
    Words(LiteralSearcher),
}

impl LinearRegex {
    /// `None` if the call has ended.
    pub fn new(hir: Hir, control: &Control) -> Result<Option<Self>, &'static str> {
        let width = width(&hir);
        let engine = if width <= NARROW {
            Some(Automaton::Narrow { library: Library::new(&hir, width)?, stepped: OnceLock::new() })
        } else if let Some(words) = many_words(&hir) {
            Some(Automaton::Words(words))
        } else {
            Stepped::new(&hir, control)?.map(Automaton::Wide)
        };
        Ok(engine.map(|engine| Self { hir, engine }))
    }

    /// A position in the first line from `from` on that matches. The pattern must be unable to match "\n".
    #[inline]
    pub fn first_line(&self, lines: &[u8], mut from: usize, control: &Control) -> Result<Option<usize>, Halt> {
        if let Automaton::Narrow { library, .. } = &self.engine {
            while lines.len() - from > library.longest_text
                && let Some(length) = memchr::memrchr(b'\n', &lines[from..from + library.longest_text])
            {
                if let Some(end) = library.any_end(lines, from..from + length, control)? {
                    return Ok(Some(end));
                }
                from += length + 1;
            }
        }
        self.any_end(lines, from, control)
    }

    /// Where one of the first matches ends. This is cheaper than `find`, which also needs the start.
    #[inline]
    pub fn any_end(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<usize>, Halt> {
        match &self.engine {
            Automaton::Narrow { library, .. } if text.len() - from <= library.longest_text => {
                library.any_end(text, from..text.len(), control)
            }
            Automaton::Narrow { stepped, .. } => self.built(stepped, control)?.any_end(text, from, control),
            Automaton::Wide(stepped) => stepped.any_end(text, from, control),
            Automaton::Words(words) => Ok(literals::find(words, text, from, control)?.map(|found| found.end)),
        }
    }

    pub fn find(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<Range<usize>>, Halt> {
        match &self.engine {
            Automaton::Narrow { library, .. } if text.len() - from <= library.longest_text => {
                let input = library.input(text, from..text.len(), control)?;
                Ok(library.regex.search(&input).map(|found| found.range()))
            }
            Automaton::Narrow { stepped, .. } => self.built(stepped, control)?.find(text, from, control),
            Automaton::Wide(stepped) => stepped.find(text, from, control),
            Automaton::Words(words) => literals::find(words, text, from, control),
        }
    }

    /// Threads that arrive together each build their own, so that none waits for another.
    fn built<'a>(&self, cell: &'a OnceLock<Box<Stepped>>, control: &Control) -> Result<&'a Stepped, Halt> {
        if let Some(stepped) = cell.get() {
            return Ok(stepped);
        }
        let stepped = Stepped::new(&self.hir, control).expect("a narrow pattern is small").ok_or(Halt::Stopped)?;
        Ok(cell.get_or_init(|| stepped))
    }
}

/// The library's own search, and how much text it may be given at once.
struct Library {
    regex: meta::Regex,
    longest_text: usize,
    longest_unchecked: usize,
}

impl Library {
    fn new(hir: &Hir, width: usize) -> Result<Self, &'static str> {
        let config = meta::Config::new()
            .utf8_empty(hir.properties().is_utf8())
            .which_captures(WhichCaptures::Implicit)
            .hybrid_cache_capacity(DFA_CACHE_BYTES);
        let regex = meta::Builder::new().configure(config).build_from_hir(hir).map_err(|_| TOO_LARGE)?;
        Ok(Self { regex, longest_text: LIBRARY_WORK / width, longest_unchecked: SLIGHT_WORK / width })
    }

    #[inline]
    fn input<'a>(&self, text: &'a [u8], span: Range<usize>, control: &Control) -> Result<Input<'a>, Halt> {
        if span.len() > self.longest_unchecked {
            control.check()?;
        }
        Ok(Input::new(text).range(span))
    }

    #[inline]
    fn any_end(&self, text: &[u8], span: Range<usize>, control: &Control) -> Result<Option<usize>, Halt> {
        Ok(self.regex.search_half(&self.input(text, span, control)?.earliest(true)).map(|found| found.offset()))
    }
}

fn many_words(hir: &Hir) -> Option<LiteralSearcher> {
    let HirKind::Alternation(parts) = hir.kind() else { return None };
    let words = parts.iter().map(|part| match part.kind() {
        HirKind::Literal(literal) => Some(&literal.0),
        _ => None,
    });
    let words = words.collect::<Option<Vec<_>>>().filter(|words| words.len() >= MANY_WORDS)?;
    LiteralSearcher::new(MatchKind::LeftmostFirst, &words)
}
