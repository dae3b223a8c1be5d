//! The slot-code interpreter: one loop, with its hot state in locals.
//!
//! It handles the common case of each instruction and leaves the rest to the machine. An
//! instruction that cannot finish changes nothing, so it can be tried again.

mod floats;
mod flow;
mod kept;
mod memory;

use core::{cell::Cell, convert::Infallible};

use crate::{
    ThrowCode,
    dictionary::{Dictionary, PLAIN, Xt},
    instructions::{
        Alu, CELL_WINDOW, Cond, Division, FLOAT_WINDOW, FloatAlu, FloatCond, FloatUnary, Kind,
        Slot, Width,
        packed::{Opcode, Packed, opcode_table},
    },
    leaf::HostLeaves,
    memory::{
        Reach, Span,
        stack::{Calls, Cells, Floats, Kept, Layout, Stack},
    },
};

/// Why the loop stopped. The program counter is past the instruction that stopped it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit {
    Halt,
    OutOfFuel,
    /// A Rust word is due, or the routine of a leaf that has declined.
    Builtin,
    /// The host's plain word with this index is due.
    Host(u32),
    /// An engine ran a Rust word, which left the machine with something else to do first.
    Diverted,
    Throw(ThrowCode),
    /// The access is outside the task's own memory, as far as that is filled in.
    FarAccess,
    InvalidXt(Xt),
    /// The next instruction is in another layer of the dictionary. This does not leave the loop.
    OtherLayer,
    /// It has returned to a word that is being run from its plain operations.
    Plain,
    CellsFull,
    FloatsFull,
    CallsFull,
    KeptFull,
}

type Step = Result<(), Exit>;

/// The compiler never emits code that misuses a window or leaves the code table.
const BROKEN_CODE: Exit = Exit::Throw(ThrowCode::INVALID_ADDRESS);

struct Cpu<'a, 'host> {
    /// One layer's code, which `pc` and the places in it count from.
    code: &'a [Packed],
    /// Where that starts, as return addresses and the words' entries count.
    origin: u32,
    pc: usize,
    fuel: i64,
    cells: &'a [Cell<i32>],
    /// Where `window` starts in `cells`.
    start: usize,
    window: &'a [Cell<i32>; CELL_WINDOW.len],
    /// The `reach`'s, which it has back only for a leaf.
    memory: &'a mut [u8],
    memory_start: u32,
    calls: &'a mut [u32],
    calls_top: usize,
    rest: &'a mut Rest<'a, 'host>,
}

/// State that is used less often, kept apart so that it does not compete for registers.
struct Rest<'a, 'host> {
    kept: &'a mut [i32],
    kept_top: usize,
    floats: &'a mut [f64],
    /// Where the float window starts in `floats`, which is empty while the window is closed.
    float_start: usize,
    dictionary: &'a Dictionary,
    /// Its literals are those of the layer that is running.
    reach: Reach<'a>,
    here: u32,
    held_back: i64,
    host: &'a mut (dyn HostLeaves + 'host),
}

impl Rest<'_, '_> {
    /// Gives what the leaf's function does.
    #[inline(never)]
    fn run_leaf(&mut self, window: &[Cell<i32>; CELL_WINDOW.len], i: &Packed) -> u32 {
        let cells = window[i.a.0.into()..].first_chunk();
        let (Some(leaf), Some(cells)) = (self.dictionary.leaf(i.imm as u32), cells) else {
            return 0;
        };
        // The window is closed only for a leaf that has no floats.
        let floats = self
            .floats
            .get_mut(self.float_start.wrapping_add(i.b.0.into())..);
        let floats = floats.and_then(<[f64]>::first_chunk_mut);
        (leaf.run)(&mut self.reach, cells, floats.unwrap_or(&mut [0.0; _]))
    }

    /// Finishes a fetch from a literal or a transient buffer.
    #[inline(never)]
    fn fetch_far(&self, window: &[Cell<i32>; CELL_WINDOW.len], i: &Packed) -> Option<()> {
        let (base, width) = match i.unpack().kind {
            Kind::Fetch(width) => (window[usize::from(i.a.0)].get(), width),
            Kind::FetchAt(width) => (0, width),
            _ => return None,
        };
        let address = base.wrapping_add(i.imm) as u32;
        let bytes = |len| self.reach.view(Span::new(address, len));
        window[usize::from(i.d.0)].set(match width {
            Width::Byte => (*bytes(1)?.first()?).into(),
            Width::Cell => i32::from_le_bytes(*bytes(4)?.first_chunk()?),
        });
        Some(())
    }
}

