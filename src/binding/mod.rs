//! The only code that knows Node-API. Requests, outcomes and errors cross as JSON. `js/core/engine.ts` is the other side.
//!
//! A call has a number. JavaScript waits for a page, asks how much heap it needs, takes what fits, and ends the call.

mod descriptor;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use napi::bindgen_prelude::{BufferSlice, Object, Uint8ArraySlice, retain_current_module_for_unload_safety};
use napi::{Env, JsString};
use napi_derive::napi;

use crate::engine::{Call, Caller, Engine, Reply, wait_for_page};
use crate::environment::{self, Tuning};
use crate::error::{Code, Error, Result, catching};
use crate::page::Reader;
use crate::rg::command::Input;
use crate::tier::{self, Tier};

thread_local! {
    /// The calls that this JavaScript thread has under way.
    static CALLS: RefCell<Calls> = RefCell::default();
}

#[derive(Default)]
struct Calls {
    last_id: u32,
    by_id: HashMap<u32, OpenCall>,
}

struct OpenCall {
    call: Arc<dyn Call>,
    /// The page that has arrived.
    page: Option<Reply>,
    reader: Reader,
    /// Present in a call of `globgrep/ripgrep`.
    input: Option<Input>,
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.call.stop();
        if let Some(input) = &self.input {
            input.end();
        }
    }
}

#[napi(module_exports)]
fn load(_exports: Object, env: Env) -> napi::Result<()> {
    // Our threads outlive a worker, and must not find their code unloaded when it ends.
    retain_current_module_for_unload_safety();
    // A panic becomes an error. The usual hook would also write to the host's standard error, and read its environment.
    // This copy of the standard library is the addon's own, so no other code loses its hook.
    std::panic::set_hook(Box::new(|_| {}));
    env.add_env_cleanup_hook((), |()| _ = CALLS.try_with(RefCell::take))?;
    Ok(())
}

/// Takes the values of the variables in `Tuning`.
#[napi]
pub fn tune(threads: Option<String>, cache_mib: Option<String>) {
    let number = |text: Option<String>| text?.parse().ok();
    environment::set(Tuning { threads: number(threads), cache_mib: number(cache_mib) });
}

/// The moment at which a tool call begins, for the `asOf` of its searches.
#[napi]
#[allow(clippy::cast_precision_loss, reason = "no process makes 2^53 calls")]
pub fn now() -> f64 {
    crate::cache::now() as f64
}

/// Whether a directory, whose path ends in "/", holds source as far as that path can tell.
#[napi]
#[allow(clippy::needless_pass_by_value, reason = "napi passes strings by value")]
pub fn holds_source(path: String) -> bool {
    Tier::of_path(&path) == Tier::Source && !tier::is_test_support(&path) && !tier::is_example(&path)
}

#[napi(js_name = "Engine")]
pub struct NodeEngine(Engine);

/// Each method that returns a number starts a call.
#[napi]
#[allow(clippy::needless_pass_by_value, reason = "napi passes strings by value")]
impl NodeEngine {
    #[napi(constructor)]
    pub fn new(settings: String) -> napi::Result<Self> {
        catching(|| Engine::new(&parse(&settings)?)).map(Self).map_err(thrown)
    }

    #[napi(getter)]
    pub fn root(&self) -> String {
        self.0.root.real.to_string_lossy().into_owned()
    }

    /// Their paths from `root`. Empty if there is only one.
    #[napi(getter)]
    pub fn roots(&self) -> Vec<String> {
        self.0.root.members().iter().map(|member| String::from_utf8_lossy(&member.path).into_owned()).collect()
    }

    #[napi]
    pub fn cache_info(&self) -> napi::Result<String> {
        catching(|| Ok(json(&self.0.cache_info()))).map_err(thrown)
    }

    #[napi]
    pub fn grep(&self, request: String, timeout_ms: f64, is_blocked: bool) -> napi::Result<u32> {
        register(None, || self.0.clone().grep(parse(&request)?, Caller { timeout_ms, is_blocked }))
    }

    #[napi]
    pub fn list(&self, request: String, timeout_ms: f64, is_blocked: bool) -> napi::Result<u32> {
        register(None, || self.0.clone().list(parse(&request)?, Caller { timeout_ms, is_blocked }))
    }

    #[napi]
    pub fn rank(&self, request: String, timeout_ms: f64, is_blocked: bool) -> napi::Result<u32> {
        register(None, || self.0.clone().rank(parse(&request)?, Caller { timeout_ms, is_blocked }))
    }

    #[napi]
    pub fn search(&self, request: String, timeout_ms: f64, is_blocked: bool) -> napi::Result<u32> {
        register(None, || self.0.clone().search(parse(&request)?, Caller { timeout_ms, is_blocked }))
    }

    #[napi]
    #[allow(clippy::unused_self, reason = "it is called as the other methods are")]
    pub fn check_pattern(&self, request: String, timeout_ms: f64, is_blocked: bool) -> napi::Result<u32> {
        register(None, || Engine::check_pattern(parse(&request)?, Caller { timeout_ms, is_blocked }))
    }

    #[napi]
    pub fn check_paths(&self, paths: Vec<String>, timeout_ms: f64) -> napi::Result<u32> {
        register(None, || self.0.clone().check_paths(paths, Caller { timeout_ms, is_blocked: false }))
    }

    #[napi]
    pub fn outline(&self, path: String, timeout_ms: f64) -> napi::Result<u32> {
        register(None, || self.0.clone().outline(path, Caller { timeout_ms, is_blocked: false }))
    }

