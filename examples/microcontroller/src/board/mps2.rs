//! The first CMSDK UART of Arm's MPS2 board. It has no flash, so a part of the RAM that holds the
//! firmware stands in for some.

use core::ops::Range;

// Linked for its critical section, which the heap needs.
use cortex_m as _;
pub(crate) use cortex_m_rt::entry;

pub(crate) const SAVED: Range<u32> = 0x3_0000..0x4_0000;
pub(super) const ERASE_SIZE: usize = 1024;

const DATA: *mut u32 = 0x4000_4000 as _;
const STATE: *mut u32 = 0x4000_4004 as _;
const CONTROL: *mut u32 = 0x4000_4008 as _;
const BAUD_DIVIDER: *mut u32 = 0x4000_4010 as _;

const TX_FULL: u32 = 1 << 0;
const RX_FULL: u32 = 1 << 1;
const ENABLE_TX_AND_RX: u32 = 0b11;

pub(super) fn start_uart() {
    // SAFETY: these are the UART's registers, which only this module touches.
    unsafe {
        BAUD_DIVIDER.write_volatile(25_000_000 / 115_200);
        CONTROL.write_volatile(ENABLE_TX_AND_RX);
    }
}

pub(crate) fn try_read() -> Option<u8> {
    // SAFETY: as above.
    unsafe { (STATE.read_volatile() & RX_FULL != 0).then(|| DATA.read_volatile() as u8) }
}

pub(super) fn write(byte: u8) {
    // SAFETY: as above.
    unsafe {
        while STATE.read_volatile() & TX_FULL != 0 {}
        DATA.write_volatile(byte.into());
    }
}

/// # Safety
///
/// `block` must be the start of a block in [`SAVED`].
pub(super) unsafe fn erase(block: *mut u32) {
    // SAFETY: the caller vouches for the block.
    unsafe { block.cast::<u8>().write_bytes(0xff, ERASE_SIZE) }
}

/// # Safety
///
/// `place` must be in [`SAVED`].
pub(super) unsafe fn program(place: *mut u32, word: u32) {
    // SAFETY: the caller vouches for the place.
    unsafe { place.write_volatile(place.read_volatile() & word) }
}
