//! Runs searches for tests. A request is written as JavaScript sends it.

use std::sync::Arc;

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::record::{Match, Text};
use super::{Answer, Context, Prepared, Search, Setup};
use crate::cache::{Cache, Mode};
use crate::control::Control;
use crate::git::Environment;
use crate::ignore::IgnoreSettings;
use crate::query::{Format, Operation, Query};
use crate::sandbox::Root;
use crate::test_tree::TestTree;

pub fn context(tree: &TestTree, request: Value) -> Context {
    context_denying(tree, &[], request)
}

pub fn context_denying(tree: &TestTree, deny: &[String], request: Value) -> Context {
    let request = serde_json::from_value(request).unwrap();
    let sandbox = Arc::new(Root::new(tree.root(), deny).unwrap()).open().unwrap().unwrap();
    let query =
        Query::new(&request, Operation::new(&request, &Control::default()).unwrap().unwrap(), &sandbox).unwrap();
    let (ignore, cache) = (IgnoreSettings::new(&[], &[]), Cache::new(Mode::Off));
    let setup = Setup { ignore, git: false, global_excludes: false, environment: Environment::default(), cache };
    Context::new(query, sandbox, Arc::default(), Arc::new(setup))
}

pub fn run(context: Context) -> Answer {
    let search = Search::new(Arc::clone(&context.control));
    Arc::clone(&search).run_on_pool(Ok(Prepared::Search(Box::new(context))), Box::new(()));
    search.wait_for_page().unwrap()
}

pub fn search(tree: &TestTree, request: Value) -> Answer {
    run(context(tree, request))
}

/// Much as JavaScript will see them.
pub fn entries(answer: &Answer) -> Vec<Value> {
    let bytes: Vec<u8> = answer.pieces.iter().flat_map(|piece| piece.bytes.clone()).collect();
    if answer.format == Format::Paths {
        return bytes.to_str_lossy().split_terminator('\n').map(Value::from).collect();
    }
    if answer.format == Format::Json {
        return serde_json::from_str(&format!("[{}]", bytes.to_str().unwrap().trim_end_matches(','))).unwrap();
    }
    let (mut records, mut entry, mut all) = (bytes.as_slice(), Match::default(), Vec::new());
    while !records.is_empty() {
        entry.read(&mut records);
        all.push(to_json(&entry));
    }
    all
}

fn to_json(entry: &Match) -> Value {
    let Match { path, line, column, text, ranges, .. } = entry;
    let (path, end_line) = (path.to_str().unwrap(), line + entry.further_lines as u64);
    let mut value =
        json!({ "path": path, "line": line, "column": column, "text": text.bytes.to_str().unwrap(), "ranges": ranges });
    let lines = |first: u64, side: &[Text]| {
        (first..).zip(side).map(|(line, text)| json!({ "line": line, "text": text.bytes.to_str().unwrap() })).collect()
    };
    if end_line > *line {
        value["endLine"] = end_line.into();
    }
    if entry.has_context {
        value["before"] = lines(line - entry.before.len() as u64, &entry.before);
        value["after"] = lines(end_line + 1, &entry.after);
    }
    value
}
