use super::Question;
use super::terms::Sought;

fn prefixes(question: &str) -> String {
    Question::new(question).unwrap().terms.iter().map(|term| &*term.prefix).collect::<Vec<_>>().join(" ")
}

/// The offset of each occurrence that is a form of a word.
fn found(question: &str, text: &str) -> Vec<usize> {
    let mut all = Vec::new();
    Question::new(question)
        .unwrap()
        .finder
        .find(text.as_bytes(), |at, _, worth| all.extend((worth >= 1.0).then_some(at)));
    all
}

#[test]
fn a_question_gives_stems_and_identifiers_whole_and_in_parts() {
    assert_eq!(prefixes("Where are the retries of parseHTTPHeader?"), "retr pars http header parsehttpheader");
    assert_eq!(prefixes("含税总价 of größe"), "含税 税总 总价 größe");
    assert_eq!(prefixes("how is it"), "how is it");
}

#[test]
fn a_long_report_keeps_its_title_and_what_it_quotes() {
    let filler: Vec<String> = (100..300).map(|number| format!("w{number}")).collect();
    let all = prefixes(&format!("Crash\n{} in `parser`", filler.join(" ")));
    assert_eq!((all.split(' ').count(), &all[..17]), (64, "crash parser w100"));
}

#[test]
fn a_term_is_found_in_its_forms_at_the_start_of_a_word_or_a_part() {
    assert_eq!(found("retry", "retries MAX_RETRY doRetrying pretry retrieve"), [0, 12, 20]);
    assert_eq!(found("отправка", "Отправку переотправка"), [0]);
}

#[test]
fn a_question_about_tests_may_still_ask_for_source() {
    let sought = ["tests of the cart", "how the test count is checked", "docs on carts"]
        .map(|it| Question::new(it).unwrap().sought);
    assert_eq!(sought, [Sought::Tests, Sought::Source, Sought::Prose]);
}
