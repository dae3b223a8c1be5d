//! Arithmetic in the style of [BQN](https://mlochbaum.github.io/BQN/), put in reverse Polish order.
//!
//! There is no precedence: a function's right argument is everything to its right, up to the
//! enclosing parenthesis. [`word_sets::FORMULA`](crate::word_sets::FORMULA) brings formulas into
//! Forth.
//!
//! ```
//! use forth3::formula::Formula;
//!
//! let formula = Formula::parse("3+√2×8")?;
//! assert_eq!(formula.value()?, 7.0);
//! assert_eq!(formula.to_string(), "3 2 8 × √ +");
//! assert_eq!(formula.to_forth()?, "3e 2e 8e f* fsqrt f+");
//! # Ok::<(), forth3::formula::FormulaError>(())
//! ```

mod error;
mod function;
mod order;
mod token;
pub(super) mod word;

use alloc::{format, string::String, vec::Vec};
use core::{fmt, ops::Range};

pub use error::FormulaError;
use error::{Fault, Problem};
#[doc(hidden)]
pub use function::Function;
use token::{Kind, Token};

use crate::{error::OutOfMemory, quota::Quota};

/// A formula that is known to be well formed. It displays in reverse Polish order.
#[derive(Clone, Debug)]
pub struct Formula<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The tokens other than parentheses, by their indices, in the order of evaluation.
    order: Vec<u32>,
}

/// One step of evaluating a formula on a stack. This is for the `forth3` command, and may change.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Number(f64),
    /// ( x -- result )
    Unary(Function),
    /// ( w x -- result )
    Binary(Function),
}

/// A token that is not a parenthesis.
enum Item {
    Step(Step),
    Name,
}

impl<'a> Formula<'a> {
    /// The most bytes in a formula. A VM cannot be paused while it puts one's tokens in order.
    pub const MAX_LEN: usize = 1 << 20;

    /// Reads a formula, in time and memory proportional to its length.
    pub fn parse(text: &'a str) -> Result<Self, FormulaError> {
        Self::parse_within(text, &mut Quota::unlimited()).map_err(|fault| fault.in_text(text))
    }

    fn parse_within(text: &'a str, quota: &mut Quota) -> Result<Self, Fault> {
        if text.len() > Self::MAX_LEN {
            return Err(Problem::TooLong.at(0..0));
        }
        let mut tokens = Vec::new();
        while let Some(token) = token::after(tokens.last(), text, quota)? {
            quota.push(&mut tokens, token)?;
        }
        let order = checked_order(&tokens, quota)?;
        Ok(Self {
            text,
            tokens,
            order,
        })
    }

    /// Works out the value. A name is an error, since only a VM knows what it stands for.
    pub fn value(&self) -> Result<f64, FormulaError> {
        let (mut stack, mut quota) = (Stack::default(), Quota::unlimited());
        self.nameless_steps()
            .try_for_each(|step| Ok(stack.apply(step?, &mut quota)?))
            .map_err(|fault: Fault| fault.in_text(self.text))?;
        Ok(stack.top)
    }

    /// Forth source that leaves the value on the float stack. A name is an error.
    pub fn to_forth(&self) -> Result<String, FormulaError> {
        let mut source = String::new();
        for step in self.steps() {
            let phrase = match step? {
                Step::Number(number) => &forth_literal(number),
                Step::Unary(function) => function.unary_forth(),
                Step::Binary(function) => function.binary_forth(),
            };
            if !source.is_empty() && !phrase.is_empty() {
                source.push(' ');
            }
            source += phrase;
        }
        Ok(source)
    }

    /// The steps in order. A name is an error.
    #[doc(hidden)]
    pub fn steps(&self) -> impl Iterator<Item = Result<Step, FormulaError>> {
        self.nameless_steps()
            .map(|step| step.map_err(|fault| fault.in_text(self.text)))
    }

    fn nameless_steps(&self) -> impl Iterator<Item = Result<Step, Fault>> {
        self.items().map(|(item, span)| match item {
            Item::Step(step) => Ok(step),
            Item::Name => Err(Problem::NameOutsideForth.at(span)),
        })
    }

    /// Each item in order, and where it is in the text.
    fn items(&self) -> impl Iterator<Item = (Item, Range<usize>)> {
        self.order
            .iter()
            .filter_map(|&index| item_at(&self.tokens, index))
    }
}

fn checked_order(tokens: &[Token], quota: &mut Quota) -> Result<Vec<u32>, Fault> {
    let order = order::reverse_polish(tokens, quota)?;
    token::check_arguments(tokens)?;
    Ok(order)
}

/// What a token stands for, and where it is in the text.
fn item_at(tokens: &[Token], index: u32) -> Option<(Item, Range<usize>)> {
    let (before, token) = (&tokens[..index as usize], &tokens[index as usize]);
    let has_left = before.last().is_some_and(|token| token.kind.ends_value());
    let item = match token.kind {
        Kind::Number(number) => Item::Step(Step::Number(number)),
        Kind::Name => Item::Name,
        Kind::Function(function) if has_left => Item::Step(Step::Binary(function)),
        Kind::Function(function) => Item::Step(Step::Unary(function)),
        Kind::Open | Kind::Close => return None,
    };
    Some((item, token.span()))
}

impl fmt::Display for Formula<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (count, (item, span)) in self.items().enumerate() {
            f.write_str(if count == 0 { "" } else { " " })?;
            f.write_str(match item {
                Item::Step(Step::Unary(function) | Step::Binary(function)) => function.glyph(),
                Item::Step(Step::Number(_)) | Item::Name => &self.text[span],
            })?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Stack {
    top: f64,
    below: Vec<f64>,
}

impl Stack {
    /// Parsing has made sure that each step has its arguments.
    fn apply(&mut self, step: Step, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let Self { top, below } = self;
        *top = match step {
            Step::Number(number) => quota.push(below, *top).map(|()| number)?,
            Step::Unary(function) => function.unary(*top),
            Step::Binary(function) => function.binary(below.pop().unwrap_or(f64::NAN), *top),
        };
        Ok(())
    }
}

/// The shortest text that Forth reads back as the same float.
fn forth_literal(number: f64) -> String {
    if number.is_infinite() {
        format!("{}e 0e f/", number.signum())
    } else {
        format!("{}", crate::error::Shortest(number))
    }
}
