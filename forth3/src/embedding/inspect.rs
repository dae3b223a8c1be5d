//! What a script has defined, and its variables, as its host sees them.

use super::{Forth, seal::Seal};
use crate::{
    Error, ThrowCode, Xt,
    dictionary::{Dictionary, Role, Shape, WordId},
};

/// A word that a program has defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Definition<'a> {
    /// As it was written.
    pub name: &'a str,
    /// What made it.
    pub kind: DefinitionKind,
    /// Its token, for [`Forth::call`].
    pub xt: Xt,
}

/// What made a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DefinitionKind {
    /// `:`
    Colon,
    /// `variable`, `2variable` or `fvariable`
    Variable,
    /// `value`, `2value` or `fvalue`
    Value,
    /// `constant`, `2constant` or `fconstant`
    Constant,
    /// Any other defining word, such as `create` or `defer`
    Other,
}

/// What a variable holds: `i32`, `u32` or `bool` for a cell, `i64` or `u64` for a double cell, and
/// `f64` for a float.
///
/// Other crates cannot implement this.
pub trait Scalar: Sized {
    #[doc(hidden)]
    const LAYOUT: Layout;
    #[doc(hidden)]
    fn from_bits(bits: u64, _: Seal) -> Self;
    #[doc(hidden)]
    fn to_bits(self, _: Seal) -> u64;
}

pub struct Layout(Shape);

