//! `holdall --serial` and a TCP client.

use std::{
    io::{BufRead, BufReader, Write},
    net::{Shutdown, TcpStream},
    process::{Child, Command, Stdio},
    time::Duration,
};

use holdall_wire::{
    Port,
    frame::{self, Frame},
};

struct Simulator {
    process: Child,
    address: String,
}

impl Simulator {
    fn start(code: &str) -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_holdall"))
            .args(["--headless", "--serial", "127.0.0.1:0", "-e", code])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut notices = BufReader::new(process.stderr.as_mut().unwrap()).lines();
        let notice = notices.next().unwrap().unwrap();
        let address = notice.rsplit(' ').next().unwrap().to_owned();
        Self { process, address }
    }

    fn connect(&self, port: u16, payload: &str) -> TcpStream {
        let mut line = Vec::new();
        frame::encode(Port(port), payload.as_bytes(), &mut line);
        self.connect_raw(&line)
    }

    fn connect_raw(&self, bytes: &[u8]) -> TcpStream {
        let mut client = TcpStream::connect(&self.address).unwrap();
        let patience = Duration::from_secs(60);
        client.set_read_timeout(Some(patience)).unwrap();
        client.write_all(bytes).unwrap();
        client
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// The pieces of one port's stream, until the connection ends.
fn pieces(client: &TcpStream, port: u16) -> impl Iterator<Item = String> {
    let frames = BufReader::new(client).split(0);
    let frames = frames.map(|encoded| Frame::decode(&encoded.unwrap()).unwrap());
    let ours = frames.filter(move |frame| frame.port == Port(port));
    ours.map(|frame| String::from_utf8(frame.payload).unwrap())
}

#[test]
fn a_script_waits_for_a_client_and_all_it_sends_arrives() {
    let mut simulator = Simulator::start(
        "5 1024 sermux::open_port .\" Hello, world!\" 300000 spaces dup sermux::write_outbuf",
    );
    let client = simulator.connect(99, "never read");
    let received: String = pieces(&client, 5).collect();
    assert!(received == format!("Hello, world!{}", " ".repeat(300_000)));
    assert!(simulator.process.wait().unwrap().success());
}

#[test]
fn clients_come_and_go_and_may_stop_talking_first() {
    let simulator = Simulator::start("999 sleep::s");
    let first = simulator.connect(12, ": kept 42 ;\n");
    assert!(pieces(&first, 12).any(|piece| piece.contains("ok.")));
    drop(first);

    let second = simulator.connect(12, "100 sleep::ms kept .\n");
    second.shutdown(Shutdown::Write).unwrap();
    assert!(pieces(&second, 12).any(|piece| piece.contains("42")));
}

#[test]
fn telnet_gets_a_plain_shell_and_the_next_client_frames() {
    let simulator = Simulator::start("999 sleep::s");
    let telnet = simulator.connect_raw(b"\0: kept 6\0 7 * ;\r\0kept .\r\0");
    let mut rows = BufReader::new(&telnet).split(b'\n');
    assert!(rows.any(|row| row.unwrap().ends_with(b"42 ok.\r")));
    drop(telnet);

    let program = simulator.connect(10, "kept 1+ .\n");
    assert!(pieces(&program, 10).any(|piece| piece.contains("43")));
}
