use serde_json::{Value, json};

use super::scan::clip::clip;
use crate::engine::testing::{entries, search};
use crate::page::record::Clipped;
use crate::test_tree::TestTree;

fn grep(contents: impl AsRef<[u8]>, request: Value) -> Vec<Value> {
    entries(&search(TestTree::new(&[]).write("f", contents), request))
}

fn column(matches: &[Value], key: &str) -> Value {
    matches.iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn ranges_and_columns_count_utf16_units() {
    let expected = json!({ "path": "f", "line": 1, "column": 4, "text": "😀 hit hit", "ranges": [[3, 6], [7, 10]] });
    assert_eq!(grep("😀 hit hit\n", json!({ "patterns": ["hit"] })), [expected]);
}

#[test]
fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
    let utf16: Vec<u8> = "\u{FEFF}a\r\nhit\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(grep(utf16, json!({ "patterns": ["hit$"] })), grep("a\nhit", json!({ "patterns": ["hit$"] })));
}

#[test]
fn a_file_that_lacks_the_literal_is_still_scanned_where_that_proves_nothing() {
    assert_eq!(column(&grep("other\n", json!({ "patterns": ["hit"], "invert": true })), "text"), json!(["other"]));
    let across_crlf = grep("one\r\ntwo\r\n", json!({ "patterns": ["one\\ntwo"], "multiline": true }));
    assert_eq!(column(&across_crlf, "line"), json!([1]));
}

#[test]
fn lines_are_numbered_across_windows() {
    let text = format!("{}hit\n", "filler\n".repeat(100_000));
    assert_eq!(column(&grep(text, json!({ "patterns": ["hit"] })), "line"), json!([100_001]));
}

#[test]
fn context_reaches_across_windows() {
    let long = "x".repeat(200_000);
    let matches = grep(format!("{long}\nhit\n{long}\nend\n"), json!({ "patterns": ["hit"], "before": 1, "after": 2 }));
    assert_eq!(matches[0]["before"], json!([{ "line": 1, "text": long }]));
    assert_eq!(matches[0]["after"][1], json!({ "line": 4, "text": "end" }));
}

#[test]
fn multiline_matches_that_share_a_line_are_one_entry() {
    let matches = grep("a\nb a\nb\nc\n", json!({ "patterns": ["a\nb"], "multiline": true }));
    assert_eq!((column(&matches, "text"), column(&matches, "endLine")), (json!(["a\nb a\nb"]), json!([3])));
}

#[test]
fn inverting_selects_the_other_lines() {
    assert_eq!(column(&grep("a\nhit\nb\n", json!({ "patterns": ["hit"], "invert": true })), "text"), json!(["a", "b"]));
}

#[test]
fn the_limit_for_a_file_caps_its_count() {
    let counts = grep("hit\n".repeat(5), json!({ "goal": "counts", "patterns": ["hit"], "maxPerFile": 2 }));
    assert_eq!(counts, [json!({ "path": "f", "count": 2 })]);
}

#[test]
fn a_binary_file_is_counted_and_reported_only_if_named() {
    let tree = TestTree::new(&[("f", &format!("hit{}", "\0".repeat(9)))]);
    let [walked, named] = [".", "f"].map(|path| search(&tree, json!({ "patterns": ["hit"], "path": [path] })).outcome);
    assert_eq!((walked.binary_files, walked.skipped_count, named.skipped_count), (1, 0, 1));
}

#[test]
fn only_matching_makes_an_entry_of_each_match() {
    let matches = grep("a1 a2\r\nb\na3\n", json!({ "patterns": ["a\\d"], "onlyMatching": true, "offset": 1 }));
    assert_eq!((column(&matches, "text"), column(&matches, "line")), (json!(["a2", "a3"]), json!([1, 3])));
}

#[test]
fn a_long_line_is_clipped_around_its_match() {
    assert_eq!(clip(b"0123456789", 6..7, 3), (5..8, Some(Clipped { start: 5, line_length: 10 })));
}

#[test]
fn clipping_splits_no_character() {
    assert_eq!(clip("😀😀😀".as_bytes(), 0..0, 3).0, 0..4);
}

#[test]
fn every_offset_gives_the_same_entries_as_slicing_the_whole() {
    let tree = TestTree::new(&[("a", "hit\nhit\n"), ("b", "none\n"), ("c/d", "hit\nx\nhit\nhit\n"), ("e", "hit\n")]);
    let whole = search(&tree, json!({ "patterns": ["hit"], "before": 1 }));
    for offset in 0..=6 {
        let page = search(&tree, json!({ "patterns": ["hit"], "before": 1, "offset": offset }));
        assert_eq!((entries(&page), page.outcome.files_searched), (entries(&whole)[offset..].to_vec(), 4));
    }
}
