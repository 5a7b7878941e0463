//! Outside Linux a thread holds one file at a time, since no gain from holding more has been measured.

use std::fs::File;

pub fn has_room_after(_: &File) -> bool {
    false
}

#[derive(Default)]
pub struct Closer {}

#[allow(clippy::unused_self, reason = "mirrors the Linux type")]
impl Closer {
    pub fn close_soon(&self, files: &mut Vec<File>) {
        files.clear();
    }

    pub fn close_now(&self, files: &mut Vec<File>) {
        files.clear();
    }
}
