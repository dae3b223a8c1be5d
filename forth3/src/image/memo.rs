//! What has been worked out or written already, so that nothing shared is done twice.

use hashbrown::HashTable;

use crate::error::{OutOfMemory, Result};

/// A table whose growth can fail. A key is the address or the index of something, and a place in it.
pub struct Memo<V>(HashTable<(Key, V)>);

type Key = (usize, u32);

fn hash((thing, place): Key) -> u64 {
    let mixed = (thing as u64 ^ u64::from(place) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 32
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<V> Memo<V> {
    /// What has been put under a key.
    pub fn get(&self, key: Key) -> Option<&V> {
        Some(&self.0.find(hash(key), |entry| entry.0 == key)?.1)
    }

    /// The same, which `make` gives the first time.
    pub fn get_or(&mut self, key: Key, make: impl FnOnce() -> Result<V>) -> Result<&V> {
        if self.get(key).is_none() {
            let (value, hasher) = (make()?, |entry: &(Key, V)| hash(entry.0));
            self.0.try_reserve(1, hasher).or(Err(OutOfMemory))?;
            self.0.insert_unique(hash(key), (key, value), hasher);
        }
        Ok(self.get(key).ok_or(OutOfMemory)?)
    }
}
