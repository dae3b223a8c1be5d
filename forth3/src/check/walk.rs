//! Follows every path through a definition, in one pass over its operations.
//!
//! Paths that come to a place at the same depth go on as one. No loop is gone round twice: a path
//! that comes back to a loop's head ends there.

use alloc::vec::Vec;
use core::mem::take;

use super::{
    effect::{Depth, Effect, Original, Summary, Unknown, Value},
    path::{Drift, Path, Window},
};
use crate::{
    dictionary::{Label, Op, WordId},
    quota::Quota,
};

/// With more depths than this at one place, the checker gives up.
const PATH_LIMIT: usize = 16;
/// A loop with more turns counts as having this many. No comment lists so many items.
const TURN_LIMIT: i64 = 1000;

/// Which way a path went at a branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Choice {
    pub(super) at: u32,
    pub(super) jumps: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Ending {
    /// It returns, at the operation with this index.
    Exit(u32),
    /// It is back at this node, the head of a loop, at the same depth.
    Turn(u32),
    /// It is back at the head of a loop, at another depth.
    Drift(Drift),
}

/// The paths through a definition. Each node is a stretch of code at one depth.
#[derive(Default)]
pub(super) struct Graph {
    /// The choice that leads to each node, if one does. The first node is the start.
    pub(super) nodes: Vec<Option<Choice>>,
    /// From node to node. Those into a node come before those out of it.
    pub(super) links: Vec<(u32, u32)>,
    pub(super) ends: Vec<(Ending, Path)>,
    pub(super) parses: bool,
    /// It asks for the depth, or has a loop that may be working through a list.
    pub(super) is_elastic: bool,
}

/// The paths that have come to a label, or that entered a loop there.
#[derive(Clone, Default)]
struct Place {
    paths: Vec<Path>,
    /// The index of the operation, for the head of a loop that has been passed.
    head: Option<u32>,
}

struct Walk<'a> {
    graph: Graph,
    paths: Vec<Path>,
    places: Vec<Place>,
    /// Paths that reach deeper than this are kept apart from those that do not.
    allowed: Depth,
    at: u32,
    quota: &'a mut Quota,
}

pub(super) fn walk(
    ops: &[Op],
    allowed: Depth,
    callee: &dyn Fn(WordId) -> Result<Summary, Unknown>,
    quota: &mut Quota,
) -> Result<Graph, Unknown> {
    let mut walk = Walk {
        graph: Graph::default(),
        paths: Vec::new(),
        places: Vec::new(),
        allowed,
        at: 0,
        quota,
    };
    walk.quota.push(&mut walk.graph.nodes, None)?;
    walk.go_on(Path::start())?;
    for (at, &op) in ops.iter().enumerate() {
        walk.at = at as u32;
        let ends_branch = matches!(ops.get(at + 1), Some(Op::Label(_) | Op::Jump(_)));
        match op {
            Op::Label(label) => walk.land(label)?,
            Op::Head(label) => walk.enter_loop(label)?,
            _ if walk.paths.is_empty() => {}
            Op::Call(word) | Op::Builtin(word) | Op::Leaf(word) => {
                walk.call(&callee(word)?, ends_branch)?;
            }
            Op::Fail(_) => walk.paths.clear(),
            // A `Throw` stands for a trick with the return stack.
            Op::Execute | Op::Throw(_) | Op::VaryingR => return Err(Unknown),
            Op::Exit | Op::Jump(_) | Op::JumpIfZero(_) | Op::Loop(_) | Op::PlusLoop(_) => {
                walk.branch(op)?;
            }
            _ => {
                walk.graph.is_elastic |= op == Op::Depth;
                for path in &mut walk.paths {
                    path.step(op, Original(walk.at));
                }
            }
        }
    }
    Ok(walk.graph)
}

