//! How Rust values cross the stacks.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::{Any, type_name};

use super::Forth;
use crate::{Error, ThrowCode, Xt, memory::Buffer, pointer::HostArc as Arc, quota::Quota};

/// A Rust value that can be taken from the stacks: an argument of a closure, or a word's result.
///
/// | Rust | Forth |
/// |---|---|
/// | `i32`, `u32` | A cell |
/// | `u8`, `i8`, `u16`, `i16`, `usize`, `char` | A cell, which must be in range |
/// | `bool` | A flag. Any cell but zero is true |
/// | `i64`, `u64` | A double-cell number |
/// | `f64`, `f32` | A float, on its own stack |
/// | `String`, `Vec<u8>` | `addr len`, copied. A `String` must be UTF-8 |
/// | [`Xt`] | An execution token |
/// | `Arc<O>` | A [handle](Forth::hold) |
/// | `Option<V>` | `v true`, or `false` |
/// | A tuple | Its parts, the last on top |
///
/// A closure may also take `&str` or `&[u8]`, which are not copied. On a chip without atomics, the
/// `Arc` is that of `portable-atomic-util`.
///
/// Implement it for your own types in terms of these:
///
/// ```
/// use forth3::{Config, Error, Forth, FromStack};
///
/// struct Point { x: i32, y: i32 }
///
/// impl FromStack for Point {
///     fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error> {
///         let (x, y) = forth.pop_value()?;
///         Ok(Self { x, y })
///     }
/// }
///
/// let mut forth = Forth::new((), Config::default())?;
/// forth.register("slope", |from: Point, to: Point| (to.y - from.y).checked_div(to.x - from.x))?;
/// forth.eval("1 1  3 9 slope")?;
/// assert_eq!(forth.pop_value::<Option<i32>>()?, Some(4));
/// # Ok::<(), Error>(())
/// ```
pub trait FromStack: Sized {
    /// Pops one value.
    fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error>;
}

/// A Rust value that can be put on the stacks: a closure's result, or an argument of a word.
///
/// It is implemented for the types of [`FromStack`], and for `&str` and `&[u8]`. A string lasts as
/// long as an interpreted `s"` does, until four more have been made, so a tuple may hold up to four.
/// The arguments of a call last for the whole call.
///
/// A `Result` pushes its value or throws its error, through [`Error::host`].
pub trait ToStack {
    /// How many transient buffers it fills.
    #[doc(hidden)]
    const STRINGS: usize = 0;

    /// Pushes the value.
    fn push_to<T>(self, forth: &mut Forth<T>) -> Result<(), Error>;
}

/// Each row is a type, how it is popped, and how it is pushed.
macro_rules! values {
    ($forth:ident, $value:ident: $($type:ty => $pop:expr, $push:expr;)*) => {$(
        impl FromStack for $type {
            #[inline]
            fn pop_from<T>($forth: &mut Forth<T>) -> Result<Self, Error> {
                $pop
            }
        }

        impl ToStack for $type {
            #[inline]
            fn push_to<T>(self, $forth: &mut Forth<T>) -> Result<(), Error> {
                let $value = self;
                $push
            }
        }
    )*};
}

values! { forth, value:
    i32 => forth.pop(), forth.push(value);
    u32 => forth.pop().map(i32::cast_unsigned), forth.push(value.cast_signed());
    u8 => narrow(forth.pop()?), forth.push(value.into());
    i8 => narrow(forth.pop()?), forth.push(value.into());
    u16 => narrow(forth.pop()?), forth.push(value.into());
    i16 => narrow(forth.pop()?), forth.push(value.into());
    usize => narrow(forth.pop()?), forth.push(narrow(value)?);
    char => narrow(forth.pop()?.cast_unsigned()), forth.push(value as i32);
    bool => forth.pop().map(|cell| cell != 0), forth.push(-i32::from(value));
    i64 => forth.pop_double(), forth.push_double(value);
    u64 => forth.pop_double().map(i64::cast_unsigned), forth.push_double(value.cast_signed());
    f64 => forth.pop_float(), forth.push_float(value);
    f32 => forth.pop_float().map(|float| float as f32), forth.push_float(value.into());
    Xt => forth.pop_xt(), forth.push(value.0);
}

fn narrow<Wide: Copy + core::fmt::Display, Narrow: TryFrom<Wide>>(
    number: Wide,
) -> Result<Narrow, Error> {
    Narrow::try_from(number).map_err(|_| {
        let message = format_args!("{number} is out of range for {}", type_name::<Narrow>());
        Error::formatted(ThrowCode::INVALID_ARGUMENT, message)
    })
}

