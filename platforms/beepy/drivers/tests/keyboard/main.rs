//! The keyboard driver against a mock of both firmwares.

mod clock;
mod rig;

use std::collections::BTreeSet;
use std::rc::Rc;

use holdall_beepy_drivers::bus::Error;
use holdall_kernel::Power;
use holdall_kernel::console::{Key, KeyAction};
use rig::{Codes, Rig, V1, V3, letter};

const SHIFT: Codes = (0x1b, 0xe1);
const ALT: Codes = (0x1a, 0xe2);
const SYM: Codes = (0x1d, 0xe6);
const CALL: Codes = (0x06, 0x74);
const BERRY: Codes = (0x11, 0x76);
const BACK: Codes = (0x07, 0x29);
const END_CALL: Codes = (0x12, 0x78);
const POWER: Codes = (0xee, 0x66);
const SPACE: Codes = (0x20, 0x2c);
const ENTER: Codes = (0x0a, 0x28);
const BACKSPACE: Codes = (0x08, 0x2a);
const MICROPHONE: Codes = (0x7e, 0x27);
const DOLLAR: Codes = (0x24, 0x7f);
const A: Codes = letter(b'a');
const W: Codes = letter(b'w');

#[test]
fn the_layers_match_the_keys_and_cover_ascii() {
    for version in [V1, V3] {
        let rig = Rig::new(version);
        let layer = |modifier: &[Codes]| {
            for key in b"qwertyuiopasdfghjklzxcvbnm" {
                rig.tap(modifier);
                rig.tap(&[letter(*key)]);
            }
            rig.typed()
        };
        let (alt, sym) = (layer(&[ALT]), layer(&[SYM]));
        assert_eq!(alt, "#123()_-+@*456/:;'\"789?!,.");
        assert_eq!(sym, "~`{}[]<>^%=\\|&");
        rig.tap(&[SPACE, DOLLAR, MICROPHONE]);
        let all = [rig.typed(), layer(&[]), layer(&[SHIFT]), alt, sym].concat();
        assert_eq!(all.chars().collect::<BTreeSet<_>>(), (' '..='~').collect());
    }
}

#[test]
fn the_keys_that_the_keyboard_lacks_can_be_typed() {
    for version in [V1, V3] {
        let rig = Rig::new(version);
        rig.tap(&[
            CALL, A, BACK, ALT, ENTER, SYM, BACKSPACE, CALL, ALT, W, BERRY, END_CALL,
        ]);
        assert_eq!(rig.typed(), "^a<Escape><Tab><Delete>^1^o^c");
    }
}

#[test]
fn modifiers_are_tapped_locked_or_held() {
    let rig = Rig::new(V3);
    rig.tap(&[ALT, W, W]);
    assert_eq!(rig.typed(), "1w");
    rig.tap(&[ALT, ALT, W, W, ALT, W]);
    assert_eq!(rig.typed(), "11w");
    rig.down(SHIFT);
    rig.queue(SHIFT, 2);
    rig.tap(&[W, W]);
    rig.up(SHIFT);
    rig.queue(SHIFT, 0);
    rig.tap(&[W]);
    assert_eq!(rig.typed(), "WWw");
}

#[test]
fn a_release_names_the_key_that_was_pressed() {
    let rig = Rig::new(V3);
    rig.down(ALT);
    rig.down(W);
    rig.up(ALT);
    rig.up(W);
    let events: Vec<_> = rig
        .events()
        .iter()
        .map(|event| (event.key, event.action))
        .collect();
    assert_eq!(
        events,
        [
            (Key::Char('1'), KeyAction::Press),
            (Key::Char('1'), KeyAction::Release)
        ]
    );
}

#[test]
fn a_held_key_repeats_until_released_even_if_that_interrupt_is_lost() {
    let rig = Rig::new(V1);
    rig.down(A);
    rig.wait(400);
    assert_eq!(rig.typed(), "a");
    rig.wait(220);
    assert_eq!(rig.typed(), "aaaa");
    rig.queue(A, 3);
    rig.wait(1000);
    assert_eq!(rig.typed(), "");
}

#[test]
fn a_key_without_an_interrupt_is_found_by_polling() {
    let rig = Rig::new(V3);
    rig.queue(A, 1);
    rig.wait(110);
    assert_eq!(rig.typed(), "a");
}

#[test]
fn the_trackpad_gives_arrows_and_leaves_a_tapped_modifier_alone() {
    let rig = Rig::new(V3);
    rig.tap(&[SYM]);
    rig.swipe(5, 3);
    assert_eq!(rig.typed(), "");
    rig.swipe(12, 4);
    rig.swipe(0, -8);
    rig.tap(&[A]);
    assert_eq!(rig.typed(), "<Right><Right><Up>=");
    rig.down(SYM);
    rig.swipe(-128, 127);
    assert_eq!(rig.typed(), "<Home>".repeat(16));
}

#[test]
fn lost_events_let_go_of_keys_and_modifiers() {
    let overflow = |rig: &Rig| {
        rig.firmware.borrow_mut().registers.insert(3, 1);
        rig.pulse();
    };
    let bus_error = |rig: &Rig| {
        rig.firmware.borrow_mut().garble_event = true;
        rig.up(A);
    };
    for lose in [overflow, bus_error] {
        let rig = Rig::new(V3);
        rig.down(SHIFT);
        rig.down(A);
        lose(&rig);
        rig.wait(2000);
        rig.tap(&[W]);
        assert_eq!(rig.typed(), "Aw");
        assert!(rig.told.borrow()[1].contains("lost"));
    }
}

#[test]
fn a_missing_keyboard_is_reported_once_and_found_later() {
    let rig = Rig::unstarted(V3);
    rig.firmware.borrow_mut().absent = true;
    rig.wait(60_000);
    rig.firmware.borrow_mut().absent = false;
    rig.wait(1100);
    rig.tap(&[A]);
    assert_eq!(rig.typed(), "a");
    assert_eq!(
        rig.told.take(),
        [
            "keyboard: not found (no answer on I2C); still trying",
            "keyboard: firmware 3.8"
        ]
    );
    assert_eq!(rig.firmware.borrow().registers[&0x2d], 1);
}

#[test]
fn a_write_that_is_cut_short_does_not_confuse_the_next_read() {
    let rig = Rig::new(V3);
    rig.firmware.borrow_mut().cut_write = Some(0x05);
    let controller = Rc::clone(&rig.controller);
    let outcome = rig
        .machine
        .block_on(async move { controller.lock().await.set_backlight(9).await });
    assert_eq!(outcome, Err(Error::Bus));
    rig.tap(&[A]);
    assert_eq!(rig.typed(), "a");
}

#[test]
fn the_battery_is_scaled_and_rubbish_refused() {
    let rig = Rig::new(V3);
    for (raw, expected) in [
        (2296u16, Some((3700, 50))),
        (0, Some((0, 0))),
        (4095, Some((6600, 100))),
        (4096, None),
    ] {
        rig.firmware
            .borrow_mut()
            .registers
            .extend([0x17, 0x18].into_iter().zip(raw.to_le_bytes()));
        let controller = Rc::clone(&rig.controller);
        let reading = rig
            .machine
            .block_on(async move { controller.lock().await.battery().await });
        assert_eq!(
            reading
                .unwrap()
                .map(|battery| (battery.millivolts, battery.percent())),
            expected
        );
    }
}

#[test]
fn the_power_key_shuts_the_kernel_down() {
    for version in [V1, V3] {
        let rig = Rig::new(version);
        rig.down(POWER);
        assert_eq!(rig.machine.power(), Some(Power::Off));
    }
}
