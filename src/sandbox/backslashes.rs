//! Tells the separators from the escapes in a glob on Windows, where a backslash can be either.
//!
//! One before a letter, a digit, `_`, `*` or `?` is a separator: the first three need no escape, and no name there
//! holds the others. One before other text escapes it, unless the glob uses backslashes as separators.

/// What `glob` may mean on Windows, the likeliest first. Each reading is as long as `glob`.
pub fn windows_readings(glob: &str) -> Vec<String> {
    let bytes = glob.as_bytes();
    let has_separator = glob.contains(r"**\") || (0..bytes.len()).any(|at| is_surely_separator(bytes, at));
    if !has_separator && (glob.contains('/') || !glob.contains('\\')) {
        return vec![glob.to_owned()];
    }
    let mut slashed = String::with_capacity(glob.len());
    for (at, c) in glob.char_indices() {
        let starts_name = slashed.is_empty() || slashed.ends_with('/');
        let parts =
            c == '\\' && (is_surely_separator(bytes, at) || !(starts_name || escapes_bracket(&bytes[at + 1..])));
        slashed.push(if parts { '/' } else { c });
    }
    // Nothing tells `src\.env` from `notes\.txt`.
    if has_separator || slashed == glob { vec![slashed] } else { vec![slashed, glob.to_owned()] }
}

fn is_surely_separator(glob: &[u8], at: usize) -> bool {
    glob[at] == b'\\'
        && !glob[..at].ends_with(b"/")
        && glob.get(at + 1).is_none_or(|next| next.is_ascii_alphanumeric() || b"_*?\\".contains(next))
}

/// Whether `rest`, which follows a backslash, starts with a closing bracket, or with an opening one whose partner is
/// escaped too.
fn escapes_bracket(rest: &[u8]) -> bool {
    /// No name is longer, and the bound keeps a huge glob from taking quadratic time.
    const NAME_BYTES: usize = 1024;
    let closer = match rest.first() {
        Some(b'[') => b']',
        Some(b'{') => b'}',
        Some(b'(') => b')',
        other => return matches!(other, Some(b']' | b'}' | b')' | b',')),
    };
    rest.iter().take(NAME_BYTES).position(|&byte| byte == closer).is_some_and(|end| rest[end - 1] == b'\\')
}

#[cfg(test)]
mod tests {
    use super::windows_readings;

    #[test]
    fn separators_become_slashes() {
        for (glob, meant) in [
            (r"src\**\*.ts", "src/**/*.ts"),
            (r"**\.env", "**/.env"),
            (r"src\{a,b}\*.ts", "src/{a,b}/*.ts"),
            (r"app\[id]\page.tsx", "app/[id]/page.tsx"),
            (r"app\\[id\]\*", r"app/\[id\]/*"),
            (r"node_modules\@types\", "node_modules/@types/"),
            (r"\\server\share\*", "//server/share/*"),
        ] {
            assert_eq!(windows_readings(glob), [meant]);
        }
    }

    #[test]
    fn escapes_stay() {
        for glob in [r"app/\[id\]/*", r"\[id]", r"copy\(1\).txt", r"**/a\-b\.ts", r"\!a"] {
            assert_eq!(windows_readings(glob), [glob]);
        }
    }

    #[test]
    fn a_backslash_that_could_be_either_is_both() {
        assert_eq!(windows_readings(r"src\.env"), ["src/.env", r"src\.env"]);
    }
}
