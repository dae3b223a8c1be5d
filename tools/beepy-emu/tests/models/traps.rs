//! The parts of the core that QEMU's cannot vouch for: interrupts, and what is T-Head's own.

use beepy_emu::Check;

use crate::assembler::*;
use crate::guest::*;

/// Runs `body`, and returns `mcause` and `mtval` at its first trap.
fn trap(body: impl Fn(&mut Program) -> &mut Program) -> Vec<u32> {
    let handler = BASE + 0x400;
    let mut program = guest();
    body(program.set_csr(MTVEC, handler as u32)).emit(WFI);
    program
        .pad_to(handler)
        .set_csr(MIE, 0)
        .log_csr(MCAUSE)
        .log_csr(MTVAL)
        .run()
        .log()
}

#[test]
fn floating_point_traps_until_it_is_switched_on() {
    let fadd = 0x0200_0053;
    assert_eq!(trap(|p| p.emit(fadd)), [2, fadd]);
    assert_eq!(trap(|p| p.set_csr(MSTATUS, 1 << 13).emit(fadd)), []);
}

#[test]
fn cache_instructions_trap_without_theadisaee() {
    assert_eq!(trap(|p| p.set_csr(0x7C0, 0).emit(SYNC)), [2, SYNC]);
}

#[test]
fn fence_tso_is_illegal_and_the_fence_that_it_weakens_is_not() {
    for fence_tso in [0x8330_000F, 0x8335_858F] {
        assert_eq!(trap(|p| p.emit(fence_tso)), [2, fence_tso]);
    }
    assert_eq!(trap(|p| p.emit(0x0330_000F)), []);
}

#[test]
fn devices_take_no_misaligned_access_and_no_atomics() {
    assert_eq!(trap(|p| p.write(BUFFER + 1, 0)), []);
    assert_eq!(trap(|p| p.write(CCU + 1, 0)), [6, CCU + 1]);
    assert_eq!(trap(|p| p.li(A, CCU).i_type(0x2F, 2, B, A, 0)), [7, CCU]);
}

#[test]
fn a_locked_pmp_entry_guards_its_page() {
    fn guard(program: &mut Program) -> &mut Program {
        program
            .write(BUFFER + 8, 0)
            .set_csr(0x3B0, BUFFER >> 2 | 0x1FF)
            .set_csr(0x3A0, 0x98)
    }
    assert_eq!(trap(|p| guard(p).write(BUFFER + 8, 0)), [7, BUFFER + 8]);
    assert_eq!(
        trap(|p| guard(p).cache(DISCARD, BUFFER).read(BUFFER)),
        [5, BUFFER]
    );
    assert_eq!(
        trap(|p| guard(p).write(BUFFER + 4096, 0).write(BUFFER - 4, 0)),
        []
    );
}

#[test]
fn an_interrupt_is_taken_only_when_enabled_and_returns_to_its_instruction() {
    assert_eq!(
        trap(|p| p.write(CLINT, 1).set_csr(MIE, 8).set_csr(MIE, 0)),
        []
    );
    assert_eq!(
        trap(|p| p.write(CLINT, 1).set_csr(MIE, 8).set_csr(MSTATUS, 8)),
        [3, 0]
    );

    let vectors = BASE + 0x400;
    let mut program = guest();
    program
        .set_csr(MTVEC, vectors as u32 | 1)
        .write(CLINT, 1)
        .set_csr(MIE, 8)
        .set_csr(MSTATUS, 8);
    let interrupted = program.here() as u32;
    program.log_csr(MSTATUS).set_csr(MIE, 0).emit(WFI);
    program
        .pad_to(vectors + 4 * 3)
        .log_csr(MEPC)
        .log_csr(MSTATUS)
        .write(CLINT, 0)
        .emit(MRET);
    assert_eq!(program.run().log(), [interrupted, 0x1880, 0x88]);
}

#[test]
fn a_trap_with_no_handler_is_named() {
    guest()
        .emit(0)
        .fails(Check::NoTrapHandler, "IllegalInstruction");
}

#[test]
fn the_cache_registers_read_back_as_on_a_board() {
    let mut program = guest();
    program
        .log_csr(0x7C0)
        .log_csr(0x7C1)
        .enable_data_cache()
        .set_csr(0x7C5, 0x16_E30C);
    assert_eq!(
        program.log_csr(0x7C1).log_csr(0x7C5).run().log(),
        [0xC040_8000, 0x109, 0x17F, 0x610C]
    );
}
