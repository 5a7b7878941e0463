//! The parts of a `RegExp` that match one character: classes, escapes and literals.
//!
//! JavaScript matches UTF-16 units, and our engines match whole characters. So each part is read into a `UnitSet`,
//! which may hold surrogates, and is then converted to the characters that it stands for.

use std::ops::RangeInclusive;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::javascript::Parser;
use crate::error::Result;
use crate::text::upper;

const HIGH: RangeInclusive<u32> = 0xD800..=0xDBFF;
const LOW: RangeInclusive<u32> = 0xDC00..=0xDFFF;
const DIGIT: &[(u32, u32)] = &[(0x30, 0x39)];
const WORD: &[(u32, u32)] = &[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
const LINE_END: &[(u32, u32)] = &[(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)];
#[rustfmt::skip]
const SPACE: &[(u32, u32)] = &[
    (0x09, 0x0D), (0x20, 0x20), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A), (0x2028, 0x2029), (0x202F, 0x202F),
    (0x205F, 0x205F), (0x3000, 0x3000), (0xFEFF, 0xFEFF),
];

/// A set of UTF-16 units. It can also hold characters above U+FFFF, made from two surrogates in a row.
#[derive(Default)]
pub struct UnitSet {
    ranges: Vec<(u32, u32)>,
    negated: bool,
}

pub enum ClassItem {
    Unit(u32),
    /// A class escape, such as `\d`.
    Set(UnitSet),
}

impl ClassItem {
    pub fn into_units(self) -> UnitSet {
        match self {
            Self::Unit(unit) => UnitSet { ranges: vec![(unit, unit)], negated: false },
            Self::Set(units) => units,
        }
    }
}

impl Parser<'_> {
    /// Reads what follows a `[`.
    pub(super) fn class(&mut self) -> Result<UnitSet> {
        let start = self.at - 1;
        let mut class = UnitSet { ranges: Vec::new(), negated: self.eat("^") };
        while !self.eat("]") {
            if self.peek().is_none() {
                return Err(self.fail(start, "this character class is not closed"));
            }
            let at = self.at;
            let first = self.item(true)?;
            if self.attempt(|parser| parser.eat("-").then(|| parser.peek())?.filter(|&c| c != ']')).is_none() {
                class.add(first);
                continue;
            }
            match (first, self.item(true)?) {
                (ClassItem::Unit(low), ClassItem::Unit(high)) if low > high => {
                    return Err(self.fail(at, "the range is out of order"));
                }
                (ClassItem::Unit(low), ClassItem::Unit(high)) => class.ranges.push((low, high)),
                // Beside a class escape, the dash is a member.
                (first, last) => {
                    for item in [first, ClassItem::Unit('-'.into()), last] {
                        class.add(item);
                    }
                }
            }
        }
        Ok(class)
    }

    /// One literal or escape.
    pub(super) fn item(&mut self, in_class: bool) -> Result<ClassItem> {
        let start = self.at;
        let escaped = self.eat("\\");
        let Some(c) = self.peek() else { return Err(self.fail(start, "the pattern ends too soon")) };
        if escaped && c.is_digit(8) {
            return Ok(ClassItem::Unit(self.number(8, if c < '4' { 3 } else { 2 }).unwrap_or(0)));
        }
        let itself = self.units[self.at];
        self.at += 1;
        let set =
            |ranges: &[_]| Ok(ClassItem::Set(UnitSet { ranges: ranges.to_vec(), negated: c.is_ascii_uppercase() }));
        let unit = match c {
            _ if !escaped => itself,
            'd' | 'D' => return set(DIGIT),
            'w' | 'W' => return set(WORD),
            's' | 'S' => return set(SPACE),
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0A,
            'v' => 0x0B,
            'f' => 0x0C,
            'r' => 0x0D,
            'x' => self.hex(2).unwrap_or(itself),
            'u' => self.hex(4).unwrap_or(itself),
            'c' => self.control_letter(in_class),
            'k' if self.has_named_groups() => return Err(self.fail(start, "invalid escape")),
            _ => itself,
        };
        self.saw_reference |= escaped && c == 'k';
        Ok(ClassItem::Unit(unit.into()))
    }

    /// Reads what follows `\c`. If no letter does, the backslash stands for itself and the `c` is read again.
    fn control_letter(&mut self, in_class: bool) -> u16 {
        if self.peek().is_some_and(|c| c.is_ascii_alphabetic() || (in_class && (c.is_ascii_digit() || c == '_'))) {
            self.at += 1;
            self.units[self.at - 1] % 32
        } else {
            self.at -= 1;
            b'\\'.into()
        }
    }
}

impl UnitSet {
    pub fn dot() -> Self {
        Self { ranges: LINE_END.to_vec(), negated: true }
    }

    fn add(&mut self, item: ClassItem) {
        match (item, self.ranges.last_mut()) {
            (ClassItem::Unit(low), Some(last)) if last.0 == last.1 && HIGH.contains(&last.0) && LOW.contains(&low) => {
                *last = (astral(last.0, low), astral(last.0, low));
            }
            (ClassItem::Unit(unit), _) => self.ranges.push((unit, unit)),
            (ClassItem::Set(set), _) => {
                self.ranges
                    .extend(set.chars(false).iter().map(|range| (u32::from(range.start()), u32::from(range.end()))));
            }
        }
    }

