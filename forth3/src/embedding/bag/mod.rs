//! The bag of holding: Rust objects that a program can name but not forge.
//!
//! A fork inherits its parent's handles, and a parent may hold one for each of 100,000 forks. So
//! the bag is a persistent radix tree: a copy shares it all, and a change copies only the path to
//! the changed handle. The tree is never more than 31 nodes deep.

use core::{fmt, sync::atomic::Ordering::Relaxed};

use crate::{
    Error, ThrowCode,
    pointer::{AtomicI32, HostArc as Arc},
};

#[cfg(feature = "freeze")]
mod frozen;

/// Small numbers are never handles, so a slip on the stack throws.
const FIRST_HANDLE: i32 = 0x1_0001;

#[derive(Clone)]
enum Node<V> {
    Leaf {
        handle: i32,
        object: V,
    },
    /// The handles below agree with `sample` above `bit`, and are split by it.
    Branch {
        sample: i32,
        bit: u8,
        halves: [Arc<Self>; 2],
    },
}

fn half_for(handle: i32, bit: u8) -> usize {
    usize::from((handle >> bit) & 1 == 1)
}

impl<V> Node<V> {
    fn first_after(&self, after: i32) -> Option<(i32, &V)> {
        match self {
            Self::Leaf { handle, object } => (*handle > after).then_some((*handle, object)),
            Self::Branch { sample, bit, .. } if sample >> (bit + 1) < after >> (bit + 1) => None,
            Self::Branch { halves, .. } => halves.iter().find_map(|half| half.first_after(after)),
        }
    }
}

impl<V: Clone> Node<V> {
    /// Adds a handle that is not in the tree.
    fn insert(node: &mut Arc<Self>, handle: i32, object: V) {
        let (sample, spanned_bits) = match **node {
            Self::Leaf { handle, .. } => (handle, 0),
            Self::Branch { sample, bit, .. } => (sample, bit + 1),
        };
        let difference = sample ^ handle;
        if difference >> spanned_bits != 0 {
            let bit = difference.ilog2() as u8;
            let mut halves = [Arc::clone(node), Arc::new(Self::Leaf { handle, object })];
            halves.swap(1, half_for(handle, bit));
            *node = Arc::new(Self::Branch {
                sample,
                bit,
                halves,
            });
        } else if let Self::Branch { bit, halves, .. } = Arc::make_mut(node) {
            Self::insert(&mut halves[half_for(handle, *bit)], handle, object);
        }
    }

    /// Takes out a handle that is in the tree, and says if the tree is then empty.
    fn remove(node: &mut Arc<Self>, handle: i32) -> bool {
        if matches!(**node, Self::Leaf { .. }) {
            return true;
        }
        if let Self::Branch { bit, halves, .. } = Arc::make_mut(node) {
            let half = half_for(handle, *bit);
            if Self::remove(&mut halves[half], handle) {
                *node = Arc::clone(&halves[1 - half]);
            }
        }
        false
    }
}

/// Objects named by handles: positive cells that are checked on each use.
///
/// Cloning a bag takes constant time, and clones at most one object. The clone has the same handles, and
/// neither bag sees the other's later changes. A bag and all its clones number their handles from
/// one count, which serves as a generation: a handle that is stale, or another clone's, is refused
/// until 2³¹ more have been given out.
///
/// Every [`Forth`](crate::Forth) has a bag, for the `Arc`s that cross its stack. Keep
/// one in the host context for objects that are not `Send` and `Sync`.
///
/// ```
/// let mut bag = forth3::Bag::new();
/// let sword = bag.insert("sword");
/// let inherited = bag.clone();
///
/// assert_eq!(bag.remove(sword)?, "sword");
/// assert!(bag.get(sword).is_err());
/// assert_eq!(*inherited.get(sword)?, "sword");
/// # Ok::<(), forth3::Error>(())
/// ```
#[derive(Clone)]
pub struct Bag<V> {
    root: Option<Arc<Node<V>>>,
    /// Kept out of the tree, since most handles are released before the next is made.
    newest: Option<(i32, V)>,
    next_handle: Arc<AtomicI32>,
}

impl<V> Bag<V> {
    /// An empty bag.
    pub fn new() -> Self {
        Self::numbered_from(FIRST_HANDLE)
    }

    /// Lets a test cross the wrap of the count.
    #[doc(hidden)]
    pub fn numbered_from(first: i32) -> Self {
        Self {
            root: None,
            newest: None,
            next_handle: Arc::new(AtomicI32::new(first.max(FIRST_HANDLE))),
        }
    }

    fn newest(&self) -> Option<(i32, &V)> {
        let (handle, object) = self.newest.as_ref()?;
        Some((*handle, object))
    }

    fn find(&self, wanted: i32) -> Option<&V> {
        if let Some((_, object)) = self.newest().filter(|&(handle, _)| handle == wanted) {
            return Some(object);
        }
        let mut node = self.root.as_deref()?;
        loop {
            match node {
                Node::Leaf { handle, object } => return (*handle == wanted).then_some(object),
                Node::Branch { bit, halves, .. } => node = &halves[half_for(wanted, *bit)],
            }
        }
    }

    pub(crate) fn contains(&self, handle: i32) -> bool {
        self.find(handle).is_some()
    }

    /// The object that a handle names.
    #[inline]
    pub fn get(&self, handle: i32) -> Result<&V, Error> {
        self.find(handle).ok_or_else(|| not_a_handle(handle))
    }

    /// Every handle with its object, in the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = (i32, &V)> {
        let after = |previous| {
            let older = self
                .root
                .as_ref()
                .and_then(|root| root.first_after(previous));
            let newest = self.newest().filter(|&(handle, _)| handle > previous);
            older
                .into_iter()
                .chain(newest)
                .min_by_key(|&(handle, _)| handle)
        };
        core::iter::successors(after(0), move |&(handle, _)| after(handle))
    }
}

/// Objects are shared between clones, so `V` is usually an `Rc` or an `Arc`.
impl<V: Clone> Bag<V> {
    /// Adds an object and gives its handle. The host decides how many a program may add.
    pub fn insert(&mut self, object: V) -> i32 {
        let following = |handle: i32| handle.checked_add(1).unwrap_or(FIRST_HANDLE);
        let handle = loop {
            let next = |handle| Some(following(handle));
            let (Ok(handle) | Err(handle)) = self.next_handle.fetch_update(Relaxed, Relaxed, next);
            if !self.contains(handle) {
                break handle;
            }
        };
        self.put(handle, object);
        handle
    }

    #[inline]
    fn put(&mut self, handle: i32, object: V) {
        if let Some((handle, object)) = self.newest.replace((handle, object)) {
            match &mut self.root {
                Some(root) => Node::insert(root, handle, object),
                None => self.root = Some(Arc::new(Node::Leaf { handle, object })),
            }
        }
    }

    /// Takes an object out. Its handle is stale from then on.
    pub fn remove(&mut self, handle: i32) -> Result<V, Error> {
        if let Some((_, object)) = self.newest.take_if(|(newest, _)| *newest == handle) {
            return Ok(object);
        }
        let object = self.get(handle)?.clone();
        self.root.take_if(|root| Node::remove(root, handle));
        Ok(object)
    }
}

#[cold]
pub(crate) fn not_a_handle(handle: i32) -> Error {
    let message = format_args!("{handle} is not a handle in the bag");
    Error::formatted(ThrowCode::INVALID_HANDLE, message)
}

impl<V> Default for Bag<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: fmt::Debug> fmt::Debug for Bag<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
