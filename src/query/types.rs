//! The `type` option.

use std::sync::LazyLock;

use ignore::types::{FileTypeDef, TypesBuilder};

use crate::error::{Code, Error, Result, quote};

static KNOWN: LazyLock<Vec<FileTypeDef>> = LazyLock::new(|| TypesBuilder::new().add_defaults().definitions());

/// The globs for the names of files of this type: ripgrep's, or else those of a bare extension.
pub fn globs(name: &str) -> Result<Vec<String>> {
    if let Some(known) = KNOWN.iter().find(|known| known.name() == name) {
        return Ok(known.globs().to_vec());
    }
    let extension = name.strip_prefix('.').unwrap_or(name);
    if extension.is_empty() || !extension.chars().all(|c| c.is_alphanumeric() || "._+-~#".contains(c)) {
        let message = format!("type must be a file type such as \"py\" or an extension, not {}", quote(name));
        return Err(Error::new(Code::InvalidArgument, message).about("type"));
    }
    Ok(vec![format!("*.{extension}")])
}
