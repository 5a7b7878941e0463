//! The rules of globs, checked by following a path through a `GlobSet` as the walk does.

use super::{Anchor, Glob, GlobSet, State};

fn compile(glob: &str, ignore_case: bool) -> GlobSet {
    let mut set = GlobSet::new(ignore_case);
    set.add(Anchor::Root, Glob::parse(glob, ignore_case), false);
    set
}

fn state_in(set: &GlobSet, directory: &str) -> State {
    let mut root = State::default();
    set.begin(&mut root, Anchor::Root);
    directory.split_terminator('/').fold(root, |state, name| set.enter(&state, name.as_bytes(), false).inside)
}

fn matches(set: &GlobSet, file: &str) -> bool {
    let (directory, name) = file.rsplit_once('/').unwrap_or(("", file));
    set.matches_file(&state_in(set, directory), name.as_bytes(), false)
}

/// Those of `files` that `glob` matches.
fn select<'a>(glob: &str, files: &[&'a str]) -> Vec<&'a str> {
    let set = compile(glob, false);
    files.iter().copied().filter(|file| matches(&set, file)).collect()
}

#[test]
fn a_star_stays_within_one_segment() {
    assert_eq!(select("src/*.ts", &["a.ts", "src/a.ts", "src/lib/a.ts"]), ["src/a.ts"]);
}

#[test]
fn a_globstar_spans_any_number_of_directories() {
    assert_eq!(select("a/**/z", &["z", "a/z", "a/b/c/z", "b/z"]), ["a/z", "a/b/c/z"]);
}

#[test]
fn a_final_slash_matches_only_directories() {
    let set = compile("build/", false);
    assert!(set.enter(&state_in(&set, ""), b"build", false).matches);
    assert!(!matches(&set, "build"));
}

#[test]
fn a_directory_that_no_glob_can_reach_is_pruned() {
    let set = compile("src/**/*.ts", false);
    assert!(state_in(&set, "docs").is_dead());
    assert!(!state_in(&set, "src/docs").is_dead());
}

#[test]
fn a_class_also_matches_its_own_spelling() {
    assert_eq!(select("[id].ts", &["i.ts", "[id].ts", "id.ts"]), ["i.ts", "[id].ts"]);
}

#[test]
fn a_backslash_makes_a_wildcard_literal() {
    assert_eq!(select(r"a\*", &["a*", "ab"]), ["a*"]);
}

#[test]
fn composed_and_decomposed_names_are_the_same() {
    assert_eq!(select("caf\u{E9}*", &["cafe\u{301}.md", "cafe.md"]), ["cafe\u{301}.md"]);
}

#[test]
fn ignoring_case_covers_names_and_classes() {
    assert!(matches(&compile("Src/[A-C].ts", true), "sRC/b.TS"));
    assert!(!matches(&compile("Src/[A-C].ts", false), "Src/b.ts"));
}

#[test]
fn endings_rule_out_names_by_their_last_byte() {
    let set = compile("*.ts", false);
    let endings = set.endings(&state_in(&set, ""));
    assert!(endings.allow(b's'));
    assert!(!endings.allow(b'c'));
}
