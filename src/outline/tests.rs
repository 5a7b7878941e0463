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

#[test]
fn ambiguous_code_does_not_overflow_a_small_stack() {
    for repeats in [500, 40_000] {
        let text = format!("int total(void) {{}}\nint x = {}", "(a)*".repeat(repeats));
        let small = std::thread::Builder::new().stack_size(256 << 10);
        small.spawn(move || outline("a.c", &text)).unwrap().join().unwrap();
    }
}

#[test]
fn a_call_that_is_over_is_stopped() {
    let result = Outline::of(Language::of(b"a.py").unwrap(), b"def f(): pass", &Control::new(0.0));
    assert!(matches!(result, Err(Halt::Stopped)));
}

#[test]
fn nesting_and_names_are_bounded() {
    assert_eq!(
        outline("a.js", &format!("{}{}", "function f() {\n".repeat(99), "}".repeat(99))).scopes_at(99).count(),
        32
    );
    assert_eq!(outline("a.py", &format!("def {}(): pass", "a".repeat(999))).definitions[0].name.len(), 200);
}

#[test]
fn the_nodes_of_the_parse_stack_are_counted() {
    memory::start_counting();
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_c::LANGUAGE.into()).unwrap();
    assert_eq!(memory::usage().stack_nodes, 1);
    drop(parser);
    assert_eq!((memory::usage().stack_nodes, memory::usage().bytes_held), (0, 0));
}
