//! The bytes of frozen images: records in postcard's encoding, in an envelope that is checked.
//!
//! The order of a record's fields, and of an enum's variants, is the stored format.

mod envelope;
mod list;
mod memo;
pub(crate) mod records;

pub(crate) use envelope::CRC;
pub use envelope::{Kind, open, seal};
pub use list::{Bytes, List, ListWriter, decode, encode};
pub use memo::Memo;

use crate::{Error, ThrowCode};

/// The error for an image that no freeze could have made. `part` says where the fault is.
#[cold]
pub fn damaged(part: &str) -> Error {
    let message = format_args!("the image is damaged, in {part}");
    Error::formatted(ThrowCode::INVALID_IMAGE, message)
}

/// Fails with [`damaged`] unless something that every image has holds.
pub fn ensure(holds: bool, part: &str) -> Result<(), Error> {
    holds.then_some(()).ok_or_else(|| damaged(part))
}
