//! Runs tree-sitter under the deadline, and within bounds on work and memory that are the same on every run.
//!
//! Work is the parser's steps, the bytes that it allocates, and the pieces of text that its lexer reads, since broken code can
//! have it read the same text again and again. A text that runs over a bound is parsed once more, up to the last place where
//! it was within half of each.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::memory;
use super::table::Grammar;
use crate::error::Halt;
use crate::outline::IsOver;

/// Tree-sitter reports its progress after this many steps.
const STEPS_PER_REPORT: usize = 100;
const PIECE_BYTES: usize = 1024;
const STEPS_PER_PIECE: usize = 20;
/// Recovery copies what it has skipped so far, so its steps grow slower and slower.
const STEPS_PER_REPORT_IN_ERROR: usize = 3000;
const MIN_STEPS: usize = 50_000;
const STEPS_PER_BYTE: usize = 4;
const MAX_STEPS: usize = 1_000_000;
const MAX_BYTES_HELD: usize = 128 << 20;
const MAX_BYTES_ALLOCATED: usize = 512 << 20;
/// At the end of the text, tree-sitter copies every path through its stack, and cannot be stopped. For an unfinished and
/// ambiguous statement, as `a<a<a<…`, that takes memory by the square of the stack's size. It also frees such a stack by
/// recursion, at up to 1 KiB a node, which a pool thread has room for.
const MAX_STACK_NODES: usize = 8000;

/// The tree may cover only the start of the text. `None` depends on the text alone, so it may be remembered.
pub fn parse(grammar: &Grammar, text: &[u8], is_over: IsOver) -> Result<Option<Tree>, Halt> {
    let budget = (MIN_STEPS + STEPS_PER_BYTE * text.len()).min(MAX_STEPS);
    let tree = attempt(grammar, text, budget, is_over)
        .or_else(|reached| attempt(grammar, &text[..reached], budget, is_over))
        .ok();
    if is_over() { Err(Halt::Stopped) } else { Ok(tree) }
}

/// Whether the parse has used at most one `parts`th of each bound.
fn is_within(parts: usize, steps: usize, budget: usize) -> bool {
    let usage = memory::usage();
    steps <= budget / parts
        && usage.bytes_held <= MAX_BYTES_HELD / parts
        && usage.bytes_allocated <= MAX_BYTES_ALLOCATED / parts
        && usage.stack_nodes <= MAX_STACK_NODES / parts
}

/// The error is how many bytes half of the bounds were enough for.
fn attempt(grammar: &Grammar, text: &[u8], budget: usize, is_over: IsOver) -> Result<Tree, usize> {
    memory::start_counting();
    // A used parser keeps spare blocks, which would make the counts depend on earlier texts.
    let mut parser = Parser::new();
    parser.set_language(&(grammar.load)()).map_err(|_| 0_usize)?;
    let is_stopped = Cell::new(false);
    let spent = Cell::new(0);
    let charge = |steps| {
        spent.set(spent.get() + steps);
        is_stopped.set(is_stopped.get() || !is_within(1, spent.get(), budget) || is_over());
        !is_stopped.get()
    };
    let mut reached = 0;
    let mut progress = |state: &ParseState| {
        if !is_stopped.get() && is_within(2, spent.get(), budget) {
            reached = state.current_byte_offset().min(text.len());
        }
        let steps = if state.has_error() { STEPS_PER_REPORT_IN_ERROR } else { STEPS_PER_REPORT };
        if charge(steps) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    // The lexer cannot be stopped, but it can be told that the text has ended. The exception is the end of the last piece:
    // if that cuts a character, the lexer asks for it again, and decodes the answer even if that is a null pointer.
    let mut piece = 0..0;
    let mut read = |at: usize, _| {
        if at <= text.len() && charge(STEPS_PER_PIECE) {
            piece = at..text.len().min(at + PIECE_BYTES);
        }
        if piece.contains(&at) { &text[at..piece.end] } else { &[] }
    };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    tree.filter(|_| !is_stopped.get()).ok_or(reached)
}
