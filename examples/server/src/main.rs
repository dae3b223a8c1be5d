//! A chat room on loopback, where each client has a Forth VM of its own.
//!
//! Connect twice, with `nc 127.0.0.1 PORT`. Type `hear type` in one, and `s" hi" say` in the other.

use std::{error::Error, io, net::Ipv4Addr, process::ExitCode, time::Duration};

use clap::Parser;
use embedded_io_adapters::tokio_1::FromTokio;
use forth3::{Config, Forth, Shell};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::{
        Semaphore,
        broadcast::{Receiver, Sender},
    },
    time::sleep,
};

const PRELUDE: &str = r#"
    : say ( addr len -- )  dup 256 u> abort" a message has at most 256 bytes" (say) ;
    : countdown ( n -- )  begin ?dup while dup . 1- 1000 ms repeat ." go! " ;
"#;

/// Each VM may use a mebibyte, so this bounds the server's memory. Other clients wait their turn.
static SEATS: Semaphore = Semaphore::const_new(256);

/// Serve a Forth VM to each client on 127.0.0.1
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,

    /// How long a line may run and wait
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
}

/// The host context: what a client has yet to hear.
type Inbox = Receiver<String>;

fn prepare(room: Sender<String>) -> Result<Forth<Inbox>, forth3::Error> {
    let mut forth = Forth::new(room.subscribe(), Config::strict())?;
    forth.register_async("ms", |ms: u32| sleep(Duration::from_millis(ms.into())))?;
    forth.register_async("hear", async |inbox: &mut Inbox| inbox.recv().await)?;
    forth.register("(say)", move |message: &str| {
        match message.contains(char::is_control) {
            true => Err("a message must be plain text"),
            false => room
                .send(message.into())
                .map(drop)
                .or(Err("no one is listening")),
        }
    })?;
    forth.eval(PRELUDE)?;
    forth.revoke("(say)")?;
    Ok(forth)
}

async fn serve(
    mut forth: Forth<Inbox>,
    mut stream: TcpStream,
    patience: Duration,
) -> io::Result<()> {
    stream
        .write_all(b"forth3. Try: 3 countdown   s\" hi\" say   hear type   bye\n")
        .await?;
    let (input, output) = stream.split();
    let mut shell = Shell::new(FromTokio::new(input), FromTokio::new(output)).plain();
    let ending = shell.run_with_timeout(&mut forth, || sleep(patience)).await;
    ending.map(drop).map_err(io::Error::other)
}

async fn listen(options: Options) -> Result<(), Box<dyn Error>> {
    let room = Sender::new(64);
    let prepared = prepare(room.clone())?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await?;
    println!("listening on {}", listener.local_addr()?);
    loop {
        let seat = SEATS.acquire().await?;
        let Ok((stream, _)) = listener.accept().await else {
            // The client has gone already, or the process is out of file descriptors for now.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let forth = prepared.fork(room.subscribe())?;
        tokio::spawn(async move {
            // An error here means that the client has gone.
            serve(forth, stream, Duration::from_secs(options.timeout))
                .await
                .ok();
            drop(seat);
        });
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    if let Err(error) = listen(Options::parse()).await {
        eprintln!("server: {error}");
    }
    ExitCode::FAILURE
}
