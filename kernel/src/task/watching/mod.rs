//! Lets one task look into another, which answers for itself when it is next polled.

mod attachment;
mod faults;
mod inquiry;
mod profiling;

pub(crate) use attachment::Link;
pub(super) use attachment::serve_debugger;
pub(super) use faults::Faults;
pub(super) use inquiry::{Inquiries, answer, attend};
pub(crate) use inquiry::{Sight, ask_to_stop, describe};
pub(super) use profiling::run_profiled;
pub(crate) use profiling::{start_profile, stop_profile};