/// All that slot code works on.
pub(crate) struct Task<'a> {
    pub(crate) dictionary: &'a Dictionary,
    pub(crate) reach: Reach<'a>,
    pub(crate) here: u32,
    pub(crate) data: &'a mut Stack<Cells>,
    pub(crate) floats: &'a mut Stack<Floats>,
    pub(crate) calls: &'a mut Stack<Calls>,
    pub(crate) kept: &'a mut Stack<Kept>,
    pub(crate) pc: &'a mut u32,
    pub(crate) fuel: &'a mut i64,
}

/// Runs until something needs the machine, or only the fuel that is `held_back` is left.
/// Inlined in its one caller, so no `Task` is ever built.
#[inline(always)]
pub(crate) fn run(task: Task<'_>, held_back: i64, host: &mut dyn HostLeaves) -> Exit {
    let Task {
        dictionary,
        reach,
        here,
        data,
        floats,
        calls,
        kept,
        pc,
        fuel,
    } = task;
    let cells = Cell::from_mut(data.items.as_mut_slice()).as_slice_of_cells();
    let start = data.top.wrapping_sub(CELL_WINDOW.base.into());
    let Some(window) = window_at(cells, start) else {
        return BROKEN_CODE;
    };
    let float_window_is_open = floats.has_margins();
    let mut rest = Rest {
        kept: &mut kept.items,
        kept_top: kept.top,
        floats: if float_window_is_open {
            &mut floats.items
        } else {
            &mut []
        },
        float_start: floats.top.wrapping_sub(FLOAT_WINDOW.base.into()),
        dictionary,
        reach,
        here,
        held_back,
        host,
    };
    let mut cpu = Cpu {
        code: &[],
        origin: 0,
        pc: *pc as usize,
        fuel: *fuel - held_back,
        cells,
        start,
        window,
        memory: core::mem::take(&mut rest.reach.bytes),
        memory_start: rest.reach.start,
        calls: &mut calls.items,
        calls_top: calls.top,
        rest: core::hint::black_box(&mut rest),
    };
    let exit = loop {
        if !cpu.find_layer() {
            break match cpu.place() {
                PLAIN.. => Exit::Plain,
                _ => BROKEN_CODE,
            };
        }
        match cpu.run_layer() {
            Err(Exit::OtherLayer) => {}
            Err(Exit::FarAccess) if cpu.fetch_far() => {}
            Err(exit) => break exit,
        }
    };
    (*pc, *fuel) = (cpu.place(), cpu.fuel + cpu.rest.held_back);
    data.top = cpu.start + usize::from(CELL_WINDOW.base);
    floats.top = cpu.rest.float_start.wrapping_add(FLOAT_WINDOW.base.into());
    calls.top = cpu.calls_top;
    kept.top = cpu.rest.kept_top;
    exit
}

#[inline(always)]
fn window_at(cells: &[Cell<i32>], start: usize) -> Option<&[Cell<i32>; CELL_WINDOW.len]> {
    // Narrowing tells the compiler that the sum cannot overflow, which saves a check.
    let start = start as u32 as usize;
    cells
        .get(start..start.wrapping_add(CELL_WINDOW.len))?
        .try_into()
        .ok()
}

macro_rules! dispatch {
    (
        singles { $($method:ident: $($opcode:ident = $kind:ident $(($($arg:tt)*))?),+;)* }
        pairs { $($pair:ident = $first:ident + $second:ident;)* }
    ) => {
        #[expect(non_snake_case, reason = "one function for each opcode, named after it")]
        impl Cpu<'_, '_> {
            $($(#[inline(always)]
            fn $opcode(&mut self, instr: &Packed) -> Step {
                self.$method(instr $(, $($arg)*)?)
            })+)*

            /// Each arm leaves the loop for itself, so that those which cannot fail test nothing.
            #[inline(always)]
            fn run_layer(&mut self) -> Result<Infallible, Exit> {
                loop {
                    let instr = self.next()?;
                    match instr.opcode {
                        $($(Opcode::$opcode => self.$opcode(instr)?,)+)*
                        $(#[cfg(any(target_pointer_width = "64", target_family = "wasm"))] Opcode::$pair => {
                            self.$first(instr)?;
                            let instr = self.next()?;
                            self.$second(instr)?;
                        })*
                    }
                }
            }
        }
    };
}
opcode_table!(dispatch);

