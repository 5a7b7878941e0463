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
    let reading = Reading { verbatim: false, encoding: UTF_8, clean_all: false, whole: false };
    let mut window = Window::open(Some(file).filter(platform::keeps_stamps)?, size, reading).ok()?;
    let mut builder = FilterBuilder::new().ok()?;
    if window.is_binary {
        return Some(builder.finish(Content::Binary));
    }
    let (mut length, mut has_nul) = (0, false);
    while !window.is_last {
        give_way();
        control.check().ok()?;
        window.advance(window.text().len(), control).ok()?;
        builder.add(window.text());
        length += window.text().len() as u64;
        has_nul |= memchr::memchr(0, window.text()).is_some();
    }
    // Only the loss of a byte order mark makes UTF-8 text shorter than its file.
    let is_plain = !window.is_transcoded() && !has_nul && length >= size;
    Some(builder.finish(if is_plain { Content::Plain } else { Content::Transcoded }))
}
