fn main() {
    // On macOS the set-up only lets symbols stay undefined, with a flag that LLVM's linker refuses. None is: napi looks
    // up Node's functions when the addon loads.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("macos") {
        napi_build::setup();
    }
}