impl<'a> Cpu<'a, '_> {
    /// Where the next instruction is in the whole dictionary.
    #[inline(always)]
    fn place(&self) -> u32 {
        (self.pc as u32).wrapping_add(self.origin)
    }

    #[inline(always)]
    fn go_to(&mut self, place: u32) {
        self.pc = place.wrapping_sub(self.origin) as usize;
    }

    /// Turns to the layer that has the next instruction, and says if one has.
    #[inline(always)]
    fn find_layer(&mut self) -> bool {
        let place = self.place();
        let layer = self.rest.dictionary.layer_of_code(place);
        (self.code, self.origin) = (&layer.code.instrs.items, layer.code.instrs.start);
        self.rest.reach.literals = layer.literals();
        self.go_to(place);
        self.pc < self.code.len()
    }

    #[inline(always)]
    fn next(&mut self) -> Result<&'a Packed, Exit> {
        let Some(instr) = self.code.get(self.pc) else {
            core::hint::cold_path();
            return Err(Exit::OtherLayer);
        };
        self.pc += 1;
        Ok(instr)
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> i32 {
        self.window[usize::from(slot.0)].get()
    }

    #[inline(always)]
    fn set(&self, slot: Slot, value: i32) -> Step {
        self.window[usize::from(slot.0)].set(value);
        Ok(())
    }

    #[inline(always)]
    fn burn(&mut self, fuel: i64) -> Step {
        self.fuel -= fuel;
        if self.fuel > 0 {
            Ok(())
        } else {
            Err(Exit::OutOfFuel)
        }
    }

    #[inline(always)]
    fn pay(&mut self, i: &Packed) -> Step {
        self.burn(i.imm.into())
    }

    #[inline(always)]
    fn halt(&mut self, _: &Packed) -> Step {
        Err(Exit::Halt)
    }

    #[inline(always)]
    fn throw(&mut self, i: &Packed) -> Step {
        Err(Exit::Throw(ThrowCode(i.imm)))
    }

    #[inline(always)]
    fn cells_below_base(&self) -> i32 {
        self.start as i32 - (Cells::BELOW - usize::from(CELL_WINDOW.base)) as i32
    }

    #[inline(always)]
    fn need(&mut self, i: &Packed) -> Step {
        if self.cells_below_base() >= i.imm {
            Ok(())
        } else {
            Err(Exit::Throw(Cells::UNDERFLOW))
        }
    }

    #[inline(always)]
    fn shift(&mut self, i: &Packed) -> Step {
        self.move_base(i.d.0 as i8)
    }

    #[inline(always)]
    fn move_base(&mut self, by: i8) -> Step {
        let start = (self.start as u32).wrapping_add_signed(by.into()) as usize;
        self.window = window_at(self.cells, start).ok_or(Exit::CellsFull)?;
        self.start = start;
        Ok(())
    }

    #[inline(always)]
    fn copy(&mut self, i: &Packed) -> Step {
        self.set(i.d, self.get(i.a))
    }

    #[inline(always)]
    fn constant(&mut self, i: &Packed) -> Step {
        self.set(i.d, i.imm)
    }

    #[inline(always)]
    fn pick(&mut self, i: &Packed) -> Step {
        let depth = (self.cells_below_base() + i.imm) as usize;
        let stack = self
            .cells
            .get(Cells::BELOW..Cells::BELOW.wrapping_add(depth));
        let item = stack.and_then(|stack| stack.iter().nth_back(self.get(i.a) as u32 as usize));
        self.set(i.d, item.ok_or(Exit::Throw(Cells::UNDERFLOW))?.get())
    }

    #[inline(always)]
    fn depth(&mut self, i: &Packed) -> Step {
        self.set(i.d, self.cells_below_base())
    }

    #[inline(always)]
    fn here(&mut self, i: &Packed) -> Step {
        self.set(i.d, self.rest.here as i32)
    }

    #[inline(always)]
    fn binary(&mut self, i: &Packed, op: Alu) -> Step {
        self.set(
            i.d,
            op.apply(self.get(i.a), self.get(i.b))
                .map_err(Exit::Throw)?,
        )
    }

    #[inline(always)]
    fn binary_imm(&mut self, i: &Packed, op: Alu) -> Step {
        self.set(i.d, op.apply(self.get(i.a), i.imm).map_err(Exit::Throw)?)
    }

    #[inline(always)]
    fn divide(&mut self, i: &Packed, division: Division) -> Step {
        let quotient = division.quotient(self.get(i.a), self.get(i.b), self.get(i.d));
        self.set(i.d, quotient.map_err(Exit::Throw)?)
    }
}
