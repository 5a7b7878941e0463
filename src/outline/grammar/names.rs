//! Finds the node that names a definition, and tells what a bound value is.

use tree_sitter::Node;

use super::calls;
use crate::outline::Kind;

/// How many nodes deep a name or a value is looked for.
const MAX_STEPS: usize = 16;

/// The last part of a name: `f` in `exports.f`, `A::f` or `f<T>`.
pub fn last_part(mut node: Node<'_>) -> Node<'_> {
    for _ in 0..MAX_STEPS {
        let inner = match node.kind() {
            "member_expression" => node.child_by_field_name("property"),
            "attribute" => node.child_by_field_name("attribute"),
            "qualified_identifier"
            | "template_function"
            | "template_type"
            | "template_method"
            | "scope_resolution"
            | "scoped_type_identifier"
            | "member_access_expression" => node.child_by_field_name("name"),
            "reference_type" | "pointer_type" => node.child_by_field_name("type"),
            "generic_type" | "type" | "variable_name" => node.named_child(0),
            "string" if node.named_child_count() == 1 => node.named_child(0),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => break,
        }
    }
    node
}

/// Whether it is one name, and not a pattern, a subscript or the like.
pub fn is_plain(name: Node<'_>) -> bool {
    matches!(name.kind(), "identifier" | "constant")
}

/// The name in a C declarator, and whether that names a function. A pointer to a function is not one.
pub fn declared(mut node: Node<'_>) -> Option<(Node<'_>, bool)> {
    let mut is_function = false;
    for _ in 0..MAX_STEPS {
        match node.kind() {
            "function_declarator" => is_function = true,
            "pointer_declarator" | "reference_declarator" | "array_declarator" => is_function = false,
            "init_declarator" | "parenthesized_declarator" | "attributed_declarator" => {}
            _ => return Some((last_part(node), is_function)),
        }
        node = node.child_by_field_name("declarator").or_else(|| {
            node.named_children(&mut node.walk()).take(MAX_STEPS).find(|child| !child.is_extra() && !child.is_error())
        })?;
    }
    None
}

/// The function or class that a value is, within any brackets, casts and calls that wrap it.
pub fn bound<'tree>(mut value: Node<'tree>, text: &[u8]) -> Option<(Node<'tree>, Kind)> {
    for _ in 0..MAX_STEPS {
        match value.kind() {
            "arrow_function"
            | "function_expression"
            | "generator_function"
            | "lambda"
            | "lambda_expression"
            | "func_literal"
            | "anonymous_function" => return Some((value, Kind::Function)),
            "call_expression" => value = calls::wrapped(value, text)?,
            "class" => return Some((value, Kind::Type)),
            "parenthesized_expression" | "as_expression" | "satisfies_expression" | "expression_list" => {
                value = value.named_child(0)?;
            }
            _ => break,
        }
    }
    None
}
