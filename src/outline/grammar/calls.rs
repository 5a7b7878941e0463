//! What a call defines: a test, a function that it wraps, or a callback that it is given.

use bstr::ByteSlice;
use tree_sitter::Node;

use crate::outline::layout::is_word_byte;
use crate::outline::layout::words::{is_test, may_wrap};
use crate::outline::{Definition, Kind, Naming, line_of_row};

/// A function is looked for among this many arguments.
const MAX_ARGUMENTS: u32 = 6;

/// The test, or outside functions the callback, that a call defines. Its `end_line` is left to the caller. `bound` is the id of a
/// function that has its name already.
pub fn defined(call: Node<'_>, text: &[u8], is_local: bool, bound: Option<usize>) -> Option<Definition> {
    let callee = call.child_by_field_name("function").or_else(|| call.child_by_field_name("method"))?;
    // In Ruby, the receiver comes before the callee.
    let name = &text[call.start_byte()..callee.end_byte()];
    let is_test = is_test(&name[..name.iter().take(32).take_while(|&&byte| is_word_byte(byte)).count()]);
    if is_local && !is_test {
        return None;
    }
    let function =
        call.child_by_field_name("block").or_else(|| arguments(call).find(|&argument| is_function(argument)))?;
    let title = arguments(call).next().filter(|first| matches!(first.kind(), "string" | "template_string"));
    let title = title.map(|title| (&text[title.byte_range()], line_of_row(title.start_position().row)));
    let line = line_of_row(call.start_position().row);
    let is_one_line = callee.end_position().row == call.start_position().row;
    match title {
        _ if bound == Some(function.id()) => None,
        Some(([_, title @ .., _], title_line)) if is_test && !title.is_empty() => {
            // A title alone on its line is still shown by the line of its call, unless a table lies between.
            let line = if is_one_line { line } else { title_line };
            Some(Definition::new(title, Kind::Function, Naming::Title, line))
        }
        _ if is_local || !spans_lines(function) || !is_one_line || name.contains_str("=>") => None,
        _ => {
            let label = title.map_or_else(|| name.to_vec(), |(title, _)| [name, b"(", title, b")"].concat());
            Some(Definition::new(&label, Kind::Section, Naming::Title, line))
        }
    }
}

/// The argument of a call such as `useCallback(…)` or `memo(forwardRef(…))`, if that may be a function which it wraps.
pub fn wrapped<'tree>(call: Node<'tree>, text: &[u8]) -> Option<Node<'tree>> {
    let callee = &text[call.child_by_field_name("function")?.byte_range()];
    let argument = arguments(call).find(|argument| argument.kind() != "string")?;
    // A short function is more often a selector or a comparison.
    (may_wrap(callee) && (spans_lines(argument) || callee.ends_with(b"Callback"))).then_some(argument)
}

fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let list = call.child_by_field_name("arguments");
    (0..MAX_ARGUMENTS).map_while(move |index| list?.named_child(index)).filter(|argument| !argument.is_extra())
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

pub fn spans_lines(node: Node<'_>) -> bool {
    node.start_position().row < node.end_position().row
}
