//! The table of languages: how each one's files are known, how they are laid out, and which grammar reads them, if any.

use std::collections::HashMap;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::layout::syntax::{self, Syntax};
use Form::{Blocks, Code, Component, Json, Keys, Markdown, Prose, Sql, Tables, Xml};

/// What gives a file its structure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Words that start a definition, brackets and indentation.
    Code,
    /// Code in `<script>` elements, or in front matter.
    Component,
    Markdown,
    /// Keys and indentation, as in YAML.
    Keys,
    Json,
    /// Names in square brackets, as in TOML.
    Tables,
    /// Whatever stands before a brace, as in CSS.
    Blocks,
    Xml,
    Sql,
    /// Nothing. A sentence must not be taken for a definition.
    Prose,
}

pub struct Language {
    /// A grammar of this name reads it.
    pub name: &'static str,
    /// The endings of its files, or whole names without a dot, in lower case.
    endings: &'static str,
    /// What the `#!` line of a script names, without a version.
    interpreters: &'static str,
    pub(super) form: Form,
    pub(super) syntax: &'static Syntax,
}

const fn row(
    name: &'static str,
    endings: &'static str,
    interpreters: &'static str,
    form: Form,
    syntax: &'static Syntax,
) -> Language {
    Language { name, endings, interpreters, form, syntax }
}

/// The last row serves every file that no other does.
#[rustfmt::skip]
pub(super) static LANGUAGES: [Language; 39] = [
    row("typescript", "ts mts cts", "deno bun tsx ts-node", Code, &syntax::SCRIPT),
    row("tsx", "tsx", "", Code, &syntax::SCRIPT),
    row("javascript", "js mjs cjs jsx", "node nodejs zx", Code, &syntax::SCRIPT),
    row("python", "py pyi pyw bzl bazel star sconstruct sconscript", "python pypy uv", Code, &syntax::PYTHON),
    row("go", "go", "", Code, &syntax::GO),
    row("rust", "rs", "", Code, &syntax::RUST),
    row("java", "java", "", Code, &syntax::JAVA),
    row("c", "c", "", Code, &syntax::C),
    row("cpp", "h cc cpp cxx c++ hh hpp hxx h++ inl ipp cu cuh ino", "", Code, &syntax::C),
    row("csharp", "cs", "", Code, &syntax::JAVA),
    row("ruby", "rb rake gemspec ru gemfile rakefile podfile fastfile", "ruby", Code, &syntax::RUBY),
    row("php", "php phtml", "php", Code, &syntax::PHP),
    row("markdown", "md markdown mdx", "", Markdown, &syntax::PLAIN),
    row("component", "vue svelte astro", "", Component, &syntax::SCRIPT),
    row("kotlin", "kt kts", "kotlin", Code, &syntax::KOTLIN),
    row("swift", "swift", "swift", Code, &syntax::SWIFT),
    row("scala", "scala sc sbt", "scala", Code, &syntax::KOTLIN),
    row("zig", "zig v odin sol gleam hs ml mli fs erl elm jq", "", Code, &syntax::GO),
    row("dart", "dart groovy gradle jenkinsfile", "dart groovy", Code, &syntax::DART),
    row("c-like", "m mm d vala glsl hlsl metal cl", "", Code, &syntax::C),
    row("lua", "lua luau", "lua luajit resty", Code, &syntax::LUA),
    row("elixir", "ex exs jl cr", "elixir julia crystal", Code, &syntax::ELIXIR),
    row("shell", "sh bash zsh ksh bats fish bashrc zshrc", "sh bash zsh ksh dash ash bats fish", Code, &syntax::SHELL),
    row("powershell", "ps1 psm1", "pwsh", Code, &syntax::POWERSHELL),
    row("perl", "pl pm t r awk tcl", "perl Rscript awk gawk", Code, &syntax::PERL),
    row("nim", "nim gd mojo pyx coffee", "", Code, &syntax::PYTHON),
    row("lisp", "clj cljs cljc el lisp scm rkt fnl", "", Code, &syntax::LISP),
    row("sql", "sql psql ddl", "", Sql, &syntax::SQL),
    row("yaml", "yml yaml", "", Keys, &syntax::HASHES),
    row("make", "mk mak makefile gnumakefile justfile", "make", Keys, &syntax::HASHES),
    row("json", "json jsonc json5 ipynb webmanifest avsc", "", Json, &syntax::JSON),
    row("toml", "toml pipfile", "", Tables, &syntax::PYTHON),
    row("ini", "ini cfg editorconfig gitconfig gitmodules service desktop", "", Tables, &syntax::INI),
    row("css", "css scss less pcss dts dtsi", "", Blocks, &syntax::CSS),
    row("terraform", "tf tfvars hcl conf nix", "", Blocks, &syntax::TERRAFORM),
    row("schema", "proto graphql gql prisma thrift", "", Blocks, &syntax::SCHEMA),
    row("xml", "xml html htm xhtml svg xsd xsl xslt plist xaml csproj props targets resx storyboard", "", Xml, &syntax::PLAIN),
    row("prose", "txt text rst adoc tex log csv tsv ndjson jsonl lock sum map po patch diff snap", "", Prose, &syntax::PLAIN),
    row("unknown", "", "", Code, &syntax::UNKNOWN),
];

static BY_ENDING: LazyLock<HashMap<&[u8], &Language>> = LazyLock::new(|| {
    let endings = |language: &'static Language| {
        language.endings.split_whitespace().map(move |ending| (ending.as_bytes(), language))
    };
    LANGUAGES.iter().flat_map(endings).collect()
});

impl Language {
    /// Whether it is known to be a programming language.
    pub fn is_code(&self) -> bool {
        matches!(self.form, Code | Component | Sql) && !self.syntax.needs_bodies
    }

    /// `start` is the start of the file's text.
    pub fn of(file_name: &[u8], start: &[u8]) -> &'static Self {
        let ending = file_name.rsplit(|&byte| byte == b'.').next().unwrap_or_default().to_ascii_lowercase();
        let by_interpreter = || {
            let interpreter = interpreter(start)?;
            LANGUAGES
                .iter()
                .find(|language| language.interpreters.split_whitespace().any(|known| known.as_bytes() == interpreter))
        };
        let by_ending = BY_ENDING.get(ending.as_slice()).copied();
        // A script may well be called `log` or `diff`.
        let known =
            if file_name.contains(&b'.') { by_ending.or_else(by_interpreter) } else { by_interpreter().or(by_ending) };
        known.unwrap_or(&LANGUAGES[LANGUAGES.len() - 1])
    }
}

/// `python` for `#!/usr/bin/env -S python3.12 -u`.
fn interpreter(start: &[u8]) -> Option<&[u8]> {
    let line = start[..start.len().min(256)].strip_prefix(b"#!")?.lines().next()?;
    let mut programs = line.split(u8::is_ascii_whitespace).filter_map(|word| word.rsplit(|&byte| byte == b'/').next());
    let program = programs.find(|word| !matches!(*word, [] | b"env" | [b'-', ..]) && !word.contains(&b'='))?;
    Some(&program[..=program.rfind_not_byteset("0123456789.")?])
}