    #[napi]
    pub fn warm(&self, request: String) -> napi::Result<u32> {
        register(None, || self.0.clone().warm(parse(&request)?))
    }

    #[napi]
    pub fn save(&self) -> napi::Result<u32> {
        register(None, || self.0.clone().save())
    }

    #[napi]
    pub fn ripgrep(&self, request: String) -> napi::Result<u32> {
        let input = Input::default();
        register(Some(input.clone()), || self.0.clone().ripgrep(parse(&request)?, input))
    }
}

/// Adds to a call's standard input. The promise gives true when the call wants more, and false if it never will.
#[napi]
#[allow(clippy::needless_pass_by_value, reason = "napi passes arrays by value")]
pub fn supply_input<'env>(env: &'env Env, id: u32, bytes: Uint8ArraySlice) -> napi::Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred()?;
    input_of(id).supply(&bytes, Box::new(move |wants_more| deferred.resolve(move |_| Ok(wants_more))));
    Ok(promise)
}

#[napi]
pub fn end_input(id: u32) {
    input_of(id).end();
}

fn input_of(id: u32) -> Input {
    with_call(id, |call| call.input.clone()).ok().flatten().unwrap_or_else(Input::empty)
}

/// A promise that resolves when the call's next page has arrived.
#[napi]
pub fn wait(env: &Env, id: u32) -> napi::Result<Object<'_>> {
    let call = with_call(id, |call| Arc::clone(&call.call))?;
    let (deferred, promise) = env.create_deferred()?;
    call.next_page(Box::new(move |page| {
        deferred.resolve(move |_| page.map_err(thrown).and_then(|page| with_call(id, |call| call.page = Some(page))));
    }));
    Ok(promise)
}

/// As `wait`, but it blocks the thread.
#[napi]
pub fn wait_sync(id: u32) -> napi::Result<()> {
    let page = wait_for_page(&with_call(id, |call| Arc::clone(&call.call))?).map_err(thrown)?;
    with_call(id, |call| call.page = Some(page))
}

/// The bytes of heap that the page needs, about.
#[napi]
#[allow(clippy::cast_precision_loss, reason = "it is an estimate")]
pub fn heap_needed(id: u32) -> napi::Result<f64> {
    with_call(id, |call| match &call.page {
        Some(Reply::Entries(answer)) => answer.heap() as f64,
        Some(Reply::Ripgrep(_)) | None => 0.0,
    })
}

#[napi(object, object_from_js = false)]
pub struct Page<'env> {
    pub pieces: Vec<JsString<'env>>,
    pub records: Vec<BufferSlice<'env>>,
    pub outcome: String,
    /// Present in a call that ranks.
    pub summary: Option<String>,
    pub is_last: bool,
}

/// As much of the page as fits `room` bytes of heap.
#[napi]
#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates, as is wanted")]
pub fn take(env: &Env, id: u32, room: f64) -> napi::Result<Page<'_>> {
    // Nothing stays borrowed while V8 allocates, which can run other code.
    let (page, mut reader) = with_call(id, |call| (call.page.take(), std::mem::take(&mut call.reader)))?;
    let mut answer = match page.ok_or_else(no_such_call)? {
        Reply::Entries(answer) => answer,
        Reply::Ripgrep(output) => {
            let stdout = (!output.stdout.is_empty()).then(|| BufferSlice::copy_from(env, &output.stdout));
            let records = stdout.into_iter().collect::<napi::Result<_>>()?;
            return Ok(Page {
                pieces: Vec::new(),
                records,
                outcome: json(&output),
                summary: None,
                is_last: output.code.is_some(),
            });
        }
    };
    let (mut pieces, mut records) = (Vec::new(), Vec::new());
    let unpacked = catching(|| {
        answer.fit(room as usize, &mut reader);
        answer.unpack(&mut reader, |text, bytes| {
            pieces.push(env.create_string(text));
            records.extend(bytes.map(|bytes| BufferSlice::copy_from(env, bytes)));
        });
        Ok(())
    });
    unpacked.map_err(thrown)?;
    with_call(id, |call| call.reader = reader)?;
    Ok(Page {
        pieces: pieces.into_iter().collect::<napi::Result<_>>()?,
        records: records.into_iter().collect::<napi::Result<_>>()?,
        outcome: json(&answer.outcome),
        summary: answer.summary,
        is_last: answer.is_last,
    })
}

/// Stops the work of a call, if it is still under way, and forgets it.
#[napi]
pub fn end(id: u32) {
    drop(CALLS.with_borrow_mut(|calls| calls.by_id.remove(&id)));
}

fn register(input: Option<Input>, start: impl FnOnce() -> Result<Arc<dyn Call>>) -> napi::Result<u32> {
    let call = OpenCall { call: catching(start).map_err(thrown)?, page: None, reader: Reader::default(), input };
    CALLS.with_borrow_mut(|calls| {
        calls.last_id = calls.last_id.wrapping_add(1);
        calls.by_id.insert(calls.last_id, call);
        Ok(calls.last_id)
    })
}

fn with_call<T>(id: u32, work: impl FnOnce(&mut OpenCall) -> T) -> napi::Result<T> {
    CALLS.with_borrow_mut(|calls| calls.by_id.get_mut(&id).map(work)).ok_or_else(no_such_call)
}

fn no_such_call() -> napi::Error {
    napi::Error::from_reason("the call has ended")
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::new(Code::InvalidArgument, format!("Invalid argument: {error}")))
}

#[allow(clippy::needless_pass_by_value, reason = "made for `map_err`")]
fn thrown(error: Error) -> napi::Error {
    napi::Error::from_reason(json(&error))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
