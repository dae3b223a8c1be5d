//! Keys to the guest or to QEMU's monitor, and the output of both to the terminal.

use std::{
    ffi::OsString,
    io::{self, Read, Write},
    os::unix::net::UnixStream,
    path::Path,
    process::{Command, ExitCode, Stdio},
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use holdall_terminal::{Event, Mode, Tracked};
use rustix::process::{Pid, Signal, kill_process};

/// Ctrl-], since Ctrl-C and Ctrl-A belong to the guest.
const ESCAPE: u8 = 0x1d;
const HELP: &str = "\nAfter Ctrl-], x ends QEMU, and c goes to its monitor or back.";
/// How long QEMU may take to end after a signal.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) fn run(mut command: impl Iterator<Item = OsString>) -> io::Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    let socket = folder.path().join("monitor");
    let address = socket.to_string_lossy().replace(',', ",,");
    let mut qemu = Command::new(command.next().ok_or(io::ErrorKind::InvalidInput)?)
        .args(["-serial", "stdio", "-monitor"])
        .arg(format!("unix:{address},server=on,wait=off"))
        .args(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (Some(mut input), Some(output)) = (qemu.stdin.take(), qemu.stdout.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let pid = Pid::from_child(&qemu);
    let end_qemu = move || kill_process(pid, Signal::TERM).unwrap_or_default();

    let listening = holdall_terminal::listen(move |event| {
        if let Event::Signal(signal) = event {
            holdall_terminal::begin_ending(signal, PATIENCE);
            end_qemu();
        }
    });
    (listening.and_then(|()| holdall_terminal::set_mode(Mode::Editing)))
        .inspect_err(|_| end_qemu())?;
    // Nothing waits for the guest, so that Ctrl-] works behind any amount of pasted text.
    let (guest, typed) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || typed.iter().try_for_each(|keys| input.write_all(&keys)));
    thread::spawn(move || {
        forward_keys(&guest, &socket);
        end_qemu();
    });
    show(output);
    let status = qemu.wait()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(status.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Returns at Ctrl-] and x, or when the terminal has gone.
fn forward_keys(guest: &Sender<Vec<u8>>, socket: &Path) {
    let (mut buffer, mut is_escaped, mut monitor) = ([0; 4096], false, None::<UnixStream>);
    while let Ok(count @ 1..) = holdall_terminal::read(&mut buffer) {
        let mut for_guest = Vec::new();
        for &key in &buffer[..count] {
            match (std::mem::take(&mut is_escaped), key, &mut monitor) {
                (false, ESCAPE, _) => is_escaped = true,
                (false, _, None) | (true, ESCAPE, None) => for_guest.push(key),
                (false, _, Some(stream)) => stream.write_all(&[key]).unwrap_or_default(),
                (true, b'x', _) => return,
                (true, b'c', None) => monitor = open_monitor(socket).ok(),
                (true, b'c', Some(stream)) => {
                    stream.shutdown(std::net::Shutdown::Both).ok();
                    monitor = None;
                }
                (true, ..) => eprintln!("{HELP}"),
            }
        }
        guest.send(for_guest).ok();
    }
}

fn open_monitor(socket: &Path) -> io::Result<UnixStream> {
    let stream = UnixStream::connect(socket)?;
    let output = stream.try_clone()?;
    thread::spawn(|| show(output));
    Ok(stream)
}

/// Reads to the end even if the terminal has gone, so that QEMU never waits for it.
fn show(mut output: impl Read) {
    let (mut screen, mut buffer) = (Tracked::new(io::stdout()), [0; 4096]);
    while let Ok(count @ 1..) = output.read(&mut buffer) {
        screen
            .write_all(&buffer[..count])
            .and_then(|()| screen.flush())
            .ok();
    }
}
