//! Clocks, pins, interrupts and timers.

use std::time::Duration;

use beepy_emu::{Boot, Check};

use crate::assembler::*;
use crate::guest::*;

const TIMER: u32 = 0x0205_0000;

#[test]
fn a_block_must_be_clocked_and_out_of_reset() {
    let blocks = [
        ("DMAC", 0x0300_2000, 0x70C, 0),
        ("SMHC0", 0x0402_0000, 0x84C, 0),
        ("UART0", 0x0250_0014, 0x90C, 0),
        ("TWI0", 0x0250_2010, 0x91C, 0),
        ("SPI1", 0x0402_6004, 0x96C, 1),
    ];
    for (name, register, gate, unit) in blocks {
        let touch = |bits: u32| guest().write(CCU + gate, bits << unit).read(register).run();
        touch(0x1_0001).finished();
        touch(0x1_0000).fails(
            Check::GatedBlock,
            &format!("{name} was used while its bus clock"),
        );
        touch(0x0_0001).fails(
            Check::GatedBlock,
            &format!("{name} was used while it is held in reset"),
        );
    }
}

#[test]
fn the_clint_has_no_mtime_and_takes_no_wide_access() {
    guest().write(CLINT + 0x4000, 0).run().finished();
    guest().read(CLINT + 0xBFF8).fails(Check::Mtime, "time CSR");
    guest()
        .li(A, CLINT + 0x4000)
        .sd(ZERO, A, 0)
        .fails(Check::AccessWidth, "64 bits");
    guest()
        .li(A, CLINT + 0x4000)
        .ld(B, A, 0)
        .fails(Check::AccessWidth, "CLINT");
}

#[test]
fn what_is_not_modelled_is_not_guessed() {
    guest().read(0).fails(Check::Unmodelled, "accessed 0x0,");
    guest().read(CCU + 0xFFC).fails(Check::Unmodelled, "0xffc");
    guest()
        .i_type(0x67, 0, ZERO, ZERO, 0)
        .fails(Check::Unmodelled, "jumped");
}

#[test]
fn time_counts_at_24_mhz_and_sleep_is_idle() {
    let run = guest().log_csr(TIME).sleep(500_000).log_csr(TIME).run();
    let counters = run.machine.counters();
    assert_eq!(
        (counters.time.as_millis(), counters.idle.as_millis()),
        (500, 499)
    );
    let log = run.log();
    assert_eq!((log[1] - log[0]) / 24, 500_000);
}

/// Runs 2,016,000 instructions after `prepare`, and returns the milliseconds that they took.
fn spin_after_sd_boot(prepare: impl Fn(&mut Program) -> &mut Program) -> Run {
    let mut program = guest();
    let again = prepare(&mut program).li(C, 1_008_000).here();
    program.addi(C, C, !0).branch(1, C, ZERO, again);
    Run::of(program.machine(|config| config.boot = Boot::Sd))
}

#[test]
fn the_core_runs_one_instruction_a_cycle_of_its_pll() {
    fn retune(program: &mut Program) -> &mut Program {
        program.write(CCU + 0xD00, 0x301).write(CCU, 0xE800_2900)
    }
    let millis = |run: Run| run.finished().machine.counters().time.as_millis();
    let switch = 0x0500_0100;
    assert_eq!(millis(spin_after_sd_boot(|p| p)), 4);
    let fast = spin_after_sd_boot(|p| {
        retune(p)
            .wait(CCU, 1 << 28, 1 << 28)
            .write(CCU + 0xD00, switch)
    });
    assert_eq!(millis(fast), 2);
    spin_after_sd_boot(|p| retune(p).write(CCU + 0xD00, switch))
        .fails(Check::Clock, "not yet locked");
    spin_after_sd_boot(|p| p.write(CCU, 0xE800_2900)).fails(Check::Clock, "PLL_CPU");
}

#[test]
fn pins_read_their_latch_their_pull_or_the_board() {
    let port_d = GPIO + 0x90;
    let mut program = guest();
    program
        .write(port_d, 0xFFFF_F001)
        .write(port_d + 0x10, 0b101)
        .write(port_d + 0x24, 0b01_00);
    assert_eq!(program.read(port_d + 0x10).run().log(), [0b011]);
    guest()
        .write(port_d + 4, 0x1FFF_FFFF)
        .fails(Check::PinFunction, "PD15");
}

fn timer_interrupt() -> Program {
    let mut program = guest();
    program
        .write(TIMER + 0x14, 24_000)
        .write(TIMER + 0x10, 0x07)
        .write(TIMER, 1)
        .await_interrupt(75);
    program
}

#[test]
fn a_level_interrupt_repeats_until_its_cause_is_cleared() {
    let claim = PLIC + 0x20_0004;
    let mut program = timer_interrupt();
    program
        .read(claim)
        .write(claim, 75)
        .read(claim)
        .write(TIMER + 4, 1)
        .write(claim, 75)
        .read(claim);
    let run = program.await_interrupt(75).run();
    assert_eq!(run.machine.counters().time.as_millis(), 2);
    assert_eq!(run.log(), [75, 0, 75, 0, 75]);
}

#[test]
fn a_masked_source_is_not_claimed_and_cannot_be_completed() {
    let (claim, enable) = (PLIC + 0x20_0004, PLIC + 0x2008);
    assert_eq!(
        timer_interrupt()
            .write(claim, 75)
            .write(enable, 0)
            .read(claim)
            .run()
            .log(),
        [75, 0]
    );
    timer_interrupt()
        .write(enable, 0)
        .write(claim, 75)
        .fails(Check::Sequence, "never fires again");
}

#[test]
fn the_watchdog_resets_a_machine_that_does_not_feed_it() {
    let mut program = guest();
    program
        .write(WATCHDOG + 0x14, 0x16AA_0001)
        .write(WATCHDOG + 0x18, 0x16AA_0001);
    let mut machine = program
        .sleep(400_000)
        .write(WATCHDOG + 0x10, 0x14AF)
        .machine(|_| ());
    for (millis, resets) in [(899, 0), (2, 1), (900, 2)] {
        machine.run(Duration::from_millis(millis)).unwrap();
        assert_eq!(machine.counters().resets, resets);
    }
    guest()
        .write(WATCHDOG + 0x08, 1)
        .fails(Check::Sequence, "lacks the key");
}

#[test]
fn a_soft_reset_needs_the_watchdog_disabled() {
    let reset_in_mode = |mode: u32| {
        let mut program = guest();
        program
            .write(WATCHDOG + 0x18, 0x16AA_0000 | mode)
            .sleep(600)
            .write(WATCHDOG + 0x08, 0x16AA_0001);
        program
    };
    let mut machine = reset_in_mode(0xB0).machine(|_| ());
    machine.run(Duration::from_millis(1)).unwrap();
    assert_eq!(machine.counters().resets, 1);
    reset_in_mode(0xB1).fails(Check::Sequence, "only while the watchdog is disabled");
}
