//! Turns a request into a checked query. Every mistake in a call is found here, before any search starts.

mod globs;
mod request;
mod route;
mod selection;
mod types;

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::control::Control;
use crate::engine::Engine;
use crate::error::{Code, Error, Result, quote};
use crate::pattern::{self, Matcher};
use crate::sandbox::Sandbox;
pub use request::{Goal, Request, Sort};
pub use selection::{Position, Selection};

pub struct Query {
    pub request: Request,
    pub engine: Arc<Engine>,
    pub control: Arc<Control>,
    pub sandbox: Sandbox,
    pub selection: Selection,
    /// Absent in a glob.
    pub matcher: Option<Matcher>,
    /// For files without a byte order mark.
    pub encoding: &'static Encoding,
}

impl Query {
    /// `None` if the root cannot be read.
    pub fn new(engine: Arc<Engine>, request: Request, control: Arc<Control>) -> Result<Option<Self>> {
        let matcher = (request.goal != Goal::Paths).then(|| matcher(&request)).transpose()?;
        let encoding = request.encoding.as_deref().map_or(Ok(UTF_8), encoding)?;
        let Some(sandbox) = engine.root.open()? else { return Ok(None) };
        let selection = Selection::new(&request, &sandbox)?;
        Ok(Some(Self { request, engine, control, sandbox, selection, matcher, encoding }))
    }
}

fn matcher(request: &Request) -> Result<Matcher> {
    let &Request { syntax, ignore_case, whole, multiline, course, .. } = request;
    Matcher::new(&request.patterns, pattern::Options { syntax, ignore_case, whole, multiline, allow_newline: course })
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    let unknown = || format!("encoding must be a WHATWG label such as \"latin1\", not {}", quote(label));
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| Error::new(Code::InvalidArgument, unknown()))
}
