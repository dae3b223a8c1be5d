//! A safe, resumable Forth 2012 virtual machine for firmware and servers.
//!
//! No program can hurt its host: memory is checked, every allocation is charged to a quota, and
//! an endless loop runs out of fuel. The crate needs only `core` and `alloc`.
//!
//! ```
//! use forth3::{Config, Forth, ThrowCode};
//!
//! let mut forth = Forth::new((), Config::strict())?;
//! forth.register("vat", |cents: i32| cents / 5)?;
//! forth.eval(": price ( cents count -- total ) * dup vat + ;")?;
//! assert_eq!(forth.call::<i32>("price", (250, 4))?, 1200);
//!
//! let report = forth.eval(": spin begin again ;  spin").unwrap_err();
//! assert_eq!(report.code(), ThrowCode::OUT_OF_FUEL);
//! # Ok::<(), forth3::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Choose word sets and limits | [`Config`], [`word_sets`] |
//! | Add words | [`Forth::register`], [`Forth::add_builtin`], [`AsyncBuiltins`] |
//! | Run code | [`Forth::eval`], [`Forth::call`], [`AsyncForth`] |
//! | Pass values and objects | [`FromStack`], [`ToStack`], [`Forth::hold`] |
//! | Handle errors | [`Report`], [`Error::host`], [`Error::fatal`] |
//! | Give each user a VM | [`Forth::fork`] |
//! | Write your own loop | [`Forth::run`], [`Stop`], [`Terminal`], [`Files`] |

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bag;
// Slot code, for `forth3-native` alone. Like all that is hidden, any release may change it.
#[doc(hidden)]
pub mod code;
mod compiler;
mod config;
mod declare;
mod dictionary;
mod error;
pub mod formula;
mod forth;
mod host;
mod interpreter;
mod machine;
mod memory;
mod message;
mod output;
mod quota;
mod report;
mod stack;
mod stop;
mod words;

pub use bag::Bag;
pub use code::engine::Engine;
pub use config::Config;
pub use declare::{WordDoc, WordSet};
pub use dictionary::Xt;
pub use error::{Error, ThrowCode};
pub use forth::{
    AsyncBuiltins, AsyncForth, Builtin, Callee, Ending, Forth, FromStack, HostClosure, ToStack,
};
pub use host::{
    Absent, ekey,
    files::{FileId, FileRequest, Files, OpenMode},
    terminal::{Terminal, TerminalRequest},
};
pub use machine::Guard;
pub use output::Output;
pub use report::{Frame, Location, Report};
pub use stop::{AsyncId, Fuel, Stop};
pub use words::word_sets;

// Runs the examples of the embedding guide. The file is a link, which packaging turns into a copy.
#[cfg(doctest)]
#[doc = include_str!("../embedding.md")]
struct Guide;
