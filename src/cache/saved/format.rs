//! A segment file, version 2. Any change here, or to how grams are hashed and laid out, needs a new version. Version 1 differs
//! only in that it lacks the last three kinds of `Content`, so the same code reads it.
//!
//! ```text
//! "globgrep"  version: u32  blocks…  index  the index's offset: u64  the index's checksum: u64
//! ```
//!
//! Numbers and the words of blocks are little-endian, the index is in postcard's format, and checksums are XXH3.

use serde::{Deserialize, Serialize};

use crate::cache::filter::Content;
use crate::platform::{Kind, Stat};

/// Versions that one reader can take share a folder.
pub const FOLDER: &str = "globgrep-v1";
pub const HEADER: &[u8; 12] = b"globgrep\x02\0\0\0";
pub const READABLE_HEADERS: [&[u8]; 2] = [b"globgrep\x01\0\0\0", HEADER];
pub const TRAILER_BYTES: usize = 16;

pub use xxhash_rust::xxh3::xxh3_64 as checksum;

#[derive(Serialize, Deserialize)]
pub struct Index<'a> {
    pub root: &'a [u8],
    pub filters: usize,
    pub blocks: Vec<Block>,
    /// Each directory's path, and its `Directory`, which is decoded only if a search gets there.
    #[serde(borrow)]
    pub directories: Vec<(&'a [u8], &'a [u8])>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Block {
    pub height: usize,
    pub offset: u64,
    pub checksum: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Directory<'a> {
    /// Absent unless `entries` are all that it had with this stamp.
    pub stamp: Option<Stamp>,
    #[serde(borrow)]
    pub entries: Vec<Entry<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub kind: Kind,
    pub filter: Option<(Stamp, Column)>,
}

/// Where a file's filter is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Column {
    pub block: usize,
    pub index: u8,
    pub content: Content,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    #[serde(with = "postcard::fixint::le")]
    modified: i64,
    #[serde(with = "postcard::fixint::le")]
    changed: i64,
    device: u64,
    inode: u64,
    has_other_links: bool,
}

impl Stamp {
    pub fn of(&Stat { size, modified, changed, device, inode, has_other_links, .. }: &Stat) -> Self {
        Self { size, modified, changed, device, inode, has_other_links }
    }

    pub fn to_stat(self, kind: Kind) -> Stat {
        let Self { size, modified, changed, device, inode, has_other_links } = self;
        Stat { kind, size, modified, changed, device, inode, has_other_links }
    }
}
