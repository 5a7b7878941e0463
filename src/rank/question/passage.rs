//! Picks the passages of one file. Each occurrence of a term counts for the innermost definition that holds it, with its comment,
//! or else for the run of lines around it.

#![allow(clippy::cast_precision_loss, reason = "scores are estimates")]

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::Question;
use super::score::{NameMatch, saturated};
use crate::outline::{Definition, Kind, Naming};

const PASSAGES_PER_FILE: usize = 3;
/// The length of a passage outside any definition.
const RUN_LINES: usize = 16;
/// A longer definition gives the part of this length that matches best.
const MAX_LINES: usize = 60;
/// Bounds the memory for one file. Later occurrences in it do not count.
const MAX_OCCURRENCES: usize = 100_000;
const MAX_LINE_BYTES: usize = 500;
/// A definition of this length is halfway to its full score for a term with one occurrence.
const USUAL_LINES: f32 = 30.0;
/// Imports and licences mention much, and explain little.
const OUTSIDE_DEFINITIONS: f32 = 0.5;
/// A variable, a type or a module is seldom the answer unless the question names it, though its comment may mention everything.
const NOT_A_FUNCTION: f32 = 0.7;

/// A definition of a symbol that the question has.
const EXACT: f32 = 1.5;

/// As the JavaScript type of this name.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Passage {
    pub path: String,
    pub line: usize,
    pub end_line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Box<str>>,
    pub score: f32,
    pub text: String,
    /// It defines a symbol of the question.
    #[serde(skip)]
    pub is_exact: bool,
    /// For each term that it has, a bit.
    #[serde(skip)]
    pub terms: u64,
}

/// A term in a line, which is counted from 0.
struct Occurrence {
    row: usize,
    term: usize,
    worth: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Definition(usize),
    /// The run that starts at this row.
    Run(usize),
}

/// The best few, best first, and with no path yet. They do not overlap. `weights` are those of the terms.
pub fn best(question: &Question, weights: &[f32], text: &[u8], definitions: &[Definition]) -> Vec<Passage> {
    let lines = || text.strip_suffix(b"\n").unwrap_or(text).split(|&byte| byte == b'\n');
    let line_count = lines().count();
    let rows_of = |it: &Definition| it.comment_line as usize - 1..=(it.end_line as usize).min(line_count) - 1;
    let (mut by_owner, mut counted, mut row, mut run) = (BTreeMap::<Owner, Vec<Occurrence>>::new(), 0, 0, None);
    // The definitions that have begun by the current row, and the next to begin.
    let (mut open, mut next, mut room) = (Vec::new(), 0, MAX_OCCURRENCES);
    question.finder.find(text, |at, term, worth| {
        let Some(left) = room.checked_sub(1) else { return };
        row += bytecount::count(&text[std::mem::replace(&mut counted, at)..at], b'\n');
        while definitions.get(next).is_some_and(|it| *rows_of(it).start() <= row) {
            open.push(next);
            next += 1;
        }
        while open.pop_if(|&mut index| *rows_of(&definitions[index]).end() < row).is_some() {}
        run = run.filter(|start| row < start + RUN_LINES).or(open.is_empty().then_some(row));
        let owner = open.last().map_or(Owner::Run(run.unwrap_or(row)), |&index| Owner::Definition(index));
        let all = by_owner.entry(owner).or_default();
        // One of each term in a line is enough.
        if !all.iter().rev().take_while(|it| it.row == row).any(|it| it.term == term && it.worth >= worth) {
            all.push(Occurrence { row, term, worth });
            room = left;
        }
    });

    let mut candidates: Vec<_> = by_owner
        .iter()
        .map(|(&owner, occurrences)| {
            let (definition, rows) = match owner {
                Owner::Definition(index) => (Some(&definitions[index]), rows_of(&definitions[index])),
                Owner::Run(row) => (None, row.saturating_sub(2)..=(row + RUN_LINES).min(line_count) - 1),
            };
            (score(question, weights, definition, occurrences, rows.clone().count()), definition, rows, occurrences)
        })
        .collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut passages: Vec<Passage> = Vec::new();
    for (score, definition, rows, occurrences) in candidates {
        let rows = shown_rows(rows, definition, occurrences, weights);
        let (line, end_line) = (rows.start() + 1, rows.end() + 1);
        if passages.iter().all(|other| other.end_line < line || end_line < other.line) {
            let text = lines().take(end_line).skip(line - 1).map(clipped).collect::<Vec<_>>().join("\n");
            let (name, is_exact) =
                (definition.map(|it| it.name.clone()), definition.is_some_and(|it| is_exact(question, it)));
            let terms = occurrences.iter().fold(0, |bits, it| bits | 1 << it.term);
            passages.push(Passage { path: String::new(), line, end_line, name, score, text, is_exact, terms });
        }
        if passages.len() == PASSAGES_PER_FILE {
            break;
        }
    }
    passages
}

