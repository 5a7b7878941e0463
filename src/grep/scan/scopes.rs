//! Gives hits the definitions that hold them. The outline is made from the very text that the scan has read.

use std::sync::Arc;

use serde::Serialize;

use super::{FileScan, Scan};
use crate::cache::{Cache, Memo};
use crate::error::Halt;
use crate::ignore::fingerprint;
use crate::outline::{Definition, Kind, Language, MAX_FILE_BYTES, Outline};

/// A file as large as this on disk can still be small enough as clean UTF-8.
pub const MAX_STORED_BYTES: usize = 2 * MAX_FILE_BYTES + 2;

static OUTLINES: Memo<Outline> = Memo::new();

pub enum Outlining {
    /// None is wanted, or the file has none.
    Off,
    /// It is made at the first hit. Until then the window drops nothing.
    Wanted {
        language: &'static Language,
        may_keep: bool,
    },
    Made(Arc<Outline>),
}

/// As the JavaScript type of this name.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope<'a> {
    name: &'a str,
    kind: Kind,
    line: u32,
    end_line: u32,
}

impl<'a> Scope<'a> {
    pub fn of(definition: &'a Definition) -> Self {
        let &Definition { kind, line, end_line, .. } = definition;
        Self { name: &definition.name, kind, line, end_line }
    }
}

impl FileScan {
    /// To be called before the scan runs.
    pub fn want_outline(&mut self, cache: Cache) {
        let language = Language::of(self.file.name()).filter(|_| self.window.file_bytes <= MAX_STORED_BYTES as u64);
        if let Some(language) = language {
            self.outlining = Outlining::Wanted { language, may_keep: cache.remembers() };
        }
    }
}

impl Scan<'_> {
    pub(super) fn make_outline(&mut self) -> Result<(), Halt> {
        let Outlining::Wanted { language, may_keep } = self.at.outlining else { return Ok(()) };
        self.at.outlining = Outlining::Off;
        while !self.at.window.is_last && self.at.window.text().len() <= MAX_STORED_BYTES {
            self.at.window.advance(0, self.control)?;
        }
        let text = self.at.window.clean_text();
        // The window ends every file with a newline, which the file itself may lack.
        if !self.at.window.is_last || text.len() > MAX_FILE_BYTES + 1 {
            return Ok(());
        }
        let key = may_keep.then(|| fingerprint((language.name(), &text)));
        let outline = match key.and_then(|key| OUTLINES.get(key)) {
            Some(outline) => outline,
            None => {
                Arc::new(Outline::of(language, &text[..text.len().min(MAX_FILE_BYTES)], &|| self.control.is_over())?)
            }
        };
        if let Some(key) = key {
            OUTLINES.keep(key, &outline, outline.bytes());
        }
        self.at.outlining = Outlining::Made(outline);
        Ok(())
    }

    /// From the outermost to the innermost.
    pub fn definitions_at(&self, line: u64) -> impl Iterator<Item = &Definition> {
        let outline = if let Outlining::Made(outline) = &self.at.outlining { Some(outline) } else { None };
        outline.zip(u32::try_from(line).ok()).into_iter().flat_map(|(outline, line)| outline.scopes_at(line))
    }
}
