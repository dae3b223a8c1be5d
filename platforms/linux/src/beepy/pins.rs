//! The Raspberry Pi's header pins, and its own LED.

use std::{
    cell::RefCell,
    collections::{BTreeMap, btree_map::Entry},
    fs, io,
    path::PathBuf,
};

use gpiocdev::{
    Chip, Request,
    line::{Bias, Offset, Value},
    request::Config,
};
use holdall_board::{Pin, Pull, Use};

use crate::cure::Cure;

/// The processor's numbers for [`Pin::NUMBERS`].
const LINES: [Offset; Pin::NUMBERS.len()] =
    [18, 27, 22, 24, 9, 25, 0, 1, 5, 6, 12, 13, 19, 16, 20, 21];
/// It shorts to ground.
const SIDE_BUTTON: Offset = 17;

const CURE: Cure = Cure {
    if_missing: "Only a Raspberry Pi has the Beepy's pins",
    if_denied: "Run: sudo adduser $USER gpio, and log in again",
};

/// The lines that have been set up. Linux keeps them so for as long as they are held.
#[derive(Default)]
pub(super) struct Pins(RefCell<BTreeMap<Offset, (Request, Use)>>);

pub(super) fn name(pin: Pin) -> String {
    format!("GPIO{}", LINES[pin.index()])
}

impl Pins {
    pub(super) fn set_up(&self, pin: Pin, purpose: Use) -> Result<(), String> {
        self.set_up_line(LINES[pin.index()], purpose)
    }

    pub(super) fn is_high(&self, pin: Pin) -> Result<Option<bool>, String> {
        self.read_line(LINES[pin.index()])
    }

    pub(super) fn is_button_down(&self) -> Result<bool, String> {
        self.set_up_line(SIDE_BUTTON, Use::Input(Pull::Up))?;
        Ok(self.read_line(SIDE_BUTTON)? == Some(false))
    }

    fn set_up_line(&self, line: Offset, purpose: Use) -> Result<(), String> {
        let mut config = Config::default();
        config.with_line(line);
        match purpose {
            Use::Output { is_high } => config.as_output(is_high.into()),
            Use::Input(Pull::None) => config.as_input().with_bias(Bias::Disabled),
            Use::Input(Pull::Up) => config.as_input().with_bias(Bias::PullUp),
            Use::Input(Pull::Down) => config.as_input().with_bias(Bias::PullDown),
        };
        let failure = |error| explain_line(line, error);
        match self.0.borrow_mut().entry(line) {
            Entry::Occupied(held) if held.get().1 == purpose => {}
            Entry::Occupied(mut held) => {
                held.get().0.reconfigure(&config).map_err(failure)?;
                held.get_mut().1 = purpose;
            }
            Entry::Vacant(free) => {
                let mut builder = Request::from_config(config);
                builder.on_chip(header_chip()?).with_consumer("holdall");
                free.insert((builder.request().map_err(failure)?, purpose));
            }
        }
        Ok(())
    }

    fn read_line(&self, line: Offset) -> Result<Option<bool>, String> {
        let lines = self.0.borrow();
        let value = lines.get(&line).map(|(request, _)| request.value(line));
        let value = value.transpose().map_err(|it| explain_line(line, it))?;
        Ok(value.map(|value| value == Value::Active))
    }
}

/// By its label, as another chip's lines may switch anything.
fn header_chip() -> Result<PathBuf, String> {
    for path in gpiocdev::chip::chips().unwrap_or_default() {
        match Chip::from_path(&path).and_then(|chip| chip.info()) {
            Ok(chip) if chip.label.starts_with("pinctrl-bcm") => return Ok(path),
            Ok(_) => {}
            Err(error) => return Err(CURE.explain(path, &cause_of(error))),
        }
    }
    Err(CURE.explain(
        "the /dev/gpiochip of the header",
        &io::ErrorKind::NotFound.into(),
    ))
}

fn explain_line(line: Offset, error: gpiocdev::Error) -> String {
    match cause_of(error) {
        error if error.kind() == io::ErrorKind::ResourceBusy => {
            format!("a driver or another program has GPIO{line}; gpioinfo names it")
        }
        error => CURE.explain(format!("GPIO{line}"), &error),
    }
}

fn cause_of(error: gpiocdev::Error) -> io::Error {
    match error {
        gpiocdev::Error::Os(errno) | gpiocdev::Error::Uapi(_, gpiocdev_uapi::Error::Os(errno)) => {
            io::Error::from_raw_os_error(errno.0)
        }
        other => io::Error::other(other),
    }
}

pub(super) fn set_activity_led(is_lit: bool) -> Result<(), String> {
    const FOLDER: &str = "/sys/class/leds/ACT";
    const CURE: Cure = Cure {
        if_missing: "Only a Raspberry Pi with Linux 6.1 or later has it",
        if_denied: "Use sudo",
    };
    // Otherwise it goes on showing the card's traffic.
    let settings = [
        ("trigger", "none"),
        ("brightness", if is_lit { "1" } else { "0" }),
    ];
    settings.into_iter().try_for_each(|(name, value)| {
        let path = format!("{FOLDER}/{name}");
        fs::write(&path, value).map_err(|error| CURE.explain(&path, &error))
    })
}
