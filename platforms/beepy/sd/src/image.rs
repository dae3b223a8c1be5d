//! Holdall's flat binary.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// The start of DRAM, where the image is linked.
pub(crate) const RUN_ADDRESS: u32 = 0x4000_0000;

/// Keeps the first copy below the place where the vendor's loader looks for a backup package.
const LARGEST: usize = 11 << 20;

pub(crate) struct Image(pub(crate) Vec<u8>);

impl Image {
    /// Reads no more than shows a file to be too long, in case a whole card was named by mistake.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut start = File::open(path)?.take(LARGEST as u64 + 1);
        start.read_to_end(&mut bytes)?;
        ensure!(
            !bytes.starts_with(b"\x7fELF"),
            "the image must be the flat binary, not the ELF file"
        );
        ensure!(
            (1..=LARGEST).contains(&bytes.len()),
            "the image is empty, or larger than 11 MiB"
        );
        Ok(Self(bytes))
    }
}
