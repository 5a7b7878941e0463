//! What the first words of a line mean, across languages.

use super::syntax::Syntax;
use crate::outline::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// The name follows it.
    Defines(Kind),
    /// It is its own name, as `init` is.
    Constructor,
    /// A name and its value follow it.
    Binds,
    Modifier,
    /// A line that starts with it uses names, and defines none.
    Statement,
    /// A title in quotes follows it.
    Test,
    Other,
}

pub fn meaning(word: &[u8], syntax: &Syntax) -> Word {
    let if_listed =
        |meaning| if syntax.keywords.iter().any(|known| known.as_bytes() == word) { meaning } else { Word::Other };
    match word {
        b"func" | b"fn" | b"fun" | b"def" | b"function" | b"defp" | b"defmacro" | b"defmacrop" | b"defguard"
        | b"defguardp" | b"defdelegate" | b"defn" | b"defn-" | b"defun" | b"defmethod" | b"define" => {
            Word::Defines(Kind::Function)
        }
        b"class" | b"struct" | b"enum" | b"union" | b"interface" | b"trait" | b"type" | b"typealias" | b"impl"
        | b"record" | b"defprotocol" | b"defimpl" | b"defrecord" => Word::Defines(Kind::Type),
        b"mod" | b"module" | b"namespace" | b"defmodule" => Word::Defines(Kind::Module),
        b"sub" | b"proc" | b"procedure" | b"subroutine" | b"macro" | b"macro_rules!" | b"Function" => {
            if_listed(Word::Defines(Kind::Function))
        }
        b"object" | b"protocol" | b"extension" | b"actor" | b"mixin" | b"contract" | b"library" => {
            if_listed(Word::Defines(Kind::Type))
        }
        b"init" | b"deinit" | b"subscript" | b"constructor" => if_listed(Word::Constructor),
        b"const" | b"let" | b"var" | b"val" | b"static" | b"local" => Word::Binds,
        b"pub" | b"public" | b"private" | b"protected" | b"internal" | b"fileprivate" | b"package" | b"open"
        | b"export" | b"default" | b"declare" | b"async" | b"suspend" | b"override" | b"final" | b"abstract"
        | b"sealed" | b"data" | b"value" | b"inner" | b"annotation" | b"companion" | b"inline" | b"infix"
        | b"prefix" | b"postfix" | b"operator" | b"tailrec" | b"external" | b"extern" | b"expect" | b"actual"
        | b"lateinit" | b"lazy" | b"implicit" | b"mutating" | b"nonmutating" | b"nonisolated" | b"convenience"
        | b"required" | b"optional" | b"dynamic" | b"indirect" | b"weak" | b"consuming" | b"borrowing"
        | b"distributed" | b"unsafe" | b"mut" | b"mutable" | b"partial" | b"readonly" | b"typedef" | b"template"
        | b"base" | b"transparent" | b"case" => Word::Modifier,
        b"if" | b"else" | b"elif" | b"elseif" | b"for" | b"foreach" | b"while" | b"until" | b"switch" | b"when"
        | b"return" | b"try" | b"do" | b"await" | b"new" | b"throw" | b"raise" | b"yield" | b"defer" | b"go"
        | b"import" | b"assert" | b"using" | b"with" | b"catch" => Word::Statement,
        _ if is_test(word) => Word::Test,
        _ => Word::Other,
    }
}

/// Whether a call of this name defines a test, or a group of tests.
pub fn is_test(name: &[u8]) -> bool {
    matches!(
        name,
        b"describe"
            | b"it"
            | b"test"
            | b"context"
            | b"suite"
            | b"specify"
            | b"group"
            | b"scenario"
            | b"feature"
            | b"property"
            | b"testWidgets"
            | b"xit"
            | b"xdescribe"
            | b"fit"
            | b"fdescribe"
            | b"bench"
            | b"TEST_CASE"
    )
}

/// Whether a call of this name, with a function as its argument, may well return a function. So do `memo`, `debounce` and
/// `React.forwardRef`, but not `items.map`.
pub fn may_wrap(callee: &[u8]) -> bool {
    let is_value = |name: &[u8]| {
        matches!(name, b"setTimeout" | b"setInterval" | b"setImmediate" | b"requestAnimationFrame" | b"computed")
            || (name.starts_with(b"use") && !name.ends_with(b"Callback") && !name.ends_with(b"Event"))
    };
    match callee.split(|&byte| byte == b'.').collect::<Vec<_>>()[..] {
        [name] | [b"React" | b"_" | b"vi" | b"jest" | b"Effect", name] => !is_value(name),
        _ => false,
    }
}
