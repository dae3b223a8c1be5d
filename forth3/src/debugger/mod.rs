//! The debugger's screen and keys. It runs inside the task that it watches, on any [terminal](crate::Terminal).

mod commands;
mod listing;
mod screen;

pub(crate) use commands::obey;
pub(crate) use screen::draw;
