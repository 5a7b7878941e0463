//! Temporary trees for tests.

use std::path::Path;

pub struct TestTree(tempfile::TempDir);

impl TestTree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            tree.write(name, text);
        }
        tree
    }

    /// One file for each word of `names`, holding the line "hit".
    pub fn of_hits(names: &str) -> Self {
        Self::new(&names.split(' ').map(|name| (name, "hit\n")).collect::<Vec<_>>())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.path().join(name)).unwrap();
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn root(&self) -> &str {
        self.path().to_str().unwrap()
    }
}
