//! A bare search on Linux: no order, no ignore rules and no output. It leaves out `.git`.
//! Prints milliseconds.
//!
//!     floor scan DIRECTORY NEEDLE [LAST]   list, openat, read, memmem; only up to the file LAST in path order
//!     floor scan-all DIRECTORY NEEDLE      the same with `.git`, which `Tools` reads
//!     floor scan-checked DIRECTORY NEEDLE  `scan` with an fstat per file, without which a device could be read
//!     floor scan-batched DIRECTORY NEEDLE  `scan`, but it opens and closes files in batches, as globgrep does
//!     floor stat DIRECTORY                 one fstatat per file, with the listings already in memory
//!     floor list DIRECTORY                 list

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::os::fd::{IntoRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use memchr::memmem::Finder;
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

fn search(file: &OwnedFd, finder: &Finder, buffer: &mut [u8]) {
    let mut count = buffer.len();
    while count == buffer.len() {
        count = rustix::io::read(file, &mut *buffer).unwrap();
        std::hint::black_box(finder.find(&buffer[..count]));
    }
}

fn close_with_others(files: Vec<OwnedFd>, spent: &Mutex<Vec<RawFd>>) {
    let mut waiting = spent.lock().unwrap();
    waiting.extend(files.into_iter().map(IntoRawFd::into_raw_fd));
    let mut due = if waiting.len() < 24 { Vec::new() } else { waiting.split_off(0) };
    drop(waiting);
    due.sort_unstable();
    for run in due.chunk_by(|a, b| a + 1 == *b) {
        // SAFETY: every descriptor of the run has been given up by its owner.
        if unsafe { libc::syscall(libc::SYS_close_range, run[0], run[run.len() - 1], 0) } != 0 {
            // SAFETY: the same, and the call that failed has closed none.
            run.iter().for_each(|&descriptor| unsafe { rustix::io::close(descriptor) });
        }
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let root = fs::open(&arguments[2], OFlags::DIRECTORY, Mode::empty()).unwrap();
    let unvisited: &[&str] = if arguments[1] == "scan-all" { &[".", ".."] } else { &[".", "..", ".git"] };
    let mut start = Instant::now();
    match arguments[1].as_str() {
        "list" => walk(&root, unvisited, None, |_, _, _, _| {}),
        mode @ ("scan" | "scan-all" | "scan-checked") => {
            let finder = Finder::new(&arguments[3]);
            let last = arguments.get(4).map(|last| Path::new(".").join(last));
            walk(&root, unvisited, last.as_deref(), |_, dir, files, buffer| {
                for name in files {
                    let file = fs::openat(&dir, &name, OFlags::RDONLY, Mode::empty()).unwrap();
                    if mode == "scan-checked" {
                        fs::fstat(&file).unwrap();
                    }
                    search(&file, &finder, buffer);
                }
            });
        }
        "scan-batched" => {
            let (finder, spent) = (Finder::new(&arguments[3]), Mutex::new(Vec::new()));
            walk(&root, unvisited, None, |_, dir, files, buffer| {
                for names in files.chunks(4) {
                    let open = |name| fs::openat(&dir, name, OFlags::RDONLY, Mode::empty()).unwrap();
                    let batch: Vec<_> = names.iter().map(open).collect();
                    batch.iter().for_each(|file| search(file, &finder, buffer));
                    close_with_others(batch, &spent);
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
