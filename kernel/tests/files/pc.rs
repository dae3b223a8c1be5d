//! A PC's tools, and a card for them to work on.

use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    process::{Command, Output},
};

use holdall_kernel::fs::{BlockDevice, RamDisk};
use tempfile::TempDir;

use crate::rig::card_from;

/// A folder to run the tools in, with the card as the file `card`.
pub(crate) struct Pc(TempDir);

impl Pc {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn insert(&self, card: &RamDisk) {
        let blocks = embassy_futures::block_on(card.clone().connect())
            .unwrap()
            .blocks;
        let mut image = File::create(self.0.path().join("card")).unwrap();
        image.set_len(blocks * 512).unwrap();
        for index in 0..blocks {
            let block = card.block(index);
            if block != [0; 512] {
                image.seek(SeekFrom::Start(index * 512)).unwrap();
                image.write_all(&block).unwrap();
            }
        }
    }

    pub(crate) fn eject(&self) -> RamDisk {
        card_from(&std::fs::read(self.0.path().join("card")).unwrap())
    }

    /// Makes the card a blank one of 64 MiB, with the partitions of a script for `sfdisk`.
    pub(crate) fn partition(&self, script: &str) {
        self.insert(&RamDisk::blank(64 << 20));
        std::fs::write(self.0.path().join("script"), script).unwrap();
        self.run("sh", &["-c", "sfdisk --no-tell-kernel card <script"]);
    }

    pub(crate) fn attempt(&self, program: &str, args: &[&str]) -> Output {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(&self.0)
            .env("LC_ALL", "C.UTF-8");
        command
            .output()
            .unwrap_or_else(|error| panic!("{program}: {error}"))
    }

    #[track_caller]
    pub(crate) fn run(&self, program: &str, args: &[&str]) -> Vec<u8> {
        let Output {
            status,
            stdout,
            stderr,
        } = self.attempt(program, args);
        let said = || String::from_utf8_lossy(&[&stdout[..], &stderr].concat()).into_owned();
        assert!(status.success(), "{program} {args:?}: {}", said());
        stdout
    }

    #[track_caller]
    pub(crate) fn assert_clean(&self) {
        let report = String::from_utf8(self.run("fsck.fat", &["-n", "card"])).unwrap();
        assert_eq!(
            report.lines().count(),
            2,
            "more than a banner and totals: {report}"
        );
    }

    pub(crate) fn read(&self, image: &str, name: &str) -> Vec<u8> {
        self.run("mcopy", &["-i", image, &format!("::{name}"), "-"])
    }

    pub(crate) fn write(&self, image: &str, name: &str, contents: &[u8]) {
        std::fs::write(self.0.path().join("source"), contents).unwrap();
        self.run("mcopy", &["-i", image, "source", &format!("::{name}")]);
    }
}
