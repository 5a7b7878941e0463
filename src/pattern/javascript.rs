//! The syntax of `RegExp` without flags, with the legacy forms of ECMAScript's Annex B, as Node 20 has it.
//!
//! A recursive descent parser reads the pattern as UTF-16 units, as JavaScript does. This file handles alternatives,
//! groups, quantifiers and backreferences; `javascript_class` handles whatever matches one character.

use std::collections::HashMap;

use regex_syntax::hir::{Capture, Hir, Look, Repetition};

use super::class_budget::{ClassBudget, TOO_MANY_CLASSES};
use super::javascript_class::{ClassItem, UnitSet, is_name_char};
use super::parsed::{CaptureRole, ParsedPattern};
use crate::error::{Error, Result};
use crate::limits;

/// V8 reads every larger count as no bound.
const UNBOUNDED: u32 = i32::MAX.unsigned_abs();
const MAX_GROUPS: usize = 32_767;

pub fn parse(pattern: &str, ignore_case: bool, budget: &mut ClassBudget) -> Result<ParsedPattern> {
    // What `\2` and `\k` mean depends on the groups of the whole pattern, so a first pass finds those.
    let mut parser = Parser::new(pattern, ignore_case, *budget, None);
    let mut hir = parser.parse_all()?;
    if parser.saw_reference {
        parser = Parser::new(pattern, ignore_case, *budget, Some(parser.groups));
        hir = parser.parse_all()?;
    }
    *budget = parser.budget;
    let parsed = ParsedPattern { hir, roles: std::mem::take(&mut parser.roles) };
    match parser.deep_group {
        Some(at) if parsed.needs_backtracking() => Err(parser.fail(at, super::backtrack::TOO_DEEP)),
        _ => Ok(parsed),
    }
}

#[derive(Default)]
struct Groups {
    count: usize,
    names: HashMap<String, usize>,
}

pub(super) struct Parser<'a> {
    pattern: &'a str,
    pub units: Vec<u16>,
    pub at: usize,
    ignore_case: bool,
    budget: ClassBudget,
    roles: Vec<CaptureRole>,
    groups: Groups,
    /// The groups of the whole pattern. `None` during the first pass, which finds them.
    all_groups: Option<Groups>,
    pub saw_reference: bool,
    /// The first group that is too deep for the backtracker.
    deep_group: Option<usize>,
}

impl<'a> Parser<'a> {
    fn new(pattern: &'a str, ignore_case: bool, budget: ClassBudget, all_groups: Option<Groups>) -> Self {
        let (units, roles, groups) = (pattern.encode_utf16().collect(), Vec::new(), Groups::default());
        Self {
            pattern,
            units,
            at: 0,
            ignore_case,
            budget,
            roles,
            groups,
            all_groups,
            saw_reference: false,
            deep_group: None,
        }
    }

    fn parse_all(&mut self) -> Result<Hir> {
        let hir = self.alternatives(0)?;
        if self.at < self.units.len() { Err(self.fail(self.at, "unmatched \")\"")) } else { Ok(hir) }
    }

    fn alternatives(&mut self, depth: usize) -> Result<Hir> {
        let mut all = vec![self.sequence(depth)?];
        while self.eat("|") {
            all.push(self.sequence(depth)?);
        }
        if all.len() > 1 {
            // `Hir` would factor out a common start, and that can change which alternative is preferred.
            all = all.into_iter().map(|alternative| self.capture(CaptureRole::Plain, alternative)).collect();
        }
        Ok(Hir::alternation(all))
    }

