//! Saves the user's definitions as the source that made them, which outlasts any change of firmware.

use alloc::vec::Vec;

use crate::{
    Absent, AsyncId, Error, Forth, Output, Stop, ThrowCode, Xt,
    machine::{Machine, SearchOrder},
    memory::{Span, Variable},
    quota::Quota,
};

/// Where a [`Shell`](super::Shell) saves the user's definitions: a list of texts that outlasts a
/// reset. [`FlashJournal`](super::FlashJournal) is one.
///
/// The shell saves each phrase that changes the dictionary, takes data space, or ends in a built-in
/// word that stores, such as `!`, `move` or `to`. So `variable speed  9 speed !` is saved whole,
/// `: go blink ; go` up to its `;`, and `5 blink` not at all: what a program stores as it runs is
/// not saved. A definition is saved once it is finished, with the base and up to eight numbers that
/// earlier lines left on the stack. A phrase that takes anything else from them, or reads the
/// keyboard, would not load as it ran: the user is told, and it is not saved.
///
/// Loading runs those texts again. One that fails is reported, and the others still load.
pub trait Journal {
    #[doc(hidden)]
    const IS_PRESENT: bool = true;

    /// Adds a text, whole or not at all.
    fn append(&mut self, text: &[u8]) -> Result<(), Error>;

    /// Adds the text at `place` to `text`, and gives the place of the next. The first is at zero.
    /// Gives `None` if there are no more.
    fn read(&mut self, place: u32, text: &mut Output<'_>) -> Result<Option<u32>, Error>;

    /// Forgets every text.
    fn clear(&mut self) -> Result<(), Error>;
}

impl Journal for Absent {
    const IS_PRESENT: bool = false;

    fn append(&mut self, _: &[u8]) -> Result<(), Error> {
        Err(ThrowCode::UNSUPPORTED.into())
    }

    fn read(&mut self, _: u32, _: &mut Output<'_>) -> Result<Option<u32>, Error> {
        Ok(None)
    }

    fn clear(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

impl<J: Journal> Journal for &mut J {
    const IS_PRESENT: bool = J::IS_PRESENT;

    fn append(&mut self, text: &[u8]) -> Result<(), Error> {
        J::append(self, text)
    }

    fn read(&mut self, place: u32, text: &mut Output<'_>) -> Result<Option<u32>, Error> {
        J::read(self, place, text)
    }

    fn clear(&mut self) -> Result<(), Error> {
        J::clear(self)
    }
}

/// Words whose work is saved, though it does not show in the sizes of things.
const STORING: &[u8] = b"! c! w! +! 2! f! f+! sf! df! on off fill erase blank move cmove cmove> \
    place +place to is defer! immediate";
/// A line may use what earlier ones left on the stack, but seldom much of it.
const SAVED_CELLS: usize = 8;

/// What the VM stops for, when there is a journal.
#[derive(Clone, Copy)]
pub(super) enum Command {
    BetweenWords,
    List,
    Wipe,
}

impl Command {
    const ALL: [Self; 3] = [Self::BetweenWords, Self::List, Self::Wipe];

    pub(super) fn of<J: Journal>(id: AsyncId) -> Option<Self> {
        let command = Self::ALL.get((AsyncId::BETWEEN_WORDS.0 - id.0) as usize);
        command.copied().filter(|_| J::IS_PRESENT)
    }

    fn ask(self, machine: &mut Machine) -> Result<(), Error> {
        machine.suspend(Stop::Async(AsyncId(AsyncId::BETWEEN_WORDS.0 - self as u32)));
        Ok(())
    }
}

/// Changes whenever the dictionary, the data space's end or the search order does.
#[derive(Default, PartialEq)]
struct Extent([u32; 3], SearchOrder);

impl Extent {
    fn of(machine: &Machine) -> Self {
        let dictionary = &machine.dictionary;
        Self(
            [
                dictionary.len(),
                dictionary.code_len(),
                machine.memory.here(),
            ],
            machine.order,
        )
    }
}

/// What one phrase passes to the next. A phrase that leaves it as it was can be left out.
#[derive(Default, PartialEq)]
struct Setting {
    depths: [usize; 2],
    base: i32,
    /// The top one first.
    cells: [i32; SAVED_CELLS],
}

impl Setting {
    fn of(machine: &Machine) -> Self {
        let mut cells = machine.data.as_slice().iter().rev();
        Self {
            depths: [machine.data.depth(), machine.floats.depth()],
            base: machine.memory.get(Variable::Base),
            cells: core::array::from_fn(|_| cells.next().copied().unwrap_or(0)),
        }
    }
}

/// A token or an address may be another after a reset.
fn is_number(cell: i32, machine: &Machine) -> bool {
    machine.dictionary.bearer(Xt(cell)).is_none() && machine.view(Span::of_cells(cell, 1)).is_err()
}

pub(super) struct Recorder<'a, J> {
    journal: &'a mut J,
    /// The place of the next text to load.
    loading: Option<u32>,
    /// The place of the next text that `saved` shows.
    listing: u32,
    /// The source since the last line that began outside any definition.
    text: Vec<u8>,
    line_start: usize,
    /// How much of `text` has been saved, and how much is worth saving.
    saved: usize,
    worth: usize,
    /// Where the phrase that is running starts, and how things stood then.
    phrase: usize,
    extent: Extent,
    setting: Setting,
    /// How much of the data and float stacks will be missing when the text is loaded.
    unsaved_depths: [usize; 2],
    /// Why the phrase would not load as it has run.
    flaw: Option<&'static str>,
    /// Whether the texts so far leave a base other than ten, for one who pastes them.
    is_rebased: bool,
    failure: Option<Error>,
}

impl<'a, J: Journal> Recorder<'a, J> {
    pub(super) fn new(journal: &'a mut J) -> Self {
        Self {
            journal,
            loading: None,
            listing: 0,
            text: Vec::new(),
            line_start: 0,
            saved: 0,
            worth: 0,
            phrase: 0,
            extent: Extent::default(),
            setting: Setting::default(),
            unsaved_depths: [0; 2],
            flaw: None,
            is_rebased: false,
            failure: None,
        }
    }

