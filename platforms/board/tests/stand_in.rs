//! The Beepy's words, typed at a shell whose parts are stand-ins.

use holdall_board::{Lights, StandIn};
use holdall_kernel::{console::Screen, testing::Machine};

fn session(lines: &[(&str, &str)]) -> Lights {
    let machine = Machine::new();
    let parts = StandIn::attach(machine.kernel());
    let shell = machine.shell();
    for (line, expected) in lines {
        let output = shell.run(line);
        assert!(output.starts_with(expected), "{line}: {output}");
    }
    parts.lights()
}

#[test]
fn the_lights_can_be_seen_and_read_back() {
    let lights = session(&[
        ("1 2 3 led::set  sim::led . . .", "3 2 1 ok."),
        ("led::off  sim::led + + .", "0 ok."),
        ("9 8 7 led::set  true led::blue  sim::blue .", "-1 ok."),
        ("200 backlight::set  sim::backlight .", "200 ok."),
        ("0 0 256 ' led::set catch .", "-24 ok."),
        ("-1 ' backlight::set catch .", "-24 ok."),
    ]);
    let expected = Lights {
        led: [9, 8, 7],
        blue_led: true,
        backlight: 200,
        ..Lights::default()
    };
    assert_eq!(lights, expected);
}

#[test]
fn a_script_works_the_battery_and_the_button() {
    session(&[
        ("battery::trust battery::percent .", "100 ok."),
        ("3450 sim::set_battery  battery::percent .", "25 ok."),
        ("battery::millivolts .", "3450 ok."),
        ("6601 ' sim::set_battery catch .", "-24 ok."),
        ("button::down? .", "0 ok."),
        ("true sim::set_button  button::down? .", "-1 ok."),
    ]);
}

#[test]
fn the_status_line_shows_a_battery_that_has_been_set() {
    let (set, shown) = (Machine::new(), Machine::new());
    let screens = [&set, &shown].map(|machine| Screen::new(machine.kernel()));
    StandIn::attach(set.kernel());
    screens[1].set_battery(Some(25));
    assert!(screens[0].frame() != screens[1].frame());
    set.shell().run("3450 sim::set_battery");
    assert!(screens[0].frame() == screens[1].frame());
}

#[test]
fn an_input_follows_what_holds_it_and_then_its_pull() {
    let lights = session(&[
        ("12 ' gpio::read catch .", "-24 ok."),
        ("3 ' gpio::input catch .", "-24 ok."),
        ("12 gpio::pull_up  12 gpio::read .", "-1 ok."),
        ("false 12 sim::hold_pin  12 gpio::read .", "0 ok."),
        ("12 sim::free_pin  12 gpio::read .", "-1 ok."),
        ("12 gpio::pull_down  12 gpio::read .", "0 ok."),
        ("false 13 sim::hold_pin  true 13 gpio::write", "ok."),
        ("gpio::pins", "12 in=0   13 out=1  15 -  "),
    ]);
    assert_eq!(lights.pins[..3], [Some(false), Some(true), None]);
}

#[test]
fn an_eeprom_answers_once_it_is_on_the_bus() {
    session(&[
        ("i2c::scan $50 i2c::probe .", "0 ok."),
        ("pad 1 $50 ' i2c::read catch .", "-4040 ok."),
        ("$1f ' sim::add_eeprom catch .", "-24 ok."),
        ("$50 sim::add_eeprom  i2c::scan", "$50 ok."),
        (r#"s\" \xfeabc" $50 i2c::write"#, "ok."),
        (r#"s\" \xff" pad 2 $50 i2c::write_read  pad 2 type"#, "bc"),
        ("pad 1 $50 i2c::read  pad c@ .", "255 ok."),
        ("here 4097 dup allot $50 ' i2c::write catch .", "-24 ok."),
    ]);
}
