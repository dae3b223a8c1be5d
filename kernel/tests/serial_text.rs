//! How the line tells a terminal's text from a program's frames.

mod serial_host;

use holdall_kernel::{
    console::Screen,
    sermux::{LineEvent, LineKind},
};
use holdall_wire::{
    Port,
    control::{Query, Reply, Request, Session, Token},
    frame,
    message::{Message, Reader},
};
use serial_host::Host;

fn uart() -> Host {
    let host = Host::new(LineKind::Uart);
    host.wait(100);
    host.take_raw();
    host
}

/// What comes back, which must be text.
#[track_caller]
fn typed(host: &Host, bytes: impl AsRef<[u8]>) -> String {
    host.send_raw(bytes.as_ref());
    let answer = host.take_raw();
    assert!(!answer.contains(&0), "{}", answer.escape_ascii());
    String::from_utf8_lossy(&answer).into()
}

/// What a terminal shows within a moment, frames and all.
fn shown(host: &Host) -> String {
    host.wait(1100);
    String::from_utf8_lossy(&host.take_raw()).into()
}

/// What holdall-link sends: a zero, data for one port, and a query.
fn burst(port: u16, data: &[u8], token: u32) -> Vec<u8> {
    let query = Request::Query(Query {
        session: Session(1),
        token: Token(token),
        port: Port(port),
        paused: Vec::new(),
    });
    let mut line = vec![0];
    frame::encode(Port(port), data, &mut line);
    frame::encode(Port::CONTROL, &query.encode(), &mut line);
    line
}

/// The first token of the session, by the answer to a query.
#[track_caller]
fn since(host: &Host) -> Token {
    match Reader::default().feed(&host.take(Port::CONTROL.0)).last() {
        Some(Ok(Reply::Status(status))) => status.since,
        other => panic!("{other:?}"),
    }
}

#[test]
fn zeros_anywhere_in_a_line_are_left_out() {
    let (host, line) = (uart(), b"6 7 * .\r");
    for (place, zeros) in (0..=line.len()).flat_map(|place| [(place, 1), (place, 3)]) {
        let bytes = [&line[..place], &vec![0; zeros], &line[place..]].concat();
        assert!(typed(&host, &bytes).contains("42 ok.\r\n"));
        let slowly = String::from_iter(bytes.iter().map(|&byte| typed(&host, [byte])));
        assert!(slowly.contains("42 ok.\r\n"));
    }
}

#[test]
fn keys_after_a_zero_are_echoed_and_obeyed() {
    let host = uart();
    assert_eq!(typed(&host, "\0x"), "x");
    assert!(typed(&host, "\x156 7 * .\r\0").contains("42 ok."));
    assert!(typed(&host, "\x10\r\0").contains("42 ok."));
    assert!(typed(&host, "1 .\x02\x022\x013\r\0").contains("312 ok."));
    typed(&host, "99 sleep::s\r\0");
    assert!(typed(&host, "\x03").contains("interrupted"));
}

/// Among so many lengths, some lines are valid COBS.
#[test]
fn telnet_loses_no_line_of_a_paste() {
    let host = uart();
    let lines = (1..300).map(|width| format!("{:width$}1+\r\0", ""));
    let mut answers = typed(&host, format!("0\r\0{}.\r\0", String::from_iter(lines)));
    answers += &shown(&host);
    assert!(answers.contains("299 ok."), "{answers}");
}

#[test]
fn a_zero_before_a_long_paste_costs_nothing() {
    let host = uart();
    let answers = typed(&host, format!("\x000 {}.\r", "1+\r".repeat(3000))) + &shown(&host);
    assert!(answers.contains("3000 ok."));
}

#[test]
fn noise_costs_only_its_own_line() {
    for seed in 0..40 {
        let (host, mut random) = (uart(), fastrand::Rng::with_seed(seed));
        let top = random.choice([3, 14, 255]).unwrap();
        host.send_raw(&Vec::from_iter((0..300).map(|_| random.u8(..=top))));
        host.send_raw(b"\x03\r");
        shown(&host);
        host.send_raw(b"6 7 * .\r");
        assert!(shown(&host).contains("42 ok.\r\n"), "seed {seed}");
    }
}

