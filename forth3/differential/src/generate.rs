//! Random programs that always end. Most of each is sound, so that it runs far; now and then it
//! faults, or leaves the stack's depth to chance.

use alloc::{format, string::String, vec::Vec};
use core::fmt::Write;

use fastrand::Rng;

use crate::{
    observe::FORK,
    phrases::{FLOATS, HAZARDS, NUMBERS, OPERATORS, PHRASES, PRELUDE, TESTS},
};

/// How many cells, and how many floats.
#[derive(Clone, Copy, Default)]
struct Depth(usize, usize);

#[derive(Clone, Copy, Default)]
struct Signature {
    takes: Depth,
    leaves: Depth,
}

/// What surrounds the code that is being written.
#[derive(Clone, Copy, Default)]
struct Scope {
    nesting: u32,
    /// How many counted loops have their indices on top of the return stack.
    loops: u32,
    /// The return stack has more than those.
    is_covered: bool,
}

struct Generator {
    rng: Rng,
    text: String,
    depth: Depth,
    words: Vec<Signature>,
    current: Signature,
    locals: usize,
    /// One phrase in this many is a hazard.
    safety: u32,
    makes_calls: bool,
    uses_floats: bool,
}

pub(crate) fn program(seed: u64) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        safety: 8 << rng.u32(0..9),
        uses_floats: rng.bool(),
        rng,
        text: String::new(),
        depth: Depth::default(),
        words: Vec::new(),
        current: Signature::default(),
        locals: 0,
        makes_calls: false,
    };
    let mut lines: Vec<String> = PRELUDE.iter().copied().map(String::from).collect();
    for _ in 0..generator.rng.usize(2..8) {
        lines.push(generator.definition());
        for _ in 0..2 {
            lines.extend(generator.trial());
        }
        if generator.one_in(10) {
            lines.push(FORK.into());
        }
    }
    lines
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(0..n) == 0
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn say(&mut self, text: impl core::fmt::Display) {
        write!(self.text, "{text} ").expect("a string grows");
    }

    fn say_one_of(&mut self, phrases: &[&str]) {
        let phrase = self.choose(phrases);
        self.say(phrase);
    }

    fn number(&mut self) {
        let n = match self.rng.u32(0..4) {
            0 => self.rng.i32(..),
            1 => self.rng.i32(-20..20),
            _ => self.choose(NUMBERS),
        };
        self.say(n);
        self.depth.0 += 1;
    }

    fn float(&mut self) {
        self.say_one_of(FLOATS);
        self.depth.1 += 1;
    }

    /// Makes sure of the items, and counts them as taken.
    fn take(&mut self, Depth(cells, floats): Depth) {
        while self.depth.0 < cells {
            self.number();
        }
        while self.depth.1 < floats {
            self.float();
        }
        self.depth = Depth(self.depth.0 - cells, self.depth.1 - floats);
    }

    fn give(&mut self, Depth(cells, floats): Depth) {
        self.depth = Depth(self.depth.0 + cells, self.depth.1 + floats);
    }

    /// Brings the stacks to a depth, in a way that their values still matter.
    fn settle(&mut self, to: Depth) {
        for depth in (to.0..self.depth.0).rev() {
            self.say(if depth > 0 { "xor" } else { "v1 +!" });
        }
        for depth in (to.1..self.depth.1).rev() {
            self.say(if depth > 0 { "f+" } else { "f0< v1 +!" });
        }
        self.take(to);
        self.depth = to;
    }

    fn definition(&mut self) -> String {
        let mut depth = || {
            let floats = if self.uses_floats { 3 } else { 1 };
            let most = if self.one_in(8) { 14 } else { 4 };
            Depth(self.rng.usize(..most), self.rng.usize(..floats))
        };
        let (takes, leaves) = (depth(), depth());
        (self.current, self.depth) = (Signature { takes, leaves }, takes);
        self.makes_calls = !self.one_in(3);
        self.text = format!(": w{} ", self.words.len());
        self.locals = if self.one_in(3) {
            self.rng.usize(1..7)
        } else {
            0
        };
        if self.locals > 0 {
            self.take(Depth(self.locals, 0));
            self.say("{:");
            (0..self.locals).for_each(|n| self.say(format_args!("x{n}")));
            self.say(":}");
        }
        let length = 2 << self.rng.u32(0..6);
        self.block(Scope::default(), length);
        self.settle(leaves);
        self.say(";");
        self.words.push(self.current);
        core::mem::take(&mut self.text)
    }

    /// Lines that run the newest word, and show what it did.
    fn trial(&mut self) -> [String; 2] {
        self.depth = Depth::default();
        self.say("0 ticks !");
        let Depth(cells, floats) = self.current.takes;
        let short = usize::from(self.one_in(10));
        self.take(Depth(cells.saturating_sub(short), floats));
        self.say(format_args!("w{}", self.words.len() - 1));
        let end = if self.rng.bool() {
            "show"
        } else {
            "show abort"
        };
        [core::mem::take(&mut self.text), end.into()]
    }

    fn block(&mut self, scope: Scope, length: u32) {
        for _ in 0..self.rng.u32(..=length) {
            match self.rng.u32(0..20) {
                _ if self.one_in(self.safety) => self.say_one_of(HAZARDS),
                0..2 => self.number(),
                2 if self.uses_floats => self.float(),
                3..5 => self.by_constant(),
                5..7 => self.variable(scope),
                7..9 if scope.nesting < 3 => self.structure(scope),
                9 if self.makes_calls => self.call(),
                _ => self.phrase(),
            }
        }
    }

    /// A block that ends at a given depth, nearly always.
    fn inner_block(&mut self, mut scope: Scope, to: Depth) {
        scope.nesting += 1;
        self.block(scope, 8);
        if !self.one_in(self.safety / 4) {
            self.settle(to);
        }
        self.depth = to;
    }

    fn phrase(&mut self) {
        let (effect, phrases) = self.choose(PHRASES);
        let [takes, leaves, takes_floats, leaves_floats] = effect.map(usize::from);
        let phrase = self.choose(phrases);
        let calls = phrase == "." || phrases.contains(&"hook") || phrase.starts_with("v");
        if (takes_floats + leaves_floats > 0 && !self.uses_floats)
            || (calls && takes > 0 && !self.makes_calls)
            || takes > self.depth.0 + 3
        {
            return;
        }
        self.take(Depth(takes, takes_floats));
        self.say(phrase);
        self.give(Depth(leaves, leaves_floats));
    }

    fn by_constant(&mut self) {
        self.take(Depth(1, 0));
        if self.one_in(4) {
            let (divisor, op) = (self.choose(&NUMBERS[3..]), self.choose(&["/", "mod"]));
            self.say(format_args!("{divisor} {op}"));
            return self.give(Depth(1, 0));
        }
        self.number();
        if self.one_in(4) {
            self.say("swap");
        }
        self.say_one_of(&OPERATORS);
    }

    /// Uses a local or a loop's index.
    fn variable(&mut self, scope: Scope) {
        if scope.loops > 0 && self.rng.bool() {
            let index = if scope.loops > 1 && self.rng.bool() {
                "j"
            } else {
                "i"
            };
            self.say(index);
            self.give(Depth(1, 0));
        } else if self.locals > 0 {
            let local = self.rng.usize(..self.locals);
            if self.one_in(3) {
                self.take(Depth(1, 0));
                self.say("to");
            } else {
                self.give(Depth(1, 0));
            }
            self.say(format_args!("x{local}"));
        }
    }

    fn call(&mut self) {
        let index = self.rng.usize(..=self.words.len());
        let signature = self.words.get(index).copied().unwrap_or(self.current);
        self.take(signature.takes);
        match self.rng.u32(0..5) {
            _ if index == self.words.len() => self.say("tick tick tick tick tick tick recurse"),
            0 => self.say(format_args!("tick ['] w{index} execute")),
            1 => self.say(format_args!("tick ['] w{index} catch ?dup if . scrub then")),
            _ => self.say(format_args!("tick w{index}")),
        }
        self.give(signature.leaves);
    }

    fn test(&mut self) {
        match self.rng.u32(0..3) {
            0 => self.take(Depth(1, 0)),
            kind => {
                if kind == 1 {
                    self.number();
                }
                self.take(Depth(2, 0));
                self.say_one_of(TESTS);
            }
        }
    }

    fn structure(&mut self, scope: Scope) {
        let covered = Scope {
            loops: 0,
            is_covered: true,
            ..scope
        };
        match self.rng.u32(0..10) {
            0..3 => self.conditional(scope),
            3..6 => self.counted_loop(scope),
            6 => {
                let (before, is_while) = (self.depth, self.rng.bool());
                self.say("begin tick");
                if !is_while {
                    self.inner_block(scope, before);
                }
                self.say("ticks @ 3 and");
                self.say(if is_while { "while" } else { "0= until" });
                if is_while {
                    self.inner_block(scope, before);
                    self.say("repeat");
                }
            }
            7 => {
                self.take(Depth(1, 0));
                self.say("3 and case");
                let before = self.depth;
                for n in 0..self.rng.u32(1..4) {
                    self.say(format_args!("{n} of"));
                    self.inner_block(scope, before);
                    self.say("endof");
                }
                self.say("endcase");
            }
            8 if !scope.is_covered => {
                self.test();
                self.say("if");
                let before = self.depth;
                self.settle(self.current.leaves);
                (0..scope.loops).for_each(|_| self.say("unloop"));
                self.say("exit then");
                self.depth = before;
            }
            _ => {
                let cells = self.rng.usize(1..3);
                self.take(Depth(cells, 0));
                self.say(if cells == 1 { ">r" } else { "2>r" });
                self.inner_block(covered, self.depth);
                self.say(if cells == 1 { "r>" } else { "2r>" });
                self.give(Depth(cells, 0));
            }
        }
    }

    fn conditional(&mut self, scope: Scope) {
        self.test();
        self.say("if");
        let before = self.depth;
        if self.rng.bool() {
            let after = Depth(self.rng.usize(..=before.0 + 1), before.1);
            self.inner_block(scope, after);
            self.say("else");
            self.depth = before;
            self.inner_block(scope, after);
        } else {
            self.inner_block(scope, before);
        }
        self.say("then");
    }

    fn counted_loop(&mut self, scope: Scope) {
        let (start, turns) = (self.choose(NUMBERS), self.rng.i32(1..5));
        let step = self.choose(&[1, 1, 1, 2, 3, 255, 256, 5000, -1, -3, 1 << 28]);
        let limit = start.wrapping_add(turns * step - self.rng.i32(0..2) * (step / 2));
        let begin = self.choose(&["do", "?do"]);
        self.say(format_args!("{limit} {start} {begin}"));
        let scope = Scope {
            loops: scope.loops + 1,
            ..scope
        };
        let before = self.depth;
        self.inner_block(scope, before);
        match self.rng.u32(0..8) {
            0 => self.say("tick v0 @ 7 and 2 - 1 or +loop"),
            1 => self.say(format_args!("i 3 and 3 = if leave then {step} +loop")),
            2 => self.say("tick i +loop"),
            _ if step == 1 => self.say("loop"),
            _ => self.say(format_args!("{step} +loop")),
        }
    }
}
