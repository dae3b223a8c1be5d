//! The stacks at one place in a definition, for the paths that come there at one depth.

use super::effect::{Depth, Effect, Original, Outcome, Value};
use crate::{
    dictionary::Op,
    instructions::{Alu, Cond},
};

/// The top of a stack, from the top down. Nothing is known of what is below.
#[derive(Clone, Copy, Default)]
pub(super) struct Window(pub(super) [Value; 8]);

impl Window {
    fn push(&mut self, value: Value) {
        self.0.copy_within(..7, 1);
        self.0[0] = value;
    }

    fn remove(&mut self, at: usize) -> Value {
        let Some(&value) = self.0.get(at) else {
            return Value::Any;
        };
        self.0.copy_within(at + 1.., at);
        self.0[7] = Value::Any;
        value
    }

    fn copy(&mut self, at: usize, name: Original) -> Value {
        self.0.get_mut(at).map_or(Value::Any, |value| {
            if *value == Value::Any {
                *value = Value::Like(name);
            }
            *value
        })
    }
}

/// A loop whose turns change the depth.
#[derive(Clone, Copy)]
pub(super) struct Drift {
    /// The index of the loop's first operation.
    pub(super) head: u32,
    pub(super) by: Depth,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    /// What has been done since the start of the word.
    pub(super) effect: Effect,
    pub(super) data: Window,
    pub(super) kept: Window,
    /// The cell that was on top at the start.
    argument: Value,
    /// The last loop with known bounds that changed the depth.
    pub(super) drift: Option<Drift>,
    /// The stretch of code that it is in.
    pub(super) node: u32,
}

impl Path {
    pub(super) fn start() -> Self {
        let mut path = Self {
            argument: Value::Like(Original(u32::MAX)),
            ..Self::default()
        };
        path.data.push(path.argument);
        path
    }

    pub(super) fn top(&self) -> Value {
        self.data.0[0]
    }

    pub(super) fn outcome(&self) -> Outcome {
        let top = Some(self.top()).filter(|top| top.truth().is_some());
        Outcome {
            effect: self.effect,
            given: self.argument.truth(),
            top: top.unwrap_or_default(),
        }
    }

    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        let stacks = self.data.0.iter_mut().chain(&mut self.kept.0);
        stacks.chain([&mut self.argument])
    }

    /// Takes in a path of the same depth.
    pub(super) fn merge(&mut self, mut other: Self) {
        self.effect.takes = self.effect.takes.max(other.effect.takes);
        self.drift = self.drift.or(other.drift);
        for (value, other) in self.values().zip(other.values()) {
            *value = value.or(*other);
        }
    }

    /// The same path, if its top cell can have that truth.
    pub(super) fn assuming(mut self, truth: bool) -> Option<Self> {
        let (original, truth) = match self.top() {
            Value::Like(original) => (original, truth),
            Value::Unlike(original) => (original, !truth),
            top => return (top.truth() != Some(!truth)).then_some(self),
        };
        for value in self.values() {
            if *value == Value::Like(original) {
                *value = Value::of_truth(truth);
            } else if *value == Value::Unlike(original) {
                *value = Value::of_truth(!truth);
            }
        }
        Some(self)
    }

    pub(super) fn apply(&mut self, Outcome { effect, top, .. }: Outcome) {
        self.effect = self.effect.then(effect);
        for _ in 0..effect.takes.cells.min(8) {
            self.data.remove(0);
        }
        for _ in 0..effect.leaves().cells.min(8) {
            self.data.push(Value::Any);
        }
        if top != Value::Any {
            self.data.0[0] = top;
        }
    }

    /// Runs an operation that neither branches nor calls. `name` is its own, for what it copies.
    pub(super) fn step(&mut self, op: Op, name: Original) {
        let (data, kept) = (&mut self.data, &mut self.kept);
        let [b, a, ..] = data.0;
        let top = match op {
            Op::Literal(n) => Value::Known(n),
            Op::Pick(n) => data.copy(n.into(), name),
            Op::Roll(n) => data.remove(n.into()),
            Op::RPick(n) => kept.copy(n.into(), name),
            Op::Binary(alu) => calculate(alu, a, b),
            _ => Value::Any,
        };
        match op {
            Op::ToR => kept.push(b),
            Op::RSet(n) => kept.0.get_mut(usize::from(n)).map_or((), |cell| *cell = b),
            Op::RDrop(n) => (0..n.min(8)).for_each(|_| _ = kept.remove(0)),
            _ => {}
        }
        let ([takes, leaves], [takes_floats, leaves_floats]) = match op {
            Op::Pick(n) | Op::Roll(n) => {
                // The cells that these pass over keep their values.
                data.push(top);
                let (takes, net) = (i32::from(n) + 1, matches!(op, Op::Pick(_)).into());
                let (takes, net) = (Depth::new(takes, 0), Depth::new(net, 0));
                self.effect = self.effect.then(Effect { takes, net });
                return;
            }
            Op::Literal(_) | Op::RPick(_) | Op::Depth | Op::Here => ([0, 1], [0, 0]),
            Op::Drop | Op::ToR | Op::RSet(_) => ([1, 0], [0, 0]),
            Op::PickAny | Op::Fetch(_) => ([1, 1], [0, 0]),
            Op::Binary(_) => ([2, 1], [0, 0]),
            Op::Divide(_) => ([3, 1], [0, 0]),
            Op::Store(_) => ([2, 0], [0, 0]),
            Op::FloatLiteral(_) => ([0, 0], [0, 1]),
            Op::FloatPick(n) => ([0, 0], [i32::from(n) + 1, i32::from(n) + 2]),
            Op::FloatRoll(n) => ([0, 0], [i32::from(n) + 1; 2]),
            Op::FloatDrop => ([0, 0], [1, 0]),
            Op::FloatBinary(_) => ([0, 0], [2, 1]),
            Op::FloatUnary(_) => ([0, 0], [1, 1]),
            Op::FloatCompare(_) => ([0, 1], [2, 0]),
            Op::FloatFromCell | Op::FloatFetch => ([1, 0], [0, 1]),
            Op::FloatFromBits => ([2, 0], [0, 1]),
            Op::FloatBits(_) => ([0, 1], [1, 0]),
            Op::FloatStore => ([1, 0], [1, 0]),
            _ => return,
        };
        let takes = Depth::new(takes, takes_floats);
        let effect = Effect::new(takes, Depth::new(leaves, leaves_floats));
        self.apply(Outcome {
            top,
            ..effect.into()
        });
    }
}

fn calculate(alu: Alu, a: Value, b: Value) -> Value {
    match (alu, a, b) {
        (_, Value::Known(a), Value::Known(b)) => alu.apply(a, b).map_or(Value::Any, Value::Known),
        (Alu::Flag(Cond::Ne), _, Value::Known(0)) => a,
        (Alu::Flag(Cond::Eq), Value::NonZero, Value::Known(0)) => Value::Known(0),
        (Alu::Flag(Cond::Eq), Value::Like(original), Value::Known(0)) => Value::Unlike(original),
        (Alu::Flag(Cond::Eq), Value::Unlike(original), Value::Known(0)) => Value::Like(original),
        _ => Value::Any,
    }
}