fn is_exact(question: &Question, definition: &Definition) -> bool {
    let name = definition.name.rsplit(['.', ':']).next().unwrap_or_default().trim_matches('_');
    definition.kind != Kind::Section && question.symbols.iter().any(|symbol| symbol == name)
}

fn score(
    question: &Question,
    weights: &[f32],
    definition: Option<&Definition>,
    occurrences: &[Occurrence],
    lines: usize,
) -> f32 {
    let mut counts = vec![0.0; weights.len()];
    for it in occurrences {
        counts[it.term] += it.worth;
    }
    let name = definition
        .filter(|it| it.naming != Naming::Title)
        .map(|it| NameMatch::of(question, it.name.as_bytes()))
        .unwrap_or_default();
    let half = 0.5 + 0.5 * (lines as f32 / USUAL_LINES).min(4.0);
    let of_term =
        |term: usize| weights[term] * (saturated(counts[term], half) + name.worth(term) * (0.5 + 0.5 * name.share));
    let factor = match definition {
        None => OUTSIDE_DEFINITIONS,
        Some(definition) if is_exact(question, definition) => EXACT,
        Some(Definition { kind: Kind::Variable | Kind::Type | Kind::Module, .. }) => NOT_A_FUNCTION,
        Some(_) => 1.0,
    };
    factor * (0..weights.len()).map(of_term).sum::<f32>()
}

/// All of them, or the `MAX_LINES` that hold the most. The start of a definition wins a tie.
fn shown_rows(
    rows: RangeInclusive<usize>,
    definition: Option<&Definition>,
    occurrences: &[Occurrence],
    weights: &[f32],
) -> RangeInclusive<usize> {
    let (first, last) = (*rows.start(), *rows.end());
    if last - first < MAX_LINES {
        return rows;
    }
    let worth_from = |start: usize| {
        let from = occurrences.partition_point(|it| it.row < start);
        let inside = occurrences[from..].iter().take_while(|it| it.row < start + MAX_LINES);
        let terms = inside.fold(0_u64, |bits, it| bits | 1 << it.term);
        (0..weights.len()).filter(|term| terms >> term & 1 == 1).map(|term| weights[term]).sum::<f32>()
    };
    // A long comment must not crowd out the code that it describes.
    let top = definition.map_or(first, |it| (it.line as usize).saturating_sub(MAX_LINES / 3).max(first));
    let later = (first..=last).step_by(MAX_LINES / 4);
    let start = later.fold(top, |best, start| if worth_from(start) > 1.25 * worth_from(best) { start } else { best });
    start..=(start + MAX_LINES - 1).min(last)
}

fn clipped(line: &[u8]) -> String {
    let end = (0..=line.len().min(MAX_LINE_BYTES))
        .rfind(|&at| line.get(at).is_none_or(|byte| byte & 0xC0 != 0x80))
        .unwrap_or(0);
    format!("{}{}", String::from_utf8_lossy(&line[..end]), if end < line.len() { "…" } else { "" })
}
