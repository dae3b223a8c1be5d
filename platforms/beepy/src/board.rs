//! Connects the Beepy's parts to the kernel. Each may be missing or broken without harm to the rest.

use alloc::rc::Rc;
use alloc::string::ToString;
use core::cell::Cell;
use core::time::Duration;

use holdall_beepy_drivers::card::Slot;
use holdall_beepy_drivers::keyboard::{self, Battery, Clock, Controller, Hibernator, Keyboard};
use holdall_beepy_drivers::panel::{self, Sharp};
use holdall_beepy_drivers::{Log, bus};
use holdall_board::{Advice, BatteryWatch};
use holdall_kernel::console::{Frame, Lines, Panel, Screen};
use holdall_kernel::{IrqQueue, Kernel, fs};
use maitake_sync::Mutex;

use crate::soc::gpio::{Function, Pull};
use crate::soc::smhc::Smhc0;
use crate::soc::spi::{self, Spi1};
use crate::soc::timer;
use crate::soc::twi::Twi0;
use crate::{halt, wiring};

const WATCHDOG_MEAL: Duration = Duration::from_secs(2);
/// Frequent readings have been known to lock the firmware up.
const BATTERY_PERIOD: Duration = Duration::from_secs(30);
/// The keyboard has normally been found by then.
const FIRST_BATTERY_RETRY: Duration = Duration::from_millis(10);

static KEYBOARD_INTERRUPT: keyboard::Interrupt = keyboard::Interrupt::new();
static POWER_OFF: IrqQueue<(), 1> = IrqQueue::new();

pub(crate) type Bus = bus::Shared<Twi0>;

/// What the board's words work on.
pub(crate) struct Board {
    pub(crate) bus: Bus,
    pub(crate) controller: Rc<Mutex<Controller<Bus>>>,
    /// The user's word that this firmware 1 has a battery gauge.
    pub(crate) trust_gauge: Cell<bool>,
    /// The latest reading.
    pub(crate) battery: Cell<Option<Battery>>,
    screen: Rc<Screen>,
}

impl Board {
    /// Takes a reading if that is safe, and shows it on the status line.
    pub(crate) async fn read_battery(&self) {
        let mut controller = self.controller.lock().await;
        let reading = match controller.firmware() {
            Some(firmware) if !firmware.is_v1() || self.trust_gauge.get() => {
                controller.battery().await.ok().flatten()
            }
            _ => None,
        };
        self.battery.set(reading);
        self.screen.set_battery(reading.map(Battery::percent));
    }
}

/// Switches off as soon as the keyboard has been told, which takes the bus and so the kernel.
pub(crate) fn request_power_off() {
    // Asking twice is the same as asking once.
    let _ = POWER_OFF.push(());
}

pub(crate) fn start(kernel: &Kernel) {
    let screen = Screen::start(kernel);
    let bus = Bus::new(Twi0::init(kernel.clone()));
    let board = Rc::new(Board {
        controller: Rc::new(Mutex::new(Controller::new(bus.clone()))),
        bus,
        trust_gauge: Cell::new(false),
        battery: Cell::new(None),
        screen: Rc::clone(&screen),
    });
    holdall_board::attach(kernel, board.clone());
    wiring::SIDE_BUTTON.configure(Function::Input, Pull::Up);

    let log: Log = Rc::new({
        let (kernel, screen) = (kernel.clone(), Rc::clone(&screen));
        move |message| {
            let message = message.to_string();
            kernel.serial().log(&message);
            screen.log(&message);
        }
    });

    wiring::KEYBOARD_INTERRUPT.on_falling_edge(Pull::Up, || {
        // One note of an edge is as good as several.
        let _ = KEYBOARD_INTERRUPT.push(());
    });
    let controller = Rc::clone(&board.controller);
    let keyboard = Keyboard::new(
        controller,
        &KEYBOARD_INTERRUPT,
        kernel.clone(),
        Rc::clone(&log),
    );
    let (clock, hibernator) = (keyboard.clock(), keyboard.hibernator());
    kernel.attach_clock(clock.clone());
    screen.attach_keyboard(keyboard);

    // So that boot.fs sees the time, and every file is dated with it.
    let slot = Slot::new(Smhc0::init(kernel.clone()), kernel.clone(), Rc::clone(&log))
        .not_before(clock.clone().first_reading());
    fs::mount(kernel, fs::Fat::new(kernel, slot));

    let panel = start_panel(kernel.clone(), screen, Rc::clone(&log));
    kernel.spawn("panel start-up", panel);
    let power = switch_off_when_asked(Rc::clone(&board), clock, hibernator.clone());
    kernel.spawn("power", power);
    kernel.spawn(
        "battery",
        watch_battery(kernel.clone(), board, hibernator, log),
    );
    kernel.spawn("watchdog", feed_watchdog(kernel.clone()));
}

async fn start_panel(kernel: Kernel, screen: Rc<Screen>, log: Log) {
    let mut sharp = Sharp::new(Spi1::init(kernel.clone()));
    kernel.sleep(panel::START_UP_TIME).await;
    let cleared = sharp.clear().await;
    // From an interrupt, so that no load on the kernel can hold it up.
    timer::every(panel::VCOM_HALF_PERIOD, || wiring::VCOM.toggle());
    let mut panel = Watched {
        sharp,
        log,
        failing: false,
    };
    panel.note(cleared);
    screen.attach_panel(panel);
}

/// The panel, with its failures told to the user once rather than at every attempt.
struct Watched {
    sharp: Sharp<Spi1>,
    log: Log,
    failing: bool,
}

impl Watched {
    fn note(&mut self, outcome: Result<(), spi::Error>) {
        if let (Err(error), false) = (outcome, self.failing) {
            (self.log)(format_args!("panel: {error}"));
        }
        self.failing = outcome.is_err();
    }
}

impl Panel for Watched {
    type Error = spi::Error;

    const REFRESH: Option<Duration> = Sharp::<Spi1>::REFRESH;

    async fn show(&mut self, frame: &Frame, changed: &Lines) -> Result<(), spi::Error> {
        let outcome = self.sharp.show(frame, changed).await;
        self.note(outcome);
        outcome
    }
}

async fn watch_battery(kernel: Kernel, board: Rc<Board>, hibernator: Hibernator, log: Log) {
    let (mut pause, mut watch) = (FIRST_BATTERY_RETRY, BatteryWatch::default());
    loop {
        kernel.sleep(pause).await;
        board.read_battery().await;
        match board.battery.get().map(|reading| watch.note(reading)) {
            Some(Advice::Warn) => log(format_args!("{}", Advice::WARNING)),
            Some(Advice::Hibernate) => hibernator.start(),
            Some(Advice::CarryOn) | None => {}
        }
        pause = match board.battery.get() {
            Some(_) => BATTERY_PERIOD,
            None => BATTERY_PERIOD.min(2 * pause),
        };
    }
}

/// The D1 cannot cut its own power, but some keyboard firmware can.
async fn switch_off_when_asked(board: Rc<Board>, clock: Clock<Bus>, hibernator: Hibernator) {
    POWER_OFF.recv().await;
    let mut controller = board.controller.lock().await;
    let outlook = controller.switch_off(clock.wake_up()).await;
    halt::switch_off(hibernator.take_failure(), outlook, clock.wake_up())
}

async fn feed_watchdog(kernel: Kernel) {
    loop {
        timer::feed_watchdog();
        kernel.sleep(WATCHDOG_MEAL).await;
    }
}
