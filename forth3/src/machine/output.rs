//! What a program has printed and the host has not taken yet.

use alloc::vec::Vec;
use core::fmt;

use crate::{Error, ThrowCode, quota::Quota};

/// A VM's pending output. Words add to it, with `write!` if they like, and the host drains it.
#[derive(Debug)]
pub struct Output<'a> {
    bytes: &'a mut Vec<u8>,
    quota: &'a mut Quota,
}

impl<'a> Output<'a> {
    pub(crate) fn new(bytes: &'a mut Vec<u8>, quota: &'a mut Quota) -> Self {
        Self { bytes, quota }
    }

    /// What is pending.
    pub fn as_bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Forgets the first `count` bytes, once the host has dealt with them.
    pub fn consume(&mut self, count: usize) {
        self.bytes.drain(..count.min(self.bytes.len()));
    }

    /// Forgets all that is pending.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// Takes all that is pending.
    pub fn take(&mut self) -> Vec<u8> {
        self.quota.used = self.quota.used.saturating_sub(self.bytes.capacity());
        core::mem::take(self.bytes)
    }

    /// Prints bytes. This fails only if the VM is out of memory.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.quota.extend(self.bytes, bytes)?)
    }

    /// Prints formatted text. `write!` calls this.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Result<(), Error> {
        Ok(fmt::write(self, arguments)?)
    }
}

impl fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write_bytes(text.as_bytes()).map_err(|_| fmt::Error)
    }
}

impl From<fmt::Error> for Error {
    /// Formatting to an [`Output`] fails only for lack of memory.
    fn from(_: fmt::Error) -> Self {
        ThrowCode::OUT_OF_MEMORY.into()
    }
}
