//! What the finder has to know of a family of languages: its comments, its strings, and how a definition starts and ends.

/// A string or a comment that may span lines.
pub struct Span {
    pub open: &'static str,
    pub close: &'static str,
    /// A backslash hides the next byte.
    pub has_escapes: bool,
}

/// Whether a function can be defined without a keyword, as in `int total(void) {`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signatures {
    /// Such a line is a call with a block.
    Never,
    /// Inside a function it needs a type, since a macro or a builder can look the same.
    TypedIfLocal,
    Anywhere,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndKeyword {
    Never,
    Optional,
    /// Every function is closed by `end`.
    Required,
}

pub struct Syntax {
    pub line_comments: &'static [&'static str],
    pub block_comments: &'static [Span],
    pub nests_comments: bool,
    /// Each opens a string that ends with its line at the latest. If `'` is not one, it can still quote one character.
    pub quotes: &'static str,
    /// The longest opening comes first.
    pub long_strings: &'static [Span],
    pub has_heredocs: bool,
    pub has_regexes: bool,
    /// Round brackets need not pair up, as in the patterns of a shell's `case`.
    pub has_lone_parentheses: bool,
    /// What a name may hold besides letters, digits, `_` and `$`.
    pub name_marks: &'static str,
    pub signatures: Signatures,
    pub end_keyword: EndKeyword,
    /// The words that define something here, beyond those that do so in most languages.
    pub keywords: &'static [&'static str],
    /// The text may not be code at all, so only a definition with a body counts.
    pub needs_bodies: bool,
}

const fn raw(open: &'static str, close: &'static str) -> Span {
    Span { open, close, has_escapes: false }
}

const fn escaped(quote: &'static str) -> Span {
    Span { open: quote, close: quote, has_escapes: true }
}

const TRIPLE: &str = "\"\"\"";
const TRIPLES: &[Span] = &[escaped(TRIPLE), escaped("'''")];

pub const PLAIN: Syntax = Syntax {
    line_comments: &[],
    block_comments: &[],
    nests_comments: false,
    quotes: "\"",
    long_strings: &[],
    has_heredocs: false,
    has_regexes: false,
    has_lone_parentheses: false,
    name_marks: "",
    signatures: Signatures::Never,
    end_keyword: EndKeyword::Never,
    keywords: &[],
    needs_bodies: false,
};

const SLASHES: Syntax = Syntax { line_comments: &["//"], block_comments: &[raw("/*", "*/")], ..PLAIN };
pub const HASHES: Syntax = Syntax { line_comments: &["#"], quotes: "\"'", ..PLAIN };

pub const C: Syntax = Syntax { long_strings: &[raw("R\"(", ")\"")], signatures: Signatures::TypedIfLocal, ..SLASHES };
pub const JAVA: Syntax = Syntax { long_strings: &[escaped(TRIPLE), raw("@\"", "\"")], ..C };
pub const DART: Syntax = Syntax { quotes: "\"'", long_strings: TRIPLES, keywords: &["mixin", "extension"], ..C };
pub const SCRIPT: Syntax = Syntax {
    quotes: "\"'",
    long_strings: &[escaped("`")],
    has_regexes: true,
    name_marks: "#",
    signatures: Signatures::Anywhere,
    ..SLASHES
};
pub const GO: Syntax = Syntax { long_strings: &[raw("`", "`")], keywords: &["contract", "library", "proc"], ..SLASHES };
pub const RUST: Syntax = Syntax {
    nests_comments: true,
    quotes: "",
    long_strings: &[raw("##\"", "\"##"), raw("#\"", "\"#"), escaped("\"")],
    name_marks: "!",
    keywords: &["macro_rules!"],
    ..SLASHES
};
pub const KOTLIN: Syntax = Syntax {
    nests_comments: true,
    quotes: "\"`",
    long_strings: &[raw(TRIPLE, TRIPLE)],
    end_keyword: EndKeyword::Optional,
    keywords: &["object", "constructor", "init"],
    ..SLASHES
};
pub const SWIFT: Syntax = Syntax {
    nests_comments: true,
    quotes: "\"`",
    long_strings: &[raw("#\"\"\"", "\"\"\"#"), escaped(TRIPLE), raw("#\"", "\"#")],
    keywords: &["protocol", "extension", "actor", "init", "deinit", "subscript"],
    ..SLASHES
};
pub const PHP: Syntax = Syntax { line_comments: &["//", "# "], quotes: "\"'", has_heredocs: true, ..SLASHES };

pub const PYTHON: Syntax = Syntax { long_strings: TRIPLES, keywords: &["proc"], ..HASHES };
pub const RUBY: Syntax = Syntax {
    block_comments: &[raw("=begin", "\n=end")],
    has_heredocs: true,
    has_regexes: true,
    name_marks: "?!",
    end_keyword: EndKeyword::Required,
    ..HASHES
};
pub const ELIXIR: Syntax = Syntax {
    long_strings: TRIPLES,
    name_marks: "?!",
    end_keyword: EndKeyword::Required,
    keywords: &["macro"],
    ..HASHES
};
pub const SHELL: Syntax = Syntax {
    has_heredocs: true,
    has_lone_parentheses: true,
    name_marks: "-:.",
    signatures: Signatures::Anywhere,
    end_keyword: EndKeyword::Optional,
    ..HASHES
};
pub const POWERSHELL: Syntax = Syntax {
    block_comments: &[raw("<#", "#>")],
    long_strings: &[raw("@\"", "\n\"@"), raw("@'", "\n'@")],
    name_marks: "-",
    keywords: &["Function"],
    ..HASHES
};
pub const PERL: Syntax = Syntax {
    block_comments: &[raw("=head", "\n=cut"), raw("=pod", "\n=cut")],
    has_heredocs: true,
    has_regexes: true,
    keywords: &["sub", "proc"],
    ..HASHES
};
pub const LUA: Syntax = Syntax {
    line_comments: &["--"],
    block_comments: &[raw("--[[", "]]"), raw("--[=[", "]=]"), raw("--[==[", "]==]")],
    long_strings: &[raw("[[", "]]"), raw("[=[", "]=]"), raw("[==[", "]==]"), raw("[===[", "]===]")],
    end_keyword: EndKeyword::Required,
    ..HASHES
};
pub const LISP: Syntax =
    Syntax { line_comments: &[";"], quotes: "", long_strings: &[escaped("\"")], name_marks: "-?!*<>/", ..PLAIN };
pub const UNKNOWN: Syntax = Syntax {
    line_comments: &["//", "# ", "-- "],
    signatures: Signatures::TypedIfLocal,
    end_keyword: EndKeyword::Optional,
    keywords: &["sub", "proc", "procedure", "subroutine"],
    needs_bodies: true,
    ..SLASHES
};

pub const SQL: Syntax = Syntax {
    line_comments: &["--"],
    quotes: "\"`",
    long_strings: &[
        raw("$$", "$$"),
        raw("$body$", "$body$"),
        raw("$BODY$", "$BODY$"),
        raw("$function$", "$function$"),
        raw("'", "'"),
    ],
    ..SLASHES
};
pub const JSON: Syntax = Syntax { quotes: "\"'", ..SLASHES };
pub const CSS: Syntax = JSON;
pub const INI: Syntax = Syntax { line_comments: &["#", ";"], quotes: "", has_lone_parentheses: true, ..PLAIN };
pub const TERRAFORM: Syntax = Syntax { line_comments: &["#", "//"], has_heredocs: true, ..SLASHES };
pub const SCHEMA: Syntax = Syntax { long_strings: TRIPLES, has_heredocs: false, ..TERRAFORM };
