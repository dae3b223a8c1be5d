//! The machine code that one VM has, and what it took for granted.

use alloc::{sync::Arc, vec::Vec};
use core::hash::{BuildHasherDefault, Hasher};

use forth3::code::engine::{Seal, Vm};
use hashbrown::{HashMap, HashSet};

use crate::compiler::{Batch, Cpu, Earlier, Entrance, NoMemory, Result};

/// Where some code starts, and what keeps it there.
pub(crate) type Block = (usize, Arc<dyn Pages>);

/// Memory that code can run from.
pub(crate) trait Pages: Send + Sync {
    /// How much of it is on the heap.
    fn heap_bytes(&self) -> usize;
}

/// Finds memory that code can run from.
pub(crate) trait System: Copy + Send + Sync + 'static {
    /// How much memory `len` bytes of code take.
    fn size_for(len: usize) -> usize;
    /// Has `write` put `len` bytes where they will run, and makes them fit for any core to run.
    fn install(self, len: usize, write: impl FnOnce(&mut [u8]) -> Option<()>) -> Option<Block>;
}

/// Hashes a place in the slot code. Programs hardly choose these, so it need not be strong.
#[derive(Default)]
struct Fibonacci(u64);

impl Hasher for Fibonacci {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u32(byte.into());
        }
    }

    fn write_u32(&mut self, n: u32) {
        let product = (self.0 ^ u64::from(n)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = product ^ product >> 32;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// What must still be true for the code to run.
#[derive(Clone)]
struct Assumptions {
    /// The newest code that was compiled.
    seal: Seal,
    /// The newest word that is known by its index, and where that starts.
    word: Option<(u32, u32)>,
    /// How far data space is filled in.
    memory_end: u32,
}

/// What machine code calls for an execution token.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Callable {
    pub(crate) address: usize,
    pub(crate) token: i32,
}

impl Callable {
    /// What is at `place` while no word is. No token that is looked for there matches it.
    fn vacant(place: usize) -> Self {
        Self {
            address: 0,
            token: !(place as i32),
        }
    }
}

#[derive(Default)]
pub(super) struct Library {
    /// Every address below is in one of these.
    blocks: Vec<Block>,
    code_bytes: usize,
    entrances: HashMap<u32, Entrance<usize>, BuildHasherDefault<Fibonacci>>,
    /// The starts of the words that were compiled, or found unfit to be.
    tried: HashSet<u32, BuildHasherDefault<Fibonacci>>,
    /// By the lower half of their tokens.
    pub(super) words: Vec<Callable>,
    assumptions: Option<Assumptions>,
}

impl Earlier for Library {
    fn call_address(&self, pc: u32) -> Option<usize> {
        self.entrance(pc)?.call
    }

    fn has_tried(&self, start: u32) -> bool {
        self.tried.contains(&start)
    }
}

impl Library {
    #[inline]
    pub(super) fn entrance(&self, pc: u32) -> Option<&Entrance<usize>> {
        self.entrances.get(&pc)
    }

    /// Whether there is nothing to compile for the instructions at `busy`.
    pub(super) fn covers(&self, vm: &Vm, busy: &[u32]) -> bool {
        let mut units = busy.iter().filter_map(|&pc| vm.unit_at(pc));
        units.all(|unit| self.has_tried(unit.code.start))
    }

    #[inline]
    pub(super) fn is_valid(&self, vm: &Vm) -> bool {
        let suits_code = |assumed: &Assumptions| {
            let is_there = |(word, entry)| vm.entry(word) == Some(entry);
            vm.is_intact(assumed.seal) && assumed.word.is_none_or(is_there)
        };
        self.suits_memory(vm) && self.assumptions.as_ref().is_none_or(suits_code)
    }

    /// The half of [`Self::is_valid`] that does not depend on the dictionary.
    #[inline]
    pub(super) fn suits_memory(&self, vm: &Vm) -> bool {
        let suits = |assumed: &Assumptions| vm.memory().end >= assumed.memory_end;
        self.assumptions.as_ref().is_none_or(suits)
    }

    /// Compiles the words that hold the instructions at `busy`, into a library that is valid.
    pub(super) fn add<C: Cpu, S: System>(
        library: &mut Option<Arc<Self>>,
        vm: &mut Vm,
        busy: &[u32],
        system: S,
    ) -> Result {
        let empty = Self::default();
        let earlier = library.as_deref().unwrap_or(&empty);
        let mut batch = Batch::<C>::compile(vm, busy, earlier)?;
        if batch.members.is_empty() {
            return Ok(());
        }
        // A thawed word's token may be far past the others.
        let new_words = batch.table_len().saturating_sub(earlier.words.capacity());
        let code = batch.cpu.code();
        let size = S::size_for(code.len());
        // Speed is never worth the last of a program's memory.
        if size + new_words * size_of::<Callable>() + earlier.footprint() > vm.room() / 4 {
            return Err(NoMemory);
        }
        let block = system.install(code.len(), |home| code.link::<C>(home));
        let block = block.ok_or(NoMemory)?;

        let shared = library.get_or_insert_default();
        if Arc::get_mut(shared).is_none() {
            *shared = Arc::new(shared.try_clone()?);
        }
        let library = Arc::get_mut(shared).ok_or(NoMemory)?;
        let added = library.take(batch, block, size, vm);
        vm.charge(library.footprint());
        added
    }

    fn reserve(&mut self, blocks: usize, words: usize, entrances: usize, tried: usize) -> Result {
        self.blocks.try_reserve(blocks)?;
        self.words.try_reserve(words)?;
        self.tried.try_reserve(tried).or(Err(NoMemory))?;
        self.entrances.try_reserve(entrances).or(Err(NoMemory))
    }

    fn take(&mut self, mut batch: Batch<impl Cpu>, block: Block, size: usize, vm: &Vm) -> Result {
        let words = batch.table_len();
        let new_words = words.saturating_sub(self.words.len());
        self.reserve(1, new_words, batch.entrances.len(), batch.members.len())?;

        self.assume(&batch, vm);
        self.words
            .extend((self.words.len()..words).map(Callable::vacant));
        let (code, base) = (batch.cpu.code(), block.0);
        let address = |label| code.offset(label).map(|offset| base + offset);
        for entrance in &batch.entrances {
            if let Some(resume) = address(entrance.resume) {
                self.entrances.entry(entrance.pc).or_insert(Entrance {
                    pc: entrance.pc,
                    kept: entrance.kept,
                    resume,
                    call: entrance.call.and_then(address),
                });
            }
        }
        for member in &batch.members {
            self.tried.insert(member.unit.code.start);
            if let Some(token) = member.unit.word.and_then(|word| vm.token(word))
                && let Some(address) = member.starts.and_then(|[start, _]| address(start))
            {
                self.words[usize::from(token as u16)] = Callable { address, token };
            }
        }
        self.code_bytes += size;
        self.blocks.push(block);
        Ok(())
    }

    fn assume(&mut self, batch: &Batch<impl Cpu>, vm: &Vm) {
        let before = self.assumptions.take();
        let seals = batch.members.iter().map(|member| member.unit.seal);
        let word = batch
            .newest_word
            .and_then(|word| Some((word, vm.entry(word)?)));
        let before = before.as_ref();
        let end = before.map_or(0, |before| before.memory_end);
        self.assumptions = seals
            .chain(before.map(|before| before.seal))
            .max()
            .map(|seal| Assumptions {
                seal,
                word: word.max(before.and_then(|before| before.word)),
                memory_end: batch.memory_end.max(end),
            });
    }

    /// As with the dictionary, a fork pays for all of this once it adds to it.
    fn footprint(&self) -> usize {
        self.code_bytes + self.tables().iter().sum::<usize>()
    }

    fn tables(&self) -> [usize; 4] {
        [
            self.entrances.allocation_size(),
            self.tried.allocation_size(),
            self.words.capacity() * size_of::<Callable>(),
            self.blocks.capacity() * size_of::<Block>(),
        ]
    }

    pub(super) fn heap_blocks(&self, each: &mut dyn FnMut(usize)) {
        // An `Arc` has two counts before its value.
        let shared = |bytes: usize| 2 * size_of::<usize>() + bytes;
        let pages = self
            .blocks
            .iter()
            .flat_map(|(_, pages)| [shared(size_of_val(&**pages)), pages.heap_bytes()]);
        let blocks = pages
            .chain(self.tables())
            .chain([shared(size_of::<Self>())]);
        blocks.filter(|&bytes| bytes > 0).for_each(each);
    }

    fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            assumptions: self.assumptions.clone(),
            code_bytes: self.code_bytes,
            ..Self::default()
        };
        let (entrances, tried) = (self.entrances.len(), self.tried.len());
        copy.reserve(self.blocks.len(), self.words.len(), entrances, tried)?;
        copy.blocks.extend_from_slice(&self.blocks);
        copy.words.extend_from_slice(&self.words);
        copy.entrances.extend(&self.entrances);
        copy.tried.extend(&self.tried);
        Ok(copy)
    }
}