#[test]
fn frames_for_a_target_that_has_restarted_are_not_typed() {
    let source = b"1234 2 * .\r".repeat(100);
    for port in [5, 11_111, 0x2020, Port::SERVICE.0] {
        let host = uart();
        host.send_raw(&burst(port, &source, 7));
        assert_eq!(since(&host), Token(7));
        assert_eq!(host.text(10), "");
    }
}

#[test]
fn a_first_frame_may_come_slowly_or_after_a_damaged_one() {
    let host = uart();
    assert_eq!(typed(&host, b"\0\x02\x0a\x7f1 .\r\0"), "");
    for byte in burst(0, b"a\r\n", 7) {
        host.send_raw(&[byte]);
    }
    assert_eq!(since(&host), Token(7));
    assert_eq!([host.text(0), host.text(10)], ["a\r\n", ""]);
}

#[test]
fn crowtty_needs_no_zero_in_front() {
    let host = uart();
    let screen = Screen::start(host.machine.kernel());
    host.send(2, "6 7 * .\n");
    assert_eq!([host.text(1), host.text(10)], ["hello\r\n", ""]);
    assert!(screen.text().contains("42 ok."));
}

#[test]
fn a_terminal_takes_over_with_its_first_line() {
    let leftovers: [&[u8]; 3] = [b"", b"\0", b"\0\x02\x0a\x7f: cut 1 .\r"];
    for (leftover, enter) in leftovers.into_iter().zip(["\r\0", "\n", "\r"]) {
        let host = uart();
        host.send_raw(&[&burst(10, b"", 7), leftover].concat());
        for byte in format!("6 7 * .{enter}").bytes() {
            host.send_raw(&[byte]);
        }
        assert!(shown(&host).contains("42 ok.\r\n"));
        assert!(typed(&host, "5 .\r").contains("5 ok.\r\n"));

        // The program, if it is still there, learns that it must describe itself again.
        host.send_raw(&burst(10, b"", 8));
        assert_eq!(since(&host), Token(8));
    }
}

#[test]
fn a_terminal_takes_over_with_a_paste() {
    for host in [uart(), Host::connected()] {
        host.send_raw(b"\0\x02\x63\x01\0");
        host.send_raw(format!("0 {}.\r", "1+\r".repeat(30_000)).as_bytes());
        host.wait(10_000);
        assert!(shown(&host).contains("30000 ok.\r\n"));
    }
}

#[test]
fn a_program_keeps_the_line_through_noise_and_silence() {
    let host = uart();
    host.send_raw(&burst(10, b"", 7));
    for noise in [&b"x"[..], b"\0", b"\x02\x0a\x7f1 .\r", b"\x07AB1 .\n\0"] {
        host.send_raw(noise);
        host.wait(5000);
        host.send_raw(&burst(10, b"", 8));
        assert_eq!(since(&host), Token(7));
    }
    // Here the next query comes in time.
    host.send_raw(b"\r");
    host.wait(800);
    host.send_raw(&burst(10, b"", 9));
    host.wait(5000);
    assert_eq!((since(&host), host.text(10)), (Token(7), String::new()));
}

#[test]
fn a_client_that_has_sent_a_frame_is_never_taken_for_a_terminal() {
    let host = Host::connected();
    host.ask("");
    host.send_raw(b"1 .\r");
    host.wait(5000);
    host.send_raw(&[0]);
    assert_eq!(host.ask("2 ."), "2 ok.\n");
}

#[test]
fn after_an_overrun_the_rest_of_a_paste_is_dropped_and_the_terminal_is_told() {
    let host = uart();
    typed(&host, "2000 ms 11 11 * .\r");
    host.report(LineEvent::Lost(1));
    for _ in 0..10 {
        assert_eq!(typed(&host, "12 12 * .\r"), "");
    }
    let answers = shown(&host) + &shown(&host);
    let (before, after) = answers.split_once("input came too fast").unwrap();
    assert!(before.contains("121 ok.") && !answers.contains("144") && !after.contains("fast"));
    assert!(typed(&host, "13 13 * .\r").contains("169 ok."));
}
