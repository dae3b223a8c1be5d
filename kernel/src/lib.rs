//! The Holdall kernel: an async executor that runs thousands of Forth tasks.
//!
//! A platform implements [`Platform`], makes a [`Kernel`], spawns its device
//! drivers on it, and then owns the main loop: call [`Kernel::tick`] and sleep
//! for as long as the answer allows.

#![no_std]

extern crate alloc;

mod channel;
pub mod console;
mod executor;
pub mod fs;
mod irq;
mod kernel;
mod object;
mod pipe;
mod platform;
mod reserve;
pub mod sermux;
mod session;
mod task;
#[doc(hidden)]
pub mod testing;
pub mod time;
pub mod tty;
mod waiters;
mod words;

pub use executor::yield_now;
pub use forth3;
pub use irq::IrqQueue;
pub use kernel::{Kernel, Next};
pub use object::Object;
pub use pipe::{Closed, Pipe};
pub use platform::{HeapUsage, Platform, Power};
pub use reserve::{Region, Reserve};
pub use session::{Outcome, Session};
pub use task::{Charge, Task, TaskId, TaskLocal, Vm};
pub use words::Words;
