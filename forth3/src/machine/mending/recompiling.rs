//! Compiles the words that have new code, and all that call them, each after its callees.

use alloc::vec::Vec;

use super::{Pairs, pairing::Pair, partners::is_leftover};
use crate::{
    compiler::{self, Options},
    dictionary::{Body, Dictionary, Note, Notes, Op, Role, WordId},
    error::{Result, ThrowCode},
    machine::{Machine, frozen::ops_of},
    quota::Quota,
};

/// How much compiling is done, in fuel, before other tasks get a turn.
const WORK_PER_TURN: usize = 10_000;

/// Where a word's operations come from.
#[derive(Clone, Copy)]
enum Recipe {
    /// Its own unit. It is compiled only if a callee is.
    Own,
    /// A new word's unit, and a copy of the word's old code if that calls it.
    New { unit: u32, earlier: Option<WordId> },
    /// An old unit, of which the word is a copy.
    Copy(u32),
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unseen,
    Begun,
    Unchanged,
    Compiled,
}

/// Which words have been compiled again.
pub(super) struct Changed(Vec<(Recipe, Progress)>);

impl Changed {
    pub(super) fn has(&self, word: WordId) -> bool {
        self.0
            .get(word.index())
            .is_some_and(|it| it.1 == Progress::Compiled)
    }
}

pub(super) struct Recompiler<'a> {
    loaded: &'a mut Machine,
    pairs: &'a Pairs,
    /// By the index of the word.
    words: Vec<(Recipe, Progress)>,
    /// The words that running ones will move to.
    heirs: Vec<WordId>,
    /// The oldest word that may change. The top layer has it.
    oldest: WordId,
}

fn notes(unit: u32, dictionary: &Dictionary) -> Result<Notes<'_>> {
    Ok(dictionary.notes(unit).ok_or(ThrowCode::UNSUPPORTED)?)
}

impl<'a> Recompiler<'a> {
    pub(super) fn new(loaded: &'a mut Machine, pairs: &'a Pairs) -> Result<Self> {
        let oldest = pairs
            .iter()
            .map(|(_, pair)| pair.old)
            .fold(WordId::at(pairs.first_new), WordId::min);
        loaded.dictionary.edit_from(oldest, &mut loaded.quota)?;
        let mut this = Self {
            loaded,
            pairs,
            words: Vec::new(),
            heirs: Vec::new(),
            oldest,
        };
        for new in (pairs.first_new..this.loaded.dictionary.len()).map(WordId::at) {
            let dictionary = &this.loaded.dictionary;
            let Some(notes) = dictionary.notes_of(new) else {
                continue;
            };
            let (unit, pair) = (notes.unit, pairs.of(new));
            let extended = pair.filter(|pair| ops_of(notes).any(|op| op == Op::Call(pair.old)));
            let earlier = extended
                .and_then(|pair| dictionary.notes_of(pair.old))
                .map(|it| it.unit);
            let recipe = Recipe::New {
                unit,
                earlier: earlier.map(|unit| this.copy(unit)).transpose()?,
            };
            match pair {
                None => this.set(new, recipe)?,
                Some(pair) if pair.replaces => this.set(pair.old, recipe)?,
                Some(_) => {}
            }
        }
        Ok(this)
    }

    fn set(&mut self, word: WordId, recipe: Recipe) -> Result {
        let len = self.loaded.dictionary.len() as usize;
        self.loaded
            .quota
            .clone()
            .pad(&mut self.words, len, (Recipe::Own, Progress::Unseen))?;
        self.words[word.index()].0 = recipe;
        Ok(())
    }

