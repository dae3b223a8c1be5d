//! The files through which the `beepy-kbd` driver offers the keyboard's controller.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use holdall_board::{Battery, Colour};

use crate::cure::Cure;

pub(super) const FOLDER: &str = "/sys/firmware/beepy";

pub(super) const CURE: Cure = Cure {
    if_missing: "On a Beepy, install its beepy-kbd driver and reboot",
    if_denied: "Run: sudo adduser $USER beepy_hw, and log in again; or use sudo",
};

/// Whether this computer is a Beepy, and so Holdall's to set and to switch off.
pub(crate) fn is_here() -> bool {
    Path::new(FOLDER).is_dir()
}

/// A file that takes a number.
pub(super) struct Setting {
    path: PathBuf,
    file: File,
}

impl Setting {
    pub(super) fn open(name: &str) -> Result<Self, String> {
        let path = Path::new(FOLDER).join(name);
        match File::options().write(true).truncate(true).open(&path) {
            Ok(file) => Ok(Self { path, file }),
            Err(error) => Err(CURE.explain(&path, &error)),
        }
    }

    /// In one call, as the driver takes each for a whole number.
    pub(super) fn write(mut self, value: u8) -> Result<(), String> {
        let written = self.file.write_all(format!("{value}\n").as_bytes());
        written.map_err(|error| CURE.explain(&self.path, &error))
    }
}

pub(super) fn set_led(colour: Colour) -> Result<(), String> {
    for (name, level) in ["led_red", "led_green", "led_blue"].into_iter().zip(colour) {
        Setting::open(name)?.write(level)?;
    }
    // The colour is applied only now.
    Setting::open("led")?.write((colour != [0; 3]).into())
}

pub(super) fn set_backlight(level: u8) -> Result<(), String> {
    Setting::open("keyboard_backlight")?.write(level)
}

/// The driver's own percentage comes from this figure as ours does.
pub(super) fn battery() -> Result<Battery, String> {
    let path = Path::new(FOLDER).join("battery_volts");
    let text = fs::read_to_string(&path).map_err(|error| CURE.explain(&path, &error))?;
    let volts = text.trim().parse::<f32>();
    let volts = volts.map_err(|_| format!("{} holds no number", path.display()))?;
    Ok(Battery {
        millivolts: (volts * 1000.0).round() as u16,
    })
}
