//! Unsaved text outlives whatever ends the editor.

use holdall_kernel::{
    Power,
    fs::{self, RamDisk},
    tty::Mode,
};

use crate::rig::Handheld;

const QUESTION: &str = "Recover unsaved changes?";

/// A machine that is editing `a.fs`, which says `old` on the card and `new old` on the screen.
fn editing() -> (Handheld, RamDisk) {
    let card = RamDisk::formatted(8 << 20);
    let handheld = Handheld::with_card(card.clone());
    handheld.put("a.fs", "old").keys("edit a.fs\nnew ");
    (handheld, card)
}

fn switch_off(handheld: &Handheld) {
    let kernel = handheld.machine.kernel().clone();
    (handheld.machine).block_on(async move { kernel.power(Power::Off).await });
}

#[track_caller]
fn assert_recovers(handheld: &Handheld) {
    assert_eq!(handheld.get("a.fs").unwrap(), b"old");
    handheld.keys("edit a.fs\n").shows(QUESTION).keys("y^S^Q");
    assert_eq!(handheld.get("a.fs").unwrap(), b"new old");
    assert_eq!(handheld.get(".a.fs.unsaved"), Err(fs::Error::NotFound));
}

#[test]
fn it_survives_poweroff_and_reboot_from_another_console() {
    for word in ["^Opoweroff\n", "^Oreboot\n"] {
        let (handheld, card) = editing();
        assert!(handheld.start(word, 100).machine.power().is_some());
        assert_recovers(&Handheld::with_card(card));
    }
}

#[test]
fn it_survives_the_power_switch_pressed_twice() {
    let (handheld, card) = editing();
    let (kernel, second) = (handheld.machine.kernel(), handheld.machine.kernel().clone());
    kernel.spawn("again", async move { second.power(Power::Off).await });
    switch_off(&handheld);
    assert_recovers(&Handheld::with_card(card));
}

#[test]
fn it_survives_a_flat_battery_after_a_pause() {
    let (handheld, card) = editing();
    handheld.wait(2100);
    assert_recovers(&Handheld::with_card(card));
}

#[test]
fn it_survives_a_kill() {
    let (handheld, _) = editing();
    assert_recovers(handheld.keys("^O1 kill\n").wait(10));
}

#[test]
fn it_survives_a_hang_up_and_a_program_that_takes_the_line() {
    for is_taken in [false, true] {
        let handheld = Handheld::new();
        let mut serial = handheld.put("a.fs", "old").serial(80, 24);
        serial.keys("edit a.fs\nnew ");
        if is_taken {
            serial.device.set_mode(Mode::Plain);
            serial.keys("6 7 * .\n").shows("42 ok.");
        } else {
            serial.device.hang_up();
        }
        assert_recovers(handheld.wait(10));
    }
}

#[test]
fn it_survives_while_the_terminal_takes_no_output() {
    let card = RamDisk::formatted(8 << 20);
    let handheld = Handheld::with_card(card.clone());
    let mut serial = handheld.put("a.fs", "old").serial(80, 24);
    serial.keys("edit a.fs\nnew ");
    for _ in 0..50 {
        serial.device.try_feed(b"\x0c").unwrap();
        handheld.wait(1);
    }
    assert_eq!(serial.device.output().len(), 4096);
    switch_off(&handheld);
    assert_recovers(&Handheld::with_card(card));
}

#[test]
fn edit_alone_finds_it_even_for_a_file_that_was_never_saved() {
    let card = RamDisk::formatted(8 << 20);
    let handheld = Handheld::with_card(card.clone());
    switch_off(handheld.keys("mkdir games\nedit \"games/my game.fs\"\n7 ."));
    let handheld = Handheld::with_card(card);
    handheld.keys("edit\n").shows(QUESTION).keys("y^S");
    assert_eq!(handheld.get("games/my game.fs").unwrap(), b"7 .");
}

