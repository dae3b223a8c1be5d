//! Links the firmware with its board's memory map.

use std::env;

fn main() {
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        let architecture = env::var("CARGO_CFG_TARGET_ARCH").unwrap();
        let folder = env!("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-search={folder}/link/{architecture}");
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
        // Identical functions become one.
        println!("cargo::rustc-link-arg-bins=--icf=all");
    }
    println!("cargo::rerun-if-changed=link");
}
