//! A damaged card gives errors: never a panic, a hang or a stray transfer.

use hadris_fat::FatKind;
use holdall_kernel::fs::{Error, RamDisk};

use crate::rig::{Block, Rig, card_from, image_of, pattern, small_card};

#[test]
fn a_card_without_fat_is_refused_and_left_alone() {
    let noise = card_from(&pattern(1, 1 << 20));
    for card in [RamDisk::blank(0), RamDisk::blank(1 << 20), noise] {
        let rig = Rig::new(&card);
        assert_eq!(rig.save("f", b"1"), Err(Error::NotFat));
        assert!(rig.slot.writes.borrow().is_empty());
    }
}

#[test]
fn a_truncated_image_is_damaged() {
    let image = image_of(&small_card(FatKind::Fat16));
    let rig = Rig::new(&card_from(&image[..1 << 20]));
    assert_eq!(rig.names("/"), Err(Error::Damaged));
}

#[test]
fn chains_that_loop_or_stop_short_are_damaged() {
    let original = small_card(FatKind::Fat16);
    let rig = Rig::new(&original);
    rig.save("f", &pattern(1, 5000)).unwrap();
    // The file starts at cluster 2, and the table at block 1.
    for link in [0, 1, 2, 3, 0x7000, 0xFFF7, 0xFFFF_u16] {
        let card = original.duplicate();
        let mut table = card.block(1);
        table[3 * 2..][..2].copy_from_slice(&link.to_le_bytes());
        card.set_block(1, &table);
        assert_eq!(Rig::new(&card).load("f"), Err(Error::Damaged), "{link}");
    }
}

/// Changes the first block of a FAT16 card's top folder, which holds `name`.
fn edit_top(card: &RamDisk, name: &[u8], change: impl FnOnce(&mut Block)) {
    let has_name = |&index: &u64| {
        card.block(index)
            .chunks(32)
            .any(|slot| slot.starts_with(name))
    };
    let index = (1..100).find(has_name).unwrap();
    let mut block = card.block(index);
    change(&mut block);
    card.set_block(index, &block);
}

#[test]
fn what_lies_beyond_a_folders_end_stays_out_of_sight() {
    let card = small_card(FatKind::Fat16);
    Rig::new(&card).save("FIRST", b"").unwrap();
    edit_top(&card, b"FIRST", |block| block[3 * 32..].fill(b'A'));
    let rig = Rig::new(&card);
    rig.save("a long name of several parts", b"").unwrap();
    assert_eq!(
        rig.names("/").unwrap(),
        ["a long name of several parts", "FIRST"]
    );
}

#[test]
fn a_long_name_without_its_entry_does_not_attach_to_the_next() {
    let card = small_card(FatKind::Fat16);
    Rig::new(&card).make_folder("long name").unwrap();
    edit_top(&card, b"LONGNA~1", |block| block[32] = 0);
    let rig = Rig::new(&card);
    rig.make_folder("LONGNA~1").unwrap();
    assert_eq!(rig.names("/").unwrap(), ["LONGNA~1"]);
}
