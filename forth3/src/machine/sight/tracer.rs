//! Finds the words and the source of places in the code, through any inlining.

use alloc::vec::Vec;
use core::{cell::Cell, ops::Range};

use crate::{
    compiler::Retrace,
    dictionary::{Dictionary, Note, Op, PLAIN, Place, WordId},
    error::{Location, OutOfMemory, printable},
    machine::Machine,
    quota::Quota,
};

/// Where one running word has come to.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) place: Place,
    /// The place of its operation in the side table, if that is known.
    pub(crate) at: Option<u32>,
}

/// It remembers what it has found, so no word is translated twice.
pub(crate) struct Tracer<'a> {
    pub(crate) dictionary: &'a Dictionary,
    optimise: bool,
    /// The fuel that it has used.
    work: &'a Cell<usize>,
    /// By the index of the unit.
    retraces: Vec<(u32, Option<Retrace<'a>>)>,
    /// By the place in the code.
    found: Vec<(u32, Vec<Spot>)>,
}

/// The value for a key in a sorted list, which `make` gives if it is new.
pub(super) fn remembered<T>(
    list: &mut Vec<(u32, T)>,
    key: u32,
    make: impl FnOnce() -> T,
) -> Option<&mut T> {
    let at = list.partition_point(|known| known.0 < key);
    if list.get(at).is_none_or(|known| known.0 != key) {
        list.try_reserve(1).ok()?;
        list.insert(at, (key, make()));
    }
    Some(&mut list[at].1)
}

/// The spots of one instruction that a person knows as calls, each with its index. Only a colon
/// definition has a place in the source, and only it is seen once it has been inlined.
pub(super) fn named(
    spots: &[Spot],
    dictionary: &Dictionary,
) -> impl Iterator<Item = (usize, Place)> + Clone {
    let spots = spots.iter().enumerate();
    let last = spots.len().wrapping_sub(1);
    spots.filter_map(move |(at, &Spot { place, .. })| {
        let is_colon = dictionary.shows_in_backtraces(place.word);
        let bare = (at == last).then(|| Place::somewhere_in(place.word));
        Some((at, is_colon.then_some(place).or(bare)?))
    })
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(dictionary: &'a Dictionary, optimise: bool, work: &'a Cell<usize>) -> Self {
        Self {
            dictionary,
            optimise,
            work,
            retraces: Vec::new(),
            found: Vec::new(),
        }
    }

    pub(crate) fn retrace(&mut self, pc: u32) -> Option<&Retrace<'a>> {
        let make = || Retrace::at(pc, self.dictionary, self.optimise, self.work);
        remembered(&mut self.retraces, self.dictionary.unit_at(pc)?.0, make)?.as_ref()
    }

    /// Where an instruction came from, innermost first. If it is a depth check that has failed,
    /// `depth` is what it found.
    pub(crate) fn spots(&mut self, pc: u32, depth: Option<i32>) -> &[Spot] {
        let is_known = self.found.binary_search_by_key(&pc, |it| it.0).is_ok();
        let spots = (!is_known).then(|| self.find(pc, depth)).flatten();
        remembered(&mut self.found, pc, || spots.unwrap_or_default()).map_or(&[], |it| it)
    }

    /// Those that a backtrace has.
    pub(crate) fn places(
        &mut self,
        pc: u32,
        depth: Option<i32>,
    ) -> impl Iterator<Item = Place> + Clone {
        let dictionary = self.dictionary;
        named(self.spots(pc, depth), dictionary).map(|(_, place)| place)
    }

    /// The word that a plain operation calls, if slot code would have inlined it without a trace.
    pub(crate) fn unseen_callee(&mut self, pc: u32) -> Option<WordId> {
        let dictionary = self.dictionary;
        let notes = dictionary.notes_at(pc)?;
        let at = self.spots(pc, None).first()?.at?;
        let callee = notes.from(at).find_map(|(note, _)| match note {
            Note::Op(Op::Call(word)) => Some(Some(word)),
            Note::Op(op) if !op.is_mark() => Some(None),
            _ => None,
        })??;
        let is_inlined = self.optimise && dictionary.inline_ops(callee).is_some();
        (is_inlined && !dictionary.shows_in_backtraces(callee)).then_some(callee)
    }

    fn find(&mut self, pc: u32, depth: Option<i32>) -> Option<Vec<Spot>> {
        let (dictionary, mut spots) = (self.dictionary, Vec::new());
        let mut add = |place, at| Quota::unlimited().push(&mut spots, Spot { place, at }).ok();
        if pc >= PLAIN {
            let notes = dictionary.notes_at(pc)?;
            self.work.update(|work| work + notes.len());
            let entry = notes.entries().find(|entry| entry.end > pc)?;
            add(entry.place, Some(entry.at))?;
        } else if let Some(retrace) = self.retrace(pc) {
            let op = retrace.op_of((pc - retrace.start) as usize, depth)?;
            for site in retrace.sites(op) {
                add(site.entry.place, Some(site.entry.at))?;
            }
        } else {
            add(Place::somewhere_in(dictionary.unit_at(pc)?.1.word), None)?;
        }
        Some(spots)
    }
}

