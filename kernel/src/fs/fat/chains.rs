//! Chains of clusters, each known by its first.

use super::{
    blocks::{BLOCK, ZEROS},
    cache::Cache,
    map::{ChainMap, Place},
    table::{Cluster, Table},
};
use crate::fs::{Error, Result};

pub(super) struct Chains {
    pub(super) table: Table,
    /// These outlast a file's being open, as some programs open it for each use.
    pub(super) maps: Cache<Cluster, ChainMap>,
}

impl Chains {
    pub(super) fn new(table: Table) -> Self {
        let maps = Cache::new();
        Self { table, maps }
    }

    pub(super) fn cluster_size(&self) -> u32 {
        self.table.geometry.cluster_size()
    }

    /// The place at `index`, or the last if the chain is shorter.
    pub(super) async fn seek(&mut self, first: Cluster, index: u32) -> Result<Place> {
        let known = match self.maps.get(first) {
            Some(map) => map.nearest(index),
            None => ChainMap::new(first).nearest(index),
        };
        if known.index == index {
            return Ok(known);
        }
        let mut map = self.take_map(first);
        let place = self.walk(&mut map, index).await?;
        self.maps.put(first, map);
        Ok(place)
    }

    /// Where byte `offset` of a chain is on the volume, and how many of `len` follow on there.
    pub(super) async fn locate(
        &mut self,
        first: Cluster,
        offset: u32,
        len: usize,
    ) -> Result<(u64, usize)> {
        let size = self.cluster_size();
        let (mut map, index) = (self.take_map(first), offset / size);
        let start = self.walk(&mut map, index).await?;
        if start.index < index {
            return Err(Error::Damaged);
        }
        let (mut count, mut found) = (1, (size - offset % size) as usize);
        while found < len
            && self.walk(&mut map, index + count).await?.cluster == start.cluster.plus(count)
        {
            count += 1;
            found += size as usize;
        }
        self.maps.put(first, map);
        let at = self.table.offset_of(start.cluster)? + u64::from(offset % size);
        Ok((at, found.min(len)))
    }

    /// Starts a chain of one cluster.
    pub(super) async fn begin(&mut self) -> Result<Cluster> {
        let first = self.table.allocate().await?;
        self.maps.take(first);
        Ok(first)
    }

    /// Makes a chain of at least `had` clusters `wanted` long, or leaves it as it was.
    pub(super) async fn extend(&mut self, first: Cluster, had: u32, wanted: u32) -> Result<()> {
        let tail = self.seek(first, wanted - 1).await?;
        if tail.index + 1 < had {
            return Err(Error::Damaged);
        }
        let mut map = self.take_map(first);
        let mut last = self.walk(&mut map, tail.index).await?;
        while last.index + 1 < wanted {
            let cluster = match self.table.allocate().await {
                Err(Error::Full) => {
                    self.maps.put(first, map);
                    return self.cut(first, tail.index + 1).await.and(Err(Error::Full));
                }
                allocated => allocated?,
            };
            self.table.link(last.cluster, Some(cluster)).await?;
            let index = last.index + 1;
            last = Place { index, cluster };
            map.note(last, self.room())?;
        }
        self.maps.put(first, map);
        Ok(())
    }

    /// Frees all but the first `kept` clusters.
    pub(super) async fn cut(&mut self, first: Cluster, kept: u32) -> Result<()> {
        let mut map = self.take_map(first);
        let Some(index) = kept.checked_sub(1) else {
            return self.table.release(first).await;
        };
        let last = self.walk(&mut map, index).await?;
        let rest = self.table.next(last.cluster).await?;
        map.cut(last);
        self.maps.put(first, map);
        if let Some(rest) = rest {
            self.table.link(last.cluster, None).await?;
            self.table.release(rest).await?;
        }
        Ok(())
    }

    /// A chain of one cluster of zeros, for a folder.
    pub(super) async fn begin_blank(&mut self) -> Result<Cluster> {
        let cluster = self.begin().await?;
        let (start, size) = (self.table.offset_of(cluster)?, self.cluster_size() as usize);
        let zeros = &ZEROS[..size.min(ZEROS.len())];
        for offset in (start..start + size as u64).step_by(zeros.len()) {
            self.table.blocks.store(offset / BLOCK, zeros).await?;
        }
        Ok(cluster)
    }

    fn take_map(&mut self, first: Cluster) -> ChainMap {
        self.maps
            .take(first)
            .unwrap_or_else(|| ChainMap::new(first))
    }

    /// So that a copy from one large file to another can keep the maps of both.
    fn room(&self) -> usize {
        self.maps.largest() / 3
    }

    async fn walk(&mut self, map: &mut ChainMap, index: u32) -> Result<Place> {
        let mut place = map.nearest(index);
        while place.index < index
            && let Some(cluster) = self.table.next(place.cluster).await?
        {
            let index = place.index + 1;
            place = Place { index, cluster };
            map.note(place, self.room())?;
        }
        Ok(place)
    }
}
