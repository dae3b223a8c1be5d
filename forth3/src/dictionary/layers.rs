//! How VMs share a dictionary. A layer that is shared is frozen, so whoever defines something next
//! adds a layer over it, and copies nothing.
//!
//! The bottom layer has the built-in words. A word's code is in the same layer as the word.

use core::ops::Deref;

use super::{Dictionary, Table, WordId};
use crate::{
    error::OutOfMemory,
    pointer::{Arc, is_unique, try_arc},
    quota::{Quota, footprint, trim},
};

/// From this depth, a VM flattens layers before it adds one over a layer of its own.
const DEEP: u8 = 4;
/// A new fork waits for longer, or each of a thousand would flatten the same layers.
const DEEP_FOR_A_FORK: u8 = 16;

pub(super) type Flattener = fn(&mut Layers, WordId, &mut Quota) -> Result<(), OutOfMemory>;

/// One VM's hold on a dictionary.
pub(crate) struct Layers {
    top: Arc<Dictionary>,
    /// The layers from this depth up are charged to this VM.
    own_from: u8,
    /// Counts the times that it may have changed, or moved.
    #[cfg(feature = "optimiser")]
    pub(crate) edits: u32,
}

impl Layers {
    /// An empty bottom layer, to be filled and then [sealed](Dictionary::seal).
    pub(crate) fn new(built_in: usize, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        let mut top = empty_layer()?;
        Arc::get_mut(&mut top)
            .ok_or(OutOfMemory)?
            .become_bottom(built_in, quota)?;
        Ok(Self::holding(top, 0))
    }

    fn holding(top: Arc<Dictionary>, own_from: u8) -> Self {
        Self {
            top,
            own_from,
            #[cfg(feature = "optimiser")]
            edits: 0,
        }
    }

    /// Another hold on the same words, which is charged for none of them.
    pub(crate) fn fork(&self) -> Self {
        self.allow_flattening();
        Self::holding(Arc::clone(&self.top), self.top.depth + 1)
    }

    /// Likewise, but charged for all of them. It is only for the bottom layer.
    pub(crate) fn adopt(&self) -> Self {
        Self::holding(Arc::clone(&self.top), 0)
    }

    /// A hold on the bottom layer alone.
    #[cfg(feature = "freeze")]
    pub(crate) fn bottom(&self) -> Self {
        let lowest = core::iter::successors(Some(&self.top), |layer| layer.below.as_ref()).last();
        Self::holding(Arc::clone(lowest.unwrap_or(&self.top)), 0).fork()
    }

    /// A fork that is charged for so many layers from the top, or for all.
    #[cfg(feature = "freeze")]
    pub(crate) fn paying_for(&self, layers: Option<u8>) -> Self {
        let own_from = layers.map_or(0, |layers| {
            (self.top.depth + 1).saturating_sub(layers).max(1)
        });
        Self {
            own_from,
            ..self.fork()
        }
    }

    /// For a fork that takes its parent's place.
    #[cfg(feature = "freeze")]
    pub(crate) fn succeed(&mut self, parent: &Self) {
        (self.own_from, self.edits) = (
            self.own_from.min(parent.own_from),
            parent.edits.wrapping_add(1),
        );
    }

    /// The depth of the lowest layer that it is charged for.
    #[cfg(feature = "freeze")]
    pub(crate) fn own_from(&self) -> u8 {
        self.own_from
    }

    /// Readies it for a change to a word in a frozen layer. Firmware that never forks has no need.
    fn allow_flattening(&self) {
        self.top.flattener.call_once(|| Self::flatten_for);
    }

    /// Whether it is still as it was when it was forked.
    pub(crate) fn is_inherited(&self) -> bool {
        self.own_from > self.top.depth
    }

    /// The index of the first word that this VM did not get from a parent.
    pub(crate) fn first_own_word(&self) -> u32 {
        match self.is_inherited() {
            true => self.top.len(),
            false => self.top.facts.inherited,
        }
    }

    pub(crate) fn owns_the_bottom(&self) -> bool {
        self.own_from == 0
    }

    pub(crate) fn footprint(&self) -> usize {
        self.footprint_from(0)
    }

