//! What all the tasks of one search share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use encoding_rs::UTF_8;

use super::ripgrep;
use crate::cache::{self, Cache, Purpose, Session};
use crate::control::Control;
use crate::git::Environment;
use crate::ignore::IgnoreSettings;
use crate::query::{Operation, Query};
use crate::sandbox::{Deny, Sandbox};

/// What a workspace gives all its searches.
pub struct Setup {
    pub ignore: IgnoreSettings,
    pub git: bool,
    pub global_excludes: bool,
    pub environment: Environment,
    pub cache: Cache,
}

pub struct Context {
    pub query: Query,
    pub sandbox: Sandbox,
    pub control: Arc<Control>,
    pub setup: Arc<Setup>,
    /// Absent if the call reads everything.
    pub cache: Option<Session>,
    /// How many entries still lie before the offset, as of the last chunk that reached the page.
    pub to_skip: AtomicUsize,
    /// The outcome has room for another link that is passed over. Finding out where one leads is not free.
    pub lists_links: AtomicBool,
    pub ripgrep: ripgrep::Shared,
}

impl Context {
    pub fn new(query: Query, sandbox: Sandbox, control: Arc<Control>, setup: Arc<Setup>) -> Self {
        let cache = setup.cache.begin(&sandbox, purpose(&query.operation));
        Self { cache, ..Self::uncached(query, sandbox, control, setup) }
    }

    pub fn uncached(query: Query, sandbox: Sandbox, control: Arc<Control>, setup: Arc<Setup>) -> Self {
        let (to_skip, lists_links) = (query.paging.offset.into(), query.has_outcome().into());
        let ripgrep = ripgrep::Shared::default();
        Self { query, sandbox, control, setup, cache: None, to_skip, lists_links, ripgrep }
    }

    #[inline]
    pub fn deny(&self) -> &Deny {
        &self.sandbox.root.deny
    }
}

fn purpose(operation: &Operation) -> Purpose<'_> {
    match operation {
        Operation::List => Purpose::List,
        Operation::Index => Purpose::Index,
        Operation::Ripgrep(command) => ripgrep::purpose(command),
        // A filter says what a file holds when it is read as UTF-8, and nothing of what it lacks.
        Operation::Grep(grep) if grep.invert || grep.reading.encoding != UTF_8 => Purpose::ReadAll,
        Operation::Grep(grep) => Purpose::Match {
            pattern: grep.matcher.necessary(),
            reading: cache::Reading {
                skips_binary: !grep.include_binary,
                decodes_utf16: !grep.reading.verbatim,
                checks_utf8: grep.reading.checks_utf8,
            },
        },
    }
}
