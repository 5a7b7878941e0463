//! Bounds the character classes of one call before they are built.
//!
//! Two bytes, `\w`, stand for hundreds of ranges, and ignoring case visits every member of a class. So a pattern well
//! under the size limit could take minutes and gigabytes before the compiler's own limit saw it. The parsers
//! therefore charge an estimate for each class to a `ClassBudget`, and refuse the pattern once that is spent.

use regex_syntax::ast::{self, Ast, ClassPerl, ClassPerlKind, ClassSetBinaryOp, ClassSetItem, Flag, Flags};

pub const TOO_MANY_CLASSES: &str = "it has too many large character classes";
/// About ten thousand copies of `\w`, which is several times what the regex compiler would accept.
const MAX_RANGES: usize = 10_000_000;
/// The ranges charged for `\w` or a Unicode property.
const LARGE_CLASS: usize = 1000;
/// The most that case folding is charged for one class. Most characters have no other case, and cost next to nothing.
const MAX_FOLDING: usize = 20_000;

/// The ranges charged so far.
#[derive(Clone, Copy, Default)]
pub struct ClassBudget(usize);

impl ClassBudget {
    /// Counts a class of `ranges`, and `folded` characters whose other cases are needed. False past the limit.
    pub fn add(&mut self, ranges: usize, folded: usize) -> bool {
        self.0 += ranges + folded.min(MAX_FOLDING);
        self.0 <= MAX_RANGES
    }

    /// Counts the classes of a pattern in ripgrep's syntax. The error is the offset of the class that passed the limit.
    pub fn add_all(&mut self, ast: &Ast, ignore_case: bool) -> Result<(), usize> {
        ast::visit(ast, ClassCounter { budget: self, ignore_case, depth: 1 })
    }
}

/// Visits a syntax tree, and charges each class in it to the budget.
struct ClassCounter<'a> {
    budget: &'a mut ClassBudget,
    /// Stays set once any flag mentions case, which can only overestimate.
    ignore_case: bool,
    /// A member is folded again in each bracket or set operation around it.
    depth: usize,
}

impl ClassCounter<'_> {
    fn add(&mut self, span: &ast::Span, ranges: usize, members: usize) -> Result<(), usize> {
        let folded = if self.ignore_case { members } else { 0 };
        (0..self.depth).all(|_| self.budget.add(ranges, folded)).then_some(()).ok_or(span.start.offset)
    }

    fn note_case_flag(&mut self, flags: Option<&Flags>) {
        self.ignore_case |= flags.is_some_and(|flags| flags.flag_state(Flag::CaseInsensitive).is_some());
    }
}

/// Roughly how many ranges and how many characters `\s`, `\d` or `\w` holds.
fn size(class: &ClassPerl) -> (usize, usize) {
    let (ranges, members) = match class.kind {
        ClassPerlKind::Space => (10, 25),
        ClassPerlKind::Digit => (100, 1000),
        ClassPerlKind::Word => (LARGE_CLASS, usize::MAX),
    };
    (ranges, if class.negated { usize::MAX } else { members })
}

impl ast::Visitor for ClassCounter<'_> {
    type Output = ();
    type Err = usize;

    fn finish(self) -> Result<(), usize> {
        Ok(())
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), usize> {
        match ast {
            Ast::Flags(set) => self.note_case_flag(Some(&set.flags)),
            Ast::Group(group) => self.note_case_flag(group.flags()),
            // Outside brackets the library does not fold these.
            Ast::ClassPerl(class) => self.add(&class.span, size(class).0, 0)?,
            Ast::ClassUnicode(class) => self.add(&class.span, LARGE_CLASS, usize::MAX)?,
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), usize> {
        let (ranges, members) = match item {
            ClassSetItem::Perl(class) => size(class),
            ClassSetItem::Unicode(_) => (LARGE_CLASS, usize::MAX),
            ClassSetItem::Range(range) => (1, range.end.c as usize - range.start.c as usize),
            ClassSetItem::Ascii(class) if class.negated => (1, usize::MAX),
            ClassSetItem::Bracketed(class) if class.negated => (1, usize::MAX),
            _ => (0, 0),
        };
        self.add(item.span(), ranges, members)?;
        self.depth += usize::from(matches!(item, ClassSetItem::Bracketed(_)));
        Ok(())
    }

    fn visit_class_set_item_post(&mut self, item: &ClassSetItem) -> Result<(), usize> {
        self.depth -= usize::from(matches!(item, ClassSetItem::Bracketed(_)));
        Ok(())
    }

    fn visit_class_set_binary_op_pre(&mut self, _: &ClassSetBinaryOp) -> Result<(), usize> {
        self.depth += 1;
        Ok(())
    }

    fn visit_class_set_binary_op_post(&mut self, _: &ClassSetBinaryOp) -> Result<(), usize> {
        self.depth -= 1;
        Ok(())
    }
}