    /// The phrase that is running has read the keyboard.
    pub(super) fn note_input(&mut self) {
        self.flaw = Some("it reads the keyboard");
    }

    /// Gives a VM the journal's words, and has it loaded, unless an earlier run has done so.
    pub(super) fn attach<T>(&mut self, forth: &mut Forth<T>) -> Result<(), Error> {
        if J::IS_PRESENT && !core::mem::replace(&mut forth.has_journal, true) {
            self.loading = Some(0);
            forth.add_builtin("saved", |forth| Command::List.ask(&mut forth.machine))?;
            forth.add_builtin("wipe", |forth| Command::Wipe.ask(&mut forth.machine))?;
        }
        Ok(())
    }

    pub(super) fn is_loading(&self) -> bool {
        J::IS_PRESENT && self.loading.is_some()
    }

    /// Starts a job that loads the next text, or an empty one after the last.
    pub(super) fn begin_next<T>(&mut self, forth: &mut Forth<T>) -> Result<(), Error> {
        let (place, mut text, mut quota) = (self.loading.take(), Vec::new(), Quota::unlimited());
        let mut output = Output::new(&mut text, &mut quota);
        self.loading = self.journal.read(place.unwrap_or(0), &mut output)?;
        self.is_rebased = forth.machine.memory.get(Variable::Base) != 10;
        // A text that starts with a blank is the rest of the one before.
        if !text.first().is_some_and(u8::is_ascii_whitespace) {
            forth.machine.data.clear();
            forth.machine.memory.set(Variable::Base, 10);
        }
        forth.begin_source("saved", text)
    }

    pub(super) fn begin_line(&mut self, machine: &Machine, line: &[u8]) {
        if J::IS_PRESENT && machine.definitions.is_empty() {
            (self.extent, self.setting) = (Extent::of(machine), Setting::of(machine));
            let Setting {
                depths: [depth, floats],
                base,
                cells,
            } = self.setting;
            let cells = cells.iter().take(depth);
            let numbers = cells.take_while(|&&cell| is_number(cell, machine)).count();
            (self.unsaved_depths, self.flaw) = ([depth - numbers, floats], None);

            let mut quota = Quota::unlimited();
            let mut text = Output::new(&mut self.text, &mut quota);
            let mut cells = self.setting.cells[..numbers].iter().rev();
            let mut written = cells.try_for_each(|cell| write!(text, "#{cell} "));
            if base != 10 || self.is_rebased {
                written = written.and(write!(text, "#{base} base ! "));
            }
            (self.failure, self.phrase, self.listing) = (written.err(), self.text.len(), 0);
        }
        // The VM counts from after the mark.
        self.add_line(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line));
    }

