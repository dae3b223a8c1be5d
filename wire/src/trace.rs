//! `tracing` data on [`Port::TRACE`](crate::Port::TRACE), in the format that crowtty decodes.

use crate::message::Message;
use alloc::{string::String, vec::Vec};
use core::num::NonZeroU64;
use serde::{Deserialize, Serialize};

/// The longest encoded [`Record`] that crowtty can take.
pub const MAX_RECORD: usize = 1024;

/// From host to target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request {
    /// Asks for records of this level and the more severe ones, or for none.
    SetMaxLevel(Option<Level>),
}

/// From target to host.
///
/// ```
/// use holdall_wire::{message::Reader, trace::{Level, Record}};
///
/// let payload = [1, 3, 1, 2, 0];
/// let record = Reader::<Record>::default().feed(&payload).last();
/// assert_eq!(record, Some(Ok(Record::Heartbeat(Some(Level::Info)))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Record {
    /// The level in force. Sent once a second, and in answer to a request.
    Heartbeat(Option<Level>),
    /// Describes a place in the source, ahead of the records that come from there.
    RegisterMeta(MetaId, Meta),
    /// Something happened, inside the spans that are entered.
    Event {
        /// The span that it names as its parent, if it names one.
        parent: Option<SpanId>,
        /// Its values. The field `message` is its text.
        fields: Fields,
        /// Where it comes from.
        meta: MetaId,
    },
    /// A span was made, with one reference to it.
    NewSpan {
        /// Its identity from now on.
        id: SpanId,
        /// Where it comes from.
        meta: MetaId,
        /// The span that it names as its parent, if it names one.
        parent: Option<SpanId>,
        /// Whether it asked to have no parent.
        is_root: bool,
        /// Its values.
        fields: Fields,
    },
    /// A span was entered.
    Enter(SpanId),
    /// The innermost span was left.
    Exit(SpanId),
    /// A span gained a reference.
    CloneSpan(SpanId),
    /// A span lost a reference. It ends with the last.
    DropSpan(SpanId),
    /// Records were lost because the line could not keep up.
    Discarded(Discarded),
}

impl Message for Request {
    const GUARDED: bool = false;
}

impl Message for Record {
    const GUARDED: bool = false;
}

/// How severe a record is, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the levels of `tracing`")]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
}

impl From<tracing_core::Level> for Level {
    fn from(level: tracing_core::Level) -> Self {
        match level {
            tracing_core::Level::TRACE => Self::Trace,
            tracing_core::Level::DEBUG => Self::Debug,
            tracing_core::Level::INFO => Self::Info,
            tracing_core::Level::WARN => Self::Warn,
            tracing_core::Level::ERROR => Self::Error,
        }
    }
}

impl From<Level> for tracing_core::Level {
    fn from(level: Level) -> Self {
        match level {
            Level::Trace => Self::TRACE,
            Level::Debug => Self::DEBUG,
            Level::Info => Self::INFO,
            Level::Warn => Self::WARN,
            Level::Error => Self::ERROR,
        }
    }
}

/// Names a [`Meta`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MetaId(pub NonZeroU64);

/// Names a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SpanId(pub NonZeroU64);

/// A place in the source that makes events or spans.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields of `tracing::Metadata`")]
pub struct Meta {
    pub name: String,
    pub target: String,
    pub level: Level,
    pub module_path: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub fields: Vec<String>,
    pub is_span: bool,
    pub is_event: bool,
}

impl From<&tracing_core::Metadata<'_>> for Meta {
    fn from(meta: &tracing_core::Metadata<'_>) -> Self {
        Self {
            name: meta.name().into(),
            target: meta.target().into(),
            level: (*meta.level()).into(),
            module_path: meta.module_path().map(String::from),
            file: meta.file().map(String::from),
            line: meta.line(),
            fields: meta.fields().iter().map(|f| f.name().into()).collect(),
            is_span: meta.is_span(),
            is_event: meta.is_event(),
        }
    }
}

/// Named values.
pub type Fields = Vec<(String, Value)>;

/// The value of a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// Formatted text, to be shown as it is.
    Text(String),
    /// A string, to be shown in quotes.
    Str(String),
    /// A float.
    F64(f64),
    /// A signed integer.
    I64(i64),
    /// An unsigned integer.
    U64(u64),
    /// A flag.
    Bool(bool),
}

/// How many records of each kind were lost since the last report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Discarded {
    /// [`Record::NewSpan`].
    pub new_spans: u64,
    /// Entering, leaving, cloning and dropping spans.
    pub span_activity: u64,
    /// [`Record::Event`].
    pub events: u64,
    /// [`Record::RegisterMeta`].
    pub metas: u64,
}
