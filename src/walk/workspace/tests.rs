use serde_json::{Value, json};

use crate::engine::testing::{engine, entries, search, search_in};
use crate::page::Answer;
use crate::test_tree::TestTree;

fn paths(answer: &Answer) -> String {
    entries(answer).iter().map(|path| path.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn glob(tree: &TestTree, mut request: Value) -> String {
    request["goal"] = "paths".into();
    paths(&search(tree, request))
}

#[test]
fn directories_are_entered_in_the_order_of_their_names() {
    let tree = TestTree::of_hits("b a.txt a-b.txt a/x.txt B");
    assert_eq!(glob(&tree, json!({})), "B a/x.txt a-b.txt a.txt b");
}

#[test]
fn a_hidden_file_needs_the_option_or_its_name() {
    let tree = TestTree::of_hits(".a b");
    assert_eq!(glob(&tree, json!({})), "b");
    assert_eq!(glob(&tree, json!({ "patterns": [".a"] })), ".a");
    assert_eq!(glob(&tree, json!({ "includeHidden": true })), ".a b");
}

#[test]
fn the_git_directory_stays_out_even_with_hidden_and_ignored_files() {
    let tree = TestTree::of_hits(".git/config a");
    assert_eq!(glob(&tree, json!({ "includeHidden": true, "includeIgnored": true })), "a");
}

#[test]
fn a_deeper_ignore_file_overrules_a_higher_one() {
    let tree = TestTree::of_hits("a.log sub/b.log");
    tree.write(".gitignore", "*.log").write("sub/.gitignore", "!b.log");
    assert_eq!(glob(&tree, json!({})), "sub/b.log");
}

#[test]
fn an_ignored_directory_that_is_named_keeps_only_its_own_rules() {
    let tree = TestTree::of_hits("out/a.log out/b.tmp");
    tree.write(".gitignore", "out/\n*.log").write("out/.gitignore", "*.tmp");
    assert_eq!(glob(&tree, json!({ "path": ["out"] })), "out/a.log");
}

#[test]
fn naming_does_not_get_round_deny() {
    let tree = TestTree::of_hits("Secret/a b");
    let answer =
        search_in(engine(&tree, &["secret".into()]), json!({ "goal": "paths", "patterns": ["Secret/a", "b"] }));
    assert_eq!(paths(&answer), "b");
}

#[test]
fn the_literal_start_of_a_glob_obeys_the_ignore_files_on_its_way() {
    let tree = TestTree::of_hits("a/b/c.log a/b/d.tmp a/b/e.txt a/other");
    tree.write(".gitignore", "*.log").write("a/.ignore", "*.tmp");
    assert_eq!(glob(&tree, json!({ "patterns": ["a/b/*"] })), "a/b/e.txt");
    tree.write("a/.git/HEAD", "");
    assert_eq!(glob(&tree, json!({ "patterns": ["a/b/*"] })), "a/b/c.log a/b/e.txt");
}

#[test]
fn the_literal_start_of_a_glob_hides_no_other_entry_that_matches() {
    let tree = TestTree::of_hits("a/x b/x");
    for patterns in [["a/*", "b/*"], ["a/*", "*/x"], ["a/*", "**/x"], ["a/*", "**"], ["a/*", "+(b)/x"]] {
        assert_eq!(glob(&tree, json!({ "patterns": patterns })), "a/x b/x");
    }
    assert_eq!(glob(&tree, json!({ "patterns": ["A/*"] })), "");
    assert_eq!(glob(&TestTree::of_hits("A/x"), json!({ "patterns": ["a/*"], "ignoreCase": true })), "A/x");
    for (name, glob_name) in [("\u{212A}", "K"), ("e\u{301}", "é")] {
        let tree = TestTree::of_hits(&format!("{name}/x"));
        assert_eq!(glob(&tree, json!({ "patterns": [format!("{glob_name}/*")] })), format!("{name}/x"));
    }
}

#[test]
fn overlapping_paths_give_each_file_once() {
    let tree = TestTree::of_hits("a/b/c a/d e");
    assert_eq!(glob(&tree, json!({ "path": ["a/b", "a", "a/d"] })), "a/b/c a/d");
}

#[test]
fn depth_counts_from_the_path() {
    let tree = TestTree::of_hits("a/b a/c/d");
    assert_eq!(glob(&tree, json!({ "path": ["a"], "maxDepth": 1 })), "a/b");
}

#[test]
fn the_newest_file_comes_first_and_ties_keep_path_order() {
    let tree = TestTree::of_hits("a b c");
    for (name, seconds) in [("a", 1), ("b", 2), ("c", 1)] {
        let file = std::fs::File::options().write(true).open(tree.path().join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds)).unwrap();
    }
    assert_eq!(glob(&tree, json!({ "sort": "modified" })), "b a c");
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_only_on_request() {
    let tree = TestTree::of_hits("real/a");
    tree.link("link", "real");
    assert_eq!(glob(&tree, json!({})), "real/a");
    assert_eq!(glob(&tree, json!({ "followSymlinks": true })), "link/a real/a");
}

#[test]
#[cfg(unix)]
fn a_loop_is_reported_and_costs_no_other_file() {
    let tree = TestTree::of_hits("d/a");
    tree.link("d/up", "..");
    let answer = search(&tree, json!({ "goal": "paths", "followSymlinks": true }));
    assert_eq!(paths(&answer), "d/a");
    assert_eq!(json!(answer.outcome.skipped), json!([{ "path": "d/up", "reason": "symlink-loop" }]));
}
