//! Replacing a file in a way that survives a power cut.
//!
//! Renaming a draft over the file will not do on FAT. A cut can fall while
//! two names share the draft's clusters, so that removing either one wrecks the
//! other. Instead the draft and the file trade clusters, one directory entry at
//! a time:
//!
//! ```text
//!                 draft   file
//!   written       new     old
//!   1. detach     -       old
//!   2. switch     -       new     one block write: the moment of the save
//!   3. hand back  old     new
//!   4. remove             new
//! ```
//!
//! No cluster ever has two owners. At worst a cut leaves a draft, which the
//! next save in that folder removes, and clusters that nothing owns.
//!
//! Whoever is reading the file, such as a game that is still being included,
//! follows the old clusters to the draft, and step 4 waits until they finish.
//! If no one is, step 3 is left out.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
};

use super::{
    mounted::Mounted,
    names,
    node::{Extent, Node},
    scan::{Folder, Found, Record},
};
use crate::fs::{Error, Handle, Path, Result};

/// As many as have a name of eight letters.
const DRAFTS_IN_A_FOLDER: u16 = 1000;

/// The drafts that are being written.
#[derive(Default)]
pub(super) struct Drafts {
    targets: BTreeMap<Handle, Target>,
    numbers: BTreeSet<(Folder, u16)>,
}

/// What a draft is to become. The folder may move meanwhile, but it cannot go, as the draft is in it.
struct Target {
    folder: Folder,
    name: String,
    draft_number: u16,
}

impl Drafts {
    pub(super) fn forget(&mut self, draft: Handle) {
        self.take(draft);
    }

    fn take(&mut self, draft: Handle) -> Option<Target> {
        let target = self.targets.remove(&draft)?;
        self.numbers.remove(&(target.folder, target.draft_number));
        Some(target)
    }

    /// The lowest number from `start` on that none in `folder` has.
    fn unused_number(&self, folder: Folder, start: u16) -> u16 {
        let taken = self.numbers.range((folder, start)..).zip(start..);
        start
            + taken
                .take_while(|&(&key, number)| key == (folder, number))
                .count() as u16
    }
}

impl Mounted {
    pub(super) async fn begin_draft(&mut self, file: Handle, target: &Path) -> Result<()> {
        let (folder, name) = self.parent(target, Error::IsFolder).await?;
        names::check(name)?;
        self.replaceable_file(folder, name).await?;
        let (draft_number, draft_name) = self.free_draft_name(folder, name).await?;
        let draft = self
            .new_file(folder, &draft_name, Extent::default())
            .await?;
        let record = draft.record.clone();
        self.hold(file, &record, true).draft = Some(draft);
        let name = name.into();
        self.drafts.numbers.insert((folder, draft_number));
        self.drafts.targets.insert(
            file,
            Target {
                folder,
                name,
                draft_number,
            },
        );
        Ok(())
    }

    pub(super) async fn commit(&mut self, file: Handle) -> Result<()> {
        let target = self.drafts.take(file).ok_or(Error::Stale)?;
        let Some(Node {
            draft: Some(draft),
            extent,
            ..
        }) = self.let_go(file)?
        else {
            return Err(Error::Stale);
        };
        let traded = self.trade(&draft, extent, &target).await;
        // The save stands or falls by the trade. If the old clusters turn out
        // to be damaged, that is no reason to tell the user that it failed.
        if let Some(unwanted) = traded.unwrap_or(Some(extent))
            && let Err(error) = self.discard(&draft, unwanted).await
        {
            tracing::warn!(%error, "a draft was left on the disk");
        }
        traded.map(drop)
    }

    /// The file of this name if there is one, provided that no one may be writing to it.
    async fn replaceable_file(&mut self, folder: Folder, name: &str) -> Result<Option<Record>> {
        let record = self.writable_file(folder, name).await?;
        match record.as_ref().and_then(|record| self.open_node(record)) {
            Some((_, node)) if node.writers > 0 => Err(Error::InUse),
            _ => Ok(record),
        }
    }

    /// Drafts in progress are open, and any other was left by a power cut.
    async fn free_draft_name(&mut self, folder: Folder, target: &str) -> Result<(u16, String)> {
        let mut number = self.drafts.unused_number(folder, 0);
        while number < DRAFTS_IN_A_FOLDER {
            let name = format!("~SAVE{number}.TMP");
            match self.folders.find(folder, &name).await? {
                _ if name.eq_ignore_ascii_case(target) => {}
                None => return Ok((number, name)),
                Some(Found { record, .. })
                    if record.entry.is_dir()
                        || record.is_read_only()
                        || self.open_node(&record).is_some() => {}
                Some(left) => {
                    self.discard(&left, self.extent_of(&left.record)).await?;
                    return Ok((number, name));
                }
            }
            number = self.drafts.unused_number(folder, number + 1);
        }
        Err(Error::TooManyOpen)
    }

    /// Gives the target its `new` contents, and returns the old unless someone is reading them.
    async fn trade(
        &mut self,
        draft: &Found,
        new: Extent,
        target: &Target,
    ) -> Result<Option<Extent>> {
        let existing = self.replaceable_file(target.folder, &target.name).await?;
        self.set_extent(draft.record.offset, Extent::default())
            .await?;
        self.table().blocks.flush().await?;
        let Some(file) = existing else {
            self.new_file(target.folder, &target.name, new).await?;
            self.table().blocks.flush().await?;
            return Ok(Some(Extent::default()));
        };
        let old = self.extent_of(&file);
        self.set_extent(file.offset, new).await?;
        self.table().blocks.flush().await?;
        let Some((readers, _)) = self.open_node(&file) else {
            return Ok(Some(old));
        };
        self.move_node(readers, &draft.record)?;
        self.node(readers)?.draft = Some(draft.clone());
        self.set_extent(draft.record.offset, old).await?;
        Ok(None)
    }
}
