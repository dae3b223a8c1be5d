//! DRAM, and what the C906's caches could be hiding about it.
//!
//! There is one copy of the data. Beside it, sets of bytes record where the core, instruction
//! fetch and DMA could disagree in the worst case: a cache that never evicts a line and that
//! prefetches whatever a device is about to overwrite. Using such a byte is a misuse.

mod byte_set;

use std::ops::Range;

use crate::stop::{Checked, misuse};
use byte_set::{ByteSet, LINE, Part, zeroed};

pub(crate) const BASE: u64 = 0x4000_0000;
pub(crate) const SIZE: usize = 512 << 20;

/// How far past the image DRAM holds rubbish. Beyond, zeros spare the host's memory.
const RUBBISH: usize = 4 << 20;

const DATA_CACHE_SIZE: usize = 32 << 10;

/// The lines that a cache operation acts on.
#[derive(Clone, Copy)]
pub(crate) enum Lines {
    All,
    Holding(u64),
}

pub(crate) struct Memory {
    bytes: Box<[u8; SIZE]>,
    data_cache_on: bool,
    /// Stored and not cleaned since. No such byte is in `code` or `unreadable`, and all but a
    /// loader's are in `unfenced`, so storing to one again needs no bookkeeping.
    dirty: ByteSet,
    /// Cleaned, but not yet waited for with `sync`.
    in_flight: ByteSet,
    /// Loads must take the slow path: stale, discarded or protected.
    unreadable: ByteSet,
    /// The part of `unreadable` that was discarded while dirty.
    discarded: ByteSet,
    /// Changed since instruction fetch last caught up.
    unfenced: ByteSet,
    /// Held in the core's decoded blocks.
    code: ByteSet,
    code_changed: bool,
    /// The regions under a locked PMP entry.
    protected: Vec<Range<usize>>,
}

/// Where `len` bytes at `address` lie in DRAM, if they do.
pub(crate) fn locate(address: u64, len: usize) -> Option<Range<usize>> {
    let start = usize::try_from(address.checked_sub(BASE)?).ok()?;
    let end = start.checked_add(len)?;
    (end <= SIZE).then_some(start..end)
}

fn address_of(offset: usize) -> u64 {
    BASE + offset as u64
}

/// The offset of an aligned access to DRAM, found with one test.
#[inline(always)]
fn aligned<const N: usize>(address: u64) -> Option<usize> {
    let offset = address.wrapping_sub(BASE);
    (offset & !(SIZE - N) as u64 == 0).then_some(offset as usize & (SIZE - N))
}

fn little_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

impl Memory {
    /// DRAM as a loader leaves it. The image must fit.
    pub(crate) fn new(image: &[u8]) -> Self {
        let mut bytes = zeroed::<u8, SIZE>();
        bytes[..(image.len() + RUBBISH).min(SIZE)].fill(0xA5);
        bytes[..image.len()].copy_from_slice(image);
        Self {
            bytes,
            data_cache_on: false,
            dirty: ByteSet::new(),
            in_flight: ByteSet::new(),
            unreadable: ByteSet::new(),
            discarded: ByteSet::new(),
            unfenced: ByteSet::new(),
            code: ByteSet::new(),
            code_changed: false,
            protected: Vec::new(),
        }
    }

    /// A loader puts `bytes` at `offset`, if they fit, and jumps without cleaning the D-cache. So
    /// that may hold the only copy of them, and of what it loaded just before them.
    pub(crate) fn leave_dirty(&mut self, offset: usize, bytes: &[u8]) {
        let end = offset + bytes.len();
        if let Some(place) = self.bytes.get_mut(offset..end) {
            place.copy_from_slice(bytes);
            let cached = end.saturating_sub(DATA_CACHE_SIZE)..end;
            Part::split(cached).for_each(|part| self.dirty.insert(part));
        }
    }

    pub(crate) fn peek(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[range]
    }

    /// A load in the common case. `None` sends the core to [`Self::load`] or to a device.
    #[inline(always)]
    pub(crate) fn quick_load<const N: usize>(&self, address: u64) -> Option<u64> {
        let offset = aligned::<N>(address)?;
        let readable = !self.unreadable.meets(Part::at(offset, N));
        readable.then(|| little_endian(&self.bytes[offset..offset + N]))
    }

