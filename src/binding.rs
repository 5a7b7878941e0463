//! The only code that knows Node-API. Requests, outcomes and errors cross as JSON; `src/js/core/engine.ts` is the other side.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::{Object, retain_current_module_for_unload_safety};
use napi_derive::napi;

use crate::control::Control;
use crate::engine::Engine;
use crate::error::{Code, Error, Result, catching};
use crate::search::Answer;

thread_local! {
    /// The asynchronous calls that this JavaScript thread has under way.
    static CALLS: RefCell<Calls> = RefCell::default();
}

#[derive(Default)]
struct Calls {
    last_id: u32,
    controls: HashMap<u32, Arc<Control>>,
}

#[napi(module_exports)]
fn load(_exports: Object, env: Env) -> napi::Result<()> {
    // Our threads outlive a worker, and must not find their code unloaded when it ends.
    retain_current_module_for_unload_safety();
    env.add_env_cleanup_hook((), |()| {
        _ = CALLS.try_with(|calls| calls.take().controls.values().for_each(|control| control.stop()));
    })?;
    Ok(())
}

#[napi(js_name = "Engine")]
pub struct NodeEngine(Arc<Engine>);

/// `answer` resolves as `search` returns.
#[napi(object, object_from_js = false)]
pub struct Call<'env> {
    pub id: u32,
    pub answer: Object<'env>,
}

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

    /// Returns the pieces of the page, followed by its outcome.
    #[napi]
    pub fn search(&self, request: String, timeout_ms: f64) -> napi::Result<Vec<String>> {
        strings(parse(&request).and_then(|request| self.0.search(&request, Arc::new(Control::new(timeout_ms)))))
    }

    #[napi]
    pub fn start<'env>(&self, env: &'env Env, request: String, timeout_ms: f64) -> napi::Result<Call<'env>> {
        let request = parse(&request).map_err(thrown)?;
        let control = Arc::new(Control::new(timeout_ms));
        let (deferred, answer) = env.create_deferred()?;
        let id = CALLS.with_borrow_mut(|calls| {
            calls.last_id = calls.last_id.wrapping_add(1);
            calls.controls.insert(calls.last_id, Arc::clone(&control));
            calls.last_id
        });
        let deliver = move |answer| {
            deferred.resolve(move |_| {
                CALLS.with_borrow_mut(|calls| calls.controls.remove(&id));
                strings(answer)
            });
        };
        self.0.start(request, control, Box::new(deliver));
        Ok(Call { id, answer })
    }
}

/// Stops the work of a call, if it is still under way.
#[napi]
pub fn cancel(id: u32) {
    CALLS.with_borrow(|calls| calls.controls.get(&id).map(|control| control.stop()));
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::new(Code::InvalidArgument, format!("Invalid argument: {error}")))
}

fn strings(answer: Result<Answer>) -> napi::Result<Vec<String>> {
    let Answer { outcome, mut pieces } = answer.map_err(thrown)?;
    pieces.push(json(&outcome));
    Ok(pieces)
}

#[allow(clippy::needless_pass_by_value, reason = "made for `map_err`")]
fn thrown(error: Error) -> napi::Error {
    napi::Error::from_reason(json(&error))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
