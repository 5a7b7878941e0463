//! How interesting a hit is: by how closely it matches the name that its line defines, and by the kind of its file.

use std::ops::Range;

use super::Tier;

/// `js/agent/rich/ranking.ts` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    None,
    /// The match only lies before the name in its line.
    BeforeName,
    PartOfName,
    WholeName,
}

impl Closeness {
    pub fn of(found: &Range<usize>, name: &Range<usize>) -> Self {
        if found.start <= name.start && found.end >= name.end {
            Self::WholeName
        } else if found.start < name.end && found.end > name.start {
            Self::PartOfName
        } else if found.start < name.start {
            Self::BeforeName
        } else {
            Self::None
        }
    }
}

/// Lower comes first. A whole name beats a part of one, whatever kind of file it is in. Below that, the kind decides.
pub fn rank(closeness: Closeness, tier: Tier) -> u8 {
    let counts = closeness >= Closeness::PartOfName && tier != Tier::NotWrittenHere;
    let closeness = if counts { closeness } else { Closeness::None };
    (Closeness::WholeName as u8 - closeness as u8) * 10 + tier as u8
}
