//! Writes machines, and once what they have in common.

use alloc::vec::Vec;

use super::{
    frame_writer::{FrozenFrames, Step},
    layer_writer::LayerWriter,
    provided::{Mention, Mentions},
};
use crate::{
    dictionary::{Dictionary, Layers, WordId},
    error::{Error, Result, ThrowCode},
    image::{Bytes, ListWriter, Memo, encode, records},
    machine::{Machine, Next, Stop, lexicon::Lexicon, sight::LEAVE_SCREEN},
    memory::FrozenBuffers,
    quota::Quota,
};

/// A layer of the image. Holding its dictionary keeps that as it is.
struct Held {
    dictionary: Lexicon,
    depth: u8,
    below: Option<u32>,
    /// Which of the freezer's mentions are its permanent words'.
    mentions: usize,
}

#[derive(Default)]
pub(crate) struct Freezer {
    /// It is for one machine, so it needs no layers, and every word of that one's host.
    is_whole: bool,
    layers: Vec<Held>,
    places: Memo<u32>,
    mentions: Vec<Mentions>,
    buffers: FrozenBuffers,
    steps: Memo<Vec<Step>>,
}

fn fault<'a>(error: &Error, message: &'a mut alloc::string::String) -> Result<records::Fault<'a>> {
    *message = crate::error::try_string(error)?;
    Ok(records::Fault {
        code: error.code().0,
        message: error.has_message().then_some(message),
        is_thrown_by_program: error.is_thrown_by_program(),
    })
}

impl Freezer {
    pub(crate) fn for_one() -> Self {
        Self {
            is_whole: true,
            ..Self::default()
        }
    }

    /// The place of a dictionary's top layer in the image.
    fn hold(&mut self, dictionary: &Lexicon) -> Result<u32> {
        let base = if self.is_whole {
            dictionary
        } else {
            dictionary.base()
        }
        .depth();
        let mut below = None;
        for layer in dictionary.layers_upwards().skip(base.into()) {
            let add = || {
                let mentions = match below {
                    Some(below) => self.layers[below as usize].mentions,
                    None => {
                        Quota::unlimited().push(&mut self.mentions, Mentions::of(layer)?)?;
                        self.mentions.len() - 1
                    }
                };
                let held = Held {
                    dictionary: dictionary.with(Layers::fork),
                    depth: layer.depth(),
                    below,
                    mentions,
                };
                Quota::unlimited().push(&mut self.layers, held)?;
                Ok(self.layers.len() as u32 - 1)
            };
            below = Some(
                *self
                    .places
                    .get_or((core::ptr::from_ref::<Dictionary>(layer).addr(), 0), add)?,
            );
        }
        Ok(below.ok_or(ThrowCode::UNSUPPORTED)?)
    }

    /// The bytes of one machine's [`records::Vm`]. It may run on a little first, and can carry on
    /// afterwards. With `again_from`, the Rust word that it has just run is to be run again, from when
    /// the data stack had that top.
    pub(crate) fn add(
        &mut self,
        machine: &mut Machine,
        again_from: Option<usize>,
    ) -> Result<Vec<u8>> {
        let refusal = match (machine.settings.diagnostics, machine.callbacks) {
            (None, _) => Some("a terse VM cannot be frozen"),
            (_, 1..) => Some("a VM cannot be frozen inside a callback"),
            _ => None,
        };
        refusal.map_or(Ok(()), |why| Err(Error::new(ThrowCode::UNSUPPORTED, why)))?;
        machine.reach_safe_point()?;
        let (top, fuel) = (machine.data.top, machine.fuel);
        again_from.inspect(|&earlier| machine.data.unpop(earlier));
        let bytes = self.write(machine, again_from.is_some());
        (machine.data.top, machine.fuel) = (top, fuel);
        bytes
    }

