//! `run`: a program in a fresh task on the target, with our standard streams as its own.

use crate::{
    link::{Link, LinkDown},
    pass_on,
    service::{self, Forgotten, Service},
    signal::{self, Interrupted},
    transfer,
};
use anyhow::{Context, Result, bail, ensure};
use holdall_wire::service::{Answer, CHUNK, Call, Input, MAX_SOURCE};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    process::ExitCode,
    sync::mpsc::{self, Receiver, TryRecvError},
    thread,
};

pub(crate) fn run(link: &Link, file: &Path) -> Result<ExitCode> {
    let source = read_source(file).with_context(|| format!("cannot read {}", file.display()))?;
    let (name, limit) = (file.display(), MAX_SOURCE >> 20);
    ensure!(source.len() <= MAX_SOURCE, "{name} is over {limit} MiB");
    let mut service = Service::open(link)?;
    let load = Call::Load(name.to_string());
    let bar = transfer::progress_bar(source.len() as u64);
    let loaded = service.upload(load, &source, &bar);
    bar.finish_and_clear();
    let outcome = loaded.and_then(|()| attend(&mut service));
    match outcome {
        Err(error) if error.is::<Forgotten>() => bail!(LinkDown(error.to_string())),
        outcome => outcome,
    }
}

/// Stops just past the limit, as a device or a pipe may never end.
fn read_source(file: &Path) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if file == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file)?)
    };
    let mut source = Vec::new();
    reader
        .take(MAX_SOURCE as u64 + 1)
        .read_to_end(&mut source)?;
    Ok(source)
}

/// Carries the running program's input and output until it ends.
fn attend(service: &mut Service) -> Result<ExitCode> {
    let typed = read_stdin();
    let mut input = Input::default();
    let mut interrupted = false;
    loop {
        if !interrupted && signal::check().is_err() {
            interrupted = true;
            service.call(Call::Interrupt)?;
        }
        if input.bytes.is_empty() {
            match typed.try_recv() {
                Ok(bytes) => input.bytes = bytes,
                Err(reason) => input.last = reason == TryRecvError::Disconnected,
            }
        }
        let Answer::Progress(progress) = service.call(Call::Exchange(input.clone()))? else {
            return Err(service::out_of_turn());
        };
        let accepted = input.bytes.len().min(progress.accepted as usize);
        input.bytes.drain(..accepted);
        let shown = pass_on(&progress.output, io::stdout())
            .and_then(|()| pass_on(&progress.errors, io::stderr()));
        if let Err(error) = shown {
            service.call(Call::Cancel)?;
            bail!(error);
        }
        match progress.exit {
            Some(_) if interrupted => bail!(Interrupted),
            Some(status) => return Ok(status.into()),
            None => {}
        }
    }
}

/// Reads standard input no further ahead than one piece. The channel closes at its end.
fn read_stdin() -> Receiver<Vec<u8>> {
    let (pieces, receiver) = mpsc::sync_channel(1);
    thread::spawn(move || {
        let mut buffer = [0; CHUNK];
        while let Ok(count @ 1..) = holdall_terminal::read(&mut buffer)
            && pieces.send(buffer[..count].to_vec()).is_ok()
        {}
    });
    receiver
}
