//! Scores files by BM25. A file's name and its directories are further fields, and its kind scales the sum.

#![allow(clippy::cast_precision_loss, reason = "scores are estimates")]

use super::count::CountedFile;
use super::terms::{Question, Sought, parts};
use crate::sandbox::{split, trimmed};
use crate::tier::{Tier, is_example, is_test_support};
use crate::walk::Selected;

/// BM25's k1: a term that a file of the usual length has this often counts half.
const HALF_COUNT: f32 = 4.0;
/// BM25's b: how much a file's length counts against it. A long text matches a long file by chance more often than a short one does.
const BY_LENGTH: f32 = 0.4;
const BY_LENGTH_IN_REPORT: f32 = 0.75;
/// The length of a file, where there is no average to go by.
const USUAL_BYTES: f32 = 10_000.0;
/// So that a word still counts which every file of a small project has.
const LEAST_RARITY: f32 = 0.5;

// A term counts 1 in a file's name if that is made of terms alone. These are its other worths.
const PART_OF_NAME: f32 = 0.2;
const ABBREVIATION: f32 = 0.6;
const DIRECTORY: f32 = 0.5;

// The share of its score that a file keeps, if it is not of the kind that the question asks for.
const OTHER_KIND: f32 = 0.4;
const NOT_WRITTEN_HERE: f32 = 0.3;

/// A part of a name as long as this may be short for a term, as "config" is for "configuration".
const MIN_ABBREVIATION_BYTES: usize = 3;

pub struct ScoredFile {
    pub file: Selected,
    pub score: f32,
}

/// The files, best first, and for each term its weight times its inverse document frequency. That is 0 if it occurs nowhere.
pub fn rank(question: &Question, files: Vec<CountedFile>, searched: usize) -> (Vec<ScoredFile>, Vec<f32>) {
    let in_names: Vec<NameMatch> = files.iter().map(|file| NameMatch::of(question, own_name(&file.file))).collect();
    let weights = |holds: &dyn Fn(usize, usize) -> bool| -> Vec<f32> {
        let frequency = |term| (0..files.len()).filter(|&file| holds(file, term)).count();
        question
            .terms
            .iter()
            .enumerate()
            .map(|(index, term)| term.weight * rarity(frequency(index), searched))
            .collect()
    };
    let by_text = weights(&|file, term| files[file].counts[term] > 0.0);
    // A word that most files mention can still be the name of only one.
    let by_name = weights(&|file, term| in_names[file].worth(term) > 0.0);
    let average_bytes = files.iter().map(|file| file.bytes).sum::<usize>() as f32 / files.len() as f32;

    let by_length = if question.is_report { BY_LENGTH_IN_REPORT } else { BY_LENGTH };
    let mut directory = (Vec::new(), NameMatch::default());
    let mut scored = Vec::with_capacity(files.len());
    for (CountedFile { file, counts, bytes, is_code, is_generated, has_long_lines }, name) in
        files.into_iter().zip(in_names)
    {
        if directory.0 != file.dir.path {
            directory = (file.dir.path.clone(), NameMatch::of(question, &file.dir.path));
        }
        let length = 1.0 - by_length + by_length * bytes as f32 / average_bytes;
        let of_term = |term: usize| {
            let in_name = name.worth(term) * (PART_OF_NAME + (1.0 - PART_OF_NAME) * name.share);
            by_text[term] * (saturated(counts[term], HALF_COUNT * length) + DIRECTORY * directory.1.worth(term))
                + in_name * f32::midpoint(by_name[term], by_text[term])
        };
        let path = file.path();
        let kind = kind_factor(question.sought, &path, Tier::of(&path, is_generated, has_long_lines), is_code);
        scored.push(ScoredFile { file, score: kind * (0..counts.len()).map(of_term).sum::<f32>() });
    }
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    (scored, by_text)
}

/// The score of a file in a rich answer, where a grep's hits take the place of the terms' counts. `words` are its pattern's.
pub fn score_by_hits(words: Option<&Question>, file: &Selected, path: &str, hits: usize, bytes: u64) -> f32 {
    let length = 1.0 - BY_LENGTH + BY_LENGTH * bytes as f32 / USUAL_BYTES;
    let name = words.map(|words| NameMatch::of(words, own_name(file))).unwrap_or_default();
    let in_name = name.terms.iter().fold(0.0, |most, &(_, worth)| worth.max(most));
    let score =
        saturated(hits as f32, HALF_COUNT * length) + in_name * (PART_OF_NAME + (1.0 - PART_OF_NAME) * name.share);
    score * kind_factor(Sought::Source, path, Tier::Source, true)
}

fn rarity(frequency: usize, files: usize) -> f32 {
    if frequency == 0 {
        0.0
    } else {
        ((files.max(frequency) as f32 + 1.0) / (frequency as f32 + 0.5)).ln() + LEAST_RARITY
    }
}

/// Rises from 0 toward 1, and is halfway at `half`.
pub fn saturated(count: f32, half: f32) -> f32 {
    count / (count + half)
}

fn kind_factor(sought: Sought, path: &str, tier: Tier, is_code: bool) -> f32 {
    let kind = match tier {
        Tier::NotWrittenHere => return NOT_WRITTEN_HERE,
        Tier::Test => Sought::Tests,
        Tier::ProseOrData => Sought::Prose,
        _ if is_test_support(path) => Sought::Tests,
        _ if is_example(path) => Sought::Examples,
        // Declarations name everything, and do nothing.
        _ if !is_code || [".d.ts", ".pyi"].iter().any(|ending| path.ends_with(ending)) => Sought::Prose,
        Tier::Source => Sought::Source,
    };
    if kind == sought { 1.0 } else { OTHER_KIND }
}

/// A file's name without its ending. The main file of a directory has that directory's.
fn own_name(file: &Selected) -> &[u8] {
    let name = file.name();
    match memchr::memrchr(b'.', name).filter(|&dot| dot > 0).map_or(name, |dot| &name[..dot]) {
        b"index" | b"mod" | b"init" | b"__init__" => split(trimmed(&file.dir.path)).1,
        stem => stem,
    }
}

/// How the name of a file or of a definition matches a question.
#[derive(Default)]
pub struct NameMatch {
    /// The terms that it has, each with its worth.
    terms: Vec<(usize, f32)>,
    /// How much of it is made of terms, from 0 to 1.
    pub share: f32,
}

impl NameMatch {
    pub fn of(question: &Question, name: &[u8]) -> Self {
        let (mut terms, mut starts) = (Vec::new(), Vec::new());
        question.finder.find(name, |start, term, worth| {
            terms.push((term, worth));
            starts.push(start);
        });
        starts.dedup();
        let (name, mut matched, mut count) = (String::from_utf8_lossy(name), starts.len(), 0);
        for part in parts(&name) {
            count += 1;
            let is_short_for = |prefix: &str| {
                prefix.len() > part.len() && prefix.as_bytes()[..part.len()].eq_ignore_ascii_case(part.as_bytes())
            };
            let term = question.terms.iter().position(|term| !term.is_compound && is_short_for(&term.prefix));
            if let Some(term) = term.filter(|_| part.len() >= MIN_ABBREVIATION_BYTES) {
                terms.push((term, ABBREVIATION));
                matched += 1;
            }
        }
        Self { terms, share: matched.min(count) as f32 / count.max(1) as f32 }
    }

    pub fn worth(&self, term: usize) -> f32 {
        self.terms.iter().filter(|&&(own, _)| own == term).fold(0.0, |most, &(_, worth)| worth.max(most))
    }
}
