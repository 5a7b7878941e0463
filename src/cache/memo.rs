//! Remembers what was worked out from some bytes, under a key that is derived from those bytes. It cannot go stale.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::budget::{self, Charge};

/// One memo takes this part of the budget at most, so that it cannot crowd out the filters.
const SHARES: usize = 4;
const ENTRY_BYTES: usize = 128;

pub struct Memo<Value>(LazyLock<Mutex<Entries<Value>>>);

struct Entries<Value> {
    /// With the number of its last use.
    by_key: HashMap<u64, (Arc<Value>, Charge, u64)>,
    by_last_use: BTreeMap<u64, u64>,
    uses: u64,
    bytes: usize,
}

impl<Value> Memo<Value> {
    pub const fn new() -> Self {
        Self(LazyLock::new(|| {
            Mutex::new(Entries { by_key: HashMap::new(), by_last_use: BTreeMap::new(), uses: 0, bytes: 0 })
        }))
    }

    pub fn get(&self, key: u64) -> Option<Arc<Value>> {
        let Entries { by_key, by_last_use, uses, .. } = &mut *self.0.lock();
        let (value, _, last_use) = by_key.get_mut(&key)?;
        *uses += 1;
        by_last_use.remove(&std::mem::replace(last_use, *uses));
        by_last_use.insert(*uses, key);
        Some(Arc::clone(value))
    }

    /// Makes room by forgetting what was used least recently.
    pub fn keep(&self, key: u64, value: &Arc<Value>, bytes: usize) {
        let (entries, bytes, most) = (&mut *self.0.lock(), bytes + ENTRY_BYTES, *budget::BYTES / SHARES);
        while bytes <= most && !entries.by_key.contains_key(&key) {
            if let Some(charge) = (entries.bytes + bytes <= most).then(|| Charge::if_free(bytes)).flatten() {
                entries.uses += 1;
                entries.bytes += bytes;
                entries.by_last_use.insert(entries.uses, key);
                entries.by_key.insert(key, (Arc::clone(value), charge, entries.uses));
            } else if let Some((_, oldest)) = entries.by_last_use.pop_first() {
                entries.bytes -= entries.by_key.remove(&oldest).map_or(0, |(_, charge, _)| charge.bytes());
            } else {
                return;
            }
        }
    }
}
