//! UART0.

use beepy_emu::{Check, Fault};

use crate::guest::*;

#[test]
fn bytes_leave_at_115200_baud() {
    let mut program = guest();
    for byte in *b"hello" {
        program.write(UART, byte.into());
    }
    let mut run = program.wait(UART + 0x14, 0x40, 0x40).run().finished();
    assert_eq!(run.machine.take_serial(), b"hello");
    assert_eq!(run.machine.counters().time.as_micros(), 434);
}

#[test]
fn sending_needs_the_pin_the_baud_rate_and_room() {
    guest()
        .write(GPIO + 0x34, 0x61)
        .write(UART, 0)
        .fails(Check::PinFunction, "PB8");
    let mut program = guest();
    program
        .write(UART + 0x0C, 0x83)
        .write(UART, 12)
        .write(UART + 0x0C, 3);
    program.write(UART, 0).fails(Check::Clock, "125000 baud");
    let burst = |len| (0..len).fold(&mut guest(), |p, _| p.write(UART, 0)).run();
    burst(65).finished();
    burst(66).fails(Check::Sequence, "full transmit FIFO");
}

#[test]
fn input_below_the_trigger_level_interrupts_by_timeout() {
    let mut program = guest();
    program
        .write(UART + 8, 0x81)
        .write(UART + 4, 1)
        .await_interrupt(18);
    let mut machine = program
        .read(UART + 8)
        .read(UART)
        .read(UART)
        .read(UART + 8)
        .machine(|_| ());
    machine.send_serial(b"ok");
    assert_eq!(
        Run::of(machine).log(),
        [18, 0xCC, b'o'.into(), b'k'.into(), 0xC1]
    );
}

#[test]
fn input_that_nobody_reads_is_counted_as_overrun() {
    for (len, overruns) in [(64, false), (65, true)] {
        let mut machine = guest().sleep(10_000).machine(|_| ());
        machine.send_serial(&vec![0; len]);
        assert_eq!(
            Run::of(machine).machine.counters().serial_overruns > 0,
            overruns
        );
    }
}

#[test]
fn a_byte_that_is_really_lost_shows_once_in_the_line_status() {
    let mut program = guest();
    program.sleep(10_000).read(UART + 0x14).read(UART + 0x14);
    let mut machine = program.machine(|_| ());
    machine.set_fault(Fault::UartOverrun, 100);
    machine.send_serial(&[0; 65]);
    let run = Run::of(machine);
    assert_eq!(run.machine.serial_backlog(), 0);
    assert_eq!(run.log(), [0x63, 0x61]);
}

#[test]
fn a_line_control_write_while_busy_is_dropped_and_interrupts() {
    let mut program = guest();
    program
        .write(UART, 0)
        .write(UART + 0x0C, 0x83)
        .read(UART + 0x0C)
        .read(UART + 8);
    assert_eq!(
        program.read(UART + 0x7C).read(UART + 8).run().log(),
        [3, 0xC7, 7, 0xC1]
    );
}
