//! Responsiveness and idleness. Virtual time makes every figure the same on every run.

use std::time::Duration;

use beepy_emu::{Boot, Firmware, Gesture};

use crate::beepy::{Beepy, millis};

#[test]
fn the_prompt_is_on_the_panel_within_250_ms() {
    for boot in [Boot::Fel, Boot::Sd, Boot::Spl, Boot::Spl1008] {
        let mut beepy = Beepy::at_entry(|config| config.boot = boot);
        beepy.until("the prompt", millis(1), |beepy| beepy.last_row() == ">");
        let time = beepy.machine.counters().time;
        println!("prompt after a {boot:?} boot: {time:.0?}");
        assert!(time <= millis(250));
    }
}

#[test]
fn a_missing_keyboard_does_not_hold_the_prompt_up() {
    let [with, without] = [Some(Firmware::V3), None].map(|firmware| {
        let mut beepy = Beepy::at_entry(|config| config.firmware = firmware);
        beepy.until("the prompt", millis(1), |beepy| beepy.last_row() == ">");
        beepy.machine.counters().time
    });
    println!("prompt with no keyboard: {without:.0?}, and with one: {with:.0?}");
    // Giving the keyboard up takes 15 ms, so the prompt misses the first frame.
    let frame = millis(42);
    assert!(without <= with + frame + millis(5));
}

/// Types and rubs out a letter `times` over, and returns the longest wait from a key's interrupt
/// to the last pixel that it changed. Spinning tasks never let the machine settle, so each key
/// has a fixed time.
fn slowest_echo(beepy: &mut Beepy, times: usize, rest: Duration) -> Duration {
    let mut slowest = Duration::ZERO;
    for (key, row) in [("w", "> w"), ("\x08", ">")].repeat(times) {
        let before = beepy.machine.counters().keyboard_interrupt;
        beepy.machine.perform(Gesture::typing(key).unwrap());
        beepy.until("the interrupt", millis(1), |beepy| {
            beepy.machine.counters().keyboard_interrupt != before
        });
        let interrupt = beepy.machine.counters().keyboard_interrupt.unwrap();
        beepy.run(rest);
        assert_eq!(beepy.last_row(), row);
        slowest = slowest.max(beepy.machine.counters().picture_changed - interrupt);
    }
    slowest
}

#[test]
fn a_key_is_on_the_panel_within_10_ms() {
    // Over two minutes, to meet the battery's readings.
    let slowest = slowest_echo(&mut Beepy::boot(|_| ()), 900, millis(63));
    println!("slowest key: {slowest:.2?}");
    assert!(slowest <= millis(10));
}

#[test]
fn a_key_is_on_the_panel_within_10_ms_beside_100_spinning_tasks() {
    let mut beepy = Beepy::boot(|_| ());
    for line in [
        "create buffer 8000 allot",
        ": empty begin again ;",
        ": bulk begin buffer buffer 1+ 7999 move again ;",
        ": floats begin 2e fsqrt fsin fdrop again ;",
        r#": text begin s" 1 2 + drop" evaluate again ;"#,
        ": crowd 25 0 do ['] empty spawn ['] bulk spawn ['] floats spawn ['] text spawn loop ;",
        "crowd",
    ] {
        beepy.tell(line).says("ok.");
    }
    let before = beepy.machine.counters();
    // Long enough for the emulator to stop if VCOM did.
    let slowest = slowest_echo(&mut beepy, 16, millis(63));
    let after = beepy.machine.counters();
    assert!(after.time - before.time > millis(2000));
    assert_eq!(after.idle, before.idle, "the tasks are spinning");
    println!("slowest key beside 100 spinning tasks: {slowest:.2?}");
    assert!(slowest <= millis(10));
}

#[test]
fn an_idle_system_is_in_wfi_99_percent_of_the_time() {
    let mut beepy = Beepy::boot(|_| ());
    let (before, span) = (beepy.machine.counters(), Duration::from_secs(120));
    beepy.run(span);
    let share = (beepy.machine.counters().idle - before.idle).div_duration_f64(span);
    println!("idle: {:.3}%", 100.0 * share);
    assert!(share >= 0.99);
}

#[test]
fn a_key_sends_only_its_own_row_to_the_panel() {
    let mut beepy = Beepy::boot(|_| ());
    let before = beepy.machine.counters().panel_lines;
    let lines = beepy.keys("w").machine.counters().panel_lines - before;
    assert!((1..=14).contains(&lines), "{lines}");
}
