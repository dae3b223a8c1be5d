//! Finding, adding and removing the names in folders.

use hadris_fat_raw::{
    ENTRY_END, ENTRY_FREE, ENTRY_SIZE, LongEntry, MAX_DIR_ENTRIES, ShortEntry, Slot, lfn::Encoded,
    short_name,
};

use super::{
    cache::Cache,
    chains::Chains,
    index::Index,
    names::{self, Alias, AliasText, NameHash, Names},
    scan::{Folder, Found, Record, SLOT, Scan, Step},
};
use crate::fs::{Error, Result};

/// A search that passes this many slots would gain by an index.
const WORTH_INDEXING: u32 = 64;
/// Slots that such searches pass for each that is then indexed. So when more folders are in use
/// than have room for an index, making them again and again adds little.
const SEARCHED_PER_INDEXED: u32 = 4;

pub(super) struct Folders {
    pub(super) chains: Chains,
    pub(super) indexes: Cache<Folder, Index>,
    searched: u32,
}

impl Folders {
    pub(super) fn new(chains: Chains) -> Self {
        Self {
            chains,
            indexes: Cache::new(),
            searched: 0,
        }
    }

    /// What has `name` as its long name or its alias, in any case.
    pub(super) async fn find(&mut self, folder: Folder, name: &str) -> Result<Option<Found>> {
        let matching = |record, names: Names<'_>| {
            let hashes = names.include(name).then(|| names.hashes())?;
            Some(Found { record, hashes })
        };
        if let Some(index) = self.indexes.get(folder) {
            for slot in index.candidates(NameHash::of(name.encode_utf16())) {
                let mut scan = Scan::new(folder, slot);
                let found = loop {
                    match scan.step(&mut self.chains).await? {
                        Some(Step::Other) => {}
                        Some(Step::Record(record, names)) => break matching(record, names),
                        Some(Step::Free) | None => break None,
                    }
                };
                if found.is_some() {
                    return Ok(found);
                }
            }
            return Ok(None);
        }
        let (mut scan, mut found) = (Scan::new(folder, 0), None);
        while found.is_none()
            && let Some(step) = scan.step(&mut self.chains).await?
        {
            if let Step::Record(record, names) = step {
                found = matching(record, names);
            }
        }
        if scan.slot >= WORTH_INDEXING {
            self.searched = self.searched.saturating_add(scan.slot);
            // Damage further on is no reason to hide what was found.
            match self.read_index(folder).await {
                Ok(Some(index)) => self.indexes.put(folder, index),
                Ok(None) | Err(Error::Damaged) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(found)
    }

    pub(super) async fn is_empty(&mut self, folder: Folder) -> Result<bool> {
        let mut scan = Scan::new(folder, 0);
        while let Some(step) = scan.step(&mut self.chains).await? {
            if let Step::Record(..) = step {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds `entry` under a name that nothing else has. The entry itself is written last, so a
    /// power cut leaves all of it or, at worst, a long name that belongs to nothing.
    pub(super) async fn add(
        &mut self,
        folder: Folder,
        name: &str,
        mut entry: ShortEntry,
    ) -> Result<Found> {
        names::check(name)?;
        let own_alias = names::own_alias(name);
        let case = own_alias.and(short_name::case_bits(name));
        entry.set_nt_case(case.unwrap_or(0));
        entry.set_name(match own_alias {
            Some(alias) => alias,
            None => self.free_alias(folder, name).await?,
        });
        let long = Encoded::new(name).filter(|_| case.is_none());
        let parts = long.as_ref().map_or(0, Encoded::entries) as u32;
        let (start, end) = self.vacancy(folder, parts + 1).await?;
        let last = start + parts;
        self.grow(folder, last + 1).await?;
        self.chains.table.commit().await?;
        // Anything may lie beyond the end, and it must not come into view.
        for slot in (end + 1..=last + 1).rev() {
            if let Some(offset) = folder.offset_of(slot, &mut self.chains).await? {
                self.edit(offset, |raw| raw[0] = ENTRY_END).await?;
            }
        }
        // Nor may a long name that a power cut has left attach itself to this entry.
        if let (Some(before), None) = (start.checked_sub(1), &long)
            && let Some(offset) = folder.offset_of(before, &mut self.chains).await?
        {
            self.edit(offset, free_if_long).await?;
        }
        if let Some(long) = &long {
            for part in 0..parts {
                let (sequence, units) = long.entry(part as usize);
                let new = LongEntry::new(sequence, entry.lfn_checksum(), &units).encode();
                self.write(folder, start + part, &new).await?;
            }
        }
        let record = Record {
            folder,
            slots: start..last + 1,
            offset: self.write(folder, last, &entry.encode()).await?,
            entry,
        };
        let mut hashes = Names::new(None, &entry).hashes();
        hashes[0] = long.map(|_| NameHash::of(name.encode_utf16()));
        self.update_index(folder, |index| {
            index.mark(record.slots.clone(), true)?;
            index.add(hashes, start)
        });
        Ok(Found { record, hashes })
    }

    /// Removes a name, and leaves its clusters to the caller.
    pub(super) async fn remove(&mut self, found: &Found) -> Result<()> {
        let Record { folder, slots, .. } = &found.record;
        for slot in slots.clone().rev() {
            self.write(*folder, slot, &[ENTRY_FREE]).await?;
        }
        self.update_index(*folder, |index| {
            index.remove(found.hashes, slots.start);
            index.mark(slots.clone(), false)
        });
        Ok(())
    }

    /// Changes the slot at `offset`, but not its name.
    pub(super) async fn edit(&mut self, offset: u64, change: impl FnOnce(&mut [u8])) -> Result<()> {
        self.chains
            .table
            .blocks
            .edit(offset, ENTRY_SIZE, change)
            .await
    }

    /// Replaces the first bytes of a slot, and says where it is.
    async fn write(&mut self, folder: Folder, slot: u32, new: &[u8]) -> Result<u64> {
        let offset = folder.offset_of(slot, &mut self.chains).await?;
        let offset = offset.ok_or(Error::Damaged)?;
        self.edit(offset, |raw| raw[..new.len()].copy_from_slice(new))
            .await?;
        Ok(offset)
    }

    fn update_index(&mut self, folder: Folder, change: impl FnOnce(&mut Index) -> Option<()>) {
        if self.indexes.get_mut(folder).and_then(change).is_none() {
            self.indexes.take(folder);
        }
    }

    /// Gives none unless it has been earned, and there is room.
    async fn read_index(&mut self, folder: Folder) -> Result<Option<Index>> {
        let slots = folder.capacity(&mut self.chains).await?;
        if self.searched < slots * SEARCHED_PER_INDEXED {
            return Ok(None);
        }
        let Some(mut index) = Index::new(slots, self.indexes.largest()) else {
            return Ok(None);
        };
        self.searched = 0;
        let (mut scan, mut slot) = (Scan::new(folder, 0), 0);
        while let Some(step) = scan.step(&mut self.chains).await? {
            let mut noted = index.mark(slot..slot + 1, !matches!(step, Step::Free));
            if let Step::Record(record, names) = step {
                noted = noted.and(index.add(names.hashes(), record.slots.start));
            }
            noted.ok_or(Error::Damaged)?;
            slot += 1;
        }
        Ok(Some(index))
    }

    async fn free_alias(&mut self, folder: Folder, name: &str) -> Result<Alias> {
        for alias in names::aliases(name) {
            if self
                .find(folder, AliasText::of(&alias).as_str())
                .await?
                .is_none()
            {
                return Ok(alias);
            }
        }
        Err(Error::FolderFull)
    }

    /// The first of `count` free slots in a row, and a slot before which none is the end.
    async fn vacancy(&mut self, folder: Folder, count: u32) -> Result<(u32, u32)> {
        if let Some(index) = self.indexes.get(folder) {
            return Ok((index.vacancy(count), index.end));
        }
        let (mut scan, mut start) = (Scan::new(folder, 0), 0);
        while scan.slot < start + count
            && let Some(step) = scan.step(&mut self.chains).await?
        {
            if !matches!(step, Step::Free) {
                start = scan.slot;
            }
        }
        Ok((start, scan.slot))
    }

    /// Sees that a folder has this many slots.
    async fn grow(&mut self, folder: Folder, slots: u32) -> Result<()> {
        while folder
            .offset_of(slots - 1, &mut self.chains)
            .await?
            .is_none()
        {
            let (Folder::Chain(first), ..=MAX_DIR_ENTRIES) = (folder, slots) else {
                return Err(Error::FolderFull);
            };
            let needed = (slots - 1) * SLOT / self.chains.cluster_size();
            let last = self.chains.seek(first, needed).await?;
            let new = self.chains.begin_blank().await?;
            self.chains.table.link(last.cluster, Some(new)).await?;
        }
        Ok(())
    }
}

fn free_if_long(raw: &mut [u8]) {
    if let Some(Slot::Long(_)) = raw.first_chunk().map(Slot::parse) {
        raw[0] = ENTRY_FREE;
    }
}