impl FromStack for Vec<u8> {
    fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error> {
        let copy = Quota::unlimited().copy(forth.pop_bytes()?)?;
        forth.machine.burn_bytes(copy.len());
        Ok(copy)
    }
}

impl FromStack for String {
    fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error> {
        Self::from_utf8(forth.pop_value()?).map_err(|_| not_utf8())
    }
}

pub(super) fn not_utf8() -> Error {
    Error::new(ThrowCode::TYPE_MISMATCH, "the string is not UTF-8")
}

macro_rules! strings {
    ($($type:ty),*) => {$(
        impl ToStack for $type {
            const STRINGS: usize = 1;

            fn push_to<T>(self, forth: &mut Forth<T>) -> Result<(), Error> {
                forth.machine.burn_bytes(self.len());
                forth.push_bytes(self.as_ref())
            }
        }
    )*};
}

strings!(&str, String, &[u8], Vec<u8>);

impl<O: Any + Send + Sync> FromStack for Arc<O> {
    fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error> {
        let handle = forth.pop()?;
        forth.object(handle)
    }
}

impl<O: Any + Send + Sync> ToStack for Arc<O> {
    fn push_to<T>(self, forth: &mut Forth<T>) -> Result<(), Error> {
        let handle = forth.hold(self)?;
        // Not `Forth::push`, which would leave the handle in the host's care.
        forth
            .settled()
            .and_then(|machine| machine.push(handle))
            .or_else(|error| {
                forth.release(handle)?;
                Err(error)
            })
    }
}

impl<V: FromStack> FromStack for Option<V> {
    fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error> {
        let is_there: bool = forth.pop_value()?;
        is_there.then(|| forth.pop_value()).transpose()
    }
}

impl<V: ToStack> ToStack for Option<V> {
    const STRINGS: usize = V::STRINGS;

    fn push_to<T>(self, forth: &mut Forth<T>) -> Result<(), Error> {
        match self {
            Some(value) => (value, true).push_to(forth),
            None => false.push_to(forth),
        }
    }
}

impl<V: ToStack, E: Into<Box<dyn core::error::Error + Send + Sync>>> ToStack for Result<V, E> {
    const STRINGS: usize = V::STRINGS;

    fn push_to<T>(self, forth: &mut Forth<T>) -> Result<(), Error> {
        self.map_err(Error::host)?.push_to(forth)
    }
}

macro_rules! for_each_arity {
    ($implement:ident) => {
        $implement!();
        $implement!(a: A);
        $implement!(a: A, b: B);
        $implement!(a: A, b: B, c: C);
        $implement!(a: A, b: B, c: C, d: D);
        $implement!(a: A, b: B, c: C, d: D, e: E);
        $implement!(a: A, b: B, c: C, d: D, e: E, f: F);
        $implement!(a: A, b: B, c: C, d: D, e: E, f: F, g: G);
        $implement!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);
    };
}
pub(super) use for_each_arity;

macro_rules! pop_last_first {
    ($forth:ident;) => {};
    ($forth:ident; $first:ident $($rest:ident)*) => {
        pop_last_first!($forth; $($rest)*);
        let $first = $forth.pop_value()?;
    };
}

macro_rules! tuples {
    ($($part:ident: $type:ident),*) => {
        #[allow(unused_variables, reason = "the empty tuple leaves the stacks alone")]
        impl<$($type: FromStack),*> FromStack for ($($type,)*) {
            #[inline]
            fn pop_from<T>(forth: &mut Forth<T>) -> Result<Self, Error> {
                pop_last_first!(forth; $($part)*);
                Ok(($($part,)*))
            }
        }

        #[allow(unused_variables, reason = "the empty tuple leaves the stacks alone")]
        impl<$($type: ToStack),*> ToStack for ($($type,)*) {
            const STRINGS: usize = 0 $(+ $type::STRINGS)*;

            #[inline]
            fn push_to<T>(self, forth: &mut Forth<T>) -> Result<(), Error> {
                const {
                    let fits = Self::STRINGS <= Buffer::STRINGS.len();
                    assert!(fits, "at most four strings can be pushed at once");
                }
                let ($($part,)*) = self;
                $($part.push_to(forth)?;)*
                Ok(())
            }
        }
    };
}

for_each_arity!(tuples);
