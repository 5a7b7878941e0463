//! The visitor that gives files their filters. It reads each through the same window as a search does.

use std::convert::Infallible;

use crate::cache::{Content, Filter, FilterBuilder};
use crate::control::Control;
use crate::grep::Window;
use crate::platform::{self, OpenFile};
use crate::query::Reading;
use crate::run::{Nothing, Sink};
use crate::walk::{Selected, Visitor, Worker};

#[derive(PartialEq, Eq)]
pub enum Index {
    Now,
    /// The files are only queued.
    InBackground,
}

impl Visitor for Index {
    type Task = Infallible;
    type Part = Nothing;
    type Collector = Nothing;

    fn collector(&self) -> Nothing {
        Nothing
    }

    fn opens_files(&self) -> bool {
        *self == Self::Now
    }

    fn visit(&self, file: Selected, worker: &mut Worker, _: &mut dyn Sink<Infallible, Nothing>) {
        let Some((dir, session, file)) = file.in_cache(worker.tree) else { return };
        if *self == Self::InBackground {
            return dir.queue_if_new(session, file);
        }
        // A file that cannot be read gets no filter, and the search that wants it reports why.
        _ = dir
            .index(session, file, &mut worker.opener, |handle, size| build_filter(handle, size, worker.control, || {}));
    }
}

/// `None` if the file cannot be read, or its stamp cannot be trusted. `give_way` is called before each piece of work.
pub fn build_filter(file: OpenFile, size: u64, control: &Control, give_way: impl Fn()) -> Option<Filter> {
    let reading = Reading { checks_utf8: true, ..Reading::PLAIN };
    let mut window = Window::open(Some(file).filter(platform::arm_stamp)?, size, reading).ok()?;
    if window.is_binary {
        let content = if window.file_ends_in_nul() { Content::Padded } else { Content::Binary };
        return Some(Filter::of_rows(0, std::iter::empty(), content));
    }
    let mut builder = FilterBuilder::new(size.try_into().ok()?).ok()?;
    let (mut length, mut has_nul, mut is_padded) = (0, false, false);
    while !window.is_last {
        give_way();
        control.check().ok()?;
        window.advance(window.text().len(), control).ok()?;
        builder.add(window.text());
        length += window.text().len() as u64;
        has_nul |= memchr::memchr(0, window.text()).is_some();
        // The window ends the last line with a newline.
        is_padded = window.text().ends_with(b"\0\n");
    }
    // Only the loss of a byte order mark makes UTF-8 text shorter than its file.
    let is_plain = !window.is_transcoded() && !has_nul && length >= size;
    Some(builder.finish(match (is_plain, window.is_undecodable) {
        _ if is_padded => Content::Padded,
        (true, false) => Content::Plain,
        (false, false) => Content::Transcoded,
        (true, true) => Content::UncheckedPlain,
        (false, true) => Content::UncheckedTranscoded,
    }))
}
