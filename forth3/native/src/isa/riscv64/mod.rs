//! RV64G. It uses no compressed instructions and no later extension.

mod assembler;
mod encode;
#[cfg(target_arch = "riscv64")]
mod glue;

pub(crate) use assembler::Assembler;
