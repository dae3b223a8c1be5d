//! The rest of a word that was running a program as its task was frozen.

use alloc::vec::Vec;

use forth3::{Error, ThrowCode};

use crate::task::{Boxed, Guest, TaskLocal, Vm};

/// The words that can be frozen part of the way through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Program {
    Demo,
    Editor,
}

type Resume = fn(&mut Vm, Vec<u8>, Option<Guest>) -> Boxed<'_, Result<(), Error>>;

/// A thawed task does this before it goes on after the word.
pub(crate) struct Interlude(Option<(Resume, Vec<u8>, Option<Guest>)>);

impl TaskLocal for Interlude {}

impl Interlude {
    pub(crate) fn begin(vm: &mut Vm, resume: Resume, state: Vec<u8>) {
        vm.host_mut().set_local(Self(Some((resume, state, None))));
        vm.stop_between_words();
    }

    pub(crate) fn give_guest(host: &mut Vm, guest: Option<Guest>) {
        if let Some(Self(Some((.., place)))) = host.host_mut().local_mut() {
            *place = guest;
        }
    }

    pub(super) fn is_due(&self) -> bool {
        self.0.is_some()
    }
}

pub(crate) fn resume_interlude(vm: &mut Vm) -> Boxed<'_, Result<(), Error>> {
    match vm
        .host_mut()
        .local_mut::<Interlude>()
        .and_then(|it| it.0.take())
    {
        Some((resume, state, guest)) => resume(vm, state, guest),
        None => alloc::boxed::Box::pin(async { Err(ThrowCode::UNSUPPORTED.into()) }),
    }
}
