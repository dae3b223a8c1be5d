//! What the boot ROM and U-Boot's first stage, its SPL, would load from a card.

use std::io;

use dtoolkit::fdt::{Fdt, FdtNode};
use dtoolkit::{Node, Property};

use crate::board::card::{BLOCK, Card};
use crate::memory;

/// Where the boot ROM looks, in order.
const LOADER_PLACES: [u64; 2] = [8 << 10, 128 << 10];
const SRAM: usize = 160 << 10;
/// The FIT is never nearer than this to the start of the SPL.
const LEAST_DISTANCE: usize = 32 << 10;
/// The SPL reads the tree into a heap of this size.
const LARGEST_TREE: usize = 1 << 20;
const TREE_MAGIC: [u8; 4] = [0xD0, 0x0D, 0xFE, 0xED];
/// Of the device tree that the SPL puts after its payload, once it has added the size of DRAM.
const DEVICE_TREE_SIZE: usize = 15_272;

/// Why U-Boot's SPL would not start a program from a card.
#[derive(Debug, thiserror::Error)]
pub enum Unbootable {
    /// The boot ROM would go on to USB recovery.
    #[error("there is no loader with a good eGON checksum at 8 KiB or at 128 KiB")]
    NoLoader,
    /// The loader is of another family.
    #[error("its loader is not U-Boot's SPL, the only one that is modelled")]
    OtherLoader,
    /// The SPL would find nothing that it can parse.
    #[error("there is no FIT image at sector {0}, where its SPL looks")]
    NoFit(u64),
    /// The SPL would hang, or start something that is not modelled.
    #[error("its FIT image needs {0}")]
    Lacks(&'static str),
    /// The card's file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Card {
    /// The program that U-Boot's SPL on this card would put at 0x4000_0000 and start in machine
    /// mode. The SPL itself is checked, but not run.
    pub fn spl_payload(&mut self) -> Result<Vec<u8>, Unbootable> {
        let fit_at = self.find_fit()?;
        let no_fit = || Unbootable::NoFit(fit_at / BLOCK as u64);
        let start = self.peek(fit_at, LARGEST_TREE)?;
        let tree_size = u32::from_be_bytes(field(&start, 4)) as usize;
        let tree = start.get(..tree_size).ok_or_else(no_fit)?;
        let (position, size) = locate_firmware(Fdt::new(tree).map_err(|_| no_fit())?)?;
        let at = fit_at + position;
        if at + size as u64 > self.size() {
            return Err(Unbootable::Lacks("data that ends within the card"));
        }
        Ok(self.peek(at, size)?)
    }

    fn find_fit(&mut self) -> Result<u64, Unbootable> {
        for place in LOADER_PLACES {
            let sram = self.peek(place, SRAM)?;
            let length = u32::from_le_bytes(field(&sram, 0x10)) as usize;
            if field(&sram, 4) == *b"eGON.BT0" && sram.get(..length).is_some_and(sums_up) {
                let distance = (length - length % BLOCK).max(LEAST_DISTANCE);
                return match field(&sram, 0x14) == *b"SPL" {
                    true => Ok(place + distance as u64),
                    false => Err(Unbootable::OtherLoader),
                };
            }
        }
        Err(Unbootable::NoLoader)
    }
}

/// Zeros if `bytes` end too soon.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    let field = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    field.copied().unwrap_or([0; N])
}

fn sums_up(loader: &[u8]) -> bool {
    let stored = u32::from_le_bytes(field(loader, 0x0C));
    let words = loader.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    words.fold(0x5F0A_6C39_u32.wrapping_sub(stored), u32::wrapping_add) == stored
}

/// The position of the default configuration's firmware from the start of the FIT, and its size.
fn locate_firmware(fit: Fdt) -> Result<(u64, usize), Unbootable> {
    use Unbootable::Lacks;
    let text = |node: FdtNode, name| node.property(name)?.value_as::<String>().ok();
    let number = |node: FdtNode, name| node.property(name)?.value_as::<u32>().ok().map(u64::from);
    let child = |parent, name: Option<String>| fit.find_node(&format!("/{parent}/{}", name?));

    let default = (fit.find_node("/configurations")).and_then(|node| text(node, "default"));
    let configuration = child("configurations", default)
        .filter(|&node| text(node, "description").is_some())
        .ok_or(Lacks("a default configuration with a description"))?;
    let firmware = child("images", text(configuration, "firmware"))
        .filter(|&node| text(node, "os").is_none_or(|os| os == "u-boot"))
        .ok_or(Lacks("firmware whose os is u-boot"))?;
    let load = number(firmware, "load");
    if load != Some(memory::BASE) || number(firmware, "entry").or(load) != load {
        return Err(Lacks("to load and start at 0x40000000"));
    }
    let after_tree = |offset| fit.data().len().next_multiple_of(4) as u64 + offset;
    let position = number(firmware, "data-position")
        .or(number(firmware, "data-offset").map(after_tree))
        .ok_or(Lacks("its data outside the tree"))?;
    let size = number(firmware, "data-size")
        .filter(|&size| size <= memory::SIZE as u64 && size.is_multiple_of(8))
        .ok_or(Lacks(
            "data that fits DRAM, padded to 8 bytes for the device tree after it",
        ))?;
    Ok((position, size as usize))
}

/// Where the SPL's device tree lies in DRAM after an image of `len` bytes.
pub(crate) fn device_tree_offset(len: usize) -> usize {
    len.next_multiple_of(8)
}

/// That tree. Only its magic number and its size are modelled.
pub(crate) fn device_tree() -> Vec<u8> {
    let mut tree = [TREE_MAGIC, (DEVICE_TREE_SIZE as u32).to_be_bytes()].concat();
    tree.resize(DEVICE_TREE_SIZE, 0xA5);
    tree
}
