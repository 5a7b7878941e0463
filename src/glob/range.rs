//! The ranges `{1..3}`, `{01..10}`, `{10..0..5}` and `{a..c}`, as bash reads them.

pub struct Range {
    first: i128,
    last: i128,
    step: u128,
    /// Numbers are padded with zeros to this width.
    width: usize,
    is_letters: bool,
}

impl Range {
    /// The range that starts after the `{` before `text`, and its length with the closing brace.
    pub fn parse(text: &[char]) -> Option<(Self, usize)> {
        let inside: String = text.iter().take_while(|c| c.is_ascii_alphanumeric() || ".-+".contains(**c)).collect();
        text.get(inside.len()).filter(|&&c| c == '}')?;
        let (from, rest) = inside.split_once("..")?;
        let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
        let step = number(step)?.unsigned_abs().max(1);
        let range = if let (Some(first), Some(last)) = (letter(from), letter(to)) {
            Self { first, last, step, width: 0, is_letters: true }
        } else {
            let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()) } else { 0 };
            Self { first: number(from)?, last: number(to)?, step, width, is_letters: false }
        };
        Some((range, inside.len() + 1))
    }

    pub fn count(&self) -> usize {
        usize::try_from(self.first.abs_diff(self.last) / self.step).map_or(usize::MAX, |steps| steps.saturating_add(1))
    }

    /// What the padding can take, which is known before any member is made.
    pub fn padding_bytes(&self) -> usize {
        self.count().saturating_mul(self.width)
    }

    /// Each member, written as a glob.
    pub fn members(&self) -> impl Iterator<Item = String> {
        let next = |value: &i128| {
            if self.first < self.last {
                value.checked_add_unsigned(self.step)
            } else {
                value.checked_sub_unsigned(self.step)
            }
        };
        std::iter::successors(Some(self.first), next).take(self.count()).map(|value| match u8::try_from(value) {
            // Between `Z` and `a` lie a bracket and a backslash.
            Ok(byte) if self.is_letters => format!("\\{}", char::from(byte)),
            _ => {
                let (sign, digits) = (if value < 0 { "-" } else { "" }, value.unsigned_abs().to_string());
                [sign, &"0".repeat(self.width.saturating_sub(sign.len() + digits.len())), &digits].concat()
            }
        })
    }
}

/// A number too large to hold reads as the largest, so that its range is refused for its size.
fn number(text: &str) -> Option<i128> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(i128::MAX))
}

fn letter(text: &str) -> Option<i128> {
    if let [byte] = text.as_bytes() { byte.is_ascii_alphabetic().then_some(i128::from(*byte)) } else { None }
}

fn is_padded(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    digits.len() > 1 && digits.starts_with('0')
}
