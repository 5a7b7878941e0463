//! The searches that we step ourselves, against the library's.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use regex_automata::Input;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_syntax::hir::Hir;

use super::{LinearRegex, Stepped};
use crate::control::Control;

fn pattern() -> impl Strategy<Value = String> {
    let atoms = r"a b ab abc é . [ab] [^a] \s \d \b \B (?-u:\b) (?-u:\B) \b{start} ^ $ (?m:^) (?m:$) (?:)";
    select(atoms.split(' ').collect::<Vec<_>>()).prop_map(String::from).prop_recursive(4, 16, 3, |inner| {
        let counts = select(&["*", "+", "?", "*?", "+?", "??", "{2}", "{0,3}"][..]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            (inner.clone(), inner.clone()).prop_map(|(left, right)| format!("(?:{left}|{right})")),
            (inner, counts).prop_map(|(sub, count)| format!("(?:{sub}){count}")),
        ]
    })
}

fn text() -> impl Strategy<Value = String> {
    let pieces = select(&["a", "a", "b", "abc", " ", "\n", "1", "é", "—"][..]);
    prop::collection::vec(pieces, 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stepping_finds_what_the_library_finds(pattern in pattern(), texts in prop::collection::vec(text(), 6)) {
        let (library, control) = (PikeVM::new(&pattern).unwrap(), Control::default());
        let stepped = Stepped::new(&regex_syntax::parse(&pattern).unwrap(), &control).unwrap().unwrap();
        let mut cache = library.create_cache();
        for text in &texts {
            for from in (0..=text.len()).filter(|&from| text.is_char_boundary(from)) {
                let expected = library.find(&mut cache, Input::new(text).range(from..)).map(|found| found.range());
                prop_assert_eq!(stepped.any_end(text.as_bytes(), from, &control).unwrap().is_some(), expected.is_some());
                prop_assert_eq!(stepped.find(text.as_bytes(), from, &control).unwrap(), expected);
            }
        }
    }
}

#[test]
fn a_word_is_found_whole_wherever_the_text_is_cut_into_pieces() {
    let words = (0..3000).flat_map(|number| [format!("w{number}xy"), format!("w{number}")]);
    let hir = Hir::alternation(words.map(|word| Hir::literal(word.into_bytes())).collect());
    let control = Control::default();
    let regex = LinearRegex::new(hir, &control).unwrap().unwrap();
    for at in (32 << 10) - 10..(32 << 10) + 10 {
        let text = format!("{}w7xy{}", " ".repeat(at), " ".repeat(100));
        assert_eq!(regex.find(text.as_bytes(), 0, &control), Ok(Some(at..at + 4)));
    }
}
