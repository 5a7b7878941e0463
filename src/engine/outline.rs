//! The outline of one file.

use std::sync::Arc;

use serde::Serialize;

use super::Engine;
use super::call::{Call, Caller, start_simple};
use crate::control::Control;
use crate::error::{Code, Error, Halt, Reason, Result, quote};
use crate::grep::{Scope, Window};
use crate::outline::{Effort, Language, MAX_TEXT_BYTES, Outline};
use crate::page::{Answer, Chunk, render};
use crate::platform::Kind;
use crate::query::{Format, Reading};
use crate::run::Page;
use crate::sandbox::{Opener, Sandbox, split};

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    scope: Scope<'a>,
    depth: usize,
}

impl Engine {
    /// The answer is `truncated` if only a part of the file could be outlined.
    pub fn outline(self, path: String, caller: Caller) -> Result<Arc<dyn Call>> {
        start_simple(caller, move |control| {
            let refused = |cause| Error::new(Code::InvalidArgument, format!("{} {cause}", quote(&path))).about("path");
            let sandbox = self.root.open()?.ok_or_else(|| refused("cannot be read"))?;
            let names = sandbox.check_path(&path)?;
            let target = sandbox.find(&names).map_err(|_| refused("cannot be read"))?;
            if target.kind != Kind::File {
                return Err(refused("is a directory, and only a file has an outline"));
            }
            Ok(match answer(&sandbox, &target.real, control) {
                Ok(answer) => answer,
                Err(Halt::Stopped) => Answer::timed_out(),
                Err(Halt::Skip(Reason::TooLarge)) => page(Chunk::default(), true),
                Err(_) => return Err(refused("cannot be read")),
            })
        })
    }
}

fn answer(sandbox: &Sandbox, real: &[u8], control: &Control) -> Result<Answer, Halt> {
    let (directory, name) = split(real);
    let (file, stat) = Opener::new(sandbox).download(directory, name)?;
    let (mut window, mut chunk) = (Window::open(file, stat.size, Reading::PLAIN)?, Chunk::default());
    if window.is_binary {
        return Ok(page(chunk, false));
    }
    window.read_up_to(MAX_TEXT_BYTES, control)?;
    let text = window.clean_text();
    let (is_whole, text) = (window.is_last && text.len() <= MAX_TEXT_BYTES, &text[..text.len().min(MAX_TEXT_BYTES)]);
    let outline = Outline::of(Language::of(name, text), text, Effort::Parse, &|| control.is_over())?;
    for (index, definition) in outline.definitions.iter().enumerate() {
        render::object(
            &mut chunk,
            &Entry { scope: Scope::of(definition), depth: outline.depth(index) },
            definition.name.len(),
        );
    }
    Ok(page(chunk, outline.is_cut || !is_whole))
}

fn page(chunk: Chunk, is_partial: bool) -> Answer {
    let mut answer = Answer::of(chunk, Format::Json);
    answer.outcome.truncated |= is_partial;
    answer
}