    fn write(&mut self, machine: &mut Machine, is_word_due: bool) -> Result<Vec<u8>> {
        let layer = self.hold(&machine.dictionary)?;
        let mentions = &mut self.mentions[self.layers[layer as usize].mentions];
        let is_word_due = is_word_due
            || machine.next == Next::Again
            || machine.next == Next::Stop && machine.stop.is_for_a_word();
        let due = machine.builtin_before(machine.pc).filter(|_| is_word_due);
        let known = (&mut self.steps, layer as usize);
        let frames =
            machine.tracing(|it, tracer| FrozenFrames::of(it, due, known, tracer, mentions))?;
        let mut output = Quota::unlimited().copy(&machine.output)?;
        // An image has no debugger, which would otherwise have given the screen back.
        if machine.with_watch(|_, watch| watch.as_ref().is_some_and(|it| it.is_on_screen)) {
            Quota::unlimited().extend(&mut output, LEAVE_SCREEN)?;
        }
        let (machine, dictionary) = (&*machine, &machine.dictionary);
        if self.is_whole {
            (dictionary.built_in_len()..dictionary.permanent_len())
                .for_each(|it| mentions.note(WordId::at(it), Mention::Needed));
        }
        let stacks = [
            machine.data.as_slice(),
            machine.kept.as_slice(),
            machine.loose.as_slice(),
        ];
        stacks
            .into_iter()
            .flatten()
            .for_each(|&cell| mentions.note_cell(cell, dictionary));
        machine
            .memory
            .filled_parts()
            .for_each(|part| mentions.note_bytes(part, dictionary));
        let [cells, kept, loose] = stacks.map(ListWriter::of);
        let mut definitions = ListWriter::default();
        for definition in &machine.definitions {
            definition.write(&mut definitions, mentions, dictionary)?;
        }
        let (mut last_message, mut ending_message) = Default::default();
        let last_error = machine
            .last_error
            .as_ref()
            .map(|it| fault(it, &mut last_message));
        let own_from = dictionary.own_from();
        let own_layers =
            (own_from > 0 && !self.is_whole).then(|| dictionary.depth() + 1 - own_from);
        encode(&records::Vm {
            layer: (layer, own_layers),
            memory: machine.memory.freeze(&mut self.buffers)?.record(),
            order: (
                machine.order.current.0,
                ListWriter::of(machine.order.lists().iter().map(|it| it.0))?.list(),
            ),
            cells: cells?.list(),
            floats: ListWriter::of(machine.floats.as_slice())?.list(),
            kept: kept?.list(),
            loose: (loose?.list(), machine.loose_floor),
            borrowed: frames.borrowed.list(),
            frames: frames.frames.list(),
            sources: ListWriter::of(machine.sources.iter().map(|it| it.record()))?.list(),
            definitions: definitions.list(),
            finished_files: ListWriter::of(machine.finished_files.iter().map(|it| it.0))?.list(),
            serial: machine.serial,
            last_error: last_error.transpose()?,
            ending: match (machine.next, &machine.stop) {
                (Next::Stop, Stop::Bye) => Some(records::Ending::Bye),
                (Next::Stop, Stop::Threw(report)) => Some(records::Ending::Threw(fault(
                    report.error(),
                    &mut ending_message,
                )?)),
                _ => None,
            },
            has_quit: machine.has_quit,
            picture_start: machine.picture_start,
            next_string: machine.next_string,
            output: Bytes(&output),
        })
    }

    /// The bytes of the [`records::Common`] of all that have been added.
    pub(crate) fn finish(mut self) -> Result<Vec<u8>> {
        let mut layers = Vec::new();
        for held in self.layers.iter().rev() {
            let writer = LayerWriter {
                top: held
                    .dictionary
                    .layer_at(held.depth)
                    .ok_or(ThrowCode::UNSUPPORTED)?,
                below: held.below,
                mentions: &mut self.mentions[held.mentions],
            };
            Quota::unlimited().push(&mut layers, writer.write()?)?;
        }
        encode(&records::Common {
            layers: ListWriter::of(layers.iter().rev().map(|it| Bytes(it)))?.list(),
            buffers: self.buffers.written.list(),
        })
    }
}