    fn footprint_from(&self, depth: u8) -> usize {
        let depth = depth.max(self.own_from);
        let charged = self.top.layers().take_while(|layer| layer.depth >= depth);
        charged.map(Dictionary::footprint).sum()
    }

    /// The top layer, to be added to.
    #[inline]
    pub(crate) fn edit(&mut self, quota: &mut Quota) -> Result<&mut Dictionary, OutOfMemory> {
        self.edit_from(WordId(u32::MAX), quota)
    }

    /// The top layer, once it holds `word` and all later ones, so that they can be changed. A
    /// built-in word can be changed only until its layer is sealed.
    pub(crate) fn edit_from(
        &mut self,
        word: WordId,
        quota: &mut Quota,
    ) -> Result<&mut Dictionary, OutOfMemory> {
        #[cfg(feature = "optimiser")]
        {
            self.edits = self.edits.wrapping_add(1);
        }
        let top = &self.top;
        let is_frozen = self.is_inherited() || top.is_sealed || !is_unique(top);
        if is_frozen || word.0 < top.words.start && top.depth > 0 {
            match top.flattener.get() {
                Some(flatten_for) => flatten_for(self, word, quota),
                None => self.add_layer(quota),
            }?;
        }
        Arc::get_mut(&mut self.top).ok_or(OutOfMemory)
    }

    #[cold]
    pub(crate) fn add_layer(&mut self, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let mut after = *quota;
        self.top = self.layer_over(&self.top, &mut after)?;
        *quota = after;
        Ok(())
    }

    /// Makes the top layer its own, and one that holds `word` if that is in the dictionary.
    fn flatten_for(&mut self, word: WordId, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let depth = match word.0 < self.top.len() {
            true => self.top.layer_of_word(word).depth.max(1),
            false => self.depth_for_a_new_layer(),
        };
        self.replace_from(depth, quota)?;
        self.allow_flattening();
        Ok(())
    }

    /// Frees the room of forgotten words, unless the top layer is shared.
    pub(crate) fn trim(&mut self) {
        if let Some(top) = Arc::get_mut(&mut self.top) {
            trim(&mut top.words.items);
            trim(&mut top.origins.items);
            trim(&mut top.text.items);
            trim(&mut top.code.instrs.items);
            trim(&mut top.sources);
        }
    }

    /// Flattens only layers of a like size. So a word is copied a few times however often its VM
    /// forks, and each layer of a deep chain is under half the size of the one below.
    fn depth_for_a_new_layer(&self) -> u8 {
        let above = self.top.depth + 1;
        if self.top.depth < [DEEP, DEEP_FOR_A_FORK][usize::from(self.is_inherited())] {
            return above;
        }
        let (mut depth, mut size) = (above, self.top.footprint());
        for layer in self.top.layers().skip(1) {
            if layer.is_sealed || layer.footprint() > 2 * size {
                break;
            }
            (depth, size) = (layer.depth, size + layer.footprint());
        }
        depth
    }

    /// Puts one layer of its own in place of those from `depth` up, of which there may be none.
    #[cold]
    fn replace_from(&mut self, depth: u8, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let mut after = Quota {
            used: quota.used.saturating_sub(self.footprint_from(depth)),
            ..*quota
        };
        let layer = self.flatten(depth, &mut after);
        quota.work = after.work;
        self.top = layer?;
        (*quota, self.own_from) = (after, self.own_from.min(depth));
        Ok(())
    }

    fn flatten(&self, depth: u8, quota: &mut Quota) -> Result<Arc<Dictionary>, OutOfMemory> {
        let top = &*self.top;
        let at = |depth: u8| top.layers().find(|layer| layer.depth == depth);
        let below = at(depth).and_then(|lowest| lowest.below.as_ref());
        let mut whole = self.layer_over(below.unwrap_or(&self.top), quota)?;
        let flat = Arc::get_mut(&mut whole).ok_or(OutOfMemory)?;
        for layer in (depth..).map_while(at) {
            flat.absorb(layer, quota)?;
        }
        flat.rechain(flat.words.items.len(), quota)?;
        Ok(whole)
    }

