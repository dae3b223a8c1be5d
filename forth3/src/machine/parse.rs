//! Parsing from the input buffer.

use super::{Machine, Retry};
use crate::{
    ThrowCode,
    dictionary::WordId,
    error::Result,
    memory::{Span, Variable},
};

/// How many bytes are parsed for a unit of fuel. That covers the few passes that a name gets.
const PARSED_PER_FUEL: usize = 8;

fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl Machine {
    /// The part of the input buffer that has not been parsed.
    pub(crate) fn parse_area(&self) -> Span {
        self.line().split(self.memory.get(Variable::ToIn) as u32).1
    }

    /// The part that has.
    pub(crate) fn parsed(&self) -> Span {
        self.line().split(self.memory.get(Variable::ToIn) as u32).0
    }

    /// Moves `>in` forward.
    pub(crate) fn advance(&mut self, bytes: u32) {
        let rest = self.parse_area().split(bytes).1;
        self.burn(bytes as usize / PARSED_PER_FUEL);
        self.retry = Retry::Impossible;
        self.memory
            .set(Variable::ToIn, (self.line().len - rest.len) as i32);
    }

    /// Parses up to a delimiter and steps over it. Also tells whether there was one.
    pub(crate) fn parse_until(
        &mut self,
        is_delimiter: impl Fn(u8) -> bool,
    ) -> Result<(Span, bool)> {
        let area = self.parse_area();
        let found = self.view(area)?.iter().position(|&byte| is_delimiter(byte));
        let text = area.split(found.map_or(area.len, |len| len as u32)).0;
        self.advance(text.len + 1);
        Ok((text, found.is_some()))
    }

    /// Parses up to `delimiter`. A space stands for any blank, as the standard allows.
    pub(crate) fn parse(&mut self, delimiter: u8) -> Result<(Span, bool)> {
        self.parse_until(|byte| byte == delimiter || delimiter == b' ' && is_blank(byte))
    }

    /// Skips leading delimiters, then parses.
    pub(crate) fn parse_word(&mut self, delimiter: u8) -> Result<Span> {
        let area = self.view(self.parse_area())?;
        let skipped = area
            .iter()
            .take_while(|&&byte| byte == delimiter || delimiter == b' ' && is_blank(byte))
            .count();
        self.advance(skipped as u32);
        Ok(self.parse(delimiter)?.0)
    }

    /// Steps over one piece of a vast run of blanks, if that is next, so that its reader can pause.
    pub(super) fn skip_long_blank(&mut self) -> Result<bool> {
        const PIECE: u32 = 4096;
        let piece = self.parse_area().split(PIECE).0;
        let is_long = piece.len == PIECE && self.view(piece)?.iter().all(|&byte| is_blank(byte));
        if is_long {
            self.advance(PIECE);
        }
        Ok(is_long)
    }

    /// The next blank-delimited name, which is empty at the end of the line.
    pub(crate) fn parse_name(&mut self) -> Result<Span> {
        let name = self.parse_word(b' ')?;
        if let Some(source) = self.sources.last_mut().filter(|_| !name.is_empty()) {
            source.token = name;
        }
        Ok(name)
    }

    pub(crate) fn require_name(&mut self) -> Result<Span> {
        Some(self.parse_name()?)
            .filter(|name| !name.is_empty())
            .ok_or(ThrowCode::MISSING_NAME.into())
    }

    /// Parses a name and finds its word.
    pub(crate) fn require_word(&mut self) -> Result<WordId> {
        let name = self.require_name()?;
        self.require(name).map(|word| self.dictionary.meaning(word))
    }

    /// Parses a string up to its closing quote, or else to the end of the line.
    pub(crate) fn parse_string(&mut self, quote: u8) -> Result<Span> {
        let (text, closed) = self.parse(quote)?;
        if !closed {
            self.note_unclosed_string();
        }
        Ok(text)
    }

    /// The standard lets a line end a string, so this matters only if the file goes wrong later.
    pub(crate) fn note_unclosed_string(&mut self) {
        let at = self.position();
        if let Some(definition) = self.definitions.last_mut() {
            definition.unclosed_string.get_or_insert(at);
        } else if let Some(source) = self.sources.last_mut() {
            source.unclosed = Some((super::source::STRING, at));
        }
    }
}
