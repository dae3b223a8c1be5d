//! `formula"`, which brings formulas into Forth.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::{any::Any, ops::Range};

use super::{
    Formula, Function, Item, Stack, Step, checked_order,
    error::{Fault, Problem},
    item_at,
    token::{self, QUOTE, Token},
};
use crate::{
    Error, ThrowCode, WordSet,
    dictionary::{Dictionary, Shape, WordId},
    error::{OutOfMemory, Result},
    machine::{Machine, rust},
    memory::{PausedWork, Span},
    quota::{Quota, footprint},
    word_sets::FLOAT,
    words::Quantity,
};

/// About what it costs, in calls, to read a token, to put it in order, or to carry it out.
const FUEL_PER_TOKEN: usize = 3;
/// A formula of few tokens is done in one piece, so that it needs no memory in which to pause.
const STEPS_AT_ONCE: usize = 64;
/// Likewise for a long division of floats.
const FUEL_PER_MODULUS: usize = 10;

/// `formula"`, for [arithmetic that is not postfix](crate::formula). It brings [`FLOAT`] with it.
pub static FORMULA: WordSet = WordSet {
    needs: &[&FLOAT],
    ..WordSet::new("formula", &[&WORDS])
};

crate::words! { static WORDS: "formulas" {
    "formula\"" "( \"expression\" -- ) ( F: -- r )" "The value of an expression such as 3+sqrt 2*8, worked out from right to left." => rust(formula).immediate(),
    "fmodulus" "( F: w x -- r )" "x modulo w, which has the sign of w: a formula's w|x." => rust(modulus),
}}

fn modulus(machine: &mut Machine) -> Result {
    let (x, w) = (machine.pop_float()?, machine.pop_float()?);
    machine.burn(FUEL_PER_MODULUS);
    machine.push_float(Function::Modulus.binary(w, x))
}

fn formula(machine: &mut Machine) -> Result {
    let mut scratch = machine.quota;
    let annex = machine.memory.annex();
    if annex.is_some_and(|annex| annex.paused.is_some())
        && let Some(work) = machine.annex()?.paused.take()
        && let Ok(mut paused) = <Box<dyn Any>>::downcast::<Paused>(work)
    {
        machine.forbid_retry();
        let is_done = paused[0].advance(machine, &mut scratch);
        if let Ok(false) = is_done {
            return pause(machine, paused);
        }
        machine.recount();
        return is_done.map(drop);
    }
    let mut reading = Reading::begin(machine, &mut scratch)?;
    if !reading.advance(machine, &mut scratch)? {
        let mut room = Vec::new();
        room.try_reserve_exact(1).map_err(|_| OutOfMemory)?;
        room.push(reading);
        pause(machine, room.try_into().map_err(|_| OutOfMemory)?)?;
    }
    Ok(())
}

/// An array, since a vector is stable Rust's only way to a `Box` that does not abort without memory.
type Paused = [Reading; 1];

impl PausedWork for Paused {
    fn footprint(&self) -> usize {
        let [reading] = self;
        size_of::<Self>()
            + reading.text.capacity()
            + footprint(&reading.tokens)
            + reading.order.as_ref().map_or(0, footprint)
            + footprint(&reading.stack.below)
    }
}

fn pause(machine: &mut Machine, reading: Box<Paused>) -> Result {
    machine.annex()?.paused = Some(reading);
    machine.recount();
    machine.again();
    Ok(())
}

/// How far `formula"` has got.
struct Reading {
    whole: Span,
    text: String,
    tokens: Vec<Token>,
    /// Once all the tokens have been read, their order.
    order: Option<Vec<u32>>,
    /// How much of the order has been carried out.
    done: usize,
    stack: Stack,
}

impl Reading {
    fn begin(machine: &mut Machine, scratch: &mut Quota) -> Result<Self> {
        let whole = machine.parse_string(b'"')?;
        if whole.len as usize > Formula::MAX_LEN {
            return Err(Problem::TooLong.at(0..0).in_text("").into());
        }
        machine.burn(whole.len as usize / 2);
        let text = String::from_utf8(scratch.copy(machine.view(whole)?)?).map_err(|error| {
            let at = error.utf8_error().valid_up_to();
            let error = Error::new(ThrowCode::INVALID_FORMULA, "the formula is not UTF-8");
            Reader { machine, whole }.blame(at..at + 1, error)
        })?;
        Ok(Self {
            whole,
            text,
            tokens: Vec::new(),
            order: None,
            done: 0,
            stack: Stack::default(),
        })
    }

