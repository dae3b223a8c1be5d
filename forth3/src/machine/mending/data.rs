//! Which old data the file's own stands for. The copy's memory is made into the mended program's.
//!
//! A cell has no type, so any that holds an address in data which is dropped or moved is taken to point there.

use alloc::vec::Vec;

use crate::{
    dictionary::WordId,
    error::{Error, Result, ThrowCode},
    image::Memo,
    machine::Machine,
    memory::{ORIGIN, Span},
    quota::Quota,
};

/// Regions that do not overlap, in order, each with the address that takes the place of its start.
#[derive(Default)]
struct Relocations(Vec<(Span, u32)>);

impl Relocations {
    fn add(&mut self, region: Span, to: u32) -> Result {
        Quota::unlimited().reserve(&mut self.0, 1)?;
        let at = self.0.partition_point(|it| it.0.start <= region.start);
        self.0.insert(at, (region, to));
        Ok(())
    }

    fn of(&self, address: u32) -> Option<u32> {
        let before = self.0.partition_point(|it| it.0.start <= address);
        let &(region, to) = self.0[..before].last()?;
        (address - region.start < region.len.max(1)).then(|| to + (address - region.start))
    }
}

/// What has become of a word's data.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Kept,
    /// It is kept, though the file fills it with something else.
    KeptUnlike,
    /// It has grown, and what it held is copied to the new place.
    Moved,
    /// The file fills it, and to another size, so it is the file's.
    Replaced,
}

pub(super) struct Data {
    /// Where each word's data may end, in order.
    boundaries: Vec<u32>,
    /// Each new word that has no data, with where `here` was.
    ends: Memo<()>,
    /// The data space that the file has taken.
    new_space: Span,
    /// The file's data, to the old that stands for it, or to itself if it is used.
    new_to_old: Relocations,
    /// Old data that has grown, to its new place.
    moves: Relocations,
}

fn cell_at(bytes: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*bytes)
}

/// The aligned cells of a region.
fn cells(machine: &mut Machine, region: Span) -> Result<&mut [[u8; 4]]> {
    let (_, aligned) = region.split((region.start.wrapping_neg() % 4).min(region.len));
    Ok(machine.edit(aligned)?.as_chunks_mut().0)
}

fn rewrite(machine: &mut Machine, region: Span, change: impl Fn(u32) -> u32) -> Result {
    for cell in cells(machine, region)? {
        *cell = change(cell_at(cell)).to_le_bytes();
    }
    Ok(())
}

fn between(start: u32, end: u32) -> Span {
    let len = end.saturating_sub(start);
    Span { start, len }
}

impl Data {
    pub(super) fn of(old: &Machine, loaded: &Machine) -> Result<Self> {
        let (dictionary, mut boundaries) = (&loaded.dictionary, Vec::new());
        let ends = dictionary
            .ids()
            .filter_map(|word| dictionary.here_before(word));
        for end in ends.chain([old.memory.here(), loaded.memory.here()]) {
            Quota::unlimited().push(&mut boundaries, end)?;
        }
        boundaries.sort_unstable();
        let (mut ends, mut next) = (Memo::default(), loaded.memory.here());
        for word in (old.dictionary.len()..dictionary.len())
            .rev()
            .map(WordId::at)
        {
            let here = dictionary.here_before(word).unwrap_or(next);
            if core::mem::replace(&mut next, here) == here {
                ends.get_or((word.index(), here), || Ok(()))?;
            }
        }
        Ok(Self {
            boundaries,
            ends,
            new_space: between(old.memory.here(), loaded.memory.here()),
            new_to_old: Relocations::default(),
            moves: Relocations::default(),
        })
    }

    /// From an address in data space up to the next word's data.
    fn region_at(&self, start: u32) -> Span {
        let next = self
            .boundaries
            .get(self.boundaries.partition_point(|&end| end <= start));
        between(start, next.map_or(start, |&end| end))
    }

    pub(super) fn address(&self, address: u32) -> u32 {
        let relocated = self
            .new_to_old
            .of(address)
            .or_else(|| self.moves.of(address));
        relocated.unwrap_or(address)
    }

    /// Whether a new word was made by `here constant`, with no data of its own after it.
    pub(super) fn is_end(&self, word: WordId, address: u32) -> bool {
        self.ends.get((word.index(), address)).is_some()
    }

    /// As [`Self::address`], for the address just after some data, which may also be where other data starts.
    pub(super) fn end_address(&self, address: u32) -> u32 {
        self.address(address.wrapping_sub(1)).wrapping_add(1)
    }

    /// The regions that an old and a new constant point to, if no word's name is on them.
    pub(super) fn nameless_regions(
        &self,
        [was, now]: [u32; 2],
        old: &Machine,
        loaded: &Machine,
    ) -> Option<[Span; 2]> {
        if self.new_to_old.of(now).is_some() {
            return None;
        }
        if let (Some(had), Some(needs), None) = (
            old.memory.capacity(was),
            loaded.memory.capacity(now),
            old.memory.capacity(now),
        ) {
            return Some([between(was, was + had), between(now, now + needs)]);
        }
        let is_new = (self.new_space.start..self.new_space.end()).contains(&now);
        (is_new && (ORIGIN..self.new_space.start).contains(&was))
            .then(|| self.regions_at([was, now]))
    }

