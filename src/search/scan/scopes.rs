//! Gives hits the definitions that hold them. The outline is made from the very text that the scan has read.

use std::sync::Arc;

use serde::Serialize;

use super::Scan;
use crate::cache::Memo;
use crate::error::Halt;
use crate::ignore::fingerprint;
use crate::outline::{Definition, Kind, Language, MAX_FILE_BYTES, Outline};
use crate::query::Shape;

/// A file as large as this on disk can still be small enough as clean UTF-8.
pub const MAX_STORED_BYTES: usize = 2 * MAX_FILE_BYTES + 2;
/// The most code that a hit gets on each side.
const CODE_BEFORE: usize = 120;
const CODE_AFTER: usize = 240;
/// The same for a hit that is in no known definition.
pub const PLAIN_CODE: usize = 30;

static OUTLINES: Memo<Outline> = Memo::new();

pub enum Outlining {
    /// None is wanted, or the file has none.
    Off,
    /// It is made at the first hit. Until then the window drops nothing.
    Wanted(&'static Language),
    Made(Arc<Outline>),
}

/// As the JavaScript type of this name.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Scope<'a> {
    name: &'a str,
    kind: Kind,
    line: u32,
    end_line: u32,
    #[serde(flatten)]
    detail: Option<Detail>,
}

/// What a rich answer needs besides.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Detail {
    first_line: u32,
    comment_line: u32,
    /// The line with the name, if it is above the hit.
    heading: String,
}

impl Scan<'_> {
    pub(super) fn make_outline(&mut self) -> Result<(), Halt> {
        let Outlining::Wanted(language) = self.at.outlining else { return Ok(()) };
        self.at.outlining = Outlining::Off;
        while !self.at.window.is_last && self.at.window.text().len() <= MAX_STORED_BYTES {
            self.at.window.advance(0, self.control)?;
        }
        let text = self.at.window.clean_text();
        // The window ends every file with a newline, which the file itself may lack.
        if !self.at.window.is_last || text.len() > MAX_FILE_BYTES + 1 {
            return Ok(());
        }
        let key = self.remembers.then(|| fingerprint((language.name(), &text)));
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

    fn definitions_at(&self, line: u64) -> impl Iterator<Item = &Definition> {
        let outline = if let Outlining::Made(outline) = &self.at.outlining { Some(outline) } else { None };
        outline.zip(u32::try_from(line).ok()).into_iter().flat_map(|(outline, line)| outline.scopes_at(line))
    }

    /// As JSON, or nothing if they were not asked for. The hit's line starts at `start` in the window.
    pub(super) fn scopes(&self, line: u64, start: usize) -> Vec<u8> {
        if !self.grep.scopes {
            return Vec::new();
        }
        let scopes = self.definitions_at(line).map(|definition| {
            let &Definition { kind, first_line, comment_line, end_line, .. } = definition;
            let heading = || self.line_above(start, line.saturating_sub(definition.line.into()));
            let detail = self.at.pick.is_some().then(|| Detail { first_line, comment_line, heading: heading() });
            Scope { name: &definition.name, kind, line: definition.line, end_line, detail }
        });
        serde_json::to_vec(&scopes.collect::<Vec<_>>()).unwrap_or_default()
    }

    fn line_above(&self, start: usize, distance: u64) -> String {
        let (window, Some(between)) = (&self.at.window, distance.checked_sub(1)) else { return String::new() };
        let end = memchr::memrchr_iter(b'\n', &window.text()[..start]).nth(between.try_into().unwrap_or(usize::MAX));
        let line = end.map(|end| window.line(window.line_ending_at(end))).unwrap_or_default();
        String::from_utf8_lossy(&line[..line.len().min(1024)]).into_owned()
    }

    /// Widens the context of a hit to the code that a rich answer may show with it.
    pub(super) fn with_code(&self, shape: Shape, line: u64) -> Shape {
        let distance = |other: u32| usize::try_from(line.abs_diff(other.into())).unwrap_or(usize::MAX);
        let outermost = self.definitions_at(line).find(|definition| definition.kind != Kind::Module);
        let [before, after] =
            outermost.map_or([0, 0], |outer| [distance(outer.comment_line), distance(outer.end_line)]);
        Shape {
            before: shape.before.max(before.clamp(PLAIN_CODE, CODE_BEFORE)),
            after: shape.after.max(after.clamp(PLAIN_CODE, CODE_AFTER)),
            ..shape
        }
    }
}