impl Walk<'_> {
    fn go_on(&mut self, path: Path) -> Result<(), Unknown> {
        Ok(self.quota.push(&mut self.paths, path)?)
    }

    fn end(&mut self, ending: Ending, path: Path) -> Result<(), Unknown> {
        Ok(self.quota.push(&mut self.graph.ends, (ending, path))?)
    }

    /// The same path in a new node, which it comes to by a choice if `jumps` says which.
    fn fork(&mut self, mut path: Path, jumps: Option<bool>) -> Result<Path, Unknown> {
        let (at, node) = (self.at, self.graph.nodes.len() as u32);
        let choice = jumps.map(|jumps| Choice { at, jumps });
        self.quota.push(&mut self.graph.nodes, choice)?;
        self.quota.push(&mut self.graph.links, (path.node, node))?;
        path.node = node;
        Ok(path)
    }

    /// Goes on with a path, as part of any other that has its depth.
    fn join(&mut self, path: Path) -> Result<(), Unknown> {
        let key = |Effect { takes, net }| (net, takes.max(self.allowed) == self.allowed);
        let is_twin = |other: &&mut Path| key(other.effect) == key(path.effect);
        if let Some(twin) = self.paths.iter_mut().find(is_twin) {
            twin.merge(path);
            let link = (path.node, twin.node);
            return Ok(self.quota.push(&mut self.graph.links, link)?);
        }
        if self.paths.len() == PATH_LIMIT {
            return Err(Unknown);
        }
        let path = self.fork(path, None)?;
        self.go_on(path)
    }

    fn place(&mut self, label: Label) -> Result<&mut Place, Unknown> {
        let len = label.index() + 1;
        self.quota.pad(&mut self.places, len, Place::default())?;
        self.places.get_mut(label.index()).ok_or(Unknown)
    }

    fn land(&mut self, label: Label) -> Result<(), Unknown> {
        let arrivals = [take(&mut self.paths), take(&mut self.place(label)?.paths)];
        let mut arrivals = arrivals.iter().flatten();
        arrivals.try_for_each(|&path| self.join(path))
    }

    fn enter_loop(&mut self, label: Label) -> Result<(), Unknown> {
        self.land(label)?;
        let mut paths = Vec::new();
        self.quota.extend(&mut paths, &self.paths)?;
        let head = Some(self.at);
        *self.place(label)? = Place { paths, head };
        for path in &mut self.paths {
            (path.data, path.kept) = Default::default();
        }
        Ok(())
    }

    fn call(&mut self, callee: &Summary, ends_branch: bool) -> Result<(), Unknown> {
        self.graph.parses |= callee.parses;
        if let [outcome] = callee.outcomes() {
            // In `dup 0< if throw then`, the test was surely for a code that is not zero.
            let throws = ends_branch && outcome.given == Some(false);
            self.paths.retain_mut(|path| {
                let next = outcome.given.map_or(Some(*path), |it| path.assuming(it));
                let next = next.filter(|_| !(throws && matches!(path.top(), Value::Like(_))));
                *path = next.unwrap_or(*path);
                path.apply(*outcome);
                next.is_some()
            });
            return Ok(());
        }
        for path in take(&mut self.paths) {
            for outcome in callee.outcomes() {
                if let Some(mut path) = outcome.given.map_or(Some(path), |it| path.assuming(it)) {
                    path.apply(*outcome);
                    self.join(path)?;
                }
            }
        }
        Ok(())
    }

    fn branch(&mut self, op: Op) -> Result<(), Unknown> {
        let paths = take(&mut self.paths);
        for &(mut path) in &paths {
            let (label, step) = match op {
                Op::Jump(label) => {
                    self.jump(label, path)?;
                    continue;
                }
                Op::JumpIfZero(label) => (label, None),
                Op::Loop(label) => (label, Some(Value::Known(1))),
                Op::PlusLoop(label) => (label, Some(path.top())),
                _ => {
                    self.end(Ending::Exit(self.at), path)?;
                    continue;
                }
            };
            let mut ways = [true, false].map(|truth| match step {
                Some(_) => Some(path),
                None => path.assuming(truth),
            });
            if !matches!(op, Op::Loop(_)) {
                for path in ways.iter_mut().flatten().chain([&mut path]) {
                    path.step(Op::Drop, Original(self.at));
                }
            }
            if let Some(step) = step
                && self.count_turns(label, step, path, paths.len() == 1)?
            {
                continue;
            }
            if let Some(path) = ways[0] {
                let path = self.fork(path, Some(false))?;
                self.go_on(path)?;
            }
            if let Some(path) = ways[1] {
                let path = self.fork(path, Some(true))?;
                self.jump(label, path)?;
            }
        }
        Ok(())
    }

    fn jump(&mut self, label: Label, path: Path) -> Result<(), Unknown> {
        let Some(head) = self.place(label)?.head else {
            let paths = &mut self.places[label.index()].paths;
            return Ok(self.quota.push(paths, path)?);
        };
        let change = |entry: &Path| path.effect.net - entry.effect.net;
        let size = |by: Depth| by.cells.unsigned_abs().max(by.floats.unsigned_abs());
        let entries = self.places[label.index()].paths.iter();
        // A loop with no entry at its head has been jumped into.
        let entry = entries.min_by_key(|it| size(change(it))).ok_or(Unknown)?;
        let ending = match change(entry) {
            Depth::ZERO => Ending::Turn(entry.node),
            by => {
                self.graph.is_elastic |= by.cells < 0 && is_list(&entry.data);
                Ending::Drift(Drift { head, by })
            }
        };
        self.end(ending, path)
    }

    /// Finishes a counted loop that changes the depth, if its bounds are known. A path that is not
    /// the only one may be taken on just some of the turns.
    fn count_turns(
        &mut self,
        label: Label,
        step: Value,
        path: Path,
        is_only: bool,
    ) -> Result<bool, Unknown> {
        let place = self.place(label)?;
        let (Some(head), [entry]) = (place.head, &place.paths[..]) else {
            return Ok(false);
        };
        let by = path.effect.net - entry.effect.net;
        let Some(turns) = turns(&entry.kept, step).filter(|_| by != Depth::ZERO) else {
            return Ok(false);
        };
        for turns in if is_only {
            turns..=turns
        } else {
            1..=turns.min(8)
        } {
            let (mut path, net) = (path, by * (turns - 1));
            path.effect.takes = path.effect.takes - net.min(Depth::ZERO);
            path.effect.net = path.effect.net + net;
            (path.data, path.drift) = (Window::default(), Some(Drift { head, by }));
            let path = self.fork(path, Some(false))?;
            self.go_on(path)?;
        }
        Ok(true)
    }
}

fn turns(kept: &Window, step: Value) -> Option<i32> {
    let ([Value::Known(first), Value::Known(limit), ..], Value::Known(step)) = (kept.0, step)
    else {
        return None;
    };
    let (span, step) = (i64::from(limit) - i64::from(first), i64::from(step));
    let turns = (span - i64::from(step > 0)).checked_div(step)? + 1;
    (turns > 0).then_some(turns.min(TURN_LIMIT) as i32)
}

/// Whether the stack is a list of numbers, whose last may end a loop that takes them.
fn is_list(data: &Window) -> bool {
    data.0[..3].iter().all(|it| matches!(it, Value::Known(_)))
}
