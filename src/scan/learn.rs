//! Reads a file for its filter, through the same window as a search.

use std::fs::File;

use encoding_rs::UTF_8;

use super::window::{Reading, Window};
use crate::cache::{Content, Filter, FilterBuilder};
use crate::control::Control;
use crate::platform;

/// `None` if the file cannot be read, or its stamp cannot be trusted. `give_way` is called before each piece of work.
pub fn filter_of(file: File, size: u64, control: &Control, give_way: impl Fn()) -> Option<Filter> {
    let reading = Reading { verbatim: false, encoding: UTF_8, clean_all: false, whole: false };
    let mut window = Window::open(Some(file).filter(platform::keeps_stamps)?, size, reading).ok()?;
    let mut builder = FilterBuilder::new();
    if window.is_binary {
        return Some(builder.finish(Content::Binary));
    }
    while !window.is_last {
        give_way();
        control.check().ok()?;
        window.advance(window.text().len(), control).ok()?;
        builder.add(window.text());
    }
    Some(builder.finish(if window.is_transcoded() { Content::Transcoded } else { Content::Plain }))
}
