//! The heap's records in an image, and back.

use super::{GRAIN, Heap, LARGEST_SMALL, NONE, PAGE, Page, Small, Use, run_list, small_list};
use crate::{
    error::Result,
    image::{
        ListWriter, ensure,
        records::{self, Pages},
    },
    quota::Quota,
};

impl Heap {
    pub(in crate::memory) fn frozen_pages(&self) -> impl Iterator<Item = Pages> {
        let mut next = 0;
        self.pages
            .iter()
            .zip(0..)
            .filter_map(move |(page, at)| match page.used_as {
                // A free run is described at both its ends.
                Use::Free(len) if at >= next => {
                    next = at + len;
                    Some(Pages::Free(len))
                }
                Use::Inside | Use::Free(_) => None,
                Use::Large(len) => Some(Pages::Large(len)),
                Use::Small(small) => Some(Pages::Small(small.size, small.taken)),
            })
    }

    /// Where each region in use may start.
    pub(in crate::memory) fn starts(&self) -> impl Iterator<Item = u32> {
        self.pages.iter().zip(0..).flat_map(|(page, at)| {
            let (places, size) = match page.used_as {
                Use::Small(small) => (small.places, small.size),
                Use::Large(_) => (1, 0),
                Use::Inside | Use::Free(_) => (0, 0),
            };
            (0..u32::from(places)).map(move |place| super::address_of(at) + place * u32::from(size))
        })
    }

    pub(in crate::memory) fn order_of_reuse(&self) -> Result<ListWriter> {
        let walk = |from: u32, step: fn(&Page) -> u32| {
            let known = |page: u32| Some(page).filter(|&page| page != NONE);
            core::iter::successors(known(from), move |&at| {
                known(step(&self.pages[at as usize]))
            })
        };
        let lasts = self
            .lists
            .iter()
            .filter_map(|&first| walk(first, |it| it.next).last());
        ListWriter::of(lasts.flat_map(|last| walk(last, |it| it.previous)))
    }

    /// `room` is how many bytes the memory has under the origin.
    pub(in crate::memory) fn thaw(
        record: &records::Annex,
        room: u32,
        quota: &mut Quota,
    ) -> Result<Self> {
        let (mut heap, mut follows_free) = (Self::default(), false);
        for pages in record.heap.iter() {
            let pages = pages?;
            let is_free = matches!(pages, Pages::Free(_));
            ensure(!(is_free && follows_free), "the heap")?;
            heap.append(pages, room / PAGE, quota)?;
            follows_free = is_free;
        }
        ensure(!follows_free, "the heap")?;
        for page in record.reuse.iter() {
            let page = page?;
            if let Some(list) = heap.list_of(page) {
                heap.unlink(page, list);
                heap.link(page, list);
            }
        }
        Ok(heap)
    }

    fn append(&mut self, pages: Pages, limit: u32, quota: &mut Quota) -> Result {
        let len = match pages {
            Pages::Free(len) | Pages::Large(len) => len,
            Pages::Small(..) => 1,
        };
        let first = self.pages.len() as u32;
        ensure((1..=limit - first).contains(&len), "the heap")?;
        let (last, inside) = (
            first + len - 1,
            Page {
                used_as: Use::Inside,
                previous: NONE,
                next: NONE,
            },
        );
        quota.pad(&mut self.pages, last as usize + 1, inside)?;
        match pages {
            Pages::Free(_) => self.record_run(last, len),
            Pages::Large(_) => self.page(last).used_as = Use::Large(len),
            Pages::Small(size, taken) => {
                let size = u32::from(size);
                ensure(
                    (GRAIN..=LARGEST_SMALL).contains(&size) && size.is_multiple_of(GRAIN),
                    "the heap",
                )?;
                let small = Small {
                    taken,
                    used: taken.count_ones() as u8,
                    ..Small::empty(size)
                };
                ensure(taken.unbounded_shr(small.places.into()) == 0, "the heap")?;
                self.page(last).used_as = Use::Small(small);
                if let Some(list) = self.list_of(last) {
                    self.link(last, list);
                }
            }
        }
        Ok(())
    }

    /// The list that a page belongs in, if any.
    fn list_of(&self, page: u32) -> Option<usize> {
        match self.pages.get(page as usize)?.used_as {
            Use::Small(small) if small.used < small.places => Some(small_list(small.size.into())),

            Use::Free(len) if self.is_last_of_run(page, len) => Some(run_list(len)),
            _ => None,
        }
    }

    /// Only that end of a free run is linked.
    fn is_last_of_run(&self, page: u32, len: u32) -> bool {
        self.pages[page as usize].previous != NONE || self.lists[run_list(len)] == page
    }
}
