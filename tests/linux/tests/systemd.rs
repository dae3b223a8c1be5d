//! A package's life under systemd: installed, started at boot, upgraded, stopped and removed.

#![cfg(unix)]

use std::{path::Path, process::Command};

use holdall_linux_tests::{ACTIVE_TERMINAL, Guest, Machine, Picture, package};
use holdall_qemu_tests::output_of;
use tempfile::TempDir;

const STATE: &str = "systemctl is-active holdall@owner";

fn boot(disk: &Path) -> Guest {
    Guest::boot(Machine::Systemd(disk), "systemd.show_status=false")
}

fn type_and_see(guest: &mut Guest, name: &str, keys: &str) {
    guest.see(name, &Picture::of_a_beepy(""));
    guest.type_text(keys);
    guest.see(name, &Picture::of_a_beepy(keys));
}

/// The user's shell is on show, and takes keys.
fn is_at_login(guest: &mut Guest) {
    guest.await_output(ACTIVE_TERMINAL, "tty1");
    guest.await_output("stat -c %U /dev/tty1", "owner");
    guest.see_text_of("tty1", 0);
    guest.type_text("\x15whoami >me\n");
    guest.await_output("cat /home/owner/me", "owner");
    guest.run("rm /home/owner/me");
}

#[test]
fn holdall_starts_at_boot_until_that_is_undone() {
    let folder = TempDir::new().unwrap();
    let disk = &folder.path().join("disk.img");
    let mut make_disk = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/guest/make-disk"));
    output_of(make_disk.arg(disk).arg(package("arm64")));

    let mut guest = boot(disk);
    guest.load_keymap();
    guest.run("dpkg --install /root/holdall.deb");
    assert_eq!(
        guest.run("systemd-analyze verify --man=no holdall@owner.service"),
        ""
    );
    guest.run("systemctl enable --now holdall@owner");
    every_ending_leaves_a_login(&mut guest);
    an_edit_outlives_an_upgrade_and_a_stop(&mut guest);
    guest.run("systemctl start holdall@owner");
    type_and_see(&mut guest, "service", "");
    guest.type_text("reboot\n");
    assert!(guest.last_words().ends_with("Restarting system"));

    let mut guest = boot(disk);
    the_user_has_the_beepys_parts(&mut guest);
    guest.type_text("poweroff\n");
    assert!(guest.last_words().ends_with("Power down"));

    let mut guest = boot(disk);
    type_and_see(&mut guest, "at-boot", "");
    guest.run("systemctl disable --now holdall@owner");
    is_at_login(&mut guest);
    guest.run("systemctl --no-block reboot");
    assert!(guest.last_words().ends_with("Restarting system"));

    let mut guest = boot(disk);
    guest.await_output("systemctl list-jobs --no-legend", "");
    assert_eq!(guest.attempt(STATE).1, "inactive");
    is_at_login(&mut guest);
    starts_by_hand_from_tmux(&mut guest);
    removing_the_package_undoes_it(&mut guest);
}

fn every_ending_leaves_a_login(guest: &mut Guest) {
    type_and_see(guest, "service", "2 3 + .\n");
    guest.type_text("bye\n");
    guest.await_output(STATE, "inactive");
    is_at_login(guest);
    // The second takes the guardian too.
    for whom in ["main", "all"] {
        guest.run("systemctl start holdall@owner");
        type_and_see(guest, "service", "");
        guest.run(&format!(
            "systemctl kill -s KILL --kill-who={whom} holdall@owner"
        ));
        guest.await_output(STATE, "failed");
        is_at_login(guest);
    }
}

fn an_edit_outlives_an_upgrade_and_a_stop(guest: &mut Guest) {
    guest.run("systemctl start holdall@owner");
    type_and_see(guest, "service-editor", "edit note\nmilk");
    guest.run("dpkg --install /root/holdall.deb");
    guest.type_text(" eggs");
    guest.see("upgraded", &Picture::of_a_beepy("edit note\nmilk eggs"));
    guest.run("systemctl stop holdall@owner");
    guest.run("cd /home/owner/holdall && grep 'milk eggs' .note.unsaved && rm .note.unsaved");
    is_at_login(guest);
    assert_eq!(guest.run("stat -c %U /sys/firmware/beepy/led"), "root");
}

fn the_user_has_the_beepys_parts(guest: &mut Guest) {
    type_and_see(
        guest,
        "at-boot",
        "1 2 3 led::set  0 0 9 1 2 2033 time::set\n",
    );
    let process = "/proc/$(systemctl show -P MainPID holdall@owner)";
    assert_eq!(
        guest.run(&format!("grep -c '^Uid:.1000' {process}/status")),
        "1"
    );
    assert_eq!(guest.run("cat /sys/firmware/beepy/led_blue"), "3");
    assert_eq!(
        guest.run("date +%F; cat /sys/class/rtc/rtc0/date"),
        "2033-02-01\n2033-02-01"
    );
    assert_eq!(
        guest.run("stat -c %U /sys/firmware/beepy/fw_update"),
        "root"
    );
}

fn starts_by_hand_from_tmux(guest: &mut Guest) {
    guest.run("chown owner /dev/fb0");
    guest.type_text("tmux -u\n");
    guest.await_output("grep -c '0:sh' /dev/vcs1", "1");
    guest.type_text("tmux detach -E holdall\n");
    type_and_see(guest, "from-tmux", "2 3 + .\n");
    guest.type_text("bye\n");
    guest.await_output("pidof holdall", "");
    is_at_login(guest);
}

fn removing_the_package_undoes_it(guest: &mut Guest) {
    guest.run("systemctl enable --now holdall@owner");
    type_and_see(guest, "service", "");
    guest.run("dpkg --remove holdall");
    assert_eq!(guest.run("find /etc /usr -name 'holdall*'"), "");
    is_at_login(guest);
}
