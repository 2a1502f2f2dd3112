//! Links the command so that it starts sooner on Linux: see `src/process.rs`.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux" && setting("ENV") == "gnu" && !setting("FEATURE").contains("crt-static") {
        // With the unwinder linked in, the C library is the only one to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        // At a fixed address, the loader does not have to rewrite every page that holds a pointer.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
