//! The power key, a low battery, and a card that goes between the Beepy and the simulator.

use beepy_emu::{CardKind, Firmware, Gesture};
use holdall_qemu_tests::simulate;

use crate::beepy::{Beepy, millis};
use crate::disk::Disk;

impl Beepy {
    fn with_disk(disk: &Disk) -> Self {
        Self::at_entry(|config| config.card = disk.card(CardKind::Sdhc))
    }

    fn hold_end_call(&mut self) -> &mut Self {
        self.machine.perform(Gesture::typing("⏻").unwrap());
        self
    }

    /// The column and row of each filled square inside the walls of `demo snake`.
    fn snake(&self) -> Vec<(usize, usize)> {
        let is_black = |x, y| self.machine.screen().is_black(x, y);
        let is_filled = |x: usize, y: usize| (0..81).all(|at| is_black(x + at % 9, y + at / 9));
        let squares = (3..23).flat_map(|row| (1..39).map(move |column| (column, row)));
        squares
            .filter(|&(column, row)| is_filled(10 * column, 10 * row))
            .collect()
    }
}

#[test]
fn a_game_of_snake_from_the_simulator_carries_on() {
    let disk = Disk::new();
    // The snake is turned south at once. It hurries through three steps, and the fourth hibernates.
    let keys = "demo::copy snake  variable steps\n\
        : ms 1 steps +!  steps @ 4 = if hibernate then  steps @ 4 < if drop 1 then ms ;\n\
        include snake.fs\ns";
    simulate(disk.0.path(), &["--keys", keys]);

    let mut beepy = Beepy::with_disk(&disk);
    let has_reached = |row| move |it: &Beepy| it.snake().last() == Some(&(8, row));
    beepy.until("the saved picture", millis(5), has_reached(15));
    beepy.until("a step", millis(5), has_reached(16));
    beepy.machine.perform(Gesture::typing("d").unwrap());
    beepy.until("a turn", millis(5), |it| {
        it.snake().iter().any(|it| it.0 == 12)
    });
    beepy.keys("q").keys("\n").shows("Score:");
}

#[test]
fn holding_end_call_does_not_break_the_program_first() {
    for firmware in [Firmware::V1, Firmware::V3] {
        let disk = Disk::new();
        let mut beepy = Beepy::boot(|config| {
            (config.card, config.firmware) = (disk.card(CardKind::Sdhc), Some(firmware))
        });
        beepy
            .keys("key 1000 * .\n")
            .hold_end_call()
            .says("has stopped");
        Beepy::with_disk(&disk)
            .shows("key 1000")
            .keys("a")
            .shows("97000 ok");
    }
}

#[test]
fn a_word_of_the_simulators_fails_on_the_beepy_and_works_again_at_home() {
    let disk = Disk::new();
    let keys = ": glow 7 backlight::set sim::backlight . ;\nhibernate\n";
    simulate(disk.0.path(), &["--keys", keys]);

    let mut beepy = Beepy::with_disk(&disk);
    beepy.shows("> hibernate").keys("glow\n");
    beepy.shows("this machine lacks the word sim::backlight");
    beepy.keys(": more 35 . ;\n").hold_end_call();
    assert!(!beepy.up_to("has stopped").contains("cannot"));
    disk.assert_sound();

    assert_eq!(simulate(disk.0.path(), &["-e", "glow more"]), "7 35 ");
}

#[test]
fn a_low_battery_hibernates_and_does_so_again_if_it_is_still_low() {
    let disk = Disk::new();
    let mut beepy = Beepy::boot(|config| {
        (config.card, config.battery_millivolts) = (disk.card(CardKind::Sdhc), 3220);
    });
    beepy.keys("variable n\n");
    for count in ["1 ok", "2 ok"] {
        beepy.says("battery: low").keys("1 n +! n ?\n").shows(count);
        beepy.says("has stopped");
        assert_eq!(beepy.seconds_until_power(false, 90), Some(35));
        beepy.start_with_end_call().shows(count);
    }
}

#[test]
fn a_hibernation_that_fails_says_why_and_switches_off() {
    let mut beepy = Beepy::boot(|_| ());
    let why = "cannot hibernate: there is no disk";
    beepy.hold_end_call().shows(why).says("has stopped");
}