#[test]
fn two_editors_of_one_file_each_keep_their_own() {
    let (handheld, card) = editing();
    handheld.wait(2100).keys("^Oedit a.fs\n").lacks(QUESTION);
    switch_off(handheld.keys("other "));
    let handheld = Handheld::with_card(card);
    handheld.keys("edit a.fs\ny").shows("other old").keys("^Qn");
    assert_recovers(&handheld);
}

#[test]
fn the_offer_can_be_put_off_or_refused_and_a_refusal_taken_back() {
    let (handheld, card) = editing();
    switch_off(&handheld);
    let handheld = Handheld::with_card(card);
    handheld.keys("edit a.fs\n\x1b").lacks(QUESTION).keys("^Q");
    handheld
        .keys("edit a.fs\n")
        .shows(QUESTION)
        .keys("n")
        .lacks("new old");
    handheld.keys("x^Y").shows("new old").keys("^Z^Z^Q");
    handheld.keys("edit a.fs\n").lacks(QUESTION);
}

#[test]
fn nothing_is_left_after_saving_discarding_or_undoing() {
    for keys in ["^S", "^Qn", "^Z", "^Nb.fs\n", "^R"] {
        let (handheld, _) = editing();
        assert_eq!(
            handheld.wait(2100).get(".a.fs.unsaved").unwrap(),
            b"new old"
        );
        handheld.keys(keys).wait(2100);
        assert_eq!(
            handheld.get(".a.fs.unsaved"),
            Err(fs::Error::NotFound),
            "{keys}"
        );
    }
}

#[test]
fn the_copy_gives_way_to_a_save_and_says_when_it_has_no_room() {
    let handheld = Handheld::with_card(RamDisk::formatted(4 << 20));
    handheld.put("a", "123456789\n".repeat(150_000));
    handheld
        .keys("edit a\nx")
        .wait(3000)
        .lacks("No recovery copy");
    handheld
        .keys("y")
        .wait(3000)
        .shows("No recovery copy: the disk is full");
    handheld.keys("^S").shows("Saved");
}

#[test]
fn no_chord_or_slip_discards_text() {
    let (handheld, _) = editing();
    let mut serial = handheld.serial(80, 24);
    serial.keys("edit b.fs\nnew ");
    for keys in [
        "\x1bn",
        "\x1bN",
        "\x1b\x1bn",
        "\x1bq",
        "\x1b[200~\x11n\x1b[201~",
    ] {
        handheld.keys(keys).shows("a.fs (changed)");
        serial.keys(keys).shows("b.fs (changed)");
    }
    handheld.keys("\x1b").shows("Save changes?").paste("no");
    handheld.keys("done").shows("new ndoneold");
}

#[test]
fn typing_through_the_offer_leaves_it_for_later() {
    let (handheld, card) = editing();
    switch_off(&handheld);
    let handheld = Handheld::with_card(card);
    handheld
        .keys("edit a.fs\n: main ")
        .shows(": main old")
        .wait(3000)
        .keys("^Qn");
    assert_recovers(&handheld);
}

#[test]
fn text_that_was_dropped_by_a_slip_can_be_brought_back() {
    let (handheld, _) = editing();
    handheld
        .keys("\x1b")
        .keys("now\n")
        .shows("edit, then Ctrl-Y");
    handheld.keys("edit\n").lacks("new").keys("^Y^S");
    assert_eq!(handheld.get("a.fs").unwrap(), b"new old");
}

#[test]
fn a_name_that_leaves_no_room_for_an_ending_is_recovered_too() {
    let (card, name) = (RamDisk::formatted(8 << 20), "n".repeat(255));
    let handheld = Handheld::with_card(card.clone());
    switch_off(
        handheld
            .put(&name, "old")
            .keys(&format!("edit {name}\nnew ")),
    );
    assert_eq!(
        Handheld::with_card(card)
            .keys("edit\ny^S")
            .get(&name)
            .unwrap(),
        b"new old"
    );
}
