//! The way from the root to each `path` of a call.

use std::collections::BTreeMap;

/// One walk starts at the root and follows this trie, so overlapping paths give each file once, in order.
pub struct Route(Vec<Waypoint>);

#[derive(Default)]
pub struct Waypoint {
    pub next: BTreeMap<Vec<u8>, usize>,
    /// The caller named this entry.
    pub is_end: bool,
}

impl Route {
    /// The root is waypoint 0.
    pub fn new(paths: &[Vec<String>]) -> Self {
        let mut waypoints = vec![Waypoint::default()];
        for names in paths {
            let end = names.iter().fold(0, |waypoint, name| {
                let new = waypoints.len();
                let next = *waypoints[waypoint].next.entry(name.clone().into_bytes()).or_insert(new);
                waypoints.resize_with(new.max(next + 1), Waypoint::default);
                next
            });
            waypoints[end].is_end = true;
        }
        Self(waypoints)
    }

    pub fn waypoint(&self, index: usize) -> &Waypoint {
        &self.0[index]
    }
}
