//! The parts of a path that a picker highlights.

use nucleo_matcher::Utf32Str;
use unicode_normalization::UnicodeNormalization;

use super::abbreviation::{MATCHER, MAX_LETTERS, folded};
use super::names::without_line_number;

/// The spellings of a word with two typos grow with the square of its length.
const MAX_MISTYPED_LETTERS: usize = 24;

/// Where `path` has the query's words: each in the file's name if it is there, and less a mistyped letter or two if need be.
/// With `is_name`, those after its last slash are sought nowhere else.
pub fn ranges(query: &str, path: &str, is_name: bool) -> Vec<[usize; 2]> {
    // Each letter without its accents, and where the character that it came from lies in the path.
    let (mut letters, mut places, mut end) = (Vec::new(), Vec::<[usize; 2]>::new(), 0);
    for c in path.chars() {
        let start = end;
        end += c.len_utf16();
        let plain: Vec<char> = plain_letters(c.encode_utf8(&mut [0; 4])).collect();
        if let Some(last) = places.last_mut().filter(|_| plain.is_empty()) {
            last[1] = end;
        }
        places.extend(plain.iter().map(|_| [start, end]));
        letters.extend(plain);
    }
    let name_start =
        letters[..letters.len().saturating_sub(1)].iter().rposition(|&c| c == '/').map_or(0, |slash| slash + 1);
    let query = String::from_utf8_lossy(without_line_number(query.as_bytes())).into_owned();
    let (directories, name) = query.rsplit_once('/').unwrap_or(("", &query));
    let mut found = Vec::new();
    for (text, starts) in [(directories, [0, 0]), (name, [name_start, if is_name { name_start } else { 0 }])] {
        for word in text.split([' ', '/']).take(MAX_LETTERS) {
            let whole = find(word, &letters, starts, 0);
            let parts =
                || word.split(|c: char| !c.is_alphanumeric()).filter_map(|part| find(part, &letters, starts, 2));
            found.extend(whole.unwrap_or_else(|| parts().flatten().collect()).into_iter().map(|index| places[index]));
        }
    }
    found.sort_unstable();
    found.dedup_by(|later, earlier| {
        let touches = later[0] <= earlier[1];
        earlier[1] = if touches { earlier[1].max(later[1]) } else { earlier[1] };
        touches
    });
    found
}

fn plain_letters(text: &str) -> impl Iterator<Item = char> {
    text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c))
}

/// The indexes of a word's letters, from the first of `starts` at which they are. One in every four may be left out, up to `typos`.
fn find(word: &str, letters: &[char], starts: [usize; 2], typos: usize) -> Option<Vec<usize>> {
    let word: Vec<char> = plain_letters(word).map(folded).take(MAX_LETTERS).collect();
    let from = |word: &[char], start: usize| {
        let (mut indexes, text) = (Vec::new(), Utf32Str::Unicode(&letters[start..]));
        MATCHER.with_borrow_mut(|matcher| matcher.fuzzy_indices(text, Utf32Str::Unicode(word), &mut indexes))?;
        Some(indexes.into_iter().map(|index| start + index as usize).collect())
    };
    let mut spellings = vec![word.clone()];
    let typos = if word.len() > MAX_MISTYPED_LETTERS { 0 } else { typos.min(word.len() / 4) };
    for left in (0..=typos).rev() {
        let found = starts.iter().find_map(|&start| spellings.iter().find_map(|spelling| from(spelling, start)));
        if found.is_some() || left == 0 {
            return found;
        }
        let shorter = |it: &Vec<char>| (0..it.len()).map(|at| [&it[..at], &it[at + 1..]].concat()).collect::<Vec<_>>();
        spellings = spellings.iter().flat_map(shorter).collect();
    }
    None
}
