//! Cards with the partitions and formats that PCs and cameras give them.

use crc::{CRC_32_ISO_HDLC, Crc};
use fastrand::Rng;
use holdall_kernel::fs::{Error, RamDisk};

use crate::{
    assert_holds, exchange,
    pc::Pc,
    rig::{Block, Rig, assert_says, card_from, image_of},
};

const BLOCKS_PER_MIB: u64 = 2048;
const LAST_BLOCK: u64 = 64 * BLOCKS_PER_MIB - 1;
const DATA: &str = "EBD0A0A2-B9E5-4433-87C0-68B6B72699C7";
const RESERVED: &str = "E3C9E316-0B5C-4DB8-817D-F92DF00215AE";

/// Partitions of 8 MiB, from 1 MiB on, the first two of which are at 1 and 9.
fn gpt(types: &[&str]) -> Pc {
    let pc = Pc::new();
    let lines = types.iter().map(|kind| format!(",8M,{kind}\n"));
    pc.partition(&format!("label: gpt\n{}", String::from_iter(lines)));
    pc
}

/// Logical partitions at 10, 19 and 28 MiB, each a MiB after its table.
fn logical(extended_type: &str) -> Pc {
    let pc = Pc::new();
    pc.partition(&format!(
        "1M,8M,83\n9M,,{extended_type}\n,8M,83\n,8M,83\n,8M,0e\n"
    ));
    pc
}

/// Makes a volume of 8 MiB, which holds one empty file.
fn format(pc: &Pc, at_mib: u64, name: &str) {
    let offset = (at_mib * BLOCKS_PER_MIB).to_string();
    pc.run(
        "mkfs.fat",
        &["-F", "16", "-s", "2", "--offset", &offset, "card", "8192"],
    );
    pc.write(&format!("card@@{at_mib}M"), name, b"");
}

/// Puts another format's volume of 8 MiB on the card.
fn format_as(pc: &Pc, at_mib: u64, maker: &str) {
    let copy = format!("dd if=volume of=card bs=1M seek={at_mib} conv=notrunc");
    let script = format!("rm -f volume && truncate -s 8M volume && {maker} volume && {copy}");
    pc.run("sh", &["-c", &script]);
}

fn names(card: &RamDisk) -> Result<String, Error> {
    Ok(Rig::new(card).names("/")?.concat())
}

fn edited(card: &RamDisk, index: u64, change: impl FnOnce(&mut Block)) -> RamDisk {
    let (card, mut block) = (card.duplicate(), card.block(index));
    change(&mut block);
    card.set_block(index, &block);
    card
}

#[test]
fn a_gpt_or_logical_partition_moves_both_ways_and_nothing_outside_it_changes() {
    let with_system = gpt(&["U", DATA]);
    format(&with_system, 1, "system");
    let cards = [
        (gpt(&[DATA]), 1),
        (gpt(&[RESERVED, "L"]), 9),
        (with_system, 9),
        (logical("05"), 28),
        (logical("0f"), 19),
        (logical("85"), 10),
    ];
    for (pc, at_mib) in cards {
        let image = format!("card@@{at_mib}M");
        format(&pc, at_mib, "gone");
        pc.run("mdel", &["-i", &image, "::gone"]);
        let before = image_of(&pc.eject());
        let expected = exchange(&pc, &image);
        assert_holds(&pc, &image, &expected);
        let after = image_of(&pc.eject());
        let [start, end] = [at_mib, at_mib + 8].map(|mib| (mib as usize) << 20);
        assert!(before[..start] == after[..start] && before[end..] == after[end..]);
        pc.insert(&card_from(&after[start..end]));
        pc.assert_clean();
    }
}

#[test]
fn an_efi_system_partition_is_used_only_if_there_is_none_for_data() {
    for (other, expected) in [(RESERVED, Ok("system".into())), (DATA, Err(Error::NotFat))] {
        let pc = gpt(&["U", other]);
        format(&pc, 1, "system");
        assert_eq!(names(&pc.eject()), expected);
    }
}

#[test]
fn a_primary_partition_comes_before_any_logical_one() {
    let pc = Pc::new();
    pc.partition("1M,20M,05\n30M,8M,0e\n2M,8M,0e\n");
    format(&pc, 2, "logical");
    assert_eq!(names(&pc.eject()).unwrap(), "logical");
    format(&pc, 30, "primary");
    assert_eq!(names(&pc.eject()).unwrap(), "primary");
}