    fn lie_within(&self, bounds: &RangeInclusive<u32>) -> bool {
        let within = |(low, high): &(u32, u32)| bounds.contains(low) && bounds.contains(high);
        !self.negated && (1..=16).contains(&self.ranges.len()) && self.ranges.iter().all(within)
    }

    pub fn are_high_surrogates(&self) -> bool {
        self.lie_within(&HIGH)
    }

    pub fn are_low_surrogates(&self) -> bool {
        self.lie_within(&LOW)
    }

    /// The characters whose first half is in `self` and whose second is in `lows`.
    pub fn followed_by(&self, lows: &Self) -> Self {
        let highs = self.ranges.iter().flat_map(|&(first, last)| first..=last);
        let ranges =
            highs.flat_map(|high| lows.ranges.iter().map(move |low| (astral(high, low.0), astral(high, low.1))));
        Self { ranges: ranges.collect(), negated: false }
    }

    /// An upper bound on the ranges after conversion. A low surrogate stands for one range under each high one.
    pub fn range_count(&self) -> usize {
        let has_low = |&(first, last): &(u32, u32)| first <= *LOW.end() && (*LOW.start()..=0xFFFF).contains(&last);
        self.ranges.iter().map(|range| if has_low(range) { HIGH.count() } else { 1 }).sum()
    }

    /// Roughly how many characters the set holds, before negation. A surrogate stands for 1,024.
    pub fn member_count(&self) -> usize {
        let each = |first: u32| if (*HIGH.start()..=*LOW.end()).contains(&first) { HIGH.count() } else { 1 };
        self.ranges.iter().map(|&(first, last)| (last - first + 1) as usize * each(first)).sum()
    }

    pub fn into_hir(self, ignore_case: bool) -> Hir {
        Hir::class(Class::Unicode(self.chars(ignore_case)))
    }

    /// A surrogate stands for the characters that have it as a half, so `[\u0080-\uFFFF]` still finds an emoji.
    fn chars(&self, ignore_case: bool) -> ClassUnicode {
        let mut ranges = Vec::new();
        for &(first, last) in &self.ranges {
            ranges.extend([(first, last.min(0xD7FF)), (first.max(0xE000), last)]);
            let part = |bounds: RangeInclusive<u32>| (first.max(*bounds.start()), last.min(*bounds.end()));
            let (highs, lows) = (part(HIGH), part(LOW));
            // A range that passes over the surrogates and on beyond the BMP comes from a class escape.
            if last <= 0xFFFF && highs.0 <= highs.1 {
                ranges.push((astral(highs.0, *LOW.start()), astral(highs.1, *LOW.end())));
            }
            if last <= 0xFFFF && lows.0 <= lows.1 {
                ranges.extend(HIGH.map(|high| (astral(high, lows.0), astral(high, lows.1))));
            }
        }
        let valid = ranges.into_iter().filter(|(first, last)| first <= last);
        let mut class =
            ClassUnicode::new(valid.filter_map(|(first, last)| {
                Some(ClassUnicodeRange::new(char::from_u32(first)?, char::from_u32(last)?))
            }));
        if ignore_case {
            add_other_cases(&mut class);
        }
        if self.negated {
            class.negate();
        }
        class
    }
}

/// The code point of a surrogate pair.
fn astral(high: u32, low: u32) -> u32 {
    0x10000 + ((high - HIGH.start()) << 10) + (low - LOW.start())
}

/// The character by which the `i` flag compares `c`. Unlike Unicode's folding, it never joins `K` and the Kelvin sign.
pub fn canonical(c: char) -> char {
    if c > '\u{FFFF}' || (!c.is_ascii() && upper(c).is_ascii()) { c } else { upper(c) }
}

fn add_other_cases(class: &mut ClassUnicode) {
    let folded = |class: &ClassUnicode| {
        let mut folded = class.clone();
        folded.case_fold_simple();
        folded
    };
    let members = |class: ClassUnicode| class.iter().flat_map(|range| range.start()..=range.end()).collect::<Vec<_>>();
    let single = |c| ClassUnicodeRange::new(c, c);
    let mut others = folded(class);
    others.difference(class);
    let is_same_letter = |&c: &char| {
        let cases = members(folded(&ClassUnicode::new([single(c)])));
        cases.into_iter().any(|case| canonical(case) == canonical(c) && contains(class, case))
    };
    let added = ClassUnicode::new(members(others).into_iter().filter(is_same_letter).map(single));
    class.union(&added);
}

pub fn contains(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
}

pub fn is_name_char(c: char, is_first: bool) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic() || c == '$' || c == '_' || (!is_first && c.is_ascii_digit());
    }
    let allowed = regex_syntax::parse(if is_first { r"\p{ID_Start}" } else { r"[\p{ID_Continue}\u200C\u200D]" });
    matches!(allowed.as_ref().map(Hir::kind), Ok(HirKind::Class(Class::Unicode(class))) if contains(class, c))
}
