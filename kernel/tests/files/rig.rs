//! A machine with a card that can be watched, slowed and pulled out.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use hadris_fat::{Detail, FatKind, FatOptions};
use holdall_kernel::{
    Kernel,
    fs::{self, BLOCK_SIZE, BlockDevice, DeviceError, FileSystem, Medium, Path, RamDisk},
    testing::Machine,
    time::Duration,
};

/// What the card takes over each transfer.
pub(crate) const TRANSFER_TIME: Duration = Duration::from_millis(1);

pub(crate) type Block = [u8; BLOCK_SIZE];

pub(crate) fn path(text: &str) -> Path {
    Path::root().join(text).unwrap()
}

#[track_caller]
pub(crate) fn assert_says(printed: &str, part: &str) {
    assert!(printed.contains(part), "{part:?} is not in {printed:?}");
}

/// Bytes that differ from block to block and from seed to seed.
pub(crate) fn pattern(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// The smallest cards of each kind. Clusters are single blocks, so that small
/// files have long chains and folders soon have to grow.
pub(crate) fn small_card(kind: FatKind) -> RamDisk {
    let bytes = match kind {
        FatKind::Fat12 => 1 << 20,
        FatKind::Fat16 => 3 << 20,
        _ => 34 << 20,
    };
    let mut image = vec![0; bytes];
    let options = FatOptions::new().with_kind(kind).with_cluster_size(512);
    embassy_futures::block_on(hadris_fat::async_::format(&mut image, &options)).unwrap();
    card_from(&image)
}

pub(crate) fn card_from(image: &[u8]) -> RamDisk {
    let card = RamDisk::blank(image.len() as u64);
    for (index, block) in (0..).zip(image.as_chunks().0) {
        card.set_block(index, block);
    }
    card
}

pub(crate) fn image_of(card: &RamDisk) -> Vec<u8> {
    let medium = embassy_futures::block_on(card.clone().connect()).unwrap();
    let blocks: Vec<_> = (0..medium.blocks).map(|index| card.block(index)).collect();
    blocks.into_flattened()
}

/// What the FAT library's checker has against a card.
pub(crate) fn faults(card: &RamDisk) -> Vec<Detail> {
    let (mut image, mut scratch, mut found) = (image_of(card), vec![0; 32 << 10], Vec::new());
    let check = hadris_fat::async_::check(&mut image, &mut scratch, |finding| {
        found.push(Detail::from_code(finding.detail()).unwrap());
    });
    embassy_futures::block_on(check).unwrap();
    found
}

#[derive(Default)]
pub(crate) struct Slot {
    card: RefCell<Option<RamDisk>>,
    /// Like an SD card, one that has just gone in does nothing until started.
    started: Cell<bool>,
    pub(crate) write_protected: Cell<bool>,
    pub(crate) detects_removal: Cell<bool>,
    /// Transfers never end.
    pub(crate) stuck: Cell<bool>,
    pub(crate) transfers: Cell<usize>,
    pub(crate) writes: RefCell<Vec<(u64, Block)>>,
    pub(crate) unflushed: Cell<bool>,
}

impl Slot {
    pub(crate) fn card(&self) -> RamDisk {
        self.card.borrow().clone().unwrap()
    }

    pub(crate) fn insert(&self, card: Option<&RamDisk>) {
        self.card.replace(card.cloned());
        self.started.set(false);
    }
}

struct Reader(Rc<Slot>, Kernel);

impl Reader {
    async fn transfer(&self, first: u64, len: usize) -> Result<RamDisk, DeviceError> {
        self.0.transfers.update(|count| count + 1);
        self.1.sleep(TRANSFER_TIME).await;
        if self.0.stuck.get() {
            std::future::pending::<()>().await;
        }
        let mut card = self.0.card.borrow().clone().ok_or(DeviceError::Absent)?;
        if !self.0.started.get() {
            return Err(DeviceError::Failed);
        }
        assert!(len.is_multiple_of(BLOCK_SIZE) && (1..=fs::MAX_TRANSFER).contains(&len));
        assert!(first + (len / BLOCK_SIZE) as u64 <= card.connect().await?.blocks);
        Ok(card)
    }
}

impl BlockDevice for Reader {
    async fn connect(&mut self) -> Result<Medium, DeviceError> {
        let mut card = self.0.card.borrow().clone().ok_or(DeviceError::Absent)?;
        self.0.started.set(true);
        Ok(Medium {
            writable: !self.0.write_protected.get(),
            ..card.connect().await?
        })
    }

    async fn read(&mut self, first: u64, buf: &mut [u8]) -> Result<(), DeviceError> {
        self.transfer(first, buf.len())
            .await?
            .read(first, buf)
            .await
    }

    async fn write(&mut self, first: u64, buf: &[u8]) -> Result<(), DeviceError> {
        let mut card = self.transfer(first, buf.len()).await?;
        let blocks = (first..).zip(buf.as_chunks().0.iter().copied());
        self.0.writes.borrow_mut().extend(blocks);
        self.0.unflushed.set(true);
        card.write(first, buf).await
    }

    async fn flush(&mut self) -> Result<(), DeviceError> {
        self.transfer(0, BLOCK_SIZE).await?;
        self.0.unflushed.set(false);
        Ok(())
    }

    fn was_removed(&self) -> bool {
        self.0.detects_removal.get() && !self.0.started.get()
    }
}

pub(crate) struct Rig {
    pub(crate) machine: Machine,
    pub(crate) slot: Rc<Slot>,
}

impl Rig {
    pub(crate) fn new(card: &RamDisk) -> Self {
        Self::on(Machine::new(), card)
    }

    pub(crate) fn on(machine: Machine, card: &RamDisk) -> Self {
        let slot = Rc::<Slot>::default();
        slot.insert(Some(card));
        let kernel = machine.kernel();
        let reader = Reader(Rc::clone(&slot), kernel.clone());
        fs::mount(kernel, fs::Fat::new(kernel, reader));
        Self { machine, slot }
    }

    #[track_caller]
    pub(crate) fn run<T: 'static>(&self, work: impl AsyncFnOnce(FileSystem) -> T + 'static) -> T {
        let files = FileSystem::of(self.machine.kernel()).unwrap();
        self.machine.block_on(async move { work(files).await })
    }

    pub(crate) fn load(&self, name: &str) -> fs::Result<Vec<u8>> {
        let path = path(name);
        self.run(async move |files| files.load(&path, 8 << 20).await)
    }

    pub(crate) fn save(&self, name: &str, contents: &[u8]) -> fs::Result<()> {
        let (path, contents) = (path(name), contents.to_vec());
        self.run(async move |files| files.save(&path, &contents).await)
    }

    pub(crate) fn make_folder(&self, name: &str) -> fs::Result<()> {
        let path = path(name);
        self.run(async move |files| files.make_folder(&path).await)
    }

    pub(crate) fn names(&self, folder: &str) -> fs::Result<Vec<String>> {
        let path = path(folder);
        let entries = self.run(async move |files| files.list(&path).await)?;
        Ok(entries.into_iter().map(|entry| entry.name).collect())
    }
}

/// The card as a power cut would leave it before and after each block that
/// `work` writes.
pub(crate) fn power_cuts(card: &RamDisk, work: impl FnOnce(&Rig)) -> Vec<RamDisk> {
    let rig = Rig::new(&card.duplicate());
    work(&rig);
    assert!(!rig.slot.unflushed.get());
    let mut cuts = vec![card.duplicate()];
    for (index, block) in rig.slot.writes.take() {
        let next = cuts.last().unwrap().duplicate();
        next.set_block(index, &block);
        cuts.push(next);
    }
    cuts
}
