//! The words that work the keyboard's controller, whose driver is stood in for by plain files.

use holdall_linux_tests::{Guest, Machine};

use crate::{as_owner, assert_has, boot};

#[test]
fn a_beepys_lights_clock_and_power_are_worked() {
    let guest = &mut boot(Machine::Screens(&[]), "armhf", "");
    guest.run("pretend-beepy");
    lights_and_battery(guest);
    power(guest);
    deep_recursion(guest);
    clock(guest);
}

pub(crate) fn forth(guest: &mut Guest, code: &str) -> String {
    guest.run(&format!("holdall --headless -e '{code}'"))
}

pub(crate) fn refused(guest: &mut Guest, code: &str, parts: &[&str]) {
    let refusal = as_owner(guest, &format!("holdall --headless -e '{code}'"));
    assert_has(&refusal, &[parts, &["status 1"]].concat());
}

fn settings(guest: &mut Guest, names: &str) -> String {
    guest.run(&format!("(cd /sys/firmware/beepy && echo $(cat {names}))"))
}

fn lights_and_battery(guest: &mut Guest) {
    forth(guest, "10 20 255 led::set  99 backlight::set");
    let names = "led_red led_green led_blue led keyboard_backlight";
    assert_eq!(settings(guest, names), "10 20 255 1 99");
    forth(guest, "led::off");
    assert_eq!(settings(guest, "led"), "0");
    let battery = forth(guest, "battery::millivolts . battery::percent .");
    assert_eq!(battery, "3950 75");
    refused(guest, "led::off", &["led_red: permission", "beepy_hw"]);
}

fn clock(guest: &mut Guest) {
    refused(guest, "0 0 0 1 1 2030 time::set", &["clock", "sudo"]);
    guest.run("TZ=EAST-2 holdall --headless -e '0 0 9 28 2 2031 time::set'");
    assert_eq!(guest.run("date -u '+%F %H'"), "2031-02-28 07");
    let kept = guest.run("cat /sys/class/rtc/rtc0/date /sys/class/rtc/rtc0/time");
    assert_has(&kept, &["2031-02-28\n07:"]);
    assert_eq!(forth(guest, "time&date . . . . 2drop"), "2031 2 28 7");

    let late = "--headless -e '0 0 9 28 2 2040 time::set'";
    let (_, refusal) = guest.attempt(&format!("/armhf/usr/bin/holdall {late}"));
    assert_has(&refusal, &["32-bit", "2037"]);
    assert_eq!(guest.run("date +%Y"), "2031");
    guest.run(&format!("/arm64/usr/bin/holdall {late}"));
    assert_eq!(guest.run("date +%Y"), "2040");
}

/// The stack grows and shrinks again, which QEMU 7's `qemu-arm` cannot do: its `mremap` spoils other memory.
fn deep_recursion(guest: &mut Guest) {
    assert_eq!(forth(guest, ":noname recurse recurse ; catch ."), "-5");
}

fn power(guest: &mut Guest) {
    guest.run("mkdir /sbin");
    for word in ["poweroff", "reboot"] {
        refused(guest, word, &[word, "refused", "sudo"]);
        guest.write(&format!("/sbin/{word}"), "#!/bin/sh\necho \"ran $0\"");
        guest.run(&format!("rm /bin/{word} && chmod +x /sbin/{word}"));
        assert_eq!(forth(guest, word), format!("ran /sbin/{word}"));
    }
    refused(guest, "5 power::off_for", &["rewake_timer: permission"]);
    assert_eq!(forth(guest, "90 power::off_for"), "");
    assert_eq!(settings(guest, "rewake_timer"), "90");
}
