//! The Forth words for the Beepy's own parts.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use embedded_hal_async::i2c::{I2c, Operation};
use holdall_beepy_drivers::bus;
use holdall_beepy_drivers::keyboard::{self, Battery};
use holdall_kernel::Vm;
use holdall_kernel::forth3::{Error, ThrowCode};

use crate::board::Board;
use crate::soc::gpio::{Function, Pin, Pull};
use crate::wiring;

/// A part is missing, or a transfer to it failed.
const DEVICE_FAILED: ThrowCode = ThrowCode(-4040);

/// The I2C specification reserves the rest.
const DEVICES: RangeInclusive<u8> = 0x08..=0x77;
/// Each way. Keys wait for the bus, and this many bytes hold it for a third of a second.
const LONGEST_TRANSFER: usize = 4096;

holdall_kernel::words! {
    pub(crate) static WORDS: "beepy" {
        "battery::percent" "( -- n )" "The charge left, from 0 to 100." => percent,
        "battery::millivolts" "( -- n )" "The battery's voltage." => millivolts,
        "button::down?" "( -- flag )" "Whether the side button is pressed." => button,
        "led::blue" "( flag -- )" "Switch the MQ-Pro's own LED." => blue_led,
        "gpio::write" "( flag pin -- )" "Make a header pin an output, high or low." => write_pin,
        "gpio::read" "( pin -- flag )" "Whether a pin that has been set up is high." => read_pin,
        "gpio::input" "( pin -- )" "Make a pin a floating input." => |vm| make_input(vm, Pull::None),
        "gpio::pull_up" "( pin -- )" "Make a pin an input that is pulled high." => |vm| make_input(vm, Pull::Up),
        "gpio::pull_down" "( pin -- )" "Make a pin an input that is pulled low." => |vm| make_input(vm, Pull::Down),
    } async {
        "gpio::pins" "( -- )" "List the free pins." => list_pins,
        "battery::trust" "( -- )" "Read the battery on keyboard firmware 1 too; early builds hang." => trust_gauge,
        "led::set" "( red green blue -- )" "Light the LED; each part is 0 to 255." => set_led,
        "led::off" "( -- )" "Put the LED out." => led_off,
        "backlight::set" "( level -- )" "Light the keys, from 0 to 255." => set_backlight,
        "i2c::write" "( addr len device -- )" "Send bytes to a 7-bit address." => write,
        "i2c::read" "( addr len device -- )" "Fill a buffer from a 7-bit address." => read,
        "i2c::write_read" "( addr1 len1 addr2 len2 device -- )" "Send the first buffer, then fill the second." => write_read,
        "i2c::probe" "( device -- flag )" "Whether a device answers." => probe,
        "i2c::scan" "( -- )" "List the devices that answer." => scan,
    }
}

fn board(vm: &Vm) -> Result<Rc<Board>, Error> {
    Ok(vm.host().kernel().service().ok_or(ThrowCode::UNSUPPORTED)?)
}

fn invalid(message: String) -> Error {
    Error::new(ThrowCode::INVALID_ARGUMENT, message)
}

fn failed(error: bus::Error) -> Error {
    Error::new(DEVICE_FAILED, error.to_string())
}

fn battery(vm: &Vm) -> Result<Battery, Error> {
    let reading = board(vm)?.battery.get();
    reading.ok_or(Error::new(
        DEVICE_FAILED,
        "no battery reading; keyboard firmware 1 needs battery::trust",
    ))
}

fn percent(vm: &mut Vm) -> Result<(), Error> {
    vm.push(battery(vm)?.percent().into())
}

fn millivolts(vm: &mut Vm) -> Result<(), Error> {
    vm.push(battery(vm)?.millivolts.into())
}

async fn trust_gauge(vm: &mut Vm) -> Result<(), Error> {
    let board = board(vm)?;
    board.trust_gauge.set(true);
    board.read_battery().await;
    Ok(())
}

fn button(vm: &mut Vm) -> Result<(), Error> {
    vm.push_value(!wiring::SIDE_BUTTON.is_high())
}

fn blue_led(vm: &mut Vm) -> Result<(), Error> {
    wiring::BLUE_LED.drive(vm.pop()? != 0);
    Ok(())
}

fn pop_level(vm: &mut Vm) -> Result<u8, Error> {
    let level = vm.pop()?;
    u8::try_from(level).map_err(|_| invalid(format!("a level is 0 to 255, not {level}")))
}

async fn set_led(vm: &mut Vm) -> Result<(), Error> {
    let (blue, green, red) = (pop_level(vm)?, pop_level(vm)?, pop_level(vm)?);
    light(vm, [red, green, blue]).await
}

async fn led_off(vm: &mut Vm) -> Result<(), Error> {
    light(vm, [0; 3]).await
}

async fn light(vm: &Vm, colour: [u8; 3]) -> Result<(), Error> {
    let board = board(vm)?;
    let mut controller = board.controller.lock().await;
    controller.set_led(colour).await.map_err(failed)
}

