//! The table of grammars, and what the kinds of node in each mean.

use std::sync::OnceLock;

use super::rewrite::{self, Rewritten, verbatim};
use crate::outline::Kind::{self, Function, Module, Type, Variable};
use crate::outline::Language;
use Role::{Attribute, Binding, Call, Declarator, Local, Named, Opaque, Unparsed, WithBody, Wrapper};

/// What a kind of node means to an outline.
#[derive(Clone, Copy)]
pub enum Role {
    /// A definition, if it has a name in this field.
    Named(Kind, &'static str),
    /// The same, if it also has a body. Without one, it is a prototype or a mention.
    WithBody(Kind, &'static str),
    /// A definition for each of its C declarators.
    Declarator(Kind),
    /// Gives the name in the first field to the value in the second. That defines a function or a class anywhere, and
    /// otherwise a variable, if `variable` is set and it is not local.
    Binding { name: &'static str, value: &'static str, variable: bool },
    /// Holds a definition with its modifiers or decorators.
    Wrapper,
    /// Belongs to the definition that follows it.
    Attribute,
    /// Variables in it are local.
    Local,
    /// Nothing is defined in it.
    Opaque,
    /// It may define a test, or pass a callback.
    Call,
    /// It may hold definitions, which the grammar sees only as tokens.
    Unparsed,
}

/// Kinds of node, separated by spaces, and their role.
type Rules = &'static [(&'static str, Role)];

pub struct Grammar {
    /// That of its language.
    name: &'static str,
    pub load: fn() -> tree_sitter::Language,
    pub rewrite: fn(&[u8]) -> Rewritten<'_>,
    rules: &'static [Rules],
    roles: OnceLock<Vec<Option<Role>>>,
}

impl Grammar {
    pub fn of(language: &Language) -> Option<&'static Self> {
        let name = if language.name == "component" { "typescript" } else { language.name };
        GRAMMARS.iter().find(|grammar| grammar.name == name)
    }

    /// The role of each kind of node, by its id.
    pub fn roles(&self) -> &[Option<Role>] {
        self.roles.get_or_init(|| {
            let language = (self.load)();
            let mut roles = vec![None; language.node_kind_count()];
            for (kinds, role) in self.rules.iter().copied().flatten() {
                for kind in kinds.split(' ') {
                    let id = language.id_for_node_kind(kind, true);
                    debug_assert_ne!(id, 0, "the grammar has no {kind}");
                    roles[usize::from(id)] = Some(*role);
                }
            }
            roles
        })
    }
}

const fn row(
    name: &'static str,
    load: fn() -> tree_sitter::Language,
    rewrite: fn(&[u8]) -> Rewritten<'_>,
    rules: &'static [Rules],
) -> Grammar {
    Grammar { name, load, rewrite, rules, roles: OnceLock::new() }
}

#[rustfmt::skip]
pub(super) static GRAMMARS: [Grammar; 12] = [
    row("typescript", || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), rewrite::typescript, &[SCRIPT, TYPESCRIPT]),
    row("tsx", || tree_sitter_typescript::LANGUAGE_TSX.into(), rewrite::tsx, &[SCRIPT, TYPESCRIPT]),
    row("javascript", || tree_sitter_javascript::LANGUAGE.into(), verbatim, &[SCRIPT, JAVASCRIPT]),
    row("python", || tree_sitter_python::LANGUAGE.into(), rewrite::python, &[PYTHON]),
    row("go", || tree_sitter_go::LANGUAGE.into(), rewrite::go, &[GO]),
    row("rust", || tree_sitter_rust::LANGUAGE.into(), verbatim, &[RUST]),
    row("java", || tree_sitter_java::LANGUAGE.into(), verbatim, &[JAVA]),
    row("c", || tree_sitter_c::LANGUAGE.into(), rewrite::c, &[C]),
    row("cpp", || tree_sitter_cpp::LANGUAGE.into(), rewrite::c, &[C, CPP]),
    row("csharp", || tree_sitter_c_sharp::LANGUAGE.into(), verbatim, &[CSHARP]),
    row("ruby", || tree_sitter_ruby::LANGUAGE.into(), rewrite::ruby, &[RUBY]),
    row("php", || tree_sitter_php::LANGUAGE_PHP.into(), verbatim, &[PHP]),
];

const SCRIPT: Rules = &[
    ("function_declaration generator_function_declaration method_definition", Named(Function, "name")),
    ("function_expression generator_function", Named(Function, "name")),
    ("class_declaration class", Named(Type, "name")),
    ("variable_declarator", Binding { name: "name", value: "value", variable: true }),
    ("pair", Binding { name: "key", value: "value", variable: false }),
    ("assignment_expression", Binding { name: "left", value: "right", variable: false }),
    ("export_statement lexical_declaration variable_declaration", Wrapper),
    ("decorator", Attribute),
    ("call_expression", Call),
    ("arrow_function for_statement for_in_statement if_statement try_statement while_statement", Local),
    ("switch_statement class_static_block", Local),
    ("import_statement string", Opaque),
];

