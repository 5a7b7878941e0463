use std::fs::File;
use std::path::Path;

use super::load::SegmentFile;
use crate::cache::Content;
use crate::cache::gram_query::GramQuery;
use crate::cache::store::FilterStore;
use crate::platform::Kind;

/// Written by `warm()` for the root "/tmp/sample", with `a.txt` ("the needle is here") and `src/b.rs`
/// (`fn MAIN_LOOP() {}`). Later releases must go on reading it.
fn sample(version: u8, root: &str) -> Option<SegmentFile> {
    let file = File::open(format!("{}/fixtures/cache-v{version}.segment", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let size = file.metadata().unwrap().len();
    SegmentFile::read(file, size, Path::new(root), &FilterStore::default()).ok()
}

/// Whether the saved filter of the first file in `directory` lets the text through.
fn passes(segment: &SegmentFile, directory: &str, text: &str) -> bool {
    let (_, column) = segment.directory(directory.as_bytes()).unwrap().entries[0].filter.unwrap();
    let filter = segment.blocks[column.block].filter(1.try_into().unwrap(), column.index, column.content).unwrap();
    filter.test_block(&GramQuery::of(&regex_syntax::parse(text).unwrap()).unwrap()) >> filter.column & 1 == 1
}

#[test]
fn a_segment_of_each_version_has_its_paths_and_stamps() {
    for (version, content) in [(1, Content::UncheckedPlain), (2, Content::Plain)] {
        let segment = sample(version, "/tmp/sample").unwrap();
        let top = segment.directory(b"").unwrap();
        let entries: Vec<_> = top.entries.iter().map(|entry| (entry.name, entry.kind)).collect();
        assert_eq!(entries, [(b"a.txt".as_slice(), Kind::File), (b"src", Kind::Dir)]);
        let (stamp, column) = top.entries[0].filter.unwrap();
        assert_eq!((segment.filters, stamp.to_stat(Kind::File).size, column.content), (2, 19, content));
    }
}

#[test]
fn the_filters_of_each_version_still_tell_their_texts() {
    for segment in [1, 2].map(|version| sample(version, "/tmp/sample").unwrap()) {
        let verdicts = |directory| ["the needle is here", "MAIN_LOOP"].map(|text| passes(&segment, directory, text));
        assert_eq!([verdicts(""), verdicts("src/")], [[true, false], [false, true]]);
    }
}

#[test]
fn a_segment_of_another_root_is_not_used() {
    assert!(sample(1, "/tmp/other").is_none());
}
