//! Turns a closure's signature into a stack effect.

use alloc::boxed::Box;
use core::pin::Pin;

use super::{
    Forth,
    arguments::{Argument, Lender},
    seal::Seal,
};
use crate::{Error, FromStack, ToStack, pointer::try_box};

/// A closure or function that [`Forth::register`] accepts.
///
/// `Shape` only keeps the implementations apart, and is always inferred. Other crates cannot
/// implement this.
#[diagnostic::on_unimplemented(
    message = "this closure cannot be a Forth word",
    note = "write out its arguments' types: `&mut {T}` or `&mut Forth<{T}>` if it wants one, then up to eight that are `FromStack`, or `&str` or `&[u8]` unless it has the whole VM",
    note = "its result must be `ToStack`, and it must be `Fn + Send + Sync + 'static`",
    note = "`register_mut` takes a closure that changes what it has captured, and `register_async` one that waits"
)]
pub trait HostClosure<T, Shape>: Send + Sync + 'static {
    #[doc(hidden)]
    fn run_on(&self, forth: &mut Forth<T>, _: Seal) -> Result<(), Error>;
}

/// As [`HostClosure`], for [`Forth::register_mut`].
#[diagnostic::on_unimplemented(
    message = "this closure cannot be a Forth word",
    note = "its arguments and result are as for `register`, and it must be `FnMut + Send + 'static`"
)]
pub trait HostClosureMut<T, Shape>: Send + 'static {
    #[doc(hidden)]
    fn run_on(&mut self, forth: &mut Forth<T>, _: Seal) -> Result<(), Error>;
}

pub(super) type Waiting<'a> = Pin<Box<dyn Future<Output = Result<(), Error>> + Send + 'a>>;

/// As [`HostClosure`], for [`Forth::register_async`].
#[diagnostic::on_unimplemented(
    message = "this closure cannot be an async Forth word",
    note = "its arguments and result are as for `register`, and it must be `AsyncFn + Clone + Send + Sync + 'static`, with a future that is `Send`",
    note = "`AsyncForth::register_local` takes any other `AsyncFnMut`"
)]
pub trait AsyncHostClosure<T, Shape>: Send + Sync + 'static {
    #[doc(hidden)]
    fn start<'a>(&self, forth: &'a mut Forth<T>, _: Seal) -> Result<Waiting<'a>, Error>;
}

/// As [`HostClosure`], for [`AsyncForth::register_local`](crate::AsyncForth::register_local).
#[diagnostic::on_unimplemented(
    message = "this closure cannot be an async Forth word",
    note = "its arguments and result are as for `register`, and it must be `AsyncFnMut`"
)]
pub trait LocalHostClosure<T, Shape> {
    #[doc(hidden)]
    fn run_on(&mut self, forth: &mut Forth<T>, _: Seal) -> impl Future<Output = Result<(), Error>>;
}

/// The shapes, by what the closure takes before its arguments.
mod takes {
    pub struct Nothing;
    pub struct Context;
    pub struct Vm;
}

/// Names a closure's future, which is the only way that stable Rust can ask for it to be `Send`.
/// An async closure gives one away only if it is used up, so each call has a clone.
pub trait Starts<Arguments, Results> {
    type Future: Future<Output = Results> + Send;

    fn start(self, arguments: Arguments) -> Self::Future;
}

/// Calls a closure with a tuple, which tells the compiler which of its two signatures is meant.
pub trait Calls<Arguments, Results> {
    fn call(self, arguments: Arguments) -> Results;
}

/// Likewise, for one that waits.
pub trait Awaits<Arguments, Results> {
    fn call(&mut self, arguments: Arguments) -> impl Future<Output = Results>;
}

macro_rules! tuple_calls {
    ($($argument:ident: $type:ident),*) => {
        impl<Closure, Started, Results, $($type),*> Starts<($($type,)*), Results> for Closure
        where
            Closure: FnOnce($($type),*) -> Started,
            Started: Future<Output = Results> + Send,
        {
            type Future = Started;

            fn start(self, ($($argument,)*): ($($type,)*)) -> Started {
                self($($argument),*)
            }
        }

        impl<Closure: FnOnce($($type),*) -> Results, Results, $($type),*> Calls<($($type,)*), Results> for Closure {
            #[inline]
            fn call(self, ($($argument,)*): ($($type,)*)) -> Results {
                self($($argument),*)
            }
        }

        impl<Closure: AsyncFnMut($($type),*) -> Results, Results, $($type),*> Awaits<($($type,)*), Results> for Closure {
            async fn call(&mut self, ($($argument,)*): ($($type,)*)) -> Results {
                self($($argument),*).await
            }
        }
    };
}

