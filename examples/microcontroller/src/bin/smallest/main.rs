//! The smallest useful firmware: the core words at a prompt that can only rub out and stop a line.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[path = "../../board/mod.rs"]
#[cfg_attr(target_os = "none", expect(dead_code, reason = "it saves nothing"))]
mod board;
#[cfg(target_os = "none")]
mod bytes;

#[cfg(target_os = "none")]
#[board::entry]
fn main() -> ! {
    use forth3::{Config, Forth, Fuel, Stop, ThrowCode};

    const CTRL_C: u8 = 3;

    board::start();
    let Ok(mut forth) = Forth::new((), const { Config::small(board::HEAP_SIZE).terse() }) else {
        panic!("the heap is too small for the built-in words");
    };
    let (mut line, mut len) = ([0; 160], 0);
    board::send(b"> ");
    loop {
        match board::try_read() {
            Some(b'\r') => board::send(b"\n"),
            Some(8 | 127) if len > 0 => {
                board::send(b"\x08 \x08");
                len -= 1;
                continue;
            }
            Some(byte @ (b' '..127 | 128..)) if len < line.len() => {
                board::send(&[byte]);
                (line[len], len) = (byte, len + 1);
                continue;
            }
            _ => continue,
        }
        let mut failure = forth.begin_line(&line[..len]).err();
        let ending = loop {
            if let Some(error) = failure {
                break Err(forth.interrupt(error));
            }
            let stop = forth.run(&mut Fuel(200));
            board::send(forth.output().as_bytes());
            forth.output().clear();
            failure = match stop {
                Stop::Finished | Stop::Bye => break Ok(()),
                Stop::Threw(report) => break Err(report),
                Stop::OutOfFuel if board::try_read() == Some(CTRL_C) => {
                    Some(ThrowCode::INTERRUPTED.into())
                }
                Stop::OutOfFuel | Stop::OutputFull => None,
                _ => Some(ThrowCode::UNSUPPORTED.into()),
            };
        };
        match ending {
            Ok(()) => board::send(b"ok.\n> "),
            Err(report) => board::print(format_args!("{}\n> ", report.error())),
        }
        len = 0;
    }
}

#[cfg(not(target_os = "none"))]
fn main() -> std::process::ExitCode {
    board::main()
}
