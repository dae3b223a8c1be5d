//! The user's end of the shell: lines and keys in, and text out.

use alloc::vec::Vec;

use embedded_io_async::{Error as _, ErrorKind, Write};

use super::Inbox;
use crate::{
    Error, Terminal, ThrowCode,
    error::try_string,
    line::{
        ASK_SIZE, BREAK, Decoder, Editor, Entry, Input, Key, Limits, Offer, Spelling, after_last,
    },
    machine::Machine,
    quota::Quota,
};

pub(super) struct Console<'a, W> {
    pub(super) inbox: &'a Inbox,
    writer: &'a mut W,
    /// Nothing more is written after the first, and the shell ends.
    pub(super) failure: Option<ErrorKind>,
    pub(super) is_plain: bool,
    longest: usize,
    decoder: Decoder,
    editor: Editor,
    rows: u16,
    /// About how much of the present row has been printed.
    column: usize,
    has_asked_size: bool,
    /// An LF that comes next is the other half of an Enter.
    is_after_return: bool,
}

/// What a line is read for.
pub(super) enum Reader<'a> {
    /// The shell itself, for this VM.
    Prompt(&'a Machine),
    Program,
}

impl<'a, W: Write> Console<'a, W> {
    pub(super) fn new(inbox: &'a Inbox, writer: &'a mut W, limits: Limits, is_plain: bool) -> Self {
        Self {
            inbox,
            writer,
            failure: None,
            is_plain,
            longest: limits.line,
            decoder: Decoder::default(),
            editor: Editor::new(limits),
            rows: 24,
            column: 0,
            has_asked_size: false,
            is_after_return: false,
        }
    }

    /// Sends bytes, with a CR before each LF for a terminal.
    pub(super) async fn print(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && self.failure.is_none() {
            let len = bytes
                .iter()
                .take_while(|&&byte| byte != b'\n' || self.is_plain)
                .count();
            let (part, rest) = match bytes.split_at(len.max(1)) {
                (_, rest) if len == 0 => (&b"\r\n"[..], rest),
                parts => parts,
            };
            self.column = if len == 0 { 0 } else { self.column + len };
            bytes = rest;
            let mut result = self.writer.write_all(part).await;
            if bytes.is_empty() && result.is_ok() {
                result = self.writer.flush().await;
            }
            self.failure = result.err().map(|error| error.kind());
        }
    }

    async fn send_echo(&mut self) {
        let output = core::mem::take(&mut self.editor.echo.output);
        self.print(output.as_bytes()).await;
    }

    /// The next byte, with CR LF as one.
    async fn next_byte(&mut self) -> Option<u8> {
        loop {
            let byte = self.inbox.next().await.filter(|_| self.failure.is_none())?;
            let is_return = byte == b'\r' && !self.is_plain;
            if !(core::mem::replace(&mut self.is_after_return, is_return) && byte == b'\n') {
                return Some(byte);
            }
        }
    }

    pub(super) fn has_input(&self) -> bool {
        self.inbox
            .with(|state| state.has_input(self.is_after_return))
    }

    /// Reads a line. `None` is the end of the input.
    pub(super) async fn read(&mut self, reader: Reader<'_>) -> Result<Option<Vec<u8>>, Error> {
        let entry = match self.is_plain {
            true => return self.read_plain().await,
            false => self.edit(reader).await,
        };
        match entry {
            Entry::Text(line) => Ok(Some(line.into_bytes())),
            Entry::TooLong => Err(self.too_long()),
            Entry::Cancelled => Err(interrupted()),
            Entry::End => Ok(None),
        }
    }

    fn too_long(&self) -> Error {
        let message = format_args!(
            "a line has at most {} characters, if there is memory for them",
            self.longest as u32
        );
        Error::formatted(ThrowCode::STRING_OVERFLOW, message)
    }

    async fn read_plain(&mut self) -> Result<Option<Vec<u8>>, Error> {
        // There is room for a CR, which the VM takes off.
        let (mut line, mut quota, mut fits) = (Vec::new(), Quota::new(self.longest + 1), true);
        loop {
            match self.next_byte().await {
                None if line.is_empty() => return Ok(None),
                None | Some(b'\n') => break,
                Some(byte) => fits &= quota.push(&mut line, byte).is_ok(),
            }
        }
        line.pop_if(|byte| *byte == b'\r');
        let is_whole = fits && line.len() <= self.longest;
        is_whole
            .then_some(Some(line))
            .ok_or_else(|| self.too_long())
    }

