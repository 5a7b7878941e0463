//! Picks the definitions from a syntax tree, by the roles in the table of grammars.
//!
//! One cursor visits the nodes in order, and a stack of `Frame`s stands in for recursion.

use std::iter::Peekable;
use std::ops::RangeInclusive;

use tree_sitter::{Node, Tree};

use super::rewrite::Rewritten;
use super::table::{Grammar, Role};
use super::{calls, names};
use crate::error::Halt;
use crate::outline::{Definition, IsOver, Kind, MAX_NESTING, Naming, Outline, line_of_row};

/// Nodes that lie deeper are not visited.
const MAX_DEPTH: usize = 1000;
const NODES_PER_CHECK: usize = 1024;

/// What the children of one node have in common.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The definition that holds them.
    parent: Option<usize>,
    is_local: bool,
    /// Where the next definition starts, if a wrapper or an attribute comes before it.
    lead: Option<u32>,
}

struct Walk<'a> {
    roles: &'a [Option<Role>],
    text: &'a [u8],
    outline: Outline,
    macros: Peekable<std::vec::IntoIter<Definition>>,
    /// The id of the last function or class that a binding named, so that its own name does not define it again.
    bound: Option<usize>,
    gaps: Gaps,
}

/// The lines that the grammar could not read, in order.
type Gaps = Vec<RangeInclusive<u32>>;

pub fn outline(
    grammar: &Grammar,
    tree: &Tree,
    rewritten: Rewritten<'_>,
    is_over: IsOver,
) -> Result<(Outline, Gaps), Halt> {
    let macros = rewritten.macros.into_iter().peekable();
    let mut walk = Walk {
        roles: grammar.roles(),
        text: &rewritten.text,
        macros,
        outline: Outline::default(),
        bound: None,
        gaps: Gaps::new(),
    };
    let mut cursor = tree.walk();
    let mut frame = Frame::default();
    let mut outer = Vec::new();
    'nodes: for visited in 1.. {
        if visited % NODES_PER_CHECK == 0 && is_over() {
            return Err(Halt::Stopped);
        }
        if let Some(inner) = walk.visit(cursor.node(), &mut frame)
            && outer.len() < MAX_DEPTH
            && cursor.goto_first_child()
        {
            outer.push(std::mem::replace(&mut frame, inner));
            continue;
        }
        while !cursor.goto_next_sibling() {
            let Some(above) = outer.pop() else { break 'nodes };
            frame = above;
            cursor.goto_parent();
        }
    }
    walk.add_macros_before(u32::MAX);
    Ok((walk.outline, walk.gaps))
}

