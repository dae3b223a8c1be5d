//! Leaf words: built-in words that only read and write their operands, memory and the output.
//!
//! Besides its routine, such a word has a function for its common case, which both engines call
//! without leaving their loops. If that declines, the machine runs the routine on the same operands.

use core::cell::Cell;

use crate::memory::Reach;

/// The slots that a leaf takes its cells from and leaves its cells in, deepest first.
pub type LeafCells = [Cell<i32>; 4];
/// Likewise for floats.
pub type LeafFloats = [f64; 2];

/// Gives the fuel that it burnt, or zero if it has declined and changed nothing. Machine code calls
/// it, so it has C's convention, and must not panic.
pub type LeafFn = extern "C" fn(&mut Reach<'_>, &LeafCells, &mut LeafFloats) -> u32;

/// The common cases of the host's words, which need only the host and the data stack.
pub(crate) trait HostLeaves {
    /// Tries the plain word with this index. It may change the stack's cells, and gives how many to
    /// drop, or else `None` with nothing changed.
    fn run(&mut self, index: u32, stack: &[Cell<i32>], fuel_left: i64) -> Option<u8>;
}

/// How many items of one stack a leaf takes and leaves.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub(crate) inputs: u8,
    pub(crate) outputs: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) cells: Counts,
    pub(crate) floats: Counts,
    pub(crate) run: LeafFn,
}

/// What a leaf leaves on the stacks, and the fuel that it burns beyond the unit for any word.
pub(crate) struct Done<const CELLS: usize, const FLOATS: usize = 0> {
    pub(crate) cells: [i32; CELLS],
    pub(crate) floats: [f64; FLOATS],
    pub(crate) fuel: usize,
}

impl<const CELLS: usize> Done<CELLS> {
    #[inline(always)]
    pub(crate) fn cells(cells: [i32; CELLS], fuel: usize) -> Option<Self> {
        let floats = [];
        Some(Self {
            cells,
            floats,
            fuel,
        })
    }
}

impl<const FLOATS: usize> Done<0, FLOATS> {
    #[inline(always)]
    pub(crate) fn floats(floats: [f64; FLOATS], fuel: usize) -> Option<Self> {
        let cells = [];
        Some(Self {
            cells,
            floats,
            fuel,
        })
    }
}

/// A leaf as it is written: from so many cells and floats to so many others.
type Typed<const C: usize, const F: usize, const D: usize, const G: usize> =
    fn(&mut Reach<'_>, [i32; C], [f64; F]) -> Option<Done<D, G>>;

impl Leaf {
    /// `run` must be `typed`, through [`Self::apply`]. The macro `leaf!` sees to that.
    pub(crate) const fn new<const C: usize, const F: usize, const D: usize, const G: usize>(
        _typed: Typed<C, F, D, G>,
        run: LeafFn,
    ) -> Self {
        const fn counts(inputs: usize, outputs: usize, slots: usize) -> Counts {
            // The translator readies a window for two more items than an operation takes.
            assert!(inputs <= slots && outputs <= slots && outputs <= inputs + 2);
            Counts {
                inputs: inputs as u8,
                outputs: outputs as u8,
            }
        }
        Self {
            cells: counts(C, D, size_of::<LeafCells>() / size_of::<i32>()),
            floats: counts(F, G, size_of::<LeafFloats>() / size_of::<f64>()),
            run,
        }
    }

    #[inline(always)]
    pub(crate) fn apply<const C: usize, const F: usize, const D: usize, const G: usize>(
        typed: impl FnOnce(&mut Reach<'_>, [i32; C], [f64; F]) -> Option<Done<D, G>>,
        reach: &mut Reach<'_>,
        cells: &LeafCells,
        floats: &mut LeafFloats,
    ) -> u32 {
        let (mut cells_in, mut floats_in) = ([0; C], [0.0; F]);
        for at in 0..C {
            cells_in[at] = cells[at].get();
        }
        floats_in.copy_from_slice(&floats[..F]);
        let Some(done) = typed(reach, cells_in, floats_in) else {
            return 0;
        };
        for (cell, value) in cells.iter().zip(done.cells) {
            cell.set(value);
        }
        floats[..G].copy_from_slice(&done.floats);
        1 + done.fuel as u32
    }
}

/// Makes a [`Leaf`] of a function, whose type gives the stack effect.
macro_rules! leaf {
    ($typed:expr) => {{
        use $crate::leaf::{Leaf, LeafCells, LeafFloats};

        extern "C" fn run(
            reach: &mut $crate::memory::Reach<'_>,
            cells: &LeafCells,
            floats: &mut LeafFloats,
        ) -> u32 {
            Leaf::apply($typed, reach, cells, floats)
        }
        Leaf::new($typed, run)
    }};
}
pub(crate) use leaf;
