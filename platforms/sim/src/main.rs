//! The `holdall` command: the kernel on a desktop, with a window for a screen.

mod cli;
mod dir;
mod disk;
mod heap;
mod machine;
mod run;
mod screenshot;
mod script;
mod serial;
mod signals;
mod stdio;
mod window;
mod worker;

use std::{
    cell::Cell,
    env,
    fmt::Display,
    io::{self, Write},
    process::{Command, ExitCode},
    rc::Rc,
    time::Duration,
};

use holdall_kernel::{Kernel, Power, console::Screen, sermux::LineKind};

use cli::{EngineKind, Options};
use machine::Machine;
use run::Run;
use stdio::{Stdio, Writer};

/// The status after an error of the simulator's own.
const FAILURE: u8 = 1;

/// After a signal, how long the last output may wait for its reader once the machine is off.
const LAST_OUTPUT_LIMIT: Duration = Duration::from_secs(2);

fn main() -> ExitCode {
    let ending = simulate(Options::from_command_line()).unwrap_or_else(|message| {
        notify(message);
        Ending::Exit(FAILURE)
    });
    match (holdall_terminal::ending(), ending) {
        (Some(signal), _) => holdall_terminal::end_by(signal),
        (None, Ending::Exit(status)) => status.into(),
        (None, Ending::Reboot) => restart(),
    }
}

/// Says something as the simulator, and not as the machine.
fn notify(message: impl Display) {
    // With no standard error, there is no one to tell.
    writeln!(io::stderr(), "holdall: {message}").ok();
}

fn about<E: Display>(subject: impl Display) -> impl FnOnce(E) -> String {
    move |error| format!("{subject}: {error}")
}

enum Ending {
    Exit(u8),
    Reboot,
}

fn simulate(mut options: Options) -> Result<Ending, String> {
    let scripts = script::load(std::mem::take(&mut options.scripts), options.memory)?;
    let is_scripted = !scripts.is_empty() || options.keys.is_some();
    heap::uncounted(signals::listen).map_err(about("cannot catch signals"))?;
    let writer = Writer::start();
    let machine = Machine::new(options.memory, options.engine.unwrap_or(EngineKind::Native));
    let kernel = &machine.kernel;
    attach_disk(kernel, &options)?;
    attach_serial(kernel, &options)?;
    let screen = Screen::new(kernel);
    let has_window = !options.headless && open_window(kernel, &screen);
    let shows_scripts = options.screenshot.is_some() && !has_window;
    let stdio = Stdio::attach(kernel, shows_scripts.then(|| screen.tty()));
    let status = Rc::new(Cell::new(0));
    let last_frame = Rc::new(Cell::new(None));
    let run = Run {
        kernel: kernel.clone(),
        screen: Rc::clone(&screen),
        stdio: Rc::clone(&stdio),
        scripts,
        keys: options.keys,
        last_frame: Rc::clone(&last_frame),
        has_window,
        has_serial: options.serial.is_some(),
        boots: options.disk.is_some() || options.dir.is_some(),
    };
    kernel.spawn("main", run.until_power_off(Rc::clone(&status)));

    let action = machine.run();
    let frame = last_frame.take().unwrap_or_else(|| screen.frame());
    kernel.halt();
    holdall_terminal::end_within(LAST_OUTPUT_LIMIT);
    stdio.drain();
    let written = writer.finish();
    if let Some(path) = &options.screenshot {
        screenshot::save(&frame, path).map_err(about(path.display()))?;
    }
    match written {
        // A script that was run again would reboot for ever.
        Ok(()) if action == Power::Reboot && !is_scripted => Ok(Ending::Reboot),
        Ok(()) => Ok(Ending::Exit(status.get())),
        Err(io::ErrorKind::BrokenPipe) => Ok(Ending::Exit(FAILURE)),
        Err(error) => Err(about("standard output")(error)),
    }
}

fn attach_disk(kernel: &Kernel, options: &Options) -> Result<(), String> {
    if let Some(image) = &options.disk {
        return disk::mount_disk(kernel, image).map_err(about(image.display()));
    }
    let folder = options.dir.as_deref().unwrap_or(".".as_ref());
    dir::mount_dir(kernel, folder).map_err(about(folder.display()))
}

fn attach_serial(kernel: &Kernel, options: &Options) -> Result<(), String> {
    let Some(address) = &options.serial else {
        return Ok(());
    };
    let line = serial::TcpLine::listen(address).map_err(about(address))?;
    if address.ends_with(":0") {
        let chosen = line.address().map_err(about(address))?;
        notify(format_args!("serial line on {chosen}"));
    }
    kernel.attach_serial(line, LineKind::Socket);
    kernel.serial().trace_to_host();
    Ok(())
}

fn open_window(kernel: &Kernel, screen: &Rc<Screen>) -> bool {
    // The window's pixels stand for the panel, which is not in the machine's RAM.
    let opened = heap::uncounted(|| window::open(screen, kernel));
    if opened.is_err() {
        notify("no display to open a window on; carrying on in this terminal");
    }
    opened.is_ok()
}

/// Starts this program again, as it was started.
fn restart() -> ExitCode {
    let error = match env::current_exe() {
        Ok(program) => replace_process(Command::new(program).args(env::args_os().skip(1))),
        Err(error) => error,
    };
    notify(about("cannot reboot")(error));
    FAILURE.into()
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(_: &mut Command) -> io::Error {
    io::ErrorKind::Unsupported.into()
}
