//! No operating system: code is on the heap.

use alloc::{sync::Arc, vec::Vec};

use forth3::Engine;

use crate::{
    isa::Assembler,
    runtime::{self, Block, Pages, Patience, System, Tally},
};

/// A promise about the machine, from which RISC-V firmware makes its engines.
///
/// This example builds only for bare-metal RISC-V, where doc tests do not run.
///
/// ```ignore
/// use forth3::{Config, Error, Forth};
/// use forth3_native::BareMetal;
///
/// fn sync_instructions() {
///     // SAFETY: a fence changes no memory and no register.
///     unsafe { core::arch::asm!("fence.i") }
/// }
///
/// fn new_forth() -> Result<Forth<()>, Error> {
///     // SAFETY: this firmware has one hart, and meets the other conditions of `new`.
///     let machine = unsafe { BareMetal::new(sync_instructions) };
///     let mut forth = Forth::new((), Config::default())?;
///     forth.set_engine(Some(machine.engine()));
///     Ok(forth)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BareMetal {
    sync_instructions: fn(),
}

impl BareMetal {
    /// Vouches for the machine.
    ///
    /// # Safety
    ///
    /// - The whole heap must be executable, the processor must have its double-precision
    ///   floating-point unit on, and misaligned loads and stores must work.
    /// - `sync_instructions` must make code that has just been written visible to every hart that
    ///   may run it, as `fence.i` does where there is one hart.
    /// - Wherever a VM runs with one of these engines, the stack must have 64 KiB to spare beyond
    ///   what the interpreter needs, or a guard that stops an overflow. A program that recurses
    ///   deeply takes all of that.
    #[expect(unsafe_code, reason = "only the firmware knows these things")]
    pub unsafe fn new(sync_instructions: fn()) -> Self {
        Self { sync_instructions }
    }

    /// An engine to give to [`forth3::Forth::set_engine`].
    pub fn engine(self) -> Engine {
        runtime::engine::<Assembler>(self, Patience::Usual, None)
    }

    /// As [`Self::engine`], for a test that checks in `tally` that machine code ran.
    #[doc(hidden)]
    pub fn tallied_engine(self, patience: Patience, tally: Arc<Tally>) -> Engine {
        runtime::engine::<Assembler>(self, patience, Some(tally))
    }
}

impl Pages for Vec<u8> {
    fn heap_bytes(&self) -> usize {
        self.capacity()
    }
}

impl System for BareMetal {
    /// The heap does not align bytes, and instructions must be.
    fn size_for(len: usize) -> usize {
        len + align_of::<u32>()
    }

    fn install(self, len: usize, write: impl FnOnce(&mut [u8]) -> Option<()>) -> Option<Block> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(Self::size_for(len)).ok()?;
        bytes.resize(Self::size_for(len), 0);
        let start = bytes.as_ptr().addr().wrapping_neg() % align_of::<u32>();
        write(&mut bytes[start..])?;
        (self.sync_instructions)();
        Some((bytes.as_ptr().expose_provenance() + start, Arc::new(bytes)))
    }
}
