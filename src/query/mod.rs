//! Turns a request into a checked query. Every mistake in a call is found here, before any search starts.

mod globs;
mod request;
mod route;
mod selection;
mod types;

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::cache::{Needs, Session};
use crate::control::Control;
use crate::engine::Engine;
use crate::error::{Code, Error, Result, quote};
use crate::pattern::{self, Matcher};
use crate::sandbox::Sandbox;
use crate::schedule::Foreground;
pub use request::{Goal, Request, Sort};
pub use selection::{Position, Selection};

pub struct Query {
    pub request: Request,
    pub engine: Arc<Engine>,
    pub control: Arc<Control>,
    pub sandbox: Sandbox,
    pub selection: Selection,
    /// Absent unless this is a grep.
    pub matcher: Option<Matcher>,
    /// For files without a byte order mark.
    pub encoding: &'static Encoding,
    /// Absent if the call reads everything.
    pub cache: Option<Session>,
    _foreground: Foreground,
}

impl Query {
    /// `None` if the root cannot be read.
    pub fn new(engine: Arc<Engine>, request: Request, control: Arc<Control>) -> Result<Option<Self>> {
        let foreground = Foreground::begin();
        let matcher = (!matches!(request.goal, Goal::Paths | Goal::Warm)).then(|| matcher(&request)).transpose()?;
        let encoding = request.encoding.as_deref().map_or(Ok(UTF_8), encoding)?;
        let Some(sandbox) = engine.root.open()? else { return Ok(None) };
        let selection = Selection::new(&request, &sandbox)?;
        let needs = || match &matcher {
            Some(matcher) => (!request.invert && encoding == UTF_8).then(|| Needs::of(matcher.necessary())).flatten(),
            None => (request.goal == Goal::Warm).then_some(Needs::IMPOSSIBLE),
        };
        let cache = engine.cache.begin(&sandbox, &request, needs);
        Ok(Some(Self {
            request,
            engine,
            control,
            sandbox,
            selection,
            matcher,
            encoding,
            cache,
            _foreground: foreground,
        }))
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
