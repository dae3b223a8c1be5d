//! Calls and returns, and what they teach about the depth of the stack.

use core::ops::Range;

use super::Translator;
use crate::{
    dictionary::{Effect, Role, WordId},
    error::Result,
    instructions::{Bank, Instr, Kind, Slot},
    leaf::Counts,
};

/// What is assumed of the word's calls to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recursion {
    Unseen,
    /// This pass met one, and assumed nothing.
    Seen,
    /// They change the depth by this much.
    Hoped(i8),
    Unknown,
}

/// What the word's returns have in common.
#[derive(Default)]
pub(super) struct Exits {
    /// The change of depth on the first return where it is known.
    net: Option<i8>,
    disagree: bool,
    least_depth: Option<i32>,
}

impl Exits {
    pub(super) fn effect(&self) -> Effect {
        Effect {
            net: self.net.filter(|_| !self.disagree),
            leaves: self.least_depth.unwrap_or(0).clamp(0, u8::MAX.into()) as u8,
        }
    }
}

impl Translator<'_> {
    /// Emits an instruction that settles the stack, once all but its `operands` are at home.
    fn hand_over(&mut self, mut instr: Instr, operands: u8) -> Result {
        self.settle_floats()?;
        self.flush(Bank::Cells, operands)?;
        if operands == 1 {
            instr.a = self.operand(Bank::Cells, self.cells.home(0))?;
            self.cells.pop();
        }
        let shift = self.cells.offset();
        self.end_block(instr.shifting(shift))?;
        self.base_moved(shift);
        self.close_float_window();
        Ok(())
    }

    fn call_with(&mut self, instr: Instr, operands: u8, effect: Effect) -> Result {
        self.keep_returns()?;
        self.hand_over(instr, operands)?;
        // Any other word's code is older.
        let calls_itself = instr.kind == Kind::Call && instr.imm as u32 >= self.origin;
        self.called(calls_itself || instr.kind == Kind::Execute);
        let net = effect.net.map(i32::from);
        self.cells.floor = net
            .map_or(0, |net| self.cells.floor + net)
            .max(effect.leaves.into());
        self.drift = self.drift.zip(net).map(|(drift, net)| drift + net);
        Ok(())
    }

    pub(super) fn call(&mut self, word: WordId) -> Result {
        let dictionary = self.dictionary;
        let (entry, first, effect) = if word == self.word {
            if self.recursion == Recursion::Unseen {
                self.recursion = Recursion::Seen;
            }
            let net = if let Recursion::Hoped(net) = self.recursion {
                Some(net)
            } else {
                None
            };
            (
                self.origin,
                self.out.first().map(|first| first.instr),
                Effect { net, leaves: 0 },
            )
        } else {
            let entry = dictionary.entry(word);
            (entry, dictionary.instr(entry), dictionary.effect(word))
        };
        let depth = self.cells.floor + self.cells.offset();
        let is_checked = first.is_some_and(|first| first.kind == Kind::Need && first.imm <= depth);
        let instr = Instr::with_imm(
            Kind::Call,
            entry as i32 + i32::from(is_checked && self.optimise),
        );
        self.call_with(instr, 0, effect)
    }

    pub(super) fn execute(&mut self) -> Result {
        self.reach(Bank::Cells, 1)?;
        self.call_with(Instr::new(Kind::Execute), 1, Effect::default())
    }

    pub(super) fn builtin(&mut self, word: WordId) -> Result {
        let host_word = match self.dictionary.get(word).map(|word| word.role) {
            Some(Role::Host(index)) => u16::try_from(index + 1).unwrap_or(0),
            _ => 0,
        };
        let [a, b] = host_word.to_le_bytes().map(Slot);
        let instr = Instr::with_imm(Kind::Builtin, word.index() as i32);
        self.call_with(instr.with_a(a).with_b(b), 0, Effect::default())
    }

    pub(super) fn leaf(&mut self, word: WordId) -> Result {
        let Some(leaf) = self.dictionary.leaf(word.index() as u32) else {
            return self.builtin(word);
        };
        self.reach(Bank::Cells, leaf.cells.inputs)?;
        if leaf.floats.inputs + leaf.floats.outputs > 0 {
            self.reach(Bank::Floats, leaf.floats.inputs)?;
        }
        let cells = self.exchange(Bank::Cells, leaf.cells)?;
        let floats = self.exchange(Bank::Floats, leaf.floats)?;
        let instr = Instr::with_imm(Kind::Leaf, word.index() as i32);
        self.end_block(instr.with_operands(cells, floats))?;
        self.called(false);
        Ok(())
    }

    /// Brings one stack home, and has a leaf's results replace its operands. Gives their slots.
    fn exchange(&mut self, bank: Bank, counts: Counts) -> Result<Range<u8>> {
        self.flush(bank, 0)?;
        let shadow = self.shadow(bank);
        let operands = shadow.top - counts.inputs..shadow.top;
        shadow.restart(
            operands.start + counts.outputs,
            shadow.returns,
            shadow.floor,
        );
        Ok(operands)
    }

    /// Ends a path that always throws, so its return-stack items need not be kept.
    pub(super) fn fail(&mut self, instr: Instr) -> Result {
        self.cells.returns = 0;
        self.hand_over(instr, 0)?;
        self.reachable = false;
        if instr.kind == Kind::Builtin {
            // Never reached. It tells readers of the code that the path ends.
            self.end_block(Instr::new(Kind::Halt))?;
        }
        Ok(())
    }

    pub(super) fn exit(&mut self) -> Result {
        self.hand_over(Instr::new(Kind::Return), 0)?;
        self.reachable = false;
        let net = self.drift.and_then(|drift| i8::try_from(drift).ok());
        let exits = &mut self.exits;
        exits.net = exits.net.or(net);
        exits.disagree |= net.is_none() || net != exits.net;
        exits.least_depth = Some(
            exits
                .least_depth
                .map_or(self.cells.floor, |least| least.min(self.cells.floor)),
        );
        Ok(())
    }

    /// At the end of a pass: guesses the effect of recursive calls, or checks the guess.
    pub(super) fn review_recursion(&mut self) {
        self.recursion = match (self.recursion, self.exits.net) {
            (Recursion::Seen, Some(net)) => Recursion::Hoped(net),
            (Recursion::Hoped(net), _) if self.exits.effect().net != Some(net) => {
                Recursion::Unknown
            }
            _ => return,
        };
        self.hopes_held = false;
    }
}
