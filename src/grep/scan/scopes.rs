//! Gives hits the definitions that hold them. The outline is made from the very text that the scan has read.

use std::sync::Arc;

use serde::Serialize;

use super::{FileScan, Scan};
use crate::cache::{Cache, Memo};
use crate::control::Control;
use crate::error::Halt;
use crate::ignore::fingerprint;
use crate::outline::{Definition, Effort, Kind, Language, MAX_TEXT_BYTES, Outline};

static OUTLINES: Memo<Outline> = Memo::new();

pub enum Outlining {
    /// None is wanted, or the file has none.
    Off,
    /// It is made at the first hit. Until then the window drops nothing.
    Wanted {
        effort: Effort,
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
    pub fn want_outline(&mut self, effort: Effort, cache: Cache) {
        if self.window.file_bytes <= MAX_TEXT_BYTES as u64 {
            self.outlining = Outlining::Wanted { effort, may_keep: cache.remembers() };
        }
    }

    pub(super) fn make_outline(&mut self, control: &Control) -> Result<(), Halt> {
        let Outlining::Wanted { effort, may_keep } = self.outlining else { return Ok(()) };
        self.outlining = Outlining::Off;
        self.window.read_up_to(MAX_TEXT_BYTES, control)?;
        if !self.window.is_last {
            return Ok(());
        }
        let text = self.window.clean_text();
        let language = Language::of(self.file.name(), &text);
        let key = may_keep.then(|| fingerprint((language.name, effort, &text)));
        let outline = match key.and_then(|key| OUTLINES.get(key)) {
            Some(outline) => outline,
            None => Arc::new(Outline::of(language, &text, effort, &|| control.is_over())?),
        };
        if let Some(key) = key {
            OUTLINES.keep(key, &outline, outline.bytes());
        }
        self.outlining = Outlining::Made(outline);
        Ok(())
    }
}

impl Scan<'_> {
    /// From the outermost to the innermost.
    pub fn definitions_at(&self, line: u64) -> impl Iterator<Item = &Definition> {
        let outline = if let Outlining::Made(outline) = &self.at.outlining { Some(outline) } else { None };
        outline.zip(u32::try_from(line).ok()).into_iter().flat_map(|(outline, line)| outline.scopes_at(line))
    }
}
