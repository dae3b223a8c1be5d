//! Compares the paths through a definition with its comment.
//!
//! Two tests may always agree in a way that the checker cannot see, so one wrong path proves
//! nothing. A branch is at fault only if no way on from it ends as the comment says.

use alloc::vec::Vec;

use super::{
    comment::Comment,
    effect::{Depth, Effect, Summary, Unknown},
    path::{Drift, Path},
    walk::{Choice, Ending, Graph},
};
use crate::quota::Quota;

/// A pass carries what is known round one more loop of a nest.
const PASS_LIMIT: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Count(Effect),
    Branches {
        one: Effect,
        another: Effect,
    },
    /// What each turn does.
    Loop(Depth),
}

pub(super) enum Verdict {
    /// It changes the depth by this, if it returns.
    Sound(Option<Depth>),
    /// With the index of the operation to blame, unless that is the whole definition.
    Faulty(Fault, Option<u32>),
}

/// The ends that can be reached from a node.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Prospect {
    can_be_right: bool,
    /// The index of a wrong one. The first is kept, as a loop's ends come before the word's.
    wrong: Option<u32>,
}

impl Prospect {
    fn or(self, other: Self) -> Self {
        let first = self.wrong.zip(other.wrong).map(|(a, b)| a.min(b));
        Self {
            can_be_right: self.can_be_right || other.can_be_right,
            wrong: first.or(self.wrong).or(other.wrong),
        }
    }

    fn doom(self) -> Option<u32> {
        self.wrong.filter(|_| !self.can_be_right)
    }
}

impl Graph {
    fn exits(&self) -> impl Iterator<Item = &Path> {
        let exits = self
            .ends
            .iter()
            .filter(|it| matches!(it.0, Ending::Exit(_)));
        exits.map(|(_, path)| path)
    }

    fn drifts(&self) -> impl Iterator<Item = Drift> {
        self.ends.iter().filter_map(|(ending, _)| match ending {
            Ending::Drift(drift) => Some(*drift),
            _ => None,
        })
    }

    /// What callers may expect: just the exits with this change of depth, if it is known.
    pub(super) fn summary(&self, net: Option<Depth>) -> Result<Summary, Unknown> {
        if net.is_none() && self.drifts().next().is_some() {
            return Err(Unknown);
        }
        let mut summary = Summary::default();
        summary.parses = self.parses;
        let mut exits = self
            .exits()
            .filter(|it| net.is_none_or(|net| net == it.effect.net));
        exits.try_for_each(|path| summary.add(path.outcome()))?;
        Ok(summary)
    }

    /// Whether what one loop pushes may be what another takes.
    fn loops_may_cancel(&self) -> bool {
        let counted = self.ends.iter().filter_map(|(_, path)| path.drift);
        let (least, most) = (self.drifts().chain(counted))
            .fold((Depth::ZERO, Depth::ZERO), |(least, most), drift| {
                (least.min(drift.by), most.max(drift.by))
            });
        (least.cells < 0 && most.cells > 0 || least.floats < 0 && most.floats > 0)
            && self.drifts().next().is_some()
    }

    pub(super) fn judge(&self, comment: &Comment, quota: &mut Quota) -> Result<Verdict, Unknown> {
        // A comment may have several readings, but all paths must keep to the same one.
        let mut nets = Vec::new();
        for Path { effect, .. } in self.exits() {
            if comment.allows(*effect) && !nets.contains(&effect.net) {
                quota.push(&mut nets, effect.net)?;
            }
        }
        let mut verdict = self.judge_by(comment, nets.pop(), quota)?;
        while let (Verdict::Faulty(..), Some(net)) = (&verdict, nets.pop()) {
            verdict = self.judge_by(comment, Some(net), quota)?;
        }
        let may_vary = self.is_elastic || comment.may_vary;
        match verdict {
            _ if self.loops_may_cancel() => Err(Unknown),
            Verdict::Faulty(Fault::Branches { .. } | Fault::Loop(_), _) if may_vary => Err(Unknown),
            verdict => Ok(verdict),
        }
    }

