//! The debugger runs in the task that it watches. This gives it the terminal of another.

use alloc::{boxed::Box, format, rc::Rc};
use core::{cell::Cell, future::poll_fn, task::Poll};

use embassy_futures::select::select;
use forth3::{Error, Terminal, TerminalRequest};

use super::{Sight, answer, attend};
use crate::{
    io::{Pipe, Size},
    task::{State, TaskLocal, Vm, terminal},
};

const SCREEN_BYTES: usize = 2048;
const KEY_BYTES: usize = 256;

/// Either end closes both pipes as it goes.
pub(crate) struct Link {
    pub(crate) screen: Pipe,
    pub(crate) keys: Pipe,
    pub(crate) size: Cell<Size>,
}

/// The watched task's end.
struct Attached(Option<Rc<Link>>);

impl TaskLocal for Attached {}

impl Drop for Attached {
    fn drop(&mut self) {
        self.0.iter().for_each(|link| link.close());
    }
}

impl Link {
    pub(crate) fn new(size: Size) -> Self {
        Self {
            screen: Pipe::new(SCREEN_BYTES),
            keys: Pipe::new(KEY_BYTES),
            size: Cell::new(size),
        }
    }

    pub(crate) fn close(&self) {
        self.screen.close();
        self.keys.close();
    }

    fn of(vm: &Vm) -> Option<Rc<Self>> {
        vm.host().local::<Attached>()?.0.clone()
    }

    /// Has the task stop for a debugger. With none, one that has gone lets it go on.
    pub(super) fn heed(link: Option<Rc<Self>>, vm: &mut Vm) {
        let old = Self::of(vm);
        match link {
            Some(link) if vm.watch_remotely().is_err() => link.close(),
            Some(link) if old.as_ref().is_some_and(|old| Rc::ptr_eq(old, &link)) => {}
            Some(link) => vm.host_mut().set_local(Attached(Some(link))),
            None if old.is_some_and(|old| old.keys.is_closed()) => detach(vm),
            None => {}
        }
    }
}

fn detach(vm: &mut Vm) {
    vm.end_watch();
    vm.host_mut().set_local(Attached(None));
}

impl Terminal for &Link {
    async fn key(&mut self) -> Result<Option<u8>, Error> {
        let mut key = [0];
        let len = self.keys.read(&mut key).await;
        Ok(key[..len].first().copied())
    }

    async fn size(&mut self) -> (u16, u16) {
        let size = self.size.get();
        (size.columns, size.rows)
    }
}

/// Draws the debugger's screen, or takes a key for it.
pub(in crate::task) async fn serve_debugger(vm: &mut Vm, request: TerminalRequest) {
    vm.host().set_state(State::Stopped);
    let Some(link) = Link::of(vm) else {
        if vm.host().tty().is_background() {
            return await_debugger(vm).await;
        }
        vm.host().tty().uncover();
        return Sight::of(vm)
            .during(Box::pin(terminal::serve(vm, request)))
            .await;
    };
    Sight::of(vm)
        .during(vm.serve_terminal(request, &mut &*link))
        .await;
    while let Ok(written) = link.screen.try_write(vm.output().as_bytes()) {
        vm.output().consume(written);
        if vm.output().as_bytes().is_empty() {
            break;
        }
        attend(
            vm,
            link.screen
                .until(|| link.screen.room() > 0 || link.screen.is_closed()),
        )
        .await;
    }
    vm.output().clear();
    if !vm.is_watched() {
        detach(vm);
    }
}

/// A background task that has come to `break:` must not take the keys from the prompt.
async fn await_debugger(vm: &mut Vm) {
    let (id, streams) = (vm.host().id(), Rc::clone(&vm.host().streams));
    let notice = format!("task {id} has stopped: {id} dbg::attach");
    let notice = async {
        streams.report(&notice).await;
        core::future::pending::<()>().await;
    };
    let attached = poll_fn(|_| {
        if vm.host().record.is_asked.get() {
            answer(vm);
        }
        Link::of(vm).map_or(Poll::Pending, |_| Poll::Ready(()))
    });
    select(notice, attached).await;
    vm.resume(Ok(()));
}