impl Walk<'_> {
    /// Records what `node` defines. Returns the frame of its children, unless they can define nothing.
    fn visit(&mut self, node: Node<'_>, frame: &mut Frame) -> Option<Frame> {
        if node.child_count() == 0 || (node.is_extra() && !node.is_error()) {
            return None;
        }
        let role = self.roles.get(usize::from(node.kind_id())).copied().flatten();
        if node.is_error() || (matches!(role, Some(Role::Unparsed)) && !frame.is_local && calls::spans_lines(node)) {
            let lines = line_of_row(node.start_position().row)..=line_of_row(node.end_position().row);
            let is_new = self.gaps.last().is_none_or(|last| last.end() < lines.end());
            self.gaps.extend(is_new.then_some(lines));
        }
        let inner = Frame { lead: None, ..*frame };
        let Some(role) = role else {
            // Modifiers and types come between a wrapper's start and its definition.
            return Some(inner);
        };
        let first_line = frame.lead.unwrap_or_else(|| line_of_row(node.start_position().row));
        let inner = match role {
            Role::Opaque => return None,
            Role::Unparsed => {
                frame.lead = None;
                return None;
            }
            Role::Call => self.call(node, inner),
            Role::Attribute => {
                frame.lead = Some(first_line);
                return None;
            }
            Role::Wrapper => Frame { lead: Some(first_line), ..inner },
            Role::Local => Frame { is_local: true, ..inner },
            _ => self.define(node, role, first_line, inner),
        };
        frame.lead = None;
        Some(inner)
    }

    fn define(&mut self, node: Node<'_>, role: Role, first_line: u32, frame: Frame) -> Frame {
        let mut inner = frame;
        inner.is_local |= matches!(role, Role::Named(Kind::Function, _) | Role::Declarator(Kind::Function));
        for (name, kind) in self.names(node, role, frame.is_local) {
            if matches!(&self.text[name.byte_range()], b"" | b"_") && kind == Kind::Variable
                || name.is_missing()
                || (kind == Kind::Variable && frame.is_local)
            {
                continue;
            }
            let named = Definition::new(
                &self.text[name.byte_range()],
                kind,
                Naming::Identifier,
                line_of_row(name.start_position().row),
            );
            let definition = Definition { first_line, end_line: self.end_line(node), ..named };
            self.add_macros_before(first_line);
            inner.parent = self.outline.add(definition, frame.parent).or(inner.parent);
            inner.is_local |= kind == Kind::Function;
        }
        inner
    }

    fn call(&mut self, node: Node<'_>, frame: Frame) -> Frame {
        let Some(definition) = calls::defined(node, self.text, frame.is_local, self.bound) else { return frame };
        let first_line = line_of_row(node.start_position().row);
        let definition = Definition { first_line, end_line: self.end_line(node), ..definition };
        Frame { parent: self.outline.add(definition, frame.parent).or(frame.parent), ..frame }
    }

    fn add_macros_before(&mut self, line: u32) {
        while let Some(definition) = self.macros.next_if(|definition| definition.line < line) {
            let parent = self.outline.indexes_at(definition.line).next();
            self.outline.add(definition, parent);
        }
    }

    fn names<'tree>(&mut self, node: Node<'tree>, role: Role, is_local: bool) -> Vec<(Node<'tree>, Kind)> {
        match role {
            Role::Named(..) if self.bound == Some(node.id()) => Vec::new(),
            Role::WithBody(..) if node.child_by_field_name("body").is_none() => Vec::new(),
            Role::Named(kind, field) | Role::WithBody(kind, field) => {
                // Not every grammar puts a variable's name in a field.
                let name =
                    node.child_by_field_name(field).or_else(|| node.named_child(0).filter(|_| kind == Kind::Variable));
                name.map(|name| (names::last_part(name), kind)).into_iter().collect()
            }
            Role::Declarator(Kind::Variable) if self.text[node.byte_range()].starts_with(b"extern ") => Vec::new(),
            Role::Declarator(kind) => node
                .children_by_field_name("declarator", &mut node.walk())
                .filter_map(names::declared)
                .filter(|&(_, is_function)| kind != Kind::Variable || !is_function)
                .map(|(name, _)| (name, kind))
                .collect(),
            Role::Binding { name, value, variable } => {
                let bound = node.child_by_field_name(value).and_then(|value| names::bound(value, self.text));
                // In Python and Ruby, a lambda inside a function is a passing value.
                if let Some((value, kind)) = bound.filter(|(value, _)| !is_local || value.kind() != "lambda") {
                    self.bound = Some(value.id());
                    node.child_by_field_name(name).map(|name| (names::last_part(name), kind)).into_iter().collect()
                } else if variable {
                    node.children_by_field_name(name, &mut node.walk())
                        .filter(|&name| names::is_plain(name))
                        .map(|name| (name, Kind::Variable))
                        .collect()
                } else {
                    Vec::new()
                }
            }
            Role::Wrapper | Role::Attribute | Role::Local | Role::Opaque | Role::Call | Role::Unparsed => Vec::new(),
        }
    }

    /// Some nodes take in the line ends that follow them, and a Python block takes in the comments.
    fn end_line(&self, mut node: Node<'_>) -> u32 {
        let mut cursor = node.walk();
        for _ in 0..MAX_NESTING {
            let end = node.end_byte();
            let last_line = self.text[end.saturating_sub(node.end_position().column).max(node.start_byte())..end]
                .trim_ascii_start();
            if !last_line.starts_with(b"#") {
                break;
            }
            let Some(last) = node.children(&mut cursor).filter(|child| !child.is_extra()).last() else { break };
            node = last;
        }
        let blanks = self.text[node.byte_range()].iter().rev().take_while(|byte| byte.is_ascii_whitespace());
        line_of_row(node.end_position().row - blanks.filter(|&&byte| byte == b'\n').count())
    }
}