    /// A store in the common case. `None` sends the core to [`Self::store`] or to a device.
    #[inline(always)]
    pub(crate) fn quick_store<const N: usize>(&mut self, address: u64, value: u64) -> Option<()> {
        let offset = aligned::<N>(address)?;
        let part = Part::at(offset, N);
        if self.dirty.among(part).mask != part.mask {
            self.first_store(part)?;
        }
        self.bytes[offset..offset + N].copy_from_slice(&value.to_le_bytes()[..N]);
        Some(())
    }

    #[cold]
    fn first_store(&mut self, part: Part) -> Option<()> {
        if self.code.meets(part) || self.unreadable.meets(part) {
            return None;
        }
        self.dirty.insert(part);
        self.unfenced.insert(part);
        Some(())
    }

    pub(crate) fn load(&self, range: Range<usize>) -> Checked<u64> {
        let doubtful = self.unreadable.first_in(range.clone());
        if let Some(offset) = doubtful.filter(|&offset| !self.is_protected(offset)) {
            let address = address_of(offset);
            if self.discarded.meets(Part::at(offset, 1)) {
                misuse!(
                    DataCache,
                    "the core read {address:#x}, whose last store was lost: its cache line was \
                     discarded without being cleaned"
                );
            }
            misuse!(
                DataCache,
                "the core read {address:#x}, which DMA wrote, without discarding its cache line \
                 after the transfer"
            );
        }
        Ok(little_endian(&self.bytes[range]))
    }

    pub(crate) fn store(&mut self, range: Range<usize>, value: u64) {
        self.overwrite(range.clone(), &value.to_le_bytes()[..range.len()]);
        if !self.is_protected(range.start) {
            Part::split(range).for_each(|part| self.dirty.insert(part));
        }
    }

    fn overwrite(&mut self, range: Range<usize>, bytes: &[u8]) {
        let protected = self.is_protected(range.start);
        for part in Part::split(range.clone()) {
            self.code_changed |= self.code.meets(part);
            self.unfenced.insert(part);
            self.discarded.take(part);
            if !protected {
                self.unreadable.take(part);
            }
        }
        self.bytes[range].copy_from_slice(bytes);
    }

    /// Sends every later access to these addresses down the slow path, where PMP is checked.
    pub(crate) fn protect(&mut self, addresses: Range<u64>) {
        let offset = |address: u64| address.saturating_sub(BASE).min(SIZE as u64) as usize;
        let range = offset(addresses.start)..offset(addresses.end);
        if !self.protected.contains(&range) {
            for part in Part::split(range.clone()) {
                self.dirty.take(part);
                self.unreadable.insert(part);
            }
            self.protected.push(range);
            self.code_changed = true;
        }
    }

    fn is_protected(&self, offset: usize) -> bool {
        self.protected.iter().any(|range| range.contains(&offset))
    }

    /// Two bytes of an instruction, which the core may keep decoded.
    pub(crate) fn fetch(&mut self, address: u64) -> Checked<u16> {
        let Some(offset) = aligned::<2>(address) else {
            misuse!(Unmodelled, "the core jumped to {address:#x}, outside DRAM");
        };
        let part = Part::at(offset, 2);
        if self.unfenced.meets(part) || self.discarded.meets(part) {
            misuse!(
                StaleCode,
                "the instruction at {address:#x} was written and then run without fence.i (or a \
                 D-cache clean and an I-cache discard), so a real core could run the old one"
            );
        }
        // A loader's `fence.i` has seen to the code among its dirty bytes.
        self.dirty.take(part);
        self.code.insert(part);
        Ok(little_endian(&self.bytes[offset..offset + 2]) as u16)
    }

    /// Whether fetched bytes have changed. If so, the core must forget all that it decoded.
    pub(crate) fn take_code_changed(&mut self) -> bool {
        if self.code_changed {
            self.code.clear();
        }
        std::mem::take(&mut self.code_changed)
    }

