//! The only code that knows Node-API. Requests, outcomes and errors cross as JSON. `src/js/core/engine.ts` is the other side.
//!
//! A call has a number. JavaScript waits for a page, asks how much heap it needs, takes what fits, and ends the call.

mod descriptor;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use napi::bindgen_prelude::{BufferSlice, Object, Uint8ArraySlice, retain_current_module_for_unload_safety};
use napi::{Env, JsString};
use napi_derive::napi;

use crate::control::Control;
use crate::engine::Engine;
use crate::environment::{self, Tuning};
use crate::error::{Code, Error, Result, catching};
use crate::query::ripgrep::Input;
use crate::search::{Answer, Reader, Search};

thread_local! {
    /// The calls that this JavaScript thread has under way.
    static CALLS: RefCell<Calls> = RefCell::default();
}

#[derive(Default)]
struct Calls {
    last_id: u32,
    by_id: HashMap<u32, Call>,
}

struct Call {
    /// Absent from a synchronous call.
    search: Option<Arc<Search>>,
    /// The page that has arrived.
    page: Answer,
    reader: Reader,
    /// Present in a call of `globgrep/ripgrep`.
    input: Option<Input>,
}

impl Drop for Call {
    fn drop(&mut self) {
        if let Some(search) = &self.search {
            search.stop();
        }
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

#[napi(js_name = "Engine")]
pub struct NodeEngine(Arc<Engine>);

#[napi]
#[allow(clippy::needless_pass_by_value, reason = "napi passes strings by value")]
impl NodeEngine {
    #[napi(constructor)]
    pub fn new(settings: String) -> napi::Result<Self> {
        catching(|| Engine::new(&parse(&settings)?)).map(|engine| Self(Arc::new(engine))).map_err(thrown)
    }

    #[napi(getter)]
    pub fn root(&self) -> String {
        self.0.root.real.to_string_lossy().into_owned()
    }

    #[napi]
    pub fn cache_info(&self) -> napi::Result<String> {
        catching(|| Ok(json(&self.0.cache_info()))).map_err(thrown)
    }

    /// Returns a call whose page has arrived.
    #[napi]
    pub fn search(&self, request: String, timeout_ms: f64) -> napi::Result<u32> {
        let page = parse(&request).and_then(|request| self.0.search(request, Arc::new(Control::new(timeout_ms))));
        Ok(register(None, page.map_err(thrown)?, None))
    }

    #[napi]
    pub fn start(&self, request: String, timeout_ms: f64) -> napi::Result<u32> {
        let search = parse(&request).and_then(|request| self.0.start(request, Arc::new(Control::new(timeout_ms))));
        Ok(register(Some(search.map_err(thrown)?), Answer::default(), None))
    }

    /// Starts what ripgrep would do. Its pages are taken like those of any call.
    #[napi]
    pub fn ripgrep(&self, request: String) -> napi::Result<u32> {
        let input = Input::default();
        let search = parse(&request).and_then(|request| self.0.start_ripgrep(request, input.clone()));
        Ok(register(Some(search.map_err(thrown)?), Answer::default(), Some(input)))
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
    let search = with_call(id, |call| call.search.clone())?.ok_or_else(no_such_call)?;
    let (deferred, promise) = env.create_deferred()?;
    search.next_page(Box::new(move |page| {
        deferred.resolve(move |_| page.map_err(thrown).and_then(|page| with_call(id, |call| call.page = page)));
    }));
    Ok(promise)
}

/// The bytes of heap that the page needs, about.
#[napi]
#[allow(clippy::cast_precision_loss, reason = "it is an estimate")]
pub fn heap_needed(id: u32) -> napi::Result<f64> {
    with_call(id, |call| call.page.heap() as f64)
}

#[napi(object, object_from_js = false)]
pub struct Page<'env> {
    pub pieces: Vec<JsString<'env>>,
    pub records: Vec<BufferSlice<'env>>,
    pub outcome: String,
    pub is_last: bool,
}

/// As much of the page as fits `room` bytes of heap.
#[napi]
#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates, as is wanted")]
pub fn take(env: &Env, id: u32, room: f64) -> napi::Result<Page<'_>> {
    // Nothing stays borrowed while V8 allocates, which can run other code.
    let (mut page, mut reader) =
        with_call(id, |call| (std::mem::take(&mut call.page), std::mem::take(&mut call.reader)))?;
    let (mut pieces, mut records) = (Vec::new(), Vec::new());
    let unpacked = catching(|| {
        page.fit(room as usize, &mut reader);
        page.unpack(&mut reader, |text, bytes| {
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
        outcome: json(&page.outcome),
        is_last: page.is_last,
    })
}

/// Stops the work of a call, if it is still under way, and forgets it.
#[napi]
pub fn end(id: u32) {
    drop(CALLS.with_borrow_mut(|calls| calls.by_id.remove(&id)));
}

fn register(search: Option<Arc<Search>>, page: Answer, input: Option<Input>) -> u32 {
    let call = Call { search, page, reader: Reader::default(), input };
    CALLS.with_borrow_mut(|calls| {
        calls.last_id = calls.last_id.wrapping_add(1);
        calls.by_id.insert(calls.last_id, call);
        calls.last_id
    })
}

fn with_call<T>(id: u32, work: impl FnOnce(&mut Call) -> T) -> napi::Result<T> {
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
