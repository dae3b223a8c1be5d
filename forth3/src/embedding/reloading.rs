//! Loads a file into a paused program, for its definitions alone. This is for Holdall's kernel.

use alloc::{string::String, vec::Vec};

use super::{Files, Forth, Phase};
use crate::{
    Report, Stop,
    error::Result,
    machine::{Event, FileCall, FileRequest, Machine, frozen::NoLeaves},
    quota::Quota,
};

const SLICE: i64 = 10_000;
/// A line that works for this many slices is taken to have started the program.
const SLICES_PER_LINE: u32 = 1000;
/// How many lines that were not run are listed, and how many names of each kind.
const LISTED: usize = 8;

/// What a reload has done.
#[derive(Debug)]
pub struct Reloaded {
    /// How many of the program's words are now different.
    pub changed: usize,
    /// How many it did not have.
    pub added: usize,
    /// The first few lines that were given up, as they would have acted on the world.
    pub skipped: Vec<u32>,
    /// The first few tables that keep their data, though the file fills them otherwise.
    pub kept: Vec<String>,
    /// The first few words whose data is in a new place.
    pub moved: Vec<String>,
}

/// A VM whose machine is a copy for now. Dropping this gives it its own back.
struct Rehearsal<'a, T> {
    forth: &'a mut Forth<T>,
    other: &'a mut Machine,
    aside: (Phase, u32, bool),
}

impl<T> Drop for Rehearsal<'_, T> {
    fn drop(&mut self) {
        let forth = &mut *self.forth;
        core::mem::swap(&mut forth.machine, self.other);
        (forth.phase, forth.top_at_word, forth.is_word_due) = self.aside;
    }
}

#[doc(hidden)]
impl<T: Files> Forth<T> {
    /// Gives a paused program the definitions in a file. Its words take the new code, and its variables
    /// keep their values. If this fails or is dropped, the program is as it was.
    ///
    /// The file prints nothing, and a line of it is given up if it comes to the terminal, another file's
    /// contents, or a word of the host's other than the `harmless` ones. `give_way` is awaited between slices of work.
    pub async fn reload(
        &mut self,
        path: &str,
        harmless: &[&str],
        give_way: impl AsyncFn(),
    ) -> Result<Reloaded, Report> {
        let mut other = crate::pointer::try_box(self.machine.copy_for_mending()?)
            .map_err(crate::Error::from)?;
        core::mem::swap(&mut self.machine, &mut *other);
        let aside = (self.phase, self.top_at_word, self.is_word_due);
        let skipped = Rehearsal {
            forth: self,
            other: &mut other,
            aside,
        }
        .load(path, harmless, &give_way)
        .await?;
        let mended = self.machine.mend(*other, &give_way).await?;
        self.discard_machine_code();
        let name = |word| String::from_utf8_lossy(self.machine.dictionary.name(word)).into_owned();
        let [kept, moved] = [mended.kept, mended.moved]
            .map(|words| words.into_iter().take(LISTED).map(name).collect());
        Ok(Reloaded {
            kept,
            moved,
            changed: mended.changed,
            added: mended.added,
            skipped,
        })
    }
}

impl<T: Files> Rehearsal<'_, T> {
    async fn load(
        &mut self,
        path: &str,
        harmless: &[&str],
        give_way: &impl AsyncFn(),
    ) -> Result<Vec<u32>, Report> {
        let (forth, mut skipped, mut slices) = (&mut *self.forth, Vec::new(), (0, 0));
        let name = forth.machine.transient(path.as_bytes())?;
        forth.machine.push_span(name)?;
        forth.machine.call_builtin("(included)")?;
        loop {
            let event = forth.machine.run(&mut NoLeaves);
            let machine = &mut forth.machine;
            let line = machine.sources.first().map_or(0, |file| file.line_number);
            machine.output.clear();
            let result = match event {
                Event::Stop(Stop::Finished | Stop::Bye) => return Ok(skipped),
                Event::Stop(Stop::Threw(report)) => {
                    return Err(self.close_files().await.err().map_or(report, Into::into));
                }
                Event::Stop(Stop::OutputFull) => Some(Ok(())),
                Event::Stop(Stop::OutOfFuel) => {
                    give_way().await;
                    (machine.fuel, slices) = (
                        SLICE,
                        if line > slices.0 {
                            (line, 0)
                        } else {
                            (slices.0, slices.1 + 1)
                        },
                    );
                    (slices.1 < SLICES_PER_LINE).then_some(Ok(()))
                }
                Event::Stop(Stop::File(FileRequest(FileCall::Operate(_)))) => None,
                Event::Stop(Stop::File(request)) => {
                    Some(request.serve(machine, &mut forth.host).await)
                }
                Event::Host(index) if harmless.iter().any(|it| machine.is_running(it)) => {
                    forth.run_host_word(index)
                }
                _ => None,
            };
            match result {
                Some(result) => result.unwrap_or_else(|error| forth.machine.throw(error)),
                None => {
                    if skipped.len() < LISTED && skipped.last() != Some(&line) {
                        Quota::unlimited()
                            .push(&mut skipped, line)
                            .map_err(crate::Error::from)?;
                    }
                    forth.machine.skip_line(slices.1 >= SLICES_PER_LINE)?;
                    slices.1 %= SLICES_PER_LINE;
                }
            }
        }
    }

    async fn close_files(&mut self) -> Result {
        let Forth { machine, host, .. } = self.forth;
        while let Event::Stop(Stop::File(request)) = machine.run(&mut NoLeaves) {
            request.serve(machine, host).await?;
        }
        Ok(())
    }
}
