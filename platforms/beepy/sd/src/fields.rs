//! Little-endian fields, and the checksum that Allwinner's headers share.

/// The sum of all words, with a fixed stamp in place of the one at `field`.
pub(crate) fn checksum(bytes: &[u8], field: usize) -> u32 {
    const STAMP: u32 = 0x5f0a_6c39;
    let words = bytes.as_chunks().0.iter().enumerate();
    words.fold(0, |sum: u32, (index, &word)| {
        sum.wrapping_add(match 4 * index == field {
            true => STAMP,
            false => u32::from_le_bytes(word),
        })
    })
}

pub(crate) fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    let field = bytes.get(offset..)?.first_chunk()?;
    Some(u32::from_le_bytes(*field))
}

pub(crate) fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..][..value.len()].copy_from_slice(value);
}
