//! Builds the machines of an image, with a template's words and limits.

use alloc::vec::Vec;

use super::{
    frame_reader::FrameReader,
    layer_reader::{Foundation, LayerReader, ThawedLayer},
    placement::Lacking,
    resumptions::Resumption,
};
use crate::{
    dictionary::{HALT, WordList},
    error::{Error, OutOfMemory, Result, ThrowCode, try_string},
    image::{Bytes, List, Memo, damaged, decode, ensure, records},
    machine::{FileId, Machine, Next, SearchOrder, Stop},
    memory::{
        Buffer, Memory, ThawedBuffers,
        stack::{Layout, Stack},
    },
    quota::Quota,
};

/// A call stack may be this many times its limit, as each word that was inlined has a frame now.
const INLINED_PER_CALL: usize = 16;

struct Layer {
    thawed: ThawedLayer,
    below: Option<usize>,
    foundation: usize,
}

pub(crate) struct Thawer {
    layers: Vec<Layer>,
    foundations: Vec<Foundation>,
    buffers: ThawedBuffers,
    resumptions: Memo<Vec<Resumption>>,
}

fn too_deep() -> Error {
    Error::new(
        ThrowCode::OUT_OF_MEMORY,
        "a stack of the image is over this VM's limit",
    )
}

fn stack<'a, L: Layout<Item: serde::Deserialize<'a>>>(
    items: List<'a, L::Item>,
    limit: u32,
    quota: &mut Quota,
) -> Result<Stack<L>> {
    Ok(Stack::holding(
        items.to_vec(quota)?.into_boxed_slice(),
        limit,
    ))
}

fn error(fault: &records::Fault) -> Result<Error> {
    let code = ThrowCode(fault.code);
    let message = fault.message.map(|it| try_string(&it)).transpose()?;
    let error = message.map_or(code.into(), |message| Error::new(code, message));
    Ok(if fault.is_thrown_by_program {
        error.into_thrown()
    } else {
        error
    })
}

impl Thawer {
    /// Builds what the machines have in common, which `quota` pays for. It yields as it compiles.
    pub(crate) async fn new(
        common: &[u8],
        template: &Machine,
        lacking: Lacking,
        quota: &mut Quota,
    ) -> Result<Self> {
        if template.settings.diagnostics.is_none() {
            return Err(Error::new(
                ThrowCode::UNSUPPORTED,
                "a terse VM cannot thaw an image",
            ));
        }
        let common: records::Common = decode(common)?;
        let (mut layers, mut foundations) = (Vec::<Layer>::new(), Vec::new());
        for bytes in common.layers.iter() {
            let Bytes(bytes) = bytes?;
            let record: records::Layer = decode(bytes)?;
            let below = record.below.map(|below| below as usize);
            let (thawed, foundation) = match below.map(|below| layers.get(below)) {
                Some(None) => return Err(damaged("the dictionary")),
                Some(Some(below)) => {
                    let under = (&below.thawed.dictionary, &foundations[below.foundation]);
                    (
                        LayerReader::extend(&record, under, template, quota).await?,
                        below.foundation,
                    )
                }
                None => {
                    let (thawed, foundation) =
                        LayerReader::found(&record, template, lacking, quota).await?;
                    quota.push(&mut foundations, foundation)?;
                    embassy_futures::yield_now().await;
                    (thawed, foundations.len() - 1)
                }
            };
            quota.push(
                &mut layers,
                Layer {
                    thawed,
                    below,
                    foundation,
                },
            )?;
        }
        let buffers = ThawedBuffers::read(common.buffers, quota)?;
        Ok(Self {
            layers,
            foundations,
            buffers,
            resumptions: Memo::default(),
        })
    }

    /// A machine with no engine and no fuel, which may hold `limit` bytes, and the place of its
    /// dictionary in the image.
    pub(crate) fn thaw(
        &mut self,
        vm: &[u8],
        template: &Machine,
        limit: usize,
    ) -> Result<(Machine, u32)> {
        let record: records::Vm = decode(vm)?;
        Ok((
            self.build(&record, record.layer.1, template, limit)?,
            record.layer.0,
        ))
    }

    /// One that takes the template's place, and so pays for all but any built-in words that it inherits.
    pub(crate) fn thaw_like(&mut self, vm: &[u8], template: &Machine) -> Result<Machine> {
        let own_layers = (!template.dictionary.owns_the_bottom()).then_some(u8::MAX);
        let mut record: records::Vm = decode(vm)?;
        // It has no relative to pay for its buffers.
        record.memory.buffers.1 = true;
        self.build(&record, own_layers, template, template.quota.limit)
    }

