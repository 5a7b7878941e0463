//! The way from the root to each `path` of a call.

use std::collections::BTreeMap;

/// One walk starts at the root and follows this trie, so overlapping paths give each file once, in order.
pub struct Route(Vec<Stop>);

#[derive(Default)]
pub struct Stop {
    pub next: BTreeMap<Vec<u8>, usize>,
    /// The caller named this entry.
    pub is_end: bool,
}

impl Route {
    /// The root is stop 0.
    pub fn new(paths: &[Vec<String>]) -> Self {
        let mut stops = vec![Stop::default()];
        for names in paths {
            let end = names.iter().fold(0, |stop, name| {
                let new = stops.len();
                let next = *stops[stop].next.entry(name.clone().into_bytes()).or_insert(new);
                stops.resize_with(new.max(next + 1), Stop::default);
                next
            });
            stops[end].is_end = true;
        }
        Self(stops)
    }

    pub fn stop(&self, index: usize) -> &Stop {
        &self.0[index]
    }
}
