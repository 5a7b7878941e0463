//! Finds definitions with tree-sitter.
//!
//! `table` has each grammar, and what its kinds of node mean. Source code goes through `rewrite`, which takes out what the grammar
//! need not or must not see, `parse`, which runs tree-sitter within bounds, and `walk`, which picks the definitions from the tree.
//! `memory` counts what tree-sitter allocates.

mod calls;
mod memory;
mod names;
mod parse;
mod rewrite;
mod table;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{IsOver, Kind, Language, Outline, layout, line_of_row};
use crate::error::Halt;
use table::Grammar;

/// `None` if the language has no grammar, or nothing of the text can be parsed.
pub fn outline(language: &Language, text: &[u8], is_over: IsOver) -> Result<Option<Outline>, Halt> {
    let Some(grammar) = Grammar::of(language) else { return Ok(None) };
    let rewritten = (grammar.rewrite)(text);
    let Some(tree) = parse::parse(grammar, &rewritten.text, is_over)? else { return Ok(None) };
    let (root, length) = (tree.root_node(), rewritten.text.trim_ascii_end().len());
    let (outline, mut gaps) = walk::outline(grammar, &tree, rewritten, is_over)?;
    let cut = (root.end_byte() < length).then(|| line_of_row(root.end_position().row));
    gaps.extend(cut.map(|line| line..=u32::MAX));
    Ok(Some(if gaps.is_empty() { outline } else { fill_gaps(outline, &gaps, cut.is_some(), language, text) }))
}

/// Adds what the layout shows in the lines that the grammar could not read. `gaps` are in order, and do not nest.
fn fill_gaps(
    mut outline: Outline,
    gaps: &[RangeInclusive<u32>],
    is_cut: bool,
    language: &Language,
    text: &[u8],
) -> Outline {
    let parsed: HashMap<u32, usize> =
        outline.definitions.iter().enumerate().map(|(index, it)| (it.line, index)).rev().collect();
    let mut more = layout::definitions(language, text);
    more.retain(|found| {
        if let Some(&index) = parsed.get(&found.line) {
            // The parse may have ended in the middle of it.
            let end_line = &mut outline.definitions[index].end_line;
            *end_line = if is_cut { found.end_line.max(*end_line) } else { *end_line };
            return false;
        }
        let gap = gaps.get(gaps.partition_point(|gap| *gap.end() < found.line));
        found.kind != Kind::Variable && gap.is_some_and(|gap| gap.contains(&found.line))
    });
    outline.merged(more)
}
