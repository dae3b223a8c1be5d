//! What helps a person, and no program depends on. Firmware that does without does not link it.

use core::fmt;

use super::Machine;
use crate::{Error, Report, dictionary::WordId, error::Result};

pub(crate) struct Diagnostics {
    /// Describes an error that the instruction at some place raised.
    pub(super) report: fn(&mut Machine, Error, u32) -> Report,
    /// Adds the current line, or what has been parsed of it, to the open definitions' texts.
    pub(super) note_source: fn(&mut Machine, bool) -> Result,
    /// Keeps the innermost one's text as that of a word.
    pub(super) keep_source: fn(&mut Machine, WordId) -> Result,
    /// Says why a file must not end here, or a name is unknown.
    pub(super) explain_end: fn(&Machine) -> Option<Error>,
    pub(super) explain_unknown: fn(&Machine, &[u8]) -> Error,
}

pub(crate) static DIAGNOSTICS: Diagnostics = Diagnostics {
    report: Machine::full_report,
    note_source: Machine::note_source,
    keep_source: Machine::keep_source,
    explain_end: Machine::explain_end,
    explain_unknown: Machine::explain_unknown,
};

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Diagnostics")
    }
}
