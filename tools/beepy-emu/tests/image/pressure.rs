//! The kernel's promises under stress. A reset by the watchdog fails any of these.

use beepy_emu::CardKind;
use holdall_qemu_tests::stress::{self, LOADS, Shell};

use crate::beepy::Beepy;
use crate::disk::Disk;

impl Shell for Beepy {
    fn exchange(&mut self, typed: &str, awaited: &str) -> String {
        self.machine.send_serial(typed.as_bytes());
        self.up_to(awaited)
    }
}

fn boot() -> (Beepy, Disk) {
    let disk = Disk::new();
    disk.put("loads.fs", LOADS);
    let beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
    (beepy, disk)
}

fn on_both_engines(test: impl Fn(&mut Beepy)) {
    for engine in stress::ENGINES {
        let (mut beepy, _disk) = boot();
        Shell::run(&mut beepy, engine);
        test(&mut beepy);
    }
}

/// On one engine only, as filling 512 MiB takes billions of instructions.
#[test]
fn the_shell_works_after_children_fill_the_heap() {
    let (mut beepy, disk) = boot();
    stress::fill_the_heap(&mut beepy);
    assert_eq!(disk.get("copy"), b"kept\n");
}

#[test]
fn deadlines_are_kept() {
    on_both_engines(|beepy| stress::outrun_deadlines(beepy, 30_000, 100_000_000));
}

#[test]
fn writers_of_one_file_lose_nothing() {
    on_both_engines(stress::share_files);
}

#[test]
fn no_waiter_starves() {
    on_both_engines(stress::contend_for_a_lock);
}
