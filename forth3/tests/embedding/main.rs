//! The library as a Rust program uses it.

mod asynchronous;
mod bag;
mod calls;
mod closures;
mod fuel;
mod fuzz;
mod handles;
mod limits;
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
