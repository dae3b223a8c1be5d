//! Starts the server on a free port, and connects to it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    time::Duration,
};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(arguments: &[&str]) -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_forth3-server"))
            .args(arguments)
            // With one thread, a client that held it would hold up every other.
            .env("TOKIO_WORKER_THREADS", "1")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let address = lines.next().unwrap().unwrap().replace("listening on ", "");
        Self { process, address }
    }

    fn connect(&self) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(30)))
            .unwrap();
        let mut client = Client(BufReader::new(stream));
        assert!(client.reply().starts_with("forth3"));
        client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

struct Client(BufReader<TcpStream>);

impl Client {
    fn send(&mut self, line: &str) -> &mut Self {
        self.0
            .get_mut()
            .write_all(format!("{line}\r\n").as_bytes())
            .unwrap();
        self
    }

    fn reply(&mut self) -> String {
        (&mut self.0).lines().next().unwrap().unwrap()
    }

    fn ask(&mut self, line: &str) -> String {
        self.send(line).reply()
    }
}

#[test]
fn each_client_has_the_prelude_and_words_of_its_own() {
    let server = Server::start(&[]);
    let (mut first, mut second) = (server.connect(), server.connect());
    assert_eq!(first.send(": mine").ask("7 . ; mine"), "7 ok.");
    assert!(second.ask("mine").starts_with("unknown word: mine"));
    assert_eq!(server.connect().ask("0 countdown"), "go! ok.");
}

#[test]
fn a_client_that_waits_holds_up_no_one_and_its_output_comes_first() {
    let server = Server::start(&[]);
    let (mut listener, mut speaker) = (server.connect(), server.connect());
    assert_eq!(listener.ask(".( waiting) cr hear type"), "waiting");
    assert_eq!(speaker.ask("1 ms s\" hello \" say"), "ok.");
    assert_eq!(listener.reply(), "hello ok.");
    assert!(speaker.ask(r#"s\" \e[2J" say"#).contains("plain text"));
    while !speaker.reply().starts_with("in ") {}
    assert!(speaker.ask("pad 257 say").contains("at most 256"));
    while !speaker.reply().starts_with("in ") {}
    assert!(speaker.ask("pad 257 (say)").starts_with("unknown word"));
}

#[test]
fn a_line_is_limited_in_work_and_in_time() {
    let server = Server::start(&["--timeout", "1"]);
    let mut client = server.connect();
    let nap = ": nap begin 9999 ['] ms catch drop again ; nap";
    assert_eq!(client.ask(nap), "timed out");
    assert!(client.reply().starts_with("in ms"));
    assert_eq!(client.ask("' nap drop depth ."), "0 ok.");

    let server = Server::start(&[]);
    assert_eq!(
        server.connect().ask(": spin begin again ; spin"),
        "out of fuel"
    );
}

#[test]
fn bye_ends_only_that_connection_and_a_long_line_only_itself() {
    let server = Server::start(&[]);
    let mut leaver = server.connect();
    assert_eq!(leaver.send("bye").0.read(&mut [0]).unwrap(), 0);
    let mut client = server.connect();
    assert_eq!(client.ask(&" ".repeat(8192)), "ok.");
    assert!(client.ask(&" ".repeat(8193)).contains("at most 8192"));
    assert_eq!(client.ask("1 ."), "1 ok.");
}
