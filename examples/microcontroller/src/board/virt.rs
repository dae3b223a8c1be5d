//! The 16550 UART and the second bank of CFI flash of QEMU's RISC-V virt machine.

use core::ops::Range;

// Linked for its critical section, which the heap needs.
use riscv as _;
pub(crate) use riscv_rt::entry;

pub(crate) const SAVED: Range<u32> = 0x2200_0000..0x2204_0000;
pub(super) const ERASE_SIZE: usize = 256 << 10;

const DATA: *mut u8 = 0x1000_0000 as _;
const LINE_CONTROL: *mut u8 = 0x1000_0003 as _;
const LINE_STATUS: *mut u8 = 0x1000_0005 as _;

const EIGHT_BITS_NO_PARITY: u8 = 0b11;
const DATA_READY: u8 = 1 << 0;
const TX_EMPTY: u8 = 1 << 5;

/// The bank is two chips side by side, and each gets every command.
const BOTH: u32 = 0x0001_0001;
const ERASE: u32 = 0x20 * BOTH;
const PROGRAM: u32 = 0x40 * BOTH;
const CONFIRM: u32 = 0xd0 * BOTH;
const READ_ARRAY: u32 = 0xff * BOTH;
const READY: u32 = 0x80 * BOTH;

pub(super) fn start_uart() {
    // SAFETY: these are the UART's registers, which only this module touches.
    unsafe { LINE_CONTROL.write_volatile(EIGHT_BITS_NO_PARITY) }
}

pub(crate) fn try_read() -> Option<u8> {
    // SAFETY: as above.
    unsafe { (LINE_STATUS.read_volatile() & DATA_READY != 0).then(|| DATA.read_volatile()) }
}

pub(super) fn write(byte: u8) {
    // SAFETY: as above.
    unsafe {
        while LINE_STATUS.read_volatile() & TX_EMPTY == 0 {}
        DATA.write_volatile(byte);
    }
}

/// # Safety
///
/// `place` must be in [`SAVED`].
unsafe fn command(place: *mut u32, [first, second]: [u32; 2]) {
    // SAFETY: the caller vouches for the place. After a command it reads as the status.
    unsafe {
        place.write_volatile(first);
        place.write_volatile(second);
        while place.read_volatile() & READY != READY {}
        place.write_volatile(READ_ARRAY);
    }
}

/// # Safety
///
/// `block` must be in [`SAVED`].
pub(super) unsafe fn erase(block: *mut u32) {
    // SAFETY: the caller vouches for the block.
    unsafe { command(block, [ERASE, CONFIRM]) }
}

/// # Safety
///
/// `place` must be in [`SAVED`].
pub(super) unsafe fn program(place: *mut u32, word: u32) {
    // SAFETY: the caller vouches for the place.
    unsafe { command(place, [PROGRAM, word]) }
}