    fn prospects(
        &self,
        comment: &Comment,
        net: Option<Depth>,
        quota: &mut Quota,
    ) -> Result<Vec<Prospect>, Unknown> {
        let mut nodes = Vec::new();
        quota.pad(&mut nodes, self.nodes.len(), Prospect::default())?;
        let is_endless = self.exits().next().is_none();
        for _ in 0..PASS_LIMIT {
            let mut has_changed = false;
            let mut widen = |nodes: &mut [Prospect], node: u32, by| {
                let node = &mut nodes[node as usize];
                has_changed |= core::mem::replace(node, node.or(by)) != *node;
            };
            for (index, (ending, Path { effect, node, .. })) in self.ends.iter().enumerate() {
                let right = |can_be_right| Prospect {
                    can_be_right,
                    wrong: None,
                };
                let prospect = match (*ending, comment.covers(effect.takes)) {
                    (Ending::Exit(_), true) if Some(effect.net) == net => right(true),
                    (Ending::Turn(head), true) => {
                        right(is_endless || nodes[head as usize].can_be_right)
                    }
                    _ => Prospect {
                        can_be_right: false,
                        wrong: Some(index as u32),
                    },
                };
                widen(&mut nodes, *node, prospect);
            }
            for &(from, to) in self.links.iter().rev() {
                let prospect = nodes[to as usize];
                widen(&mut nodes, from, prospect);
            }
            if !has_changed {
                return Ok(nodes);
            }
        }
        Err(Unknown)
    }

    fn judge_by(
        &self,
        comment: &Comment,
        net: Option<Depth>,
        quota: &mut Quota,
    ) -> Result<Verdict, Unknown> {
        let prospects = self.prospects(comment, net, quota)?;
        let mut doomed = prospects[0].doom().map(|end| (end, None));
        // The nodes that one branch leads to are made together.
        let (mut sides, mut last) = ([Prospect::default(); 2], 0);
        let choices = self.nodes.iter().zip(&prospects);
        let choices = choices.filter_map(|(choice, prospect)| Some(((*choice)?, *prospect)));
        let (at, jumps) = (u32::MAX, false);
        for (choice, prospect) in choices.chain([(Choice { at, jumps }, sides[0])]) {
            if choice.at != last {
                let end = sides[0].doom().or(sides[1].doom());
                doomed = doomed.or(end.map(|end| (end, Some(last))));
                (sides, last) = (Default::default(), choice.at);
            }
            let side = &mut sides[usize::from(choice.jumps)];
            *side = side.or(prospect);
        }
        Ok(match doomed {
            Some((end, branch)) => self.blame(end as usize, branch, net),
            None => Verdict::Sound(net),
        })
    }

    /// Says what is wrong with an end, which a branch may have made inevitable.
    fn blame(&self, end: usize, branch: Option<u32>, net: Option<Depth>) -> Verdict {
        let (ending, Path { effect, drift, .. }) = self.ends[end];
        let mut others = self.exits().map(|path| path.effect);
        let other = others.find(|it| net.map_or(it.net != effect.net, |net| it.net == net));
        match (ending, drift, other) {
            (Ending::Drift(drift), ..) | (Ending::Exit(_), Some(drift), _) => {
                Verdict::Faulty(Fault::Loop(drift.by), Some(drift.head))
            }
            (Ending::Exit(at), _, Some(another)) if another.net != effect.net => {
                let is_early = !self.is_last_exit(at);
                let first_branch = self.nodes.iter().flatten().next().map(|choice| choice.at);
                let at = Some(at).filter(|_| is_early).or(branch).or(first_branch);
                let one = effect;
                Verdict::Faulty(Fault::Branches { one, another }, at)
            }
            (Ending::Exit(_), ..) => Verdict::Faulty(Fault::Count(effect), None),
            // The body of a loop reaches too deep.
            (Ending::Turn(_), ..) => {
                let net = self.exits().next().map_or(effect.net, |it| it.effect.net);
                let takes = effect.takes.max(Depth::ZERO - net);
                Verdict::Faulty(Fault::Count(Effect { takes, net }), None)
            }
        }
    }

    fn is_last_exit(&self, at: u32) -> bool {
        matches!(self.ends.last(), Some((Ending::Exit(last), _)) if *last == at)
    }
}
