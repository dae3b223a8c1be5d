//! The files that have been included, by name.

use alloc::vec::Vec;

use crate::{
    error::OutOfMemory,
    memory::{Span, TEXT_START},
    quota::{Charged, Quota, footprint},
};

/// A tree in which the bits of a name's hash choose the way down. It never needs rebuilding, and
/// the newest files are always leaves, so forgetting them is as cheap as adding them.
#[derive(Default)]
pub(super) struct Included(Vec<File>);

#[derive(Clone, Copy)]
struct File {
    name: Span,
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

impl Included {
    /// Where `name` would hang, unless it is there.
    fn vacancy(&self, name: &[u8], text: &[u8]) -> Option<Branch> {
        let mut hash = name.iter().fold(0x811c_9dc5_u32, |hash, &byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        let mut branch = Branch::default();
        while let Some(file) = self.0.get(branch.file as usize) {
            if text.get(file.name.within(TEXT_START)) == Some(name) {
                return None;
            }
            hash = hash.rotate_left(1);
            branch.side = hash & 1 != 0;
            match file.children[usize::from(branch.side)] {
                0 => break,
                child => branch.file = child,
            }
        }
        Some(branch)
    }

    pub(super) fn contains(&self, name: &[u8], text: &[u8]) -> bool {
        self.vacancy(name, text).is_none()
    }

    pub(super) fn add(
        &mut self,
        name: Span,
        words: u32,
        text: &[u8],
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        if let Some(parent) = self.vacancy(&text[name.within(TEXT_START)], text) {
            let (index, children) = (self.0.len() as u32, [0; 2]);
            let file = File {
                name,
                words,
                parent,
                children,
            };
            quota.push(&mut self.0, file)?;
            self.link(parent, index);
        }
        Ok(())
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

impl Charged for Included {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        quota.copy(&self.0).map(Self)
    }

    fn footprint(&self) -> usize {
        footprint(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use super::*;

    #[test]
    fn no_name_is_far_from_the_root() {
        let (mut included, mut text) = (Included::default(), Vec::new());
        for number in 0..20_000 {
            let name = format!("/lib/part number {number}.fs");
            let span = Span::new(TEXT_START + text.len() as u32, name.len());
            text.extend(name.bytes());
            assert!(
                included
                    .add(span, number, &text, &mut Quota::unlimited())
                    .is_ok()
            );
        }
        let parent = |&at: &u32| (at != 0).then(|| included.0[at as usize].parent.file);
        let depths = (0..20_000).map(|at| core::iter::successors(Some(at), parent).count());
        assert!(depths.max() < Some(24));
    }
}
