//! The board's own words, and its status line.

use beepy_emu::{CardKind, Firmware, Gesture, Key};

use crate::beepy::{Beepy, millis};
use crate::disk::Disk;

#[test]
fn the_led_and_the_backlight_follow_their_words() {
    let mut beepy = Beepy::boot(|_| ());
    beepy
        .tell("10 20 30 led::set 99 backlight::set")
        .says("ok.");
    assert_eq!(
        (beepy.machine.led(), beepy.machine.backlight()),
        ([10, 20, 30], 99)
    );
    beepy.tell("led::off").says("ok.");
    assert_eq!(beepy.machine.led(), [0; 3]);
}

#[test]
fn the_status_line_shows_the_battery() {
    for (millivolts, percent) in [(4300, " 100%"), (3100, " 0%")] {
        let status = &Beepy::boot(|config| config.battery_millivolts = millivolts).rows()[0];
        assert!(status.ends_with(percent), "{status}");
    }
}

#[test]
fn the_battery_words_give_the_reading() {
    let mut beepy = Beepy::boot(|config| config.battery_millivolts = 3755);
    beepy
        .tell("battery::percent . battery::millivolts 10 / .")
        .says("55 375 ok.");
}

#[test]
fn on_firmware_1_the_battery_is_read_only_once_trusted() {
    let mut beepy = Beepy::boot(|config| {
        (config.firmware, config.battery_millivolts) = (Some(Firmware::V1), 3755)
    });
    beepy.tell("battery::percent").says("needs battery::trust");
    assert!(!beepy.rows()[0].contains('%'));
    beepy
        .tell("battery::trust battery::percent .")
        .says("55 ok.")
        .shows("55%");
}

#[test]
fn free_pins_follow_their_words() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.tell("gpio::pins").says("12 PB5").says("40 PB4");
    beepy.tell("12 gpio::read").says("set the pin up first");
    beepy
        .tell("12 gpio::pull_up 12 gpio::read . 12 gpio::pull_down 12 gpio::read .")
        .says("-1 0 ok.");
    for (words, port, number) in [
        ("12 gpio::write", 'B', 5),
        ("27 gpio::write", 'E', 17),
        ("led::blue", 'D', 18),
    ] {
        for (flag, high) in [("true", true), ("false", false)] {
            beepy.tell(&format!("{flag} {words}")).says("ok.");
            assert_eq!(beepy.machine.drives_high(port, number), high, "{words}");
        }
    }
}

#[test]
fn no_pin_that_a_program_can_drive_disturbs_the_board() {
    let disk = Disk::new();
    disk.put("sum.fs", "1200 34 + .");
    let mut beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
    beepy
        .tell(": try ['] gpio::write catch dup if nip nip then 0= ;")
        .says("ok.");
    for flag in ["true", "false"] {
        beepy
            .tell(&format!(": all 0 300 -9 do {flag} i try - loop ; all ."))
            .says("16 ok.");
    }
    beepy.tell("0 16 gpio::write").says("pin 16 is not free");
    beepy.run(millis(5000));
    beepy.keys("include sum.fs\n").shows("1234 ok.");
}

#[test]
fn a_program_can_use_a_device_of_its_own_on_the_bus() {
    let mut beepy = Beepy::boot(|config| config.eeprom = true);
    beepy.tell("i2c::scan").says("$50 ok.");
    beepy
        .tell(r#"s\" \x10Holdall" $50 i2c::write $50 i2c::probe . 5 ms $50 i2c::probe ."#)
        .says("0 -1 ok.");
    beepy
        .tell(r#"s\" \x10" pad 4 $50 i2c::write_read pad 4 + 1 $50 i2c::read pad 5 type space"#)
        .says("Holda ok.");
    // The keys share the bus, and take their turns.
    beepy
        .tell(": hog begin pad 32 $50 i2c::read again ; ' hog spawn")
        .says("ok.");
    beepy.keys("6 7 * .\n").shows("42 ok.");
}

#[test]
fn breaking_off_a_transfer_leaves_the_bus_usable() {
    let mut beepy = Beepy::boot(|config| config.eeprom = true);
    beepy
        .tell("create big 4096 allot : long big 4096 $50 i2c::read ; ' long 20 task::timeout 0<> .")
        .says("-1 ok.");
    beepy.tell("long big 4095 + c@ .").says("255 ok.");
    beepy.keys("6 7 * .\n").shows("42 ok.");
}

#[test]
fn bad_arguments_are_refused_with_the_reason() {
    let mut beepy = Beepy::boot(|config| config.eeprom = true);
    beepy.tell("create big 4097 allot").says("ok.");
    for (line, reason) in [
        ("0 0 256 led::set", "a level is 0 to 255, not 256"),
        ("-1 backlight::set", "a level is 0 to 255, not -1"),
        ("pad 1 $1f i2c::read", "is the keyboard"),
        ("$78 i2c::probe", "$08 to $77, not 120"),
        ("$150 i2c::probe", "$08 to $77, not 336"),
        ("big 4097 $50 i2c::write", "at most 4096 bytes"),
        ("big 4097 $50 i2c::read", "at most 4096 bytes"),
        ("0 1 $50 i2c::read", "invalid memory address"),
        ("pad -1 $50 i2c::write", "invalid memory address"),
        ("pad 1 $51 i2c::write", "no answer on I2C"),
    ] {
        beepy.tell(line).says(reason);
    }
}

#[test]
fn without_a_keyboard_its_words_say_so() {
    let mut beepy = Beepy::boot(|config| config.firmware = None);
    beepy.tell("led::off").says("no answer on I2C");
    beepy.tell("battery::percent").says("no battery reading");
    beepy.tell("' led::off catch .").says("-4040 ok.");
    beepy.tell("poweroff").shows("safe to switch off");
}

#[test]
fn the_side_button_can_be_read() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.tell("button::down? 1+ .").says("1 ok.");
    beepy
        .perform([Gesture::Press(Key::Side)])
        .tell("button::down? 1+ .")
        .says("0 ok.");
}

#[test]
fn help_lists_each_family_of_the_boards_words() {
    let mut beepy = Beepy::boot(|_| ());
    for word in ["gpio::pull_up", "i2c::scan", "led::set", "battery::percent"] {
        let (family, _) = word.split_once("::").unwrap();
        beepy.keys(&format!("\x0chelp {family}\n")).shows(word);
        beepy.tell(&format!("help {family}")).says(word);
    }
}
