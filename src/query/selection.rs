//! Which entries a call asks for: its paths, globs, types and depth. What is hidden is the walk's business.

use super::globs::{Globs, Use, Written, is_negated};
use super::request::{EntryKinds, Goal, Request};
use super::route::{Route, Waypoint};
use super::types;
use crate::error::{Error, Result};
use crate::glob::{Anchor, Endings, GlobSet, State};
use crate::limits;
use crate::sandbox::Sandbox;

const WANTED: usize = 0;
const SUBTRACTED: usize = 1;
const INCLUDED: usize = 2;
const EXCLUDED: usize = 3;
const TYPES: usize = 4;

pub struct Selection {
    route: Route,
    /// The way to each of the only files that count. Absent if any may.
    only: Option<Route>,
    /// Indexed by the constants above. An option that was not given is `**` or nothing, which cost no matching.
    sets: [GlobSet; 5],
    max_depth: usize,
    entries: EntryKinds,
}

/// How far the selection has got, in one directory.
#[derive(Clone, Default)]
pub struct Position {
    waypoint: Option<usize>,
    /// The same in `only`.
    only_waypoint: usize,
    /// The walk has reached a `path`.
    arrived: bool,
    /// How many more levels may be listed, this one included.
    depth_left: usize,
    states: [State; 5],
}

/// What a call wants of a directory.
pub struct Wanted {
    pub listed: bool,
    pub inside: Option<Position>,
}

