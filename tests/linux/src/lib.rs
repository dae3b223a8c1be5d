//! Boots Debian's Linux in QEMU, and works Holdall's packages in it. Anything that goes wrong is a panic.

#![cfg(all(unix, feature = "qemu"))]

mod chart;
mod guest;
mod keyboard;
mod picture;

use std::{env, path::PathBuf};

pub use chart::{Layer, chart, keymap};
pub use guest::{ACTIVE_TERMINAL, Guest, Machine};
pub use keyboard::{Cap, Code, Events};
pub use picture::Picture;

/// The package for one of Debian's architectures.
pub fn package(architecture: &str) -> PathBuf {
    let name = format!("holdall_{}_{architecture}.deb", env!("CARGO_PKG_VERSION"));
    path_in("HOLDALL_PACKAGES").join(name)
}

/// The path that the recipe gives in an environment variable.
fn path_in(variable: &str) -> PathBuf {
    let path = env::var_os(variable);
    (path.unwrap_or_else(|| panic!("`just test-linux` sets {variable}"))).into()
}
