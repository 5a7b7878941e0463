//! The rules of patterns, checked through `Matcher`.

use super::{Matcher, Options, Syntax, Whole};
use crate::control::Control;
use crate::error::{Code, Error, Halt, Reason};

fn syntax(syntax: Syntax) -> Options {
    Options { syntax, ..Options::default() }
}

fn compile(pattern: &str, options: Options) -> Matcher {
    Matcher::new(&[pattern.to_owned()], options).unwrap()
}

fn refusal(pattern: &str, options: Options) -> Error {
    let error = Matcher::new(&[pattern.to_owned()], options).err().expect("the pattern is refused");
    assert_eq!(error.code, Code::InvalidPattern);
    error
}

/// The text of every match.
fn find_with<'a>(pattern: &str, options: Options, text: &'a str) -> Vec<&'a str> {
    let (matcher, control) = (compile(pattern, options), Control::default());
    let next = |previous: Option<&_>| matcher.next(text.as_bytes(), previous, &control).unwrap();
    std::iter::successors(next(None), |previous| next(Some(previous))).map(|range| &text[range]).collect()
}

fn find<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    find_with(pattern, Options::default(), text)
}

/// Where the prefilter first stops in `lines`.
fn prefilter(pattern: &str, lines: &[u8]) -> Option<usize> {
    compile(pattern, Options::default())
        .prefilter
        .expect("the pattern has a prefilter")
        .find(lines, 0, &Control::default())
        .unwrap()
}

#[test]
fn word_characters_are_unicode_in_ripgreps_syntax() {
    assert_eq!(find(r"\w+", "café 1"), ["café", "1"]);
}

#[test]
fn word_characters_are_ascii_in_javascripts_syntax() {
    assert_eq!(find_with(r"\w+", syntax(Syntax::Javascript), "café 1"), ["caf", "1"]);
}

#[test]
fn a_literal_has_no_special_characters_even_when_case_is_ignored() {
    let literal = syntax(Syntax::Literal);
    assert_eq!(find_with("a.(", literal, "ab( a.( A.("), ["a.("]);
    assert_eq!(find_with("a.(", Options { ignore_case: true, ..literal }, "ab( a.( A.("), ["a.(", "A.("]);
}

#[test]
fn a_whole_word_touches_no_other_word_character() {
    let options = Options { whole: Some(Whole::Word), ..Options::default() };
    assert_eq!(find_with(r"a\d", options, "a1b _a2 (a3)"), ["a3"]);
}

#[test]
fn an_empty_match_may_not_touch_the_match_before_it() {
    assert_eq!(find("a*", "aab"), ["aa", ""]);
}

#[test]
fn a_brace_that_starts_no_count_is_literal() {
    assert_eq!(find("interface{}", "x interface{}"), ["interface{}"]);
    assert_eq!(find("a{2}", "a{2} aa"), ["aa"]);
}

#[test]
fn a_dash_beside_a_class_escape_is_literal() {
    assert_eq!(find(r"[\w-.]+", "a-b.c, d"), ["a-b.c", "d"]);
}

#[test]
fn an_alternative_that_needs_a_newline_is_refused_without_multiline() {
    let error = refusal(r"a|b\nc", Options::default());
    assert!(error.message.contains("set `multiline`"), "{}", error.message);
    assert_eq!(find_with(r"a|b\nc", Options { multiline: true, ..Options::default() }, "b\nc"), ["b\nc"]);
}

#[test]
fn a_class_never_matches_a_newline_without_multiline() {
    assert_eq!(find(r"a\sb", "a\nb a b"), ["a b"]);
}

#[test]
fn lookaround_tests_text_without_consuming_it() {
    assert_eq!(find(r"(?<=\$+)\d(?!%)", "1 $2% $$3"), ["3"]);
}

#[test]
fn backreferences_do_not_count_lookarounds_as_groups() {
    assert_eq!(find(r"(?!x)(\w)\1", "ab xx cc"), ["cc"]);
}

