//! A closure's arguments, which may be borrowed from the program's memory.

use super::{Forth, values::not_utf8};
use crate::{Error, FromStack, machine::Machine, memory::Span};

/// What [`FromStack`] gives, or else `&str` or `&[u8]`. All of a closure's are taken from the
/// stacks first, since nothing can be taken while one is borrowed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not `FromStack`, `&str` or `&[u8]`")]
pub trait Argument {
    type Taken;
    type Lent<'a>;

    fn take<T>(forth: &mut Forth<T>) -> Result<Self::Taken, Error>;
    fn lend(taken: Self::Taken, lender: Lender<'_>) -> Result<Self::Lent<'_>, Error>;
}

#[derive(Clone, Copy)]
pub struct Lender<'a>(pub(super) &'a Machine);

pub struct Bytes(Span);

impl<V: FromStack> Argument for V {
    type Taken = V;
    type Lent<'a> = V;

    #[inline]
    fn take<T>(forth: &mut Forth<T>) -> Result<V, Error> {
        V::pop_from(forth)
    }

    #[inline]
    fn lend(taken: V, _: Lender<'_>) -> Result<V, Error> {
        Ok(taken)
    }
}

impl Argument for &[u8] {
    type Taken = Bytes;
    type Lent<'a> = &'a [u8];

    /// The closure is taken to read them once.
    fn take<T>(forth: &mut Forth<T>) -> Result<Bytes, Error> {
        let span = forth.settled()?.pop_span()?;
        forth.machine.burn_bytes(span.len as usize);
        Ok(Bytes(span))
    }

    fn lend(taken: Bytes, lender: Lender<'_>) -> Result<&[u8], Error> {
        lender.0.view(taken.0)
    }
}

impl Argument for &str {
    type Taken = Bytes;
    type Lent<'a> = &'a str;

    fn take<T>(forth: &mut Forth<T>) -> Result<Bytes, Error> {
        <&[u8]>::take(forth)
    }

    fn lend(taken: Bytes, lender: Lender<'_>) -> Result<&str, Error> {
        str::from_utf8(lender.0.view(taken.0)?).map_err(|_| not_utf8())
    }
}