#[test]
fn another_format_is_refused_by_name_and_left_alone() {
    for (maker, name) in [
        ("mkfs.exfat", "exFAT"),
        ("mkntfs -FQ", "NTFS"),
        ("mkfs.ext4", "ext4"),
    ] {
        let (whole, camera, mac) = (Pc::new(), Pc::new(), gpt(&["U", DATA]));
        camera.partition("1M,8M,07\n");
        format(&mac, 1, "system");
        for (pc, at_mib) in [(whole, 0), (camera, 1), (mac, 9), (logical("05"), 19)] {
            format_as(&pc, at_mib, maker);
            let rig = Rig::new(&pc.eject());
            let refusal = rig.machine.shell().run("mkdir a");
            assert_says(&refusal, name);
            assert_says(&refusal, "format it as FAT32");
            assert!(rig.slot.writes.borrow().is_empty());
        }
    }
}

#[test]
fn fat_is_found_behind_another_format() {
    let pc = gpt(&[DATA, DATA]);
    format_as(&pc, 1, "mkfs.exfat");
    format(&pc, 9, "found");
    assert_eq!(names(&pc.eject()).unwrap(), "found");
}

#[test]
fn a_damaged_gpt_gives_way_to_its_backup() {
    let pc = gpt(&[DATA, DATA]);
    format(&pc, 1, "first");
    format(&pc, 9, "second");
    let sound = pc.eject();
    let mut larger = image_of(&sound);
    larger.resize(70 << 20, 0);
    // Believed, either of these would hide the first partition.
    let spoil_header = |block: &mut Block| block[41] = 0x40;
    let spoil_table = |block: &mut Block| block[..16].fill(0);
    for card in [sound, card_from(&larger)] {
        for once in [
            edited(&card, 1, spoil_header),
            edited(&card, 2, spoil_table),
        ] {
            assert_eq!(names(&once).unwrap(), "first");
            let twice = edited(&once, LAST_BLOCK, spoil_header);
            assert_eq!(names(&twice), Err(Error::Damaged));
            let twice = edited(&once, LAST_BLOCK - 32, spoil_table);
            assert_eq!(names(&twice), Err(Error::Damaged));
        }
    }
}

#[test]
fn a_gpt_that_the_card_no_longer_uses_is_ignored() {
    let pc = gpt(&[RESERVED, DATA]);
    format(&pc, 9, "stale");
    let former = pc.eject();
    pc.partition("30M,8M,0e\n");
    format(&pc, 30, "current");
    let card = pc.eject();
    let with_new_mbr = edited(&former, 0, |block| *block = card.block(0));
    for index in 30 * BLOCKS_PER_MIB..31 * BLOCKS_PER_MIB {
        with_new_mbr.set_block(index, &card.block(index));
    }
    assert_eq!(names(&with_new_mbr).unwrap(), "current");
}

#[test]
fn a_chain_of_logical_partitions_may_loop_or_leave_the_card() {
    let pc = logical("05");
    format(&pc, 28, "last");
    let card = pc.eject();
    let link = 446 + 16 + 8;
    for next in [0, 9 * BLOCKS_PER_MIB as u32, u32::MAX] {
        let cut_off = edited(&card, 18 * BLOCKS_PER_MIB, |block| {
            block[link..][..4].copy_from_slice(&next.to_le_bytes());
        });
        assert_eq!(names(&cut_off), Err(Error::NotFat));
    }
}

/// The rig checks that every transfer is on the card.
#[test]
fn any_numbers_in_a_gpt_give_its_volume_or_a_refusal() {
    let pc = gpt(&[DATA]);
    format(&pc, 1, "found");
    let card = edited(&pc.eject(), LAST_BLOCK, |block| block.fill(0));
    let sound = Vec::from_iter((1..34).flat_map(|index| card.block(index)));
    let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    let (mut random, mut mounted) = (Rng::with_seed(1), 0);
    for _ in 0..500 {
        let mut gpt = sound.clone();
        for _ in 0..random.u8(1..4) {
            let at = random
                .choice([12, 24, 40, 48, 72, 80, 84, 544, 552])
                .unwrap();
            let number = random
                .choice([0, 1, 256, LAST_BLOCK, 1 << 31, u64::MAX])
                .unwrap();
            let len = random.choice([4, 8]).unwrap();
            gpt[at..][..len].copy_from_slice(&number.to_le_bytes()[..len]);
        }
        let table_checksum = crc.checksum(&gpt[512..]);
        gpt[88..92].copy_from_slice(&table_checksum.to_le_bytes());
        gpt[16..20].fill(0);
        let header_checksum = crc.checksum(&gpt[..92]);
        gpt[16..20].copy_from_slice(&header_checksum.to_le_bytes());
        for (index, block) in (1..).zip(gpt.as_chunks().0) {
            card.set_block(index, block);
        }
        match names(&card) {
            Err(Error::Damaged | Error::NotFat) => {}
            Ok(found) if found == "found" => mounted += 1,
            other => panic!("{other:?}"),
        }
    }
    assert!((1..500).contains(&mounted), "{mounted}");
}
