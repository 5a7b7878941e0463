//! Splits a question into terms: identifiers whole and in parts, less stop words, and without their endings.

use std::cmp::Reverse;
use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::finder::Finder;
use crate::error::{Code, Error, Result};

const MAX_QUESTION_BYTES: usize = 1 << 20;
const MAX_TERMS: usize = 64;
const MAX_WORD_BYTES: usize = 80;
/// A shorter stem would be the start of too many other words.
const MIN_STEM_CHARS: usize = 3;
/// With more words it is a report, whose first line is its title.
const MAX_QUESTION_WORDS: usize = 30;
const TITLE_WEIGHT: f32 = 3.0;

const STOP_WORDS: &str = "a about after all also an and any are as at be been before behavior behaviour being between both but by can \
    code could did do does doing during each for from had happen happens has have here how i if implement implementation implemented \
    implements in into is it its just logic me my no not of on only or other our over should so some such than that the their them then \
    there these they this those through to under up us use used uses using via was we were what when where whether which while who why \
    will with within without work works would you your";

pub struct Term {
    /// As the question has it, in lower case.
    pub word: String,
    /// What the word and its stem share. A scan looks for this at the start of a word.
    pub prefix: String,
    pub weight: f32,
    /// It is an identifier of several parts, each of which is a term too.
    pub is_compound: bool,
}

/// The kind of file that a question asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sought {
    Source,
    Tests,
    Prose,
    Examples,
}

pub struct Question {
    pub terms: Vec<Term>,
    pub finder: Finder,
    pub sought: Sought,
    /// It is a long text, such as a bug report.
    pub is_report: bool,
    /// Its words that are written as code is, or its only word. A definition of just that name is what it asks for.
    pub symbols: Vec<String>,
}

/// How a term occurs in the question.
struct Mentions {
    term: Term,
    first: usize,
    count: u16,
    is_in_title: bool,
    is_quoted: bool,
}

impl Question {
    pub fn new(text: &str) -> Result<Self> {
        let invalid =
            |cause: &str| Error::new(Code::InvalidArgument, format!("The question {cause}")).about("question");
        if text.len() > MAX_QUESTION_BYTES {
            return Err(invalid("is over 1 MiB"));
        }
        let is_report = words(text).nth(MAX_QUESTION_WORDS).is_some();
        let mut all = mentions(&without_noise(text), true);
        if all.is_empty() {
            all = mentions(text, false);
        }
        all.sort_by_key(|it| (!it.is_in_title, !it.is_quoted, Reverse(it.count), it.first));
        all.truncate(MAX_TERMS);
        let weighed = |Mentions { term, count, is_in_title, .. }| {
            let title = if is_report && is_in_title { TITLE_WEIGHT } else { 1.0 };
            Term { weight: title * (1.0 + f32::from(count).ln() / 2.0), ..term }
        };
        let terms: Vec<Term> = all.into_iter().map(weighed).collect();
        let finder = Finder::new(&terms).ok_or_else(|| invalid("has no words"))?;
        let is_symbol = |word: &&str| parts(word).nth(1).is_some() || words(text).nth(2).is_none();
        let symbols = words(text).filter(is_symbol).take(MAX_TERMS).map(str::to_owned).collect();
        Ok(Self { terms, finder, is_report, sought: if is_report { Sought::Source } else { sought(text) }, symbols })
    }
}

/// A report's links, and the comments of the form that it was written in, say nothing of the code.
fn without_noise(text: &str) -> String {
    let mut parts = text.split("<!--");
    let kept =
        parts.next().into_iter().chain(parts.map(|part| part.split_once("-->").map_or(part, |(_, after)| after)));
    let words = kept.flat_map(|part| part.split_inclusive(char::is_whitespace));
    // The end of a link is often the name of a file.
    words.map(|word| if word.contains("://") { word.rsplit('/').next().unwrap_or(word) } else { word }).collect()
}

fn mentions(text: &str, skips_stop_words: bool) -> Vec<Mentions> {
    let (stemmer, mut by_prefix) = (Stemmer::create(Algorithm::English), HashMap::<String, Mentions>::new());
    let stop_words: Vec<&str> = STOP_WORDS.split_whitespace().collect();
    let (title, body) = text.trim_start().split_once('\n').unwrap_or((text, ""));
    let stretches = [(title, true, false)]
        .into_iter()
        .chain(body.split('`').enumerate().map(|(index, it)| (it, false, index % 2 == 1)));
    for (stretch, is_in_title, is_quoted) in stretches {
        for (word, is_compound) in words(stretch).flat_map(units) {
            let word = word.to_lowercase();
            let is_slight = word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit()) && word.len() < 3;
            if skips_stop_words && (is_slight || stop_words.binary_search(&word.as_str()).is_ok()) {
                continue;
            }
            let (prefix, first) = (if is_compound { word.clone() } else { prefix(&word, &stemmer) }, by_prefix.len());
            let term = Term { word, prefix: prefix.clone(), weight: 1.0, is_compound };
            let known = by_prefix.entry(prefix).or_insert(Mentions { term, first, count: 0, is_in_title, is_quoted });
            (known.count, known.is_quoted) = (known.count.saturating_add(1), known.is_quoted || is_quoted);
        }
    }
    by_prefix.into_values().collect()
}