const JAVASCRIPT: Rules = &[("field_definition", Binding { name: "property", value: "value", variable: false })];

const TYPESCRIPT: Rules = &[
    ("abstract_class_declaration interface_declaration type_alias_declaration enum_declaration", Named(Type, "name")),
    ("internal_module module", Named(Module, "name")),
    ("public_field_definition", Binding { name: "name", value: "value", variable: false }),
    ("ambient_declaration", Wrapper),
    ("type_annotation interface_body object_type", Opaque),
];

const PYTHON: Rules = &[
    ("function_definition", Named(Function, "name")),
    ("class_definition", Named(Type, "name")),
    ("type_alias_statement", Named(Type, "left")),
    ("assignment", Binding { name: "left", value: "right", variable: true }),
    ("decorated_definition", Wrapper),
    ("call string list dictionary tuple parameters return_statement decorator", Opaque),
];

const GO: Rules = &[
    ("function_declaration method_declaration", Named(Function, "name")),
    ("type_spec type_alias", Named(Type, "name")),
    ("const_spec var_spec", Binding { name: "name", value: "value", variable: true }),
    ("block literal_value parameter_list struct_type interface_type import_declaration", Opaque),
];

const RUST: Rules = &[
    ("function_item macro_definition", Named(Function, "name")),
    ("struct_item enum_item union_item trait_item type_item", Named(Type, "name")),
    ("impl_item", Named(Type, "type")),
    ("mod_item", WithBody(Module, "name")),
    ("const_item static_item", Named(Variable, "name")),
    ("attribute_item", Attribute),
    ("macro_invocation", Unparsed),
    ("token_tree use_declaration parameters field_declaration_list", Opaque),
];

const JAVA: Rules = &[
    ("method_declaration constructor_declaration compact_constructor_declaration", Named(Function, "name")),
    ("class_declaration interface_declaration enum_declaration record_declaration", Named(Type, "name")),
    ("annotation_type_declaration", Named(Type, "name")),
    ("module_declaration", Named(Module, "name")),
    ("variable_declarator", Binding { name: "name", value: "value", variable: true }),
    ("field_declaration constant_declaration", Wrapper),
    ("block", Local),
    ("import_declaration formal_parameters modifiers", Opaque),
];

const C: Rules = &[
    ("function_definition", Declarator(Function)),
    ("type_definition", Declarator(Type)),
    ("declaration", Declarator(Variable)),
    ("struct_specifier union_specifier enum_specifier", WithBody(Type, "name")),
    ("compound_statement", Local),
    ("initializer_list parameter_list expression_statement enumerator_list", Opaque),
];

const CPP: Rules = &[
    ("class_specifier", WithBody(Type, "name")),
    ("alias_declaration concept_definition", Named(Type, "name")),
    ("namespace_definition", Named(Module, "name")),
    ("template_declaration", Wrapper),
];

const CSHARP: Rules = &[
    ("method_declaration constructor_declaration destructor_declaration", Named(Function, "name")),
    ("local_function_statement", Named(Function, "name")),
    ("operator_declaration", Named(Function, "operator")),
    ("conversion_operator_declaration", Named(Function, "type")),
    ("class_declaration struct_declaration interface_declaration enum_declaration", Named(Type, "name")),
    ("record_declaration delegate_declaration", Named(Type, "name")),
    ("namespace_declaration file_scoped_namespace_declaration", Named(Module, "name")),
    ("property_declaration event_declaration variable_declarator", Named(Variable, "name")),
    ("field_declaration variable_declaration", Wrapper),
    ("block", Local),
    ("using_directive parameter_list attribute_list", Opaque),
];

const RUBY: Rules = &[
    ("method singleton_method", Named(Function, "name")),
    ("class", Named(Type, "name")),
    ("module", Named(Module, "name")),
    ("assignment", Binding { name: "left", value: "right", variable: true }),
    ("call", Call),
    ("block do_block lambda", Local),
    ("string", Opaque),
];

const PHP: Rules = &[
    ("function_definition method_declaration", Named(Function, "name")),
    ("class_declaration interface_declaration trait_declaration enum_declaration", Named(Type, "name")),
    ("namespace_definition", WithBody(Module, "name")),
    ("const_element", Named(Variable, "name")),
    ("assignment_expression", Binding { name: "left", value: "right", variable: false }),
    ("const_declaration", Wrapper),
    ("string encapsed_string formal_parameters", Opaque),
];
