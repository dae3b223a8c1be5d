//! The Beepy's own parts, through its keyboard driver and the Raspberry Pi's.

mod clock;
mod errands;
mod firmware;
mod i2c;
mod pins;

use std::{cell::Cell, io, rc::Rc};

use holdall_board::{
    Address, Advice, Battery, BatteryWatch, Board, BusError, Colour, Pin, Transfer, Use,
    async_trait, failed,
};
use holdall_kernel::{
    Kernel,
    console::Screen,
    forth3::Error,
    time::{Duration, Instant},
};

pub(crate) use clock::PowerSwitch;
use errands::Errands;
pub(crate) use firmware::is_here;
use pins::Pins;

/// Frequent readings have been known to lock the keyboard's firmware up.
const BATTERY_PERIOD: Duration = Duration::from_secs(30);

/// On another computer, the words say what is missing, and the clock stays Holdall's own.
pub(crate) fn attach(
    kernel: &Kernel,
    screen: Option<&Rc<Screen>>,
    power: &PowerSwitch,
) -> io::Result<()> {
    let parts = Rc::new(Parts {
        kernel: kernel.clone(),
        errands: Errands::new(kernel)?,
        pins: Pins::default(),
        battery: Cell::new(None),
    });
    holdall_board::attach(kernel, parts.clone());
    if is_here() {
        kernel.attach_clock(clock::SystemClock {
            errands: parts.errands.clone(),
            power: power.clone(),
        });
        if let Some(screen) = screen {
            kernel.spawn("battery", watch_battery(parts, Rc::clone(screen)));
        }
    }
    Ok(())
}

/// For the power key or a low battery. The screen is about to go, so a failure goes to the journal.
pub(crate) fn hibernate(kernel: &Kernel) {
    holdall_board::hibernate_or_switch_off(kernel, holdall_hosted::notify);
}

async fn watch_battery(parts: Rc<Parts>, screen: Rc<Screen>) {
    let mut watch = BatteryWatch::default();
    loop {
        let reading = parts.battery().await.ok();
        screen.set_battery(reading.map(Battery::percent));
        match reading.map(|reading| watch.note(reading)) {
            Some(Advice::Warn) => screen.log(Advice::WARNING),
            Some(Advice::Hibernate) => return hibernate(&parts.kernel),
            Some(Advice::CarryOn) | None => {}
        }
        parts.kernel.sleep(BATTERY_PERIOD).await;
    }
}

struct Parts {
    kernel: Kernel,
    errands: Errands,
    pins: Pins,
    /// The latest reading, and when the next is due.
    battery: Cell<Option<(Battery, Instant)>>,
}

#[async_trait(?Send)]
impl Board for Parts {
    async fn set_led(&self, colour: Colour) -> Result<(), Error> {
        let job = move || firmware::set_led(colour);
        self.errands.run(job).await.map_err(failed)
    }

    async fn set_blue_led(&self, is_lit: bool) -> Result<(), Error> {
        let job = move || pins::set_activity_led(is_lit);
        self.errands.run(job).await.map_err(failed)
    }

    async fn set_backlight(&self, level: u8) -> Result<(), Error> {
        let job = move || firmware::set_backlight(level);
        self.errands.run(job).await.map_err(failed)
    }

    async fn battery(&self) -> Result<Battery, Error> {
        let now = self.kernel.now();
        if let Some((battery, _)) = self.battery.get().filter(|&(_, due)| now < due) {
            return Ok(battery);
        }
        let battery = self.errands.run(firmware::battery).await.map_err(failed)?;
        self.battery.set(Some((battery, now + BATTERY_PERIOD)));
        Ok(battery)
    }

    fn is_button_down(&self) -> Result<bool, Error> {
        self.pins.is_button_down().map_err(failed)
    }

    fn pin_name(&self, pin: Pin) -> String {
        pins::name(pin)
    }

    fn set_up(&self, pin: Pin, purpose: Use) -> Result<(), Error> {
        self.pins.set_up(pin, purpose).map_err(failed)
    }

    fn is_high(&self, pin: Pin) -> Result<Option<bool>, Error> {
        self.pins.is_high(pin).map_err(failed)
    }

    async fn transfer(&self, device: Address, transfer: Transfer<'_>) -> Result<(), BusError> {
        i2c::transfer(&self.errands, device, transfer).await
    }
}
