//! The kernel's one stack and the traps', and the guard below each.

use core::ops::Range;

use riscv::register::{Permission, Range as Match, pmpaddr0, pmpaddr1, pmpcfg0};

unsafe extern "C" {
    safe static _trap_guard_start: [u8; 0];
    safe static _trap_guard_end: [u8; 0];
    safe static _stack_guard_start: [u8; 0];
    safe static _stack_guard_end: [u8; 0];
    safe static _stack_start: [u8; 0];
}

/// The addresses that an overflowing stack runs into.
pub(crate) fn guard() -> Range<usize> {
    (&raw const _stack_guard_start).addr()..(&raw const _stack_guard_end).addr()
}

/// Those that an overflowing trap stack runs into.
pub(crate) fn trap_guard() -> Range<usize> {
    (&raw const _trap_guard_start).addr()..(&raw const _trap_guard_end).addr()
}

/// The first address above the image and its stack.
pub fn image_end() -> usize {
    (&raw const _stack_start).addr()
}

/// Makes any access to a guard trap.
pub(crate) fn protect() {
    let region = |guard: Range<usize>| (guard.start | (guard.len() / 2 - 1)) >> 2;
    // SAFETY: nothing lives in a guard. Only a locked entry binds machine mode.
    unsafe {
        pmpaddr0::write(region(guard()));
        pmpaddr1::write(region(trap_guard()));
        for entry in [0, 1] {
            pmpcfg0::set_pmp(entry, Match::NAPOT, Permission::NONE, true);
        }
    }
}
