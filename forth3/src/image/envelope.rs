//! What every image starts with: a signature, its kind, the format's version and a checksum.

use alloc::vec::Vec;

use crc::{CRC_32_ISO_HDLC, Crc};
use serde::{Deserialize, Serialize};

use super::{decode, list::append};
use crate::{Error, ThrowCode, error::Result, quota::Quota};

/// Its last byte shows if a transfer has changed line endings.
const SIGNATURE: &[u8; 8] = b"forth3\0\n";
const VERSION: u16 = 1;
/// Where the checksum is. It covers all that follows it.
const CHECKSUM_AT: usize = 12;
const HEADER: usize = 16;

pub(crate) static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// What an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One VM, from `Forth::freeze`.
    Vm = 1,
    /// A run of the `forth3` command.
    Command = 2,
    /// A family of the kernel's tasks.
    Tasks = 3,
    /// A whole machine.
    Machine = 4,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Vm, Self::Command, Self::Tasks, Self::Machine];

    fn maker(self) -> &'static str {
        match self {
            Self::Vm => "Forth::freeze",
            Self::Command => "forth3 --freeze",
            Self::Tasks => "task::freeze",
            Self::Machine => "hibernate",
        }
    }
}

/// The whole of an image that holds `record`.
pub fn seal(kind: Kind, record: &impl Serialize) -> Result<Vec<u8>> {
    let mut image = Quota::unlimited().copy(&[0; HEADER])?;
    append(&mut image, record)?;
    let numbers = [VERSION, kind as u16].map(u16::to_le_bytes);
    let checksum = CRC.checksum(&image[HEADER..]).to_le_bytes();
    let header = SIGNATURE.iter().chain(numbers.as_flattened());
    (image.iter_mut().zip(header.chain(&checksum))).for_each(|(to, from)| *to = *from);
    Ok(image)
}

/// The record of an image, if that is whole and of this kind.
pub fn open<'a, T: Deserialize<'a>>(kind: Kind, image: &'a [u8]) -> Result<T> {
    let refuse = |why| Err(Error::formatted(ThrowCode::INVALID_IMAGE, why));
    let parts = image.split_first_chunk::<HEADER>();
    let Some((header, body)) = parts.filter(|_| image.starts_with(SIGNATURE)) else {
        return refuse(format_args!("it is not a frozen image"));
    };
    let number = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
    let (version, found) = (number(SIGNATURE.len()), number(SIGNATURE.len() + 2));
    let found = Kind::ALL.into_iter().find(|&kind| kind as u16 == found);
    if version > VERSION {
        let message = format_args!(
            "the image is from a later release: it has format {version}, and this reads {VERSION}"
        );
        return Err(Error::formatted(ThrowCode::INVALID_IMAGE, message));
    }
    let is_whole = header[CHECKSUM_AT..] == CRC.checksum(body).to_le_bytes();
    match found.filter(|_| is_whole && version == VERSION) {
        None => refuse(format_args!("the image is damaged or cut short")),
        Some(found) if found == kind => decode(body),
        Some(found) => {
            let (theirs, ours) = (found.maker(), kind.maker());
            let message = format_args!("the image is from {theirs}, and not from {ours}");
            Err(Error::formatted(ThrowCode::INVALID_IMAGE, message))
        }
    }
}
