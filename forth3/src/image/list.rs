//! Records that borrow from their image. Reading one allocates nothing, so whoever keeps a part can
//! charge for it first.

use alloc::vec::Vec;
use core::marker::PhantomData;

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize, Serializer};

use super::damaged;
use crate::{
    error::{OutOfMemory, Result},
    quota::Quota,
};

/// A string of bytes, after its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Bytes<'a>(pub &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Records of one type, after the number of bytes that they take.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct List<'a, T>(#[serde(borrow)] Bytes<'a>, PhantomData<T>);

impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<'_, T> {}

impl<'a, T: Deserialize<'a>> List<'a, T> {
    /// Whether it has no records.
    pub fn is_empty(self) -> bool {
        self.0.0.is_empty()
    }

    /// Its records, in a vector that `quota` pays for.
    pub(crate) fn to_vec(self, quota: &mut Quota) -> Result<Vec<T>> {
        let mut records = Vec::new();
        quota.reserve_exactly(&mut records, self.iter().count())?;
        for record in self.iter() {
            quota.push(&mut records, record?)?;
        }
        Ok(records)
    }

    /// Its records. One that cannot be read is an error, and the last.
    pub fn iter(self) -> impl Iterator<Item = Result<T>> + Clone {
        let mut rest = self.0.0;
        core::iter::from_fn(move || {
            let bytes = Some(core::mem::take(&mut rest)).filter(|it| !it.is_empty())?;
            let taken = postcard::take_from_bytes(bytes).map_err(|_| damaged("a list"));
            Some(taken.map(|(record, after)| {
                rest = after;
                record
            }))
        })
    }
}

/// Gathers a [`List`]. Running out of memory is an error.
#[derive(Default)]
pub struct ListWriter(Vec<u8>);

impl ListWriter {
    /// One that has these records.
    pub fn of<T: Serialize>(records: impl IntoIterator<Item = T>) -> Result<Self> {
        let mut list = Self::default();
        records.into_iter().try_for_each(|it| list.push(&it))?;
        Ok(list)
    }

    /// Adds a record.
    pub fn push(&mut self, record: &impl Serialize) -> Result {
        append(&mut self.0, record)
    }

    /// What has been added, which must all have been of type `T`.
    pub fn list<T>(&self) -> List<'_, T> {
        List(Bytes(&self.0), PhantomData)
    }
}

/// The bytes of one record.
pub fn encode(record: &impl Serialize) -> Result<Vec<u8>> {
    Ok(ListWriter::of([record])?.0)
}

/// The record that takes all of `bytes`.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((record, [])) => Ok(record),
        _ => Err(damaged("a record")),
    }
}

pub(super) fn append(bytes: &mut Vec<u8>, record: &impl Serialize) -> Result {
    Ok(postcard::serialize_with_flavor(record, Growing(bytes)).or(Err(OutOfMemory))?)
}

struct Growing<'a>(&'a mut Vec<u8>);

impl Flavor for Growing<'_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        let extended = Quota::unlimited().extend(self.0, bytes);
        extended.or(Err(postcard::Error::SerializeBufferFull))
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