impl Selection {
    pub fn new(request: &Request, sandbox: &Sandbox) -> Result<Self> {
        let mut paths = request.path.iter().map(|path| sandbox.check_path(path)).collect::<Result<Vec<_>>>()?;
        if paths.is_empty() {
            paths.push(Vec::new());
        }
        let patterns = if request.goal == Goal::Paths { request.patterns.as_slice() } else { &[] };
        check_size([
            ("pattern", patterns),
            ("include", &request.include),
            ("exclude", &request.exclude),
            ("type", &request.r#type),
        ])?;
        let types = request.r#type.iter().map(|name| types::globs(name)).collect::<Result<Vec<_>>>()?.concat();
        let (subtracted, wanted) = written("pattern", patterns).partition(|(_, glob)| is_negated(glob));
        let (negated, included): (Vec<_>, _) =
            written("include", &request.include).partition(|(_, glob)| is_negated(glob));

        let mut globs = Globs::new(sandbox, &paths, request.ignore_case);
        let sets = [
            globs.compile_or_everything(wanted, Use::Find)?,
            globs.compile(subtracted, Use::Subtract)?,
            globs.compile_or_everything(included, Use::Include)?,
            globs.compile(written("exclude", &request.exclude).chain(negated), Use::Exclude)?,
            globs.compile_or_everything(written("type", &types).collect(), Use::Type)?,
        ];
        let max_depth = request.max_depth.unwrap_or(usize::MAX);
        let files = |only: &Vec<String>| only.iter().filter_map(|path| sandbox.file_named(path)).collect::<Vec<_>>();
        let only = request.only.as_ref().map(|only| Route::new(&files(only)));
        Ok(Self { route: Route::new(&paths), only, sets, max_depth, entries: request.entries })
    }

    pub fn root(&self) -> Position {
        let mut position = Position { waypoint: Some(0), depth_left: self.max_depth, ..Position::default() };
        self.begin(&mut position, Anchor::Root);
        if self.route.waypoint(0).is_end {
            self.begin(&mut position, Anchor::Path);
        }
        position
    }

    fn begin(&self, position: &mut Position, anchor: Anchor) {
        for (set, state) in self.sets.iter().zip(&mut position.states) {
            set.begin(state, anchor);
        }
        position.arrived |= anchor == Anchor::Path;
        position.depth_left = self.max_depth;
    }

    fn next_waypoint(&self, position: &Position, name: &[u8]) -> Option<(usize, &Waypoint)> {
        let &index = self.route.waypoint(position.waypoint?).next.get(name)?;
        Some((index, self.route.waypoint(index)))
    }

    /// The entry's waypoint in `only`, if it is one of those files or leads to one.
    #[inline]
    fn next_in_only(&self, position: &Position, name: &[u8]) -> Option<usize> {
        self.only.as_ref()?.waypoint(position.only_waypoint).next.get(name).copied()
    }

    /// The names in this directory that lead to a `path`.
    pub fn route_names(&self, position: &Position) -> impl Iterator<Item = &[u8]> {
        position.waypoint.into_iter().flat_map(|waypoint| self.route.waypoint(waypoint).next.keys().map(Vec::as_slice))
    }

    /// Whether the entry is a `path` or in `only`, lies on the way to such, or is spelled out at the start of a glob.
    pub fn names(&self, position: &Position, name: &[u8]) -> bool {
        self.next_waypoint(position, name).is_some()
            || self.next_in_only(position, name).is_some()
            || self.sets[WANTED].names(&position.states[WANTED], name)
    }

    /// The name of the only entry here that the call can want.
    pub fn only_name(&self, position: &Position) -> Option<&[u8]> {
        self.sets[WANTED].only_name(&position.states[WANTED]).filter(|_| self.route_names(position).next().is_none())
    }

    #[inline]
    pub fn is_path(&self, position: &Position, name: &[u8]) -> bool {
        self.next_waypoint(position, name).is_some_and(|(_, waypoint)| waypoint.is_end)
    }

    /// Whether `wants_file` holds here for every name that is not hidden, and `is_path` for none.
    pub fn wants_every_file(&self, position: &Position) -> bool {
        let [wanted, subtracted, included, excluded, types] = &position.states;
        (position.arrived && position.depth_left > 0 && self.entries != EntryKinds::Directories)
            && (self.only.is_none() && self.route_names(position).next().is_none())
            && (wanted.all && included.all && types.all && subtracted.is_dead() && excluded.is_dead())
    }

    /// Of the names for which `wants_file` can hold here.
    pub fn endings(&self, position: &Position) -> Endings {
        if !position.arrived || self.route_names(position).next().is_some() {
            return Endings::ANY;
        }
        let of = |set: usize| self.sets[set].endings(&position.states[set]);
        of(WANTED) & of(INCLUDED) & of(TYPES)
    }

    /// `named_only` is for an entry that is hidden, so that only naming it finds it.
    #[inline]
    pub fn wants_file(&self, position: &Position, name: &[u8], named_only: bool) -> bool {
        if self.entries == EntryKinds::Directories
            || (self.only.is_some() && self.next_in_only(position, name).is_none())
        {
            return false;
        }
        let named_only = named_only && self.only.is_none();
        if self.is_path(position, name) {
            // Globs see a file that is a `path` by its name alone.
            let mut alone = position.clone();
            self.begin(&mut alone, Anchor::Path);
            return self.matches_file(&alone, name, false);
        }
        if !position.arrived {
            return self.wants_file(&self.detour(position), name, named_only);
        }
        position.depth_left > 0 && self.matches_file(position, name, named_only)
    }

    /// A glob with ".." can leave `path`. The filters then start where it leaves the route.
    fn detour(&self, position: &Position) -> Position {
        let mut detour = position.clone();
        self.begin(&mut detour, Anchor::Path);
        detour.states[WANTED].clone_from(&position.states[WANTED]);
        detour
    }

    #[inline]
    fn matches_file(&self, position: &Position, name: &[u8], named_only: bool) -> bool {
        let matches =
            |set: usize| self.sets[set].matches_file(&position.states[set], name, named_only && set == WANTED);
        matches(WANTED) && matches(INCLUDED) && matches(TYPES) && !matches(SUBTRACTED) && !matches(EXCLUDED)
    }

    pub fn wants_directory(&self, position: &Position, name: &[u8], named_only: bool) -> Wanted {
        let (waypoint, only_waypoint) = (self.next_waypoint(position, name), self.next_in_only(position, name));
        if self.only.is_some() && only_waypoint.is_none() {
            return Wanted { listed: false, inside: None };
        }
        let named_only = named_only && self.only.is_none();
        if !position.arrived && waypoint.is_none() {
            return self.wants_directory(&self.detour(position), name, named_only);
        }
        let entered: [_; 5] =
            std::array::from_fn(|set| self.sets[set].enter(&position.states[set], name, named_only && set == WANTED));
        let listed = (position.depth_left > 0 && self.only.is_none())
            && (entered[WANTED].as_directory || (entered[WANTED].matches && self.entries != EntryKinds::Files))
            && (entered[INCLUDED].matches && entered[TYPES].matches)
            && !(entered[SUBTRACTED].matches || entered[EXCLUDED].matches);

        let on_the_way = !position.arrived;
        let mut inside = Position {
            waypoint: waypoint.map(|(index, _)| index),
            only_waypoint: only_waypoint.unwrap_or_default(),
            arrived: position.arrived,
            depth_left: position.depth_left.saturating_sub(usize::from(!on_the_way)),
            states: entered.map(|entered| entered.inside),
        };
        if !on_the_way && !inside.can_match() {
            if waypoint.is_none() {
                return Wanted { listed, inside: None };
            }
            // What pruned this directory for one `path` must not prune another `path` inside it.
            for set in [WANTED, SUBTRACTED, EXCLUDED] {
                inside.states[set] = State::default();
            }
        }
        if waypoint.is_some_and(|(_, waypoint)| waypoint.is_end) {
            self.begin(&mut inside, Anchor::Path);
        }
        Wanted { listed, inside: Some(inside) }
    }
}

fn written<'a>(argument: &'static str, globs: &'a [String]) -> impl Iterator<Item = Written<'a>> {
    globs.iter().map(move |glob| (argument, glob.as_str()))
}

/// The limit is on all the globs together. The argument with the most text takes the blame.
fn check_size(arguments: [(&'static str, &[String]); 4]) -> Result<()> {
    limits::check_written("globs", arguments.iter().flat_map(|(_, globs)| *globs)).map_err(|error| {
        let largest = arguments.iter().max_by_key(|(_, globs)| globs.iter().map(String::len).sum::<usize>());
        Error { argument: largest.map(|(name, _)| *name), ..error }
    })
}

impl Position {
    /// If not, the walk is here only on its way to a `path`.
    pub fn can_match(&self) -> bool {
        let [wanted, subtracted, included, excluded, _] = &self.states;
        let filtered_out = self.arrived && included.is_dead();
        self.depth_left > 0 && !(wanted.is_dead() || filtered_out || subtracted.all || excluded.all)
    }
}
