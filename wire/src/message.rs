//! Typed messages inside a port's byte stream: postcard, then COBS, then a zero.

use crate::frame::{DELIMITER, Segment, Splitter};
use alloc::vec::Vec;
use core::marker::PhantomData;
use serde::{Serialize, de::DeserializeOwned};

/// The longest message that a [`Reader`] accepts, as encoded.
pub const MAX_LENGTH: usize = 4096;

pub(crate) static CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// A value that travels as one message.
///
/// ```
/// use holdall_wire::{control::Request, message::{Message, Reader}};
///
/// let mut bytes = Request::Goodbye.encode();
/// let mut reader = Reader::<Request>::default();
/// assert_eq!(reader.feed(&bytes).last(), Some(Ok(Request::Goodbye)));
///
/// // The guard catches a flipped bit.
/// bytes[2] ^= 1;
/// assert!(matches!(reader.feed(&bytes).last(), Some(Err(_))));
/// ```
pub trait Message: Serialize + DeserializeOwned {
    /// Whether the message is guarded against a noisy line: a little-endian CRC-32 follows the
    /// postcard bytes, and a zero goes in front to end whatever a damaged message left behind.
    const GUARDED: bool = true;

    /// The bytes to write to the port.
    fn encode(&self) -> Vec<u8> {
        let mut body = postcard::to_allocvec(self).expect("every wire type has a known length");
        let mut encoded = Vec::new();
        if Self::GUARDED {
            body.extend(CRC32.checksum(&body).to_le_bytes());
            encoded.push(DELIMITER);
        }
        encoded.extend(cobs::encode_vec(&body));
        encoded.push(DELIMITER);
        encoded
    }
}

/// Bytes that were no message of the expected type: damaged, or from a newer peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// How many there were.
    pub bytes: usize,
}

/// Picks messages of one type out of a port's bytes.
///
/// ```
/// use holdall_wire::{Port, control::Request, message::{Message, Reader}};
///
/// let request = Request::Interrupt(Port::SHELLS[0]);
/// let bytes = request.encode();
///
/// // A message may come in any number of pieces.
/// let mut reader = Reader::<Request>::default();
/// assert_eq!(reader.feed(&bytes[..3]).count(), 0);
/// assert_eq!(Vec::from_iter(reader.feed(&bytes[3..])), [Ok(request)]);
/// ```
#[derive(Debug)]
pub struct Reader<M> {
    splitter: Splitter,
    message: PhantomData<fn() -> M>,
}

impl<M> Default for Reader<M> {
    fn default() -> Self {
        Self {
            splitter: Splitter::new(MAX_LENGTH),
            message: PhantomData,
        }
    }
}

impl<M: Message> Reader<M> {
    /// Takes the next bytes of the stream, and yields each message that they complete.
    pub fn feed(&mut self, bytes: &[u8]) -> impl Iterator<Item = Result<M, Unreadable>> {
        let segments = bytes.iter().filter_map(|&byte| self.splitter.push(byte));
        segments.map(|segment| match segment {
            Segment::Bytes(bytes) => decode(&bytes).ok_or(Unreadable { bytes: bytes.len() }),
            Segment::TooLong(bytes) => Err(Unreadable { bytes }),
        })
    }
}

fn decode<M: Message>(encoded: &[u8]) -> Option<M> {
    let decoded = cobs::decode_vec(encoded).ok()?;
    let body = if M::GUARDED {
        let (body, check) = decoded.split_last_chunk()?;
        (CRC32.checksum(body) == u32::from_le_bytes(*check)).then_some(body)?
    } else {
        &decoded
    };
    postcard::from_bytes(body).ok()
}
