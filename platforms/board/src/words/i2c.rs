//! The words for the I2C bus.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use holdall_kernel::Vm;
use holdall_kernel::forth3::Error;

use super::{board, invalid};
use crate::{Address, BusError, Transfer};

/// Each way. Keys wait for the bus, and this many bytes hold it for a third of a second.
const LONGEST_TRANSFER: usize = 4096;
const FUEL_PER_TRANSFER: u32 = 32;

pub(crate) fn pop_device(vm: &mut Vm) -> Result<Address, Error> {
    let number = vm.pop()?;
    match Address::all().find(|device| i32::from(device.get()) == number) {
        Some(device) => Ok(device),
        None if number == Address::KEYBOARD.into() => {
            Err(invalid("$1f is the keyboard, which is not free".into()))
        }
        None => Err(invalid(format!(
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

/// A stand-in answers without giving up the task's turn, so the work is paid for.
async fn transact(vm: &mut Vm, device: Address, transfer: Transfer<'_>) -> Result<(), BusError> {
    vm.burn(FUEL_PER_TRANSFER + transfer.len() as u32);
    let board = board(vm).map_err(BusError::Other)?;
    board.transfer(device, transfer).await
}

pub(super) async fn write(vm: &mut Vm) -> Result<(), Error> {
    let (device, outgoing) = (pop_device(vm)?, pop_outgoing(vm)?);
    let transfer = Transfer::Write(&outgoing);
    Ok(transact(vm, device, transfer).await?)
}

pub(super) async fn read(vm: &mut Vm) -> Result<(), Error> {
    let (device, mut incoming) = (pop_device(vm)?, Incoming::pop(vm)?);
    let transfer = Transfer::Read(&mut incoming.bytes);
    transact(vm, device, transfer).await?;
    incoming.deliver(vm)
}

pub(super) async fn write_read(vm: &mut Vm) -> Result<(), Error> {
    let (device, mut incoming) = (pop_device(vm)?, Incoming::pop(vm)?);
    let outgoing = pop_outgoing(vm)?;
    let transfer = Transfer::WriteRead(&outgoing, &mut incoming.bytes);
    transact(vm, device, transfer).await?;
    incoming.deliver(vm)
}

async fn answers(vm: &mut Vm, device: Address) -> Result<bool, Error> {
    match transact(vm, device, Transfer::Write(&[])).await {
        Ok(()) => Ok(true),
        Err(BusError::NoAnswer) => Ok(false),
        Err(BusError::Other(error)) => Err(error),
    }
}

pub(super) async fn probe(vm: &mut Vm) -> Result<(), Error> {
    let device = pop_device(vm)?;
    let found = answers(vm, device).await?;
    vm.push_value(found)
}

pub(super) async fn scan(vm: &mut Vm) -> Result<(), Error> {
    for device in Address::all() {
        if answers(vm, device).await? {
            let entry = format!("${:02x} ", device.get());
            vm.host_mut().print(entry.as_bytes()).await;
        }
    }
    Ok(())
}
