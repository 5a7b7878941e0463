//! The least that a search can cost on Linux: no order, no ignore rules and no output. It leaves out `.git`.
//! Prints milliseconds.
//!
//!     floor scan DIRECTORY NEEDLE [LAST]   list, openat, read, memmem; only up to the file LAST in path order
//!     floor scan-all DIRECTORY NEEDLE      the same with `.git`, which `Tools` reads
//!     floor scan-checked DIRECTORY NEEDLE  `scan` with an fstat per file, without which a device could be read
//!     floor stat DIRECTORY                 one fstatat per file, with the listings already in memory
//!     floor list DIRECTORY                 list

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};

/// Works through `jobs`, and those that they add, on every core.
fn parallel<T: Send>(jobs: Vec<T>, work: impl Fn(T, &mut Vec<T>, &mut [u8]) + Sync) {
    let unfinished = AtomicUsize::new(jobs.len());
    let jobs = Mutex::new(jobs);
    let worker = || {
        // As large as globgrep's, since a buffer of 128 KiB is slower on some processors.
        let (mut more, mut buffer) = (Vec::new(), vec![0; 124 * 1024]);
        while unfinished.load(SeqCst) > 0 {
            let Some(job) = jobs.lock().unwrap().pop() else {
                std::thread::yield_now();
                continue;
            };
            work(job, &mut more, &mut buffer);
            unfinished.fetch_add(more.len(), SeqCst);
            jobs.lock().unwrap().append(&mut more);
            unfinished.fetch_sub(1, SeqCst);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().unwrap().get().min(8) {
            scope.spawn(worker);
        }
        worker();
    });
}

fn walk(
    root: &OwnedFd,
    unvisited: &[&str],
    last: Option<&Path>,
    each: impl Fn(String, OwnedFd, Vec<CString>, &mut [u8]) + Sync,
) {
    parallel(vec![".".to_owned()], |path, more, buffer| {
        let dir = fs::openat(root, &path, OFlags::DIRECTORY, Mode::empty()).unwrap();
        let mut space = [MaybeUninit::uninit(); 32 * 1024];
        let (mut entries, mut files) = (fs::RawDir::new(&dir, &mut space), Vec::new());
        while let Some(Ok(entry)) = entries.next() {
            match (entry.file_type(), entry.file_name().to_string_lossy()) {
                (_, name) if last.is_some_and(|last| Path::new(&path).join(&*name) > last) => {}
                (FileType::RegularFile, _) => files.push(entry.file_name().to_owned()),
                (FileType::Directory, name) if !unvisited.contains(&&*name) => more.push(format!("{path}/{name}")),
                _ => {}
            }
        }
        each(path, dir, files, buffer);
    });
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let root = fs::open(&arguments[2], OFlags::DIRECTORY, Mode::empty()).unwrap();
    let unvisited: &[&str] = if arguments[1] == "scan-all" { &[".", ".."] } else { &[".", "..", ".git"] };
    let mut start = Instant::now();
    match arguments[1].as_str() {
        "list" => walk(&root, unvisited, None, |_, _, _, _| {}),
        mode @ ("scan" | "scan-all" | "scan-checked") => {
            let finder = memchr::memmem::Finder::new(&arguments[3]);
            let last = arguments.get(4).map(|last| Path::new(".").join(last));
            walk(&root, unvisited, last.as_deref(), |_, dir, files, buffer| {
                for name in files {
                    let file = fs::openat(&dir, &name, OFlags::RDONLY, Mode::empty()).unwrap();
                    if mode == "scan-checked" {
                        fs::fstat(&file).unwrap();
                    }
                    let mut count = buffer.len();
                    while count == buffer.len() {
                        count = rustix::io::read(&file, &mut *buffer).unwrap();
                        std::hint::black_box(finder.find(&buffer[..count]));
                    }
                }
            });
        }
        _ => {
            let listings = Mutex::new(Vec::new());
            walk(&root, unvisited, None, |path, _, files, _| listings.lock().unwrap().push((path, files)));
            start = Instant::now();
            parallel(listings.into_inner().unwrap(), |(path, files), _, _| {
                let dir = fs::openat(&root, &path, OFlags::PATH, Mode::empty()).unwrap();
                for name in files {
                    fs::statat(&dir, &name, AtFlags::SYMLINK_NOFOLLOW).unwrap();
                }
            });
        }
    }
    println!("{}", start.elapsed().as_secs_f64() * 1000.0);
}
