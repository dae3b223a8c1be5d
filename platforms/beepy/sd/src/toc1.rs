//! The TOC1 package that the vendor's loader starts.

use holdall_kernel::fs::BLOCK_SIZE;

use crate::fields::{checksum, put, word};
use crate::image::{Image, RUN_ADDRESS};

const NAME: &[u8] = b"holdall\0";
const MAGIC: (usize, u32) = (0x10, 0x8911_9800);

/// A package whose one item the loader copies to the start of DRAM and jumps to.
pub(crate) fn package(Image(image): &Image) -> Vec<u8> {
    const CHECKSUM: usize = 0x14;
    const ITEM: usize = 0x40;

    let mut package = [&[0; BLOCK_SIZE], image.as_slice()].concat();
    package.resize(package.len().next_multiple_of(BLOCK_SIZE), 0);
    let length = package.len() as u32;
    put(&mut package, 0, NAME);
    // The loader starts an item of this name, whatever it is.
    put(&mut package, ITEM, b"u-boot");
    for (offset, value) in [
        MAGIC,
        (0x20, 1),
        (0x24, length),
        (ITEM + 0x40, BLOCK_SIZE as u32),
        (ITEM + 0x44, image.len() as u32),
        (ITEM + 0x50, RUN_ADDRESS),
    ] {
        put(&mut package, offset, &value.to_le_bytes());
    }
    let sum = checksum(&package, CHECKSUM);
    put(&mut package, CHECKSUM, &sum.to_le_bytes());
    package
}

/// Whether `header` starts a package that any release of this tool made.
pub(crate) fn is_holdalls(header: &[u8]) -> bool {
    header.starts_with(NAME) && word(header, MAGIC.0) == Some(MAGIC.1)
}
