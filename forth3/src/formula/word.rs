//! `formula"`, which brings formulas into Forth.

use core::ops::Range;

use super::{Formula, Function, Item, Step, error::Problem, evaluate, token::QUOTE};
use crate::{
    Error, ThrowCode, WordSet,
    declare::{rust, topic},
    dictionary::{Dictionary, Shape, WordId},
    error::Result,
    machine::Machine,
    memory::Span,
    word_sets::FLOAT,
    words::Quantity,
};

/// About what reading one byte of a formula costs, in calls.
const FUEL_PER_BYTE: usize = 8;
/// Likewise for a long division of floats.
const FUEL_PER_MODULUS: usize = 10;

/// `formula"`, for [arithmetic that is not postfix](crate::formula). It brings [`FLOAT`] with it.
pub static FORMULA: WordSet = WordSet {
    needs: &[&FLOAT],
    ..WordSet::new("formula", &[&WORDS])
};

topic! { WORDS "formulas" {
    "formula\"" "( \"expression\" -- ) ( F: -- r )" "The value of an expression such as 3+sqrt 2*8, worked out from right to left." => rust(formula).immediate(),
    "fmodulus" "( F: w x -- r )" "x modulo w, which has the sign of w: a formula's w|x." => rust(modulus),
}}

fn modulus(machine: &mut Machine) -> Result {
    let (x, w) = (machine.pop_float()?, machine.pop_float()?);
    machine.burn(FUEL_PER_MODULUS);
    machine.push_float(Function::Modulus.binary(w, x))
}

fn formula(machine: &mut Machine) -> Result {
    let whole = machine.parse_string(b'"')?;
    if whole.len as usize > Formula::MAX_LEN {
        return Err(Problem::TooLong.at(0..0).in_text("").into());
    }
    machine.burn(whole.len as usize * FUEL_PER_BYTE);
    let mut scratch = machine.quota;
    let bytes = scratch.copy(machine.view(whole)?)?;
    let mut reader = Reader { machine, whole };

    let text = str::from_utf8(&bytes).map_err(|error| {
        let at = error.valid_up_to();
        let error = Error::new(ThrowCode::INVALID_FORMULA, "the formula is not UTF-8");
        reader.blame(at..at + 1, error)
    })?;
    let formula = Formula::parse_within(text, &mut scratch)
        .map_err(|fault| reader.blame(fault.span.clone(), fault.in_text(text).into()))?;
    if reader.machine.is_compiling() {
        return reader.compile(&formula);
    }
    let steps = formula.items().map(|(item, span)| match item {
        Item::Step(step) => Ok(step),
        Item::Name => Ok(Step::Number(
            match reader.find(text, unquote(text, span))?.1 {
                Quantity::Cell(cell) => cell.into(),
                Quantity::Double(double) => double as f64,
                Quantity::Float(float) => float,
            },
        )),
    });
    let value = evaluate::<Error>(steps, &mut scratch)?;
    machine.push_float(value)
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

    fn compile(&mut self, formula: &Formula) -> Result {
        formula.items().try_for_each(|(item, span)| match item {
            Item::Step(Step::Number(number)) => self.machine.float_literal(number),
            Item::Step(Step::Unary(function)) => self.compile_phrase(function.unary_forth()),
            Item::Step(Step::Binary(function)) => self.compile_phrase(function.binary_forth()),
            Item::Name => self.compile_name(formula.text, unquote(formula.text, span)),
        })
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
