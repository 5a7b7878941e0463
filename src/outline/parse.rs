//! Runs tree-sitter under the deadline, and within a budget of work that depends only on the text's length.
//!
//! Work is the parser's steps, which take memory, and the pieces of text that its lexer reads, since broken code can have it
//! read the same text again and again. A text that runs over the budget is parsed once more, up to where half was spent.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::languages::Grammar;
use crate::control::Control;
use crate::error::Halt;

/// Tree-sitter reports its progress after this many steps.
const STEPS_PER_REPORT: usize = 100;
const PIECE_BYTES: usize = 1024;
const STEPS_PER_PIECE: usize = 20;
/// Recovery copies what it has skipped so far, so its steps grow slower and slower.
const STEPS_PER_REPORT_IN_ERROR: usize = 3000;
const MIN_STEPS: usize = 50_000;
const STEPS_PER_BYTE: usize = 4;
const MAX_STEPS: usize = 1_000_000;
/// Tree-sitter frees ambiguous parses, as of `(a)*(a)*…`, by recursion that is as deep as they are long. So all but a short
/// text is parsed on a thread with room for that. The room is only addresses until it is used.
const STACK_BYTES_PER_STEP: usize = 256;
const MAX_BYTES_ON_ANY_STACK: usize = 2048;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// The tree may cover only the start of the text.
pub fn parse(grammar: &Grammar, text: &[u8], control: &Control) -> Result<Option<Tree>, Halt> {
    let budget = (MIN_STEPS + STEPS_PER_BYTE * text.len()).min(MAX_STEPS);
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&(grammar.load)()).ok()?;
        let mut run = || {
            attempt(parser, text, budget, control)
                .or_else(|reached| attempt(parser, &text[..reached], budget, control))
                .ok()
        };
        if text.len() <= MAX_BYTES_ON_ANY_STACK {
            return run();
        }
        let roomy = std::thread::Builder::new().name("globgrep-parse".into()).stack_size(budget * STACK_BYTES_PER_STEP);
        std::thread::scope(|scope| roomy.spawn_scoped(scope, run).ok()?.join().ok()?)
    });
    control.check()?;
    Ok(tree)
}

/// The error is how many bytes half of the budget was enough for.
fn attempt(parser: &mut Parser, text: &[u8], budget: usize, control: &Control) -> Result<Tree, usize> {
    let spent = Cell::new(0);
    let charge = |steps| {
        spent.set(spent.get() + steps);
        spent.get() <= budget && !control.is_over()
    };
    let mut reached = 0;
    let mut progress = |state: &ParseState| {
        if spent.get() <= budget / 2 {
            reached = state.current_byte_offset().min(text.len());
        }
        let steps = if state.has_error() { STEPS_PER_REPORT_IN_ERROR } else { STEPS_PER_REPORT };
        if charge(steps) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    // The lexer cannot be stopped, but it can be told that the text has ended.
    let mut read = |at: usize, _| match text.get(at..) {
        Some(rest) if charge(STEPS_PER_PIECE) => &rest[..rest.len().min(PIECE_BYTES)],
        _ => &[],
    };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    parser.reset();
    tree.filter(|_| spent.get() <= budget).ok_or(reached)
}
