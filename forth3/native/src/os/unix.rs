//! Pages that are written, and then made executable instead.

use alloc::sync::Arc;

use memmap2::{Mmap, MmapMut};

use crate::runtime::{Block, Pages, System};

const PAGE: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Unix;

impl Pages for Mmap {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl System for Unix {
    fn size_for(len: usize) -> usize {
        len.max(1).next_multiple_of(PAGE)
    }

    fn install(self, len: usize, write: impl FnOnce(&mut [u8]) -> Option<()>) -> Option<Block> {
        let mut pages = MmapMut::map_anon(Self::size_for(len)).ok()?;
        write(&mut pages)?;
        let pages = pages.make_exec().ok()?;
        Some((pages.as_ptr().expose_provenance(), Arc::new(pages)))
    }
}
