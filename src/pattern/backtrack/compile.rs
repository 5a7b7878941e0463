//! Compiles parsed patterns into steps.
//!
//! A counted repetition is unrolled, except that a greedy one of a single class becomes one `Instruction::Run`. The body of
//! a lookbehind is emitted in reverse, since it is matched from right to left.

use std::collections::HashMap;

use regex_automata::util::look::Look;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::first::RoughSet;
use super::{CharSet, GROUP_SLOTS, Instruction, Program};
use crate::limits;
use crate::pattern::Syntax;
use crate::pattern::javascript_class::contains;
use crate::pattern::parsed::{CaptureRole, ParsedPattern};

type Compiled<T = ()> = Result<T, &'static str>;

impl Program {
    /// Matches any of the `alternatives`. They share slots, because only one is being tried at a time.
    pub fn new(alternatives: &[ParsedPattern], syntax: Syntax) -> Compiled<Self> {
        if !alternatives.iter().all(|parsed| parsed.hir.properties().is_utf8()) {
            return Err("raw bytes cannot be matched together with lookaround or backreferences");
        }
        let slots = GROUP_SLOTS * (1 + alternatives.iter().map(|parsed| parsed.roles.len()).max().unwrap_or(0));
        let program =
            Self { steps: Vec::new(), sets: Vec::new(), starts: None, slots, javascript: syntax == Syntax::Javascript };
        let mut compiler = Compiler { program, set_indexes: HashMap::new(), forward_runs: Vec::new(), size: 0 };
        compiler.alternation(alternatives, |compiler, parsed| compiler.emit(parsed, &parsed.hir, false))?;
        compiler.push(Instruction::Match);
        let mut program = compiler.program;
        for step in compiler.forward_runs {
            program.make_possessive(step);
        }
        let starts = |first: RoughSet| Box::new(by_byte(|byte| first.has(byte)));
        program.starts = program.first_characters(0).map(starts);
        Ok(program)
    }
}

struct Compiler {
    program: Program,
    /// By the address of the class, so that an unrolled loop shares its sets.
    set_indexes: HashMap<*const Class, usize>,
    /// The runs of varying length outside lookbehinds.
    forward_runs: Vec<usize>,
    size: usize,
}

impl Compiler {
    fn push(&mut self, step: Instruction) -> usize {
        self.program.steps.push(step);
        self.here() - 1
    }

    fn here(&self) -> usize {
        self.program.steps.len()
    }

    /// A step that is filled in once its target is known.
    fn reserve(&mut self) -> usize {
        self.push(Instruction::Match)
    }

