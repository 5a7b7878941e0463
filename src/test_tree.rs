//! Temporary trees for tests.

use std::path::Path;

pub struct TestTree(tempfile::TempDir);

impl TestTree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        // The usual place is often a tmpfs on Linux, where nothing is cached.
        let on_disk = Path::new("/var/tmp");
        let directory = if cfg!(target_os = "linux") && on_disk.is_dir() {
            tempfile::tempdir_in(on_disk)
        } else {
            tempfile::tempdir()
        };
        let tree = Self(directory.unwrap());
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
