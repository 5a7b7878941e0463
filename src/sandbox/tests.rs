use std::sync::Arc;

use super::*;
use crate::control::Control;
use crate::error::{Code, Halt};
use crate::glob::Endings;
use crate::test_tree::TestTree;

fn open(tree: &TestTree, deny: &[&str]) -> Sandbox {
    let deny = deny.iter().map(ToString::to_string).collect::<Vec<_>>();
    Arc::new(Root::new(tree.root(), &deny).unwrap()).open().unwrap().unwrap()
}

fn code(sandbox: &Sandbox, path: &str) -> Code {
    sandbox.check_path(path).unwrap_err().code
}

#[test]
fn an_absolute_path_inside_the_root_becomes_relative() {
    let tree = TestTree::of_hits("a/b");
    assert_eq!(open(&tree, &[]).check_path(&format!("{}/a/../a/b", tree.root())).unwrap(), ["a", "b"]);
}

#[test]
fn a_path_outside_is_refused_whether_or_not_it_exists() {
    let tree = TestTree::of_hits("a");
    assert_eq!(["..", "../missing"].map(|path| code(&open(&tree, &[]), path)), [Code::OutsideRoot; 2]);
}

#[test]
fn a_link_may_not_lead_outside() {
    let (tree, outside) = (TestTree::of_hits("a"), TestTree::of_hits("b"));
    assert_eq!(code(&open(tree.link("out", outside.path()), &[]), "out/b"), Code::OutsideRoot);
}

#[test]
fn a_link_may_not_lead_to_a_denied_file() {
    let tree = TestTree::of_hits(".env");
    assert_eq!(code(&open(tree.link("alias", ".env"), &[".env"]), "alias"), Code::Denied);
}

#[test]
fn a_denied_path_does_not_tell_whether_it_exists() {
    let tree = TestTree::of_hits("keys/a");
    assert_eq!(["keys/a", "KEYS/missing"].map(|path| code(&open(&tree, &["keys/"]), path)), [Code::Denied; 2]);
}

#[test]
fn a_mistyped_path_gets_a_suggestion() {
    let tree = TestTree::of_hits("lib/core/a");
    assert_eq!(open(&tree, &[]).check_path("Lib/croe").unwrap_err().suggestion.unwrap(), "lib/core");
}

#[test]
fn a_denied_name_is_never_suggested() {
    let tree = TestTree::of_hits("id_rsa");
    assert_eq!(open(&tree, &["id_rsa"]).check_path("id_rsb").unwrap_err().suggestion, None);
}

#[test]
fn opening_follows_no_link_even_inside_the_root() {
    let tree = TestTree::of_hits("real/a");
    let sandbox = open(tree.link("dir", "real").link("file", "real/a"), &[]);
    let mut opener = Opener::new(&sandbox);
    assert_eq!([opener.read(b"dir/", b"a"), opener.read(b"", b"file")], [Err(Halt::Vanished), Err(Halt::Vanished)]);
}

#[test]
fn a_listing_leaves_out_files_with_other_endings_but_no_directory() {
    let tree = TestTree::of_hits("b.c a.h sub/x");
    let listing = Opener::new(&open(&tree, &[])).list(b"", Endings::of(b".c"), &Control::default()).unwrap();
    assert_eq!(listing.iter().map(|(name, _)| name).collect::<Vec<_>>(), [b"b.c", b"sub"]);
}
