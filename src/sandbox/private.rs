//! The folder of the saved cache. Only its user may be able to write there, since a forged filter would hide matches.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::platform::private;

pub struct PrivateDir(PathBuf);

pub struct PrivateFile {
    pub name: String,
    pub bytes: u64,
    /// Since it was last written or opened.
    pub idle: Duration,
}

impl PrivateDir {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_dir() && private::is_own(&metadata) {
            Ok(Self(path))
        } else {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }

    pub fn create(path: PathBuf) -> io::Result<Self> {
        private::make_directory(&path)?;
        Self::open(path)
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// `None` if `path` is not in this folder.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        Some(path.strip_prefix(&self.0).ok()?.to_str()?.to_owned())
    }

    /// In order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    pub fn files(&self) -> Vec<PrivateFile> {
        let describe = |name: String| {
            let metadata = self.path_of(&name).symlink_metadata().ok()?;
            Some(PrivateFile {
                name,
                bytes: metadata.len(),
                idle: metadata.modified().ok()?.elapsed().unwrap_or_default(),
            })
        };
        self.names().into_iter().filter_map(describe).collect()
    }

    /// A regular file that no one else can write, and its size. It counts as used now.
    pub fn open_file(&self, name: &str) -> Option<(File, u64)> {
        let file = private::open(&self.path_of(name)).ok()?;
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file() && private::is_own(metadata))?;
        _ = file.set_modified(SystemTime::now());
        Some((file, metadata.len()))
    }

    pub fn create_file(&self, name: &str) -> io::Result<File> {
        private::create(&self.path_of(name))
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path_of(from), self.path_of(to))
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path_of(name))
    }
}
