//! Holdall shares the console with Linux, and gives it back however it ends.

use holdall_linux_tests::{ACTIVE_TERMINAL, Code, Events, Guest, Machine, Picture};

use crate::{HOLDALL, PANEL, as_owner, assert_has, boot, log_in};

#[test]
fn the_console_is_taken_shared_and_given_back() {
    let guest = &mut boot(Machine::Screens(&[PANEL]), "arm64", "");
    what_is_missing_is_named_with_its_cure(guest);
    log_in(guest);
    for (signal, status) in [("TERM", 143), ("KILL", 137), ("ABRT", 134), ("HUP", 129)] {
        from_a_login(guest, status, |guest| {
            guest.run(&format!("kill -{signal} {HOLDALL}"));
        });
    }
    from_a_login(guest, 0, |guest| {
        sleeps_when_idle(guest);
        other_terminals_can_be_visited(guest);
        guest.type_text("bye\n");
    });
    an_edit_outlives_a_signal(guest);
    from_a_pseudo_terminal(guest, |guest| guest.type_text("bye\n"));
    from_a_pseudo_terminal(guest, |guest| {
        guest.run(&format!("kill -KILL {HOLDALL}"));
    });
    a_console_with_no_guardian_can_be_rescued(guest);
    another_computer_keeps_its_clock_and_power(guest);
}

fn a_console_with_no_guardian_can_be_rescued(guest: &mut Guest) {
    guest.type_text("holdall\n");
    guest.see("started", &prompt());
    // The guardian first, so that it has no chance.
    guest.run(r"kill -KILL $(pidof holdall | tr ' ' '\n' | sort -rn)");
    guest.await_output("pidof holdall", "");
    assert_has(&guest.run("kbd_mode -C /dev/tty1"), &["mediumraw"]);
    guest.run("holdall -e '1000 ms'");
    guest.await_output(ACTIVE_TERMINAL, "tty1");
    assert_has(&guest.run("kbd_mode -C /dev/tty1"), &["Unicode"]);
    guest.see_text_of("tty1", 0);
}

fn prompt() -> Picture {
    Picture::simulated("", "")
}

fn what_is_missing_is_named_with_its_cure(guest: &mut Guest) {
    let refusal = as_owner(guest, "holdall");
    assert_has(&refusal, &["/dev/fb0: permission", "video", "status 1"]);
    guest.run("mv /dev/fb0 /dev/elsewhere");
    let refusal = as_owner(guest, "holdall");
    assert_has(&refusal, &["/dev/fb0 is missing", "sharp-drm", "status 1"]);
    guest.run("mv /dev/elsewhere /dev/fb0 && chown owner /dev/fb0");
    let refusal = as_owner(guest, "script -qec holdall /dev/null");
    assert_has(&refusal, &["/dev/tty0: permission", "sudo", "status 1"]);
    let refusal = as_owner(guest, "holdall --headless -e '1 2 3 led::set'");
    assert_has(&refusal, &["beepy/led_red is missing", "beepy-kbd"]);
}

/// Starts Holdall at the user's shell, has `end` end it, and checks that the shell is as it was.
fn from_a_login(guest: &mut Guest, status: u8, end: impl FnOnce(&mut Guest)) {
    // With `cat`, as a shell's own line editor would change the terminal's settings.
    guest.type_text("stty -g >before; holdall; echo $? >status; cat >typed\n");
    guest.see("started", &prompt());
    end(guest);
    guest.await_output("cat /home/owner/status", &status.to_string());
    guest.await_output("pidof holdall", "");
    let settings = guest.run("stty -g </dev/tty1");
    assert_eq!(settings, guest.run("cat /home/owner/before"));
    assert_has(&guest.run("kbd_mode -C /dev/tty1"), &["Unicode"]);
    guest.see_text_of("tty1", 0);
    guest.type_text("Back #1\n\x04");
    guest.await_output("cat /home/owner/typed", "Back #1");
    guest.run("timeout 60 chvt 2 && timeout 60 chvt 1");
    guest.run("rm /home/owner/status /home/owner/typed");
}

/// Linux counts the nanoseconds that each thread has run, and its turns.
fn sleeps_when_idle(guest: &mut Guest) {
    let counts = "$(for it in $(pidof holdall); do cat /proc/$it/task/*/schedstat; done)";
    let unchanged = format!(r#"then={counts}; sleep 3; [ "${{then:?}}" = "{counts}" ]"#);
    guest.await_output(&format!("({unchanged}) && echo asleep"), "asleep");
}

fn other_terminals_can_be_visited(guest: &mut Guest) {
    let line = ": later 200 ms s\" go\" r/o open-file nip if recurse then ; later 7 .\n";
    guest.type_text(line);
    guest.press(Events::chord(Code::LEFT_ALT, Code::function(2)));
    guest.await_output(ACTIVE_TERMINAL, "tty2");
    guest.see_text_of("tty2", 0);
    guest.type_text("not for holdall\n");
    guest.run("touch /home/owner/holdall/go");
    guest.press(Events::chord(Code::LEFT_ALT, Code::function(1)));
    let wanted = Picture::simulated("s\" go\" w/o create-file 2drop", line);
    guest.see("returned", &wanted);
    guest.run("chvt 3");
    guest.see_text_of("tty3", 0);
    guest.run("chvt 1");
    guest.see("returned-again", &wanted);
}

fn an_edit_outlives_a_signal(guest: &mut Guest) {
    from_a_login(guest, 143, |guest| {
        guest.type_text("edit note\n");
        guest.see("editor", &Picture::simulated("", "edit note\n"));
        guest.type_text("milk");
        guest.see("edited", &Picture::simulated("", "edit note\nmilk"));
        guest.run(&format!("kill {HOLDALL}"));
    });
    assert_has(
        &guest.run("cat /home/owner/holdall/.note.unsaved"),
        &["milk"],
    );
}

/// As root over SSH or in tmux.
fn from_a_pseudo_terminal(guest: &mut Guest, end: impl FnOnce(&mut Guest)) {
    guest.run("(sleep 9999 | HOME=/root script -qc holdall /dev/null >/dev/null &)");
    guest.see("from-pty", &prompt());
    assert_eq!(guest.run(ACTIVE_TERMINAL), "tty7");
    end(guest);
    guest.await_output(ACTIVE_TERMINAL, "tty1");
    guest.await_output("pidof holdall", "");
    guest.see_text_of("tty1", 0);
    assert_has(&guest.run("kbd_mode -C /dev/tty7"), &["Unicode"]);
}

fn another_computer_keeps_its_clock_and_power(guest: &mut Guest) {
    guest.write("/bin/poweroff.sh", "touch /tmp/off");
    guest.run("chmod +x /bin/poweroff.sh && mv /bin/poweroff.sh /bin/poweroff");
    let code = "0 0 0 1 1 2001 time::set  time&date . poweroff";
    assert_eq!(
        guest.run(&format!("holdall --headless -e '{code}'")),
        "2001"
    );
    guest.run("[ $(date +%Y) != 2001 ] && [ ! -e /tmp/off ]");
}
