//! The Beepy's own parts, as its words see them.

use alloc::boxed::Box;
use alloc::string::{String, ToString};

use embedded_hal_async::i2c::I2c;
use holdall_beepy_drivers::bus;
use holdall_board::{
    Address, Battery, BusError, Colour, Pin, Pull, Transfer, Use, async_trait, failed,
};
use holdall_kernel::forth3::Error;

use crate::board::Board;
use crate::soc::gpio::{self, Function};
use crate::wiring;

#[async_trait(?Send)]
impl holdall_board::Board for Board {
    async fn set_led(&self, colour: Colour) -> Result<(), Error> {
        let mut controller = self.controller.lock().await;
        controller.set_led(colour).await.map_err(failed)
    }

    async fn set_blue_led(&self, is_lit: bool) -> Result<(), Error> {
        wiring::BLUE_LED.drive(is_lit);
        Ok(())
    }

    async fn set_backlight(&self, level: u8) -> Result<(), Error> {
        let mut controller = self.controller.lock().await;
        controller.set_backlight(level).await.map_err(failed)
    }

    async fn battery(&self) -> Result<Battery, Error> {
        let unread = || failed("no battery reading; keyboard firmware 1 needs battery::trust");
        self.battery.get().ok_or_else(unread)
    }

    async fn trust_gauge(&self) {
        self.trust_gauge.set(true);
        self.read_battery().await;
    }

    fn is_button_down(&self) -> Result<bool, Error> {
        Ok(!wiring::SIDE_BUTTON.is_high())
    }

    fn pin_name(&self, pin: Pin) -> String {
        wiring::free_pin(pin).to_string()
    }

    fn set_up(&self, pin: Pin, purpose: Use) -> Result<(), Error> {
        let pin = wiring::free_pin(pin);
        match purpose {
            Use::Output { is_high } => pin.drive(is_high),
            Use::Input(Pull::None) => pin.configure(Function::Input, gpio::Pull::None),
            Use::Input(Pull::Up) => pin.configure(Function::Input, gpio::Pull::Up),
            Use::Input(Pull::Down) => pin.configure(Function::Input, gpio::Pull::Down),
        }
        Ok(())
    }

    fn is_high(&self, pin: Pin) -> Result<Option<bool>, Error> {
        let pin = wiring::free_pin(pin);
        Ok(pin.is_readable().then(|| pin.is_high()))
    }

    async fn transfer(&self, device: Address, transfer: Transfer<'_>) -> Result<(), BusError> {
        let (mut bus, device) = (self.bus.clone(), device.get());
        let outcome = match transfer {
            Transfer::Write(outgoing) => bus.write(device, outgoing).await,
            Transfer::Read(incoming) => bus.read(device, incoming).await,
            Transfer::WriteRead(outgoing, incoming) => {
                bus.write_read(device, outgoing, incoming).await
            }
        };
        outcome.map_err(|error| match error {
            bus::Error::NoAnswer => BusError::NoAnswer,
            error => BusError::Other(failed(error)),
        })
    }
}
