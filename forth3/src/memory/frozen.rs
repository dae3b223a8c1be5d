//! An address space in an image, and back.

use alloc::vec::Vec;
use core::ops::Range;

use super::{
    Annex, BUFFER_LIMIT, BlockBuffer, Buffers, DATA_END, DATA_START, HEAP_FLOOR, Memory, ORIGIN,
    SCRATCH, heap::Heap,
};
use crate::{
    error::Result,
    image::{Bytes, List, ListWriter, Memo, damaged, ensure, records},
    quota::{Charged, Quota, Shared},
};

/// A shorter run of zeros is not worth leaving out.
const GRAIN: usize = 16;
const SUBSTITUTION_LIMIT: usize = 4096;
const BLOCK_BUFFERS: usize = 8;

/// How many zeros come first. A task may have many megabytes of them, so it goes by words.
fn leading_zeros(bytes: &[u8]) -> usize {
    let (head, blocks, _) = bytemuck::pod_align_to::<u8, [usize; 4]>(bytes);
    let is_blank = |block: &&[usize; 4]| block.iter().fold(0, |all, word| all | word) == 0;
    let passed = match head.iter().position(|&byte| byte != 0) {
        Some(at) => at,
        None => head.len() + size_of::<[usize; 4]>() * blocks.iter().take_while(is_blank).count(),
    };
    passed
        + bytes[passed..]
            .iter()
            .take_while(|&&byte| byte == 0)
            .count()
}

/// The runs of grains that are not all zeros.
fn filled(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    core::iter::from_fn(move || {
        let first = end + leading_zeros(&bytes[end..]);
        let start = (first < bytes.len()).then_some(first - first % GRAIN)?;
        let grains = bytes[start..]
            .chunks(GRAIN)
            .take_while(|grain| grain.iter().any(|&byte| byte != 0));
        end = bytes.len().min(start + GRAIN * grains.count());
        Some(start..end)
    })
}

fn runs_of(bytes: &[u8]) -> Result<ListWriter> {
    let mut end = 0;
    ListWriter::of(filled(bytes).map(|run| {
        let zeros = run.start - core::mem::replace(&mut end, run.end);
        (zeros as u32, Bytes(&bytes[run]))
    }))
}

fn sparse<'a>(bytes: &[u8], runs: &'a ListWriter) -> records::Sparse<'a> {
    let (len, runs) = (bytes.len() as u32, runs.list());
    records::Sparse { len, runs }
}

/// Its bytes, with room for at least `capacity`.
fn expand(sparse: &records::Sparse, capacity: u32, quota: &mut Quota) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    quota.reserve_exactly(&mut bytes, capacity.max(sparse.len) as usize)?;
    for run in sparse.runs.iter() {
        let (zeros, Bytes(run)) = run?;
        let start = bytes.len().saturating_add(zeros as usize);
        ensure(
            start.saturating_add(run.len()) <= sparse.len as usize,
            "memory",
        )?;
        quota.pad(&mut bytes, start, 0)?;
        quota.extend(&mut bytes, run)?;
    }
    quota.pad(&mut bytes, sparse.len as usize, 0)?;
    Ok(bytes)
}

/// The sets of buffers that have been written. Forks share theirs, and so does their image.
#[derive(Default)]
pub(crate) struct FrozenBuffers {
    pub(crate) written: ListWriter,
    /// Holding them keeps their addresses from being used again.
    held: Vec<Shared<Buffers>>,
    places: Memo<u32>,
}

impl FrozenBuffers {
    fn place_of(&mut self, buffers: &Shared<Buffers>) -> Result<u32> {
        let address = core::ptr::from_ref::<Buffers>(buffers).addr();
        let write = || {
            let mut set = ListWriter::default();
            let used = buffers.0.iter().rposition(|buffer| !buffer.is_empty());
            for buffer in &buffers.0[..used.map_or(0, |last| last + 1)] {
                set.push(&sparse(buffer, &runs_of(buffer)?))?;
            }
            self.written.push(&set.list::<records::Sparse>())?;
            Quota::unlimited().push(&mut self.held, buffers.fork())?;
            Ok(self.held.len() as u32 - 1)
        };
        self.places.get_or((address, 0), write).copied()
    }
}

pub(crate) struct ThawedBuffers(Vec<Shared<Buffers>>);

impl ThawedBuffers {
    pub(crate) fn read(sets: List<List<records::Sparse>>, quota: &mut Quota) -> Result<Self> {
        let mut thawed = Vec::new();
        for set in sets.iter() {
            let mut buffers = Buffers::default();
            let mut places = buffers.0.iter_mut();
            for buffer in set?.iter() {
                let buffer = buffer?;
                let place = places.next().filter(|_| buffer.len <= BUFFER_LIMIT);
                *place.ok_or_else(|| damaged("a buffer"))? = expand(&buffer, 0, quota)?;
            }
            quota.charge(size_of::<Buffers>())?;
            quota.push(&mut thawed, Shared::new(buffers)?)?;
        }
        Ok(Self(thawed))
    }
}