    fn emit(&mut self, parsed: &ParsedPattern, hir: &Hir, backwards: bool) -> Compiled {
        self.size += 2 * size_of::<Instruction>();
        if self.size > limits::COMPILED_REGEX_BYTES {
            return Err("it compiles to more than 100 MiB");
        }
        match hir.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => {
                self.size += literal.0.len();
                self.push(Instruction::Text(literal.0.clone()));
            }
            HirKind::Class(class) => self.run(class, 1, 1),
            HirKind::Look(look) => {
                _ = self.push(Instruction::Assert(Look::from_repr(look.as_repr()).ok_or("unknown assertion")?));
            }
            HirKind::Concat(parts) if backwards => {
                parts.iter().rev().try_for_each(|part| self.emit(parsed, part, true))?;
            }
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.emit(parsed, part, false))?,
            HirKind::Alternation(parts) => {
                self.alternation(parts, |compiler, part| compiler.emit(parsed, part, backwards))?;
            }
            HirKind::Repetition(repetition) => self.repeat(parsed, repetition, backwards)?,
            HirKind::Capture(capture) => match parsed.role(capture) {
                CaptureRole::Plain => self.emit(parsed, &capture.sub, backwards)?,
                CaptureRole::Group(group) => {
                    self.push(Instruction::Mark(GROUP_SLOTS * group + 2));
                    self.emit(parsed, &capture.sub, backwards)?;
                    self.push(Instruction::Close(group));
                }
                CaptureRole::Look { behind, negated } => {
                    let look = self.reserve();
                    self.emit(parsed, &capture.sub, behind)?;
                    self.program.steps[look] =
                        Instruction::Look { behind, negated, next: self.push(Instruction::Match) + 1 };
                }
                CaptureRole::Backref { group, ignore_case } => {
                    _ = self.push(Instruction::Backref { group, ignore_case });
                }
            },
        }
        Ok(())
    }

    fn run(&mut self, class: &Class, min: u32, max: u32) {
        let sets = &mut self.program.sets;
        let set = *self.set_indexes.entry(class).or_insert_with(|| {
            let all = match class {
                Class::Unicode(class) => class.clone(),
                Class::Bytes(class) => class.to_unicode_class().expect("the pattern matches only UTF-8"),
            };
            let ascii = (0..128u8).filter(|&byte| contains(&all, byte.into())).fold(0, |bits, byte| bits | 1 << byte);
            self.size += size_of_val(all.ranges());
            let rough = RoughSet { ascii, beyond: all.ranges().last().is_some_and(|range| !range.end().is_ascii()) };
            sets.push(CharSet { ascii: by_byte(|byte| byte.is_ascii() && rough.has(byte)), rough, all });
            sets.len() - 1
        });
        self.push(Instruction::Run { set, min, max, gives_back: min < max });
    }

    fn alternation<T>(&mut self, parts: &[T], mut emit: impl FnMut(&mut Self, &T) -> Compiled) -> Compiled {
        let Some((last, others)) = parts.split_last() else { return Ok(()) };
        let mut jumps = Vec::new();
        for part in others {
            let split = self.reserve();
            emit(self, part)?;
            jumps.push(self.reserve());
            self.program.steps[split] = Instruction::Split { first: split + 1, second: self.here() };
        }
        emit(self, last)?;
        for jump in jumps {
            self.program.steps[jump] = Instruction::Jump(self.here());
        }
        Ok(())
    }

    fn repeat(&mut self, parsed: &ParsedPattern, repetition: &Repetition, backwards: bool) -> Compiled {
        let &Repetition { min, max, greedy, ref sub } = repetition;
        if let (HirKind::Class(class), true) = (sub.kind(), greedy) {
            if !backwards && max != Some(min) {
                self.forward_runs.push(self.here());
            }
            self.run(class, min, max.unwrap_or(u32::MAX));
            return Ok(());
        }
        let mut groups = Vec::new();
        if self.program.javascript {
            groups_in(parsed, sub, &mut groups);
        }
        let round = |compiler: &mut Self| {
            if let (Some(first), Some(last)) = (groups.first(), groups.last()) {
                compiler.push(Instruction::Clear(GROUP_SLOTS * first..GROUP_SLOTS * (last + 1)));
            }
            compiler.emit(parsed, sub, backwards)
        };
        (0..min).try_for_each(|_| round(self))?;

        let slot = self.program.slots;
        self.program.slots += 1;
        let mut reserved = Vec::new();
        for _ in min..max.unwrap_or(min.saturating_add(1)) {
            let split = self.reserve();
            self.push(Instruction::Mark(slot));
            round(self)?;
            reserved.push((split, self.reserve()));
            if max.is_none() {
                self.push(Instruction::Jump(split));
            }
        }
        let exit = self.here();
        for (split, progress) in reserved {
            let (first, second) = if greedy { (split + 1, exit) } else { (exit, split + 1) };
            self.program.steps[split] = Instruction::Split { first, second };
            self.program.steps[progress] = Instruction::Progress { slot, exit };
        }
        Ok(())
    }
}

fn by_byte(test: impl Fn(u8) -> bool) -> [bool; 256] {
    std::array::from_fn(|index| u8::try_from(index).is_ok_and(&test))
}

/// Collects the numbers of the capture groups in `hir`, in rising order.
fn groups_in(parsed: &ParsedPattern, hir: &Hir, groups: &mut Vec<usize>) {
    if let HirKind::Capture(capture) = hir.kind()
        && let CaptureRole::Group(group) = parsed.role(capture)
    {
        groups.push(group);
    }
    for sub in hir.kind().subs() {
        groups_in(parsed, sub, groups);
    }
}
