//! Starts the walk on each path of a command. A path or a link that leads out of the call's tree gets another tree.

use std::path::Path;
use std::sync::Arc;

use super::printed::Notice;
use super::rules::{Descent, RipgrepRules, State, device};
use crate::cache::{DirRef, Screening};
use crate::ignore::fingerprint;
use crate::platform::Kind;
use crate::sandbox::{Barrier, Listing, Place, Root, Sandbox, split, subdirectory, trimmed};
use crate::walk::{Link, ListedDir, Note, Selected, Start, Tree, Visit, Worker};

impl RipgrepRules {
    /// `None` is the working directory, whose name is not printed.
    pub(super) fn start_at(&self, path: Option<&str>, worker: &mut Worker, note: Note<Notice>) -> Option<Start<State>> {
        let written = path.unwrap_or(".");
        let place = match self.command.resolver.locate(&worker.tree.sandbox, Path::new(written)) {
            Ok(Place { kind: Kind::Special, .. }) => Err(Barrier::Special),
            located => located,
        };
        let place = place.map_err(|barrier| note(Notice::error(written.as_bytes(), barrier))).ok()?;
        let link = self
            .own_tree(&place, worker.tree)
            .or_else(|| self.link_to(&place, written.as_bytes(), worker.tree, note))?;
        if place.kind == Kind::Dir {
            let tree = link.elsewhere.clone();
            let visit = worker.in_tree(tree.as_deref(), |worker| self.visit(path, link, worker, note));
            return (self.command.flags.max_depth != Some(0)).then_some(Start::Directory(visit));
        }
        let (directory, name) = split(written.as_bytes());
        let listing = Arc::new(Listing::of([(name, Kind::File)]));
        let dir = Arc::new(ListedDir { path: directory.to_vec(), real: None, elsewhere: None, listing, cached: None });
        let (link, screening) = (Some(Box::new(link)), Screening::MayMatch);
        Some(Start::File(Selected { dir, index: 0, link, is_directory: false, is_path: true, screening }))
    }

    fn visit(
        &self,
        path: Option<&str>,
        Link { real, elsewhere, .. }: Link,
        worker: &mut Worker,
        note: Note<Notice>,
    ) -> Visit<State> {
        let (command, sandbox) = (&self.command, &worker.tree.sandbox);
        let shown = path.map_or_else(Vec::new, |path| subdirectory(b"", trimmed(path.as_bytes())));
        let start = sandbox.absolute(trimmed(&real));
        let ignore = self.ignore_files(worker.tree).above(&start, &shown, note);
        let written = command.resolver.cwd.join(path.unwrap_or("."));
        let names = (!worker.tree.deny().is_empty()).then(|| sandbox.root.locate(&written)).flatten();
        let descent = Descent {
            spelling: names.map(|names| (as_directory(sandbox.true_names(&names).join("/").into_bytes()), shown.len())),
            device: command.flags.one_file_system.then(|| device(&real, &mut worker.opener)).flatten(),
            fingerprint: fingerprint((command.filters.fingerprint, &shown, &real)),
            earlier: Vec::new(),
            start,
        };
        let (in_cache, state) = (find_in_cache(&real, worker), State { ignore, descent: Arc::new(descent) });
        Visit { path: shown, real: Some(real), elsewhere, depth: 0, in_cache, state }
    }

    /// A directory that the command names outside the call's tree is a root of its own, and so has its own cache.
    fn own_tree(&self, place: &Place, tree: &Tree) -> Option<Link> {
        (place.kind == Kind::Dir && tree.sandbox.inside(&place.real).is_none()).then_some(())?;
        let own = Tree::new(open(&place.real)?, self.setup.cache, self.command.purpose());
        Some(Link { real: Vec::new(), kind: Kind::Dir, elsewhere: Some(Arc::new(own)) })
    }

    /// Finds a tree that holds `place`: `tree` itself, or else the whole file system.
    pub(super) fn link_to(&self, place: &Place, shown: &[u8], tree: &Tree, note: Note<Notice>) -> Option<Link> {
        let in_volume =
            || self.volume_of(&place.real).and_then(|volume| Some((volume.sandbox.inside(&place.real)?, Some(volume))));
        let Some((real, elsewhere)) = tree.sandbox.inside(&place.real).map(|real| (real, None)).or_else(in_volume)
        else {
            note(Notice::error(shown, "its file system cannot be opened"));
            return None;
        };
        Some(Link {
            real: if place.kind == Kind::Dir { as_directory(real) } else { real },
            kind: place.kind,
            elsewhere,
        })
    }

    /// One handle serves every link and file that leads out of the tree.
    fn volume_of(&self, real: &Path) -> Option<Arc<Tree>> {
        let (top, mut volumes) = (real.ancestors().last()?, self.volumes.lock());
        if let Some(known) = volumes.iter().find(|volume| volume.sandbox.root.real == top) {
            return Some(Arc::clone(known));
        }
        volumes.push(Arc::new(Tree { sandbox: open(top)?, cache: None }));
        volumes.last().cloned()
    }
}

/// Only a call that is not confined gets here, since `PathResolver` gives the others no place outside their root.
fn open(top: &Path) -> Option<Sandbox> {
    Arc::new(Root::new(top.to_str()?, &[]).ok()?).open().ok()?
}

/// The cache is a tree, so the way to a directory leads through the listings above it.
fn find_in_cache(real: &[u8], worker: &mut Worker) -> Option<DirRef> {
    let session = worker.tree.cache.as_ref()?;
    let (mut dir, mut start) = (session.top(), 0);
    for slash in memchr::memchr_iter(b'/', real) {
        let (listing, cached) = session.list(dir, &real[..start], &mut worker.opener, worker.control).ok()?;
        let name = &real[start..slash];
        (dir, start) = (cached?.child(listing.find(name)?, name)?, slash + 1);
    }
    Some(dir)
}

fn as_directory(mut path: Vec<u8>) -> Vec<u8> {
    path.extend((!path.is_empty()).then_some(b'/'));
    path
}
