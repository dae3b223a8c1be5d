//! The words with which a script plays the world outside the board.

use alloc::format;
use alloc::rc::Rc;

use holdall_kernel::Vm;
use holdall_kernel::console::Screen;
use holdall_kernel::forth3::{Error, ThrowCode};

use super::{Eeprom, StandIn};
use crate::Battery;
use crate::words::{invalid, pop_device, pop_pin};

/// The most that the Beepy's gauge can read.
const MOST_MILLIVOLTS: u16 = 6600;

holdall_kernel::words! {
    pub(super) static WORDS: "sim" {
        "sim::led" "( -- red green blue )" "The colour of the stand-in's LED." => led,
        "sim::blue" "( -- flag )" "Whether led::blue has lit the other LED." => |vm| vm.push_value(parts(vm)?.blue_led.get()),
        "sim::backlight" "( -- level )" "How brightly the stand-in's keys are lit." => |vm| vm.push(parts(vm)?.backlight.get().into()),
        "sim::set_battery" "( millivolts -- )" "Set the battery's voltage: 3200 is empty and 4200 full." => set_battery,
        "sim::set_button" "( flag -- )" "Press or let go of the side button." => set_button,
        "sim::hold_pin" "( flag pin -- )" "Hold a pin high or low from outside, for when it is an input." => hold_pin,
        "sim::free_pin" "( pin -- )" "Leave a pin to its pull-up or pull-down again." => free_pin,
        "sim::add_eeprom" "( device -- )" "Put an erased 256-byte EEPROM on the I2C bus." => add_eeprom,
    }
}

fn parts(vm: &Vm) -> Result<Rc<StandIn>, Error> {
    Ok(vm.host().kernel().service().ok_or(ThrowCode::UNSUPPORTED)?)
}

fn led(vm: &mut Vm) -> Result<(), Error> {
    let colour = parts(vm)?.led.get();
    colour.into_iter().try_for_each(|part| vm.push(part.into()))
}

fn set_battery(vm: &mut Vm) -> Result<(), Error> {
    let number = vm.pop()?;
    let Ok(millivolts @ ..=MOST_MILLIVOLTS) = u16::try_from(number) else {
        return Err(invalid(format!(
            "the gauge reads 0 to {MOST_MILLIVOLTS} mV, not {number}"
        )));
    };
    let battery = Battery { millivolts };
    parts(vm)?.battery.set(Some(battery));
    if let Some(screen) = vm.host().kernel().service::<Screen>() {
        screen.set_battery(Some(battery.percent()));
    }
    Ok(())
}

fn set_button(vm: &mut Vm) -> Result<(), Error> {
    parts(vm)?.set_button(vm.pop()? != 0);
    Ok(())
}

fn hold_pin(vm: &mut Vm) -> Result<(), Error> {
    parts(vm)?.hold(pop_pin(vm)?, Some(vm.pop()? != 0));
    Ok(())
}

fn free_pin(vm: &mut Vm) -> Result<(), Error> {
    parts(vm)?.hold(pop_pin(vm)?, None);
    Ok(())
}

fn add_eeprom(vm: &mut Vm) -> Result<(), Error> {
    let (device, parts) = (pop_device(vm)?, parts(vm)?);
    parts.devices.borrow_mut().insert(device, Eeprom::ERASED);
    Ok(())
}
