//! The files that have been included, by name.

use alloc::vec::Vec;

use crate::{
    error::OutOfMemory,
    memory::Span,
    quota::{Quota, footprint},
};

/// A tree in which the bits of a name's hash choose the way down. It never needs rebuilding, and
/// the newest files are always leaves, so forgetting them is as cheap as adding them.
#[derive(Default)]
pub(super) struct Included(Vec<File>);

#[derive(Clone, Copy)]
struct File {
    name: Span,
    hash: u32,
    /// How many words there were at its end.
    words: u32,
    parent: Branch,
    /// Zero, which is the root, stands for none.
    children: [u32; 2],
}

#[derive(Clone, Copy, Default)]
struct Branch {
    file: u32,
    side: bool,
}

fn hash(name: &[u8]) -> u32 {
    name.iter().fold(0x811c_9dc5_u32, |hash, &byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

impl Included {
    /// The files on the way down for a hash, each with the branch that leads on from it.
    fn path(&self, mut hash: u32) -> impl Iterator<Item = (&File, Branch)> {
        let mut next = Some(0);
        core::iter::from_fn(move || {
            let (index, file) = (next?, self.0.get(next? as usize)?);
            hash = hash.rotate_left(1);
            let side = hash & 1 != 0;
            next = Some(file.children[usize::from(side)]).filter(|&child| child != 0);
            Some((file, Branch { file: index, side }))
        })
    }

    /// The names that may be `name`.
    pub(super) fn candidates(&self, name: &[u8]) -> impl Iterator<Item = Span> {
        self.path(hash(name)).map(|(file, _)| file.name)
    }

    /// Adds a file that is not there. Its name is `text`, which is stored at `name`.
    pub(super) fn add(
        &mut self,
        name: Span,
        text: &[u8],
        words: u32,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        self.hang(name, hash(text), words, quota)
    }

    fn hang(
        &mut self,
        name: Span,
        hash: u32,
        words: u32,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        let parent = self
            .path(hash)
            .last()
            .map_or_else(Branch::default, |(_, branch)| branch);
        let (index, children) = (self.0.len() as u32, [0; 2]);
        quota.push(
            &mut self.0,
            File {
                name,
                hash,
                words,
                parent,
                children,
            },
        )?;
        self.link(parent, index);
        Ok(())
    }

    /// Adds the files of the next layer.
    pub(super) fn absorb(&mut self, next: &Self, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let mut files = next.0.iter();
        files.try_for_each(|file| self.hang(file.name, file.hash, file.words, quota))
    }

    #[cfg(feature = "freeze")]
    pub(super) fn files(&self) -> impl Iterator<Item = (Span, u32)> {
        self.0.iter().map(|file| (file.name, file.words))
    }

    pub(super) fn footprint(&self) -> usize {
        footprint(&self.0)
    }

    /// Forgets the files at whose end there were more than this many words.
    pub(super) fn forget_after(&mut self, words: u32) {
        while let Some(file) = self.0.pop_if(|file| file.words > words) {
            self.link(file.parent, 0);
        }
    }

    fn link(&mut self, branch: Branch, child: u32) {
        if let Some(file) = self.0.get_mut(branch.file as usize) {
            file.children[usize::from(branch.side)] = child;
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use super::*;

    #[test]
    fn no_name_is_far_from_the_root() {
        let (mut included, mut quota) = (Included::default(), Quota::unlimited());
        for number in 0..20_000 {
            let name = format!("/lib/part number {number}.fs");
            let added = included.add(Span::default(), name.as_bytes(), number, &mut quota);
            assert!(added.is_ok());
        }
        let parent = |&at: &u32| (at != 0).then(|| included.0[at as usize].parent.file);
        let depths = (0..20_000).map(|at| core::iter::successors(Some(at), parent).count());
        assert!(depths.max() < Some(24));
    }
}
