//! The control port: flow control and out-of-band signals.
//!
//! Requests are handled as their frames arrive rather than by a job, so that an
//! answer accounts for exactly the frames before it.

use alloc::{rc::Rc, vec::Vec};

use holdall_wire::{
    Port,
    control::{Query, Reply, Request, Session, Status, Token},
    message::{Message, Reader},
};

use super::{Host, LineKind, Loss, Serial, ports::OpenPort};
use crate::{io::BREAK, rt::Kernel};

pub(super) struct Control {
    kernel: Kernel,
    serial: Rc<Serial>,
    kind: LineKind,
    port: OpenPort,
    requests: Reader<Request>,
    /// The host's session, and the token of its first query.
    session: Option<(Session, Token)>,
}

impl Control {
    pub(super) fn new(kernel: &Kernel, serial: &Rc<Serial>, kind: LineKind) -> Self {
        Self {
            kernel: kernel.clone(),
            serial: Rc::clone(serial),
            kind,
            port: serial.open(Port::CONTROL, 0),
            requests: Reader::default(),
            session: None,
        }
    }

    pub(super) fn take(&mut self, payload: &[u8]) {
        for request in self.requests.feed(payload).collect::<Vec<_>>() {
            match request {
                Ok(request) => self.obey(request),
                Err(bad) => {
                    (self.serial.drops).count(Loss::Damaged, Some(Port::CONTROL), bad.bytes)
                }
            }
        }
    }

    fn obey(&mut self, request: Request) {
        let serial = &self.serial;
        match request {
            Request::Query(query) => self.answer(query),
            Request::Interrupt(port) => {
                if let Some(shell) = serial.shells.on(port) {
                    shell.try_feed(&self.kernel, &[BREAK]);
                }
            }
            Request::Terminal { port, size } => {
                if let Some(shell) = serial.shells.on(port) {
                    shell.set_terminal(size);
                    shell.wake(&self.kernel);
                }
            }
            Request::Goodbye if self.kind == LineKind::Uart => serial.set_host(Host::Text),
            Request::Goodbye => serial.forget_wishes(),
            _ => {}
        }
    }

    fn answer(&mut self, mut query: Query) {
        let serial = &self.serial;
        let since = match self.session {
            Some((session, since)) if session == query.session => since,
            _ => {
                serial.forget_wishes();
                query.token
            }
        };
        self.session = Some((query.session, since));
        serial
            .last_query
            .set(Some((query.session, self.kernel.now())));
        query.paused.retain(|&port| port != Port::CONTROL);
        serial.ports.pause(&query.paused);

        let (room, idle) = match serial.shells.on(query.port) {
            Some(shell) => (shell.room(), shell.is_idle(serial.ports.unsent(query.port))),
            None => (
                serial.ports.inbox(query.port).map_or(0, |it| it.room()),
                false,
            ),
        };
        let status = Status {
            token: query.token,
            since,
            room: room.try_into().unwrap_or(u32::MAX),
            idle,
            version: holdall_wire::VERSION,
        };
        // If the host is not reading its answers, it can ask again.
        let reply = Reply::Status(status).encode();
        let unsent = reply.len() - self.port.try_write(&reply);
        serial
            .drops
            .count(Loss::Unsent, Some(Port::CONTROL), unsent);
    }
}
