//! The stack-comment checker, and what loading a program only to check it needs.

use alloc::{string::String, vec::Vec};

use super::{Forth, NOT_IN_WORD, Phase};
use crate::{Checker, Error, Finding, error::printable};

impl Checker {
    /// Checks the definitions that are new since the last call. It waits while one is open.
    pub fn check<T>(&mut self, forth: &Forth<T>) -> Vec<Finding> {
        match forth.is_defining() {
            true => Vec::new(),
            false => self.check_new(&forth.machine.dictionary, forth.machine.quota),
        }
    }

    /// Leaves the definitions so far unreported.
    pub fn skip_existing<T>(&mut self, forth: &Forth<T>) {
        self.catch_up(&forth.machine.dictionary);
    }
}

impl<T> Forth<T> {
    /// Gives up whatever is running, and goes on at the next line of the file that is being loaded.
    /// Gives the file and the line that it has left.
    #[doc(hidden)]
    pub fn skip_line(&mut self) -> Result<(String, u32), Error> {
        (self.phase, self.fuel_at_stop) = (Phase::Free, NOT_IN_WORD);
        let machine = &mut self.machine;
        let files = machine.sources.iter().take_while(|it| it.is_file_like());
        let files = files.count();
        machine.drop_all_but_sources(files);
        machine.data.clear();
        machine.floats.clear();
        // Each call reads one file to its end, the innermost first.
        (0..files).try_for_each(|_| machine.call_builtin("(interpret-lines)"))?;
        let source = machine.source()?;
        let name = printable(source.name().unwrap_or_default())?;
        Ok((name, source.line_number))
    }
}
