//! The debugger runs in the task that it watches. This gives it the terminal of another.

use alloc::{boxed::Box, format, rc::Rc};
use core::{cell::Cell, future::poll_fn, task::Poll};

use embassy_futures::select::select;
use forth3::{Error, Terminal, TerminalRequest};

use super::{Sight, answer_if_asked, attend};
use crate::{
    io::{Pipe, Size},
    task::{State, TaskLocal, Vm, terminal},
};

const SCREEN_BYTES: usize = 2048;
const KEY_BYTES: usize = 16;

/// Either end closes both pipes as it goes.
pub(crate) struct Link {
    pub(crate) screen: Pipe,
    keys: Pipe,
    wants_key: Cell<bool>,
    pub(crate) size: Cell<Size>,
    pub(crate) is_taken_over: Cell<bool>,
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
            wants_key: Cell::new(false),
            size: Cell::new(size),
            is_taken_over: Cell::new(false),
        }
    }

    pub(crate) fn close(&self) {
        self.screen.close();
        self.keys.close();
    }

    /// Keys are passed only as they are wanted, so what is typed after Q is left for the prompt.
    pub(crate) async fn key_wanted(&self) {
        self.keys.until(|| self.wants_key.get()).await;
    }

    pub(crate) fn press(&self, key: u8) {
        self.wants_key.set(false);
        self.keys.try_write(&[key]).ok();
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
            Some(link) => {
                old.inspect(|old| old.is_taken_over.set(true));
                vm.host_mut().set_local(Attached(Some(link)));
            }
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
        self.wants_key.set(true);
        self.keys.notify();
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
    vm.host().allow_restart();
    let (link, tty) = (Link::of(vm), vm.host().tty().clone());
    let served = match &link {
        Some(link) => {
            Sight::of(vm)
                .until_wanted(vm.serve_terminal(request, &mut &**link))
                .await
        }
        None if tty.is_background() => return await_debugger(vm).await,
        None => {
            tty.uncover();
            tty.hold_output();
            Sight::of(vm)
                .until_wanted(Box::pin(terminal::serve(vm, request)))
                .await
        }
    };
    if served.is_none() {
        // Another console takes over, and the request is made again.
        vm.resume(Ok(()));
        answer_if_asked(vm);
    }
    match link {
        Some(link) if served.is_some() => send_screen(vm, &link).await,
        None if served.is_none() || !vm.is_watched() => {
            let output = vm.output().as_bytes().to_vec();
            vm.output().clear();
            tty.write(&output).await;
            tty.show_held_output().await;
        }
        _ => {}
    }
}

async fn send_screen(vm: &mut Vm, link: &Link) {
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
        answer_if_asked(vm);
        Link::of(vm).map_or(Poll::Pending, |_| Poll::Ready(()))
    });
    select(notice, attached).await;
    vm.resume(Ok(()));
}
