//! Every word, flag and recipe of the release still exists.

use std::{collections::BTreeSet, fs, process::Command};

use crate::commands::{
    Build::{self, Release, Today},
    output_of, setting,
};

type Names = BTreeSet<String>;

/// The numbers are sums, so that an echo of this line is not taken for its output.
const LIST: &str = "7000 1+ . words 7001 1+ .\n";

fn listed(output: &str) -> Names {
    let (_, rest) = output.split_once("7001 ").expect(output);
    let (words, _) = rest.split_once("7002 ").expect(output);
    words.split_whitespace().map(String::from).collect()
}

fn kernel_words(build: Build) -> Names {
    listed(&output_of(&mut build.simulator(), LIST))
}

/// The kernel's words and the platforms' own. Those are read from their tables, as the release's
/// images take minutes to build.
fn image_words(platforms: &[&str]) -> Names {
    let mut words = kernel_words(Release);
    for platform in platforms {
        let table = format!("platforms/{platform}/src/words.rs");
        let source = fs::read_to_string(Release.source().join(&table)).unwrap();
        let rows = source.lines().filter_map(|line| {
            let (name, _) = line.trim().strip_prefix('"')?.split_once("\" \"(")?;
            Some(name.to_owned())
        });
        let before = words.len();
        words.extend(rows);
        assert!(words.len() > before, "{table} declares no word");
    }
    words
}

#[track_caller]
fn assert_kept(release: &Names, today: &Names, example: &str) {
    assert!(release.contains(example), "{release:?}");
    let gone: Vec<_> = release.difference(today).collect();
    assert!(gone.is_empty(), "these have gone: {gone:?}");
}

#[test]
fn the_vm_has_every_word() {
    let words = |build: Build| listed(&output_of(&mut build.command("forth3"), LIST));
    assert_kept(&words(Release), &words(Today), "dup");
}

#[test]
fn the_simulator_has_every_word() {
    assert_kept(&kernel_words(Release), &kernel_words(Today), "spawn");
}

#[test]
fn the_qemu_image_has_every_word() {
    let program = tempfile::NamedTempFile::new().unwrap();
    fs::write(&program, LIST).unwrap();
    let mut qemu = Command::new(Today.source().join("platforms/qemu/run"));
    let today = listed(&output_of(qemu.arg(program.path()), ""));
    assert_kept(&image_words(&["riscv"]), &today, "cpu::instructions");
}

#[test]
fn the_beepy_image_has_every_word() {
    let mut emulator = Today.command("beepy-emu");
    emulator.arg(setting("BEEPY_IMAGE")).arg("--headless");
    let today = listed(&output_of(&mut emulator, LIST));
    assert_kept(&image_words(&["riscv", "beepy"]), &today, "led::set");
}

#[test]
fn the_commands_have_every_flag() {
    for name in ["forth3", "holdall", "holdall-link"] {
        let flags = |build: Build| -> Names {
            let help = output_of(build.command(name).arg("--help"), "");
            let rows = help.lines().map(|line| line.split([' ', ',']));
            let tokens = rows.flat_map(|row| {
                let tokens = row.filter(|token| !token.is_empty());
                tokens.take_while(|token| token.starts_with('-'))
            });
            tokens.map(String::from).collect()
        };
        assert_kept(&flags(Release), &flags(Today), "--version");
    }
}

#[test]
fn every_recipe_is_there() {
    let recipes = |build: Build| -> Names {
        let mut just = Command::new(setting("JUST"));
        let summary = output_of(just.current_dir(build.source()).arg("--summary"), "");
        summary.split_whitespace().map(String::from).collect()
    };
    assert_kept(&recipes(Release), &recipes(Today), "lint");
}
