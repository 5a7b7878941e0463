//! The order in which pages hand out hits: the files take turns, a few hits at a time.
//!
//! It depends on nothing but the survey. So an offset means the same in every call, and the pages hold each hit once.

use std::ops::Range;

use super::MatchingFile;

const HITS_PER_TURN: usize = 3;
const NOISY_SAMPLE: usize = 1;

/// A hit that the page may show.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// In order of interest.
    pub file: usize,
    /// Among the file's hits, from 0.
    pub hit: usize,
}

/// Up to `most` hits from `offset` on, and for each file how many of its hits come after those. The rest of the noisy files
/// shares no page with what comes before it.
pub fn deal(files: &[MatchingFile], offset: usize, most: usize) -> (Vec<Candidate>, Vec<usize>) {
    let early_share = |file: &MatchingFile| if file.is_noisy() { file.likely.len() + NOISY_SAMPLE } else { file.hits };
    let early_total: usize = files.iter().map(early_share).sum();
    let end = offset.saturating_add(most).min(if offset < early_total { early_total } else { usize::MAX });
    let early: Vec<(usize, Range<usize>)> = files.iter().map(|file| 0..early_share(file)).enumerate().collect();
    let late = files.iter().map(|file| early_share(file)..file.hits).enumerate().collect();

    let (mut candidates, mut position) = (Vec::new(), 0);
    let mut left: Vec<usize> = files.iter().map(|file| file.hits).collect();
    for mut shares in [early, late] {
        while position < end && !shares.is_empty() {
            for (file, share) in &mut shares {
                for place in share.take(HITS_PER_TURN.min(end - position)) {
                    candidates.extend(
                        (position >= offset).then(|| Candidate { file: *file, hit: hit_at(&files[*file], place) }),
                    );
                    left[*file] -= 1;
                    position += 1;
                }
            }
            shares.retain(|(_, share)| !Range::is_empty(share));
        }
    }
    (candidates, left)
}

/// A file gives its likely hits first, and then its other hits from the top.
fn hit_at(file: &MatchingFile, place: usize) -> usize {
    if let Some(&(hit, _)) = file.likely.get(place) {
        return hit;
    }
    let mut taken: Vec<usize> = file.likely.iter().map(|&(hit, _)| hit).collect();
    taken.sort_unstable();
    taken.into_iter().fold(place - file.likely.len(), |hit, taken| hit + usize::from(taken <= hit))
}
