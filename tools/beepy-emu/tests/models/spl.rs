//! The state that U-Boot's SPL leaves.

use beepy_emu::{Boot, Check};

use crate::assembler::*;
use crate::guest::*;

const DEVICE_TREE: Register = Register(18);

fn after(boot: Boot, program: &mut Program) -> Run {
    Run::of(program.machine(|config| config.boot = boot))
}

/// Keeps `a1`, which the helpers overwrite.
fn with_device_tree() -> Program {
    let mut program = guest();
    program.addi(DEVICE_TREE, B, 0);
    program
}

#[test]
fn the_registers_are_as_real_spls_left_them() {
    for (boot, pll) in [(Boot::Spl, 0xFA00_1000), (Boot::Spl1008, 0xFA00_2900)] {
        let mut program = guest();
        program.read(CCU).read(CCU + 0x830).log_csr(MSTATUS);
        program.log_csr(0x7C0).log_csr(0x7C1).log_csr(MIE);
        assert_eq!(
            after(boot, &mut program).log(),
            [pll, 0x8100_010B, 0x7800, 0xC063_8000, 0x17F, 0]
        );
    }
}

#[test]
fn its_stack_and_its_trap_handler_cannot_be_used() {
    after(Boot::Spl, guest().sd(ZERO, Register(2), 0)).fails(Check::Unmodelled, "0x43d90");
    after(Boot::Spl, guest().emit(0)).fails(Check::NoTrapHandler, "IllegalInstruction");
}

#[test]
fn what_it_wrote_last_is_lost_if_discarded_before_a_clean() {
    let magic_after = |operation| {
        let mut program = with_device_tree();
        program.i_type(0x0B, 0, ZERO, DEVICE_TREE, operation);
        program.ld(B, DEVICE_TREE, 0).log(B).emit(WFI);
        // Keeps the code out of the tree's first cache line.
        after(Boot::Spl, program.pad_to(BASE + 0x400))
    };
    assert_eq!(magic_after(CLEAN | DISCARD).log(), [0xEDFE_0DD0]);
    magic_after(DISCARD).fails(Check::DataCache, "last store was lost");
}

#[test]
fn its_last_line_is_lost_if_the_uart_is_reset_at_once() {
    let sent = |program: &mut Program| {
        let mut run = after(Boot::Spl, program.write(CCU + 0x90C, 0)).finished();
        run.machine.take_serial().len()
    };
    assert_eq!(sent(guest().wait(UART + 0x14, 0x40, 0x40)), 64);
    assert_eq!(sent(&mut guest()), 0);
}
