use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::budget::Charge;
use super::gram_query::GramQuery;
use super::screen::Screener;
use super::store::FilterStore;
use super::store::StoredFilter;
use super::{Content, FilterBuilder};
use crate::pattern::{Matcher, Options};

fn store_text(store: &FilterStore, text: &str) -> StoredFilter {
    let mut builder = FilterBuilder::new(text.len()).unwrap();
    builder.add(text.as_bytes());
    store.store(&builder.finish(Content::Plain), |_| Some(Charge::default())).unwrap()
}

fn screener(store: &FilterStore, pattern: &str, ignore_case: bool) -> Option<Screener> {
    let options = Options { ignore_case, multiline: true, ..Options::default() };
    let matcher = Matcher::new(&[pattern.to_owned()], options).unwrap();
    GramQuery::of(matcher.necessary()).map(|query| Screener::new(query, super::FilterUse::OF_FILTERS, store))
}

fn passes(pattern: &str, ignore_case: bool, text: &str) -> bool {
    let store = FilterStore::default();
    let filter = store_text(&store, text);
    screener(&store, pattern, ignore_case).is_none_or(|screener| !screener.rules_out(&filter))
}

#[test]
fn neighbours_in_a_block_of_any_width_keep_their_own_answers() {
    let word = |file: usize| format!("NEEDLE_{:016x}", (file as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    for lines in [1, 300, 3000, 30_000] {
        let store = FilterStore::default();
        let filler = (0..lines).map(|line| (line * 7919).to_string() + "\n").collect::<String>();
        let filters: Vec<_> = (0..70).map(|file| store_text(&store, &(filler.clone() + &word(file)))).collect();
        assert!(store.extent().0 < filters.len(), "blocks are shared");
        for (file, filter) in filters.iter().enumerate() {
            let screener = screener(&store, &word(file), false).unwrap();
            assert!(!screener.rules_out(filter), "file {file} of {lines} lines");
            assert!(filters.iter().filter(|filter| screener.rules_out(filter)).count() > 60);
        }
    }
}

#[test]
fn a_text_gets_the_same_filter_whatever_the_thread_has_had_before() {
    let rows_of = |lines: u64| {
        let text: String = (0..lines).map(|line| (line * 7919).to_string() + "\n").collect();
        let (mut builder, mut rows) = (FilterBuilder::new(text.len()).unwrap(), Vec::new());
        builder.add(text.as_bytes());
        builder.finish(Content::Plain).for_each_row(|row| rows.push(row));
        rows
    };
    let (small, large) = (rows_of(10), rows_of(200_000));
    assert!((0..100).all(|_| rows_of(10) == small));
    FilterBuilder::free_spare();
    assert!(rows_of(200_000) == large);
}

#[test]
fn a_column_that_is_taken_again_does_not_keep_its_old_answer() {
    let store = FilterStore::default();
    let (neighbour, old) = (store_text(&store, "some other words"), store_text(&store, "nothing of value"));
    let running = screener(&store, "a fresh needle", false).unwrap();
    assert!(running.rules_out(&old));
    let place = (old.number, old.column);
    drop(old);

    let new = store_text(&store, "a fresh needle..");
    assert_eq!((new.number, new.column), place);
    assert!(!running.rules_out(&new) && running.rules_out(&neighbour));
    assert!(screener(&store, "nothing of value", false).unwrap().rules_out(&new));
}

#[test]
fn a_filter_rules_out_what_its_text_lacks() {
    let text = "int tcp_v6_connect(void) { return pm_resume(out, of, range); }\n".repeat(20);
    for pattern in ["tcp_v4_connect", "PM_RESUME", "out of range", r"\w+_suspend_noirq\(", "ERR_SYS|PME_TURN_OFF"] {
        assert!(!passes(pattern, false, &text), "{pattern}");
    }
    assert!(!passes("tcp_v4_connect", true, &text));
    assert!(passes("PM_RESUME", true, &text));
}

/// A piece of a pattern, and some text that it matches.
fn piece() -> impl Strategy<Value = (String, String)> {
    let word = || "[a-cK-MsS_ é😀]{1,7}";
    prop_oneof![
        4 => word().prop_map(|word| (word.clone(), word)),
        1 => (word(), word()).prop_map(|(a, b)| (format!("(?:{a}|{b})"), b)),
        1 => (word(), 0..3usize).prop_map(|(word, count)| (format!("(?:{word}){{{count},}}"), word.repeat(count))),
        1 => word().prop_map(|word| (format!("(?i:{word})"), word.to_uppercase().replace('K', "\u{212A}").replace('S', "ſ"))),
        1 => word().prop_map(|word| (format!("(?!x){word}(?<={word})"), word)),
        1 => proptest::sample::select(&[("[aK]", "K"), (r"\w", "é"), (r"\n", "\r\n"), (r"\s", "\n"), ("x?", ""), ("[😀b]", "😀")])
            .prop_map(|(pattern, text)| (pattern.to_owned(), text.to_owned())),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_filter_never_rules_out_a_match(pieces in proptest::collection::vec(piece(), 1..6), ignore_case: bool) {
        let (pattern, text): (String, String) = pieces.into_iter().unzip();
        prop_assert!(passes(&pattern, ignore_case, &text), "{pattern:?} in {text:?}");
    }
}
