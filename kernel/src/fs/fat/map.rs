//! Places in one chain of clusters, so that a jump need not walk from its start.

use alloc::vec::Vec;

use hadris_fat_raw::ChainGuard;

use super::{cache::Footprint, table::Cluster};
use crate::fs::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// How many clusters come before it.
    pub(super) index: u32,
    pub(super) cluster: Cluster,
}

/// Clusters that are next to each other on the disk too.
#[derive(Clone, Copy)]
struct Run {
    start: Place,
    len: u32,
}

pub(super) struct ChainMap {
    first: Cluster,
    /// In order. All of them, until there is no more room.
    runs: Vec<Run>,
    /// From then on, how far apart those that are kept must start.
    spacing: u32,
    furthest: Place,
    /// So that reading on from here is quick, however few runs are kept.
    latest: Place,
    guard: ChainGuard,
}

impl Footprint for ChainMap {
    fn footprint(&self) -> usize {
        self.runs.capacity() * size_of::<Run>()
    }
}

impl ChainMap {
    pub(super) fn new(first: Cluster) -> Self {
        let start = Place {
            index: 0,
            cluster: first,
        };
        Self {
            first,
            runs: Vec::new(),
            spacing: 1,
            furthest: start,
            latest: start,
            guard: ChainGuard::new(first.number()),
        }
    }

    /// The last known place that is not past `index`.
    pub(super) fn nearest(&self, index: u32) -> Place {
        let before = self.runs.partition_point(|run| run.start.index <= index);
        let mut best = Place {
            index: 0,
            cluster: self.first,
        };
        if let Some(&Run { start, len }) = self.runs[..before].last() {
            let within = (index - start.index).min(len - 1);
            best.index = start.index + within;
            best.cluster = start.cluster.plus(within);
        }
        for known in [self.latest, self.furthest] {
            if (best.index..=index).contains(&known.index) {
                best = known;
            }
        }
        best
    }

    /// Notes a step along the chain, in no more than `room` bytes.
    pub(super) fn note(&mut self, place: Place, room: usize) -> Result<()> {
        self.latest = place;
        if place.index <= self.furthest.index {
            return Ok(());
        }
        if !self.guard.step(place.cluster.number()) {
            return Err(Error::Damaged);
        }
        self.furthest = place;
        match self.runs.last_mut() {
            Some(Run { start, len })
                if start.index + *len == place.index
                    && start.cluster.plus(*len) == place.cluster =>
            {
                *len += 1;
            }
            Some(run) if place.index - run.start.index < self.spacing => {}
            _ => self.begin_run(place, room),
        }
        Ok(())
    }

    /// The chain now ends at `last`.
    pub(super) fn cut(&mut self, last: Place) {
        let kept = self
            .runs
            .partition_point(|run| run.start.index <= last.index);
        self.runs.truncate(kept);
        if let Some(run) = self.runs.last_mut() {
            run.len = run.len.min(last.index + 1 - run.start.index);
        }
        (self.furthest, self.latest) = (last, last);
        self.guard = ChainGuard::new(last.cluster.number());
    }

    fn begin_run(&mut self, start: Place, room: usize) {
        let len = self.runs.len();
        if len == self.runs.capacity() {
            let more = len
                .max(1)
                .min((room / size_of::<Run>()).saturating_sub(len));
            if more == 0 || self.runs.try_reserve_exact(more).is_err() {
                self.thin_out(start.index);
            }
        }
        if self.runs.len() < self.runs.capacity() {
            self.runs.push(Run { start, len: 1 });
        }
    }

    /// Keeps about half of the runs, evenly spread over the `clusters` so far.
    fn thin_out(&mut self, clusters: u32) {
        let kept = (self.runs.len() as u32 / 2).max(1);
        self.spacing = clusters.div_ceil(kept);
        let mut due = 0;
        self.runs.retain(|run| {
            let is_due = run.start.index >= due;
            if is_due {
                due = run.start.index + self.spacing;
            }
            is_due
        });
    }
}
