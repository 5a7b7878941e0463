//! Outlines in every language, from the layout and by the grammar, whole and stopped at any point. Build the C code with `AddressSanitizer` too.
//!
//! An input is four bytes and a text: the language, two for the moment of the stop, and how often to repeat the text's
//! last line, which reaches the deep nesting that fills a scanner's buffer.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [language, low, high, repeats, text @ ..] = input else { return };
    // A scan gives outlines only valid UTF-8.
    let text = String::from_utf8_lossy(text);
    let last_line = &text[text.trim_end().rfind('\n').map_or(0, |newline| newline + 1)..];
    let repeats = if last_line.len() <= 32 { 4 * usize::from(repeats.saturating_sub(128)) } else { 0 };
    let text = [&*text, &last_line.repeat(repeats)].concat();
    globgrep::internals::check_outline((*language).into(), text.as_bytes(), u16::from_le_bytes([*low, *high]).into());
});
