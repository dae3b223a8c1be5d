//! Aliases that were written in another code page than ours.

use embassy_futures::block_on;
use hadris_fat::{FatKind, async_::FatFs};
use hadris_fs::{MountOptions, Name, SetAttr};

use crate::rig::{Rig, card_from, faults, image_of, small_card};

/// The first release wrote disks through the FAT library's own driver, which uses code page 437.
/// There `¥` and `Σ` have the bytes that `Ø` and `õ` have in ours.
#[test]
fn no_alias_stands_in_for_another_files_name() {
    let names = [
        "café.fs",
        "¥.fs",
        "ø.fs",
        "σ.fs",
        "õ.fs",
        "¥ and more",
        "øANDMO~1",
    ];
    let mut image = image_of(&small_card(FatKind::Fat16));
    block_on(async {
        let mut fat = FatFs::mount(&mut image, MountOptions::new()).await.unwrap();
        for name in names {
            let file = fat
                .create(fat.root(), Name::new(name), &SetAttr::new())
                .await
                .unwrap();
            fat.write(file, 0, name.as_bytes()).await.unwrap();
        }
        fat.unmount().await.unwrap();
    });
    let card = card_from(&image);
    let rig = Rig::new(&card);
    let mut expected = Vec::from(names);
    for name in ["¥2.fs", "ø2.fs", "cafè.fs"] {
        rig.save(name, name.as_bytes()).unwrap();
        expected.push(name);
    }
    expected.sort_unstable();
    assert_eq!(rig.names("/").unwrap(), expected);
    for name in expected {
        assert_eq!(rig.load(name).unwrap(), name.as_bytes());
    }
    assert_eq!(faults(&card), []);
}
