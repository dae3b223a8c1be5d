//! The kernel objects that a task keeps in its bag of holding.

use alloc::{rc::Rc, sync::Arc};
use core::{any::Any, fmt};

use super::Vm;

pub(crate) type Bag = forth3::Bag<Rc<dyn Held>>;

/// The kind of what stands for an object that could not be frozen.
pub(super) const LOST: &str = "lost";

/// Something that a task can hold by a handle. It closes by being dropped, when
/// the last handle to it goes.
///
/// ```
/// use holdall_kernel::{Object, Session, tty::{self, Mode, Size}};
/// use std::{fmt, rc::Rc};
///
/// struct Die(u8);
///
/// impl Object for Die {
///     const KIND: &'static str = "die";
///
///     fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
///         write!(f, "{} sides", self.0)
///     }
/// }
///
/// # let machine = holdall_kernel::testing::Machine::new();
/// # let kernel = machine.kernel();
/// let (console, _terminal) = tty::pair(Mode::Plain, Size::default());
/// let mut session = Session::new(kernel, console)?;
/// let task = session.task_mut();
///
/// let handle = task.hold(Rc::new(Die(6)))?;
/// assert_eq!(task.object::<Die>(handle)?.0, 6);
/// task.release::<Die>(handle)?;
/// assert!(task.object::<Die>(handle).is_err());
/// # Ok::<(), holdall_kernel::forth3::Error>(())
/// ```
pub trait Object: Any {
    /// One lower-case word, for `bag` and for error messages.
    const KIND: &'static str;

    /// A few words on its state, for `bag`.
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// What a word has given to the VM, by pushing an `Arc`.
struct Shared(Arc<dyn Any + Send + Sync>);

impl Object for Shared {
    const KIND: &'static str = "value";

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("held for a Rust word")
    }
}

/// Has the VM put those in its task's bag too, so that no two handles are alike.
pub(super) fn share_bag(vm: &mut Vm) {
    vm.use_host_bag((
        |task, object| task.hold(Rc::new(Shared(object))),
        |task, handle| Ok(Arc::clone(&task.object::<Shared>(handle)?.0)),
        |task, handle| task.release::<Shared>(handle).map(drop),
    ));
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
