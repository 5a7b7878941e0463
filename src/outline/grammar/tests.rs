use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::outline::{Effort, checks};

fn outline(file_name: &str, text: &str) -> Outline {
    Outline::of(Language::of(file_name.as_bytes(), b""), text.as_bytes(), Effort::Parse, &|| false).ok().unwrap()
}

#[test]
fn every_kind_in_the_table_is_in_its_grammar() {
    for grammar in &table::GRAMMARS {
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
fn ambiguous_code_fits_the_stack_of_a_pool_thread() {
    let text = format!("int total(void) {{}}\nint x = {}", "(a)*".repeat(40_000));
    let thread = std::thread::Builder::new().stack_size(crate::platform::STACK_BYTES);
    assert_eq!(&*thread.spawn(move || outline("a.c", &text)).unwrap().join().unwrap().definitions[0].name, "total");
}

#[test]
fn a_parse_can_be_stopped_wherever_a_piece_cuts_a_character() {
    for padding in 0..4 {
        let text = format!("{}/* {} */\nfunction total() {{}}\n", " ".repeat(padding), "检查😀é".repeat(400));
        (0..20).for_each(|stop| checks::check_outline(0, text.as_bytes(), stop));
    }
}

#[test]
fn indentation_after_any_line_end_fits_the_buffer_of_the_python_scanner() {
    for line_start in ["", "\r", "\x0c", "#\0", "\\\n"] {
        let stairs: Vec<_> = (1..600).map(|depth| format!("{line_start}{}if 'a':", " ".repeat(depth))).collect();
        assert_eq!(&*outline("a.py", &format!("def total():\n{}", stairs.join("\n"))).definitions[0].name, "total");
    }
}

/// Parts of all the languages, with an eye to what their scanners keep track of.
const FRAGMENTS: &str = concat!(
    "def f(|class A |function g() |fn h() |func (r R) m() |int i(void) |namespace n |<?php |# 标题|end|=>|x = |",
    "\n|\n  |\n\t|\r|\0|\\| |{|}|(|)|[|]|<|>|:|;|,|\"|'|`|\"\"\"|/*|*/|//|#|#if A\n|#else\n|#endif\n|",
    "f\"{|$\"{|${|#{|%w(|r#\"|R\"x(|<<~A\n|<<<A\n|A\n|<a>|é|检查订单|😀|\u{2028}|\u{FEFF}",
);

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_or_stop_harms_the_parser(
        language in 0..14_usize,
        stop: usize,
        runs in prop::collection::vec(
            (prop::sample::select(FRAGMENTS.split('|').collect::<Vec<_>>()), prop_oneof![19 => Just(1), 1 => 2..400_usize]),
            1..60,
        ),
    ) {
        let text: String = runs.iter().map(|(fragment, count)| fragment.repeat(*count)).collect();
        checks::check_outline(language, text.as_bytes(), stop);
    }
}

#[test]
fn a_call_that_is_over_is_stopped() {
    let result = Outline::of(Language::of(b"a.py", b""), b"def f(): pass", Effort::Parse, &|| true);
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
