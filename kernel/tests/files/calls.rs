//! What each call does on a sound card.

use hadris_fat::FatKind;
use holdall_kernel::fs::{Access, Error, Metadata, Path, RamDisk};

use crate::rig::{Rig, card_from, faults, image_of, path, pattern, small_card};

#[test]
fn paths_are_tidied_and_stay_under_the_top() {
    let here = path("a/b");
    let joined = |route: &[u8]| here.join(route).map(|path| path.to_string());
    assert_eq!(joined(b"c//./d/").unwrap(), "/a/b/c/d");
    assert_eq!(joined(b"/c").unwrap(), "/c");
    assert_eq!(joined(b"../..").unwrap(), "/");
    assert_eq!(joined(b"../../../a"), Err(Error::Outside));
    for bad in [&b""[..], b"a\0", b"\x1b[2J", b"\xff"] {
        assert_eq!(joined(bad), Err(Error::BadName));
    }
    assert_eq!(joined(&[b'x'; 1021]), Err(Error::NameTooLong));
}

#[test]
fn random_reads_writes_and_seeks_match_a_vector() {
    for (seed, kind) in (0..).zip([FatKind::Fat16, FatKind::Fat32]) {
        let card = small_card(kind);
        let model = Rig::new(&card).run(async move |files| {
            let mut random = fastrand::Rng::with_seed(seed);
            let file = files.create(&path("f"), Access::ReadWrite).await.unwrap();
            let (mut model, mut position) = (Vec::new(), 0);
            for _ in 0..1500 {
                let scale = random.choice([10, 600, 5000, 40_000]).unwrap();
                let len = random.usize(1..scale);
                match random.u8(..10) {
                    0..3 => {
                        let data = pattern(random.u64(..), len);
                        file.write(&data).await.unwrap();
                        model.resize(model.len().max(position + len), 0);
                        model[position..][..len].copy_from_slice(&data);
                        position += len;
                    }
                    3..6 => {
                        let mut buf = vec![0; len];
                        let read = file.read(&mut buf).await.unwrap();
                        let rest = model.get(position..).unwrap_or_default();
                        assert!(buf[..read] == rest[..len.min(rest.len())]);
                        position += read;
                    }
                    6..8 => {
                        position = len;
                        file.seek(len as u64).await.unwrap();
                    }
                    8 => {
                        file.resize(len as u64).await.unwrap();
                        model.resize(len, 0);
                    }
                    _ => assert_eq!(file.size().await, Ok(model.len() as u64)),
                }
                assert_eq!(file.position().await, Ok(position as u64));
            }
            file.close().await.unwrap();
            model
        });
        assert_eq!(faults(&card), []);
        assert!(Rig::new(&card).load("f") == Ok(model));
    }
}

#[test]
fn a_reader_sees_what_another_handle_has_flushed() {
    Rig::new(&small_card(FatKind::Fat16)).run(async |files| {
        files.save(&path("f"), b"abcdef").await.unwrap();
        let reader = files.open(&path("f"), Access::Read).await.unwrap();
        let writer = files.open(&path("f"), Access::Write).await.unwrap();
        let mut buf = [0; 3];
        reader.read(&mut buf).await.unwrap();
        writer.write(b"ABCDEF").await.unwrap();
        writer.flush().await.unwrap();
        reader.read(&mut buf).await.unwrap();
        assert_eq!(&buf, b"DEF");
        assert_eq!(reader.write(b"x").await, Err(Error::NotWritable));
        assert_eq!(writer.read(&mut buf).await, Err(Error::NotReadable));
    });
}

#[test]
fn lines_rarely_reach_the_card() {
    let rig = Rig::new(&RamDisk::formatted(64 << 20));
    rig.run(async |files| {
        let file = files.create(&path("f"), Access::Write).await.unwrap();
        for _ in 0..4096 {
            file.write(b"fifteen letters\n").await.unwrap();
        }
        file.close().await.unwrap();
    });
    assert!(rig.slot.transfers.get() < 200);
}

