//! The UART and the flash of the nRF51, a Cortex-M0, as the BBC micro:bit wires them.

use core::ops::Range;

// Linked for its critical section, which the heap and the VM need.
use cortex_m as _;
pub(crate) use cortex_m_rt::entry;

pub(crate) const SAVED: Range<u32> = 0x3_0000..0x4_0000;
pub(super) const ERASE_SIZE: usize = 1024;

const START_RX: *mut u32 = 0x4000_2000 as _;
const START_TX: *mut u32 = 0x4000_2008 as _;
const RX_READY: *mut u32 = 0x4000_2108 as _;
const TX_READY: *mut u32 = 0x4000_211c as _;
const ENABLE: *mut u32 = 0x4000_2500 as _;
const TX_PIN: *mut u32 = 0x4000_250c as _;
const RX_PIN: *mut u32 = 0x4000_2514 as _;
const RX_DATA: *mut u32 = 0x4000_2518 as _;
const TX_DATA: *mut u32 = 0x4000_251c as _;

const FLASH_READY: *mut u32 = 0x4001_e400 as _;
const FLASH_MODE: *mut u32 = 0x4001_e504 as _;
const ERASE_PAGE: *mut u32 = 0x4001_e508 as _;
const READING: u32 = 0;
const WRITING: u32 = 1;
const ERASING: u32 = 2;

pub(super) fn start_uart() {
    for (register, value) in [
        (TX_PIN, 24),
        (RX_PIN, 25),
        (ENABLE, 4),
        (START_RX, 1),
        (START_TX, 1),
    ] {
        // SAFETY: these are the UART's registers, which only this module touches.
        unsafe { register.write_volatile(value) }
    }
}

pub(crate) fn try_read() -> Option<u8> {
    // SAFETY: as above.
    unsafe {
        (RX_READY.read_volatile() != 0).then(|| {
            RX_READY.write_volatile(0);
            RX_DATA.read_volatile() as u8
        })
    }
}

pub(super) fn write(byte: u8) {
    // SAFETY: as above.
    unsafe {
        TX_DATA.write_volatile(byte.into());
        while TX_READY.read_volatile() == 0 {}
        TX_READY.write_volatile(0);
    }
}

/// # Safety
///
/// The write must change only flash that holds no firmware.
unsafe fn write_in_mode(mode: u32, place: *mut u32, word: u32) {
    // SAFETY: these are the flash's registers, and the caller vouches for the place.
    unsafe {
        FLASH_MODE.write_volatile(mode);
        place.write_volatile(word);
        while FLASH_READY.read_volatile() == 0 {}
        FLASH_MODE.write_volatile(READING);
    }
}

/// # Safety
///
/// `block` must be in [`SAVED`].
pub(super) unsafe fn erase(block: *mut u32) {
    // SAFETY: the caller vouches for the block.
    unsafe { write_in_mode(ERASING, ERASE_PAGE, block as u32) }
}

/// # Safety
///
/// `place` must be in [`SAVED`].
pub(super) unsafe fn program(place: *mut u32, word: u32) {
    // SAFETY: the caller vouches for the place.
    unsafe { write_in_mode(WRITING, place, word) }
}
