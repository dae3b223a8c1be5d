//! What running a word does to the stacks, as far as its callers need to know.

use core::ops::{Add, Mul, Sub};

/// A number of cells and of floats: a depth, or a change of it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Depth {
    pub(super) cells: i32,
    pub(super) floats: i32,
}

impl Depth {
    pub(super) const ZERO: Self = Self::new(0, 0);
    pub(super) const UNLIMITED: Self = Self::new(i32::MAX, i32::MAX);

    pub(super) const fn new(cells: i32, floats: i32) -> Self {
        Self { cells, floats }
    }

    fn zip(self, other: Self, each: fn(i32, i32) -> i32) -> Self {
        Self::new(
            each(self.cells, other.cells),
            each(self.floats, other.floats),
        )
    }

    pub(super) fn min(self, other: Self) -> Self {
        self.zip(other, i32::min)
    }

    pub(super) fn max(self, other: Self) -> Self {
        self.zip(other, i32::max)
    }

    pub(super) fn total(self) -> i32 {
        self.cells.saturating_add(self.floats)
    }
}

impl Add for Depth {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, i32::saturating_add)
    }
}

impl Sub for Depth {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, i32::saturating_sub)
    }
}

impl Mul<i32> for Depth {
    type Output = Self;

    fn mul(self, times: i32) -> Self {
        self.zip(Self::new(times, times), i32::saturating_mul)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Effect {
    /// How far below its start it reaches.
    pub(super) takes: Depth,
    pub(super) net: Depth,
}

impl Effect {
    pub(super) fn new(takes: Depth, leaves: Depth) -> Self {
        let net = leaves - takes;
        Self { takes, net }
    }

    pub(super) fn leaves(self) -> Depth {
        self.takes + self.net
    }

    pub(super) fn then(self, next: Self) -> Self {
        Self {
            takes: self.takes.max(next.takes - self.net),
            net: self.net + next.net,
        }
    }
}

/// Names a cell that has been copied, so that a test of one copy tells of the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Original(pub(super) u32);

/// What is known of a cell.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Value {
    #[default]
    Any,
    Known(i32),
    NonZero,
    /// It is zero just when the original is.
    Like(Original),
    /// It is zero just when the original is not.
    Unlike(Original),
}

impl Value {
    pub(super) fn truth(self) -> Option<bool> {
        match self {
            Self::Known(n) => Some(n != 0),
            Self::NonZero => Some(true),
            _ => None,
        }
    }

    pub(super) fn of_truth(truth: bool) -> Self {
        if truth { Self::NonZero } else { Self::Known(0) }
    }

    /// What holds of a cell that is one of the two.
    pub(super) fn or(self, other: Self) -> Self {
        match (self.truth(), other.truth()) {
            _ if self == other => self,
            (Some(true), Some(true)) => Self::NonZero,
            _ => Self::Any,
        }
    }
}

/// One way in which a word returns.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub(super) effect: Effect,
    /// Whether the top cell must have been true, as for `?dup`, or false, as for `throw`.
    pub(super) given: Option<bool>,
    /// The top cell afterwards.
    pub(super) top: Value,
}

impl From<Effect> for Outcome {
    fn from(effect: Effect) -> Self {
        Self {
            effect,
            ..Self::default()
        }
    }
}

/// All the ways in which a word returns: none, if it never does.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    outcomes: [Outcome; 3],
    len: u8,
    /// It reads the input, so a name in its comment may stand for text.
    pub(super) parses: bool,
}

impl Summary {
    pub(super) fn of(effect: Effect) -> Self {
        Self {
            outcomes: [effect.into(); _],
            len: 1,
            parses: false,
        }
    }

    pub(super) fn outcomes(&self) -> &[Outcome] {
        &self.outcomes[..self.len.into()]
    }

    /// Fails if the word has too many outcomes to follow.
    pub(super) fn add(&mut self, new: Outcome) -> Result<(), Unknown> {
        let mut old = self.outcomes.iter_mut().take(self.len.into());
        if let Some(old) = old.find(|old| old.effect.net == new.effect.net) {
            old.effect.takes = old.effect.takes.max(new.effect.takes);
            old.given = old.given.filter(|_| old.given == new.given);
            old.top = old.top.or(new.top);
        } else {
            *self
                .outcomes
                .get_mut(usize::from(self.len))
                .ok_or(Unknown)? = new;
            self.len += 1;
        }
        Ok(())
    }
}

/// The checker cannot tell, and so says nothing. Running out of memory is one cause.
#[derive(Clone, Copy)]
pub(super) struct Unknown;

impl From<crate::error::OutOfMemory> for Unknown {
    fn from(_: crate::error::OutOfMemory) -> Self {
        Self
    }
}
