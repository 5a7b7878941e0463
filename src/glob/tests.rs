//! The rules of globs, checked by following a path through a `GlobSet` as the walk does.

use super::{Anchor, Glob, GlobSet, State, expand};

fn compile(glob: &str, ignore_case: bool) -> GlobSet {
    let mut set = GlobSet::new(ignore_case);
    for alternative in expand(glob).unwrap() {
        set.add(Anchor::Root, Glob::parse(&alternative, ignore_case), false);
    }
    set
}

fn state_in(set: &GlobSet, directory: &str) -> State {
    let mut root = State::default();
    set.begin(&mut root, Anchor::Root);
    directory.split_terminator('/').fold(root, |state, name| set.enter(&state, name.as_bytes(), false).inside)
}

fn matches(set: &GlobSet, file: &str) -> bool {
    let (directory, name) = file.rsplit_once('/').unwrap_or(("", file));
    let state = state_in(set, directory);
    set.endings(&state).allow(name.as_bytes()[name.len() - 1]) && set.matches_file(&state, name.as_bytes(), false)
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

#[test]
fn extglobs_repeat_their_alternatives() {
    let files = ["x", "xa", "xab", "xc"];
    assert_eq!(select("x?(a|b)", &files), ["x", "xa"]);
    assert_eq!(select("x*(a|b)", &files), ["x", "xa", "xab"]);
    assert_eq!(select("x+(a|b)", &files), ["xa", "xab"]);
    assert_eq!(select("x+(a?(b)|{c,d})", &files), ["xa", "xab", "xc"]);
}

#[test]
fn a_negated_group_takes_any_other_text() {
    assert_eq!(select("!(a).js", &["a.js", "aa.js", ".js"]), ["aa.js", ".js"]);
    assert_eq!(select("!(a)*", &["a"]), ["a"]);
    assert_eq!(select("!(!(a))", &["a", "b"]), ["a"]);
    assert_eq!(select("!(|é)!(|é)", &["é", "ab"]), ["ab"]);
}

#[test]
fn bare_parentheses_are_a_group_only_with_a_bar() {
    assert_eq!(select("(a|b)", &["a", "(a|b)", "(a)"]), ["a", "(a|b)"]);
    assert_eq!(select("(a)+", &["a", "aa", "(a)+"]), ["(a)+"]);
    assert_eq!(select("!((a)|b)", &["a", "(a)", "b"]), ["a"]);
}

#[test]
fn ranges_count_either_way_with_steps_and_padding() {
    let members = |range| expand(range).unwrap()[..3].join(" ");
    assert_eq!(members("{-1..1}"), "-1 0 1");
    assert_eq!(members("{10..00..5}"), "10 05 00");
    assert_eq!(select("{e..a..2}", &["a", "b", "c"]), ["a", "c"]);
}

#[test]
fn a_range_is_refused_only_past_the_limit() {
    assert_eq!(select("{0..9999}", &["9999", "{0..9999}"]), ["9999", "{0..9999}"]);
    for glob in ["{0..10000}", "{1..200}{1..200}", &format!("{{-1..{}}}", "9".repeat(60))] {
        assert!(expand(glob).unwrap_err().1.contains("expand too far"), "{glob}");
    }
}

#[test]
fn a_form_is_also_read_as_ordinary_text() {
    assert_eq!(select("*(1).txt", &["11.txt", "copy(1).txt", "copy.txt"]), ["11.txt", "copy(1).txt"]);
    assert_eq!(select("*(1).ts?(x)", &["copy(1).tsx"]), ["copy(1).tsx"]);
    assert_eq!(select("{a, b}", &[" b", "b", "{a, b}", " a"]), [" b", "b", "{a, b}"]);
    assert_eq!(select("{md}", &["md", "{md}"]), ["md", "{md}"]);
    assert_eq!(select("{1..3}", &["1..3", "{1..3}"]), ["1..3", "{1..3}"]);
    assert_eq!(select("{a,b}", &["{a,b}", "a"]), ["a"]);
}

#[test]
fn many_forms_do_not_multiply_past_the_limit() {
    for (form, meant) in [("+(a)", "a"), ("{id}", "id")] {
        let (glob, name) = (form.repeat(40), meant.repeat(40));
        assert_eq!(select(&glob, &[&glob, &name]), [&glob, &name]);
    }
}

#[test]
fn nested_extglobs_need_no_backtracking() {
    let name = "a".repeat(255);
    for opener in ["*(a|", "+(*", "!(!(*(a)"] {
        let closer = if opener.starts_with('!') { "))" } else { ")" };
        let set = compile(&format!("{}a{}b?", opener.repeat(12), closer.repeat(12)), false);
        assert!(!matches(&set, &name));
        assert!(matches(&set, &format!("{}bc", &name[2..])));
    }
}

#[test]
fn endings_look_through_groups_that_may_be_empty() {
    let set = compile("*.ts?(x)", false);
    let endings = set.endings(&state_in(&set, ""));
    assert_eq!([b's', b'x', b'c'].map(|last| endings.allow(last)), [true, true, false]);
}

#[test]
fn ignoring_case_covers_extglobs() {
    assert!(matches(&compile("+(A|b).TS", true), "aB.ts"));
    assert!(!matches(&compile("!(A)", true), "a"));
}
