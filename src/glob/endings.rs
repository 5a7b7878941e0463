//! The last bytes that a matching name can have. One bit test rules out most files for a glob such as `*.ts`.

use std::ops::{BitAnd, BitOr};

/// A bit for each ASCII byte.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Endings(u128);

impl Endings {
    pub const ANY: Self = Self(u128::MAX);

    /// For names that end in `text`, in either letter case.
    pub fn of(text: &[u8]) -> Self {
        match text.last() {
            Some(last) if last.is_ascii() => Self(1 << last.to_ascii_lowercase() | 1 << last.to_ascii_uppercase()),
            _ => Self::ANY,
        }
    }

    /// Whether a name with this last byte can match. A byte outside ASCII always passes, because folding can turn
    /// its character into ASCII, as with the Kelvin sign.
    #[inline]
    pub fn allow(self, last: u8) -> bool {
        !last.is_ascii() || self.0 >> last & 1 == 1
    }
}

impl BitOr for Endings {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Endings {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
