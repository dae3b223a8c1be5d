//! What has been learnt about the disk, kept within a number of bytes.

use alloc::collections::BTreeMap;
use core::ops::Range;

use crate::rt::make_sure_of;

/// What the map spends on an item besides the item itself.
const OVERHEAD: usize = 32;

pub(super) trait Footprint {
    /// The heap that it owns.
    fn footprint(&self) -> usize;
}

/// Anything here may be dropped at any time, and is then learnt again.
pub(super) struct Cache<K, V> {
    items: BTreeMap<K, V>,
    used: usize,
    limit: usize,
    /// Items go in the order of their keys, from this one on. Dropping the oldest would make
    /// every read a miss, in repeated passes over something that does not quite fit.
    hand: K,
}

impl<K: Copy + Default + Ord, V: Footprint> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self {
            items: BTreeMap::new(),
            used: 0,
            limit: 0,
            hand: K::default(),
        }
    }

    /// The most heap that one item may own.
    pub(super) fn largest(&self) -> usize {
        self.limit.saturating_sub(Self::cost(0))
    }

    pub(super) fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        self.make_room(0);
    }

    pub(super) fn get(&self, key: K) -> Option<&V> {
        self.items.get(&key)
    }

    /// For a change that keeps the item's footprint.
    pub(super) fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.items.get_mut(&key)
    }

    pub(super) fn range_mut(&mut self, keys: Range<K>) -> impl Iterator<Item = (&K, &mut V)> {
        self.items.range_mut(keys)
    }

    pub(super) fn take(&mut self, key: K) -> Option<V> {
        let item = self.items.remove(&key)?;
        self.used -= Self::cost(item.footprint());
        Some(item)
    }

    /// Keeps `item`, if there is memory for it.
    pub(super) fn put(&mut self, key: K, item: V) {
        self.take(key);
        let cost = Self::cost(item.footprint());
        // The map's own small nodes cannot be refused.
        if cost <= self.limit && make_sure_of(0).is_ok() {
            self.make_room(cost);
            self.used += cost;
            self.items.insert(key, item);
        }
    }

    fn make_room(&mut self, bytes: usize) {
        while self.used + bytes > self.limit {
            let mut keys = self.items.range(self.hand..).chain(&self.items);
            let Some((&key, _)) = keys.next() else { return };
            self.hand = keys.next().map_or(key, |(&next, _)| next);
            self.take(key);
        }
    }

    /// The map's nodes may be half empty.
    fn cost(footprint: usize) -> usize {
        footprint + 2 * size_of::<(K, V)>() + OVERHEAD
    }
}
