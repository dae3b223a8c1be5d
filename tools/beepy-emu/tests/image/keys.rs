//! From the key matrix to the panel.

use beepy_emu::{Boot, Firmware, Gesture, HostKeyboard, Key};
use minifb::Key as HostKey;

use crate::beepy::{Beepy, millis};

/// What a key types when it is held for 1,480 ms.
const HELD_COUNT: usize = 22;

fn with_each_firmware(test: impl Fn(&mut Beepy)) {
    for firmware in [Firmware::V1, Firmware::V3] {
        println!("firmware {firmware:?}");
        test(&mut Beepy::boot(|config| config.firmware = Some(firmware)));
    }
}

#[test]
fn a_typed_definition_runs_and_shows() {
    with_each_firmware(|beepy| {
        beepy
            .keys(": cube dup dup * * ;\n12 cube .\n")
            .shows("1728 ok.");
    });
}

#[test]
fn it_does_so_after_a_boot_from_the_card_too() {
    let mut beepy = Beepy::boot(|config| config.boot = Boot::Sd);
    beepy
        .says("1008 MHz")
        .keys(": cube dup dup * * ;\n12 cube .\n")
        .shows("1728 ok.");
}

#[test]
fn every_printable_character_reaches_forth_and_the_panel() {
    with_each_firmware(|beepy| {
        let printable = String::from_iter((' '..='~').rev());
        beepy.keys(": same 0 swap 0 do over i + c@ 126 i - = - loop nip ;\n");
        beepy
            .keys("create line 99 allot line dup 99 accept same .\n")
            .keys(&printable);
        assert!(
            beepy.rows().concat().contains(printable.trim_end()),
            "{:#?}",
            beepy.rows()
        );
        beepy.keys("\n").shows("95 ok.");
    });
}

#[test]
fn tapped_modifiers_apply_to_the_next_key() {
    with_each_firmware(|beepy| {
        for modifier in [Key::Alt, Key::Sym, Key::LeftShift, Key::RightShift] {
            beepy.perform(Gesture::stroke(None, modifier)).keys("ee");
        }
        assert_eq!(beepy.last_row(), "> 2e{eEeEe");
    });
}

#[test]
fn a_held_key_repeats_until_it_is_let_go() {
    with_each_firmware(|beepy| {
        let key = Key::Letter(b'X');
        beepy.perform([
            Gesture::Press(key),
            Gesture::Wait(millis(1480)),
            Gesture::Release(key),
        ]);
        beepy.run(millis(2000));
        assert_eq!(beepy.last_row().matches('x').count(), HELD_COUNT);
    });
}

/// Holds keys in the window for 1,480 ms. The desktop repeats the last at a rate of its own.
fn hold_in_window(beepy: &mut Beepy, keys: &[HostKey], character: Option<char>) {
    let mut window = HostKeyboard::default();
    keys.iter().for_each(|&key| window.set_key(key, true));
    for _ in 0..74 {
        character.inspect(|&it| window.add_character(it));
        window.type_on(&mut beepy.machine);
        beepy.run(millis(20));
        window.set_key(keys[keys.len() - 1], true);
    }
    window.release_all();
    window.type_on(&mut beepy.machine);
    beepy.run(millis(1000));
}

#[test]
fn keys_that_are_held_in_the_window_repeat_alike_even_the_arrows() {
    with_each_firmware(|beepy| {
        beepy.keys(": tally 0 begin ekey 13 <> while 1+ repeat . ;\n");
        for (keys, character, count) in [
            (&[HostKey::Left][..], None, HELD_COUNT),
            (&[HostKey::Backspace], None, HELD_COUNT),
            (&[HostKey::X], Some('x'), HELD_COUNT),
            (&[HostKey::LeftAlt, HostKey::N], Some('n'), 0),
            (&[HostKey::RightAlt, HostKey::N], Some('n'), 0),
        ] {
            hold_in_window(beepy.keys("\x0ctally\n"), keys, character);
            assert_eq!(
                beepy.keys("\n").rows()[2],
                format!("{count} ok."),
                "{keys:?}"
            );
        }
    });
}

#[test]
fn the_trackpad_tab_and_backspace_edit_the_line() {
    with_each_firmware(|beepy| {
        beepy
            .keys(": lengthy 51 ;\nlengt\t 2 *x\x08 .\n")
            .shows("102 ok.");
        beepy.keys("19 .←←←0\n").shows("109 ok.");
        beepy.keys("↑←←←←5→→→→ 0 .\n").shows("1509 0 ok.");
    });
}

#[test]
fn ctrl_c_breaks_an_endless_loop() {
    with_each_firmware(|beepy| {
        beepy
            .keys(": spin begin again ; spin")
            .keys("\n\x03")
            .keys("6 7 * .\n")
            .shows("42 ok.");
    });
}

#[test]
fn the_top_row_switches_consoles_breaks_enters_and_escapes() {
    with_each_firmware(|beepy| {
        let tap = |key| Gesture::stroke(None, key);
        beepy.keys("111 111 * .").perform(tap(Key::Trackpad));
        beepy.shows("12321 ok.").perform(tap(Key::Berry));
        assert!(!beepy.rows().concat().contains("12321"));
        beepy.keys("key .\n\x1b").shows("27 ok.");
        beepy.keys("99 sleep::s\n").perform(tap(Key::EndCall));
        beepy.shows("interrupted");
    });
}

#[test]
fn shift_and_sym_change_what_the_trackpad_does() {
    with_each_firmware(|beepy| {
        let holding = |key, text: &str| {
            let (press, release) = (Gesture::Press(key), Gesture::Release(key));
            let pause = Gesture::Wait(millis(30));
            [
                vec![press, pause],
                Gesture::typing(text).unwrap(),
                vec![release, pause],
            ]
            .concat()
        };
        // Home, Delete, End.
        beepy.keys("x6 7 *").perform(holding(Key::Sym, "←\x08→"));
        beepy.keys(" .\n").shows("42 ok.");
        beepy.keys(": rows 20 0 do cr loop ; rows\n");
        assert!(!beepy.rows().concat().contains("42 ok."));
        beepy.perform(holding(Key::LeftShift, &"↑".repeat(12)));
        beepy.shows("42 ok.");
    });
}
