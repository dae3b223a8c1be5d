//! The serial line as a TCP server, for one client at a time.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs},
    task::{Context, Poll, ready},
    time::{Duration, Instant},
};

use async_io::Async;
use holdall_kernel::sermux::{LineEvent, SerialLine};

/// How long we stay at exit for the client to read our last bytes and hang up.
const LINGER: Duration = Duration::from_millis(500);

pub(crate) struct TcpLine {
    listener: Async<TcpListener>,
    client: Option<Client>,
}

/// The two directions end separately: `nc` stops talking and goes on listening.
struct Client {
    stream: Async<TcpStream>,
    talking: bool,
    listening: bool,
}

impl TcpLine {
    pub(crate) fn listen(address: impl ToSocketAddrs) -> io::Result<Self> {
        Ok(Self {
            listener: Async::new(TcpListener::bind(address)?)?,
            client: None,
        })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.listener.get_ref().local_addr()
    }

    fn poll_accept(&self, cx: &mut Context<'_>) -> Poll<io::Result<Client>> {
        let (stream, _) = ready!(poll_input(&self.listener, cx, TcpListener::accept))?;
        stream.set_nodelay(true)?;
        Poll::Ready(Ok(Client {
            stream: Async::new(stream)?,
            talking: true,
            listening: true,
        }))
    }
}

impl SerialLine for TcpLine {
    fn poll_receive(&mut self, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<LineEvent> {
        if let Some(client) = self.client.as_mut().filter(|client| client.talking) {
            match ready!(poll_input(&client.stream, cx, |mut it| it.read(buffer))) {
                Ok(0) | Err(_) => client.talking = false,
                Ok(count) => return Poll::Ready(LineEvent::Data(count)),
            }
        }
        if self.client.take_if(|client| !client.listening).is_some() {
            return Poll::Ready(LineEvent::Disconnected);
        }
        self.client = ready!(self.poll_accept(cx)).ok();
        Poll::Ready(match self.client {
            Some(_) => LineEvent::Connected,
            None => LineEvent::Disconnected,
        })
    }

    fn poll_send(&mut self, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<usize> {
        while let Some(client) = self.client.as_mut().filter(|client| client.listening) {
            client.listening = match client.stream.get_ref().write(bytes) {
                Ok(count) => return Poll::Ready(count),
                Err(error) if must_wait(&error) => ready!(client.stream.poll_writable(cx)).is_ok(),
                Err(_) => false,
            };
            if !client.listening {
                // `poll_receive` reports the loss, which ends this send.
                cx.waker().wake_by_ref();
            }
        }
        Poll::Pending
    }
}

impl Drop for TcpLine {
    /// Closing a socket with unread input resets it, and the client may then
    /// lose our last output. So say that we are done, and read to the end.
    fn drop(&mut self) {
        let Some(Ok(mut stream)) = self.client.take().map(|it| it.stream.into_inner()) else {
            return;
        };
        let deadline = Instant::now() + LINGER;
        let prepared = (stream.shutdown(Shutdown::Write))
            .and(stream.set_nonblocking(false))
            .and(stream.set_read_timeout(Some(LINGER)));
        while prepared.is_ok()
            && Instant::now() < deadline
            && matches!(stream.read(&mut [0; 4096]), Ok(1..))
        {}
    }
}

fn must_wait(error: &io::Error) -> bool {
    use io::ErrorKind::{Interrupted, WouldBlock};
    matches!(error.kind(), WouldBlock | Interrupted)
}

/// Tries `attempt`, and again each time the socket becomes readable.
fn poll_input<S, T>(
    socket: &Async<S>,
    cx: &mut Context<'_>,
    mut attempt: impl FnMut(&S) -> io::Result<T>,
) -> Poll<io::Result<T>> {
    loop {
        match attempt(socket.get_ref()) {
            Err(error) if must_wait(&error) => ready!(socket.poll_readable(cx))?,
            outcome => return Poll::Ready(outcome),
        }
    }
}
