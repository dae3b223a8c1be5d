//! Finds the first-stage loader in a download, and checks it as the boot ROM would.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use holdall_kernel::fs::BLOCK_SIZE;

use crate::fields::{checksum, word};

/// The start of a file, and the two places on a card in the order that the boot ROM tries them.
const PLACES: [usize; 3] = [0, 8 << 10, 128 << 10];
/// The size of the D1's SRAM.
const LARGEST: usize = 160 << 10;
/// No loader reaches further into a file.
const REACH: u64 = (PLACES[2] + LARGEST) as u64;

const MAGIC: usize = 0x04;
const CHECKSUM: usize = 0x0c;
const LENGTH: usize = 0x10;
const SIGNATURE: usize = 0x14;

const GZIP: &[u8] = b"\x1f\x8b";
/// The formats that are left to other programs: how each starts, its name and what unpacks it.
const PACKED: [(&[u8], &str, &str); 6] = [
    (b"\xfd7zXZ\0", "xz", "unxz"),
    (b"\x28\xb5\x2f\xfd", "zstd", "unzstd"),
    (b"BZh", "bzip2", "bunzip2"),
    (b"\x04\x22\x4d\x18", "lz4", "unlz4"),
    (b"PK\x03\x04", "zip", "unzip"),
    (b"7z\xbc\xaf\x27\x1c", "7-Zip", "7z x"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    UBoot,
    /// oreboot's or the vendor's, whose headers do not tell them apart.
    Other,
}

/// The bytes that the boot ROM copies to SRAM.
pub(crate) struct Loader {
    pub(crate) bytes: Vec<u8>,
    pub(crate) family: Family,
}

impl Loader {
    /// Reads only the start of the file, which may be a whole card.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(|error| crate::access::explain(error, path))?;
        let mut start = Vec::new();
        file.by_ref().take(REACH).read_to_end(&mut start)?;
        if !start.starts_with(GZIP) {
            return Self::find(&start);
        }
        let mut unpacked = Vec::new();
        let unpacker = MultiGzDecoder::new(start.chain(file));
        let outcome = unpacker.take(REACH).read_to_end(&mut unpacked);
        // The loader has its own checksum, so what follows it does not matter.
        Self::find(&unpacked).or_else(|missing| {
            outcome.context("the gzip file is damaged or cut short; download it again")?;
            Err(missing)
        })
    }

    fn find(file: &[u8]) -> Result<Self> {
        let mut first_error = None;
        for rest in PLACES.iter().filter_map(|&place| file.get(place..)) {
            if rest.get(MAGIC..CHECKSUM) == Some(b"eGON.BT0") {
                match Self::check(rest) {
                    Ok(loader) => return Ok(loader),
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
        }
        if let Some(error) = first_error {
            return Err(error);
        }
        if let Some((_, format, unpacker)) = PACKED.iter().find(|row| file.starts_with(row.0)) {
            bail!(
                "it is packed with {format}, and only gzip is read as it is; unpack it with \
                 `{unpacker}` and give the result"
            );
        }
        bail!(
            "it holds no first-stage loader: there is no eGON.BT0 header at its start, at 8 KiB \
             or at 128 KiB. docs/beepy-d1.md says where to get one"
        )
    }

    fn check(rest: &[u8]) -> Result<Self> {
        const ARM_BRANCH: u32 = 0xea;
        const CUT_SHORT: &str = "the loader is shorter than its header says; download it again";
        ensure!(
            word(rest, 0).is_none_or(|jump| jump >> 24 != ARM_BRANCH),
            "the loader is for an Allwinner chip with an ARM core; get one for the RISC-V D1"
        );
        let length = word(rest, LENGTH).context(CUT_SHORT)? as usize;
        ensure!(
            (SIGNATURE..=LARGEST).contains(&length),
            "the loader's header gives a length of {length} bytes, which is too short or does \
             not fit the D1's SRAM"
        );
        let bytes = rest.get(..length).context(CUT_SHORT)?;
        ensure!(
            word(bytes, CHECKSUM) == Some(checksum(bytes, CHECKSUM)),
            "the loader's checksum is wrong, so the boot ROM would pass it over; download it again"
        );
        let family = match bytes[SIGNATURE..].starts_with(b"SPL") {
            true => Family::UBoot,
            false => Family::Other,
        };
        // It would look for its payload in its own last sector.
        ensure!(
            family == Family::Other || length.is_multiple_of(BLOCK_SIZE),
            "the loader's length of {length} bytes is not a whole number of sectors"
        );
        Ok(Self {
            bytes: bytes.to_vec(),
            family,
        })
    }
}
