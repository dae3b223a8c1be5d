//! Stopping with a message: after a panic, a fault or an overflow of the stack.

use core::{
    arch::global_asm,
    fmt::{self, Write},
    panic::PanicInfo,
};

use cortex_m::{asm, peripheral::MPU};

use super::{chip::Interrupt, uart};

/// The guard has 2¹⁶ bytes, so that no frame can step over it.
const GUARD_BITS: u32 = 16;
// The MPU's bits. A region that grants no access needs only its size.
const REGION_ENABLE: u32 = 1 << 0;
const MPU_ENABLE: u32 = 1 << 0;
const ALLOW_THE_REST: u32 = 1 << 2;

unsafe extern "C" {
    /// From `memory.x`.
    static _stack_end: u8;
}

/// Makes the addresses under the stack fault.
pub(super) fn guard_stack() {
    let guard = (&raw const _stack_end).addr() as u32 - (1 << GUARD_BITS);
    // SAFETY: nothing else uses the MPU, and nothing of the program is in the region.
    unsafe {
        let mpu = &*MPU::PTR;
        mpu.rnr.write(0);
        mpu.rbar.write(guard);
        mpu.rasr.write((GUARD_BITS - 1) << 1 | REGION_ENABLE);
        mpu.ctrl.write(MPU_ENABLE | ALLOW_THE_REST);
    }
    asm::dsb();
    asm::isb();
}

// The stack may be what has failed, so the handler starts it afresh. It never returns.
global_asm!(
    ".section .HardFault.user, \"ax\"",
    ".global HardFault",
    ".type HardFault, %function",
    ".thumb_func",
    "HardFault:",
    "mov r0, sp",
    "ldr r1, =_stack_start",
    "mov sp, r1",
    "b {report}",
    report = sym report_fault,
);

extern "C" fn report_fault(stack_pointer: usize) -> ! {
    match stack_pointer < (&raw const _stack_end).addr() {
        true => halt(format_args!("fault: the kernel's stack has overflowed")),
        false => halt(format_args!("fault: a hard fault")),
    }
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    halt(format_args!("{info}"))
}

pub(super) fn halt(reason: fmt::Arguments<'_>) -> ! {
    struct Polled;

    impl Write for Polled {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.bytes().for_each(uart::write_now);
            Ok(())
        }
    }

    cortex_m::interrupt::disable();
    write!(Polled, "\r\n{reason}\r\nHalted.\r\n").ok();
    // One that is pending would end every `wfi`.
    Interrupt::disable_all();
    loop {
        asm::wfi();
    }
}