    pub(super) fn regions_at(&self, starts: [u32; 2]) -> [Span; 2] {
        starts.map(|start| self.region_at(start))
    }

    /// Settles which of two regions is used. A table is data that the file may have filled.
    pub(super) fn pair(
        &mut self,
        [was, now]: [Span; 2],
        is_table: bool,
        old: &mut Machine,
        loaded: &mut Machine,
    ) -> Result<Fate> {
        let shared = was.len.min(now.len);
        let (had, given) = (
            old.read(was.split(shared).0)?,
            loaded.edit(now.split(shared).0)?,
        );
        let is_filled = is_table && given.iter().any(|&byte| byte != 0);
        // Alignment alone can make a difference of less than a cell.
        let is_resized = now.len > was.len || was.len - now.len >= 4;
        let fate = match (is_filled, is_resized) {
            (true, true) => Fate::Replaced,
            _ if now.len > was.len => Fate::Moved,
            (true, false) if !is_alike(had, given) => Fate::KeptUnlike,
            _ => Fate::Kept,
        };
        if let Fate::Kept | Fate::KeptUnlike = fate {
            loaded.edit(now)?.fill(0);
            return self.new_to_old.add(now, was.start).map(|()| fate);
        }
        if fate == Fate::Moved {
            given.copy_from_slice(had);
        }
        self.new_to_old.add(now, now.start)?;
        self.moves
            .add(was.split(shared).0, now.start)
            .map(|()| fate)
    }

    /// Undoes what the file has stored in the program's own data.
    pub(super) fn restore(&self, old: &mut Machine, loaded: &mut Machine) -> Result {
        let mut regions = old.memory.regions()?;
        if regions
            .iter()
            .any(|it| loaded.memory.capacity(it.start) != Some(it.len))
        {
            let message = "the file frees memory that the program has";
            return Err(Error::new(ThrowCode::UNSUPPORTED, message));
        }
        Quota::unlimited().push(&mut regions, between(ORIGIN, old.memory.here()))?;
        for region in regions {
            loaded.edit(region)?.copy_from_slice(old.read(region)?);
            if !self.moves.0.is_empty() {
                rewrite(loaded, region, |cell| self.moves.of(cell).unwrap_or(cell))?;
            }
        }
        Ok(())
    }

    /// Relocates the cells of the new data that `roots` lead to, and gives up the rest. `token` gives what stands for
    /// an execution token. Says whether any of the new data space is used.
    pub(super) fn keep_reached(
        &self,
        mut roots: Vec<u32>,
        token: impl Fn(u32) -> u32,
        old: &mut Machine,
        loaded: &mut Machine,
    ) -> Result<bool> {
        let mut regions = loaded.memory.regions()?;
        regions.retain(|it| old.memory.capacity(it.start).is_none());
        Quota::unlimited().push(&mut regions, self.new_space)?;
        regions.sort_unstable_by_key(|it| it.start);
        let mut is_reached = Vec::new();
        Quota::unlimited().pad(&mut is_reached, regions.len(), false)?;
        let place_of = |address: u32| {
            let place = regions
                .partition_point(|it| it.start <= address)
                .checked_sub(1)?;
            (address <= regions[place].end()).then_some(place)
        };
        while let Some(root) = roots.pop() {
            let Some(place) = place_of(root).filter(|&place| !is_reached[place]) else {
                continue;
            };
            is_reached[place] = true;
            rewrite(loaded, regions[place], |cell| self.address(token(cell)))?;
            let held = cells(loaded, regions[place])?.iter().map(cell_at);
            held.filter(|&cell| place_of(cell).is_some())
                .try_for_each(|cell| Quota::unlimited().push(&mut roots, cell))?;
        }
        let uses_space = is_reached.pop() == Some(true);
        for (region, _) in regions.iter().zip(is_reached).filter(|it| !it.1) {
            loaded.memory.free(region.start, &mut loaded.quota);
        }
        // `pad` is above `here`.
        let (scratch, here) = (
            old.memory.scratch(),
            if uses_space {
                self.new_space.end()
            } else {
                self.new_space.start
            },
        );
        loaded
            .edit(Span::new(here, scratch.len()))?
            .copy_from_slice(scratch);
        Ok(uses_space)
    }
}

/// Whether two tables are the same but for addresses and tokens, which differ at each load.
fn is_alike(had: &[u8], given: &[u8]) -> bool {
    const SMALLEST_TOKEN: i32 = 1 << 16;
    let ((had, had_rest), (given, given_rest)) = (had.as_chunks(), given.as_chunks());
    let is_large = |cell: &[u8; 4]| i32::from_le_bytes(*cell) >= SMALLEST_TOKEN;
    had_rest == given_rest
        && had
            .iter()
            .zip(given)
            .all(|(a, b)| a == b || is_large(a) && is_large(b))
}
