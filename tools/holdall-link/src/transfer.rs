//! `put` and `get`.

use crate::{
    link::Link,
    log, pass_on,
    service::{self, Forgotten, Service},
};
use anyhow::{Context, Result, ensure};
use holdall_wire::service::{Answer, Call, Digest};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// How often a transfer starts over because the target restarted.
const RESTARTS: usize = 2;

pub(crate) fn put(link: &Link, local: &Path, remote: Option<String>) -> Result<()> {
    let content = fs::read(local).with_context(|| format!("cannot read {}", local.display()))?;
    let mut remote = remote.unwrap_or_default();
    if remote.is_empty() || remote.ends_with('/') {
        remote += &local.file_name().unwrap_or_default().to_string_lossy();
    }
    let mut service = Service::open(link)?;
    let bar = progress_bar(content.len() as u64);
    persist(|| service.upload(Call::Create(remote.clone()), &content, &bar))
        .with_context(|| format!("cannot put {remote}"))?;
    report(&bar, "put", &remote, &content);
    Ok(())
}

pub(crate) fn get(link: &Link, remote: &str, local: Option<PathBuf>) -> Result<()> {
    let mut local = local.unwrap_or_else(|| ".".into());
    if local.is_dir() {
        local.push(Path::new(remote).file_name().unwrap_or_default());
    }
    let mut service = Service::open(link)?;
    let bar = progress_bar(0);
    let content = persist(|| download(&mut service, remote, &bar))
        .with_context(|| format!("cannot get {remote}"))?;
    if local == Path::new("-") {
        bar.finish_and_clear();
        pass_on(&content, io::stdout())?;
    } else {
        fs::write(&local, &content).with_context(|| format!("cannot write {}", local.display()))?;
        report(&bar, "got", remote, &content);
    }
    Ok(())
}

fn download(service: &mut Service, remote: &str, bar: &ProgressBar) -> Result<Vec<u8>> {
    let Answer::Opened(length) = service.call(Call::Open(remote.into()))? else {
        return Err(service::out_of_turn());
    };
    bar.set_length(length);
    bar.reset();
    let mut content = Vec::new();
    loop {
        service.check_signal()?;
        match service.call(Call::Read)? {
            Answer::Data(piece) => content.extend(piece),
            Answer::End(digest) => {
                ensure!(digest == Digest::of(&content), "it arrived damaged");
                return Ok(content);
            }
            _ => return Err(service::out_of_turn()),
        }
        bar.set_position(content.len() as u64);
    }
}

/// Starts `transfer` over if the target restarts under it.
fn persist<T>(mut transfer: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 0..RESTARTS {
        match transfer() {
            Err(error) if error.is::<Forgotten>() => {
                log::notice(format_args!("{error}; starting over"));
            }
            outcome => return outcome,
        }
    }
    transfer()
}

/// A bar on standard error, drawn only if that is a terminal, and erased when dropped.
pub(crate) fn progress_bar(length: u64) -> ProgressBar {
    let layout = "[{wide_bar}] {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left";
    let style = ProgressStyle::with_template(layout).expect("the layout is valid");
    ProgressBar::new(length)
        .with_style(style.progress_chars("=> "))
        .with_finish(ProgressFinish::AndClear)
}

fn report(bar: &ProgressBar, verb: &str, name: &str, content: &[u8]) {
    bar.finish_and_clear();
    let Digest { length, crc } = Digest::of(content);
    let name = log::Escaped(name);
    log::line(format_args!(
        "{verb} {name}: {length} bytes, verified (CRC-32 {crc:08x})"
    ));
}