    /// An empty layer, with all that the top one knows of the whole.
    fn layer_over(
        &self,
        below: &Arc<Dictionary>,
        quota: &mut Quota,
    ) -> Result<Arc<Dictionary>, OutOfMemory> {
        quota.charge(size_of::<Dictionary>())?;
        let (mut whole, top) = (empty_layer()?, &self.top);
        let layer = Arc::get_mut(&mut whole).ok_or(OutOfMemory)?;
        (layer.below, layer.depth) = (Some(Arc::clone(below)), below.depth + 1);
        (layer.words.start, layer.origins.start) = (below.words.end(), below.origins.end());
        layer.text.start = below.text.end();
        #[cfg(feature = "freeze")]
        {
            layer.text.start = layer
                .text
                .start
                .max(super::PROGRAM_TEXT * u32::from(below.is_sealed));
            layer.renumbering = top.renumbering.clone();
        }
        layer.code.follow(&below.code);
        (layer.revoked, layer.homonyms) = (top.revoked.clone(), top.homonyms.clone());
        layer.facts = top.facts;
        layer.facts.inherited = self.first_own_word();
        layer.rechain(0, quota)?;
        Ok(whole)
    }
}

/// It is filled in where it lies, which spares a microcontroller's stack and flash.
#[inline(never)]
fn empty_layer() -> Result<Arc<Dictionary>, OutOfMemory> {
    try_arc(Dictionary::default())
}

impl Deref for Layers {
    type Target = Dictionary;

    #[inline(always)]
    fn deref(&self) -> &Dictionary {
        &self.top
    }
}

impl Dictionary {
    /// This layer and those below it, from the top.
    pub(super) fn layers(&self) -> impl Iterator<Item = &Self> + Clone {
        core::iter::successors(Some(self), |layer| layer.below.as_deref())
    }

    /// The highest layer whose part of some table starts at `index` or before it.
    #[inline(always)]
    pub(crate) fn layer_of(&self, index: u32, start: impl Fn(&Self) -> u32) -> &Self {
        let mut layer = self;
        while index < start(layer)
            && let Some(below) = &layer.below
        {
            layer = below;
        }
        layer
    }

    /// An item of one of the tables, from whichever layer has it.
    #[inline(always)]
    pub(super) fn item<T>(&self, index: u32, table: impl Fn(&Self) -> &Table<T>) -> Option<&T> {
        table(self.layer_of(index, |layer| table(layer).start)).get(index)
    }

    /// Ends the bottom layer, which no VM changes in place after this.
    pub(crate) fn seal(&mut self) {
        self.is_sealed = true;
    }

    fn absorb(&mut self, next: &Self, quota: &mut Quota) -> Result<(), OutOfMemory> {
        // Thawing may have put names under where programs' text starts.
        #[cfg(feature = "freeze")]
        if self.text.items.is_empty() {
            self.text.start = next.text.start;
        }
        // A word of the host's has made the older ones permanent.
        if next.origins.start != self.origins.end() {
            self.origins.items.clear();
            self.origins.start = next.origins.start;
        }
        self.origins.absorb(&next.origins, quota)?;
        self.words.absorb(&next.words, quota)?;
        self.text.absorb(&next.text, quota)?;
        self.code.absorb(&next.code, quota)?;
        quota.extend(&mut self.sources, &next.sources)?;
        quota.extend(&mut self.topics, &next.topics)?;
        for (place, range) in next.list_ranges.iter().enumerate() {
            self.widen_list_range(place, range.clone(), quota)?;
        }
        self.included.absorb(&next.included, quota)
    }

    fn footprint(&self) -> usize {
        let renumbering = cfg_select! {
        feature = "freeze" => self.renumbering.as_deref().filter(|_| self.depth == 1).map_or(0, super::Renumbering::footprint),
        _ => 0,
        };
        renumbering
            + size_of::<Self>()
            + footprint(&self.built_in)
            + self.words.footprint()
            + self.origins.footprint()
            + self.text.footprint()
            + self.code.footprint()
            + footprint(&self.sources)
            + footprint(&self.chains)
            + footprint(&self.topics)
            + footprint(&self.list_ranges)
            + self.included.footprint()
    }
}
