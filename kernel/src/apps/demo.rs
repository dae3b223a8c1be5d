//! The example programs, which are built in so that they run without a disk.

use alloc::{format, string::String};

use forth3::{Error, ThrowCode};

use crate::{
    fs::{self, FileSystem},
    shell::Choices,
    task::{self, Guest, Vm},
};

/// A name and its source, whose first line is a comment that says what it is.
macro_rules! demos {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../demos/", $name, ".fs")))),*]
    };
}

const DEMOS: &[(&str, &str)] = &cfg_select! {
    feature = "screen" => demos!("snake" "life" "mandelbrot" "clock" "supervisor"),
    _ => demos!("supervisor"),
};

pub(crate) const CHOICES: Choices = Choices {
    after: &["demo", "demo::copy"],
    names: || DEMOS.iter().map(|demo| demo.0.into()).collect(),
};

pub(super) async fn run(vm: &mut Vm) -> Result<(), Error> {
    let name = vm.parse_name()?;
    if name.is_empty() {
        for (name, source) in DEMOS {
            let summary = source.lines().next().unwrap_or_default();
            let row = format!("demo {name:10}{}\n", summary.trim_start_matches('\\'));
            vm.host_mut().print(row.as_bytes()).await;
        }
        return Ok(());
    }
    let (file, source) = find(name)?;
    let mut guest = Guest::fork(vm)?;
    guest.begin(&file, source)?;
    host(vm, guest).await
}

pub(crate) async fn host(vm: &mut Vm, mut guest: Guest) -> Result<(), Error> {
    vm.host().set_state(task::State::Joining);
    let outcome = cfg_select! {
    feature = "freeze" => {{
    use task::halting::{Program, Standing, attend_as};
    attend_as(vm, Standing::Hosting(Program::Demo, &[]), guest.finish()).await
    }}
    _ => task::attend(vm, guest.finish()).await,
    };
    if outcome.is_err() {
        guest.dismiss().await;
    }
    Ok(outcome?)
}

pub(super) async fn copy(vm: &mut Vm) -> Result<(), Error> {
    let (file, source) = find(vm.parse_name()?)?;
    let path = fs::resolve(vm.host(), &file)?;
    let files = FileSystem::of(vm.host().kernel())?;
    if files.metadata(&path).await.is_ok() {
        let message = format!("{file} is already there");
        return Err(Error::new(ThrowCode::FILE_IO, message));
    }
    Ok(files.save(&path, source.as_bytes()).await?)
}

/// The file name and source of a demo.
fn find(name: &[u8]) -> Result<(String, &'static str), Error> {
    let demo = DEMOS
        .iter()
        .find(|demo| demo.0.as_bytes().eq_ignore_ascii_case(name));
    let missing = || {
        Error::new(
            ThrowCode::NO_SUCH_FILE,
            "no such demo: type demo for a list",
        )
    };
    let (name, source) = demo.ok_or_else(missing)?;
    Ok((format!("{name}.fs"), source))
}
