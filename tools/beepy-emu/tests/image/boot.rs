//! Starting from a card that `beepy-sd` made, as U-Boot's SPL would.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::Command;

use beepy_emu::{Boot, Card, CardKind, Check, Config, Machine, Stop};
use holdall_qemu_tests::output_of;
use tempfile::TempDir;

use crate::beepy::{Beepy, built, millis};
use crate::common::emulate;

const SPL_AT: u64 = 8 << 10;
const SPL_SIZE: usize = 80 << 10;
const FIT_AT: u64 = SPL_AT + SPL_SIZE as u64;

/// A header with nothing after it, as the emulator does not run the loader.
fn loader(size: usize, signature: &[u8; 4]) -> Vec<u8> {
    let [jump, stamp, length] = [0x0600_006F, 0x5F0A_6C39, size as u32].map(u32::to_le_bytes);
    let mut spl = [&jump[..], b"eGON.BT0", &stamp, &length, signature].concat();
    let words = spl.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let sum = words.fold(0, u32::wrapping_add);
    spl[12..16].copy_from_slice(&sum.to_le_bytes());
    spl.resize(size, 0);
    spl
}

struct BootCard(TempDir);

impl BootCard {
    fn new() -> Self {
        Self::with(&loader(SPL_SIZE, b"SPL\x02"))
    }

    fn with(loader: &[u8]) -> Self {
        let card = Self(TempDir::new().unwrap());
        card.install(loader);
        card
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("card")
    }

    fn install(&self, loader: &[u8]) {
        fs::write(self.0.path().join("loader"), loader).unwrap();
        let mut tool = Command::new(built("BEEPY_SD"));
        tool.args("--loader loader --output card --size 16 --image".split(' '));
        output_of(tool.arg(built("BEEPY_IMAGE")).current_dir(&self.0));
    }

    fn file(&self) -> File {
        let mut options = File::options();
        options.read(true).write(true).open(self.path()).unwrap()
    }

    fn open(&self) -> Card {
        Card::open(self.path(), CardKind::Sdhc).unwrap()
    }

    fn start(&self, boot: Boot) -> Beepy {
        let mut card = self.open();
        let image = card.spl_payload().unwrap();
        let card = Some(card);
        Beepy::new(
            image,
            Config {
                boot,
                card,
                ..Config::default()
            },
        )
    }

    fn tree(&self) -> [u8; 1024] {
        let mut tree = [0; _];
        self.file().read_exact_at(&mut tree, FIT_AT).unwrap();
        tree
    }
}

#[test]
fn a_card_boots_to_the_prompt_at_either_clock_and_lets_the_spl_finish_its_line() {
    for (boot, pll) in [(Boot::Spl, "0xfa001000"), (Boot::Spl1008, "0xfa002900")] {
        let mut beepy = BootCard::new().start(boot);
        beepy
            .says("in the UART's FIFO...)\r\n")
            .says("for the Beepy");
        beepy.says(&format!("pll_cpu {pll}")).says("cpu: 1008 MHz");
        beepy.says("card: 48 MiB").settle();
        beepy.keys("6 7 * .\n").shows("42 ok.");
    }
}

