//! Every flag of ripgrep 15, and what it does here.

use bstr::ByteVec;
use grep_printer::ColorError;

use super::flags::{Binary, Case, Flags, Info, Mode, PatternSource, RegexEngine, TypeChange, choice, number, size};
use crate::pattern::Whole;
use Action::{Parsed, Refused, Set, Switch, Text};

pub enum Action {
    Set(fn(&mut Flags)),
    /// The last of its names turns it off.
    Switch(fn(&mut Flags, bool)),
    Text(fn(&mut Flags, String)),
    Parsed(fn(&mut Flags, &str) -> Result<(), String>),
    /// With the reason.
    Refused(&'static str),
}

const COLORS: &[(&str, Option<bool>)] =
    &[("never", Some(false)), ("auto", None), ("always", Some(true)), ("ansi", Some(true))];
const ENGINES: &[(&str, RegexEngine)] =
    &[("default", RegexEngine::Linear), ("pcre2", RegexEngine::Perl), ("auto", RegexEngine::Either)];

#[rustfmt::skip]
pub const FLAGS: &[(&str, Action)] = &[
    // What to print
    ("-c --count", Set(|f| f.mode = Mode::Count)),
    ("--count-matches", Set(|f| f.mode = Mode::CountMatches)),
    ("-l --files-with-matches", Set(|f| f.mode = Mode::FilesWithMatches)),
    ("--files-without-match", Set(|f| f.mode = Mode::FilesWithoutMatch)),
    ("--json --no-json", Switch(Flags::set_json)),
    ("--files", Set(|f| f.mode = Mode::Files)),
    ("--type-list", Set(|f| f.mode = Mode::Types)),
    ("-h --help", Set(|f| f.info = Some(Info::Help))),
    ("-V --version", Set(|f| f.info = Some(Info::Version))),

    // Patterns
    ("-e --regexp", Text(|f, text| f.patterns.push(PatternSource::Text(text)))),
    ("-f --file", Text(|f, path| f.patterns.push(PatternSource::File(path)))),
    ("-s --case-sensitive", Set(|f| f.case = Case::Sensitive)),
    ("-i --ignore-case", Set(|f| f.case = Case::Insensitive)),
    ("-S --smart-case", Set(|f| f.case = Case::Smart)),
    ("-w --word-regexp", Set(|f| f.whole = Some(Whole::Word))),
    ("-x --line-regexp", Set(|f| f.whole = Some(Whole::Line))),
    ("-F --fixed-strings --no-fixed-strings", Switch(|f, on| f.fixed_strings = on)),
    ("-U --multiline --no-multiline", Switch(|f, on| (f.multiline, f.stop_on_nonmatch) = (on, f.stop_on_nonmatch && !on))),
    ("--multiline-dotall --no-multiline-dotall", Switch(|f, on| f.multiline_dotall = on)),
    ("--no-unicode --unicode", Switch(|f, on| f.no_unicode = on)),
    ("--no-pcre2-unicode --pcre2-unicode", Switch(|f, on| f.no_unicode = on)),
    ("--engine", Parsed(|f, text| choice(text, ENGINES).map(|engine| f.engine = engine))),
    ("-P --pcre2 --no-pcre2", Switch(|f, on| f.engine = if on { RegexEngine::Perl } else { RegexEngine::Linear })),
    ("--auto-hybrid-regex --no-auto-hybrid-regex", Switch(|f, on| f.engine = if on { RegexEngine::Either } else { RegexEngine::Linear })),
    ("--regex-size-limit", Parsed(|f, text| size(text).map(|bytes| f.regex_size_limit = Some(bytes)))),

    // How a file is searched
    ("--binary --no-binary", Switch(|f, on| f.binary = if on { Binary::Report } else { Binary::Skip })),
    ("-a --text --no-text", Switch(|f, on| f.binary = if on { Binary::AsText } else { Binary::Skip })),
    ("--crlf --no-crlf", Switch(|f, on| (f.crlf, f.null_data) = (on, f.null_data && !on))),
    ("--null-data", Set(|f| (f.crlf, f.null_data) = (false, true))),
    ("-E --encoding", Parsed(Flags::set_encoding)),
    ("--no-encoding", Set(|f| (f.encoding, f.keeps_bom) = (None, false))),
    ("--mmap --no-mmap", Switch(|f, on| f.mmap = Some(on))),
    ("-v --invert-match --no-invert-match", Switch(|f, on| f.invert_match = on)),
    ("-m --max-count", Parsed(|f, text| number(text).map(|count| f.max_count = Some(count)))),
    ("--stop-on-nonmatch", Set(|f| (f.stop_on_nonmatch, f.multiline) = (true, false))),
    ("-A --after-context", Parsed(|f, text| number(text).map(|lines| (f.after, f.passthru) = (Some(lines), false)))),
    ("-B --before-context", Parsed(|f, text| number(text).map(|lines| (f.before, f.passthru) = (Some(lines), false)))),
    ("-C --context", Parsed(|f, text| number(text).map(|lines| (f.context, f.passthru) = (lines, false)))),
    ("--passthru --passthrough", Set(|f| (f.passthru, f.before, f.after, f.context) = (true, None, None, 0))),

    // Which files
    ("-g --glob", Text(|f, glob| f.globs.push(glob))),
    ("--iglob", Text(|f, glob| f.iglobs.push(glob))),
    ("--glob-case-insensitive --no-glob-case-insensitive", Switch(|f, on| f.glob_case_insensitive = on)),
    ("-t --type", Text(|f, name| f.types.push(TypeChange::Select(name)))),
    ("-T --type-not", Text(|f, name| f.types.push(TypeChange::Negate(name)))),
    ("--type-add", Text(|f, definition| f.types.push(TypeChange::Add(definition)))),
    ("--type-clear", Text(|f, name| f.types.push(TypeChange::Clear(name)))),
    ("-. --hidden --no-hidden", Switch(|f, on| f.hidden = on)),
    ("-L --follow --no-follow", Switch(|f, on| f.follow = on)),
    ("-d --max-depth --maxdepth", Parsed(|f, text| number(text).map(|depth| f.max_depth = Some(depth)))),
    ("--max-filesize", Parsed(|f, text| size(text).map(|bytes| f.max_filesize = Some(bytes)))),
    ("--one-file-system --no-one-file-system", Switch(|f, on| f.one_file_system = on)),
    ("--ignore-file", Text(|f, path| f.ignore_files.push(path))),
    ("--ignore-file-case-insensitive --no-ignore-file-case-insensitive", Switch(|f, on| f.ignore_file_case_insensitive = on)),
    ("--no-ignore --ignore", Switch(Flags::set_no_ignore)),
    ("--no-ignore-dot --ignore-dot", Switch(|f, on| f.no_ignore_dot = on)),
    ("--no-ignore-exclude --ignore-exclude", Switch(|f, on| f.no_ignore_exclude = on)),
    ("--no-ignore-files --ignore-files", Switch(|f, on| f.no_ignore_files = on)),
    ("--no-ignore-global --ignore-global", Switch(|f, on| f.no_ignore_global = on)),
    ("--no-ignore-parent --ignore-parent", Switch(|f, on| f.no_ignore_parent = on)),
    ("--no-ignore-vcs --ignore-vcs", Switch(|f, on| f.no_ignore_vcs = on)),
    ("--no-require-git --require-git", Switch(|f, on| f.no_require_git = on)),
    ("-u --unrestricted", Set(Flags::loosen)),
    ("--sort", Parsed(|f, key| f.set_sort(key, false))),
    ("--sortr", Parsed(|f, key| f.set_sort(key, true))),
    ("--sort-files --no-sort-files", Set(|f| f.sort = None)),

    // How it is printed
    ("-b --byte-offset --no-byte-offset", Switch(|f, on| f.byte_offset = on)),
    ("--color", Parsed(|f, text| choice(text, COLORS).map(|color| f.color = color))),
    ("--colors", Parsed(|f, text| text.parse().map(|spec| f.colors.push(spec)).map_err(|error: ColorError| error.to_string()))),
    ("--column --no-column", Switch(|f, on| f.column = Some(on))),
    ("--heading --no-heading", Switch(|f, on| f.heading = Some(on))),
    ("-n --line-number", Set(|f| f.line_number = Some(true))),
    ("-N --no-line-number", Set(|f| f.line_number = Some(false))),
    ("-H --with-filename", Set(|f| f.with_filename = Some(true))),
    ("-I --no-filename", Set(|f| f.with_filename = Some(false))),
    ("-p --pretty", Set(|f| (f.color, f.heading, f.line_number) = (Some(true), Some(true), Some(true)))),
    ("--context-separator", Text(|f, text| f.context_separator = Some(Vec::unescape_bytes(text)))),
    ("--no-context-separator", Set(|f| f.context_separator = None)),
    ("--field-context-separator", Text(|f, text| f.field_context_separator = Vec::unescape_bytes(text))),
    ("--field-match-separator", Text(|f, text| f.field_match_separator = Vec::unescape_bytes(text))),
    ("--path-separator", Parsed(Flags::set_path_separator)),
    ("--include-zero --no-include-zero", Switch(|f, on| f.include_zero = on)),
    ("-M --max-columns", Parsed(|f, text| number(text).map(|columns| f.max_columns = columns))),
    ("--max-columns-preview --no-max-columns-preview", Switch(|f, on| f.max_columns_preview = on)),
    ("-0 --null", Set(|f| f.null = true)),
    ("-o --only-matching", Set(|f| f.only_matching = true)),
    ("-q --quiet", Set(|f| f.quiet = true)),
    ("-r --replace", Text(|f, text| f.replace = Some(text))),
    ("--stats --no-stats", Switch(|f, on| f.stats = on)),
    ("--trim --no-trim", Switch(|f, on| f.trim = on)),
    ("--vimgrep", Set(|f| f.vimgrep = true)),
    ("--no-messages --messages", Switch(|f, on| f.no_messages = on)),
    ("--no-ignore-messages --ignore-messages", Switch(|f, on| f.no_ignore_messages = on)),

    // These cannot change the output.
    ("--no-config --no-pre --no-search-zip", Set(|_| {})),
    ("--line-buffered --no-line-buffered --block-buffered --no-block-buffered", Set(|_| {})),
    ("-j --threads", Parsed(|_, text| number::<usize>(text).map(drop))),
    ("--hyperlink-format", Parsed(|_, text| no_hyperlinks(text))),
    ("--dfa-size-limit", Parsed(|_, text| size(text).map(drop))),

    ("--pre --pre-glob -z --search-zip --hostname-bin", Refused("it starts no programs")),
    ("--debug --trace", Refused("it keeps no log")),
    ("--generate", Refused("it has no manual page or completions")),
    ("--pcre2-version", Refused("-P runs on an engine of its own")),
];

fn no_hyperlinks(format: &str) -> Result<(), String> {
    if matches!(format, "" | "none") { Ok(()) } else { Err("globgrep does not support hyperlinks".to_owned()) }
}

pub fn help() -> String {
    let line = |(names, action): &(&str, Action)| match action {
        Set(_) | Switch(_) => Some(format!("  {names}\n")),
        Text(_) | Parsed(_) => Some(format!("  {names} VALUE\n")),
        Refused(_) => None,
    };
    let flags: String = FLAGS.iter().filter_map(line).collect();
    format!("Usage: globgrep rg [FLAGS] PATTERN [PATH...]\n\nThese flags mean what they do in ripgrep 15:\n{flags}")
}