    /// The word whose code will have the shape of an old unit's, and call the new words.
    pub(super) fn heir_of(&mut self, unit: u32) -> Result<WordId> {
        let dictionary = &self.loaded.dictionary;
        let old = notes(unit, dictionary)?;
        let plain = |notes| ops_of(notes).filter(|op| !op.is_mark());
        // A number that has been changed in a loop which is running then takes effect.
        let shape = |op| match op {
            Op::Literal(_) => Op::Literal(0),
            Op::FloatLiteral(_) => Op::FloatLiteral(0),
            Op::Call(word) => Op::Call(self.pairs.word(word)),
            _ => op,
        };
        let is_heir = match self.words.get(old.word.index()) {
            _ if old.word.number() < dictionary.built_in_len() => true,
            Some(&(Recipe::New { unit, earlier }, _)) => {
                earlier.is_none()
                    && plain(notes(unit, dictionary)?)
                        .map(shape)
                        .eq(plain(old).map(shape))
            }
            _ => dictionary.entry(old.word) == old.entry,
        };
        let heir = if is_heir { old.word } else { self.copy(unit)? };
        Quota::unlimited().push(&mut self.heirs, heir)?;
        Ok(heir)
    }

    /// A hidden word that has an old unit's name and text, and will have its operations.
    fn copy(&mut self, unit: u32) -> Result<WordId> {
        let dictionary = &self.loaded.dictionary;
        let old = notes(unit, dictionary)?;
        let owner = old
            .entries()
            .next()
            .map_or(old.word, |entry| entry.place.owner);
        let (name, text) = (
            Quota::unlimited().copy(dictionary.name(old.word))?,
            dictionary.source(owner),
        );
        let copy = self.loaded.add_word(&name, Role::Colon)?;
        let quota = &mut self.loaded.quota;
        let dictionary = self.loaded.dictionary.edit(quota)?;
        dictionary.word_mut(copy)?.compile_only = true;
        dictionary.share_source(copy, text, quota)?;
        self.set(copy, Recipe::Copy(unit)).map(|()| copy)
    }

    pub(super) async fn run(mut self, give_way: &impl AsyncFn()) -> Result<Changed> {
        let len = self.loaded.dictionary.len();
        Quota::unlimited().pad(
            &mut self.words,
            len as usize,
            (Recipe::Own, Progress::Unseen),
        )?;
        (self.pairs.first_new..len).try_for_each(|new| self.hand_over(WordId::at(new)))?;
        self.heirs.sort_unstable();
        let origins = self.loaded.edit_dictionary()?.shelve_origins();
        let (mut pending, mut work) = (Vec::new(), 0);
        for first in (self.oldest.number()..len).map(WordId::at) {
            // Each reload would otherwise compile what all the earlier ones have left.
            if is_leftover(&self.loaded.dictionary.word(first))
                && self.heirs.binary_search(&first).is_err()
            {
                continue;
            }
            Quota::unlimited().push(&mut pending, first)?;
            while let Some(&word) = pending.last() {
                work += self.visit(word, &mut pending)?;
                if work > WORK_PER_TURN {
                    work = 0;
                    give_way().await;
                }
            }
        }
        let quota = &mut self.loaded.quota;
        self.loaded
            .dictionary
            .edit(quota)?
            .unshelve_origins(origins, self.oldest, quota);
        Ok(Changed(self.words))
    }

    /// Gives a new word's partner all of it but its code.
    fn hand_over(&mut self, new: WordId) -> Result {
        let quota = &mut self.loaded.quota;
        let dictionary = self.loaded.dictionary.edit(quota)?;
        let (word, text) = (dictionary.word(new), dictionary.source(new));
        let role = self.pairs.role(new, dictionary);
        let Some(Pair { old, replaces }) = self.pairs.of(new) else {
            dictionary.word_mut(new)?.role = role;
            return Ok(());
        };
        if replaces {
            let kept = dictionary.word_mut(old)?;
            (kept.role, kept.immediate, kept.compile_only) =
                (role, word.immediate, word.compile_only);
            dictionary.share_source(old, text, quota)?;
        }
        let retired = dictionary.word_mut(new)?;
        (retired.role, retired.hidden) = (Role::Synonym(old), true);
        dictionary.facts.latest.take_if(|latest| *latest == new);
        Ok(())
    }

