//! Cards move between Holdall and a PC. This needs a PC's tools, and is run by
//! `just test-disks`.

mod layouts;
mod pc;
#[expect(dead_code, reason = "shared with the other file tests")]
mod rig;

use std::collections::BTreeMap;

use hadris_fat::FatKind;
use holdall_kernel::fs::{Access, Error, RamDisk};
use pc::Pc;
use rig::{Rig, card_from, path, pattern, power_cuts, small_card};

const FOLDERS: [&str; 2] = ["My Games", "My Games/old"];

fn sample_files() -> BTreeMap<String, Vec<u8>> {
    let longest = "n".repeat(200);
    let odd = [
        ("empty", 0),
        ("README.TXT", 1),
        ("Mixed.Fs", 512),
        ("Grüße aus Köln.txt", 513),
        ("two.dots.fs", 4096),
        ("My Games/old/large.bin", 300_000),
        (&longest, 20),
    ];
    let odd = odd.map(|(name, len)| (name.to_owned(), len));
    // These need short aliases that differ, and a folder of several clusters.
    let alike = (0..30).map(|number| (format!("My Games/snake version {number}.fs"), number * 97));
    let files = odd.into_iter().chain(alike).zip(0..);
    files
        .map(|((name, len), seed)| (name, pattern(seed, len)))
        .collect()
}

