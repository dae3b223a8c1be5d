//! The host's end of UART0: standard input and output, or a TCP client.

use std::io::{self, IsTerminal, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::thread;

use holdall_terminal::{Mode, Tracked};

/// Ctrl-], as in telnet.
const QUIT: u8 = 0x1D;

enum Event {
    Bytes(Vec<u8>),
    Connected(TcpStream),
}

/// What the host has to say.
pub(crate) enum Input {
    Bytes(Vec<u8>),
    NothingYet,
    Ended,
    Quit,
}

pub(crate) struct Serial {
    events: Receiver<Event>,
    output: Box<dyn Write>,
    raw_terminal: bool,
}

fn forward(mut read: impl FnMut(&mut [u8]) -> io::Result<usize>, events: &SyncSender<Event>) {
    let mut buffer = [0; 256];
    while let Ok(len @ 1..) = read(&mut buffer)
        && events.send(Event::Bytes(buffer[..len].to_vec())).is_ok()
    {}
}

impl Serial {
    /// If `interactive`, a terminal is put in raw mode until this is dropped.
    pub(crate) fn standard(interactive: bool) -> io::Result<Self> {
        let (sender, events) = sync_channel(16);
        let on_terminal = io::stdin().is_terminal();
        let raw_terminal = interactive && on_terminal;
        if raw_terminal {
            holdall_terminal::set_mode(Mode::Raw)?;
        }
        if interactive || !on_terminal {
            thread::spawn(move || forward(holdall_terminal::read, &sender));
        }
        Ok(Self {
            events,
            output: Box::new(Tracked::new(io::stdout())),
            raw_terminal,
        })
    }

    /// Serves one client at a time. Output is dropped while there is none, as on a bare wire.
    pub(crate) fn listen(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        eprintln!("beepy-emu: serial line on {}", listener.local_addr()?);
        let (sender, events) = sync_channel(16);
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                if let Ok(writer) = client.set_nodelay(true).and_then(|()| client.try_clone())
                    && sender.send(Event::Connected(writer)).is_ok()
                {
                    forward(|buffer| client.read(buffer), &sender);
                }
            }
        });
        Ok(Self {
            events,
            output: Box::new(io::sink()),
            raw_terminal: false,
        })
    }

    pub(crate) fn poll(&mut self) -> Input {
        match self.events.try_recv() {
            Ok(Event::Bytes(bytes)) if self.raw_terminal && bytes.contains(&QUIT) => Input::Quit,
            Ok(Event::Bytes(bytes)) => Input::Bytes(bytes),
            Ok(Event::Connected(client)) => {
                self.output = Box::new(client);
                Input::NothingYet
            }
            Err(TryRecvError::Empty) => Input::NothingYet,
            Err(TryRecvError::Disconnected) => Input::Ended,
        }
    }

    /// The machine does not notice when its listener goes away.
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        if self
            .output
            .write_all(bytes)
            .and_then(|()| self.output.flush())
            .is_err()
        {
            self.output = Box::new(io::sink());
        }
    }
}

impl Drop for Serial {
    fn drop(&mut self) {
        holdall_terminal::give_back();
    }
}
