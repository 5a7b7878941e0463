//! Runs searches for tests. A request is written as JavaScript sends it.

use std::sync::Arc;

use serde_json::Value;

use super::{Answer, Context, run_here};
use crate::cache::{Cache, Mode};
use crate::ignore::IgnoreSettings;
use crate::query::{Operation, Query};
use crate::sandbox::Root;
use crate::test_tree::TestTree;

pub fn context(tree: &TestTree, request: Value) -> Context {
    context_denying(tree, &[], request)
}

pub fn context_denying(tree: &TestTree, deny: &[String], request: Value) -> Context {
    let request = serde_json::from_value(request).unwrap();
    let sandbox = Arc::new(Root::new(tree.root(), deny).unwrap()).open().unwrap().unwrap();
    let query = Query::new(&request, Operation::new(&request).unwrap(), &sandbox).unwrap();
    Context::new(query, sandbox, Arc::default(), Arc::new(IgnoreSettings::new(&[], &[])), Cache::new(Mode::Off))
}

pub fn search(tree: &TestTree, request: Value) -> Answer {
    run_here(context(tree, request)).unwrap()
}

pub fn entries(answer: &Answer) -> Vec<Value> {
    serde_json::from_str(&format!("[{}]", answer.pieces.join(","))).unwrap()
}