    fn dma_range(&self, device: &str, address: u32, len: usize) -> Checked<Range<usize>> {
        let Some(range) = locate(address.into(), len) else {
            misuse!(
                Unmodelled,
                "{device} was sent to {address:#x}, outside DRAM"
            );
        };
        if self.data_cache_on {
            if let Some(offset) = self.dirty.first_in(range.clone()) {
                let address = address_of(offset);
                misuse!(
                    DataCache,
                    "{device} reached {address:#x}, which the core wrote and did not clean from \
                     the D-cache"
                );
            }
            if let Some(offset) = self.in_flight.first_in(range.clone()) {
                let address = address_of(offset);
                misuse!(
                    DataCache,
                    "{device} reached {address:#x}, whose D-cache clean was not waited for with \
                     sync.s"
                );
            }
        }
        Ok(range)
    }

    pub(crate) fn dma_read(&self, device: &str, address: u32, len: usize) -> Checked<&[u8]> {
        let range = self.dma_range(device, address, len)?;
        if let Some(offset) = self.discarded.first_in(range.clone()) {
            let address = address_of(offset);
            misuse!(
                DataCache,
                "{device} read {address:#x}, whose cache line was discarded instead of cleaned"
            );
        }
        Ok(&self.bytes[range])
    }

    pub(crate) fn dma_words<const N: usize>(&self, device: &str, at: u32) -> Checked<[u32; N]> {
        let (words, _) = self.dma_read(device, at, 4 * N)?.as_chunks();
        Ok(std::array::from_fn(|i| u32::from_le_bytes(words[i])))
    }

    pub(crate) fn dma_write(&mut self, device: &str, address: u32, bytes: &[u8]) -> Checked {
        let range = self.dma_range(device, address, bytes.len())?;
        if self.data_cache_on {
            // A dirty neighbour would later be written back with the whole of its old line.
            for part in Part::split(range.clone()) {
                self.dma_range(device, address_of(part.line * LINE) as u32, LINE)?;
            }
        }
        self.overwrite(range.clone(), bytes);
        if self.data_cache_on {
            Part::split(range).for_each(|part| self.unreadable.insert(part));
        }
        Ok(())
    }

    pub(crate) fn set_data_cache(&mut self, on: bool) {
        if on != self.data_cache_on {
            // Stores went straight to DRAM while it was off; dirty lines are stranded after.
            self.discard(Lines::All);
            self.data_cache_on = on;
        }
    }

    /// Starts writing dirty lines back.
    pub(crate) fn clean(&mut self, lines: Lines) {
        take(&mut self.dirty, lines, |part| self.in_flight.insert(part));
    }

    /// Waits for earlier cleans.
    pub(crate) fn sync(&mut self) {
        self.in_flight.clear();
    }

    /// Drops lines from the D-cache, dirty or not.
    pub(crate) fn discard(&mut self, lines: Lines) {
        take(&mut self.dirty, lines, |part| {
            if self.data_cache_on {
                self.discarded.insert(part);
                self.unreadable.insert(part);
            }
        });
        let mut parts = Vec::new();
        take(&mut self.unreadable, lines, |part| parts.push(part));
        for part in parts {
            let kept = match self.is_protected(part.line * LINE) {
                true => part,
                false => self.discarded.among(part),
            };
            self.unreadable.insert(kept);
        }
    }

    /// Drops lines from the I-cache, so that fetch sees whatever has reached DRAM.
    pub(crate) fn discard_instructions(&mut self, lines: Lines) {
        if !self.data_cache_on {
            take(&mut self.dirty, lines, |_| ());
            self.sync();
        }
        let mut parts = Vec::new();
        take(&mut self.unfenced, lines, |part| parts.push(part));
        for part in parts {
            self.unfenced.insert(self.dirty.among(part));
            self.unfenced.insert(self.in_flight.among(part));
        }
    }

    /// `fence.i`: on this core, a clean of the whole D-cache and a discard of the I-cache.
    pub(crate) fn fence_instructions(&mut self) {
        self.dirty.clear();
        self.sync();
        self.unfenced.clear();
    }
}

/// Removes `lines` from `set`, passing what was there to `each`.
fn take(set: &mut ByteSet, lines: Lines, mut each: impl FnMut(Part)) {
    match lines {
        Lines::All => set.drain(each),
        Lines::Holding(address) => {
            if let Some(range) = locate(address, 1) {
                each(set.take(Part::whole(range.start / LINE)));
            }
        }
    }
}
