//! Reads files for their filters, through the same window as a search.

use encoding_rs::UTF_8;

use super::context::Context;
use super::listed::Selected;
use super::output::Output;
use super::window::Window;
use crate::cache::{Content, Filter, FilterBuilder};
use crate::control::Control;
use crate::platform::{self, OpenFile};
use crate::query::Reading;
use crate::sandbox::Opener;

pub fn run(file: &Selected, context: &Context, opener: &mut Opener, output: &mut Output) {
    let Some((dir, session, cached)) = file.in_cache(context) else { return };
    if let Err(halt) =
        dir.index(session, cached, opener, |handle, size| build_filter(handle, size, &context.control, || {}))
    {
        output.halt(halt, || file.path());
    }
}

/// `None` if the file cannot be read, or its stamp cannot be trusted. `give_way` is called before each piece of work.
pub fn build_filter(file: OpenFile, size: u64, control: &Control, give_way: impl Fn()) -> Option<Filter> {
    let reading = Reading { verbatim: false, encoding: UTF_8, clean_all: false, whole: false, checks_utf8: true };
    let mut window = Window::open(Some(file).filter(platform::arm_stamp)?, size, reading).ok()?;
    let mut builder = FilterBuilder::new().ok()?;
    if window.is_binary {
        return Some(builder.finish(if window.file_ends_in_nul() { Content::Padded } else { Content::Binary }));
    }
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
