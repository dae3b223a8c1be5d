//! The library as a Rust program uses it.

mod async_closures;
mod asynchronous;
mod bag;
mod callbacks;
mod calls;
mod closures;
#[path = "../words/disk.rs"]
mod disk;
#[cfg(feature = "freeze")]
mod freezing;
mod fuel;
mod fuzz;
mod handles;
mod inspect;
mod layers;
mod limits;
mod revoke;
mod tokens;

use forth3::{Config, Forth, Report, ThrowCode};

fn strict() -> Forth<()> {
    Forth::new((), Config::strict()).unwrap()
}

fn printed<T>(forth: &mut Forth<T>) -> String {
    String::from_utf8(forth.output().take()).unwrap()
}

#[track_caller]
fn code_of<V: std::fmt::Debug>(result: Result<V, Report>) -> ThrowCode {
    result.unwrap_err().code()
}

/// Only the allocation tests spare the disk anything.
fn spared<R>(work: impl FnOnce() -> R) -> R {
    work()
}
