//! Runs the tool, and reads its output as the boot ROM, the loaders and the kernel do.

mod common;

use std::fs::{self, File};
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use holdall_kernel::fs::{Fat, FileSystem, Path, RamDisk, mount};
use holdall_kernel::testing::Machine;

use common::{Folder, IMAGE, checksum, loader_with, spl, word};

const PARTITION: usize = 32 << 20;

fn loader(length: usize) -> Vec<u8> {
    loader_with(length, |_| ())
}

fn card(loader: &[u8]) -> Vec<u8> {
    let folder = Folder::new(loader);
    folder.succeeds("", "Made");
    folder.read("card")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::none());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// A file with `loader` at `offset`, and with something else around it.
fn around(loader: &[u8], offset: usize) -> Vec<u8> {
    [&vec![0xee; offset], loader, &[0xdd; 400 << 10]].concat()
}

#[test]
fn oreboot_and_the_vendors_loader_find_the_image() {
    let loader = loader(32 << 10);
    let card = card(&loader);
    assert!(card[8 << 10..].starts_with(&loader));
    assert!(card[40 << 10..].starts_with(IMAGE));

    let package = &card[32800 * 512..];
    let package = &package[..word(package, 0x24)];
    // The name by which an update knows a card, the first release's among them.
    assert!(package.starts_with(b"holdall\0"));
    assert_eq!((word(package, 0x10), word(package, 0x20)), (0x8911_9800, 1));
    assert_eq!(word(package, 0x14), checksum(package, 0x14) as usize);
    let item = &package[64..];
    assert!(item.starts_with(b"u-boot\0"));
    assert_eq!(&package[word(item, 0x40)..][..word(item, 0x44)], IMAGE);
    assert_eq!(word(item, 0x50), 0x4000_0000);
}

#[test]
fn a_long_loader_is_not_overwritten() {
    let loader = loader(64 << 10);
    assert!(card(&loader)[8 << 10..].starts_with(&loader));
}

#[test]
fn the_fit_follows_the_spl_and_is_never_before_40_kib() {
    for (length, sector) in [(24 << 10, 80), (80 << 10, 176), (160 << 10, 336)] {
        let card = card(&spl(length));
        assert!(card[8 << 10..].starts_with(&spl(length)));
        assert!(card[sector * 512..].starts_with(b"\xd0\x0d\xfe\xed"));
    }
}

#[test]
fn every_wrapping_of_a_loader_gives_the_same_card() {
    for loader in [spl(160 << 10), loader(64 << 10)] {
        let expected = card(&loader);
        for offset in [0, 8 << 10, 128 << 10] {
            let file = around(&loader, offset);
            assert!(card(&file) == expected && card(&gzip(&file)) == expected);
        }
    }
}

#[test]
fn a_gzip_file_may_have_several_members_and_anything_after_them() {
    let spl = spl(80 << 10);
    let file = [gzip(&spl[..999]), gzip(&spl[999..]), b"a signature".into()].concat();
    assert!(card(&file) == card(&spl));
}

#[test]
fn as_for_the_boot_rom_a_bad_first_loader_gives_way_to_the_second() {
    let spl = spl(80 << 10);
    let mut file = around(&spl, 128 << 10);
    file[8 << 10..][..100].copy_from_slice(&spl[..100]);
    assert!(card(&file) == card(&spl));
}

#[test]
fn only_the_start_of_a_huge_file_is_read() {
    let folder = Folder::new(&around(&spl(80 << 10), 8 << 10));
    let file = File::options().write(true).open(folder.path("loader"));
    file.unwrap().set_len(1 << 40).unwrap();
    folder.succeeds("", "sector 176");
}

#[test]
fn the_kernel_can_save_to_the_partition() {
    let card = card(&loader(16 << 10));
    let disk = RamDisk::blank(card.len() as u64);
    for (index, block) in (0..).zip(card.as_chunks().0) {
        disk.set_block(index, block);
    }
    let machine = Machine::new();
    mount(machine.kernel(), Fat::new(machine.kernel(), disk));
    let files = FileSystem::of(machine.kernel()).unwrap();
    let loaded = machine.block_on(async move {
        let path = Path::root().join("boot.fs")?;
        files.save(&path, b"1 2 +").await?;
        files.load(&path, 100).await
    });
    assert_eq!(loaded.unwrap(), b"1 2 +");
}

