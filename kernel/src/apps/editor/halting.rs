//! How the editor answers when its task is asked to halt.

use super::session::Session;
use crate::task::Guest;

#[cfg(feature = "freeze")]
use {
    crate::task::halting::{self, Halt, InWord, Program, Standing},
    core::{future::poll_fn, pin::pin},
};

#[cfg(feature = "freeze")]
impl Session<'_> {
    pub(super) fn take_over_halts(&mut self) {
        self.vm.count_word_as_done();
        self.vm.host().record.in_word.set(InWord::Answers);
    }

    /// Ends when there is a census for [`Self::halt_if_asked`] to answer.
    pub(super) fn halt_asked(&self) -> impl Future<Output = ()> + use<> {
        let (kernel, record) = (self.kernel.clone(), self.vm.host().record.clone());
        async move { halting::asked_by_census(&kernel, &record).await }
    }

    fn answer(&mut self) {
        let record = &self.vm.host().record;
        if record.halt.get() == Halt::Asked {
            match self.freeze() {
                Ok(state) => halting::answer(self.vm, Standing::Hosting(Program::Editor, &state)),
                Err(_) => self.kernel.tasks().halts.note_failure(record),
            }
        }
    }

    /// A program that has ended cannot answer for itself.
    pub(super) async fn halt_if_asked(&mut self, ended_program: Option<&mut Guest>) {
        ended_program
            .into_iter()
            .for_each(|guest| halting::answer(&mut guest.0, Standing::Running));
        self.answer();
        halting::released(&self.vm.host().record).await;
    }

    pub(super) async fn answering_halts<F: Future>(&mut self, work: F) -> F::Output {
        let mut work = pin!(work);
        poll_fn(|cx| {
            self.answer();
            work.as_mut().poll(cx)
        })
        .await
    }
}

#[cfg(not(feature = "freeze"))]
impl Session<'_> {
    pub(super) fn take_over_halts(&mut self) {}

    pub(super) fn halt_asked(&self) -> impl Future<Output = ()> + use<> {
        core::future::pending()
    }

    pub(super) async fn halt_if_asked(&mut self, _: Option<&mut Guest>) {}

    pub(super) fn answering_halts<F: Future>(&mut self, work: F) -> F {
        work
    }
}
