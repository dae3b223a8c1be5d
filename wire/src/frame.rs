//! A frame is COBS(port as a little-endian `u16`, then the payload) and a closing zero.

use crate::Port;
use alloc::vec::Vec;

/// The byte that ends a frame and appears nowhere inside one.
pub const DELIMITER: u8 = 0;

/// The most payload that [`encode`] puts in one frame.
pub const MAX_PAYLOAD: usize = 256;

/// Appends `payload` to `line` in as many frames as it needs.
pub fn encode(port: Port, payload: &[u8], line: &mut Vec<u8>) {
    for piece in payload.chunks(MAX_PAYLOAD) {
        line.extend(cobs::encode_vec(&[&port.0.to_le_bytes(), piece].concat()));
        line.push(DELIMITER);
    }
}

/// A decoded frame.
///
/// ```
/// use holdall_wire::{Port, frame::{self, DELIMITER, Frame}};
///
/// let mut line = Vec::new();
/// frame::encode(Port(5), b"hi", &mut line);
/// assert_eq!(line.pop(), Some(DELIMITER));
///
/// let frame = Frame::decode(&line).unwrap();
/// assert_eq!(frame, Frame { port: Port(5), payload: b"hi".to_vec() });
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The stream that it belongs to.
    pub port: Port,
    /// The next bytes of that stream. May be empty.
    pub payload: Vec<u8>,
}

impl Frame {
    /// Decodes the bytes between two delimiters, if they are a frame.
    pub fn decode(encoded: &[u8]) -> Option<Self> {
        let mut payload = cobs::decode_vec(encoded).ok()?;
        let port = Port(u16::from_le_bytes(*payload.first_chunk()?));
        payload.drain(..size_of::<u16>());
        Some(Self { port, payload })
    }
}

/// What stood between two delimiters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// At least one byte, and no more than the limit.
    Bytes(Vec<u8>),
    /// This many bytes, which is over the limit. They were not kept.
    TooLong(usize),
}

/// Cuts a stream at its delimiters, in bounded memory.
///
/// ```
/// use holdall_wire::frame::{Segment, Splitter};
///
/// let mut splitter = Splitter::new(4);
/// let stream = b"one\0\0far too long\0two";
/// let segments: Vec<_> = stream.iter().filter_map(|&byte| splitter.push(byte)).collect();
/// assert_eq!(segments, [Segment::Bytes(b"one".to_vec()), Segment::TooLong(12)]);
/// assert_eq!(splitter.finish(), Some(Segment::Bytes(b"two".to_vec())));
/// ```
#[derive(Debug)]
pub struct Splitter {
    kept: Vec<u8>,
    length: usize,
    limit: usize,
}

impl Splitter {
    /// A splitter for segments of up to `limit` bytes.
    pub const fn new(limit: usize) -> Self {
        Self {
            kept: Vec::new(),
            length: 0,
            limit,
        }
    }

    /// Takes the next byte of the stream, and returns the segment that it ends, if any.
    pub fn push(&mut self, byte: u8) -> Option<Segment> {
        if byte == DELIMITER {
            return self.finish();
        }
        self.length = self.length.saturating_add(1);
        if self.length <= self.limit {
            self.kept.push(byte);
        }
        None
    }

    /// Ends the segment in progress, as a delimiter would.
    pub fn finish(&mut self) -> Option<Segment> {
        let kept = core::mem::take(&mut self.kept);
        match core::mem::take(&mut self.length) {
            0 => None,
            length if length > self.limit => Some(Segment::TooLong(length)),
            _ => Some(Segment::Bytes(kept)),
        }
    }
}
