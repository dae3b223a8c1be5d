//! A serial line with a terminal at its far end.

use std::{
    cell::RefCell,
    collections::VecDeque,
    future::poll_fn,
    pin::Pin,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
};

use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use forth3::{Config, Ending, Forth, Shell};

/// The most polls that the shell gets between two things that the user does.
const POLLS: usize = 5000;

#[derive(Default)]
pub(crate) struct Line {
    pub(crate) incoming: VecDeque<u8>,
    pub(crate) sent: Vec<u8>,
    pub(crate) has_ended: bool,
    pub(crate) is_broken: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Port(pub(crate) Rc<RefCell<Line>>);

impl ErrorType for Port {
    type Error = ErrorKind;
}

impl Read for Port {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        poll_fn(|_| {
            let mut line = self.0.borrow_mut();
            if line.incoming.is_empty() && !line.has_ended {
                return Poll::Pending;
            }
            Poll::Ready(Ok(std::io::Read::read(&mut line.incoming, buffer).unwrap()))
        })
        .await
    }
}

impl Write for Port {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let mut line = self.0.borrow_mut();
        line.sent.extend(bytes);
        if line.is_broken {
            Err(ErrorKind::BrokenPipe)
        } else {
            Ok(bytes.len())
        }
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

pub(crate) type Outcome = Result<Ending, ErrorKind>;

pub(crate) struct User<'a> {
    pub(crate) port: Port,
    shell: Pin<Box<dyn Future<Output = Outcome> + 'a>>,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) terminal: vt100::Parser,
}

pub(crate) fn small() -> Forth<()> {
    Forth::new((), Config::small(64 << 10)).unwrap()
}

impl<'a> User<'a> {
    pub(crate) fn of(run: impl AsyncFnOnce(Shell<Port, Port>) -> Outcome + 'a) -> Self {
        let port = Port::default();
        let shell = Shell::new(port.clone(), port.clone());
        Self {
            shell: Box::pin(async move { run(shell).await }),
            port,
            outcome: None,
            terminal: vt100::Parser::new(24.try_into().unwrap(), 20.try_into().unwrap(), 0),
        }
    }

    pub(crate) fn at(mut forth: Forth<()>) -> Self {
        let mut user = Self::of(async move |mut shell| shell.run(&mut forth).await);
        assert_eq!(user.send(""), "> ");
        user
    }

    /// Sends bytes all at once, and gives what comes back, without its CRs. The shell is polled only
    /// for as long as it asks to be.
    pub(crate) fn send(&mut self, bytes: impl AsRef<[u8]>) -> String {
        self.port.0.borrow_mut().incoming.extend(bytes.as_ref());
        let woken = Arc::new(Woken(true.into()));
        let waker = Waker::from(Arc::clone(&woken));
        for _ in 0..POLLS {
            if self.outcome.is_none()
                && woken.0.swap(false, Relaxed)
                && let Poll::Ready(outcome) =
                    self.shell.as_mut().poll(&mut Context::from_waker(&waker))
            {
                self.outcome = Some(outcome);
            }
        }
        let sent = std::mem::take(&mut self.port.0.borrow_mut().sent);
        self.terminal.process(&sent);
        String::from_utf8_lossy(&sent).replace("\r\n", "\n")
    }

    /// Sends a byte at a time, as a person or a slow line does.
    pub(crate) fn press(&mut self, keys: &str) -> String {
        String::from_iter(keys.bytes().map(|byte| self.send([byte])))
    }

    /// Enters a line, and gives the reply between it and the next prompt.
    #[track_caller]
    pub(crate) fn enter(&mut self, line: &str) -> String {
        let shown = self.send(format!("{line}\r"));
        let reply = shown.split_once('\n').expect(&shown).1;
        reply[..reply.len().saturating_sub(2)].trim_end().into()
    }
}
