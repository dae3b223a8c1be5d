//! The four shells on ports 10 to 13. Each starts when it is first wanted.

use alloc::{format, rc::Rc, vec::Vec};
use core::cell::Cell;

use holdall_wire::{Port, control, frame::MAX_PAYLOAD};

use super::{Host, Serial, ports::OpenPort};
use crate::{
    io::{Mode, Size, Tty, TtyDevice, tty},
    rt::{Duration, Kernel},
};

const IDLE_POLL: Duration = Duration::from_millis(100);

pub(super) struct Shells([Shell; Port::SHELLS.len()]);

impl Shells {
    pub(super) fn new() -> Self {
        Self(Port::SHELLS.map(Shell::new))
    }

    pub(super) fn first(&self) -> &Shell {
        &self.0[0]
    }

    pub(super) fn on(&self, port: Port) -> Option<&Shell> {
        self.0.iter().find(|shell| shell.port == port)
    }

    /// A plain-text host is a terminal. Any other has to say so.
    pub(super) fn forget_terminals(&self, host: Host) {
        for shell in &self.0 {
            if host == Host::Text && shell.port == self.first().port {
                shell.device.set_size(Size::default());
                shell.device.set_mode(Mode::Terminal);
                shell.device.set_bare_line(true);
            } else {
                shell.set_terminal(None);
            }
        }
    }

    #[cfg(feature = "freeze")]
    pub(super) fn ttys(&self) -> impl Iterator<Item = (Tty, bool)> {
        self.0
            .iter()
            .map(|shell| (shell.tty.clone(), shell.started.get()))
    }

    #[cfg(feature = "freeze")]
    pub(super) fn wake(&self, index: usize, kernel: &Kernel) {
        self.0[index].wake(kernel);
    }

    /// A test of whether all that has been printed by now has reached the ports.
    pub(super) fn catch_up(&self) -> impl Fn() -> bool {
        let ends = self.0.each_ref().map(Shell::printed);
        move || (self.0.iter().zip(ends)).all(|(shell, end)| shell.passed_on.get() >= end)
    }
}

pub(super) struct Shell {
    port: Port,
    tty: Tty,
    device: TtyDevice,
    started: Cell<bool>,
    /// How much output has gone to the port.
    passed_on: Cell<u64>,
    /// How much had been printed when the shell was first seen to have dealt with its input.
    answer_end: Cell<Option<u64>>,
}

impl Shell {
    fn new(port: Port) -> Self {
        let (tty, device) = tty::pair(Mode::Plain, Size::default());
        Self {
            port,
            tty,
            device,
            started: Cell::new(false),
            passed_on: Cell::new(0),
            answer_end: Cell::new(None),
        }
    }

    pub(super) fn wake(&self, kernel: &Kernel) {
        if !self.started.replace(true) {
            kernel.spawn_shell(self.tty.clone());
        }
    }

    pub(super) fn set_terminal(&self, size: Option<control::Size>) {
        let (mode, size) = match size {
            Some(control::Size { columns, rows }) if columns > 0 && rows > 0 => {
                (Mode::Terminal, Size { columns, rows })
            }
            Some(_) => (Mode::Terminal, Size::default()),
            None => (Mode::Plain, Size::default()),
        };
        self.device.set_size(size);
        self.device.set_bare_line(false);
        if mode == Mode::Terminal && self.tty.mode() == mode {
            self.device.redraw();
        }
        self.device.set_mode(mode);
        self.answer_end.set(None);
    }

    pub(super) fn room(&self) -> usize {
        self.device.input_room()
    }

    fn printed(&self) -> u64 {
        self.passed_on.get() + self.device.output().len() as u64
    }

    /// Whether the shell has dealt with its input, and what was printed by then has left the
    /// port, which still holds `unsent` bytes. Background tasks may never let the queues empty.
    pub(super) fn is_idle(&self, unsent: usize) -> bool {
        let end = self.answer_end.get().unwrap_or(self.printed());
        let end = self.device.wants_input().then_some(end);
        self.answer_end.set(end);
        end.is_some_and(|end| self.passed_on.get() >= end + unsent as u64)
    }

    /// Queues as much input as fits, and says how much.
    pub(super) fn try_feed(&self, kernel: &Kernel, bytes: &[u8]) -> usize {
        let mut taken = 0;
        while let Ok(count @ 1..) = self.device.try_feed(&bytes[taken..]) {
            self.wake(kernel);
            self.answer_end.set(None);
            taken += count;
        }
        taken
    }

    pub(super) async fn feed(&self, bytes: &[u8]) {
        self.answer_end.set(None);
        // These terminals are never closed.
        self.device.feed(bytes).await.ok();
    }

    /// Prints a line without waiting, and says how many bytes did not fit.
    pub(super) fn print_line(&self, text: &str) -> usize {
        let line = format!("{text}\n");
        // The line editor redraws after background output, but the boot log
        // needs the foreground's larger share of the queue.
        let written = if self.device.wants_input() {
            self.tty.background().try_write(line.as_bytes())
        } else {
            self.tty.try_write(line.as_bytes())
        };
        line.len() - written
    }

    /// Prints once the shell has dealt with its input, however full the line is.
    pub(super) async fn print_when_idle(&self, kernel: &Kernel, text: &str) {
        while !self.device.wants_input() {
            kernel.sleep(IDLE_POLL).await;
        }
        self.tty.background().write(text.as_bytes()).await;
    }

    /// Holds nothing back between turns, so that every byte is in one queue or the other.
    async fn send_output(&self, port: OpenPort) {
        let output = self.device.output();
        let mut buffer = [0; MAX_PAYLOAD];
        let mut text = Vec::new();
        loop {
            output.readable().await;
            port.room_for(2 * MAX_PAYLOAD).await;
            let count = output.try_read(&mut buffer);
            text.clear();
            for &byte in &buffer[..count] {
                if byte == b'\n' && self.tty.mode() == Mode::Terminal {
                    text.push(b'\r');
                }
                text.push(byte);
            }
            port.try_write(&text);
            self.passed_on.update(|total| total + count as u64);
        }
    }
}

pub(super) fn start(kernel: &Kernel, serial: &Rc<Serial>) {
    for (index, port) in Port::SHELLS.into_iter().enumerate() {
        // Input goes straight to the shell's own queue.
        let port = serial.open(port, 0);
        let serial = Rc::clone(serial);
        kernel.spawn("serial shell", async move {
            serial.shells.0[index].send_output(port).await;
        });
    }
}
