//! How interesting a hit is: by how closely it matches the name that its line defines, and by the kind of its file.

use std::ops::Range;

use crate::tier::Tier;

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

/// Lower comes first. Source comes before other kinds of file, unless the pattern names a definition in one of those.
pub fn rank(closeness: Closeness, tier: Tier) -> u8 {
    let group = match (closeness, tier) {
        (_, Tier::NotWrittenHere) => 2,
        (Closeness::WholeName, _) => 0,
        _ => 1,
    };
    group * 10 + tier as u8 * 2 + u8::from(closeness < Closeness::PartOfName)
}
