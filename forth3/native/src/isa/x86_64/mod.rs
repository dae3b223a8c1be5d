//! x86-64, with nothing newer than SSE2.

mod assembler;
mod encode;
mod glue;

pub(crate) use assembler::Assembler;
