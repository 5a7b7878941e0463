use serde_json::{Value, json};

use crate::engine::Caller;
use crate::engine::testing::{answer, engine};
use crate::test_tree::TestTree;

fn summary(tree: &TestTree, request: Value) -> Value {
    let call = engine(tree, &[]).rank(serde_json::from_value(request).unwrap(), Caller::PATIENT).unwrap();
    serde_json::from_str(&answer(&call).summary.unwrap()).unwrap()
}

fn candidates(summary: &Value) -> Vec<&str> {
    summary["candidates"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

#[test]
fn a_definition_comes_first_and_then_the_kind_of_file_decides() {
    let tree = TestTree::new(&[
        ("a.md", "größe\n"),
        ("a_test.go", "x(größe)\n"),
        ("b.go", "x(größe)\n"),
        ("z.go", "func größe() {}\n"),
    ]);
    assert_eq!(candidates(&summary(&tree, json!({ "patterns": ["größe"] }))), ["z.go", "b.go", "a_test.go", "a.md"]);
}

#[test]
fn files_take_turns_and_the_totals_count_what_is_not_on_the_page() {
    let tree = TestTree::new(&[("a", &"hit\n".repeat(9)), ("b", "hit\n"), ("c", "hit\nhit\n")]);
    let summary = summary(&tree, json!({ "patterns": ["hit"], "offset": 2, "limit": 5 }));
    assert_eq!(candidates(&summary), ["a", "c", "c", "b", "a"]);
    assert_eq!((&summary["matches"], &summary["files"]), (&json!(12), &json!(3)));
    assert_eq!(summary["rest"][0], json!([{ "path": "a", "count": 5, "order": 0 }]));
}

#[test]
fn a_page_over_its_budget_has_half_the_candidates() {
    let tree = TestTree::new(&[("a", &format!("hit {}\n", "é".repeat(200)).repeat(8))]);
    let request = json!({ "patterns": ["hit.*"], "onlyMatching": true, "maxBytes": 2500 });
    assert_eq!(summary(&tree, request)["fetched"], 4);
}
