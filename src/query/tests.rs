use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::control::Control;
use crate::error::{Code, Error};
use crate::sandbox::Root;
use crate::test_tree::TestTree;

fn query(request: Value) -> Result<Query> {
    let (tree, request): (_, Request) = (TestTree::of_hits("src/a.ts"), serde_json::from_value(request).unwrap());
    let sandbox = Arc::new(Root::new(tree.root(), &[])?).open()?.unwrap();
    if request.goal != Goal::Paths {
        Grep::new(&request, &Control::default())?;
    }
    Query::new(&request, &sandbox)
}

fn fault(request: Value) -> (Code, &'static str) {
    let Error { code, argument, .. } = query(request).err().unwrap();
    (code, argument.unwrap())
}

/// Those of the space-separated `paths` that a glob with these options selects.
fn selected(mut request: Value, paths: &str) -> String {
    request["goal"] = "paths".into();
    let selection = query(request).unwrap().selection;
    let is_selected = |path: &&str| {
        let mut names: Vec<_> = path.split('/').map(str::as_bytes).collect();
        let file = names.pop().unwrap();
        let enter = |position, name| selection.wants_directory(&position, name, false).inside;
        names.into_iter().try_fold(selection.root(), enter).is_some_and(|at| selection.wants_file(&at, file, false))
    };
    paths.split(' ').filter(is_selected).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_pattern_without_a_slash_stays_in_one_directory() {
    assert_eq!(selected(json!({ "patterns": ["*.ts"] }), "a.ts src/a.ts"), "a.ts");
}

#[test]
fn an_include_without_a_slash_matches_at_any_depth() {
    assert_eq!(selected(json!({ "include": ["*.ts"] }), "a.ts a.js src/a.ts"), "a.ts src/a.ts");
}

#[test]
fn an_excluded_directory_takes_its_contents_with_it() {
    assert_eq!(selected(json!({ "exclude": ["dist"] }), "a/dist/b c"), "c");
}

#[test]
fn a_glob_is_relative_to_the_path() {
    assert_eq!(selected(json!({ "patterns": ["*.ts"], "path": ["src"] }), "a.ts src/a.ts"), "src/a.ts");
}

#[test]
fn negated_patterns_alone_subtract_from_everything() {
    assert_eq!(selected(json!({ "patterns": ["!*.js"] }), "a.js b.ts src/c.js"), "b.ts src/c.js");
}

#[test]
fn a_type_is_ripgreps_or_else_an_extension() {
    assert_eq!(selected(json!({ "type": ["py", "xyz"] }), "a.pyi b.xyz c.ts"), "a.pyi b.xyz");
}

#[test]
fn a_bad_glob_names_the_argument_that_gave_it() {
    assert_eq!(fault(json!({ "patterns": ["a"], "include": ["!{a"] })), (Code::InvalidGlob, "include"));
}

#[test]
fn a_glob_may_not_start_outside_the_root() {
    assert_eq!(fault(json!({ "goal": "paths", "patterns": ["../*"] })), (Code::OutsideRoot, "pattern"));
}

#[test]
fn an_unknown_encoding_is_refused() {
    assert_eq!(fault(json!({ "patterns": ["a"], "encoding": "klingon" })), (Code::InvalidArgument, "encoding"));
}

#[test]
fn the_course_reads_verbatim_and_writes_plain_lines() {
    let request = json!({ "patterns": ["a\n"], "verbatim": true });
    let grep = Grep::new(&serde_json::from_value(request.clone()).unwrap(), &Control::default()).unwrap().unwrap();
    let query = query(request).unwrap();
    assert_eq!((query.format, grep.report, grep.reading.verbatim), (Format::Lines, Report::Lines, true));
}
