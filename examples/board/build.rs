//! Links the firmware with the board's memory map.

use std::env;

fn main() {
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
        // `cortex-m-rt`'s script, which includes `memory.x`.
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
        // Identical functions become one.
        println!("cargo::rustc-link-arg-bins=--icf=all");
    }
    println!("cargo::rerun-if-changed=memory.x");
}
