//! RV64G. It uses no compressed instructions and no later extension.

mod assembler;
mod encode;
mod glue;

pub(crate) use assembler::Assembler;
