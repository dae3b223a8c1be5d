//! The FIT image that U-Boot's first stage starts.

use vm_fdt::{Error, FdtWriter};

use crate::image::{Image, RUN_ADDRESS};

/// The data follows the tree, as the loader has little room for a tree. It starts on a sector, or
/// the loader would have to move it.
const DATA_POSITION: usize = 1024;
/// The loader puts its own device tree straight after the data, and needs that to be aligned.
const DATA_ALIGNMENT: usize = 8;

pub(crate) fn wrap(Image(image): &Image) -> Result<Vec<u8>, Error> {
    let size = image.len().next_multiple_of(DATA_ALIGNMENT);
    let mut fit = tree(size as u32)?;
    fit.resize(DATA_POSITION, 0);
    fit.extend(image);
    fit.resize(DATA_POSITION + size, 0);
    Ok(fit)
}

fn tree(data_size: u32) -> Result<Vec<u8>, Error> {
    const NAME: &str = "holdall";
    const DESCRIPTION: &str = "Holdall for the Beepy";

    let mut tree = FdtWriter::new()?;
    let root = tree.begin_node("")?;
    tree.property_string("description", DESCRIPTION)?;
    // U-Boot's tools insist on a time. A fixed one makes the same card from the same files.
    tree.property_u32("timestamp", 0)?;
    tree.property_u32("#address-cells", 1)?;

    let images = tree.begin_node("images")?;
    let image = tree.begin_node(NAME)?;
    tree.property_string("description", DESCRIPTION)?;
    tree.property_string("type", "firmware")?;
    tree.property_string("arch", "riscv")?;
    // The loader jumps to this kind itself, and so stays in machine mode.
    tree.property_string("os", "u-boot")?;
    tree.property_string("compression", "none")?;
    tree.property_u32("load", RUN_ADDRESS)?;
    tree.property_u32("entry", RUN_ADDRESS)?;
    tree.property_u32("data-position", DATA_POSITION as u32)?;
    tree.property_u32("data-size", data_size)?;
    tree.end_node(image)?;
    tree.end_node(images)?;

    let configurations = tree.begin_node("configurations")?;
    tree.property_string("default", NAME)?;
    let configuration = tree.begin_node(NAME)?;
    tree.property_string("description", DESCRIPTION)?;
    tree.property_string("firmware", NAME)?;
    tree.end_node(configuration)?;
    tree.end_node(configurations)?;

    tree.end_node(root)?;
    tree.finish()
}
