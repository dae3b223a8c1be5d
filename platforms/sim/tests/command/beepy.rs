//! A program that was written for the device.

use crate::Folder;

const NIGHT_LIGHT: &str = "
: dark? 12 gpio::read 0= ;
: warn battery::percent 20 < if 255 0 0 led::set else led::off then ;
: step warn dark? button::down? or dup 13 gpio::write 128 and backlight::set ;
12 gpio::pull_up
";

#[test]
fn it_loads_and_a_script_plays_the_world_around_it() {
    let folder = Folder::with(&[("light.fs", NIGHT_LIGHT)]);
    let after = |world: &str| {
        let code = format!("{world} step  sim::led . . .  sim::backlight .  13 gpio::read .");
        folder.headless(&["light.fs", "-e", &code]).success()
    };
    assert_eq!(after(""), "0 0 0 0 0 ");
    assert_eq!(after("false 12 sim::hold_pin"), "0 0 0 128 -1 ");
    assert_eq!(after("true sim::set_button"), "0 0 0 128 -1 ");
    assert_eq!(after("3300 sim::set_battery"), "0 0 255 0 0 ");
}

#[test]
fn the_count_of_instructions_goes_up() {
    let code = "cpu::instructions 1 ms cpu::instructions d< .";
    assert_eq!(Folder::with(&[]).headless(&["-e", code]).success(), "-1 ");
}
