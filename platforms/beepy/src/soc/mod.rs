//! Drivers for the Allwinner D1.
//!
//! `d1-pac` has two traps. Its `write` starts from zero rather than from the real reset value, so
//! every `write` here names the whole register. And its `modify` writes pending flags back, which
//! clears them, so it is never used on a register that has any.

pub(crate) mod cache;
pub(crate) mod ccu;
pub(crate) mod gpio;
pub(crate) mod smhc;
pub(crate) mod spi;
pub(crate) mod timer;
pub(crate) mod twi;
pub(crate) mod twi_polled;
pub(crate) mod uart;

use core::ops::Range;
use core::ptr;

use d1_pac::generic::{Reg, Writable};
use d1_pac::{Interrupt, Peripherals};
use holdall_riscv::Machine;
use holdall_riscv::plic::Source;

/// Boards have 512 MiB or more, and no loader tells us which.
pub(crate) const DRAM: Range<usize> = 0x4000_0000..0x6000_0000;

pub(crate) const MACHINE: Machine = Machine {
    plic: 0x1000_0000,
    plic_sources: 176,
    clint: 0x1400_0000,
    timer_hertz: 24_000_000,
};

/// The registers of every block. Each has one driver, and what a driver shares with its interrupt
/// handler it touches in critical sections.
fn registers() -> Peripherals {
    // SAFETY: the handles are only addresses of volatile registers, and no code relies on their
    // being unique.
    unsafe { Peripherals::steal() }
}

/// Writes a whole register that holds a number or a set of flags.
fn store<R: Writable<Ux = u32>>(register: &Reg<R>, value: u32) {
    // SAFETY: the register is writable. The values that could harm memory are the addresses given
    // to DMA engines, and the drivers that store those say why they are valid.
    unsafe { register.as_ptr().write_volatile(value) }
}

fn source(interrupt: Interrupt) -> Source {
    Source(interrupt as usize)
}

/// An address as a DMA engine takes it. All of DRAM lies below 4 GiB.
fn bus_address<T: ?Sized>(pointer: *const T) -> u32 {
    pointer.expose_provenance() as u32
}

/// The serial number in the chip's fuses.
pub(crate) fn serial_number() -> u128 {
    let words = ptr::with_exposed_provenance::<u32>(0x0300_6200);
    (0..4).fold(0, |number, index| {
        // SAFETY: these four read-only registers are always clocked.
        number << 32 | u128::from(unsafe { words.add(index).read_volatile() })
    })
}
