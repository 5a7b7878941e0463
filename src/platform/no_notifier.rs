//! Only Linux can say, at the start of a call, that it has reported every change so far.

use std::io;
use std::path::Path;

use super::Dir;

pub enum Notifier {}

impl Notifier {
    pub fn new() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn add(&self, _: &Dir) -> io::Result<i32> {
        match *self {}
    }

    pub fn remove(&self, _: i32) {
        match *self {}
    }

    pub fn drain(&mut self, _: impl FnMut(i32)) -> bool {
        match *self {}
    }

    pub fn has_mount_beneath(&self, _: &Path) -> bool {
        match *self {}
    }
}
