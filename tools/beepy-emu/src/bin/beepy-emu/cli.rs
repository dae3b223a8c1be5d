//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use beepy_emu::{Boot, Calendar, CardKind, Fault, Firmware, Gesture, Untypable};
use chrono::{Datelike, Local, NaiveDateTime, Timelike};
use clap::{Parser, ValueEnum};

/// Runs a flat binary on an emulated Beepy with an Allwinner D1.
///
/// UART0 is standard input and output; on a terminal, Ctrl-] quits. Without --keys, a headless
/// run ends once standard input has ended and been dealt with.
#[derive(Parser)]
#[command(version, after_help = after_help())]
pub(crate) struct Args {
    /// The flat binary, as `just beepy-image` builds it
    #[arg(required_unless_present = "from_card")]
    pub(crate) image: Option<PathBuf>,

    /// Open no window
    #[arg(long)]
    pub(crate) headless: bool,

    /// Type this on the keys, and end once it has been dealt with
    ///
    /// Every printable character stands for itself. A newline is Enter, a tab is Alt+Enter, ESC
    /// is Back, DEL is Backspace, and other control characters are Call with a letter. ← ↑ → ↓
    /// swipe the trackpad, and ⏻ holds End Call.
    #[arg(long, value_name = "TEXT", value_parser = script, allow_hyphen_values = true)]
    pub(crate) keys: Option<Script>,

    /// Save the panel as a PNG at the end
    #[arg(long, value_name = "FILE.png")]
    pub(crate) screenshot: Option<PathBuf>,

    /// Insert this disk image as the SD card; `mkfs.fat -C IMAGE 65536` makes one
    #[arg(long, value_name = "IMAGE")]
    pub(crate) disk: Option<PathBuf>,

    /// The kind of SD card
    #[arg(long, value_name = "KIND", default_value = "sdhc", requires = "disk")]
    pub(crate) card: CardKind,

    /// The keyboard's firmware
    #[arg(long, default_value = "v3")]
    pub(crate) firmware: Firmware,

    /// Set the keyboard's clock: `now` for this computer's local time, or as 2026-12-31T23:59:50
    ///
    /// Without this the clock is not set, as on a Beepy that has just been switched on.
    #[arg(long, value_name = "TIME", value_parser = calendar)]
    pub(crate) clock: Option<Calendar>,

    /// Leave the keyboard controller off the I2C bus
    #[arg(long, conflicts_with_all = ["firmware", "keys", "clock"])]
    pub(crate) no_keyboard: bool,

    /// Put a blank 24C02 EEPROM on the I2C bus, at address $50
    #[arg(long)]
    pub(crate) eeprom: bool,

    /// The loader whose state the image starts in
    #[arg(
        long,
        default_value = "fel",
        default_value_if("from_card", "true", "spl")
    )]
    pub(crate) boot: Boot,

    /// In place of IMAGE, start what U-Boot's SPL would load from --disk; --boot defaults to spl
    #[arg(long, requires = "disk")]
    pub(crate) from_card: bool,

    /// The battery's voltage
    #[arg(long, value_name = "MILLIVOLTS", default_value_t = 3900)]
    pub(crate) battery: u16,

    /// Serve UART0 on a TCP address, such as 127.0.0.1:9999 for holdall-link
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) serial: Option<SocketAddr>,

    /// Inject a fault at this share of its chances (100 if not given); may be repeated
    #[arg(long = "fault", value_name = "KIND[=PERCENT]", value_parser = fault)]
    pub(crate) faults: Vec<(Fault, u8)>,

    /// Decides when faults strike
    #[arg(long, default_value_t = 0)]
    pub(crate) seed: u64,

    /// After the last input, wait at most this long in virtual time for the machine to go quiet
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    pub(crate) settle: Duration,

    /// Print virtual time, idle time and instruction counts at the end
    #[arg(long)]
    pub(crate) stats: bool,
}

/// The gestures for each line of `--keys`.
#[derive(Clone)]
pub(crate) struct Script(pub(crate) Vec<Vec<Gesture>>);

fn script(text: &str) -> Result<Script, Untypable> {
    let lines = text.split_inclusive('\n').map(Gesture::typing);
    lines.collect::<Result<_, _>>().map(Script)
}

fn calendar(text: &str) -> Result<Calendar, &'static str> {
    let time: NaiveDateTime = match text {
        "now" => Local::now().naive_local(),
        _ => text
            .parse()
            .or(Err("give `now`, or a time such as 2026-12-31T23:59:50"))?,
    };
    let Ok(year @ 1900..=2155) = u16::try_from(time.year()) else {
        return Err("the keyboard's clock has the years 1900 to 2155");
    };
    Ok(Calendar {
        year,
        month: time.month() as u8,
        day: time.day() as u8,
        hour: time.hour() as u8,
        minute: time.minute() as u8,
        second: time.second() as u8,
    })
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn fault(text: &str) -> Result<(Fault, u8), &'static str> {
    let (kind, percent) = text.split_once('=').unwrap_or((text, "100"));
    let kind = Fault::from_str(kind, true).or(Err("no such fault; --help lists them"))?;
    match percent.parse() {
        Ok(percent @ 0..=100) => Ok((kind, percent)),
        _ => Err("the percentage is a whole number from 0 to 100"),
    }
}

fn after_help() -> String {
    let mut help = String::from("Faults:\n");
    for fault in Fault::value_variants()
        .iter()
        .filter_map(Fault::to_possible_value)
    {
        let meaning = fault.get_help().cloned().unwrap_or_default();
        help += &format!("  {:18} {meaning}\n", fault.get_name());
    }
    help + "\nExit status: 0 done, 1 the kernel failed, the watchdog reset it, or the image \
            misused the hardware or halted, 2 bad usage or a file that cannot be used."
}