impl Machine {
    /// Lends a tracer, and pays for its work.
    pub(crate) fn tracing<R>(&mut self, look: impl FnOnce(&Self, &mut Tracer) -> R) -> R {
        let (work, optimise) = (Cell::new(0), self.settings.optimise);
        let seen = look(self, &mut Tracer::new(&self.dictionary, optimise, &work));
        self.burn(work.get());
        seen
    }

    /// Shows `look` the word that holds `pc`. If a callee has been forgotten or changed since, that
    /// takes compiling all the older words again, which is only worth it to move a running word.
    pub(crate) fn retraced<R>(
        &self,
        pc: u32,
        tracer: &mut Tracer,
        look: impl FnOnce(&Retrace) -> Option<R>,
    ) -> Option<R> {
        if let Some(retrace) = tracer.retrace(pc) {
            return look(retrace);
        }
        cfg_select! {
            feature = "freeze" => {
                let (real, optimise) = (&self.dictionary, tracer.optimise);
                let unit = real.notes(real.unit_at(pc)?.0)?.unit;
                let (quota, mut work) = (&mut Quota::new(self.quota.limit), 0);
                let as_it_was = crate::compiler::replay(real, unit, optimise, quota, &mut work);
                tracer.work.update(|before| before + work);
                let as_it_was = as_it_was.ok()?;
                let retrace = Retrace::at(pc, &as_it_was, optimise, tracer.work)?;
                look(retrace.is_code_of(real).then_some(&retrace)?)
            }
            _ => None,
        }
    }
}

impl Place {
    /// Its file and line, with the word of the source if the text was kept. It may have either alone.
    pub(crate) fn location(self, dictionary: &Dictionary) -> Result<Option<Location>, OutOfMemory> {
        let file = dictionary.counted_text(self.file).filter(|_| self.line > 0);
        let file = file.map(printable).transpose()?;
        let text = dictionary.source_text(self.owner);
        let Some(word) = self.token.and_then(|token| word_at(text, token)) else {
            return Ok(file.map(|file| Location::of_line(file, self.line)));
        };
        let start = memchr::memrchr(b'\n', &text[..word.start]).map_or(0, |at| at + 1);
        let line = text[start..].split(|&byte| byte == b'\n').next();
        let word = word.start - start..word.end - start;
        let mut location = Location::new(file, self.line, line.unwrap_or_default(), word)?;
        location.column += if start == 0 { self.indent } else { 0 };
        Ok(Some(location))
    }
}

/// The word that starts at an offset of a definition's text.
pub(crate) fn word_at(text: &[u8], offset: u32) -> Option<Range<usize>> {
    let start = offset as usize;
    let len = text.get(start..)?.iter().position(|&byte| byte <= b' ')?;
    Some(start..start + len)
}