#[test]
fn names_keep_their_spelling_and_match_in_any_case() {
    let rig = Rig::new(&small_card(FatKind::Fat16));
    for name in ["b.fs", "Ärger mit Öl.txt", "A.FS", ".hidden", "Cc.Fs"] {
        rig.save(name, name.as_bytes()).unwrap();
    }
    rig.save("B.FS", b"again").unwrap();
    let expected = [".hidden", "A.FS", "b.fs", "Cc.Fs", "Ärger mit Öl.txt"];
    assert_eq!(rig.names("/").unwrap(), expected);
    assert_eq!(rig.load("b.Fs").unwrap(), b"again");
    assert!(rig.load("ärger MIT öl.TXT").is_ok());
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let card = small_card(FatKind::Fat16);
    let rig = Rig::new(&card);
    rig.make_folder("d").unwrap();
    rig.save("d/f", b"1").unwrap();
    assert_eq!(rig.load("nothing"), Err(Error::NotFound));
    assert_eq!(rig.load("d"), Err(Error::IsFolder));
    assert_eq!(rig.load("d/f/g"), Err(Error::NotFolder));
    assert_eq!(rig.names("d/f"), Err(Error::NotFolder));
    assert_eq!(rig.save("d", b"1"), Err(Error::IsFolder));
    assert_eq!(rig.save("/", b"1"), Err(Error::IsFolder));
    assert_eq!(rig.save("x/y", b"1"), Err(Error::NotFound));
    assert_eq!(rig.save("what?", b"1"), Err(Error::BadName));
    assert_eq!(rig.save(&"x".repeat(256), b"1"), Err(Error::NameTooLong));
    assert_eq!(rig.make_folder("D"), Err(Error::Exists));
    rig.run(async |files| {
        let (d, f) = (path("d"), path("d/f"));
        assert_eq!(files.load(&f, 0).await, Err(Error::TooLarge));
        assert_eq!(files.remove(&d).await, Err(Error::NotEmpty));
        assert_eq!(files.remove(&Path::root()).await, Err(Error::Denied));
        assert_eq!(files.rename(&d, &path("D/e")).await, Err(Error::IntoItself));
        let open = files.open(&f, Access::ReadWrite).await.unwrap();
        assert_eq!(files.remove(&f).await, Err(Error::InUse));
        assert_eq!(files.save(&f, b"2").await, Err(Error::InUse));
        assert_eq!(open.resize(1 << 32).await, Err(Error::TooLarge));
        open.seek(u64::MAX).await.unwrap();
        assert_eq!(open.read(&mut [0]).await, Ok(0));
        assert_eq!(open.write(b"2").await, Err(Error::TooLarge));
    });
    assert_eq!(rig.names("/").unwrap(), ["d"]);
    assert_eq!(rig.load("d/f").unwrap(), b"1");
    assert_eq!(faults(&card), []);
}

#[test]
fn a_draft_refuses_at_once_just_the_names_that_fat_does() {
    let rig = Rig::new(&small_card(FatKind::Fat32));
    let endings = (' '..='~').filter(|&c| c != '/').map(|c| format!("n{c}"));
    let long = [255, 256].map(|len| "é".repeat(len));
    for name in endings.chain(long).map(|name| path(&name)) {
        rig.run(async move |files| {
            let drafted = files.draft(&name).await.map(drop);
            let created = files.create(&name, Access::Write).await.map(drop);
            assert_eq!(drafted, created, "{name}");
        });
    }
}

#[test]
fn a_full_disk_keeps_the_old_file_and_its_free_space() {
    let card = small_card(FatKind::Fat16);
    let rig = Rig::new(&card);
    rig.save("f", b"old").unwrap();
    rig.run(async |files| {
        let (f, before) = (path("f"), files.space().await.unwrap());
        let too_much = vec![7; before.free as usize + 1];
        let mut draft = files.draft(&f).await.unwrap();
        assert!(draft.write(&too_much).await.and(draft.commit().await) == Err(Error::Full));

        let file = files.open(&f, Access::Write).await.unwrap();
        assert_eq!(file.resize(1 << 30).await, Err(Error::Full));
        file.close().await.unwrap();
        assert_eq!(files.space().await, Ok(before));

        let file = files.create(&path("g"), Access::Write).await.unwrap();
        file.resize(before.free).await.unwrap();
        file.seek(before.free).await.unwrap();
        assert_eq!(file.write(b"gathered").await, Ok(()));
        assert_eq!(file.close().await, Err(Error::Full));
    });
    assert_eq!(rig.load("f").unwrap(), b"old");
    assert_eq!(faults(&card), []);
}

#[test]
fn drafts_in_one_folder_stay_apart() {
    let rig = Rig::new(&small_card(FatKind::Fat16));
    rig.run(async |files| {
        let mut first = files.draft(&path("a")).await.unwrap();
        let mut second = files.draft(&path("b")).await.unwrap();
        first.write(b"1").await.unwrap();
        second.write(b"22").await.unwrap();
        second.commit().await.unwrap();
        first.commit().await.unwrap();
        let found = files.metadata(&path("b")).await;
        assert_eq!(found, Ok(Metadata::File { size: 2 }));
    });
    assert_eq!(rig.load("a").unwrap(), b"1");
    assert_eq!(rig.names("/").unwrap(), ["a", "b"]);
}

#[test]
fn a_draft_cannot_be_reached_by_its_name() {
    Rig::new(&small_card(FatKind::Fat16)).run(async |files| {
        let (file, name) = (path("f"), path("~SAVE0.TMP"));
        let _draft = files.draft(&file).await.unwrap();
        let opened = files.open(&name, Access::Read).await.map(drop);
        let emptied = files.create(&name, Access::Write).await.map(drop);
        let moved = files.rename(&name, &file).await;
        assert_eq!([opened, emptied, moved], [Err(Error::InUse); 3]);
    });
}

