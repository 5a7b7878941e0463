use super::*;

fn outline(file_name: &str, text: &str) -> Outline {
    Outline::of(Language::of(file_name.as_bytes()).unwrap(), text.as_bytes(), &Control::default()).ok().unwrap()
}

#[test]
fn every_kind_in_the_table_is_in_its_grammar() {
    for grammar in languages::LANGUAGES.iter().filter_map(|language| language.grammar.as_ref()) {
        assert!(grammar.roles()[0].is_none());
    }
}

#[test]
fn a_definition_starts_at_its_attributes_and_below_its_comment() {
    let outline = outline("a.rs", "impl A {\n    /// Adds.\n    #[inline]\n    fn total() {\n    }\n}\n");
    let lines: Vec<_> =
        outline.scopes_at(3).map(|it| (&*it.name, it.comment_line, it.first_line, it.line, it.end_line)).collect();
    assert_eq!(lines, [("A", 1, 1, 1, 6), ("total", 2, 3, 4, 5)]);
}
