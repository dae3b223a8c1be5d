//! Saving and restoring a text with its changes.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use forth3::{
    Error,
    image::{Bytes, List, ListWriter, ensure},
};

use super::{BYTE_ORDER_MARK, Change, LARGEST, MOST_UNDO_STEPS, Revision, Text};
use crate::{
    apps::editor::records,
    rt::{try_copy, try_vec},
    task::Task,
};

const PART: &str = "an editor's text";

impl Text {
    /// The record borrows its changes from `lists`.
    pub(in crate::apps::editor) fn freeze<'a>(
        &'a self,
        lists: &'a mut [ListWriter; 2],
    ) -> Result<records::Text<'a>, Error> {
        let freeze = |change: &'a Change| records::Change {
            at: change.range.start as u32,
            removed: change.range.len() as u32,
            inserted: Bytes(&change.bytes),
            is_saved: change.revision == self.saved,
        };
        *lists = [
            ListWriter::of(self.undo.iter().rev().map(freeze))?,
            ListWriter::of(self.redo.iter().rev().map(freeze))?,
        ];
        Ok(records::Text {
            bytes: Bytes(&self.bytes),
            has_byte_order_mark: self.first > 0,
            is_saved: !self.is_modified(),
            undo: lists[0].list(),
            redo: lists[1].list(),
        })
    }

    /// Gives the places that a cursor may have. Lengths alone show whether each change will fit.
    pub(in crate::apps::editor) fn check(
        record: &records::Text,
    ) -> Result<RangeInclusive<usize>, Error> {
        let (bytes, first) = (record.bytes.0, first_of(record));
        ensure(
            bytes.len() <= LARGEST && bytes.starts_with(&BYTE_ORDER_MARK[..first]),
            PART,
        )?;
        for changes in [record.undo, record.redo] {
            let mut length = bytes.len();
            for (index, change) in changes.iter().enumerate() {
                let change = change?;
                let (at, removed) = (change.at as usize, change.removed as usize);
                ensure(
                    (first..=length).contains(&at) && removed <= length - at,
                    PART,
                )?;
                length = length - removed + change.inserted.0.len();
                ensure(length <= LARGEST && index < MOST_UNDO_STEPS, PART)?;
            }
        }
        Ok(first..=bytes.len())
    }

    /// For a record that has been checked. It does without changes that `task` has no room for.
    pub(in crate::apps::editor) fn thaw(
        record: &records::Text,
        task: &Task,
    ) -> Result<Self, Error> {
        task.admit(record.bytes.0.len())?;
        let mut text = Self {
            bytes: try_copy(record.bytes.0)?,
            first: first_of(record),
            ..Self::default()
        };
        text.revision = text.new_revision(record.is_saved);
        let undo = text.thaw_changes(record.undo, task).unwrap_or_default();
        (text.undo_bytes, text.undo) = (bytes_in(&undo), undo.into());
        let redo = text.thaw_changes(record.redo, task).unwrap_or_default();
        (text.redo_bytes, text.redo) = (bytes_in(&redo), redo);
        Ok(text)
    }

    /// The next to be made comes last.
    fn thaw_changes(
        &mut self,
        list: List<records::Change>,
        task: &Task,
    ) -> Result<Vec<Change>, Error> {
        let sizes = list
            .iter()
            .flatten()
            .map(|it| size_of::<Change>() + it.inserted.0.len());
        task.admit(self.memory_used() + sizes.sum::<usize>())?;
        let mut changes = try_vec(list.iter().count())?;
        for change in list.iter() {
            let change = change?;
            changes.push(Change {
                range: change.at as usize..(change.at + change.removed) as usize,
                bytes: try_copy(change.inserted.0)?,
                revision: self.new_revision(change.is_saved),
            });
        }
        changes.reverse();
        Ok(changes)
    }

    fn new_revision(&mut self, is_saved: bool) -> Revision {
        self.newest.0 += 1;
        if is_saved { self.saved } else { self.newest }
    }
}

fn first_of(record: &records::Text) -> usize {
    usize::from(record.has_byte_order_mark) * BYTE_ORDER_MARK.len()
}

fn bytes_in(changes: &[Change]) -> usize {
    changes.iter().map(|change| change.bytes.len()).sum()
}