#[test]
fn a_backreference_follows_the_case_flag_where_it_stands() {
    assert_eq!(find(r"(a)\1", "aA aa"), ["aa"]);
    assert_eq!(find(r"(a)(?i)\1", "aA aa"), ["aA", "aa"]);
}

#[test]
fn a_backreference_to_an_unset_group_matches_only_in_javascript() {
    assert_eq!(find_with(r"(a)?b\1", syntax(Syntax::Javascript), "b"), ["b"]);
    assert!(find(r"(a)?b\1", "b").is_empty());
}

#[test]
fn exponential_backtracking_ends_as_too_complex() {
    let line = "a".repeat(40) + "b";
    let result = compile(r"^(a|aa)+\1$", Options::default()).is_match(line.as_bytes(), &Control::default());
    assert_eq!(result, Err(Halt::Skip(Reason::TooComplex)));
}

#[test]
fn both_engines_heed_a_stopped_search() {
    let control = Control::default();
    control.stop();
    let is_match = |pattern, text: &[u8]| compile(pattern, Options::default()).is_match(text, &control);
    assert_eq!(is_match(r"(a)\1", b"aa"), Err(Halt::Stopped));
    assert_eq!(is_match("b", &vec![b'a'; 2 << 20]), Err(Halt::Stopped));
}

#[test]
fn too_many_large_classes_are_refused_before_they_are_built() {
    let error = refusal(&r"\w".repeat(10_001), Options::default());
    assert!(error.message.ends_with("too many large character classes"), "{}", error.message);
}

#[test]
fn the_prefilter_finds_a_literal_from_the_middle_of_a_pattern() {
    assert_eq!(prefilter(r"\w+needle\d", b"hay\r\n\xFFneedle\n"), Some(6));
}

#[test]
fn the_prefilter_looks_for_the_part_of_a_name_that_alternatives_share() {
    assert_eq!(prefilter("größe_der_datei|größe_der_zeile", "\ngröße_der_seite\n".as_bytes()), Some(1));
    assert_eq!(prefilter("tcp_timeout|udp_retry_timeout", b"ip_timeout\n"), Some(2));
    assert_eq!(prefilter("#define (ONE|TWO)", b"#define SIX\n"), None);
}

#[test]
fn the_prefilter_joins_a_lookaround_to_the_text_beside_it() {
    assert_eq!(prefilter(r"(?<=func )New\w+", b"func a NewA\nfunc NewB\n"), Some(12));
    assert_eq!(prefilter(r"New(?=File)", b"File New\nNewFile\n"), Some(9));
}

#[test]
fn a_backreference_repeats_the_text_of_its_group_but_not_its_assertions() {
    let may_match = |text: &[u8]| compile(r"(\b\d+)x\1", Options::default()).may_match(text, &Control::default());
    assert_eq!([may_match(b"1x1"), may_match(b"1xa")], [Ok(true), Ok(false)]);
}

#[test]
fn a_run_gives_back_what_the_rest_of_the_pattern_needs() {
    assert_eq!(find(r"(?=.)\w+-?é", "aéé"), ["aéé"]);
    assert_eq!(find(r"(?<=ba[ab]+)-", "baab-"), ["-"]);
}

#[test]
fn the_prefilter_passes_over_runs_that_are_too_short() {
    assert_eq!(prefilter("[A-Z]{6}", b"ABCDE\nx ABCDEF\n"), Some(8));
    assert_eq!(prefilter("[A-Z]{6}", b"ABCDE\nABCDE\n"), None);
}

#[test]
fn an_error_is_located_in_the_pattern_as_it_was_before_repairs() {
    assert_eq!(refusal("(?=a)b{ (c", Options::default()).position, Some(8));
}

#[test]
fn error_positions_count_utf16_units() {
    assert_eq!(refusal("😀é(", syntax(Syntax::Regex)).position, Some(3));
    assert_eq!(refusal("😀é(", syntax(Syntax::Javascript)).position, Some(3));
}