    async fn edit(&mut self, reader: Reader<'_>) -> Entry {
        let prompt = match reader {
            Reader::Prompt(machine) if !machine.definitions.is_empty() => "| ",
            Reader::Prompt(_) => "> ",
            Reader::Program => "",
        };
        self.editor.begin(prompt, self.column);
        let mut entry = None;
        loop {
            // A paste is drawn when it pauses.
            if entry.is_none() && !self.has_input() {
                self.editor.show();
            }
            self.send_echo().await;
            if let Some(entry) = entry {
                return entry;
            }
            let Some(byte) = self.next_byte().await else {
                entry = Some(match self.editor.field.text() {
                    "" => Entry::End,
                    _ => self.editor.submit(),
                });
                continue;
            };
            // What is cut short was Escape, which does nothing, or is no character.
            if !self.decoder.continues_with(byte) {
                self.decoder.finish();
            }
            match self.decoder.push(if byte == b'\n' { b'\r' } else { byte }) {
                Some(Input::Key(key)) => entry = self.press(key, &reader),
                Some(Input::Size { rows, columns }) => {
                    (self.rows, self.editor.columns) = (rows, columns)
                }
                _ => {}
            }
        }
    }

    fn press(&mut self, key: Key, reader: &Reader<'_>) -> Option<Entry> {
        if key.is_tab() {
            self.tab(reader);
            return None;
        }
        let entry = self.editor.press(key);
        // Typing needs no width, so the terminal is asked only once a person edits.
        if key.text().is_none() && entry.is_none() && !self.has_asked_size && !self.has_input() {
            self.has_asked_size = true;
            self.editor.echo.send(ASK_SIZE);
        }
        entry
    }

    /// With no clock, a pasted tab cannot be told from a typed one. So it is a blank wherever source
    /// would have one: after a blank, a number, a whole name or a new one, and in a string.
    fn tab(&mut self, reader: &Reader<'_>) {
        let (has_input, line) = (self.has_input(), self.editor.field.before_cursor());
        let start = after_last(line, b' ');
        let typed = try_string(&line.get(start..).unwrap_or_default());
        let is_source = has_input || is_free_text(line.get(..start).unwrap_or_default());
        match (reader, typed) {
            (Reader::Prompt(machine), Ok(typed)) if !typed.is_empty() && !is_source => {
                let offer = Offer {
                    start,
                    typed: &typed,
                    spelling: Spelling::Bare,
                    names: machine.names(),
                };
                self.editor.complete(offer, true);
            }
            _ => self.editor.field.insert(" "),
        }
    }
}

/// Whether what follows `line` is a new name, or part of a string or a comment.
fn is_free_text(line: &str) -> bool {
    const DEFINING: &[u8] = b": variable constant value create defer marker buffer: \
        2variable 2constant 2value fvariable fconstant fvalue";
    let blank = |&byte: &u8| byte == b' ';
    let (mut closer, mut is_defining) = (None, false);
    for word in line.as_bytes().split(blank).filter(|word| !word.is_empty()) {
        is_defining = (DEFINING.split(blank)).any(|name| name.eq_ignore_ascii_case(word));
        closer = match (closer, word) {
            (Some(closer), _) => Some(closer).filter(|closer| !word.contains(closer)),
            (None, b"\\") => return true,
            (None, b"(" | b".(") => Some(b')'),
            (None, [_, .., b'"']) => Some(b'"'),
            (None, _) => None,
        };
    }
    closer.is_some() || is_defining
}

pub(super) fn interrupted() -> Error {
    Error::from(ThrowCode::INTERRUPTED).fatal()
}

/// The console, as a program's terminal. It keeps the last line that it read.
pub(super) struct Keyboard<'c, 'a, W>(
    pub(super) &'c mut Console<'a, W>,
    pub(super) Option<Vec<u8>>,
);

impl<W: Write> Terminal for Keyboard<'_, '_, W> {
    async fn read_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        self.1 = self.0.read(Reader::Program).await?;
        Ok(self
            .1
            .as_deref()
            .map(|line| Quota::unlimited().copy(line))
            .transpose()?)
    }

    async fn key(&mut self) -> Result<Option<u8>, Error> {
        match self.0.next_byte().await {
            Some(BREAK) if !self.0.is_plain => Err(interrupted()),
            byte => Ok(byte),
        }
    }

    async fn key_ready(&mut self) -> Result<bool, Error> {
        Ok(self.0.has_input())
    }

    async fn size(&mut self) -> (u16, u16) {
        (self.0.editor.columns, self.0.rows)
    }
}
