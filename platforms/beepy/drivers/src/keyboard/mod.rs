//! The BlackBerry Q20 keyboard and trackpad, behind either family of firmware.

mod calendar;
mod clock;
mod controller;
mod firmware;
mod layout;
mod matrix;
mod power;
mod typist;

use alloc::rc::Rc;
use core::fmt::Display;
use core::time::Duration;

use embedded_hal_async::i2c::I2c;
use holdall_kernel::console::{self, KeyEvent};
use holdall_kernel::{IrqQueue, Kernel};
use maitake_sync::Mutex;

pub use clock::Clock;
pub use controller::{ADDRESS, Controller};
pub use firmware::Firmware;
pub use holdall_board::Battery;
use matrix::{Stroke, Switch};
pub use power::{Hibernator, Outlook};
use typist::Typist;

use crate::Log;

/// The interrupt is a pulse, which can be missed, so the keyboard is also asked this often.
const POLL_PERIOD: Duration = Duration::from_millis(100);

const FIRST_BACK_OFF: Duration = Duration::from_millis(1);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(1);
/// The user is told after this many failures in a row.
const FAILURES_WORTH_TELLING: u32 = 5;

/// Where the board's interrupt handler notes a falling edge of the keyboard's line.
pub type Interrupt = IrqQueue<(), 1>;

/// The keyboard. It never gives up: it waits out bus errors, and even its own absence.
pub struct Keyboard<B> {
    controller: Rc<Mutex<Controller<B>>>,
    clock: Clock<B>,
    hibernator: Hibernator,
    interrupt: &'static Interrupt,
    kernel: Kernel,
    log: Log,
    firmware: Option<Firmware>,
    typist: Typist,
    /// Events thought to be waiting in the controller.
    unread: u8,
    /// Whether the controller had nothing more to tell when it was last asked.
    caught_up: bool,
    failures: u32,
}

impl<B: I2c<Error: Display>> Keyboard<B> {
    /// A driver that starts work when it is first asked for an event.
    pub fn new(
        controller: Rc<Mutex<Controller<B>>>,
        interrupt: &'static Interrupt,
        kernel: Kernel,
        log: Log,
    ) -> Self {
        Self {
            clock: Clock::new(Rc::clone(&controller), kernel.clone(), Rc::clone(&log)),
            hibernator: Hibernator::new(kernel.clone()),
            controller,
            interrupt,
            kernel,
            log,
            firmware: None,
            typist: Typist::default(),
            unread: 0,
            caught_up: true,
            failures: 0,
        }
    }

    /// The controller's clock, which works for as long as this driver is asked for events.
    pub fn clock(&self) -> Clock<B> {
        self.clock.clone()
    }

    /// What the power key works.
    pub fn hibernator(&self) -> Hibernator {
        self.hibernator.clone()
    }

    async fn step(&mut self) -> Result<(), B::Error> {
        match self.firmware {
            None => {
                let mut controller = self.controller.lock().await;
                let firmware = controller.connect().await?;
                (self.log)(format_args!("keyboard: firmware {firmware}"));
                // Should the clock fail, the next step is a poll, which tries it again.
                (self.firmware, self.caught_up) = (Some(firmware), false);
                self.clock.catch_up(&mut controller).await
            }
            Some(firmware) if self.unread > 0 => self.read_stroke(firmware).await,
            Some(_) if self.caught_up => {
                self.wait().await;
                Ok(())
            }
            Some(_) => self.poll().await,
        }
    }

    /// Waits for a reason to speak to the controller. An interrupt is most likely a key, so an
    /// event is read without first asking how many there are: on a busy machine, every transfer
    /// waits out another task's slice.
    async fn wait(&mut self) {
        let limit = POLL_PERIOD.min(self.typist.repeat_due() - self.kernel.now());
        let interrupt = self.kernel.timeout(limit, self.interrupt.recv()).await;
        (self.unread, self.caught_up) = (interrupt.is_ok().into(), false);
    }

    /// Asks what is new. Unlike reading an event, this loses no key if it fails.
    async fn poll(&mut self) -> Result<(), B::Error> {
        let mut controller = self.controller.lock().await;
        self.unread = controller.events_waiting().await?;
        if self.unread > 0 {
            // Keys go first.
            return Ok(());
        }
        // Only now is it certain that the key has not been released.
        self.typist.repeat(self.kernel.now());
        let news = controller.news().await?;
        if news.overflowed {
            (self.log)(format_args!(
                "keyboard: too many keys at once; some were lost"
            ));
            self.typist.let_go();
        }
        self.typist.motion(news.motion);
        self.clock.catch_up(&mut controller).await?;
        self.caught_up = true;
        Ok(())
    }

    async fn read_stroke(&mut self, firmware: Firmware) -> Result<(), B::Error> {
        let unread = core::mem::take(&mut self.unread);
        let mut controller = self.controller.lock().await;
        controller.pop_event().await?;
        let event = controller.popped_event().await.inspect_err(|error| {
            (self.log)(format_args!("keyboard: {error}; a key may have been lost"));
            self.typist.let_go();
        })?;
        self.unread = unread - 1;
        let Some(stroke) = Stroke::decode(event, firmware) else {
            return Ok(());
        };
        if let Stroke::Down(Switch::Power) = stroke {
            controller.power_key_was_held = true;
            self.hibernator.start();
        }
        self.typist.stroke(stroke, self.kernel.now());
        Ok(())
    }

    async fn back_off(&mut self, error: B::Error) {
        tracing::debug!(%error, "keyboard transfer failed");
        let pause = FIRST_BACK_OFF.saturating_mul(2u32.saturating_pow(self.failures));
        self.failures = self.failures.saturating_add(1);
        if self.failures == FAILURES_WORTH_TELLING {
            let state = if self.firmware.is_some() {
                "lost"
            } else {
                "not found"
            };
            (self.log)(format_args!("keyboard: {state} ({error}); still trying"));
            self.clock.end_first_reading();
            self.typist.let_go();
        }
        self.kernel.sleep(pause.min(LONGEST_BACK_OFF)).await;
    }
}

impl<B: I2c<Error: Display>> console::Keyboard for Keyboard<B> {
    async fn next_event(&mut self) -> KeyEvent {
        loop {
            if let Some(event) = self.typist.next_event() {
                return event;
            }
            let was_connected = self.firmware.is_some();
            if let Err(error) = self.step().await {
                self.back_off(error).await;
            } else if core::mem::take(&mut self.failures) >= FAILURES_WORTH_TELLING && was_connected
            {
                (self.log)(format_args!("keyboard: answering again"));
            }
        }
    }
}