    fn sequence(&mut self, depth: usize) -> Result<Hir> {
        let mut parts = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            let (atom, repeatable) = self.atom(depth)?;
            let start = self.at;
            parts.push(match self.quantifier() {
                None => atom,
                Some(_) if !repeatable => return Err(self.fail(start, "nothing to repeat")),
                Some((min, max)) if min > max => return Err(self.fail(start, "the numbers in {} are out of order")),
                Some((min, max)) => {
                    let max = (max != UNBOUNDED).then_some(max);
                    Hir::repetition(Repetition { min, max, greedy: !self.eat("?"), sub: Box::new(atom) })
                }
            });
        }
        Ok(Hir::concat(parts))
    }

    fn quantifier(&mut self) -> Option<(u32, u32)> {
        for (symbol, bounds) in [("*", (0, UNBOUNDED)), ("+", (1, UNBOUNDED)), ("?", (0, 1))] {
            if self.eat(symbol) {
                return Some(bounds);
            }
        }
        self.attempt(|parser| {
            let min = parser.eat("{").then(|| parser.decimal())??;
            let max = if parser.eat(",") { parser.decimal().unwrap_or(UNBOUNDED) } else { min };
            parser.eat("}").then_some((min, max))
        })
    }

    /// Also returns whether a quantifier may follow.
    fn atom(&mut self, depth: usize) -> Result<(Hir, bool)> {
        let start = self.at;
        let anchors =
            [("^", Look::StartLF), ("$", Look::EndLF), ("\\b", Look::WordAscii), ("\\B", Look::WordAsciiNegate)];
        if let Some((_, look)) = anchors.into_iter().find(|(text, _)| self.eat(text)) {
            return Ok((Hir::look(look), false));
        }
        if self.quantifier().is_some() {
            return Err(self.fail(start, "nothing to repeat"));
        }
        if self.eat("(") {
            return self.group(start, depth + 1);
        }
        if let Some(group) = self.backreference()? {
            let role = CaptureRole::Backref { group, ignore_case: self.ignore_case };
            return Ok((self.capture(role, Hir::literal(*b"?")), true));
        }
        let mut units = self.units()?;
        // The two halves of a character outside the BMP count as one.
        if units.are_high_surrogates()
            && let Some(low) = self.attempt(|parser| parser.units().ok().filter(UnitSet::are_low_surrogates))
        {
            units = units.followed_by(&low);
        }
        if !self.budget.add(units.range_count(), if self.ignore_case { units.member_count() } else { 0 }) {
            return Err(self.fail(start, TOO_MANY_CLASSES));
        }
        Ok((units.into_hir(self.ignore_case), true))
    }

    /// A class, a dot, an escape or a literal.
    fn units(&mut self) -> Result<UnitSet> {
        if self.eat(".") {
            Ok(UnitSet::dot())
        } else if self.eat("[") {
            self.class()
        } else {
            self.item(false).map(ClassItem::into_units)
        }
    }

    fn group(&mut self, start: usize, depth: usize) -> Result<(Hir, bool)> {
        if depth > limits::NESTING {
            return Err(self.fail(start, &format!("groups nest more than {} deep", limits::NESTING)));
        }
        if depth > limits::BACKTRACKING_NESTING {
            self.deep_group.get_or_insert(start);
        }
        let role = if let Some(look) = ["?=", "?!", "?<=", "?<!"].into_iter().find(|look| self.eat(look)) {
            CaptureRole::Look { behind: look.contains('<'), negated: look.contains('!') }
        } else if self.eat("?:") {
            CaptureRole::Plain
        } else {
            self.numbered_group(start)?
        };
        let inside = self.alternatives(depth)?;
        if !self.eat(")") {
            return Err(self.fail(start, "this group is not closed"));
        }
        Ok((self.capture(role, inside), !matches!(role, CaptureRole::Look { behind: true, .. })))
    }

    fn numbered_group(&mut self, start: usize) -> Result<CaptureRole> {
        self.groups.count += 1;
        if self.groups.count > MAX_GROUPS {
            return Err(self.fail(start, "too many groups"));
        }
        if self.eat("?<") {
            let name = self.group_name().ok_or_else(|| self.fail(start, "invalid group name"))?;
            if self.groups.names.insert(name, self.groups.count).is_some() {
                return Err(self.fail(start, "duplicate group name"));
            }
        } else if self.peek() == Some('?') {
            return Err(self.fail(start, "invalid group; JavaScript has no inline flags"));
        }
        Ok(CaptureRole::Group(self.groups.count))
    }

    /// Reads through the closing `>`.
    fn group_name(&mut self) -> Option<String> {
        let mut units = Vec::new();
        while !self.eat(">") {
            if self.eat("\\u{") {
                let code = self.number(16, usize::MAX).filter(|_| self.eat("}"))?;
                units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2]));
            } else if self.eat("\\u") {
                units.push(self.hex(4)?);
            } else {
                units.push(*self.units.get(self.at)?);
                self.at += 1;
            }
        }
        let name = String::from_utf16(&units).ok().filter(|name| !name.is_empty())?;
        name.chars().enumerate().all(|(index, c)| is_name_char(c, index == 0)).then_some(name)
    }

    fn backreference(&mut self) -> Result<Option<usize>> {
        let start = self.at;
        if self.has_named_groups() && self.eat("\\k") {
            let name = self.eat("<").then(|| self.group_name()).flatten();
            let group = name.and_then(|name| self.all_groups.as_ref()?.names.get(&name).copied());
            return group.map(Some).ok_or_else(|| self.fail(start, "the backreference names no group"));
        }
        Ok(self.attempt(|parser| {
            let number = (parser.eat("\\") && parser.peek() != Some('0')).then(|| parser.decimal())?? as usize;
            parser.saw_reference = true;
            (number <= parser.all_groups.as_ref()?.count).then_some(number)
        }))
    }

    pub fn has_named_groups(&self) -> bool {
        self.all_groups.as_ref().is_some_and(|groups| !groups.names.is_empty())
    }

    fn capture(&mut self, role: CaptureRole, sub: Hir) -> Hir {
        let index = u32::try_from(self.roles.len()).expect("a pattern of 1 MiB has fewer groups");
        self.roles.push(role);
        Hir::capture(Capture { index, name: None, sub: Box::new(sub) })
    }

    /// Runs `read`, and restores the position if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = read(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    /// A surrogate, which is never syntax, shows as U+FFFD.
    pub fn peek(&self) -> Option<char> {
        self.units.get(self.at).map(|&unit| char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.units[self.at..].iter().copied().take(text.len()).eq(text.bytes().map(u16::from));
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Reads at least one digit and at most `most`.
    pub fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let start = self.at;
        let mut value = 0u32;
        while let Some(digit) = self.peek().and_then(|c| c.to_digit(radix)).filter(|_| self.at - start < most) {
            value = value.saturating_mul(radix).saturating_add(digit).min(UNBOUNDED);
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    fn decimal(&mut self) -> Option<u32> {
        self.number(10, usize::MAX)
    }

    pub fn hex(&mut self, digits: usize) -> Option<u16> {
        let end = self.at + digits;
        self.attempt(|parser| parser.number(16, digits).filter(|_| parser.at == end)?.try_into().ok())
    }

    pub fn fail(&self, at: usize, cause: &str) -> Error {
        Error::in_pattern(self.pattern, at, cause)
    }
}
