//! RV64G on bare metal. It uses no compressed instructions and no later extension.

mod assembler;
mod encode;
mod glue;

use alloc::{sync::Arc, vec::Vec};

use forth3::Engine;

use crate::{
    Patience, Tally,
    compiler::{Buffer, NoMemory, Result},
    runtime,
};
pub(crate) use assembler::Assembler;
pub(crate) use glue::{ROUTINES, Routines, enter};

/// A promise about the machine, from which RISC-V firmware makes its engines.
#[derive(Clone, Copy, Debug)]
pub struct BareMetal {
    sync_instructions: fn(),
}

pub(crate) type Installer = BareMetal;

/// Code on the heap.
pub(crate) struct Block {
    bytes: Vec<u8>,
    /// Where the first instruction is in `bytes`, which may not be aligned themselves.
    start: usize,
}

impl Block {
    pub(crate) fn size_for(code: usize) -> usize {
        code + align_of::<u32>()
    }

    pub(crate) fn address(&self) -> usize {
        self.bytes.as_ptr().expose_provenance() + self.start
    }
}

impl BareMetal {
    /// Vouches for the machine.
    ///
    /// # Safety
    ///
    /// The whole heap must be executable, the processor must have its double-precision
    /// floating-point unit on, and misaligned loads
    /// and stores must work. `sync_instructions` must make code that has just been written visible
    /// to every hart that may run it, as `fence.i` does where there is one hart.
    #[expect(unsafe_code, reason = "only the firmware knows these things")]
    pub unsafe fn new(sync_instructions: fn()) -> Self {
        Self { sync_instructions }
    }

    /// An engine to give to [`forth3::Forth::set_engine`].
    pub fn engine(self) -> Engine {
        runtime::engine(self, Patience::Usual, None)
    }

    /// As [`Self::engine`], for a test that checks in `tally` that machine code ran.
    #[doc(hidden)]
    pub fn tallied_engine(self, patience: Patience, tally: Arc<Tally>) -> Engine {
        runtime::engine(self, patience, Some(tally))
    }

    pub(crate) fn install(self, code: &Buffer) -> Result<Block> {
        let (mut bytes, size) = (Vec::new(), Block::size_for(code.len()));
        bytes.try_reserve_exact(size)?;
        bytes.resize(size, 0);
        let start = bytes.as_ptr().addr().wrapping_neg() % align_of::<u32>();
        code.link(&mut bytes[start..], encode::patch)
            .ok_or(NoMemory)?;
        (self.sync_instructions)();
        Ok(Block { bytes, start })
    }
}
