//! The descriptors that `spawnRipgrep` is given in `stdio`. Node cannot copy one, and its own reads and writes would hold a
//! thread of libuv's for as long as a pipe stays empty or full.

use std::io;
use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::{Buffer, Object, Uint8ArraySlice};
use napi_derive::napi;

use crate::platform::{self, Descriptor};

/// It is empty once it is closed.
#[napi(js_name = "Descriptor")]
pub struct NodeDescriptor(Option<Arc<Descriptor>>);

#[napi]
#[allow(clippy::needless_pass_by_value, reason = "napi passes arrays by value")]
impl NodeDescriptor {
    #[napi(constructor)]
    pub fn new(number: u32) -> napi::Result<Self> {
        let number = number.try_into().map_err(|_| thrown(io::ErrorKind::InvalidInput.into()))?;
        Ok(Self(Some(Arc::new(Descriptor::duplicate(number).map_err(thrown)?))))
    }

    /// A promise of some bytes, or of none at the end.
    #[napi]
    pub fn read<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        self.on_own_thread(env, Descriptor::read)
    }

    #[napi]
    pub fn write<'env>(&self, env: &'env Env, bytes: Uint8ArraySlice) -> napi::Result<Object<'env>> {
        let bytes = bytes.to_vec();
        self.on_own_thread(env, move |descriptor| descriptor.write(&bytes).map(|()| Vec::new()))
    }

    #[napi]
    pub fn close(&mut self) {
        if let Some(descriptor) = self.0.take() {
            descriptor.cancel();
        }
    }

    fn on_own_thread<'env>(
        &self,
        env: &'env Env,
        work: impl FnOnce(&Descriptor) -> io::Result<Vec<u8>> + Send + 'static,
    ) -> napi::Result<Object<'env>> {
        let descriptor = self.0.clone().ok_or_else(|| thrown(io::ErrorKind::BrokenPipe.into()))?;
        // The promise is made only once there is a thread to settle it, or it would keep the process alive.
        let (sender, receiver) = std::sync::mpsc::channel::<Box<dyn FnOnce() + Send>>();
        platform::start_thread("globgrep-stdio", move || receiver.into_iter().for_each(|job| job())).map_err(thrown)?;
        let (deferred, promise) = env.create_deferred()?;
        _ = sender.send(Box::new(move || {
            let result = work(&descriptor);
            drop(descriptor);
            deferred.resolve(move |_| result.map(Buffer::from).map_err(thrown));
        }));
        Ok(promise)
    }
}

/// A worker that ends leaves no thread waiting.
impl Drop for NodeDescriptor {
    fn drop(&mut self) {
        self.close();
    }
}

#[allow(clippy::needless_pass_by_value, reason = "made for `map_err`")]
fn thrown(error: io::Error) -> napi::Error {
    napi::Error::from_reason(if error.kind() == io::ErrorKind::BrokenPipe {
        "EPIPE".to_owned()
    } else {
        error.to_string()
    })
}