#[test]
fn a_loader_that_would_not_boot_is_refused_and_no_card_is_touched() {
    let good = spl(16 << 10);
    let damaged = [&good[..100], &[0], &good[101..]].concat();
    let with_length =
        |length: u32| loader_with(512, |it| it[16..20].copy_from_slice(&length.to_le_bytes()));
    let for_arm = loader_with(512, |it| it[..4].copy_from_slice(b"\x16\0\0\xea"));
    let old = Folder::new(&good);
    old.succeeds("", "Made");
    for (loader, cause) in [
        (&b""[..], "no eGON.BT0"),
        (b"<html>Not Found", "no eGON.BT0"),
        (&around(&good, 16 << 10), "no eGON.BT0"),
        (&gzip(b"junk"), "no eGON.BT0"),
        (&good[..14], "shorter"),
        (&good[..9000], "shorter"),
        (&around(&good, 8 << 10)[..9000], "shorter"),
        (&gzip(&good)[..9000], "gzip file is damaged or cut short"),
        (&damaged, "checksum"),
        (&with_length(0), "length of 0"),
        (&with_length(u32::MAX), "SRAM"),
        (&spl(1000), "whole number of sectors"),
        (&for_arm, "ARM"),
        (b"\xfd7zXZ\0\0", "unpack it with `unxz`"),
        (b"\x28\xb5\x2f\xfd", "unpack it with `unzstd`"),
    ] {
        let folder = Folder::new(loader);
        folder.fails("", cause);
        assert!(!folder.path("card").exists());
        old.write("loader", loader);
        old.spares("card", "--erase", cause);
    }
}

#[test]
fn the_image_is_at_most_11_mib() {
    let with_image_of = |length| {
        let folder = Folder::new(&spl(160 << 10));
        let image = File::create(folder.path("image")).unwrap();
        image.set_len(length).unwrap();
        folder
    };
    with_image_of(11 << 20).succeeds("", "Made");
    for length in [0, (11 << 20) + 1, 1 << 30] {
        with_image_of(length).fails("", "11 MiB");
    }
}

#[test]
fn another_file_is_left_alone_unless_it_is_to_be_erased() {
    let folder = Folder::new(&spl(80 << 10));
    for contents in [&b"my files"[..], &vec![0xee; 60 << 20]] {
        folder.write("card", contents);
        folder.spares("card", "", "does not hold Holdall");
        folder.succeeds("--erase", "Made");
        assert!(folder.read("card") == card(&spl(80 << 10)));
    }
    folder.fails("--output . --erase", "neither a file nor a block device");
    folder.fails("--output nowhere/card", "nowhere/card");
}

#[test]
fn a_download_is_never_its_own_output() {
    let folder = Folder::new(&around(&spl(80 << 10), 128 << 10));
    fs::hard_link(folder.path("loader"), folder.path("alias")).unwrap();
    for flags in [
        "--output loader",
        "--output ./loader --erase",
        "--output alias --erase",
    ] {
        folder.spares("loader", flags, "it is the loader too");
    }
}

#[test]
fn an_update_changes_only_the_boot_area_whichever_loader_it_is_given() {
    let folder = Folder::new(&loader(32 << 10));
    folder.succeeds("", "Made");
    let mut before = folder.read("card");
    before[440..444].copy_from_slice(b"disk");
    before[PARTITION..].fill(0xee);
    folder.write("card", &before);
    folder.write("loader", &spl(80 << 10));
    for (flags, image) in [
        ("--size 64", b"a newer image"),
        ("--loader card", b"the newest..."),
    ] {
        folder.write("image", image);
        folder.succeeds(flags, "Updated");
        folder.succeeds("--output fresh --erase", "Made");
        let (after, fresh) = (folder.read("card"), folder.read("fresh"));
        assert!(after[512..PARTITION] == fresh[512..PARTITION]);
        assert!(after[..512] == before[..512] && after[PARTITION..] == before[PARTITION..]);
    }
}

#[test]
fn an_update_may_come_up_to_a_partition_but_not_into_it() {
    let folder = Folder::new(&spl(80 << 10));
    folder.succeeds("", "Made");
    let mut card = folder.read("card");
    let mut add_partition_at = |sector: u32| {
        card[462 + 4] = 0x83;
        card[462 + 8..][..8].copy_from_slice(&[sector, 8].map(u32::to_le_bytes).concat());
        folder.write("card", &card);
    };
    add_partition_at(32802);
    folder.succeeds("", "Updated");
    add_partition_at(32801);
    folder.spares("card", "", "lies where Holdall must");
}
