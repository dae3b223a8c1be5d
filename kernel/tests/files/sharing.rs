//! Several tasks at one file, and tasks that are stopped half-way.

use embassy_futures::join::join;
use hadris_fat::FatKind;
use holdall_kernel::{
    fs::{self, Access, Error, Fat, RamDisk},
    testing::{Machine, Shell},
};

use crate::rig::{Rig, TRANSFER_TIME, faults, path, pattern, small_card};

fn shell_with_words(rig: &Rig) -> Shell<'_> {
    rig.save("sharing.fs", include_bytes!("sharing.fs"))
        .unwrap();
    let shell = rig.machine.shell();
    assert_eq!(shell.run("include sharing.fs"), "ok.\n");
    shell
}

#[track_caller]
fn assert_runs(line: &str) {
    let card = small_card(FatKind::Fat16);
    assert_eq!(shell_with_words(&Rig::new(&card)).run(line), "ok.\n");
    assert_eq!(faults(&card), []);
}

#[test]
fn records_written_past_the_end_are_all_kept() {
    assert_runs("4096 records  5000 records  300000 records");
}

#[test]
fn lines_are_written_and_read_whole() {
    assert_runs("10 300 lines  300 40 lines  4095 5 lines  32768 2 lines  70000 2 lines");
}

#[test]
fn buffers_are_written_and_read_whole() {
    assert_runs("100 100 pieces  70000 2 pieces");
}

#[test]
fn blocks_written_to_a_new_file_are_all_kept() {
    assert_runs("own-blocks");
}

#[test]
fn each_id_sees_what_another_has_written() {
    assert_runs("appends");
}

/// Without waits, tasks come between each other in another order.
#[test]
fn all_this_holds_on_a_disk_that_never_waits() {
    let (card, machine) = (RamDisk::formatted(16 << 20), Machine::new());
    drop(shell_with_words(&Rig::new(&card)));
    fs::mount(machine.kernel(), Fat::new(machine.kernel(), card));
    let printed = machine.shell().run("include sharing.fs  everything");
    assert_eq!(printed, "ok.\n");
}

#[test]
fn a_resize_that_fails_takes_back_only_its_own_zeros() {
    Rig::new(&small_card(FatKind::Fat16)).run(async |files| {
        let one = files.create(&path("f"), Access::Write).await.unwrap();
        let other = files.open(&path("f"), Access::Write).await.unwrap();
        let outcomes = join(one.resize(1 << 30), other.write(&[7; 5000])).await;
        assert_eq!(outcomes, (Err(Error::Full), Ok(())));
        assert!(files.load(&path("f"), 9000).await == Ok(vec![7; 5000]));
    });
}

#[test]
fn creating_a_file_does_not_cut_a_write_in_two() {
    Rig::new(&small_card(FatKind::Fat16)).run(async |files| {
        let (name, data) = (path("f"), pattern(1, 100_000));
        let one = files.create(&name, Access::Write).await.unwrap();
        let (written, other) = join(one.write(&data), files.create(&name, Access::Write)).await;
        assert_eq!((written, other.unwrap().size().await), (Ok(()), Ok(0)));
    });
}

#[test]
fn a_draft_that_misses_a_piece_is_not_committed() {
    let rig = Rig::new(&small_card(FatKind::Fat16));
    let kernel = rig.machine.kernel().clone();
    rig.run(async move |files| {
        let mut draft = files.draft(&path("f")).await.unwrap();
        let data = pattern(1, 200_000);
        let cut_short = kernel.timeout(TRANSFER_TIME * 2, draft.write(&data)).await;
        assert!(cut_short.is_err());
        assert_eq!(draft.commit().await, Err(Error::Io));
    });
}

/// Ends `job` after 1 ms, then 2 ms and so on until it finishes, and runs `check` each time.
#[track_caller]
fn cut_short(setup: &str, job: &str, check: &str) {
    let rig = Rig::new(&small_card(FatKind::Fat16));
    let shell = shell_with_words(&rig);
    let words = format!(": setup {setup} ;  : job {job} ;  : sound {check} ;");
    assert_eq!(shell.run(&words), "ok.\n");
    for ms in 1.. {
        let printed = shell.run(&format!("setup  ' job {ms} task::timeout .  sound"));
        if printed == "0 ok.\n" {
            assert!(ms > 1, "it was never cut short");
            break;
        }
        assert_eq!(printed, "-4001 ok.\n", "after {ms} ms");
    }
}

#[test]
fn a_line_that_is_cut_short_is_written_whole_or_not_at_all() {
    cut_short(
        "fresh  70000 to len  1 to turns",
        "0 writer drop",
        "1 writer drop  rewind  0 reader 1 3 within check  f close-file throw",
    );
}

#[test]
fn closing_a_file_takes_back_what_was_cut_short() {
    cut_short(
        "fresh",
        "text 80000 f write-file throw",
        r#"f close-file throw  s" shared" slurp-file 80000 mod 0= check free throw"#,
    );
}

#[test]
fn a_resize_that_is_cut_short_adds_nothing() {
    cut_short(
        "fresh",
        "600000. f resize-file throw",
        "f file-size throw d>s 600000 mod 0= check  f close-file throw",
    );
}

#[test]
fn a_reader_that_is_cut_short_takes_nothing() {
    cut_short(
        "fresh  20000 to len  1 to turns  0 writer drop  rewind  0 pad !",
        "text 30000 f read-line throw 2drop  1 pad !",
        "0 reader pad @ + 1 = check  f close-file throw",
    );
}

#[test]
fn a_block_transfer_that_is_cut_short_leaves_no_file_open() {
    cut_short(
        r#"s" blocks.fb" w/o create-file throw close-file throw  empty-buffers"#,
        "9 block drop update flush  9 block drop",
        r#"s" blocks.fb" delete-file throw"#,
    );
}
