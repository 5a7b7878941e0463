//! What a command line itself says about which files count: its globs, its types and its ignore files.

use std::path::Path;
use std::sync::Arc;

use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

use super::flags::{Flags, Mode, TypeChange};
use crate::ignore::ripgrep::IgnoreFile;
use crate::ignore::{Chain, Origin, Rank, RuleSet, fingerprint};
use crate::platform;
use crate::sandbox::{Barrier, PathResolver, Sandbox};

pub struct Filters {
    globs: Override,
    pub types: Types,
    sees_hidden: bool,
    /// The rules of `--ignore-file`.
    pub chain: Chain,
    /// What is wrong with those files.
    pub faults: Vec<String>,
    /// Of everything here but `chain`.
    pub fingerprint: u64,
}

impl Filters {
    pub fn new(flags: &Flags, resolver: &PathResolver, sandbox: &Sandbox) -> Result<Self, String> {
        let invalid = |error: ignore::Error| error.to_string();
        let globs = (&flags.globs, &flags.iglobs, flags.glob_case_insensitive);
        let mut filters = Self {
            types: types(flags).map_err(invalid)?,
            globs: overrides(flags, &resolver.cwd).map_err(invalid)?,
            sees_hidden: flags.hidden,
            chain: Chain::default(),
            faults: Vec::new(),
            fingerprint: fingerprint((globs, &flags.types, flags.hidden, &resolver.cwd)),
        };
        for path in flags.ignore_files.iter().filter(|_| !flags.no_ignore_files) {
            match resolver.read(sandbox, Path::new(path)) {
                Ok(text) => {
                    let file = IgnoreFile::new(&text, false);
                    filters.faults.extend(file.faults.iter().map(|fault| format!("{path}: {fault}")));
                    filters.chain.push(
                        RuleSet::Ripgrep(Arc::new(file)),
                        Rank::Option,
                        Origin::working_directory(&resolver.cwd),
                    );
                }
                Err(barrier @ (Barrier::Outside | Barrier::Denied)) => return Err(format!("{path}: {barrier}")),
                Err(barrier) => filters.faults.push(format!("{path}: {barrier}")),
            }
        }
        Ok(filters)
    }

    /// Whether an entry that the walk finds is left out. `directory` is spelt as ripgrep prints it.
    ///
    /// A glob has the last word. A dotfile counts if a type or a rule with "!" picks it.
    pub fn hide(&self, chain: &Chain, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        let path = [directory, name].concat();
        let path = platform::os_name(&path);
        let by_glob = self.globs.matched(Path::new(&path), is_directory);
        if !by_glob.is_none() {
            return by_glob.is_ignore();
        }
        let by_type = self.types.matched(Path::new(&path), is_directory);
        let is_hidden = || !self.sees_hidden && by_type.is_none() && name.starts_with(b".");
        by_type.is_ignore() || chain.verdict(directory, name, is_directory).unwrap_or_else(is_hidden)
    }
}

fn overrides(flags: &Flags, cwd: &Path) -> Result<Override, ignore::Error> {
    let mut builder = OverrideBuilder::new(cwd);
    for (globs, ignores_case) in [(&flags.globs, flags.glob_case_insensitive), (&flags.iglobs, true)] {
        for glob in globs {
            builder.case_insensitive(ignores_case)?.add(glob)?;
        }
    }
    builder.build()
}

fn types(flags: &Flags) -> Result<Types, ignore::Error> {
    if flags.types.is_empty() && flags.mode != Mode::Types {
        return Ok(Types::empty());
    }
    let mut builder = TypesBuilder::new();
    builder.add_defaults();
    for change in &flags.types {
        match change {
            TypeChange::Add(definition) => builder.add_def(definition)?,
            TypeChange::Clear(name) => _ = builder.clear(name),
            TypeChange::Select(name) => _ = builder.select(name),
            TypeChange::Negate(name) => _ = builder.negate(name),
        }
    }
    builder.build()
}
