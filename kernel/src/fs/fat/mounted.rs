//! A mounted volume, and its open files.

use alloc::{
    boxed::Box,
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use hadris_fat_raw::{ATTR_ARCHIVE, ENTRY_SIZE, RootLocation, ShortEntry, Slot, date, parse_boot};
use hadris_fs::{DateTime, ErrorKind};

use super::{
    blocks::{BLOCK, Blocks},
    card::Region,
    chains::Chains,
    folders::Folders,
    foreign,
    node::{Extent, Node},
    partition,
    save::Drafts,
    scan::{Folder, Found, Record},
    table::Table,
};
use crate::fs::{Error, Handle, Result, Space};

/// What caches may take of the heap, as the divisors for blocks, chains' maps and folders' indexes.
const SHARES: [usize; 3] = [256, 256, 32];
const MOST_FOR_A_CACHE: usize = 4 << 20;
/// Enough to remember where the last read of a few files ended.
const LEAST_FOR_MAPS: usize = 2048;

/// An open file, named after the first handle that it had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(pub(super) Handle);

pub(super) struct Mounted {
    pub(super) folders: Folders,
    pub(super) top: Folder,
    /// Seconds since 1970 in local time, to date files with.
    pub(super) now: u64,
    /// Each handle's file, and whether it may write to it.
    handles: BTreeMap<Handle, (NodeId, bool)>,
    nodes: BTreeMap<NodeId, Node>,
    /// By where their entries are.
    open_entries: BTreeMap<u64, NodeId>,
    /// Those whose entries are behind.
    changed: BTreeSet<NodeId>,
    pub(super) drafts: Drafts,
}

impl Mounted {
    /// Mounts the first volume on a card.
    pub(super) async fn find(whole: Region) -> Result<Box<Self>> {
        let mut failure = Error::NotFat;
        for region in partition::candidates(whole).await? {
            match Self::mount(region).await {
                Ok(mounted) => return Ok(mounted),
                Err(error) if foreign::says_more(error, failure) => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }

    async fn mount(region: Region) -> Result<Box<Self>> {
        let size = region.medium.blocks.saturating_mul(BLOCK);
        let boot = region.block(0).await?;
        let geometry = match parse_boot(&boot) {
            Ok(geometry) => geometry,
            Err(error) if error.kind() == ErrorKind::NotRecognized => {
                return Err(foreign::identify(&region, &boot).await?);
            }
            // NTFS begins much as FAT does.
            Err(_) => return Err(foreign::named_in(&boot).unwrap_or(Error::Damaged)),
        };
        if geometry.data_end() > size {
            return Err(Error::Damaged);
        }
        let table = Table::open(Blocks::new(region), geometry).await?;
        Ok(Box::new(Self {
            top: match geometry.root() {
                RootLocation::Fixed { .. } => Folder::Fixed,
                RootLocation::Cluster(first) => Folder::Chain(table.cluster(first)?),
            },
            folders: Folders::new(Chains::new(table)),
            now: 0,
            handles: BTreeMap::new(),
            nodes: BTreeMap::new(),
            open_entries: BTreeMap::new(),
            changed: BTreeSet::new(),
            drafts: Drafts::default(),
        }))
    }

    pub(super) fn table(&mut self) -> &mut Table {
        &mut self.folders.chains.table
    }

    /// Fits the caches to a heap of this size.
    pub(super) fn limit_caches(&mut self, heap: usize) {
        let [blocks, maps, indexes] = SHARES.map(|share| MOST_FOR_A_CACHE.min(heap / share));
        self.table().blocks.copies.set_limit(blocks);
        self.folders.chains.maps.set_limit(maps.max(LEAST_FOR_MAPS));
        self.folders.indexes.set_limit(indexes);
    }

    /// Flushes the volume, whatever the outcome of a change,
    /// so that an idle card can always be taken out.
    pub(super) async fn settle(&mut self, outcome: Result<()>) -> Result<()> {
        let mut stored = Ok(());
        while let Some(&id) = self.changed.first() {
            stored = stored.and(self.store(id).await);
        }
        outcome.and(stored).and(self.table().flush().await)
    }

    /// For a change whose handle will be flushed later, if it gets one.
    pub(super) async fn settle_if_failed(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Ok(()) => Ok(()),
            failed => self.settle(failed).await,
        }
    }

    pub(super) fn id_of(&self, file: Handle) -> Result<NodeId> {
        Ok(self.handles.get(&file).ok_or(Error::Stale)?.0)
    }

    pub(super) fn node(&mut self, id: NodeId) -> Result<&mut Node> {
        self.nodes.get_mut(&id).ok_or(Error::Stale)
    }

    /// The file that a record stands for, if it is open.
    pub(super) fn open_node(&self, record: &Record) -> Option<(NodeId, &Node)> {
        let id = *self.open_entries.get(&record.offset)?;
        Some((id, self.nodes.get(&id)?))
    }

    pub(super) fn extent_of(&self, record: &Record) -> Extent {
        let stored = Extent {
            first: record
                .entry
                .first_cluster(self.folders.chains.table.geometry.kind()),
            size: record.entry.size(),
        };
        self.open_node(record)
            .map_or(stored, |(_, node)| node.extent)
    }

    /// Gives a handle to a record's file.
    pub(super) fn hold(&mut self, file: Handle, record: &Record, writes: bool) -> &mut Node {
        let extent = self.extent_of(record);
        let id = *self
            .open_entries
            .entry(record.offset)
            .or_insert(NodeId(file));
        self.handles.insert(file, (id, writes));
        let node = self.nodes.entry(id).or_insert(Node {
            entry: record.offset,
            extent,
            handles: 0,
            writers: 0,
            draft: None,
        });
        node.handles += 1;
        node.writers += usize::from(writes);
        node
    }

    /// Forgets a handle, and gives its file if that was the last.
    pub(super) fn let_go(&mut self, file: Handle) -> Result<Option<Node>> {
        let (id, writes) = self.handles.remove(&file).ok_or(Error::Stale)?;
        let node = self.node(id)?;
        node.handles -= 1;
        node.writers -= usize::from(writes);
        if node.handles > 0 {
            return Ok(None);
        }
        let entry = node.entry;
        self.open_entries.remove(&entry);
        self.changed.remove(&id);
        Ok(self.nodes.remove(&id))
    }

    /// An open file's entry is now that of `to`.
    pub(super) fn move_node(&mut self, id: NodeId, to: &Record) -> Result<()> {
        let from = core::mem::replace(&mut self.node(id)?.entry, to.offset);
        self.open_entries.remove(&from);
        self.open_entries.insert(to.offset, id);
        Ok(())
    }

    pub(super) async fn close(&mut self, file: Handle) -> Result<()> {
        let id = self.id_of(file)?;
        let stored = match self.changed.contains(&id) {
            true => self.store(id).await,
            false => Ok(()),
        };
        self.drafts.forget(file);
        if let Some(Node {
            draft: Some(name),
            extent,
            ..
        }) = self.let_go(file)?
        {
            let discarded = self.discard(&name, extent).await;
            return self.settle(discarded).await;
        }
        stored
    }

    /// Removes a name, and then frees its clusters.
    pub(super) async fn discard(&mut self, name: &Found, extent: Extent) -> Result<()> {
        self.folders.remove(name).await?;
        self.free(extent).await
    }

    /// Frees the clusters of a file or folder that no entry leads to.
    pub(super) async fn free(&mut self, extent: Extent) -> Result<()> {
        if let Ok(first) = self.table().cluster(extent.first) {
            self.folders.indexes.take(Folder::Chain(first));
        }
        extent.free_after(0, &mut self.folders.chains).await
    }

    pub(super) async fn read(&mut self, file: Handle, offset: u64, len: usize) -> Result<Vec<u8>> {
        let extent = self.node(self.id_of(file)?)?.extent;
        let len = (len as u64).min(u64::from(extent.size).saturating_sub(offset)) as usize;
        let mut data = crate::rt::try_vec(len)?;
        data.resize(len, 0);
        extent
            .read(offset as u32, &mut data, &mut self.folders.chains)
            .await?;
        Ok(data)
    }

    pub(super) async fn write(&mut self, file: Handle, offset: u64, data: &[u8]) -> Result<()> {
        let id = self.id_of(file)?;
        let node = self.nodes.get_mut(&id).ok_or(Error::Stale)?;
        let is_new_draft = node.extent.first == 0 && node.draft.is_some();
        node.extent
            .write(offset, data, &mut self.folders.chains)
            .await?;
        self.changed.insert(id);
        // Then its clusters go with it, when it is removed after a power cut.
        if is_new_draft {
            self.store(id).await?;
        }
        Ok(())
    }

    pub(super) async fn resize(&mut self, file: Handle, size: u64) -> Result<()> {
        let id = self.id_of(file)?;
        let before = self.node(id)?.extent;
        if size > before.size.into() {
            return self.write(file, size, &[]).await;
        }
        if size < before.size.into() {
            self.node(id)?.extent = before.cut_to(size as u32);
            self.store(id).await?;
            before
                .free_after(size as u32, &mut self.folders.chains)
                .await?;
        }
        Ok(())
    }

    /// Brings a file's entry up to date.
    async fn store(&mut self, id: NodeId) -> Result<()> {
        self.changed.remove(&id);
        let &mut Node { entry, extent, .. } = self.node(id)?;
        self.set_extent(entry, extent).await
    }

    /// Gives the entry at `offset` new contents, in one block write.
    pub(super) async fn set_extent(&mut self, offset: u64, extent: Extent) -> Result<()> {
        let dated = self.new_entry(ATTR_ARCHIVE, extent);
        let kind = self.table().geometry.kind();
        self.edit_entry(offset, |entry| {
            entry.set_first_cluster(kind, extent.first);
            entry.set_size(extent.size);
            let (day, time) = dated.modified();
            entry.set_modified(day, time);
            entry.set_accessed_date(day);
            // This tells backup programs that the file has changed.
            entry.set_attributes(entry.attributes() | ATTR_ARCHIVE);
        })
        .await
    }

    pub(super) async fn edit_entry(
        &mut self,
        offset: u64,
        change: impl FnOnce(&mut ShortEntry),
    ) -> Result<()> {
        self.table().commit().await?;
        let mut outcome = Err(Error::Damaged);
        let edit = self.folders.edit(offset, |raw| {
            let slot = raw.first_chunk::<ENTRY_SIZE>().map(Slot::parse);
            if let Some(Slot::Short(mut entry)) = slot {
                change(&mut entry);
                raw.copy_from_slice(&entry.encode());
                outcome = Ok(());
            }
        });
        edit.await?;
        outcome
    }

    /// An entry that is dated now, and has no name yet.
    pub(super) fn new_entry(&self, attributes: u8, extent: Extent) -> ShortEntry {
        let now = DateTime::from_unix_seconds(self.now.min(u32::MAX.into()) as i64);
        let (day, time, hundredths) = now.map_or(date::MIN, |now| date::encode(now, None));
        let mut entry = ShortEntry::new([b' '; 11], attributes);
        entry.set_created(day, time, hundredths);
        entry.set_modified(day, time);
        entry.set_accessed_date(day);
        entry.set_first_cluster(self.folders.chains.table.geometry.kind(), extent.first);
        entry.set_size(extent.size);
        entry
    }

    pub(super) async fn space(&mut self) -> Result<Space> {
        let size = u64::from(self.folders.chains.cluster_size());
        Ok(Space {
            total: size * u64::from(self.table().clusters()),
            free: size * u64::from(self.table().free_clusters().await?),
        })
    }
}
