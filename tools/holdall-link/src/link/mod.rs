//! A connection to the target that mends itself, and the ports on it.

mod outage;
mod stray;
mod stream;

use outage::Outage;
pub(crate) use stream::Stream;

use crate::{
    flow::{Flow, Step},
    line::{self, Halves, Line},
};
use anyhow::{Result, ensure};
use holdall_wire::{
    Port,
    frame::{Frame, Segment, Splitter},
};
use std::{
    io::{self, Read, Write},
    mem,
    sync::{Arc, Condvar, Mutex, MutexGuard, Once},
    thread,
    time::{Duration, Instant},
};

const RECONNECT_DELAY: Duration = Duration::from_millis(200);
/// How long a target may take to answer before we mention it.
const HESITATION: Duration = Duration::from_secs(2);
/// The longest frame, or stretch of plain text between frames, that we keep.
const MAX_SEGMENT: usize = 64 * 1024;

/// We have given up on the target, for this reason.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct LinkDown(pub(crate) String);

enum Phase {
    Down,
    Up,
    /// The reader found the connection broken, and the writer has yet to notice.
    Broken(io::Error),
    /// The writer has yet to say goodbye.
    Closing,
    Over(LinkDown),
}

struct State {
    flow: Flow,
    phase: Phase,
}

struct Shared {
    line: Line,
    patience: Option<Duration>,
    started: Once,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Clone)]
pub(crate) struct Link(Arc<Shared>);

impl Link {
    /// A link that gives up after `patience` without a target. It connects on first use.
    pub(crate) fn new(line: Line, patience: Option<Duration>) -> Self {
        let flow = Flow::new(line.window());
        Self(Arc::new(Shared {
            line,
            patience,
            started: Once::new(),
            state: Mutex::new(State {
                flow,
                phase: Phase::Down,
            }),
            changed: Condvar::new(),
        }))
    }

    /// Starts to collect what arrives on `port`.
    pub(crate) fn open(&self, port: Port) -> Result<Stream> {
        let mut state = self.lock();
        ensure!(!state.flow.has(port), "port {port} is already in use");
        state.flow.channel(port);
        let link = self.clone();
        Ok(Stream { link, port })
    }

    /// Tells the target that we are leaving, if it is there.
    pub(crate) fn close(&self) {
        let mut state = self.lock();
        if matches!(state.phase, Phase::Up) {
            state.phase = Phase::Closing;
            self.0.changed.notify_all();
            drop(state);
            let _over = self.watch(HESITATION);
        }
    }

    /// Waits for `limit` to pass, or for the link to fail.
    pub(crate) fn watch(&self, limit: Duration) -> Result<(), LinkDown> {
        self.wait(limit, |_| false).map(drop)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().expect("no thread panics")
    }

    fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let result = change(&mut self.lock());
        self.0.changed.notify_all();
        result
    }

    /// Waits until `ready`, but no longer than `limit`, and says which it was.
    fn wait(&self, limit: Duration, ready: impl Fn(&mut Flow) -> bool) -> Result<bool, LinkDown> {
        self.0.started.call_once(|| {
            let link = self.clone();
            thread::spawn(move || {
                let reason = link.maintain();
                link.change(|state| state.phase = Phase::Over(reason));
            });
        });
        let waiting =
            |state: &mut State| !ready(&mut state.flow) && !matches!(state.phase, Phase::Over(_));
        let woken = (self.0.changed).wait_timeout_while(self.lock(), limit, waiting);
        let (mut state, _) = woken.expect("no thread panics");
        match (ready(&mut state.flow), &state.phase) {
            (false, Phase::Over(reason)) => Err(reason.clone()),
            (ready, _) => Ok(ready),
        }
    }

    /// Connects again and again, until the link is closed or our patience is gone.
    fn maintain(&self) -> LinkDown {
        let line = &self.0.line;
        let mut outage = Outage::new(self.0.patience);
        loop {
            let error = match line.open().and_then(|it| self.converse(it, &mut outage)) {
                Ok(()) => return LinkDown("the link is closed".into()),
                Err(error) => error,
            };
            if self.lock().flow.is_alive() {
                outage.mention(format_args!("lost {line}: {error}; reconnecting"));
            }
            self.change(|state| state.flow.disconnect());
            if outage.is_too_long() || error.kind() == io::ErrorKind::InvalidInput {
                return LinkDown(format!("cannot reach {line}: {error}"));
            }
            outage.mention(format_args!("waiting for {line}: {error}"));
            thread::sleep(RECONNECT_DELAY);
        }
    }

    /// Serves one connection until it breaks or the link is closed.
    fn converse(&self, (reader, mut writer): Halves, outage: &mut Outage) -> io::Result<()> {
        self.change(|state| state.phase = Phase::Up);
        thread::scope(|scope| {
            scope.spawn(|| self.read(reader));
            let outcome = self.write(&mut writer, outage);
            self.change(|state| {
                state.phase = match outcome {
                    Ok(()) => Phase::Over(LinkDown("the link is closed".into())),
                    Err(_) => Phase::Down,
                }
            });
            outcome
        })
    }

    fn write(&self, writer: &mut dyn Write, outage: &mut Outage) -> io::Result<()> {
        let line = &self.0.line;
        let opened = Instant::now();
        let mut state = self.lock();
        loop {
            match mem::replace(&mut state.phase, Phase::Up) {
                Phase::Broken(error) => return Err(error),
                Phase::Closing => {
                    let farewell = state.flow.farewell();
                    drop(state);
                    return writer.write_all(&farewell);
                }
                _ => {}
            }
            if state.flow.is_alive() {
                outage.end(format_args!("connected to {line}"));
            } else if outage.is_too_long() {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "no answer"));
            } else if state.flow.is_attached() {
                outage.mention(format_args!("{line} has stopped answering"));
            } else if opened.elapsed() > HESITATION {
                outage.mention(format_args!("no answer from {line} yet; is it in use?"));
            }
            let now = Instant::now();
            state = match state.flow.step(now) {
                Step::Send(bytes) => {
                    drop(state);
                    self.0.changed.notify_all();
                    writer.write_all(&bytes)?;
                    self.lock()
                }
                Step::WaitUntil(due) => {
                    let woken = self.0.changed.wait_timeout(state, due - now);
                    woken.expect("no thread panics").0
                }
            };
        }
    }

    fn read(&self, mut reader: Box<dyn Read + Send>) {
        let mut splitter = Splitter::new(MAX_SEGMENT);
        let mut buffer = [0; 8192];
        let error = loop {
            if !matches!(self.lock().phase, Phase::Up | Phase::Closing) {
                return;
            }
            match reader.read(&mut buffer) {
                Ok(0) => break io::Error::other("the other end hung up"),
                Ok(count) => {
                    let segments = buffer[..count].iter().filter_map(|&it| splitter.push(it));
                    segments.for_each(|segment| self.deliver(segment));
                    self.0.changed.notify_all();
                }
                Err(error) if line::is_silence(&error) => {}
                Err(error) => break error,
            }
        };
        // A target's last words may have no zero after them.
        if let Some(segment @ Segment::Bytes(_)) = splitter.finish() {
            stray::show(segment);
        }
        self.change(|state| {
            if matches!(state.phase, Phase::Up) {
                state.phase = Phase::Broken(error);
            }
        });
    }

    fn deliver(&self, segment: Segment) {
        if let Segment::Bytes(bytes) = &segment
            && let Some(frame) = Frame::decode(bytes)
        {
            let flow = &mut self.lock().flow;
            // Plain text now and then decodes as a frame, for a port that two characters spell.
            if flow.has(frame.port) || !stray::is_text(bytes) {
                return flow.receive(frame);
            }
        }
        stray::show(segment);
    }
}
