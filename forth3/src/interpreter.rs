//! The slot-code interpreter: one loop, with its hot state in locals.
//!
//! It handles the common case of each instruction and leaves the rest to the machine. An
//! instruction that cannot finish changes nothing, so it can be tried again.

use core::{cell::Cell, convert::Infallible};

use crate::{
    ThrowCode,
    dictionary::{Dictionary, Xt},
    instructions::{
        Alu, CELL_WINDOW, Cond, Division, FLOAT_WINDOW, FloatAlu, FloatCond, FloatUnary, Kind,
        Slot, Width, crosses,
        packed::{Opcode, Packed, opcode_table},
    },
    leaf::HostLeaves,
    memory::{
        Reach, Span, TEXT_START,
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
            break BROKEN_CODE;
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

/// Memory.
impl Cpu<'_, '_> {
    #[inline(always)]
    fn bytes<const N: usize>(&mut self, address: i32) -> Result<&mut [u8; N], Exit> {
        let at = (address as u32).wrapping_sub(self.memory_start) as usize;
        let bytes = self.memory.get_mut(at..at.wrapping_add(N));
        bytes
            .and_then(|bytes| bytes.try_into().ok())
            .ok_or(Exit::FarAccess)
    }

    /// Says if the instruction that has just stopped the loop could be finished after all.
    #[inline(always)]
    fn fetch_far(&self) -> bool {
        let last = self.code.get(self.pc.wrapping_sub(1));
        last.is_some_and(|i| self.rest.fetch_far(self.window, i).is_some())
    }

    #[inline(always)]
    fn address(&self, i: &Packed) -> i32 {
        self.get(i.a).wrapping_add(i.imm)
    }

    #[inline(always)]
    fn load(&mut self, to: Slot, address: i32, width: Width) -> Step {
        let value = match width {
            Width::Byte => self.bytes::<1>(address)?[0].into(),
            Width::Cell => i32::from_le_bytes(*self.bytes(address)?),
        };
        self.set(to, value)
    }

    #[inline(always)]
    fn save(&mut self, from: Slot, address: i32, width: Width) -> Step {
        let value = self.get(from);
        match width {
            Width::Byte => *self.bytes(address)? = [value as u8],
            Width::Cell => *self.bytes(address)? = value.to_le_bytes(),
        }
        Ok(())
    }

    #[inline(always)]
    fn fetch(&mut self, i: &Packed, width: Width) -> Step {
        self.load(i.d, self.address(i), width)
    }

    #[inline(always)]
    fn fetch_at(&mut self, i: &Packed, width: Width) -> Step {
        self.load(i.d, i.imm, width)
    }

    #[inline(always)]
    fn store(&mut self, i: &Packed, width: Width) -> Step {
        self.save(i.b, self.address(i), width)
    }

    #[inline(always)]
    fn store_at(&mut self, i: &Packed, width: Width) -> Step {
        self.save(i.b, i.imm, width)
    }
}

/// Branches, loops and calls.
impl Cpu<'_, '_> {
    #[inline(always)]
    fn jump(&mut self, i: &Packed) -> Step {
        let target = i.imm as u32 as usize;
        let backward = target < self.pc;
        self.pc = target;
        self.burn(backward.into())
    }

    #[inline(always)]
    fn branch(&mut self, i: &Packed, cond: Cond) -> Step {
        if cond.holds(self.get(i.a), self.get(i.b)) {
            self.jump(i)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn branch_imm(&mut self, i: &Packed, cond: Cond) -> Step {
        let small = i16::from_le_bytes([i.d.0, i.b.0]);
        if cond.holds(self.get(i.a), small.into()) {
            self.jump(i)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn repeat_unless(&mut self, done: bool, i: &Packed) -> Step {
        if done {
            return Ok(());
        }
        self.pc = i.imm as u32 as usize;
        self.burn(1)
    }

    #[inline(always)]
    fn count(&mut self, i: &Packed) -> Step {
        let (index, limit) = (self.get(i.a).wrapping_add(1), self.get(i.b));
        self.set(i.a, index)?;
        self.repeat_unless(index == limit, i)
    }

    #[inline(always)]
    fn step_loop(&mut self, i: &Packed, step: i32) -> Step {
        let (index, limit) = (self.get(i.a), self.get(i.b));
        self.set(i.a, index.wrapping_add(step))?;
        self.repeat_unless(crosses(index, limit, step), i)
    }

    #[inline(always)]
    fn count_by(&mut self, i: &Packed) -> Step {
        self.step_loop(i, i.d.0.into())
    }

    #[inline(always)]
    fn plus_count(&mut self, i: &Packed) -> Step {
        self.step_loop(i, self.get(i.d))
    }

    #[inline(always)]
    fn step_kept_loop(&mut self, i: &Packed, step: i32) -> Step {
        let limit = *self.kept_item(1)?;
        let counter = self.kept_item(0)?;
        let index = core::mem::replace(counter, counter.wrapping_add(step));
        self.repeat_unless(crosses(index, limit, step), i)
    }

    #[inline(always)]
    fn kept_count(&mut self, i: &Packed) -> Step {
        self.step_kept_loop(i, 1)
    }

    #[inline(always)]
    fn kept_plus_count(&mut self, i: &Packed) -> Step {
        self.step_kept_loop(i, self.get(i.d))
    }

    #[inline(always)]
    fn enter(&mut self, i: &Packed, entry: u32) -> Step {
        *self.calls.get_mut(self.calls_top).ok_or(Exit::CallsFull)? = self.place();
        self.shift(i)?;
        self.calls_top += 1;
        self.pc = entry as usize;
        self.burn(1)
    }

    #[inline(always)]
    fn call(&mut self, i: &Packed) -> Step {
        self.enter(i, i.imm as u32)
    }

    #[inline(always)]
    fn execute(&mut self, i: &Packed) -> Step {
        let xt = Xt(self.get(i.a));
        let (_, word) = self
            .rest
            .dictionary
            .callable(xt)
            .ok_or(Exit::InvalidXt(xt))?;
        self.enter(i, word.entry.wrapping_sub(self.origin))
    }

    #[inline(always)]
    fn builtin(&mut self, i: &Packed) -> Step {
        self.shift(i)?;
        let index = i.host_word().ok_or(Exit::Builtin)?;
        let top = self.start + usize::from(CELL_WINDOW.base);
        let stack = self.cells.get(Cells::BELOW..top).unwrap_or_default();
        let dropped = self
            .rest
            .host
            .run(index, stack, self.fuel + self.rest.held_back - 1);
        self.move_base(dropped.ok_or(Exit::Host(index))?.wrapping_neg() as i8)?;
        self.burn(1)
    }

    #[inline(always)]
    fn leaf(&mut self, i: &Packed) -> Step {
        self.rest.reach.bytes = core::mem::take(&mut self.memory);
        let fuel = self.rest.run_leaf(self.window, i);
        self.memory = core::mem::take(&mut self.rest.reach.bytes);
        match fuel {
            0 => Err(Exit::Builtin),
            fuel => self.burn(fuel.into()),
        }
    }

    #[inline(always)]
    fn ret(&mut self, i: &Packed) -> Step {
        let top = self.calls_top.wrapping_sub(1);
        let back = *self.calls.get(top).ok_or(BROKEN_CODE)?;
        self.shift(i)?;
        self.calls_top = top;
        self.go_to(back);
        Ok(())
    }
}

/// The kept stack.
impl Cpu<'_, '_> {
    #[inline(always)]
    fn kept_item(&mut self, depth: i32) -> Result<&mut i32, Exit> {
        let at = self
            .rest
            .kept_top
            .wrapping_sub(1)
            .wrapping_sub(depth as u32 as usize);
        self.rest.kept.get_mut(at).ok_or(BROKEN_CODE)
    }

    #[inline(always)]
    fn keep(&mut self, i: &Packed) -> Step {
        *self
            .rest
            .kept
            .get_mut(self.rest.kept_top)
            .ok_or(Exit::KeptFull)? = self.get(i.a);
        self.rest.kept_top += 1;
        Ok(())
    }

    #[inline(always)]
    fn kept_get(&mut self, i: &Packed) -> Step {
        let value = *self.kept_item(i.imm)?;
        self.set(i.d, value)
    }

    #[inline(always)]
    fn kept_set(&mut self, i: &Packed) -> Step {
        *self.kept_item(i.imm)? = self.get(i.a);
        Ok(())
    }

    #[inline(always)]
    fn kept_drop(&mut self, i: &Packed) -> Step {
        self.rest.kept_top = self.rest.kept_top.wrapping_sub(i.imm as u32 as usize);
        Ok(())
    }
}

/// Floats.
impl Cpu<'_, '_> {
    #[inline(always)]
    fn float(&mut self, slot: Slot) -> Result<&mut f64, Exit> {
        let at = self.rest.float_start.wrapping_add(slot.0.into());
        self.rest.floats.get_mut(at).ok_or(BROKEN_CODE)
    }

    #[inline(always)]
    fn set_float(&mut self, slot: Slot, value: f64) -> Step {
        *self.float(slot)? = value;
        Ok(())
    }

    #[inline(always)]
    fn float_need(&mut self, i: &Packed) -> Step {
        let empty = (Floats::BELOW - usize::from(FLOAT_WINDOW.base)) as i32;
        if self.rest.floats.is_empty() {
            Err(Exit::FloatsFull)
        } else if self.rest.float_start as i32 - empty < i.imm {
            Err(Exit::Throw(Floats::UNDERFLOW))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn float_shift(&mut self, i: &Packed) -> Step {
        let start = self
            .rest
            .float_start
            .wrapping_add_signed((i.d.0 as i8).into());
        if start.wrapping_add(FLOAT_WINDOW.len) > self.rest.floats.len() {
            return Err(Exit::FloatsFull);
        }
        self.rest.float_start = start;
        Ok(())
    }

    #[inline(always)]
    fn float_copy(&mut self, i: &Packed) -> Step {
        let value = *self.float(i.a)?;
        self.set_float(i.d, value)
    }

    #[inline(always)]
    fn float_constant(&mut self, i: &Packed) -> Step {
        let (literals, offset) = (self.rest.reach.literals, i.imm as u32);
        let near = literals
            .bytes
            .get(offset.wrapping_add(TEXT_START).wrapping_sub(literals.start) as usize..);
        let float = match near.and_then(<[u8]>::first_chunk) {
            Some(bytes) => f64::from_le_bytes(*bytes),
            None => self.rest.dictionary.float_at(offset).ok_or(BROKEN_CODE)?,
        };
        self.set_float(i.d, float)
    }

    #[inline(always)]
    fn float_binary(&mut self, i: &Packed, op: FloatAlu) -> Step {
        let value = op.apply(*self.float(i.a)?, *self.float(i.b)?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    fn float_unary(&mut self, i: &Packed, op: FloatUnary) -> Step {
        let value = op.apply(*self.float(i.a)?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    fn float_compare(&mut self, i: &Packed, cond: FloatCond) -> Step {
        let holds = cond.holds(*self.float(i.a)?, *self.float(i.b)?);
        self.set(i.d, -i32::from(holds))
    }

    #[inline(always)]
    fn float_from_cell(&mut self, i: &Packed) -> Step {
        self.set_float(i.d, self.get(i.a).into())
    }

    #[inline(always)]
    fn float_from_bits(&mut self, i: &Packed) -> Step {
        let [high, low] = [i.a, i.b].map(|slot| u64::from(self.get(slot) as u32));
        self.set_float(i.d, f64::from_bits(high << 32 | low))
    }

    #[inline(always)]
    fn float_bits(&mut self, i: &Packed) -> Step {
        let bits = self.float(i.a)?.to_bits();
        self.set(i.d, bits.wrapping_shr(i.imm as u32) as i32)
    }

    #[inline(always)]
    fn float_fetch_at(&mut self, i: &Packed) -> Step {
        let value = f64::from_le_bytes(*self.bytes(i.imm)?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    fn float_store_at(&mut self, i: &Packed) -> Step {
        *self.bytes(i.imm)? = self.float(i.b)?.to_le_bytes();
        Ok(())
    }

    #[inline(always)]
    fn float_fetch(&mut self, i: &Packed) -> Step {
        let value = f64::from_le_bytes(*self.bytes(self.address(i))?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    fn float_store(&mut self, i: &Packed) -> Step {
        *self.bytes(self.address(i))? = self.float(i.b)?.to_le_bytes();
        Ok(())
    }
}
