//! The kernel objects that a task keeps in its bag of holding.

use alloc::rc::Rc;
use core::{any::Any, fmt};

pub(crate) type Bag = forth3::Bag<Rc<dyn Held>>;

/// Something that a task can hold by a handle. It closes by being dropped, when
/// the last handle to it goes.
pub trait Object: Any {
    /// One lower-case word, for `bag` and for error messages.
    const KIND: &'static str;

    /// A few words on its state, for `bag`.
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// An [`Object`] of any type.
pub(crate) trait Held: Any {
    fn kind(&self) -> &'static str;
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl<T: Object> Held for T {
    fn kind(&self) -> &'static str {
        T::KIND
    }

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Object::describe(self, f)
    }
}
