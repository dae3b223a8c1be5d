//! Trap entry. Interrupts go to the PLIC's handlers, and every exception is a kernel bug.

use core::arch::global_asm;

use riscv::register::{mcause, mepc, mtval};

use crate::{fatal, plic, stack};

// Replaces riscv-rt's entry, which keeps to the interrupted stack, where it could not report an
// overflow, and does not save floating-point registers. Handlers run with interrupts masked and
// exceptions never return, so each trap can start at the top of the trap stack. The `sc` ends
// any reservation: a hart's own stores need not, so an interrupted compare-and-swap could otherwise
// undo a handler's change.
global_asm!(
    r#"
    .macro caller_saved integer, float
    .set .Lslot, 16
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \integer \register, .Lslot(sp)
    .set .Lslot, .Lslot + 8
    .endr
    .irp register, ft0, ft1, ft2, ft3, ft4, ft5, ft6, ft7, ft8, ft9, ft10, ft11, fa0, fa1, fa2, fa3, fa4, fa5, fa6, fa7
    \float \register, .Lslot(sp)
    .set .Lslot, .Lslot + 8
    .endr
    .endm

    .section .trap.start, "ax"
    .option push
    .option arch, +a, +d
    .balign 4
    .global _start_trap
_start_trap:
    csrw mscratch, sp
    la sp, _trap_stack_start - {frame}
    caller_saved sd, fsd
    frcsr t0
    sd t0, 0(sp)
    mv a0, ra
    csrr a1, mscratch
    call {handle}
    ld t0, 0(sp)
    fscsr t0
    sc.d zero, t0, (sp)
    caller_saved ld, fld
    csrr sp, mscratch
    mret
    .option pop
    "#,
    frame = const 16 + 8 * (16 + 20),
    handle = sym handle,
);

extern "C" fn handle(return_address: usize, stack_pointer: usize) {
    let cause = mcause::read();
    if cause.is_interrupt() {
        return plic::dispatch();
    }
    let (place, value) = (mepc::read(), mtval::read());
    let what = match cause.code() {
        5 | 7 if stack::guard().contains(&value) => "stack overflow",
        5 | 7 if stack::trap_guard().contains(&value) => "overflow of the trap stack",
        0 => "misaligned jump",
        1 => "instruction access fault",
        2 => "illegal instruction",
        3 => "breakpoint",
        4 => "misaligned load",
        5 => "load access fault",
        6 => "misaligned store",
        7 => "store access fault",
        11 => "environment call",
        _ => "unknown exception",
    };
    fatal::stop(format_args!(
        "kernel trap: {what} at {place:#x}\n\
         mcause {} mtval {value:#x}\n\
         ra {return_address:#x} sp {stack_pointer:#x}",
        cause.code(),
    ));
}
