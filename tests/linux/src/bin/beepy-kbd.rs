//! Stands in for the Beepy's keyboard driver, inside the guest.
//!
//! Each line of standard input is a batch of input events: `+30` presses key code 30, `=30` repeats
//! it and `-30` releases it.

use std::{error::Error, io};

use evdev::{AttributeSet, KeyCode, KeyEvent, uinput::VirtualDevice};

fn main() -> Result<(), Box<dyn Error>> {
    let codes = AttributeSet::from_iter((1..=232).map(KeyCode));
    let device = VirtualDevice::builder()?.name("beepy-kbd");
    let mut device = device.with_keys(&codes)?.build()?;
    for line in io::stdin().lines() {
        let mut events = Vec::new();
        for change in line?.split_whitespace() {
            let (value, code) = match change.split_at(1) {
                ("-", code) => (0, code),
                ("+", code) => (1, code),
                ("=", code) => (2, code),
                _ => return Err(format!("{change} is not an event").into()),
            };
            events.push(*KeyEvent::new(KeyCode(code.parse()?), value));
        }
        device.emit(&events)?;
    }
    Ok(())
}