#[test]
fn readers_keep_the_text_that_a_save_replaces() {
    let card = small_card(FatKind::Fat16);
    let rig = Rig::new(&card);
    rig.run(async |files| {
        let mut readers = Vec::new();
        for version in 0..3 {
            files
                .save(&path("f"), &pattern(version, 9000))
                .await
                .unwrap();
            for _ in 0..2 {
                readers.push((version, files.open(&path("f"), Access::Read).await.unwrap()));
            }
        }
        for (version, reader) in readers {
            let mut text = vec![0; 9000];
            assert_eq!(reader.read(&mut text).await, Ok(9000));
            assert!(text == pattern(version, 9000));
        }
    });
    assert_eq!(rig.names("/").unwrap(), ["f"]);
    assert!(rig.load("f") == Ok(pattern(2, 9000)));
    assert_eq!(faults(&card), []);
}

#[test]
fn hogging_open_files_does_not_stop_a_save() {
    Rig::new(&small_card(FatKind::Fat16)).run(async |files| {
        files.save(&path("f"), b"").await.unwrap();
        let mut open = Vec::new();
        let refusal = loop {
            match files.open(&path("f"), Access::Read).await {
                Ok(file) => open.push(file),
                Err(error) => break error,
            }
        };
        assert_eq!((open.len(), refusal), (512, Error::TooManyOpen));
        assert_eq!(files.save(&path("work"), b"safe").await, Ok(()));
        drop(open);
        assert_eq!(files.remove(&path("f")).await, Ok(()));
    });
}

#[test]
fn reading_writes_nothing_and_a_locked_card_still_reads() {
    let card = small_card(FatKind::Fat16);
    Rig::new(&card).save("f", b"1").unwrap();
    for locked in [false, true] {
        let rig = Rig::new(&card);
        rig.slot.write_protected.set(locked);
        assert_eq!(rig.load("f").unwrap(), b"1");
        assert_eq!(rig.names("/").unwrap(), ["f"]);
        if locked {
            assert_eq!(rig.save("f", b"2"), Err(Error::ReadOnly));
        }
        assert!(rig.slot.writes.borrow().is_empty());
    }
}

#[test]
fn the_first_fat_partition_is_used_and_nothing_outside_it() {
    let volume = image_of(&small_card(FatKind::Fat16));
    // Partitioning leaves the boot sector of the card's former life in place.
    let mut image = volume[..512].to_vec();
    image.resize(64 * 512, 0);
    let partitions = [(0x83, 8_u32, 56_u32), (0x0E, 64, volume.len() as u32 / 512)];
    for (entry, (kind, start, len)) in image[446..510].chunks_mut(16).zip(partitions) {
        entry.fill(0);
        entry[4] = kind;
        entry[8..12].copy_from_slice(&start.to_le_bytes());
        entry[12..].copy_from_slice(&len.to_le_bytes());
    }
    image.extend(volume);
    let card = card_from(&image);
    let rig = Rig::new(&card);
    rig.save("f", b"inside").unwrap();
    assert!(rig.slot.writes.borrow().iter().all(|(at, _)| *at >= 64));
    let partition = card_from(&image_of(&card)[64 * 512..]);
    assert_eq!(faults(&partition), []);
    assert_eq!(Rig::new(&partition).load("f").unwrap(), b"inside");
}

#[test]
fn a_save_follows_its_folder_when_that_moves() {
    let card = small_card(FatKind::Fat16);
    Rig::new(&card).run(async |files| {
        files.make_folder(&path("old")).await.unwrap();
        let mut draft = files.draft(&path("old/f")).await.unwrap();
        files.rename(&path("old"), &path("new")).await.unwrap();
        draft
            .write(b"kept")
            .await
            .and(draft.commit().await)
            .unwrap();
    });
    assert_eq!(Rig::new(&card).names("new").unwrap(), ["f"]);
    assert_eq!(faults(&card), []);
}

#[test]
fn a_folder_takes_every_slot_that_fat_allows_and_no_more() {
    let (card, long) = (RamDisk::formatted(64 << 20), "x".repeat(250));
    Rig::new(&card).run(async move |files| {
        files.make_folder(&path("d")).await.unwrap();
        // Besides `.` and `..`, these take 21 slots each and then one.
        let long_names = (0..3120).map(|number| format!("d/{long}{number}"));
        for name in long_names.chain((0..14).map(|number| format!("d/{number}"))) {
            files.create(&path(&name), Access::Write).await.unwrap();
        }
        let (last, extra) = (path("d/13"), path("d/extra"));
        assert_eq!(files.make_folder(&extra).await, Err(Error::FolderFull));
        files.remove(&last).await.unwrap();
        assert_eq!(files.make_folder(&extra).await, Ok(()));
        assert_eq!(files.metadata(&extra).await, Ok(Metadata::Folder));
    });
    assert_eq!(Rig::new(&card).names("d").unwrap().len(), 3134);
}
