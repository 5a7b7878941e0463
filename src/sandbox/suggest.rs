//! Finds the path that a mistyped one meant.

use super::{Opener, Sandbox, Unreachable};
use crate::control::Control;
use crate::glob::Endings;
use crate::platform::Kind;
use crate::text::fold;

/// A courtesy must not delay the error that it decorates.
const TIME_LIMIT_MS: f64 = 1000.0;

impl Sandbox {
    /// Corrects each missing name that has a close one: another case, one edit, or two neighbours swapped.
    pub(super) fn suggest(&self, names: &[String]) -> Option<String> {
        let control = Control::new(TIME_LIMIT_MS);
        let mut corrected = Vec::new();
        for (index, name) in names.iter().enumerate() {
            control.check().ok()?;
            let parent = self.find(&corrected).ok()?;
            corrected.push(name.clone());
            if self.find(&corrected).err() != Some(Unreachable::Missing) {
                continue;
            }
            let listing = Opener::new(self).list(&parent.real, Endings::ANY, &control).ok()?;
            let folded = |name: &[u8]| String::from_utf8_lossy(&fold(name, true)).into_owned();
            let wanted = folded(name.as_bytes());
            let mut close: Vec<_> = listing
                .iter()
                .filter(|(other, _)| other.len().abs_diff(name.len()) <= name.len() / 2 + 4)
                .map(|(other, _)| (strsim::osa_distance(&wanted, &folded(other)), other))
                .filter(|&(distance, _)| distance <= 1)
                .collect();
            close.sort_by_key(|&(distance, _)| distance);
            // `find` refuses what is denied, so such a name is never suggested.
            close.into_iter().find(|(_, other)| {
                corrected[index] = String::from_utf8_lossy(other).into_owned();
                self.find(&corrected).is_ok_and(|target| target.kind == Kind::Dir || index + 1 == names.len())
            })?;
        }
        self.find(&corrected).ok().map(|_| corrected.join("/"))
    }
}
