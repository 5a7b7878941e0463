//! Compiles parsed patterns into steps.

use std::collections::HashMap;

use regex_automata::util::look::Look;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::{GROUP_SLOTS, Program, Set, Step};
use crate::limits;
use crate::pattern::Syntax;
use crate::pattern::javascript_class::contains;
use crate::pattern::tree::{Role, Tree};

type Compiled<T = ()> = Result<T, &'static str>;

impl Program {
    /// The trees are alternatives. They share slots, because only one is being tried at a time.
    pub fn new(trees: &[Tree], syntax: Syntax) -> Compiled<Self> {
        if !trees.iter().all(|tree| tree.hir.properties().is_utf8()) {
            return Err("raw bytes cannot be matched together with lookaround or backreferences");
        }
        let slots = GROUP_SLOTS * (1 + trees.iter().map(|tree| tree.roles.len()).max().unwrap_or(0));
        let program = Self { steps: Vec::new(), sets: Vec::new(), slots, javascript: syntax == Syntax::Javascript };
        let mut compiler = Compiler { program, known_sets: HashMap::new(), size: 0 };
        compiler.either(trees, |compiler, tree| compiler.emit(tree, &tree.hir, false))?;
        compiler.push(Step::Match);
        Ok(compiler.program)
    }
}

struct Compiler {
    program: Program,
    /// By the address of the class, so that an unrolled loop shares its sets.
    known_sets: HashMap<*const Class, usize>,
    size: usize,
}

impl Compiler {
    fn push(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.here() - 1
    }

    fn here(&self) -> usize {
        self.program.steps.len()
    }

    /// A step that is filled in once its target is known.
    fn hole(&mut self) -> usize {
        self.push(Step::Match)
    }

    fn emit(&mut self, tree: &Tree, hir: &Hir, backwards: bool) -> Compiled {
        self.size += 2 * size_of::<Step>();
        if self.size > limits::COMPILED_REGEX_BYTES {
            return Err("it compiles to more than 100 MiB");
        }
        match hir.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => {
                self.size += literal.0.len();
                self.push(Step::Text(literal.0.clone()));
            }
            HirKind::Class(class) => self.run(class, 1, 1),
            HirKind::Look(look) => {
                _ = self.push(Step::Assert(Look::from_repr(look.as_repr()).ok_or("unknown assertion")?));
            }
            HirKind::Concat(parts) if backwards => {
                parts.iter().rev().try_for_each(|part| self.emit(tree, part, true))?;
            }
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.emit(tree, part, false))?,
            HirKind::Alternation(parts) => self.either(parts, |compiler, part| compiler.emit(tree, part, backwards))?,
            HirKind::Repetition(repetition) => self.repeat(tree, repetition, backwards)?,
            HirKind::Capture(capture) => match tree.role(capture) {
                Role::Plain => self.emit(tree, &capture.sub, backwards)?,
                Role::Group(group) => {
                    self.push(Step::Mark(GROUP_SLOTS * group + 2));
                    self.emit(tree, &capture.sub, backwards)?;
                    self.push(Step::Close(group));
                }
                Role::Look { behind, negated } => {
                    let look = self.hole();
                    self.emit(tree, &capture.sub, behind)?;
                    self.program.steps[look] = Step::Look { behind, negated, next: self.push(Step::Match) + 1 };
                }
                Role::Backref { group, ignore_case } => _ = self.push(Step::Backref { group, ignore_case }),
            },
        }
        Ok(())
    }

    fn run(&mut self, class: &Class, min: u32, max: u32) {
        let sets = &mut self.program.sets;
        let set = *self.known_sets.entry(class).or_insert_with(|| {
            let all = match class {
                Class::Unicode(class) => class.clone(),
                Class::Bytes(class) => class.to_unicode_class().expect("the pattern matches only UTF-8"),
            };
            let ascii = (0..128u8).filter(|&byte| contains(&all, byte.into())).fold(0, |bits, byte| bits | 1 << byte);
            self.size += size_of_val(all.ranges());
            sets.push(Set { ascii, all });
            sets.len() - 1
        });
        self.push(Step::Run { set, min, max });
    }

    fn either<T>(&mut self, parts: &[T], mut emit: impl FnMut(&mut Self, &T) -> Compiled) -> Compiled {
        let Some((last, others)) = parts.split_last() else { return Ok(()) };
        let mut jumps = Vec::new();
        for part in others {
            let split = self.hole();
            emit(self, part)?;
            jumps.push(self.hole());
            self.program.steps[split] = Step::Split { first: split + 1, second: self.here() };
        }
        emit(self, last)?;
        for jump in jumps {
            self.program.steps[jump] = Step::Jump(self.here());
        }
        Ok(())
    }

    fn repeat(&mut self, tree: &Tree, repetition: &Repetition, backwards: bool) -> Compiled {
        let &Repetition { min, max, greedy, ref sub } = repetition;
        if let (HirKind::Class(class), true) = (sub.kind(), greedy) {
            self.run(class, min, max.unwrap_or(u32::MAX));
            return Ok(());
        }
        let mut groups = Vec::new();
        if self.program.javascript {
            groups_in(tree, sub, &mut groups);
        }
        let round = |compiler: &mut Self| {
            if let (Some(first), Some(last)) = (groups.first(), groups.last()) {
                compiler.push(Step::Clear(GROUP_SLOTS * first..GROUP_SLOTS * (last + 1)));
            }
            compiler.emit(tree, sub, backwards)
        };
        (0..min).try_for_each(|_| round(self))?;

        let slot = self.program.slots;
        self.program.slots += 1;
        let mut holes = Vec::new();
        for _ in min..max.unwrap_or(min.saturating_add(1)) {
            let split = self.hole();
            self.push(Step::Mark(slot));
            round(self)?;
            holes.push((split, self.hole()));
            if max.is_none() {
                self.push(Step::Jump(split));
            }
        }
        let exit = self.here();
        for (split, progress) in holes {
            let (first, second) = if greedy { (split + 1, exit) } else { (exit, split + 1) };
            self.program.steps[split] = Step::Split { first, second };
            self.program.steps[progress] = Step::Progress { slot, exit };
        }
        Ok(())
    }
}

/// In rising order.
fn groups_in(tree: &Tree, hir: &Hir, groups: &mut Vec<usize>) {
    if let HirKind::Capture(capture) = hir.kind()
        && let Role::Group(group) = tree.role(capture)
    {
        groups.push(group);
    }
    for sub in hir.kind().subs() {
        groups_in(tree, sub, groups);
    }
}
