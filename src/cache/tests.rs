use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::shelf::Shelved;
use super::sieve::Question;
use super::{Cache, Charge, Content, FilterBuilder, Mode, Needs, Stock};
use crate::engine::{Engine, Settings};
use crate::pattern::{Matcher, Options};
use crate::query::{Goal, Request};

#[test]
fn a_file_is_cached_only_once_its_change_time_is_two_seconds_old() {
    static NOW: AtomicU64 = AtomicU64::new(0);
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("file"), "some text").unwrap();
    let stamp = root.path().join("file").metadata().unwrap();
    let changed = u64::try_from(stamp.ctime() * 1_000_000_000 + stamp.ctime_nsec()).unwrap();

    let cache = Cache { mode: Mode::Stat, clock: || SystemTime::UNIX_EPOCH + Duration::from_nanos(NOW.load(Relaxed)) };
    let settings = Settings { root: root.path().to_str().unwrap().to_owned(), ..Settings::default() };
    let engine = Arc::new(Engine { cache, ..Arc::into_inner(Engine::new(&settings).unwrap()).unwrap() });
    let files_cached_at = |now| {
        NOW.store(now, Relaxed);
        let warm = Request { goal: Goal::Warm, path: vec![".".to_owned()], ..Request::default() };
        engine.search(warm, Arc::default()).unwrap();
        engine.cache_info().files
    };
    assert_eq!(files_cached_at(changed - 60_000_000_000), 0, "the stamp lies in the future");
    assert_eq!(files_cached_at(changed + 1_999_999_999), 0);
    assert_eq!(files_cached_at(changed + 2_000_000_001), 1);
}

fn shelve(stock: &Stock, text: &str) -> Shelved {
    let mut builder = FilterBuilder::new();
    builder.add(text.as_bytes());
    stock.store(&builder.finish(Content::Plain), |_| Some(Charge::default())).unwrap()
}

fn question(stock: &Stock, pattern: &str, ignore_case: bool) -> Option<Question> {
    let options = Options { ignore_case, multiline: true, ..Options::default() };
    let matcher = Matcher::new(&[pattern.to_owned()], options).unwrap();
    Needs::of(matcher.necessary()).map(|needs| Question::new(needs, &Request::default(), stock))
}

fn passes(pattern: &str, ignore_case: bool, text: &str) -> bool {
    let stock = Stock::default();
    let filter = shelve(&stock, text);
    question(&stock, pattern, ignore_case).is_none_or(|question| !question.rules_out(&filter))
}

#[test]
fn neighbours_on_a_shelf_of_any_width_keep_their_own_answers() {
    let word = |file: usize| format!("NEEDLE_{:016x}", (file as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    for lines in [1, 300, 3000, 30_000] {
        let stock = Stock::default();
        let filler = (0..lines).map(|line| (line * 7919).to_string() + "\n").collect::<String>();
        let filters: Vec<_> = (0..70).map(|file| shelve(&stock, &(filler.clone() + &word(file)))).collect();
        assert!(stock.extent().0 < filters.len(), "shelves are shared");
        for (file, filter) in filters.iter().enumerate() {
            let question = question(&stock, &word(file), false).unwrap();
            assert!(!question.rules_out(filter), "file {file} of {lines} lines");
            assert!(filters.iter().filter(|filter| question.rules_out(filter)).count() > 60);
        }
    }
}

#[test]
fn a_column_that_is_taken_again_does_not_keep_its_old_answer() {
    let stock = Stock::default();
    let (neighbour, old) = (shelve(&stock, "some other words"), shelve(&stock, "nothing of value"));
    let running = question(&stock, "a fresh needle", false).unwrap();
    assert!(running.rules_out(&old));
    let place = (old.number, old.column);
    drop(old);

    let new = shelve(&stock, "a fresh needle..");
    assert_eq!((new.number, new.column), place);
    assert!(!running.rules_out(&new) && running.rules_out(&neighbour));
    assert!(question(&stock, "nothing of value", false).unwrap().rules_out(&new));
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