async fn set_backlight(vm: &mut Vm) -> Result<(), Error> {
    let (level, board) = (pop_level(vm)?, board(vm)?);
    let mut controller = board.controller.lock().await;
    controller.set_backlight(level).await.map_err(failed)
}

fn pop_pin(vm: &mut Vm) -> Result<Pin, Error> {
    let number = vm.pop()?;
    let mut pins = wiring::FREE_PINS.into_iter();
    pins.find_map(|(place, pin)| (i32::from(place) == number).then_some(pin))
        .ok_or_else(|| invalid(format!("pin {number} is not free; see gpio::pins")))
}

fn write_pin(vm: &mut Vm) -> Result<(), Error> {
    pop_pin(vm)?.drive(vm.pop()? != 0);
    Ok(())
}

fn read_pin(vm: &mut Vm) -> Result<(), Error> {
    let pin = pop_pin(vm)?;
    if !pin.is_readable() {
        return Err(invalid(
            "set the pin up first, with gpio::input for one".into(),
        ));
    }
    vm.push_value(pin.is_high())
}

fn make_input(vm: &mut Vm, pull: Pull) -> Result<(), Error> {
    pop_pin(vm)?.configure(Function::Input, pull);
    Ok(())
}

async fn list_pins(vm: &mut Vm) -> Result<(), Error> {
    for row in wiring::FREE_PINS.chunks(4) {
        let entry = |(place, pin): &(u8, Pin)| format!("{place} {:<7}", pin.to_string());
        let line = String::from_iter(row.iter().map(entry)) + "\n";
        vm.host_mut().print(line.as_bytes()).await;
    }
    Ok(())
}

fn pop_device(vm: &mut Vm) -> Result<u8, Error> {
    let number = vm.pop()?;
    match u8::try_from(number) {
        Ok(keyboard::ADDRESS) => Err(invalid("$1f is the keyboard, which is not free".into())),
        Ok(device) if DEVICES.contains(&device) => Ok(device),
        _ => Err(invalid(format!(
            "an I2C address is $08 to $77, not {number}"
        ))),
    }
}

fn check_length(length: usize) -> Result<(), Error> {
    if length > LONGEST_TRANSFER {
        let message = format!("an I2C transfer is at most {LONGEST_TRANSFER} bytes");
        return Err(invalid(message));
    }
    Ok(())
}

fn pop_outgoing(vm: &mut Vm) -> Result<Vec<u8>, Error> {
    let bytes = vm.pop_bytes()?;
    check_length(bytes.len())?;
    Ok(bytes.into())
}

/// A buffer in the program's memory, checked before the bus is used.
struct Incoming {
    address: i32,
    bytes: Vec<u8>,
}

impl Incoming {
    fn pop(vm: &mut Vm) -> Result<Self, Error> {
        let (length, address) = (vm.pop()?, vm.pop()?);
        let length = vm.bytes_mut(address, length)?.len();
        check_length(length)?;
        let bytes = vec![0; length];
        Ok(Self { address, bytes })
    }

    fn deliver(self, vm: &mut Vm) -> Result<(), Error> {
        vm.bytes_mut(self.address, self.bytes.len() as i32)?
            .copy_from_slice(&self.bytes);
        Ok(())
    }
}

async fn transact(vm: &Vm, device: u8, steps: &mut [Operation<'_>]) -> Result<(), Error> {
    let mut bus = board(vm)?.bus.clone();
    bus.transaction(device, steps).await.map_err(failed)
}

async fn write(vm: &mut Vm) -> Result<(), Error> {
    let (device, outgoing) = (pop_device(vm)?, pop_outgoing(vm)?);
    transact(vm, device, &mut [Operation::Write(&outgoing)]).await
}

async fn read(vm: &mut Vm) -> Result<(), Error> {
    let (device, mut incoming) = (pop_device(vm)?, Incoming::pop(vm)?);
    transact(vm, device, &mut [Operation::Read(&mut incoming.bytes)]).await?;
    incoming.deliver(vm)
}

async fn write_read(vm: &mut Vm) -> Result<(), Error> {
    let (device, mut incoming) = (pop_device(vm)?, Incoming::pop(vm)?);
    let outgoing = pop_outgoing(vm)?;
    let steps = &mut [
        Operation::Write(&outgoing),
        Operation::Read(&mut incoming.bytes),
    ];
    transact(vm, device, steps).await?;
    incoming.deliver(vm)
}

async fn answers(vm: &Vm, device: u8) -> Result<bool, Error> {
    match board(vm)?.bus.clone().write(device, &[]).await {
        Ok(()) => Ok(true),
        Err(bus::Error::NoAnswer) => Ok(false),
        Err(error) => Err(failed(error)),
    }
}

async fn probe(vm: &mut Vm) -> Result<(), Error> {
    let device = pop_device(vm)?;
    let found = answers(vm, device).await?;
    vm.push_value(found)
}

async fn scan(vm: &mut Vm) -> Result<(), Error> {
    for device in DEVICES.filter(|&device| device != keyboard::ADDRESS) {
        if answers(vm, device).await? {
            let entry = format!("${device:02x} ");
            vm.host_mut().print(entry.as_bytes()).await;
        }
    }
    Ok(())
}