    pub(super) fn add_line(&mut self, line: &[u8]) {
        if J::IS_PRESENT {
            self.line_start = self.text.len();
            let mut quota = Quota::unlimited();
            let mut text = Output::new(&mut self.text, &mut quota);
            if let Err(lack) = text
                .write_bytes(line)
                .and_then(|()| text.write_bytes(b"\n"))
            {
                self.failure = Some(lack);
            }
        }
    }

    pub(super) fn obey<T>(&mut self, command: Command, forth: &mut Forth<T>) -> Result<(), Error> {
        let machine = &mut forth.machine;
        match command {
            Command::BetweenWords => self.note_word(machine),
            // One text at a time, so that they need no room.
            Command::List => {
                let place = core::mem::take(&mut self.listing);
                if let Some(next) = self.journal.read(place, &mut machine.out())? {
                    self.listing = next;
                    machine.print(b"\n")?;
                    machine.again();
                }
            }
            Command::Wipe => {
                self.journal.clear()?;
                machine.halt();
                machine.suspend(Stop::Bye);
            }
        }
        Ok(())
    }

    /// The text interpreter has just run a word of the line.
    fn note_word(&mut self, machine: &Machine) {
        let Some(source) = machine
            .sources
            .last()
            .filter(|_| machine.definitions.is_empty())
        else {
            return;
        };
        let parsed = machine.view(machine.parsed()).unwrap_or_default();
        let word = parsed.get(source.word_start as usize..).unwrap_or_default();
        let word = word.split(|&byte| byte <= b' ').next().unwrap_or_default();
        let mut storing = STORING.split(|&byte| byte == b' ');
        let (extent, setting) = (Extent::of(machine), Setting::of(machine));
        let end = self.line_start.wrapping_add(parsed.trim_ascii_end().len());
        if (setting.depths.iter().zip(self.unsaved_depths)).any(|(&now, unsaved)| now < unsaved) {
            self.flaw = Some("it takes what an earlier line left, so type both on one line");
        }
        if extent != self.extent || storing.any(|name| name.eq_ignore_ascii_case(word)) {
            if let Some(flaw) = self.flaw {
                self.save();
                self.failure = Some(Error::new(ThrowCode::UNSUPPORTED, flaw));
            }
            self.is_rebased = setting.base != 10 || (self.is_rebased && self.failure.is_some());
            (self.extent, self.setting, self.worth, self.phrase) = (extent, setting, end, end);
        } else if setting == self.setting && (self.phrase..=self.text.len()).contains(&end) {
            self.text.drain(self.phrase..end);
            self.flaw = None;
            self.line_start = self.line_start.wrapping_sub(end - self.phrase);
        }
    }

    /// Saves what is worth it, and has not been saved.
    pub(super) fn save(&mut self) {
        if J::IS_PRESENT
            && self.failure.is_none()
            && let Some(text @ [_, ..]) = self.text.get(self.saved..self.worth)
        {
            let text = if self.saved == 0 {
                text.trim_ascii_start()
            } else {
                text
            };
            self.failure = self.journal.append(text).err();
            self.saved = self.worth;
        }
    }

    /// Fails if the line had something to save, and that could not be done.
    pub(super) fn end_line<T>(&mut self, forth: &Forth<T>) -> Result<(), Error> {
        self.save();
        if !J::IS_PRESENT || forth.is_defining() {
            return Ok(());
        }
        let failure = self.failure.take().filter(|_| self.worth > 0);
        (self.text, self.saved, self.worth) = (Vec::new(), 0, 0);
        failure.map_or(Ok(()), |error| {
            Err(Error::formatted(
                error.code(),
                format_args!("this was not saved: {error}"),
            ))
        })
    }
}
