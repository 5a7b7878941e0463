//! Text as JavaScript and as file systems compare and measure it.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// The length of valid UTF-8 in UTF-16 units.
pub fn utf16_len(text: &[u8]) -> usize {
    text.iter().map(|&byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum()
}

/// The order of JavaScript's default `sort()`, on the names as JavaScript will see them.
pub fn compare_names(a: &[u8], b: &[u8]) -> Ordering {
    if a.is_ascii() || b.is_ascii() {
        return a.cmp(b);
    }
    let (left, right) = (String::from_utf8_lossy(a), String::from_utf8_lossy(b));
    left.encode_utf16().cmp(right.encode_utf16()).then_with(|| a.cmp(b))
}

/// The order in which a search reaches two paths.
pub fn compare_paths(a: &str, b: &str) -> Ordering {
    let units = |unit| if unit == u16::from(b'/') { 0 } else { unit };
    a.encode_utf16().map(units).cmp(b.encode_utf16().map(units))
}

/// One spelling for names that differ only in composition or, with `ignore_case`, in letter case.
#[inline]
pub fn fold(name: &[u8], ignore_case: bool) -> Cow<'_, [u8]> {
    if !name.is_ascii() {
        Cow::Owned(fold_unicode(name, ignore_case))
    } else if ignore_case && name.iter().any(u8::is_ascii_uppercase) {
        Cow::Owned(name.to_ascii_lowercase())
    } else {
        Cow::Borrowed(name)
    }
}

/// Whether `fold` gives `name` for no other name, in exact case. Three characters, such as the Kelvin sign, compose to ASCII.
pub fn has_one_spelling(name: &[u8]) -> bool {
    name.iter().all(|byte| byte.is_ascii() && !b"K;`".contains(byte))
}

#[cold]
fn fold_unicode(name: &[u8], ignore_case: bool) -> Vec<u8> {
    let name = String::from_utf8_lossy(name);
    name.nfc().map(|c| if ignore_case { fold_char(c) } else { c }).collect::<String>().into_bytes()
}

/// Goes through upper case, so that `ſ` meets `s` and `ς` meets `σ`.
pub fn fold_char(c: char) -> char {
    only(upper(c).to_lowercase()).unwrap_or(c)
}

/// The upper case of `c` where that is one character, or else `c`.
pub fn upper(c: char) -> char {
    only(c.to_uppercase()).unwrap_or(c)
}

fn only(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if chars.len() == 1 { chars.next() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn astral_names_sort_before_the_end_of_the_bmp() {
        assert_eq!(compare_names("😀".as_bytes(), "\u{FF5E}".as_bytes()), Ordering::Less);
    }

    #[test]
    fn a_directory_sorts_by_its_own_name() {
        assert_eq!(compare_paths("a/x.txt", "a-b.txt"), Ordering::Less);
    }

    #[test]
    fn folding_joins_spellings() {
        assert_eq!(fold("CAFE\u{301}ſ".as_bytes(), true), "cafés".as_bytes());
        assert_eq!(fold("Cafe\u{301}".as_bytes(), false), "Café".as_bytes());
    }
}
