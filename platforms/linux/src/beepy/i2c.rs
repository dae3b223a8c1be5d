//! The Raspberry Pi's I2C bus on header pins 3 and 5.

use std::io;

use holdall_board::{Address, BusError, Transfer, failed};
use i2cdev::{
    core::{I2CMessage, I2CTransfer},
    linux::{LinuxI2CBus, LinuxI2CMessage},
};

use super::{errands::Errands, firmware};
use crate::cure::Cure;

const BUS: &str = "/dev/i2c-1";

const CURE: Cure = Cure {
    if_missing: "Run: sudo modprobe i2c-dev",
    if_denied: "Run: sudo adduser $USER i2c, and log in again",
};

pub(super) async fn transfer(
    errands: &Errands,
    device: Address,
    transfer: Transfer<'_>,
) -> Result<(), BusError> {
    // On a PC, a bus of this number may lead to the memory's own settings.
    if !firmware::is_here() {
        let message = firmware::CURE.explain(firmware::FOLDER, &io::ErrorKind::NotFound.into());
        return Err(BusError::Other(failed(message)));
    }
    let (outgoing, incoming) = match transfer {
        Transfer::Write(outgoing) => (Some(outgoing.to_vec()), None),
        Transfer::Read(incoming) => (None, Some(incoming)),
        Transfer::WriteRead(outgoing, incoming) => (Some(outgoing.to_vec()), Some(incoming)),
    };
    let mut reply = incoming.as_deref().map(<[u8]>::to_vec);
    let job = move || exchange(device, outgoing.as_deref(), reply.as_deref_mut()).map(|()| reply);
    match errands.run(job).await {
        Ok(reply) => {
            if let Some((incoming, reply)) = incoming.zip(reply) {
                incoming.copy_from_slice(&reply);
            }
            Ok(())
        }
        // Bus drivers differ in which they give.
        Err(error) if matches!(error.raw_os_error(), Some(libc::EREMOTEIO | libc::ENXIO)) => {
            Err(BusError::NoAnswer)
        }
        Err(error) => Err(BusError::Other(failed(CURE.explain(BUS, &error)))),
    }
}

fn exchange(
    device: Address,
    outgoing: Option<&[u8]>,
    incoming: Option<&mut [u8]>,
) -> io::Result<()> {
    let steps = [
        outgoing.map(LinuxI2CMessage::write),
        incoming.map(LinuxI2CMessage::read),
    ];
    let steps = steps.into_iter().flatten();
    let mut steps = Vec::from_iter(steps.map(|step| step.with_address(device.get().into())));
    LinuxI2CBus::new(BUS)?.transfer(&mut steps)?;
    Ok(())
}