    /// Works until the fuel runs out, and says if it has finished.
    fn advance(&mut self, machine: &mut Machine, scratch: &mut Quota) -> Result<bool> {
        let mut reader = Reader {
            machine,
            whole: self.whole,
        };
        let mut steps = 0;
        while steps < STEPS_AT_ONCE || reader.machine.fuel > 0 {
            steps += 1;
            reader.machine.burn(FUEL_PER_TOKEN);
            let Some(order) = &self.order else {
                self.read_token(reader.machine, scratch).map_err(|fault| {
                    reader.blame(fault.span.clone(), fault.in_text(&self.text).into())
                })?;
                continue;
            };
            let Some((item, span)) = order
                .get(self.done)
                .and_then(|&at| item_at(&self.tokens, at))
            else {
                if !reader.machine.is_compiling() {
                    reader.machine.push_float(self.stack.top)?;
                }
                return Ok(true);
            };
            self.done += 1;
            if reader.machine.is_compiling() {
                reader.compile(&self.text, item, span)?;
            } else {
                self.stack
                    .apply(reader.step(&self.text, item, span)?, scratch)?;
            }
        }
        Ok(false)
    }

    /// Reads the next token. If there is none, puts them all in order.
    fn read_token(
        &mut self,
        machine: &mut Machine,
        scratch: &mut Quota,
    ) -> core::result::Result<(), Fault> {
        match token::after(self.tokens.last(), &self.text, scratch)? {
            Some(token) => scratch.push(&mut self.tokens, token)?,
            None => {
                machine.burn(self.tokens.len() * FUEL_PER_TOKEN);
                self.order = Some(checked_order(&self.tokens, scratch)?);
            }
        }
        Ok(())
    }
}

/// The name itself, out of the place of a name that may be in quotes.
fn unquote(text: &str, span: Range<usize>) -> Range<usize> {
    let quote = usize::from(text[span.start..].starts_with(QUOTE));
    span.start + quote..span.end - quote
}

/// A machine, and where in its input the formula is.
struct Reader<'a> {
    machine: &'a mut Machine,
    whole: Span,
}

impl Reader<'_> {
    /// Makes the report of an error point at a part of the formula.
    fn blame(&mut self, part: Range<usize>, error: Error) -> Error {
        if let Some(source) = self.machine.sources.last_mut().filter(|_| !part.is_empty()) {
            source.token = Span::new(self.whole.start + part.start as u32, part.len());
        }
        error
    }

    /// Finds a constant or value, and what it holds now.
    fn find(&mut self, text: &str, span: Range<usize>) -> Result<(WordId, Quantity)> {
        let name = text[span.clone()].as_bytes();
        let error = match self
            .machine
            .look_up(Span::new(self.whole.start + span.start as u32, span.len()))?
        {
            None => Dictionary::unknown(name),
            Some(word) => match self.machine.quantity_of(word)? {
                Some(quantity) => return Ok((word, quantity)),
                None => Error::naming(ThrowCode::INVALID_NAME, "not a constant or value: ", name),
            },
        };
        Err(self.blame(span, error))
    }

    fn step(&mut self, text: &str, item: Item, span: Range<usize>) -> Result<Step> {
        Ok(match item {
            Item::Step(step) => step,
            Item::Name => Step::Number(match self.find(text, unquote(text, span))?.1 {
                Quantity::Cell(cell) => cell.into(),
                Quantity::Double(double) => double as f64,
                Quantity::Float(float) => float,
            }),
        })
    }

    fn compile(&mut self, text: &str, item: Item, span: Range<usize>) -> Result {
        match item {
            Item::Step(Step::Number(number)) => self.machine.float_literal(number),
            Item::Step(Step::Unary(function)) => self.compile_phrase(function.unary_forth()),
            Item::Step(Step::Binary(function)) => self.compile_phrase(function.binary_forth()),
            Item::Name => self.compile_name(text, unquote(text, span)),
        }
    }

    fn compile_name(&mut self, text: &str, span: Range<usize>) -> Result {
        let name = text[span.clone()].as_bytes();
        let definition = self.machine.definition()?;
        let shape = if let Some(local) = definition.local(name) {
            let shape = definition.locals[usize::from(local)].shape;
            self.machine.compile_local(local)?;
            shape
        } else {
            let (word, quantity) = self.find(text, span)?;
            self.machine.compile_word(word)?;
            match quantity {
                Quantity::Cell(_) => Shape::Cell,
                Quantity::Double(_) => Shape::Double,
                Quantity::Float(_) => Shape::Float,
            }
        };
        self.compile_phrase(match shape {
            Shape::Cell => "s>f",
            Shape::Double => "d>f",
            Shape::Float => "",
        })
    }

    /// Neither `base` nor a program's own `f+` has any bearing on this.
    fn compile_phrase(&mut self, phrase: &str) -> Result {
        phrase
            .split_ascii_whitespace()
            .try_for_each(|word| match word {
                "0e" => self.machine.float_literal(0.0),
                "1e" => self.machine.float_literal(1.0),
                _ => self.machine.compile_builtin(word),
            })
    }
}