/// The bits are those of memory, where a double has its high cell first.
macro_rules! scalars {
    ($bits:ident, $value:ident: $($type:ty as $shape:ident => $from:expr, $to:expr;)*) => {$(
        impl Scalar for $type {
            const LAYOUT: Layout = Layout(Shape::$shape);

            fn from_bits($bits: u64, _: Seal) -> Self {
                $from
            }

            fn to_bits(self, _: Seal) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

scalars! { bits, value:
    i32 as Cell => bits as i32, value as u64;
    u32 as Cell => bits as u32, value.into();
    bool as Cell => bits as u32 != 0, -i64::from(value) as u64;
    i64 as Double => bits.rotate_left(32) as i64, (value as u64).rotate_left(32);
    u64 as Double => bits.rotate_left(32), value.rotate_left(32);
    f64 as Float => f64::from_bits(bits), value.to_bits();
}

impl Shape {
    fn size(self) -> usize {
        if self == Self::Cell { 4 } else { 8 }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Cell => "a cell",
            Self::Double => "a double cell",
            Self::Float => "a float",
        }
    }
}

/// Where a word's quantity is.
enum Home {
    Code(i32),
    Text(u32),
    Memory(u32),
}

/// Looking into a script.
impl<T> Forth<T> {
    /// The words that programs have defined in this VM, oldest first. A fork leaves out those that
    /// it inherited, and a word that has been redefined gives way to the new one.
    ///
    /// ```
    /// use forth3::{Config, DefinitionKind, Forth};
    ///
    /// let mut prepared = Forth::new((), Config::strict())?;
    /// prepared.eval(": percent 100 */ ;")?;
    ///
    /// let mut tenant = prepared.fork(())?;
    /// tenant.eval("20 value rate  : tax rate percent ;")?;
    /// let defined = Vec::from_iter(tenant.definitions().map(|word| (word.name, word.kind)));
    /// assert_eq!(defined, [("rate", DefinitionKind::Value), ("tax", DefinitionKind::Colon)]);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        let dictionary = &self.machine.dictionary;
        let own = dictionary.ids().skip(dictionary.first_own_word() as usize);
        own.filter_map(|id| {
            let (word, name) = (dictionary.word(id), dictionary.name(id));
            let kind = match word.role {
                Role::Builtin | Role::Host(_) | Role::Async(_) => return None,
                _ if dictionary.find(name, word.list, &mut 0) != Some(id) => return None,
                Role::Colon => DefinitionKind::Colon,
                Role::Created { shape: Some(_), .. } => DefinitionKind::Variable,
                Role::Value { .. } => DefinitionKind::Value,
                Role::Constant(_) | Role::WideConstant { .. } => DefinitionKind::Constant,
                _ => DefinitionKind::Other,
            };
            let (name, xt) = (str::from_utf8(name).ok()?, dictionary.xt(id));
            Some(Definition { name, kind, xt })
        })
    }

    /// What a variable, a value or a constant holds. No Forth code is run, whatever the name means.
    ///
    /// ```
    /// let mut forth = forth3::Forth::new((), forth3::Config::strict())?;
    /// forth.eval("variable hits  1e fvalue gain  : hit 1 hits +! ;")?;
    ///
    /// forth.set_variable("hits", 41)?;
    /// forth.call::<()>("hit", ())?;
    /// assert_eq!(forth.variable::<i32>("hits")?, 42);
    /// assert_eq!(forth.variable::<f64>("gain")?, 1.0);
    ///
    /// let error = forth.set_variable("gain", 2).unwrap_err();
    /// assert_eq!(error.to_string(), "gain holds a float, not a cell");
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn variable<V: Scalar>(&mut self, name: &str) -> Result<V, Error> {
        let bits = match self.home_of(name, V::LAYOUT.0)? {
            Home::Code(cell) => cell as u64,
            Home::Text(address) | Home::Memory(address) => {
                let bytes = self.bytes(address as i32, V::LAYOUT.0.size() as i32)?;
                bytes
                    .iter()
                    .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
        };
        Ok(V::from_bits(bits, Seal))
    }

    /// Changes a variable or a value.
    pub fn set_variable<V: Scalar>(&mut self, name: &str, value: V) -> Result<(), Error> {
        let Home::Memory(address) = self.home_of(name, V::LAYOUT.0)? else {
            let name = name.as_bytes();
            return Err(Error::naming(
                ThrowCode::READ_ONLY,
                "a constant cannot change: ",
                name,
            ));
        };
        let bytes = value.to_bits(Seal).to_le_bytes();
        self.machine.store(address, &bytes[..V::LAYOUT.0.size()])
    }

    fn home_of(&self, name: &str, wanted: Shape) -> Result<Home, Error> {
        let (dictionary, word) = (&self.machine.dictionary, self.named(name)?);
        let (home, shape) = match dictionary.word(word).role {
            Role::Constant(cell) => (Home::Code(cell), Shape::Cell),
            Role::WideConstant { at, shape } => (Home::Text(at), shape),
            Role::Value { body, shape } => (Home::Memory(body), shape),
            Role::Created {
                body,
                shape: Some(shape),
            } => (Home::Memory(body), shape),
            // `create total 0 ,` is as good as a variable, if there is room.
            Role::Created { body, .. } if body + wanted.size() as u32 <= self.end_of_body(word) => {
                (Home::Memory(body), wanted)
            }
            _ => {
                let name = name.as_bytes();
                return Err(Error::naming(
                    ThrowCode::INVALID_NAME,
                    "not a variable: ",
                    name,
                ));
            }
        };
        if shape != wanted {
            let (name, held, wanted) = (dictionary.shown_name(word), shape.noun(), wanted.noun());
            let message = format_args!("{name} holds {held}, not {wanted}");
            return Err(Error::formatted(ThrowCode::TYPE_MISMATCH, message));
        }
        Ok(home)
    }

    /// Where the data of the next word that has any starts.
    fn end_of_body(&self, word: WordId) -> u32 {
        let dictionary = &self.machine.dictionary;
        let next = dictionary
            .newer_than(word)
            .find_map(|id| match dictionary.word(id).role {
                Role::Created { body, .. } | Role::Value { body, .. } | Role::Deferred { body } => {
                    Some(body)
                }
                _ => None,
            });
        next.unwrap_or(self.machine.memory.here())
    }

    pub(super) fn named(&self, name: &str) -> Result<WordId, Error> {
        let unknown = || Dictionary::unknown(name.as_bytes());
        self.machine.find(name.as_bytes()).ok_or_else(unknown)
    }
}
