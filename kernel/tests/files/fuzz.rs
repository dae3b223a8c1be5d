//! Random calls on cards with random damage, and on sound ones.
use std::collections::BTreeSet;

use fastrand::Rng;
use hadris_fat::FatKind;
use holdall_kernel::fs::{
    Access, BLOCK_SIZE, Draft, Error, File, FileSystem, Path, RamDisk, Result,
};

use crate::rig::{Rig, faults, path, small_card};

const CALLS: usize = 40;
/// Far more than it takes to go once along every chain of the largest card.
const MOST_TRANSFERS: usize = 100_000;
const NAMES: [&str; 11] = [
    "/",
    "games",
    "games/old",
    "games/old/deep",
    "games/game number 0.fs",
    "games/game number 1.fs",
    "games/old/A.FS",
    "boot.fs",
    "Grüße, a name of several entries.txt",
    "new",
    "games/~SAVE0.TMP",
];

/// A card in use, and the places on it that hold bookkeeping.
struct Sample {
    card: RamDisk,
    places: Vec<(u64, usize)>,
}

impl Sample {
    fn new(kind: FatKind) -> Self {
        let card = small_card(kind);
        let rig = Rig::new(&card);
        for folder in &NAMES[1..4] {
            rig.make_folder(folder).unwrap();
        }
        for file in &NAMES[4..9] {
            rig.save(file, &[0; 1500]).unwrap();
        }
        // The files hold zeros, so every other byte is bookkeeping.
        let written = rig.slot.writes.take().into_iter().map(|(index, _)| index);
        let blocks: BTreeSet<_> = written.chain([0]).collect();
        let places = blocks
            .into_iter()
            .flat_map(|index| (0..BLOCK_SIZE).map(move |at| (index, at)))
            .filter(|&(index, at)| {
                let is_used = card.block(index)[at & !15..][..16] != [0; 16];
                let is_partition_entry = index == 0 && (446..462).contains(&at);
                is_partition_entry || is_used && (index != 0 || at < 64)
            })
            .collect();
        Self { card, places }
    }

    fn damaged(&self, random: &mut Rng) -> RamDisk {
        let card = self.card.duplicate();
        for _ in 0..random.u8(1..12) {
            let [(index, at), (other, from)] =
                [(); 2].map(|()| *random.choice(&self.places).unwrap());
            let mut block = card.block(index);
            match random.u8(..32) {
                0 => random.fill(&mut block),
                1 => block = card.block(other),
                // One directory entry twice, which makes cross-links and loops.
                2..5 => {
                    block[at & !31..][..32].copy_from_slice(&card.block(other)[from & !31..][..32])
                }
                5..9 => block[at & !3..][..4].fill(if random.bool() { 0 } else { 0xFF }),
                9..14 => block[at] ^= 1 << random.u8(..8),
                14..26 => block[at] = random.u8(..32),
                _ => block[at] = random.u8(..),
            }
            card.set_block(index, &block);
        }
        card
    }
}

struct User {
    files: FileSystem,
    random: Rng,
    /// Names found on the card are added, whatever the damage has made of them.
    paths: Vec<Path>,
    open: Vec<File>,
    drafts: Vec<Draft>,
}

impl User {
    async fn call(&mut self) -> Result<()> {
        let Self { files, random, .. } = self;
        let [one, other] = [(); 2].map(|()| random.choice(&self.paths).unwrap().clone());
        let mut data = vec![1; random.usize(..6000)];
        let access = random.choice([Access::Read, Access::ReadWrite]).unwrap();
        let file = random.choice(&self.open).ok_or(Error::Stale);
        match random.u8(..17) {
            0 | 1 => {
                let entries = files.list(&one).await?;
                let found = entries
                    .iter()
                    .take(8)
                    .flat_map(|entry| one.join(&entry.name));
                self.paths.extend(found);
            }
            2 => drop(files.space().await?),
            3 => drop(files.load(&one, 1 << 16).await?),
            4 | 5 => files.save(&one, &data).await?,
            6 => files.make_folder(&one).await?,
            7 => files.remove(&one).await?,
            8 => files.rename(&one, &other).await?,
            9 => self.open.push(files.open(&one, access).await?),
            10 => self.open.push(files.create(&one, access).await?),
            11 => file?.write(&data).await?,
            12 => {
                file?.seek(random.u64(..9000)).await?;
                file?.read(&mut data).await?;
            }
            13 => file?.resize(random.u64(..9000)).await?,
            14 => self.open.pop().ok_or(Error::Stale)?.close().await?,
            15 => {
                let mut draft = files.draft(&one).await?;
                draft.write(&data).await?;
                self.drafts.push(draft);
            }
            _ => self.drafts.pop().ok_or(Error::Stale)?.commit().await?,
        }
        Ok(())
    }
}

/// Makes random calls, and says whether any of them met damage.
fn exercise(card: &RamDisk, random: Rng) -> bool {
    let rig = Rig::new(card);
    let met_damage = rig.run(async |files| {
        let mut user = User {
            files: files.clone(),
            random,
            paths: NAMES.map(path).into(),
            open: Vec::new(),
            drafts: Vec::new(),
        };
        let mut met_damage = false;
        for _ in 0..CALLS {
            met_damage |= user.call().await == Err(Error::Damaged);
        }
        drop(user);
        // This waits for the files to close.
        files.space().await.ok();
        met_damage
    });
    assert!(rig.slot.transfers.get() < MOST_TRANSFERS);
    met_damage
}

/// Runs `case` for `quick` seeds, or for as long as the environment says.
fn fuzz(quick: u64, mut case: impl FnMut(&Sample, Rng)) {
    let samples = [FatKind::Fat16, FatKind::Fat32].map(Sample::new);
    holdall_seeds::each_seed(quick, |seed| {
        case(
            &samples[seed as usize % samples.len()],
            Rng::with_seed(seed),
        );
    });
}

#[test]
fn damage_gives_errors_and_no_panic_hang_or_stray_transfer() {
    let mut noticed = 0;
    fuzz(400, |sample, mut random| {
        noticed += u32::from(exercise(&sample.damaged(&mut random), random));
    });
    assert!(noticed > 40, "{noticed}");
}

#[test]
fn a_sound_card_stays_sound() {
    fuzz(8, |sample, random| {
        let card = sample.card.duplicate();
        assert!(!exercise(&card, random));
        assert_eq!(faults(&card), []);
    });
}