    fn build(
        &mut self,
        record: &records::Vm,
        own_layers: Option<u8>,
        template: &Machine,
        limit: usize,
    ) -> Result<Machine> {
        let index = record.layer.0;
        let layer = self
            .layers
            .get(index as usize)
            .ok_or_else(|| damaged("a task"))?;
        let dictionary = layer.thawed.dictionary.with(|it| it.paying_for(own_layers));
        let mut quota = Quota::new(limit);
        let memory = Memory::thaw(&record.memory, &self.buffers, &mut quota)?;
        let limits = [
            template.data.limit(),
            template.floats.limit(),
            template.calls.limit(),
        ];
        let mut machine = Machine::assemble(dictionary, memory, quota, template.settings, limits);
        machine.recount();
        machine.thaw_stacks(record)?;
        machine.thaw_odds_and_ends(record)?;
        let foundation = &self.foundations[layer.foundation];
        record
            .sources
            .iter()
            .try_for_each(|it| machine.thaw_source(&it?))?;
        record
            .definitions
            .iter()
            .try_for_each(|it| machine.thaw_definition(&it?, foundation))?;
        let unit = |index: u32| {
            let mut layers = core::iter::successors(Some(layer), |it| self.layers.get(it.below?));
            layers.find_map(|Layer { thawed, .. }| {
                let from_the_end = thawed.units.len() - thawed.units.binary_search(&index).ok()?;
                Some(thawed.dictionary.code.unit_count() - from_the_end as u32)
            })
        };
        let known = (&mut self.resumptions, index as usize);
        let places = FrameReader {
            machine: &mut machine,
            foundation,
            unit: &unit,
            known,
        }
        .read(record)?;
        machine.take_up(places, record)?;
        (machine.fuel, machine.quota.work) = (0, 0);
        machine.recount();
        if machine.quota.used > limit {
            return Err(OutOfMemory.into());
        }
        Ok(machine)
    }
}

impl Machine {
    fn thaw_stacks(&mut self, record: &records::Vm) -> Result {
        let quota = &mut self.quota;
        self.data = stack(record.cells, self.data.limit(), quota)?;
        self.floats = stack(record.floats, self.floats.limit(), quota)?;
        self.kept = stack(record.kept, self.kept.limit(), quota)?;
        (self.loose, self.loose_floor) = (
            stack(record.loose.0, self.loose.limit(), quota)?,
            record.loose.1,
        );
        let fits = self.data.could_hold(self.data.depth())
            && self.floats.could_hold(self.floats.depth())
            && self.kept.could_hold(self.kept.depth() / INLINED_PER_CALL)
            && self.loose.could_hold(self.loose.depth());
        fits.then_some(()).ok_or_else(too_deep)
    }

    fn thaw_odds_and_ends(&mut self, record: &records::Vm) -> Result {
        let (current, lists) = (
            record.order.0,
            record.order.1.to_vec(&mut self.quota.clone())?,
        );
        let is_list = |list: &u16| *list >= WordList::FORTH.0;
        ensure(
            lists.len() <= SearchOrder::LIMIT && lists.iter().chain([&current]).all(is_list),
            "the search order",
        )?;
        let all: [_; SearchOrder::LIMIT] =
            core::array::from_fn(|at| WordList(*lists.get(at).unwrap_or(&current)));
        self.order.set(&all[..lists.len()])?;
        self.order.current = WordList(current);
        for file in record.finished_files.iter() {
            self.quota.push(&mut self.finished_files, FileId(file?))?;
        }
        self.last_error = record.last_error.as_ref().map(error).transpose()?;
        self.output = self.quota.copy(record.output.0)?;
        (self.serial, self.has_quit, self.picture_start) =
            (record.serial, record.has_quit, record.picture_start);
        self.next_string = record.next_string % Buffer::STRINGS.len() as u8;
        Ok(())
    }

    /// `places` is the call stack, with `pc` on top.
    fn take_up(&mut self, mut places: Vec<u32>, record: &records::Vm) -> Result {
        if !self.calls.could_hold(places.len() / INLINED_PER_CALL) {
            return Err(too_deep());
        }
        let pc = places.pop().unwrap_or(HALT);
        self.calls = Stack::holding(
            self.quota.clone().copy(&places)?.into_boxed_slice(),
            self.calls.limit(),
        );
        (self.pc, self.next) = (pc, if pc == HALT { Next::Idle } else { Next::Code });
        ensure(pc == HALT || record.ending.is_none(), "a task")?;
        match &record.ending {
            Some(records::Ending::Bye) => self.suspend(Stop::Bye),
            Some(records::Ending::Threw(fault)) => self.suspend(Stop::Threw(error(fault)?.into())),
            None => {}
        }
        Ok(())
    }
}
