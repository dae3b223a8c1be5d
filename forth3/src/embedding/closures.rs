//! Turns a closure's signature into a stack effect.

use super::{Forth, seal::Seal};
use crate::{Error, FromStack, ToStack};

/// A closure or function that [`Forth::register`] accepts.
///
/// `Shape` only keeps the implementations apart, and is always inferred. Other crates cannot
/// implement this.
#[diagnostic::on_unimplemented(
    message = "this closure cannot be a Forth word",
    note = "write out its arguments' types: `&mut {T}` or `&mut Forth<{T}>` if it wants one, then up to eight that are `FromStack`",
    note = "its result must be `ToStack`, and it must be `Fn + Send + Sync + 'static`"
)]
pub trait HostClosure<T, Shape>: Send + Sync + 'static {
    #[doc(hidden)]
    fn run_on(&self, forth: &mut Forth<T>, _: Seal) -> Result<(), Error>;
}

/// The shapes, by what the closure takes before its arguments.
mod takes {
    pub struct Nothing;
    pub struct Context;
    pub struct Vm;
}

macro_rules! closures {
    ($($argument:ident: $type:ident),*) => {
        closures!(@shape Nothing, forth, (), (), $($argument: $type),*);
        closures!(@shape Context, forth, (&mut T,), (forth.host_mut(),), $($argument: $type),*);
        closures!(@shape Vm, forth, (&mut Forth<T>,), (forth,), $($argument: $type),*);
    };
    (@shape $shape:ident, $forth:ident, ($($first_type:ty,)?), ($($first:expr,)?), $($argument:ident: $type:ident),*) => {
        impl<T, Closure, Results, $($type),*> HostClosure<T, fn(takes::$shape, $($type),*) -> Results> for Closure
        where
            Closure: Fn($($first_type,)? $($type),*) -> Results + Send + Sync + 'static,
            Results: ToStack,
            $($type: FromStack,)*
        {
            fn run_on(&self, $forth: &mut Forth<T>, _: Seal) -> Result<(), Error> {
                let ($($argument,)*) = $forth.pop_value::<($($type,)*)>()?;
                self($($first,)? $($argument),*).push_to($forth)
            }
        }
    };
}

super::values::for_each_arity!(closures);
