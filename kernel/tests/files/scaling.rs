//! Ten times the work takes about ten times the steps.

use std::{future::poll_fn, pin::pin};

use hadris_fat::FatKind;
use holdall_kernel::{
    Outcome, Session,
    fs::{self, Fat, RamDisk},
    testing::Machine,
    tty::{self, Mode, Size},
};

use crate::rig::{Rig, small_card};

/// How often `job` gives way, after `setup`, with the constant `n` set. It does so at each
/// transfer, and after every few blocks that it reads from memory, so caches hide nothing.
fn steps(card: &RamDisk, setup: &str, job: &str, n: usize) -> usize {
    let machine = Machine::new();
    let kernel = machine.kernel();
    fs::mount(kernel, Fat::new(kernel, card.duplicate()));
    let (tty, device) = tty::pair(Mode::Plain, Size::default());
    kernel.spawn("terminal", async move {
        while device.output().read(&mut [0; 1024]).await > 0 {}
    });
    let mut session = Session::new(kernel, tty).unwrap();
    let setup = format!("{n} constant n  include jobs.fs  mkdir d  {setup}");
    let job = job.to_owned();
    machine.block_on(async move {
        assert_eq!(session.run_line(&setup).await, Outcome::Finished, "{setup}");
        let (mut running, mut steps) = (pin!(session.run_line(&job)), 0);
        let counted = poll_fn(|cx| {
            steps += 1;
            running.as_mut().poll(cx)
        });
        assert_eq!(counted.await, Outcome::Finished, "{job}");
        steps
    })
}

/// Clusters are single blocks, so chains are as long as they can be.
#[track_caller]
fn assert_linear(n: usize, jobs: &[(&str, &str)]) {
    let card = small_card(FatKind::Fat32);
    let words = include_bytes!("scaling.fs");
    Rig::new(&card).save("jobs.fs", words).unwrap();
    let too_slow = jobs.iter().filter(|(setup, job)| {
        let [small, large] = [n, 10 * n].map(|n| steps(&card, setup, job, n));
        println!(
            "{setup} | {job}: {small} then {large}, {:.1}",
            large as f64 / small as f64
        );
        large > 13 * small
    });
    assert_eq!(Vec::from_iter(too_slow), [&("", ""); 0]);
}

#[test]
fn with_bytes() {
    let copy = ("write-all f close", "cp f g");
    assert_linear(2000, &[("", "write-all"), ("write-all", "read-all"), copy]);
}

#[test]
fn with_new_names_in_one_folder() {
    assert_linear(
        150,
        &[
            ("' short is name", "touch-all"),
            ("' long is name", "touch-all"),
            ("' alike is name", "touch-all"),
            ("", "mkdir-all"),
            ("fresh f page f close", "copy-all"),
        ],
    );
}

#[test]
fn with_each_name_in_a_folder() {
    let jobs = [
        "open-all",
        "stat-all",
        "rename-all",
        "delete-all",
        "churn",
        "ls d",
    ];
    assert_linear(150, &jobs.map(|job| ("touch-all", job)));
}

#[test]
fn with_files_that_are_required() {
    assert_linear(150, &[("source-all", "require-all")]);
}

#[test]
fn with_files_that_are_open() {
    assert_linear(50, &[("touch-all", "hold-all")]);
}

#[test]
fn with_places_in_a_file() {
    for layout in ["whole", "fragmented"] {
        let jobs = ["backwards", "jump-about", "shrink"];
        assert_linear(300, &jobs.map(|job| (layout, job)));
    }
}

#[test]
fn with_a_file_that_is_opened_for_each_use() {
    assert_linear(300, &[("", "append-all"), ("", "block-all")]);
}

#[test]
fn with_a_disk_that_is_nearly_full() {
    let card = small_card(FatKind::Fat32);
    let words = include_bytes!("scaling.fs");
    Rig::new(&card).save("jobs.fs", words).unwrap();
    // Each save comes round to the same few free clusters, past all the others.
    let [empty, full] = ["", "fill-disk"].map(|setup| steps(&card, setup, "save-again", 100));
    assert!(full < 2 * empty, "{empty} then {full}");
}