/// The lists of a [`records::Memory`].
pub(crate) struct FrozenMemory<'a> {
    memory: &'a Memory,
    runs: ListWriter,
    buffers: u32,
    annex: Option<(&'a Annex, [ListWriter; 4])>,
}

impl FrozenMemory<'_> {
    pub(crate) fn record(&self) -> records::Memory<'_> {
        let (memory, annex) = (self.memory, self.annex.as_ref());
        let annex = annex.map(
            |(annex, [heap, reuse, substitutions, blocks])| records::Annex {
                heap: heap.list(),
                reuse: reuse.list(),
                given_back: annex.given_back as u32,
                substitutions: substitutions.list(),
                block_buffers: blocks.list(),
                unread: Bytes(&annex.unread),
            },
        );
        records::Memory {
            below_origin: ORIGIN - memory.start,
            bytes: sparse(&memory.bytes, &self.runs),
            here: memory.here,
            buffers: (self.buffers, memory.buffers.is_written()),
            annex,
        }
    }
}

impl Annex {
    fn lists(&self) -> Result<[ListWriter; 4]> {
        let (substitutions, blocks) = (self.substitutions.iter(), self.block_buffers.iter());
        Ok([
            ListWriter::of(self.heap.frozen_pages())?,
            self.heap.order_of_reuse()?,
            ListWriter::of(substitutions.map(|[name, text]| [Bytes(name), Bytes(text)]))?,
            ListWriter::of(blocks.map(|it| (it.place, it.block, it.updated)))?,
        ])
    }

    fn thaw(record: &records::Annex, heap_bytes: u32, quota: &mut Quota) -> Result<Self> {
        let mut annex = Self {
            heap: Heap::thaw(record, heap_bytes, quota)?,
            given_back: record.given_back.min(ORIGIN) as usize,
            unread: quota.copy(record.unread.0)?,
            ..Self::default()
        };
        for substitution in record.substitutions.iter() {
            let [Bytes(name), Bytes(text)] = substitution?;
            ensure(
                annex.substitutions.len() < SUBSTITUTION_LIMIT,
                "a substitution",
            )?;
            annex.substitution_bytes += name.len() + text.len();
            let copy = [quota.copy(name)?, quota.copy(text)?];
            quota.push(&mut annex.substitutions, copy)?;
        }
        for buffer in record.block_buffers.iter() {
            let (place, block, updated) = buffer?;
            let highest = annex.block_buffers.len().max(place.into());
            ensure(highest < BLOCK_BUFFERS, "a block buffer")?;
            quota.push(
                &mut annex.block_buffers,
                BlockBuffer {
                    place,
                    block,
                    updated,
                },
            )?;
        }
        Ok(annex)
    }
}

impl Memory {
    /// Whether a word has left a job half done, in a form that no image has.
    pub(crate) fn has_paused_work(&self) -> bool {
        self.annex()
            .is_some_and(|it| it.paused.is_some() || it.next_bytes.capacity() > 0)
    }

    /// Whether `here` could be this.
    pub(crate) fn is_in_data_space(here: u32) -> bool {
        (DATA_START..=DATA_END).contains(&here)
    }

    /// All the parts that could hold a cell other than zero.
    pub(crate) fn filled_parts(&self) -> impl Iterator<Item = &[u8]> {
        let around =
            |run: Range<usize>| run.start.saturating_sub(3)..self.bytes.len().min(run.end + 3);
        filled(&self.bytes).map(move |run| &self.bytes[around(run)])
    }

    pub(crate) fn freeze(&self, buffers: &mut FrozenBuffers) -> Result<FrozenMemory<'_>> {
        let annex = self
            .annex()
            .map(|annex| annex.lists().map(|lists| (annex, lists)));
        Ok(FrozenMemory {
            memory: self,
            runs: runs_of(&self.bytes)?,
            buffers: buffers.place_of(&self.buffers)?,
            annex: annex.transpose()?,
        })
    }

    pub(crate) fn thaw(
        record: &records::Memory,
        buffers: &ThawedBuffers,
        quota: &mut Quota,
    ) -> Result<Self> {
        let (below, here) = (record.below_origin, record.here);
        let is_placed = below <= ORIGIN - HEAP_FLOOR && below.is_multiple_of(8);
        ensure(is_placed && Self::is_in_data_space(here), "memory")?;
        let start = ORIGIN - below;
        let lens = DATA_START - start..=DATA_END + SCRATCH - start;
        ensure(lens.contains(&record.bytes.len), "memory")?;
        let (set, is_written) = record.buffers;
        let set = buffers
            .0
            .get(set as usize)
            .ok_or_else(|| damaged("a buffer"))?;
        quota.charge(usize::from(is_written) * Buffers::footprint(set))?;
        let bytes = expand(&record.bytes, here - start, quota)?;
        let annex = record.annex.as_ref();
        let annex =
            annex.map(|it| Ok::<_, crate::Error>(Annex::thaw(it, below, quota)?.boxed(quota)?));
        Ok(Self {
            bytes,
            start,
            here,
            buffers: set.held_as(is_written),
            annex: annex.transpose()?,
        })
    }
}
