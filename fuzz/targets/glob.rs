//! Globs and ignore rules. Nothing panics, errors point into the glob, a path matches its own escaped spelling, and
//! `globset` agrees where the two have the same rules.
#![no_main]

use globgrep::internals::{Anchor, Dialect, Glob, GlobSet, Name, Rules, State, expand};
use globgrep_fuzz::Case;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(case) = Case::parse(input).filter(|case| is_clean(case.subject)) {
        check(&case);
    }
});

fn check(&Case { options, pattern, subject: path }: &Case) {
    let (directory, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    for dialect in [Dialect::Git, Dialect::Ripgrep] {
        Rules::parse(pattern.as_bytes(), dialect)
            .ignores([b"", directory.as_bytes()], &Name::new(name.as_bytes(), false));
    }

    let escape = |c: char| (c.is_ascii_punctuation() && !"./".contains(c)).then_some('\\').into_iter().chain([c]);
    let escaped = expand(&path.chars().flat_map(escape).collect::<String>()).unwrap();
    assert!(matches(&escaped[0], path, options.ignore_case), "the path does not match its own spelling");

    if !name.contains(['*', '?', '[', '\\', '{', '}', '(', ')', '|']) {
        check_forms(name, options.ignore_case);
    }

    match expand(pattern) {
        Err((position, _)) => assert!(position <= pattern.encode_utf16().count()),
        Ok(alternatives) => {
            for glob in alternatives.iter().take(20) {
                let ours = matches(glob, path, options.ignore_case);
                assert_ne!(oracle(glob, path, options.ignore_case), Some(!ours), "globset disagrees on {glob:?}");
            }
        }
    }
}

/// What each form means for a plain `name`, and that it matches its own spelling.
fn check_forms(name: &str, ignore_case: bool) {
    let finds = |glob: &str, path| expand(glob).map(|all| all.iter().any(|each| matches(each, path, ignore_case)));
    for (opener, expected) in [("?(", true), ("*(", true), ("+(", true), ("(|", true), ("!(", false), ("!(|", false)] {
        let glob = format!("{opener}{name})");
        assert_ne!(finds(&glob, name), Ok(!expected), "{glob:?} has the wrong meaning");
        let is_spelled = expand(&glob).map_or(true, |all| all.iter().any(|each| matches(each, &glob, ignore_case)));
        assert!(is_spelled, "{glob:?} does not match its own spelling");
    }
}

fn is_clean(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|name| !matches!(name, "" | "." | ".."))
}

fn matches(glob: &str, path: &str, ignore_case: bool) -> bool {
    let (mut set, mut state) = (GlobSet::new(ignore_case), State::default());
    set.add(Anchor::Root, Glob::parse(glob, ignore_case), false);
    set.begin(&mut state, Anchor::Root);
    let mut names = path.split('/').map(str::as_bytes);
    let file = names.next_back().unwrap();
    let state = names.fold(state, |state, name| set.enter(&state, name, false).inside);
    let matches = set.matches_file(&state, file, false);
    assert!(!matches || set.endings(&state).allow(file[file.len() - 1]), "its ending rules out a match");
    matches
}

/// `globset` works on bytes, and has other rules for brackets, braces and an escaped slash. A NUL marks an
/// extglob, which it lacks.
fn oracle(glob: &str, path: &str, ignore_case: bool) -> Option<bool> {
    let is_shared = glob.is_ascii() && path.is_ascii() && is_clean(glob) && !glob.contains(['[', '{', '}', '\\', '\0']);
    let mut builder = globset::GlobBuilder::new(Some(glob).filter(|_| is_shared)?);
    Some(builder.literal_separator(true).case_insensitive(ignore_case).build().ok()?.compile_matcher().is_match(path))
}
