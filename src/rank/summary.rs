//! What a rich answer knows of the whole result: its totals, the page's candidates, and where the other hits lie.
//! `js/agent/rich/ranking.ts` describes the fields.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::MatchingFile;
use super::turns::Candidate;
use crate::tier::Tier;

/// One more than an answer names, so that it can tell whether there are others.
const LARGEST_PLACES: usize = 7;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub matches: usize,
    pub files: usize,
    pub has_source: bool,
    pub is_map: bool,
    pub candidates: Vec<CandidateFile>,
    pub fetched: usize,
    pub rest: Vec<Vec<Place>>,
}

#[derive(Clone, Serialize)]
pub struct CandidateFile {
    path: String,
    order: usize,
    tier: u8,
    score: f32,
}

#[derive(Clone, Serialize)]
pub struct Place {
    path: String,
    count: usize,
    order: usize,
}

impl Summary {
    pub(super) fn of_totals(files: &[MatchingFile]) -> Self {
        let has_source = files.iter().any(|file| file.tier == Tier::Source);
        Self { matches: files.iter().map(|file| file.hits).sum(), files: files.len(), has_source, ..Self::default() }
    }

    /// `left` is how many hits of each file come after the candidates.
    pub(super) fn new(files: &[MatchingFile], candidates: &[Candidate], left: &[usize]) -> Self {
        let candidate_file = |&Candidate { file: order, .. }| {
            let MatchingFile { path, tier, score, .. } = &files[order];
            CandidateFile { path: path.clone(), order, tier: *tier as u8, score: *score }
        };
        let rest = rest(files, candidates, left);
        Self { candidates: candidates.iter().map(candidate_file).collect(), rest, ..Self::of_totals(files) }
    }
}

/// The hits after the candidates by file, then by top directory, and deeper for as long as one directory may hold nearly all.
///
/// Only the layout can tell which candidates are not shown, and it adds those. So each level keeps the places that hold a
/// candidate, besides the largest.
fn rest(files: &[MatchingFile], candidates: &[Candidate], left: &[usize]) -> Vec<Vec<Place>> {
    let (mut levels, total) = (Vec::new(), left.iter().sum::<usize>());
    for depth in 0..=MAX_DEPTH {
        let place_of = |order: usize| start_of(&files[order].path, depth);
        let mut places: HashMap<&str, (usize, usize)> = HashMap::new();
        for (order, &count) in left.iter().enumerate().filter(|&(_, &count)| count > 0) {
            places.entry(place_of(order)).or_insert((0, order)).0 += count;
        }
        let with_candidate: HashSet<&str> = candidates.iter().map(|candidate| place_of(candidate.file)).collect();
        let may_hold_nearly_all = |path: &&str| {
            let most = places.get(path).map_or(0, |&(count, _)| count) + candidates.len();
            path.ends_with('/') && most * 5 > total * 4
        };
        let goes_deeper = depth == 0 || places.keys().chain(&with_candidate).any(may_hold_nearly_all);

        let (kept, mut others): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|(path, _)| with_candidate.contains(path));
        if others.len() > LARGEST_PLACES {
            others.select_nth_unstable_by_key(LARGEST_PLACES, |&(_, (count, order))| (Reverse(count), order));
            others.truncate(LARGEST_PLACES);
        }
        let place = |(path, (count, order)): (&str, _)| Place { path: path.to_owned(), count, order };
        levels.push(kept.into_iter().chain(others).map(place).collect());
        if !goes_deeper {
            break;
        }
    }
    levels
}

/// The first `depth` directories of a path. All of it if it is shorter, or if `depth` is 0.
fn start_of(path: &str, depth: usize) -> &str {
    let slash = depth.checked_sub(1).and_then(|skipped| memchr::memchr_iter(b'/', path.as_bytes()).nth(skipped));
    slash.map_or(path, |slash| &path[..=slash])
}