super::values::for_each_arity!(tuple_calls);
tuple_calls!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I);

macro_rules! take_last_first {
    ($forth:ident;) => {};
    ($forth:ident; $first:ident: $type:ident $(, $rest:ident: $rest_type:ident)*) => {
        take_last_first!($forth; $($rest: $rest_type),*);
        let $first = <$type as Argument>::take($forth)?;
    };
}

/// A closure that has the whole VM can borrow nothing else from it.
macro_rules! lent {
    (Vm, $forth:ident, $argument:ident: $type:ident) => {
        $argument
    };
    ($shape:ident, $forth:ident, $argument:ident: $type:ident) => {
        <$type as Argument>::lend($argument, Lender(&$forth.machine))?
    };
}

macro_rules! closures {
    ($($argument:ident: $type:ident),*) => {
        closures!(@shape Nothing, Argument, forth, (), (), $($argument: $type),*);
        closures!(@shape Context, Argument, forth, (T), (&mut forth.host), $($argument: $type),*);
        closures!(@shape Vm, FromStack, forth, (Forth<T>), (&mut *forth), $($argument: $type),*);
    };
    (@shape $shape:ident, $bound:ident, $forth:ident, ($($first_type:ty)?), ($($first:expr)?), $($argument:ident: $type:ident),*) => {
        // The first bound on each closure infers its arguments' types, and the second lends them.
        closures!(
            @sync HostClosure, Fn, (), (Send + Sync), $shape, $bound, $forth,
            ($($first_type)?), ($($first)?), $($argument: $type),*
        );
        closures!(
            @sync HostClosureMut, FnMut, (mut), (Send), $shape, $bound, $forth,
            ($($first_type)?), ($($first)?), $($argument: $type),*
        );

        impl<T: Send, Closure, Results, $($type),*> AsyncHostClosure<T, fn(takes::$shape, $($type),*) -> Results> for Closure
        where
            Closure: AsyncFn($(&mut $first_type,)? $($type),*) -> Results + Clone + Send + Sync + 'static,
            Closure: for<'a> Starts<($(&'a mut $first_type,)? $(<$type as Argument>::Lent<'a>,)*), Results>,
            Results: ToStack + 'static,
            $($type: $bound + 'static, <$type as Argument>::Taken: Send,)*
        {
            fn start<'a>(&self, $forth: &'a mut Forth<T>, _: Seal) -> Result<Waiting<'a>, Error> {
                take_last_first!($forth; $($argument: $type),*);
                let closure = self.clone();
                let waiting: Box<dyn Future<Output = _> + Send> = try_box(async move {
                    let started = closure.start(($($first,)? $(lent!($shape, $forth, $argument: $type),)*));
                    let results = started.await;
                    results.push_to($forth)
                })?;
                Ok(Box::into_pin(waiting))
            }
        }

        impl<T, Closure, Results, $($type),*> LocalHostClosure<T, fn(takes::$shape, $($type),*) -> Results> for Closure
        where
            Closure: AsyncFnMut($(&mut $first_type,)? $($type),*) -> Results,
            Closure: for<'a> Awaits<($(&'a mut $first_type,)? $(<$type as Argument>::Lent<'a>,)*), Results>,
            Results: ToStack,
            $($type: $bound,)*
        {
            async fn run_on(&mut self, $forth: &mut Forth<T>, _: Seal) -> Result<(), Error> {
                take_last_first!($forth; $($argument: $type),*);
                let arguments = ($($first,)? $(lent!($shape, $forth, $argument: $type),)*);
                Awaits::call(self, arguments).await.push_to($forth)
            }
        }
    };
    (@sync $trait:ident, $call:ident, ($($mut:tt)?), ($($auto:tt)*), $shape:ident, $bound:ident, $forth:ident, ($($first_type:ty)?), ($($first:expr)?), $($argument:ident: $type:ident),*) => {
        impl<T, Closure, Results, $($type),*> $trait<T, fn(takes::$shape, $($type),*) -> Results> for Closure
        where
            Closure: $call($(&mut $first_type,)? $($type),*) -> Results + $($auto)* + 'static,
            for<'a> &'a $($mut)? Closure: Calls<($(&'a mut $first_type,)? $(<$type as Argument>::Lent<'a>,)*), Results>,
            Results: ToStack,
            $($type: $bound,)*
        {
            #[inline]
            fn run_on(&$($mut)? self, $forth: &mut Forth<T>, _: Seal) -> Result<(), Error> {
                take_last_first!($forth; $($argument: $type),*);
                let arguments = ($($first,)? $(lent!($shape, $forth, $argument: $type),)*);
                Calls::call(self, arguments).push_to($forth)
            }
        }
    };
}

super::values::for_each_arity!(closures);