#[test]
fn a_file_saved_on_the_device_outlasts_a_reboot_and_an_update() {
    let card = BootCard::new();
    let mut beepy = card.start(Boot::Spl);
    beepy.settle();
    beepy
        .tell(r#"s" boot.fs" w/o create-file throw value f s" 111 111 * ." f write-file throw"#)
        .says("ok.");
    beepy.tell("f close-file throw reboot").shows("12321");
    assert_eq!(beepy.machine.counters().resets, 1);
    // A shorter loader moves the FIT.
    card.install(&loader(24 << 10, b"SPL\x02"));
    card.start(Boot::Spl1008).shows("12321");
}

#[test]
fn the_spl_may_be_at_128_kib() {
    let card = BootCard::new();
    let image = card.open().spl_payload().unwrap();
    assert!(image.starts_with(&fs::read(built("BEEPY_IMAGE")).unwrap()));
    let mut moved = vec![0; 120 << 10];
    moved.extend(&fs::read(card.path()).unwrap()[SPL_AT as usize..12 << 20]);
    card.file().write_all_at(&moved, SPL_AT).unwrap();
    assert!(card.open().spl_payload().unwrap() == image);
}

#[test]
fn a_card_that_the_spl_would_not_start_is_refused() {
    let refusal = |card: &BootCard| card.open().spl_payload().unwrap_err().to_string();
    assert!(refusal(&BootCard::with(&loader(SPL_SIZE, b"0\0\0\0"))).contains("not U-Boot's"));
    let card = BootCard::new();
    let tree = card.tree();
    for (spoilt, cause) in [
        (&b"\xD0\x0D\xFE\xED"[..], "no FIT image at sector 176"),
        (b"default", "a default configuration"),
        (b"description", "with a description"),
        (b"u-boot", "os is u-boot"),
        (b"\x40\0\0\0", "start at 0x40000000"),
        (b"data-position", "outside the tree"),
        (b"data-size", "fits DRAM"),
    ] {
        let at = tree.windows(spoilt.len()).position(|it| it == spoilt);
        let at = FIT_AT + at.unwrap() as u64;
        card.file().write_all_at(b"x", at).unwrap();
        assert!(refusal(&card).contains(cause), "{}", refusal(&card));
        card.file().write_all_at(&tree, FIT_AT).unwrap();
    }
    card.file().set_len(1 << 20).unwrap();
    assert!(refusal(&card).contains("within the card"));
    card.file().write_all_at(b"x", SPL_AT + 999).unwrap();
    assert!(refusal(&card).contains("no loader"));
}

#[test]
fn no_wrong_byte_in_the_tree_makes_the_emulator_panic() {
    let card = BootCard::new();
    let (file, tree) = (card.file(), card.tree());
    let mut refused = 0;
    for (at, &byte) in (FIT_AT..).zip(&tree) {
        for wrong in [!byte, byte ^ 1, byte ^ 8] {
            file.write_all_at(&[wrong], at).unwrap();
            refused += usize::from(card.open().spl_payload().is_err());
        }
        file.write_all_at(&[byte], at).unwrap();
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn the_command_starts_from_a_card() {
    let card = BootCard::new();
    let path = card.path();
    let flags = ["--from-card", "--disk", path.to_str().unwrap()];
    let (_, status, output, errors) = emulate(b"", b"6 7 * .\n", &flags);
    assert!(output.contains("The SPL has jumped") && output.contains("42 ok."));
    assert_eq!((status, &*errors), (0, ""));
    card.file().write_all_at(b"x", FIT_AT).unwrap();
    let (_, status, _, errors) = emulate(b"", b"", &flags);
    assert!(status == 2 && errors.contains("no FIT image"), "{errors}");
}

/// Shows that the tests above would fail if the image discarded the loader's dirty lines.
#[test]
fn without_its_first_clean_the_image_is_stopped() {
    let clean = [0x0010_000B, 0x01B0_000B, 0x100F]
        .map(u32::to_le_bytes)
        .concat();
    let nops = [0x13; 3].map(u32::to_le_bytes).concat();
    let mut image = fs::read(built("BEEPY_IMAGE")).unwrap();
    for at in 0..image.len() - clean.len() {
        if image[at..].starts_with(&clean) {
            image[at..][..nops.len()].copy_from_slice(&nops);
        }
    }
    let config = Config {
        boot: Boot::Spl,
        ..Config::default()
    };
    match Machine::new(image, config).unwrap().run(millis(300)) {
        Err(Stop::Misuse { check, .. }) => assert_eq!(check, Check::DataCache),
        outcome => panic!("{outcome:?}"),
    }
}
