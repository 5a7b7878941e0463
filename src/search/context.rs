//! What all the tasks of one search share.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use encoding_rs::UTF_8;

use crate::cache::{Cache, Purpose, Session};
use crate::control::Control;
use crate::ignore::IgnoreSettings;
use crate::query::{Operation, Query};
use crate::sandbox::{Deny, Sandbox};

pub struct Context {
    pub query: Query,
    pub sandbox: Sandbox,
    pub control: Arc<Control>,
    pub ignore: Arc<IgnoreSettings>,
    /// Absent if the call reads everything.
    pub cache: Option<Session>,
    /// How many entries still lie before the offset, as of the last chunk that reached the page.
    pub to_skip: AtomicUsize,
}

impl Context {
    pub fn new(
        query: Query,
        sandbox: Sandbox,
        control: Arc<Control>,
        ignore: Arc<IgnoreSettings>,
        cache: Cache,
    ) -> Self {
        let cache = cache.begin(&sandbox, purpose(&query.operation));
        Self { to_skip: query.paging.offset.into(), query, sandbox, control, ignore, cache }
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
        // A filter says what a file holds when it is read as UTF-8, and nothing of what it lacks.
        Operation::Grep(grep) if grep.invert || grep.reading.encoding != UTF_8 => Purpose::ReadAll,
        Operation::Grep(grep) => Purpose::Match {
            pattern: grep.matcher.necessary(),
            skips_binary: !grep.include_binary,
            decodes_utf16: !grep.reading.verbatim,
        },
    }
}
