//! Flow control and out-of-band signals, on [`Port::CONTROL`].
//!
//! Frames alone have neither, so a host that sends faster than a port is read loses data. A host
//! that must not lose any sends a [`Query`], then at most the [`Status::room`] of the answer, and
//! repeats. The target handles frames in order, so an answer accounts for all that went before.

use crate::{Port, message::Message};
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// The most payload that a host sends between two answers. With its framing, it must fit the
/// receive buffer of the target's UART driver.
pub const WINDOW: usize = 2048;

/// From host to target.
///
/// ```
/// use holdall_wire::{
///     Port,
///     control::{Query, Request, Session, Token},
///     frame::{self, Frame},
///     message::{Message, Reader},
/// };
///
/// // The host asks how much room the first shell has.
/// let request = Request::Query(Query {
///     session: Session(0x5eed),
///     token: Token(1),
///     port: Port::SHELLS[0],
///     paused: Vec::new(),
/// });
/// let mut line = Vec::new();
/// frame::encode(Port::CONTROL, &request.encode(), &mut line);
///
/// // The target takes it out of its frame.
/// let frame = Frame::decode(&line[..line.len() - 1]).unwrap();
/// assert_eq!(Reader::default().feed(&frame.payload).last(), Some(Ok(request)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request {
    /// Asks for a [`Reply::Status`].
    Query(Query),
    /// Ctrl-C for the shell on this port, ahead of its unread input, which is discarded.
    Interrupt(Port),
    /// Says what the shell on a port is talking to.
    Terminal {
        /// The shell's port.
        port: Port,
        /// A terminal of this size, which wants echo and line editing, or else a program.
        size: Option<Size>,
    },
    /// The host is leaving. A UART goes back to plain text.
    Goodbye,
}

/// From target to host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply {
    /// The answer to a [`Query`].
    Status(Status),
}

impl Message for Request {}
impl Message for Reply {}

/// A random number that tells one host connection from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session(pub u32);

/// Pairs an answer with its question. A question that is asked again keeps its token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token(pub u32);

impl Token {
    /// The token for the next question.
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// A question about one port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// Who asks. A new session turns tracing off.
    pub session: Session,
    /// Repeated in the answer.
    pub token: Token,
    /// The port in question.
    pub port: Port,
    /// The ports whose output the host has no room for. The target holds it back until a query
    /// leaves the port out.
    pub paused: Vec<Port>,
}

/// The state of one port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// The token of the query.
    pub token: Token,
    /// The first token that the target saw in this session. It changes if the target restarts.
    pub since: Token,
    /// How many more bytes the port can take. Zero if it is not open.
    pub room: u32,
    /// The port's shell has dealt with all its input, and all that was printed by then has been
    /// sent. Its background tasks may still be printing.
    pub idle: bool,
    /// The target's [`VERSION`](crate::VERSION) of the protocol.
    pub version: u16,
}

/// The size of a terminal in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Its width.
    pub columns: u16,
    /// Its height.
    pub rows: u16,
}