/// Runs of letters, digits and underscores. Text without spaces is apart from the words beside it.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs =
        text.split(|c: char| !c.is_alphanumeric() && c != '_' && !unicode_normalization::char::is_combining_mark(c));
    let words = runs.flat_map(|run| split_where(run, |before, c, _| is_unspaced(before) != is_unspaced(c)));
    words.map(|word| word.trim_matches('_')).filter(|word| !word.is_empty())
}

/// What to look for of one word, and whether each is a compound. Text without spaces gives pairs of characters.
fn units(word: &str) -> Vec<(&str, bool)> {
    if word.starts_with(is_unspaced) {
        let edges: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        return edges.windows(3.min(edges.len())).map(|pair| (&word[pair[0]..pair[pair.len() - 1]], false)).collect();
    }
    let mut all: Vec<_> = parts(word).map(|part| (part, false)).collect();
    all.extend((all.len() > 1).then_some((word, true)));
    all.retain(|(unit, _)| unit.len() <= MAX_WORD_BYTES);
    all
}

/// `parse`, `HTTP` and `Header` of `parseHTTPHeader` or `parse_HTTP_Header`.
pub fn parts(word: &str) -> impl Iterator<Item = &str> {
    let starts_part = |before: char, c: char, next: Option<char>| {
        c.is_uppercase() && (!before.is_uppercase() || next.is_some_and(|next| next.is_lowercase() && next != 's'))
    };
    word.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()).flat_map(move |run| split_where(run, starts_part))
}

/// Cuts before each character of which `is_start` holds. That also gets the character before it, and the one after it.
fn split_where(mut text: &str, is_start: impl Fn(char, char, Option<char>) -> bool) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut chars = text.char_indices().peekable();
        let (_, mut before) = chars.next()?;
        let mut end = text.len();
        while let Some((at, c)) = chars.next() {
            if is_start(std::mem::replace(&mut before, c), c, chars.peek().map(|&(_, next)| next)) {
                end = at;
                break;
            }
        }
        let first;
        (first, text) = text.split_at(end);
        Some(first)
    })
}

/// Whether the script puts no spaces between words, or joins endings to them as Korean does.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{20000}'..='\u{2FFFF}')
}

fn prefix(word: &str, english: &Stemmer) -> String {
    let is_russian = word.starts_with(|c| matches!(c, '\u{0400}'..='\u{04FF}'));
    let stem = if is_russian { Stemmer::create(Algorithm::Russian).stem(word) } else { english.stem(word) };
    // The stem of "retries" and of "retry" is "retri", and that of "copies" must find "copy".
    let stem = stem.strip_suffix('i').filter(|_| word.ends_with("ies") || word.ends_with("ied")).unwrap_or(&stem);
    let shared: String = word.chars().zip(stem.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c).collect();
    if shared.chars().count() < MIN_STEM_CHARS { word.to_owned() } else { shared }
}

/// A question may be about testing and still ask for source, as "how the test count is checked" does.
fn sought(text: &str) -> Sought {
    let lower = text.to_lowercase();
    let all: Vec<&str> = words(&lower).collect();
    let has = |names: &[&str]| all.iter().any(|word| names.contains(word));
    let asks_for_tests = |pair: &[&str]| {
        matches!(
            pair,
            ["test" | "tests" | "spec" | "specs", "of" | "for" | "that" | "covering" | "covers" | "cover"]
                | ["which" | "unit", "test" | "tests"]
        )
    };
    if all.windows(2).any(asks_for_tests)
        || has(&["tested"])
        || all.first() == Some(&"tests")
        || all.last() == Some(&"tests") && all.len() <= 4
    {
        Sought::Tests
    } else if has(&["docs", "documentation", "documented", "readme", "changelog", "guide", "manual", "tutorial"]) {
        Sought::Prose
    } else if has(&["example", "examples"]) {
        Sought::Examples
    } else {
        Sought::Source
    }
}

#[cfg(test)]
#[test]
fn the_stop_words_are_sorted() {
    assert!(STOP_WORDS.split_whitespace().is_sorted());
}
