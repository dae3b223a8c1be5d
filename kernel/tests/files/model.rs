//! Large folders and fragmented files match a model, however much room the caches have.

use std::{cell::Cell, collections::BTreeMap};

use fastrand::Rng;
use hadris_fat::FatKind;
use holdall_kernel::{
    HeapUsage,
    fs::{Access, Error, FileSystem},
    testing::Machine,
};

use crate::rig::{Rig, faults, path, pattern, small_card};

/// Plenty, too little for every index and map, and so full that caches are given up.
const HEAPS: [(usize, usize); 3] = [(0, 512 << 20), (0, 300 << 10), (900 << 10, 1 << 20)];

thread_local! {
    static HEAP: Cell<(usize, usize)> = const { Cell::new(HEAPS[0]) };
}

/// By name in lower case: the name as it is spelt, and the contents.
type Model = BTreeMap<String, (String, Vec<u8>)>;

fn check(seed: u64, kind: FatKind, work: impl AsyncFnOnce(&FileSystem, Rng) -> Model + 'static) {
    let card = small_card(kind);
    let machine = Machine::with_heap(|| {
        let (used, total) = HEAP.get();
        HeapUsage { used, total }
    });
    let rig = Rig::on(machine, &card);
    rig.make_folder("a").and(rig.make_folder("b")).unwrap();
    let model = rig.run(async move |files| work(&files, Rng::with_seed(seed)).await);
    assert_eq!(faults(&card), []);
    let fresh = Rig::new(&card);
    let listed = ["a", "b"].into_iter().flat_map(|folder| {
        let names = fresh.names(folder).unwrap().into_iter();
        names.map(move |name| format!("{folder}/{name}"))
    });
    let expected = model.values().map(|(name, _)| name.clone());
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(expected));
    for (name, contents) in model.into_values() {
        assert!(fresh.load(&name) == Ok(contents), "{name}");
    }
}

fn vary_heap(random: &mut Rng) {
    if random.u8(..100) == 0 {
        HEAP.set(random.choice(HEAPS).unwrap());
    }
}

fn any_name(random: &mut Rng) -> String {
    let (folder, number) = (random.choice(["a", "b"]).unwrap(), random.usize(..40));
    let name = match random.u8(..4) {
        0 => format!("n{number}.fs"),
        1 => format!("notes of day {number}.txt"),
        2 => format!("{}{number}", "x".repeat(number * 5 + 1)),
        _ => format!("{number} für dich"),
    };
    let name = match random.u8(..4) {
        0 => name.to_ascii_uppercase(),
        1 => name.replacen('n', "N", 1),
        _ => name,
    };
    format!("{folder}/{name}")
}

async fn use_names(files: &FileSystem, mut random: Rng) -> Model {
    let mut model = Model::new();
    for _ in 0..1500 {
        vary_heap(&mut random);
        let name = any_name(&mut random);
        let (key, place) = (name.to_ascii_lowercase(), path(&name));
        let data = pattern(random.u64(..), random.usize(..1200));
        match random.u8(..8) {
            choice @ 0..4 => {
                if choice < 2 {
                    files.save(&place, &data).await.unwrap();
                } else {
                    let file = files.create(&place, Access::Write).await.unwrap();
                    file.write(&data).await.and(file.close().await).unwrap();
                }
                model.entry(key).or_insert((name, Vec::new())).1 = data;
            }
            4 => {
                let expected = model.remove(&key).map(drop).ok_or(Error::NotFound);
                assert_eq!(files.remove(&place).await, expected, "{name}");
            }
            5 | 6 => {
                let to = any_name(&mut random);
                let renamed = files.rename(&place, &path(&to)).await;
                let moved = model.remove(&key).map(|(_, contents)| {
                    model.insert(to.to_ascii_lowercase(), (to, contents));
                });
                assert_eq!(renamed, moved.ok_or(Error::NotFound), "{name}");
            }
            _ => {
                let expected = model.get(&key).map(|(_, contents)| contents.clone());
                assert!(files.load(&place, 2000).await == expected.ok_or(Error::NotFound));
            }
        }
    }
    model
}

async fn use_places(files: &FileSystem, mut random: Rng) -> Model {
    let mut open = Vec::new();
    for name in ["a/one", "a/two", "b/three"] {
        let file = files.create(&path(name), Access::ReadWrite).await.unwrap();
        open.push((name, file, Vec::new()));
    }
    for _ in 0..3000 {
        vary_heap(&mut random);
        let (_, file, model) = &mut open[random.usize(..3)];
        let mut data = pattern(random.u64(..), random.usize(1..1200));
        let (choice, len) = (random.u8(..50), data.len());
        let at = match choice {
            ..20 if model.len() < 250_000 => model.len(),
            _ => random.usize(..model.len() + 600),
        };
        file.seek(at as u64).await.unwrap();
        match choice {
            ..30 => {
                file.write(&data).await.and(file.flush().await).unwrap();
                model.resize(model.len().max(at + len), 0);
                model[at..][..len].copy_from_slice(&data);
            }
            30 => {
                model.resize(at.max(model.len().saturating_sub(20_000)), 0);
                file.resize(model.len() as u64).await.unwrap();
            }
            _ => {
                let read = file.read(&mut data).await.unwrap();
                let rest = model.get(at..).unwrap_or_default();
                assert!(data[..read] == rest[..len.min(rest.len())]);
            }
        }
    }
    let mut model = Model::new();
    for (name, file, contents) in open {
        file.close().await.unwrap();
        model.insert(name.into(), (name.into(), contents));
    }
    model
}

const KINDS: [FatKind; 3] = [FatKind::Fat12, FatKind::Fat16, FatKind::Fat32];

#[test]
fn names_come_and_go() {
    for (seed, kind) in (0..).zip(KINDS) {
        check(seed, kind, use_names);
    }
}

#[test]
fn files_grow_between_each_other() {
    for (seed, kind) in (0..).zip(KINDS) {
        check(seed, kind, use_places);
    }
}
