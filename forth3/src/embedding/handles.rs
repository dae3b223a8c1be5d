//! The VM's own bag of holding.

use core::any::Any;

use super::{
    Forth,
    bag::not_a_handle,
    gifts::{self, Gifts, Moment},
};
use crate::{
    Bag, Error, ThrowCode,
    machine::Machine,
    pointer::{self, HostArc as Arc, try_box},
};

pub(super) type Shared = Arc<dyn Any + Send + Sync>;
/// How to hold, find and release an object in a bag that is the host's.
pub(super) type HostBag<T> = (
    fn(&mut T, Shared) -> Result<i32, Error>,
    fn(&T, i32) -> Result<Shared, Error>,
    fn(&mut T, i32) -> Result<(), Error>,
);

pub(super) struct Objects {
    pub(super) gifts: Gifts,
    /// A pointer, so that firmware which makes no handles does not link the function.
    pub(super) settle: fn(&mut Self, &Machine, Moment, gifts::Release),
    pub(super) bag: Bag<Shared>,
    pub(super) count: u32,
}

impl Objects {
    pub(super) fn new() -> Self {
        Self {
            gifts: Gifts::default(),
            settle: gifts::settle,
            bag: Bag::new(),
            count: 0,
        }
    }

    pub(super) fn release(&mut self, handle: i32) -> Result<(), Error> {
        self.bag.remove(handle)?;
        self.count -= 1;
        Ok(())
    }

    pub(super) fn fork(&self) -> Self {
        Self {
            settle: self.settle,
            gifts: Gifts::default(),
            bag: self.bag.clone(),
            count: self.count,
        }
    }
}

#[cfg(target_has_atomic = "ptr")]
fn erased<O: Any + Send + Sync>(object: Arc<O>) -> Shared {
    object
}

#[cfg(target_has_atomic = "ptr")]
fn restored<O: Any + Send + Sync>(object: Shared) -> Option<Arc<O>> {
    object.downcast().ok()
}

/// This `Arc` cannot forget its object's type, so it goes inside one that never knew it.
#[cfg(not(target_has_atomic = "ptr"))]
fn erased<O: Any + Send + Sync>(object: Arc<O>) -> Shared {
    let boxed: alloc::boxed::Box<dyn Any + Send + Sync> = alloc::boxed::Box::new(object);
    boxed.into()
}

#[cfg(not(target_has_atomic = "ptr"))]
fn restored<O: Any + Send + Sync>(object: Shared) -> Option<Arc<O>> {
    object.downcast_ref().cloned()
}

/// Rust objects that a program holds by handles.
impl<T> Forth<T> {
    /// Gives the program a share of an object, and returns the handle. This also happens whenever
    /// an `Arc` is pushed, and popping an `Arc` checks the handle and its object's type.
    ///
    /// A fork inherits the handles, and shares their objects. An object is dropped when the last
    /// handle to it is released, or goes with its VM. A job that fails gives back the handles
    /// that were pushed for it, unless it has stored them, or the host pushed them by number.
    ///
    /// ```
    /// use forth3::{Config, Forth, ThrowCode};
    /// use std::sync::{Arc, Mutex};
    ///
    /// type List = Arc<Mutex<Vec<i32>>>;
    ///
    /// let mut forth = Forth::new((), Config::default())?;
    /// forth.register("list", List::default)?;
    /// forth.register("append", |n: i32, list: List| list.lock().unwrap().push(n))?;
    /// forth.register("discard", Forth::release)?;
    ///
    /// forth.eval("list constant primes  2 primes append  3 primes append")?;
    /// let primes: List = forth.call("primes", ())?;
    /// assert_eq!(*primes.lock().unwrap(), [2, 3]);
    ///
    /// let report = forth.eval("primes discard  5 primes append").unwrap_err();
    /// assert_eq!(report.code(), ThrowCode::INVALID_HANDLE);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn hold<O: Any + Send + Sync>(&mut self, object: Arc<O>) -> Result<i32, Error> {
        let (limit, object) = (self.setup.handles, erased(object));
        let objects = match &mut self.objects {
            Some(objects) => objects,
            none => none.insert(try_box(Objects::new())?),
        };
        if let Some((hold, find, _)) = self.setup.host_bag {
            let handle = hold(&mut self.host, object)?;
            objects
                .gifts
                .note(handle, |old| find(&self.host, old).is_ok());
            return Ok(handle);
        }
        if objects.count >= limit {
            let message = format_args!("a program may hold at most {limit} handles");
            return Err(Error::formatted(ThrowCode::OUT_OF_MEMORY, message));
        }
        objects.count += 1;
        let objects = &mut **objects;
        let handle = objects.bag.insert(object);
        objects.gifts.note(handle, |old| objects.bag.contains(old));
        Ok(handle)
    }

    /// The object that a handle names, which must be an `O`.
    pub fn object<O: Any + Send + Sync>(&self, handle: i32) -> Result<Arc<O>, Error> {
        let object = match (self.setup.host_bag, &self.objects) {
            (Some((_, find, _)), _) => find(self.host(), handle)?,
            (None, Some(objects)) => Arc::clone(objects.bag.get(handle)?),
            (None, None) => return Err(not_a_handle(handle)),
        };
        restored(object).ok_or_else(|| {
            let message = format_args!("{handle} is a handle to another kind of object");
            Error::formatted(ThrowCode::TYPE_MISMATCH, message)
        })
    }

    /// Takes a handle away from the program. It is stale from then on.
    pub fn release(&mut self, handle: i32) -> Result<(), Error> {
        if let Some((.., release)) = self.setup.host_bag {
            return release(self.host_mut(), handle);
        }
        let objects = self.objects.as_mut().ok_or_else(|| not_a_handle(handle))?;
        objects.release(handle)
    }

    /// Has this VM and its forks keep no bag, for a host that has one for objects that are not `Send`.
    #[doc(hidden)]
    pub fn use_host_bag(&mut self, bag: HostBag<T>) {
        pointer::Arc::make_mut(&mut self.setup).host_bag = Some(bag);
    }
}
