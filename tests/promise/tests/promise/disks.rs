//! A disk that the release wrote, and lost power over, opens whole.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use crate::commands::{
    Build::{self, Release, Today},
    Running, output_of,
};

const DRAFT: &str = "~SAVE0.TMP";

fn numbers(count: usize) -> String {
    (0..count).map(|n| format!("{n}\n")).collect()
}

/// What `disk.fs` writes, but for its blocks.
fn files() -> BTreeMap<String, String> {
    let named = [
        ("boot.fs", ": greeting 4321 ;".into()),
        ("empty", String::new()),
        ("games/Old ones/Grüße, with a long name.txt", "kept".into()),
        ("games/scores", numbers(3000)),
        ("games/LARGE.TXT", numbers(30_000)),
        ("saved", "new text".into()),
        ("newer", "new text".into()),
        (DRAFT, "old text".into()),
    ];
    let many = (0..70).map(|n| (format!("many/note number {n}"), numbers(n)));
    let named = named.map(|(name, text)| (name.into(), text));
    many.chain(named).collect()
}

fn with_disk(build: Build, image: &Path) -> Command {
    let mut simulator = build.simulator();
    simulator.arg("--disk").arg(image);
    simulator
}

fn write_and_cut_power(image: &Path) {
    let mut simulator = with_disk(Release, image);
    simulator.args(["-e", include_str!("disk.fs")]);
    simulator.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut running = Running(simulator.spawn().unwrap());
    let mut lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "ready");
}

fn assert_holds(image: &Path, files: &BTreeMap<String, String>) {
    let run = |code: &str| output_of(&mut with_disk(Today, image), code);
    let type_out = |name| format!("s\" {name}\" slurp-file type 0 emit\n");
    let texts = run(&files.keys().map(type_out).collect::<String>());
    let listing = run("ls .\nls games\nls \"games/Old ones\"\nls many\n");
    assert_eq!(texts.matches('\0').count(), files.len());
    for ((path, text), found) in files.iter().zip(texts.split('\0')) {
        assert!(found == text, "{path} has changed");
        let row = format!(" {} {}\n", text.len(), path.rsplit('/').next().unwrap());
        assert!(listing.contains(&row), "no {row:?} in {listing}");
    }
    assert_eq!(listing.contains(DRAFT), files.contains_key(DRAFT));
    assert_eq!(run("greeting . 1 2 thru 300 load"), "4321 11 22 300 ");
    assert!(listing.contains(" blocks.fb\n"), "{listing}");
}

fn check(image: &Path, kind: &str) {
    write_and_cut_power(image);
    let mut files = files();
    assert_holds(image, &files);

    // The next save clears the draft away, and harms nothing else.
    output_of(&mut with_disk(Today, image), "cp games/scores saved");
    files.remove(DRAFT);
    files.insert("saved".into(), numbers(3000));
    assert_holds(image, &files);
    let report = output_of(Command::new("fsck.fat").arg("-nv").arg(image), "");
    assert!(report.contains(kind), "{report}");
}

#[test]
fn fat16_that_the_release_formatted() {
    let folder = tempfile::tempdir().unwrap();
    check(&folder.path().join("card.img"), "16 bit entries");
}

#[test]
fn fat32_that_a_pc_formatted() {
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("card.img");
    File::create(&image).unwrap().set_len(64 << 20).unwrap();
    output_of(Command::new("mkfs.fat").args(["-F", "32"]).arg(&image), "");
    check(&image, "32 bit entries");
}