    /// The unit that a word is made from, and its operations.
    fn ingredients(&self, word: WordId) -> Result<(Option<Notes<'_>>, Vec<Op>)> {
        let (dictionary, mut ops, mut quota) =
            (&self.loaded.dictionary, Vec::new(), self.loaded.quota);
        let recipe = self.words[word.index()].0;
        let notes = match recipe {
            Recipe::Own => dictionary.notes_of(word),
            Recipe::New { unit, .. } | Recipe::Copy(unit) => dictionary.notes(unit),
        };
        let source = notes.map_or(word, |it| it.word);
        for op in notes.into_iter().flat_map(ops_of) {
            let op = match recipe {
                Recipe::New {
                    earlier: Some(earlier),
                    ..
                } if op == Op::Call(word) => Op::Call(earlier),
                Recipe::New { .. } => self.pairs.op(op, source),
                _ => op,
            };
            quota.push(&mut ops, op)?;
        }
        Ok((notes, ops))
    }

    /// Deals with the last word that is pending, or has its callees dealt with first. Gives the fuel for
    /// that. Should they lead back to it, they call its old code.
    fn visit(&mut self, word: WordId, pending: &mut Vec<WordId>) -> Result<usize> {
        let (recipe, progress) = self.words[word.index()];
        if let Progress::Unchanged | Progress::Compiled = progress {
            pending.pop();
            return Ok(1);
        }
        let (notes, ops) = self.ingredients(word)?;
        let mut callees = ops.iter().filter_map(|op| match *op {
            Op::Call(callee) if callee >= self.oldest && callee != word => {
                Some((callee, self.words.get(callee.index())?.1))
            }
            _ => None,
        });
        let (now, work) = if progress == Progress::Unseen {
            callees
                .filter(|it| it.1 == Progress::Unseen)
                .try_for_each(|it| Quota::unlimited().push(pending, it.0))?;
            (Progress::Begun, ops.len())
        } else if matches!(recipe, Recipe::Own) && !callees.any(|it| it.1 == Progress::Compiled) {
            (Progress::Unchanged, ops.len())
        } else {
            let preface = Preface::of(notes, recipe, self.pairs)?;
            (Progress::Compiled, self.compile(word, ops, &preface)?)
        };
        self.words[word.index()].1 = now;
        Ok(work)
    }

    fn compile(&mut self, word: WordId, mut ops: Vec<Op>, preface: &Preface) -> Result<usize> {
        let labels = ops
            .iter_mut()
            .filter_map(Op::label_mut)
            .map(|it| it.0 + 1)
            .max()
            .unwrap_or(0);
        let (optimise, quota) = (self.loaded.settings.optimise, &mut self.loaded.quota);
        let dictionary = self.loaded.dictionary.edit(quota)?;
        let options = Options {
            locals: 0,
            optimise,
            may_inline: !matches!(dictionary.word(word).role, Role::Marker),
        };
        dictionary.unset_code(word)?;
        compiler::compile_resolved(
            word,
            Body { ops, labels },
            options,
            Some(preface.notes()),
            dictionary,
            *quota,
            quota,
        )
    }
}

/// A copy of what a unit's notes say before its operations.
#[derive(Default)]
struct Preface {
    owner: Option<WordId>,
    indent: u32,
    locals: Vec<(crate::dictionary::Shape, Vec<u8>)>,
}

impl Preface {
    fn of(notes: Option<Notes>, recipe: Recipe, pairs: &Pairs) -> Result<Self> {
        let (mut preface, quota) = (Self::default(), &mut Quota::unlimited());
        if let Some((notes, first)) = notes.and_then(|notes| Some((notes, notes.entries().next()?)))
        {
            let is_owned = first.place.owner != notes.word && !matches!(recipe, Recipe::Copy(_));
            (preface.owner, preface.indent) = (
                is_owned.then(|| pairs.word(first.place.owner)),
                first.place.indent,
            );
            for (shape, name) in notes.locals() {
                let name = quota.copy(name)?;
                quota.push(&mut preface.locals, (shape, name))?;
            }
        }
        Ok(preface)
    }

    fn notes(&self) -> impl Iterator<Item = Note<'_>> {
        let indent = (self.indent > 0).then_some(Note::Indent(self.indent));
        let locals = self
            .locals
            .iter()
            .map(|(shape, name)| Note::Local(*shape, name));
        self.owner
            .map(Note::Owner)
            .into_iter()
            .chain(indent)
            .chain(locals)
    }
}
