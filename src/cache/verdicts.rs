//! What the ignore rules and `deny` say of each entry of a listing.

use smallvec::SmallVec;

use super::sieve::Sifted;

#[derive(Clone, Copy)]
pub struct Verdict {
    pub is_ignored: bool,
    pub is_denied: bool,
}

/// Most directories need one block, and then no allocation.
#[derive(Clone, Default)]
pub struct Verdicts(SmallVec<[Block; 1]>);

/// A bit for each of `Sifted::WIDTH` entries in a row.
#[derive(Clone, Copy, Default)]
struct Block {
    ignored: u64,
    denied: u64,
}

impl Verdicts {
    pub fn bytes_for(entries: usize) -> usize {
        entries / Sifted::WIDTH * 2 * size_of::<Block>()
    }

    #[inline]
    pub fn of(&self, index: usize) -> Verdict {
        let (Block { ignored, denied }, bit) = (self.0[index / Sifted::WIDTH], 1 << (index % Sifted::WIDTH));
        Verdict { is_ignored: ignored & bit != 0, is_denied: denied & bit != 0 }
    }

    /// Those of the block at `start` that are ignored or denied.
    #[inline]
    pub fn hiding(&self, start: usize) -> u64 {
        let Block { ignored, denied } = self.0[start / Sifted::WIDTH];
        ignored | denied
    }
}

impl FromIterator<Verdict> for Verdicts {
    fn from_iter<All: IntoIterator<Item = Verdict>>(all: All) -> Self {
        let mut blocks = SmallVec::new();
        for (index, verdict) in all.into_iter().enumerate() {
            blocks.resize(index / Sifted::WIDTH + 1, Block::default());
            let block: &mut Block = &mut blocks[index / Sifted::WIDTH];
            block.ignored |= u64::from(verdict.is_ignored) << (index % Sifted::WIDTH);
            block.denied |= u64::from(verdict.is_denied) << (index % Sifted::WIDTH);
        }
        Self(blocks)
    }
}
