//! Runs tree-sitter under the deadline.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::languages::Grammar;
use crate::control::Control;
use crate::error::Halt;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub fn parse(grammar: &Grammar, text: &[u8], control: &Control) -> Result<Option<Tree>, Halt> {
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&(grammar.load)()).ok()?;
        let mut progress =
            |_: &ParseState| if control.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options));
        parser.reset();
        tree
    });
    control.check()?;
    Ok(tree)
}
