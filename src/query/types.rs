//! The `type` option: ripgrep's file types, the other names that they go by, and bare extensions.

use std::sync::LazyLock;

use ignore::types::{FileTypeDef, TypesBuilder};

use crate::error::{Code, Error, Result, quote};

static KNOWN: LazyLock<Vec<FileTypeDef>> = LazyLock::new(|| TypesBuilder::new().add_defaults().definitions());

/// Each of these types of ripgrep's, and its other usual names.
const ALIASES: &[(&str, &[&str])] = &[
    ("asm", &["assembly", "assembler"]),
    ("bazel", &["starlark"]),
    ("coffeescript", &["coffee-script"]),
    ("cpp", &["c++", "cplusplus"]),
    ("csharp", &["c#", "c-sharp"]),
    ("docker", &["dockerfile"]),
    ("container", &["containerfile"]),
    ("dockercompose", &["docker-compose"]),
    ("elisp", &["emacs-lisp", "emacslisp"]),
    ("fsharp", &["f#", "f-sharp"]),
    ("go", &["golang"]),
    ("hbs", &["handlebars"]),
    ("jinja", &["jinja2"]),
    ("js", &["javascript", "ecmascript", "node", "nodejs", "node.js", "javascriptreact"]),
    ("jupyter", &["notebook"]),
    ("lisp", &["common-lisp", "commonlisp"]),
    ("make", &["makefile", "gnumakefile"]),
    ("objc", &["objective-c", "objectivec", "obj-c"]),
    ("objcpp", &["objective-c++", "objective-cpp", "objc++"]),
    ("py", &["python2", "python3"]),
    ("rst", &["restructuredtext"]),
    ("sh", &["bash", "shell", "shellscript", "shell-script"]),
    ("sv", &["systemverilog"]),
    ("tex", &["latex"]),
    ("tf", &["terraform"]),
    ("ts", &["typescriptreact"]),
    ("txt", &["text", "plaintext"]),
    ("vb", &["visualbasic", "visual-basic", "vb.net"]),
    ("vim", &["viml"]),
    ("yaml", &["yml"]),
];

/// The globs for the names of files of this type. A name that is not exactly ripgrep's is an extension too, so `C`
/// finds `a.C` besides `a.c`.
pub fn globs(name: &str) -> Result<Vec<String>> {
    if let Some(known) = KNOWN.iter().find(|known| known.name() == name) {
        return Ok(known.globs().to_vec());
    }
    let extension = name.strip_prefix('.').unwrap_or(name);
    if extension.is_empty() || !extension.chars().all(|c| c.is_alphanumeric() || "._+-~#".contains(c)) {
        let message = format!("type must be a file type such as \"py\" or an extension, not {}", quote(name));
        return Err(Error::new(Code::InvalidArgument, message).about("type"));
    }
    let lower = name.to_lowercase();
    let meant = ALIASES.iter().find(|(_, aliases)| aliases.contains(&&*lower)).map_or(&*lower, |(known, _)| known);
    // As in ripgrep, `all` is every type that has a name.
    let types = KNOWN.iter().filter(|known| meant == "all" || known.name() == meant);
    let mut globs: Vec<_> = types.flat_map(FileTypeDef::globs).cloned().collect();
    globs.extend([format!("*.{extension}"), format!("*.{}", extension.to_lowercase())]);
    globs.sort_unstable();
    globs.dedup();
    Ok(globs)
}

#[cfg(test)]
mod tests {
    use super::{ALIASES, KNOWN};

    #[test]
    fn each_alias_is_a_new_name_for_a_known_type() {
        let is_known = |name: &str| KNOWN.iter().any(|known| known.name() == name);
        for (name, aliases) in ALIASES {
            assert!(is_known(name) && !aliases.iter().any(|alias| is_known(alias)), "{name}");
        }
    }
}