/// Uses every call that changes a card, and returns what it should then hold.
fn rearrange(rig: &Rig, mut expected: BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Vec<u8>> {
    rig.run(async |files| {
        files.save(&path("Mixed.Fs"), b"saved again").await?;
        files.remove(&path("My Games/snake version 7.fs")).await?;
        files.rename(&path("My Games/old"), &path("Attic")).await?;
        files.rename(&path("two.dots.fs"), &path("empty")).await?;
        files.make_folder(&path("gone")).await?;
        files.remove(&path("gone")).await?;
        let file = files.open(&path("Attic/large.bin"), Access::Write).await?;
        file.resize(1000).await?;
        file.seek(9000).await?;
        file.write(b"end").await?;
        file.close().await
    })
    .unwrap();
    expected.insert("Mixed.Fs".into(), b"saved again".into());
    expected.remove("My Games/snake version 7.fs");
    let moved = expected.remove("two.dots.fs").unwrap();
    expected.insert("empty".into(), moved);
    let large = expected.remove("My Games/old/large.bin").unwrap();
    expected.insert(
        "Attic/large.bin".into(),
        [&large[..1000], &[0; 8000], b"end"].concat(),
    );
    expected
}

fn assert_holds(pc: &Pc, image: &str, expected: &BTreeMap<String, Vec<u8>>) {
    let listing = String::from_utf8(pc.run("mdir", &["-i", image, "-/", "-b", "::"])).unwrap();
    let names = listing.lines().filter(|line| !line.ends_with('/'));
    let mut names: Vec<_> = names.map(|line| line.trim_start_matches("::/")).collect();
    names.sort_unstable();
    assert_eq!(names, Vec::from_iter(expected.keys()));
    for (name, contents) in expected {
        assert!(pc.read(image, name) == *contents, "{name}");
    }
}

#[test]
fn a_pc_reads_what_we_formatted_and_wrote() {
    for megabytes in [4, 64, 512] {
        let (card, pc) = (RamDisk::formatted(megabytes << 20), Pc::new());
        let rig = Rig::new(&card);
        FOLDERS
            .iter()
            .for_each(|name| rig.make_folder(name).unwrap());
        for (name, contents) in sample_files() {
            rig.save(&name, &contents).unwrap();
        }
        let expected = rearrange(&rig, sample_files());
        pc.insert(&card);
        pc.assert_clean();
        assert_holds(&pc, "card", &expected);
    }
}

#[test]
fn we_read_and_change_what_a_pc_formatted_and_wrote() {
    let layouts = [
        "-F 16 -C card 16384",
        "-F 16 -S 4096 -s 1 -f 1 -C card 20000",
        "-F 32 -n HOLDALL -C card 40000",
        "-F 32 --mbr=y -C card 40000",
        "-F 12 -C card 1440",
    ];
    for layout in layouts {
        let pc = Pc::new();
        pc.run("mkfs.fat", &Vec::from_iter(layout.split(' ')));
        let expected = exchange(&pc, "card");
        pc.assert_clean();
        assert_holds(&pc, "card", &expected);
    }
}

#[test]
fn a_partitioned_card_moves_both_ways() {
    for bits in ["16", "32"] {
        let pc = Pc::new();
        let mut table = [0; 512];
        table[446 + 4] = 0x0C;
        table[446 + 8..][..4].copy_from_slice(&2048_u32.to_le_bytes());
        table[446 + 12..][..4].copy_from_slice(&(40 * 2048_u32).to_le_bytes());
        table[510..].copy_from_slice(&[0x55, 0xAA]);
        let card = RamDisk::blank(41 << 20);
        card.set_block(0, &table);
        pc.insert(&card);
        pc.run("mkfs.fat", &["-F", bits, "--offset", "2048", "card"]);

        let expected = exchange(&pc, "card@@1M");
        assert_holds(&pc, "card@@1M", &expected);
        let image = rig::image_of(&pc.eject());
        assert_eq!(image[..512], table);
        pc.insert(&card_from(&image[1 << 20..]));
        pc.assert_clean();
    }
}

/// Fills the card on the PC, checks and changes it here, and gives it back.
fn exchange(pc: &Pc, image: &str) -> BTreeMap<String, Vec<u8>> {
    for name in FOLDERS {
        pc.run("mmd", &["-i", image, &format!("::{name}")]);
    }
    for (name, contents) in sample_files() {
        pc.write(image, &name, &contents);
    }
    pc.run("mattrib", &["-i", image, "+r", "::README.TXT"]);

    let card = pc.eject();
    let rig = Rig::new(&card);
    for (name, contents) in sample_files() {
        assert!(rig.load(&name) == Ok(contents), "{name}");
        let (folder, name) = name.rsplit_once('/').unwrap_or(("/", &name));
        assert!(
            rig.names(folder)
                .unwrap()
                .iter()
                .any(|listed| listed == name),
            "{name}"
        );
    }
    assert_eq!(rig.save("README.TXT", b""), Err(Error::ReadOnly));
    let expected = rearrange(&rig, sample_files());
    pc.insert(&card);
    expected
}

fn formatted_pc() -> Pc {
    let pc = Pc::new();
    pc.run("mkfs.fat", &["-C", "card", "4096"]);
    pc
}

#[test]
fn short_names_are_listed_and_opened_as_mtools_was_given_them() {
    let pc = formatted_pc();
    let names = [
        "CAFÉ.TXT",
        "café.fs",
        "søk.fs",
        "ÅR.æø",
        "õ.fs",
        "þú.ðá",
        "¥£.fs",
    ];
    for name in names {
        pc.write("card", name, name.as_bytes());
    }
    let card = pc.eject();
    let is_long_name = |slot: &[u8]| slot[11] == 0x0F && slot[0] == 0x41;
    assert!(!rig::image_of(&card).chunks(32).skip(16).any(is_long_name));
    let rig = Rig::new(&card);
    let mut listed = rig.names("/").unwrap();
    listed.sort_unstable_by_key(|name| names.iter().position(|known| known == name));
    assert_eq!(listed, names);
    for name in names {
        assert_eq!(rig.load(name).unwrap(), name.as_bytes());
        assert_eq!(rig.load(&name.to_uppercase()).unwrap(), name.as_bytes());
    }
    let line = "cp café.fs søk.fs  mv õ.fs café.fs  mv þú.ðá Øl.fs";
    assert_eq!(rig.machine.shell().run(line), "ok.\n");
    pc.insert(&card);
    pc.assert_clean();
    for (name, contents) in [
        ("søk.fs", "café.fs"),
        ("café.fs", "õ.fs"),
        ("Øl.fs", "þú.ðá"),
    ] {
        assert_eq!(pc.read("card", name), contents.as_bytes());
    }
}

#[test]
fn a_pcs_marks_hide_and_protect_files() {
    let pc = formatted_pc();
    for name in ["hidden", "system", "locked", "._locked"] {
        pc.write("card", name, b"1");
    }
    for folder in ["::photos", "::System Volume Information"] {
        pc.run("mmd", &["-i", "card", folder]);
    }
    pc.write("card", "photos/Thumbs.db", b"");
    for (mark, name) in [
        ("+h", "::hidden"),
        ("+s", "::system"),
        ("+r", "::locked"),
        ("+h", "::photos/Thumbs.db"),
        ("+h", "::System Volume Information"),
    ] {
        pc.run("mattrib", &["-i", "card", mark, name]);
    }
    let card = pc.eject();
    let rig = Rig::new(&card);
    let shell = rig.machine.shell();
    assert_eq!(
        shell.run("ls"),
        "         1 locked\n           photos/\nok.\n"
    );
    assert_eq!(shell.run("ls -a").lines().count(), 7);
    rig::assert_says(&shell.run("rm photos"), "ls -a shows its hidden files");
    rig::assert_says(&shell.run("rm locked"), "read-only");
    let line = "chmod +w locked  chmod -w hidden  cp locked system";
    assert_eq!(shell.run(line), "ok.\n");
    pc.insert(&card);
    pc.assert_clean();
    for (name, expected) in [("::locked", "A"), ("::hidden", "AHR"), ("::system", "AS")] {
        let shown = String::from_utf8(pc.run("mattrib", &["-i", "card", name])).unwrap();
        let (marks, _) = shown.split_once("::").unwrap();
        assert_eq!(marks.replace(' ', ""), expected, "{name}");
    }
}

#[test]
fn a_pc_finds_the_old_or_new_text_after_any_power_cut() {
    let (old, new, other) = (pattern(1, 1500), pattern(2, 2500), pattern(3, 900));
    for kind in [FatKind::Fat16, FatKind::Fat32] {
        let (card, pc) = (small_card(kind), Pc::new());
        let rig = Rig::new(&card);
        rig.save("my game.fs", &old).unwrap();
        rig.save("other.fs", &other).unwrap();
        for cut in power_cuts(&card, |rig| rig.save("my game.fs", &new).unwrap()) {
            let ours = Rig::new(&cut).load("my game.fs").unwrap();
            assert!(ours == old || ours == new);
            pc.insert(&cut);
            assert!(pc.read("card", "my game.fs") == ours);
            // This fails whenever it finds something to repair.
            pc.attempt("fsck.fat", &["-a", "card"]);
            pc.assert_clean();
            assert!(pc.read("card", "my game.fs") == ours);
            assert!(pc.read("card", "other.fs") == other);
        }
    }
}
