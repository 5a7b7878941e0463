//! What the ignore rules, git's index and `deny` say of each entry of a listing, at four bits an entry.

use smallvec::SmallVec;

const ENTRIES_PER_WORD: usize = 16;

#[derive(Clone, Copy)]
pub struct Verdict {
    pub is_ignored: bool,
    /// It is ignored by git's rules alone, and git tracks it or something in it.
    pub is_tracked: bool,
    pub is_denied: bool,
}

/// Most directories need no allocation.
#[derive(Clone, Default)]
pub struct Verdicts(SmallVec<[u64; 4]>);

impl Verdicts {
    pub(super) fn bytes_for(entries: usize) -> usize {
        entries / ENTRIES_PER_WORD * 2 * size_of::<u64>()
    }

    #[inline]
    pub fn of(&self, index: usize) -> Verdict {
        let bits = self.0[index / ENTRIES_PER_WORD] >> (4 * (index % ENTRIES_PER_WORD));
        Verdict { is_ignored: bits & 1 != 0, is_denied: bits & 2 != 0, is_tracked: bits & 4 != 0 }
    }
}

impl FromIterator<Verdict> for Verdicts {
    fn from_iter<All: IntoIterator<Item = Verdict>>(all: All) -> Self {
        let mut words = SmallVec::new();
        for (index, verdict) in all.into_iter().enumerate() {
            let bits =
                u64::from(verdict.is_ignored) | u64::from(verdict.is_denied) << 1 | u64::from(verdict.is_tracked) << 2;
            words.resize(index / ENTRIES_PER_WORD + 1, 0);
            words[index / ENTRIES_PER_WORD] |= bits << (4 * (index % ENTRIES_PER_WORD));
        }
        Self(words)
    }
}
