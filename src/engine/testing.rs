//! Runs searches for tests. A request is written as JavaScript sends it.

use std::sync::Arc;

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::{Call, Caller, Engine, Reply, Settings, wait_for_page};
use crate::page::Answer;
use crate::page::record::{Match, Text};
use crate::query::{Format, Goal, Request};
use crate::test_tree::TestTree;

pub fn engine(tree: &TestTree, deny: &[String]) -> Engine {
    Engine::new(&Settings { roots: vec![tree.root().into()], deny: deny.to_vec(), ..Settings::default() }).unwrap()
}

pub fn search(tree: &TestTree, request: Value) -> Answer {
    search_in(engine(tree, &[]), request)
}

pub fn search_in(engine: Engine, request: Value) -> Answer {
    let request: Request = serde_json::from_value(request).unwrap();
    let method = if matches!(request.goal, Goal::Paths | Goal::Find) { Engine::list } else { Engine::grep };
    answer(&method(engine, request, Caller::PATIENT).unwrap())
}

pub fn answer(call: &Arc<dyn Call>) -> Answer {
    let Reply::Entries(answer) = wait_for_page(call).unwrap() else { panic!("the call has another kind of page") };
    answer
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
