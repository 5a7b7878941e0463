use std::{env, fs, path::Path};

fn main() {
    let target = env::var("TARGET").expect("Cargo sets TARGET");

    // On macOS the set-up only lets symbols stay undefined, with a flag that LLVM's linker refuses. None is: napi looks
    // up Node's functions when the addon loads.
    if !target.ends_with("apple-darwin") {
        napi_build::setup();
    }

    // Cargo.toml says why Rust must not strip. Microsoft's linker keeps symbols in a file of their own.
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    if is_release && !target.ends_with("msvc") && !target.ends_with("apple-darwin") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-s");
    }

    // cargo-zigbuild drops rustc's list of exports on Windows, so the linker gets another.
    if target.ends_with("windows-gnullvm") {
        let exports = Path::new(&env::var("OUT_DIR").expect("Cargo sets OUT_DIR")).join("addon.def");
        fs::write(&exports, "EXPORTS\nnapi_register_module_v1\n").expect("OUT_DIR is writable");
        println!("cargo::rustc-cdylib-link-arg={}", exports.display());
    }
}
