//! Opens directories and files for one worker.

use std::borrow::Cow;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Listing, Sandbox, trimmed};
use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::limits;
use crate::platform::{self, Access, Dir, Kind, OpenFile, Placeholder, Stat};

/// Keeps only the directory that it used last, so a search holds no more handles as it goes deeper.
pub struct Opener<'a> {
    sandbox: &'a Sandbox,
    path: Vec<u8>,
    dir: Option<Dir>,
}

impl<'a> Opener<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, path: Vec::new(), dir: None }
    }

    fn reopen(&mut self, directory: &[u8], access: Access) -> io::Result<&Dir> {
        self.dir = None;
        directory.clone_into(&mut self.path);
        Ok(self.dir.insert(patiently(|| self.sandbox.dir.open_dir(trimmed(directory), access))?))
    }

    pub fn dir(&mut self, directory: &[u8]) -> io::Result<&Dir> {
        if directory.is_empty() {
            return Ok(&self.sandbox.dir);
        }
        match self.dir.take() {
            Some(dir) if self.path == directory => Ok(self.dir.insert(dir)),
            other => {
                drop(other);
                self.reopen(directory, Access::Lookup)
            }
        }
    }

    pub fn list(&mut self, directory: &[u8], endings: Endings, control: &Control) -> Result<Listing, Halt> {
        Listing::read(self.reopen(directory, Access::List)?, endings, control)
    }

    /// A listing that holds those of `names` that are there, and may hold any others.
    pub fn list_at_least<'n>(
        &mut self,
        directory: &[u8],
        names: impl Iterator<Item = &'n [u8]>,
        control: &Control,
    ) -> Result<Listing, Halt> {
        let dir = self.reopen(directory, Access::List)?;
        Listing::look_up(dir, names).map_or_else(|| Listing::read(dir, Endings::ANY, control), Ok)
    }

    /// The stamp is from before the listing, and absent on a file system whose stamps prove nothing.
    pub fn list_with_stamp(&mut self, directory: &[u8], control: &Control) -> Result<(Listing, Option<Stat>), Halt> {
        let dir = self.reopen(directory, Access::List)?;
        let stamp = dir.stamp();
        Ok((Listing::read(dir, Endings::ANY, control)?, stamp))
    }

    /// Only to compare with a known stamp: unless the directory is to be opened anyway, this goes by path.
    pub fn stat_directory(&mut self, directory: &[u8], opens_it: bool) -> io::Result<Stat> {
        if opens_it || directory.is_empty() { self.stat(directory, b".") } else { self.stat(b"", trimmed(directory)) }
    }

    pub fn stat(&mut self, directory: &[u8], name: &[u8]) -> io::Result<Stat> {
        self.dir(directory)?.stat(name)
    }

    pub fn file(&mut self, directory: &[u8], name: &[u8]) -> Result<(OpenFile, Stat), Halt> {
        regular_file(self.dir(directory)?, name, Placeholder::Refuse)
    }

    /// Like `file`, but a file that is only in the cloud is fetched.
    pub fn download(&mut self, directory: &[u8], name: &[u8]) -> Result<(OpenFile, Stat), Halt> {
        regular_file(self.dir(directory)?, name, Placeholder::Download)
    }

    /// The name under which `directory` lists the entry `name`, which may be a short name or in another letter case.
    pub fn true_name(&mut self, directory: &[u8], name: &[u8]) -> io::Result<Vec<u8>> {
        let absolute = self.sandbox.root.real.join(platform::os_name(directory));
        self.dir(directory)?.true_name(name, &absolute)
    }

    /// Like `true_name`, but it may leave a difference that `deny` sees through, and then costs nothing.
    pub fn unaliased<'n>(&mut self, directory: &[u8], name: &'n [u8]) -> io::Result<Cow<'n, [u8]>> {
        if platform::may_be_alias(name) { self.true_name(directory, name).map(Cow::Owned) } else { Ok(name.into()) }
    }

    /// Reads a file of the size of an ignore file.
    pub fn read(&mut self, directory: &[u8], name: &[u8]) -> Result<Vec<u8>, Halt> {
        read_whole(self.dir(directory)?, name)
    }

    /// The stamp is absent unless it proves the text unchanged, which one from after `settled_before` cannot.
    pub fn read_with_stamp(
        &mut self,
        directory: &[u8],
        name: &[u8],
        settled_before: i64,
    ) -> Result<(Vec<u8>, Option<Stat>), Halt> {
        let (file, stat) = self.file(directory, name)?;
        let stamp = (stat.changed < settled_before && platform::arm_stamp(&file)).then_some(stat);
        Ok((contents(file, stat.size, limits::IGNORE_FILE_BYTES)?, stamp))
    }
}

fn regular_file(dir: &Dir, name: &[u8], placeholder: Placeholder) -> Result<(OpenFile, Stat), Halt> {
    let (file, stat) = patiently(|| dir.open_file(name, placeholder))?;
    if stat.kind == Kind::File { Ok((file, stat)) } else { Err(Halt::Vanished) }
}

pub fn read_whole(dir: &Dir, name: &[u8]) -> Result<Vec<u8>, Halt> {
    let (file, stat) = regular_file(dir, name, Placeholder::Refuse)?;
    contents(file, stat.size, limits::IGNORE_FILE_BYTES)
}

pub fn contents(file: OpenFile, size: u64, most: usize) -> Result<Vec<u8>, Halt> {
    let allowed = usize::try_from(size).ok().filter(|&size| size <= most);
    let mut bytes = Vec::with_capacity(allowed.ok_or(Halt::Skip(Reason::TooLarge))?);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Retries briefly while the process has no handle left. After one wait in vain, opens fail at once for a second,
/// or a large tree would wait once per file.
pub fn patiently<T>(mut open: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    static GAVE_UP: Mutex<Option<Instant>> = Mutex::new(None);
    let mut waits = 0;
    loop {
        match open() {
            Err(error) if platform::is_out_of_handles(&error) => {
                let mut gave_up = GAVE_UP.lock();
                if gave_up.is_some_and(|when| when.elapsed() < Duration::from_secs(1)) {
                    return Err(error);
                }
                if waits == 40 {
                    *gave_up = Some(Instant::now());
                    return Err(error);
                }
            }
            result => return result,
        }
        waits += 1;
        std::thread::sleep(Duration::from_millis(1));
    }
}
