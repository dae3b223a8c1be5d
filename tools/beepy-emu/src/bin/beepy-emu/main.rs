//! The `beepy-emu` command.

mod cli;
mod prompt;
mod serial;
mod session;
mod window;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use beepy_emu::{Card, Config, Counters, Firmware, Machine, Stop};
use clap::Parser;
use holdall_terminal::Event;

use cli::Args;
use serial::Serial;
use session::{End, Session};
use window::Window;

fn main() -> ExitCode {
    run(Args::parse()).unwrap_or_else(|error| {
        eprintln!("beepy-emu: {error:#}");
        ExitCode::from(2)
    })
}

fn read_image(path: &Path) -> io::Result<Vec<u8>> {
    let mut image = Vec::new();
    // A card's image, named here by mistake, may be far larger than the host's memory.
    let enough = Machine::LARGEST_IMAGE as u64 + 1;
    File::open(path)?.take(enough).read_to_end(&mut image)?;
    Ok(image)
}

fn build(args: &Args) -> Result<Machine> {
    ensure!(
        args.clock.is_none() || args.firmware != Firmware::V1,
        "firmware v1 has no clock for --clock to set"
    );
    let open = |disk| {
        Card::open(disk, args.card).with_context(|| format!("cannot use {disk:?} as a card"))
    };
    let mut config = Config {
        boot: args.boot,
        firmware: (!args.no_keyboard).then_some(args.firmware),
        calendar: args.clock,
        card: args.disk.as_ref().map(open).transpose()?,
        eeprom: args.eeprom,
        battery_millivolts: args.battery,
        seed: args.seed,
    };
    let source = if args.from_card {
        &args.disk
    } else {
        &args.image
    };
    let source = source.as_ref().context("there is nothing to boot")?;
    let cannot_boot = || format!("cannot boot {source:?}");
    let image = match &mut config.card {
        Some(card) if args.from_card => card.spl_payload().with_context(cannot_boot)?,
        _ => read_image(source).with_context(cannot_boot)?,
    };
    let mut machine = Machine::new(image, config).with_context(cannot_boot)?;
    for &(fault, percent) in &args.faults {
        machine.set_fault(fault, percent);
    }
    Ok(machine)
}

fn run(args: Args) -> Result<ExitCode> {
    let mut machine = build(&args)?;
    // To the board, a signal is its battery being pulled.
    holdall_terminal::listen(|event| {
        if let Event::Signal(signal) = event {
            holdall_terminal::end_by(signal);
        }
    })
    .context("cannot catch signals")?;
    let window = (!args.headless).then(Window::open).and_then(Result::ok);
    if window.is_none() && !args.headless {
        eprintln!("beepy-emu: no display to open a window on; carrying on in this terminal");
    }
    let serial = match args.serial {
        Some(address) => {
            Serial::listen(address).with_context(|| format!("cannot listen on {address}"))?
        }
        None => Serial::standard(args.keys.is_none()).context("cannot set the terminal up")?,
    };
    let mut status = ExitCode::SUCCESS;
    match Session::new(&mut machine, serial, window).run(args.keys, args.settle) {
        Ok(true) | Err(End::Quit | End::Failed | End::Stopped(Stop::PoweredOff)) => {}
        Ok(false) => eprintln!(
            "\nbeepy-emu: still busy {:?} after the last input; --settle waits longer",
            args.settle
        ),
        Err(End::Stopped(stop)) => {
            eprintln!("\nbeepy-emu: {stop}");
            status = ExitCode::FAILURE;
        }
        Err(End::Window(error)) => return Err(error).context("cannot draw the window"),
    }
    if machine.has_failed() {
        eprintln!("\nbeepy-emu: the kernel failed; its report is on the serial line and the panel");
        status = ExitCode::FAILURE;
    }
    if machine.counters().watchdog_resets > 0 {
        eprintln!("\nbeepy-emu: the watchdog was not fed, and reset the machine");
        status = ExitCode::FAILURE;
    }
    report(machine.counters(), args.stats);
    if let Some(path) = args.screenshot {
        let saved = File::create(&path).and_then(|file| machine.screen().write_png(file));
        saved.with_context(|| format!("cannot save {path:?}"))?;
    }
    Ok(status)
}

fn report(counters: Counters, in_full: bool) {
    if counters.serial_overruns > 0 {
        eprintln!(
            "beepy-emu: input waited on UART0's full FIFO, where a real board would have lost up \
             to {} bytes",
            counters.serial_overruns
        );
    }
    if in_full {
        eprintln!(
            "beepy-emu: {:.3?} of virtual time, {:.3?} in wfi; {} instructions since the last \
             of {} resets; {} panel lines",
            counters.time,
            counters.idle,
            counters.instructions,
            counters.resets,
            counters.panel_lines
        );
    }
}
