//! The whole Beepy, as a program on the host sees it.

use std::time::Duration;

use crate::board::card::Card;
use crate::board::eeprom::Eeprom;
use crate::board::keyboard::Keyboard;
use crate::board::panel::Panel;
use crate::board::screen::Screen;
use crate::board::typist::Gesture;
use crate::board::{Board, Calendar, Firmware, Serial};
use crate::cpu::Hart;
use crate::fault::{Fault, Faults};
use crate::memory;
use crate::soc::Soc;
use crate::stop::{Misuse, Stop};
use crate::time::Time;

/// A core that runs for this long without `wfi` is working, not just keeping house.
const LONGEST_CHORE: Time = Time::millis(10);
/// What a kernel that has failed leaves in `mscratch`. It cannot halt, as the panel needs care.
const EPITAPH: u64 = 0xDEAD;

/// How the image got into DRAM, which decides the state that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Boot {
    /// By xfel: 1008 MHz, DMA clocked, data cache off.
    Fel,
    /// By the vendor's first stage on the card: 408 MHz, DMA gated, data cache on.
    Sd,
    /// By U-Boot's SPL, as OpenWrt has it: like sd, with dirty cache lines, the UART still sending
    /// and the card selected.
    Spl,
    /// By the SPL of U-Boot 2024.01: like spl, at 1008 MHz.
    #[value(name = "spl-1008")]
    Spl1008,
}

impl Boot {
    pub(crate) fn leaves_data_cache_on(self) -> bool {
        self != Self::Fel
    }

    pub(crate) fn is_spl(self) -> bool {
        matches!(self, Self::Spl | Self::Spl1008)
    }
}

/// The parts that a [`Machine`] is built from.
pub struct Config {
    /// How the image is loaded, at power-on and after each reset.
    pub boot: Boot,
    /// The keyboard controller, if one answers.
    pub firmware: Option<Firmware>,
    /// What its clock has been set to, if its firmware has one.
    pub calendar: Option<Calendar>,
    /// The card in the slot.
    pub card: Option<Card>,
    /// Whether a blank 24C02 EEPROM is on the I2C bus, at address 0x50.
    pub eeprom: bool,
    /// The battery's voltage.
    pub battery_millivolts: u16,
    /// Decides when faults strike.
    pub seed: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            boot: Boot::Fel,
            firmware: Some(Firmware::V3),
            calendar: None,
            card: None,
            eeprom: false,
            battery_millivolts: 3900,
            seed: 0,
        }
    }
}

/// Bytes that cannot be booted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadImage {
    /// There are none.
    #[error("the image is empty")]
    Empty,
    /// They have not been through `objcopy`.
    #[error("this is an ELF file; the Beepy boots a flat binary, as `just beepy-image` builds")]
    Elf,
    /// They do not fit.
    #[error("the image is larger than the 512 MiB of DRAM")]
    TooLarge,
}

/// Counts since power-on. Times are virtual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counters {
    /// The time now.
    pub time: Duration,
    /// How much of it was spent in `wfi`.
    pub idle: Duration,
    /// Instructions retired since the last reset.
    pub instructions: u64,
    /// Resets and power cycles.
    pub resets: u32,
    /// Those of them that came because the watchdog was not fed.
    pub watchdog_resets: u32,
    /// Lines sent to the panel, changed or not.
    pub panel_lines: u64,
    /// When a pixel last changed.
    pub picture_changed: Duration,
    /// When the keyboard's interrupt line last fell.
    pub keyboard_interrupt: Option<Duration>,
    /// Bytes that a real UART would have lost to a full FIFO. Here the sender waits instead,
    /// unless [`Fault::UartOverrun`] strikes.
    pub serial_overruns: u64,
}

/// A Beepy with an Allwinner D1. The same inputs at the same virtual times give the same run.
pub struct Machine {
    image: Vec<u8>,
    boot: Boot,
    hart: Hart,
    soc: Soc,
    idle: Time,
    awake_since: Time,
    resets: u32,
    watchdog_resets: u32,
    has_failed: bool,
    is_powered: bool,
    stop: Option<Stop>,
}

impl Machine {
    /// In bytes: the whole of DRAM.
    pub const LARGEST_IMAGE: usize = memory::SIZE;

    /// A machine about to run the first byte of `image`, a flat binary for 0x4000_0000.
    pub fn new(image: Vec<u8>, config: Config) -> Result<Self, BadImage> {
        match image.as_slice() {
            [] => return Err(BadImage::Empty),
            [0x7F, b'E', b'L', b'F', ..] => return Err(BadImage::Elf),
            bytes if bytes.len() > Self::LARGEST_IMAGE => return Err(BadImage::TooLarge),
            _ => {}
        }
        let firmware = config.firmware.unwrap_or(Firmware::V3);
        let board = Board {
            serial: Serial::default(),
            panel: Panel::default(),
            keyboard: Keyboard::new(firmware, config.battery_millivolts, config.calendar),
            has_keyboard: config.firmware.is_some(),
            eeprom: config.eeprom.then(Eeprom::blank),
            sda_stuck_for: 0,
            card: config.card,
            faults: Faults::new(config.seed),
            last_activity: Time::ZERO,
        };
        Ok(Self {
            hart: Hart::new(config.boot, &image),
            soc: Soc::new(&image, config.boot, board),
            image,
            boot: config.boot,
            idle: Time::ZERO,
            awake_since: Time::ZERO,
            resets: 0,
            watchdog_resets: 0,
            has_failed: false,
            is_powered: true,
            stop: None,
        })
    }

    /// Runs for `span` of virtual time. A machine that has stopped stays stopped, unless it has
    /// only lost its power.
    pub fn run(&mut self, span: Duration) -> Result<(), Stop> {
        if self.stop.is_none() {
            self.stop = self.run_until(self.soc.now + span.into()).err();
        }
        match &self.stop {
            Some(stop) => Err(stop.clone()),
            None if self.is_off_for_good() => Err(Stop::PoweredOff),
            None => Ok(()),
        }
    }

    fn is_off_for_good(&self) -> bool {
        !self.is_powered && !self.will_wake() && !self.is_typing()
    }

    fn run_until(&mut self, end: Time) -> Result<(), Stop> {
        let was_off = self.is_off_for_good();
        if self.is_powered {
            self.attend_to_devices()?;
        }
        while self.soc.now < end && (was_off || !self.is_off_for_good()) {
            if !self.is_powered {
                self.soc.lie_unpowered(end);
                self.follow_supply();
                continue;
            }
            let deadline = end.min(self.soc.next_event);
            if !self.hart.is_asleep(&self.soc) {
                self.hart
                    .run(&mut self.soc, deadline)
                    .map_err(|misuse| self.place(misuse))?;
            } else if self.hart.is_halted() && !self.soc.will_reset_or_lose_power() {
                return Err(Stop::Halted { pc: self.hart.pc });
            } else {
                self.has_failed |= self.hart.scratch() == EPITAPH;
                if self.soc.now - self.awake_since > LONGEST_CHORE {
                    self.soc.board.last_activity = self.soc.now;
                }
                self.idle += deadline - self.soc.now;
                self.soc.now = self.soc.now.max(deadline);
                self.awake_since = self.soc.now;
            }
            if self.soc.now >= self.soc.next_event {
                self.attend_to_devices()?;
            }
        }
        Ok(())
    }

    fn attend_to_devices(&mut self) -> Result<(), Stop> {
        self.soc.advance().map_err(|misuse| self.place(misuse))?;
        self.follow_supply();
        if self.soc.wants_reset() {
            self.reset();
        }
        Ok(())
    }

    fn follow_supply(&mut self) {
        let is_on = self.soc.board.keyboard.supply.is_on();
        match (std::mem::replace(&mut self.is_powered, is_on), is_on) {
            (true, false) => self.soc.lose_power(self.boot),
            (false, true) => {
                self.awake_since = self.soc.now;
                self.reset();
            }
            _ => {}
        }
    }

    fn place(&self, Misuse { check, message }: Misuse) -> Stop {
        Stop::Misuse {
            check,
            message,
            pc: self.hart.pc,
            time: self.soc.now.into(),
        }
    }

    /// Resets the D1 without warning, and loads the image again. Without power it does nothing.
    pub fn reset(&mut self) {
        if !self.is_powered {
            return;
        }
        self.watchdog_resets += u32::from(self.soc.watchdog_starved());
        self.hart = Hart::new(self.boot, &self.image);
        self.soc.reset(&self.image, self.boot);
        self.resets += 1;
    }

    /// Whether the kernel has ever reported a panic or a trap, and gone to sleep for good.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Whether the core listens to its devices, as it does until the kernel stops.
    pub fn heeds_devices(&self) -> bool {
        self.is_powered && self.hart.heeds_devices()
    }

    /// Whether the keyboard controller gives the D1 power.
    pub fn is_powered(&self) -> bool {
        self.is_powered
    }

    /// Whether a timer of the keyboard controller is going to switch the D1 on.
    pub fn will_wake(&self) -> bool {
        self.soc.board.keyboard.supply.will_be_restored()
    }

    /// What the keyboard controller's clock says, if it has been set.
    pub fn calendar(&self) -> Option<Calendar> {
        self.soc.board.keyboard.calendar(self.soc.now)
    }

    /// How long the machine has had nothing to do: no keys, serial bytes or card data, no long
    /// stretch of computing, and no transfer to the panel right now.
    pub fn quiet_for(&self) -> Duration {
        let (board, now) = (&self.soc.board, self.soc.now);
        let is_working = self.is_powered && now - self.awake_since > LONGEST_CHORE;
        let occupied = is_working || board.panel.is_selected();
        match board.keyboard.resting_since(now) {
            Some(since) if !occupied => (now - since.max(board.last_activity)).into(),
            _ => Duration::ZERO,
        }
    }

    /// Queues gestures on the keys, behind any that are still to come.
    pub fn perform(&mut self, gestures: impl IntoIterator<Item = Gesture>) {
        if self.soc.board.has_keyboard {
            self.soc.board.keyboard.perform(gestures);
        }
    }

    /// Whether gestures are still to come.
    pub fn is_typing(&self) -> bool {
        self.soc
            .board
            .keyboard
            .resting_since(self.soc.now)
            .is_none()
    }

    /// Queues bytes for UART0, which arrive at 115200 baud.
    pub fn send_serial(&mut self, bytes: &[u8]) {
        self.soc.board.serial.input.extend(bytes);
    }

    /// How many queued bytes have yet to arrive.
    pub fn serial_backlog(&self) -> usize {
        self.soc.board.serial.input.len()
    }

    /// Takes what UART0 has sent.
    pub fn take_serial(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.soc.board.serial.output)
    }

    /// Pulls out the card that is in the slot, if any, and puts `card` in.
    pub fn swap_card(&mut self, card: Option<Card>) -> Option<Card> {
        self.soc.swap_card(card)
    }

    /// Whether the D1 drives a pin high, such as PD18 for `('D', 18)`.
    pub fn drives_high(&self, port: char, number: u8) -> bool {
        self.soc.drives_high(port, number)
    }

    /// Makes `fault` strike at `percent` of its chances from now on.
    pub fn set_fault(&mut self, fault: Fault, percent: u8) {
        self.soc.board.faults.set(fault, percent);
    }

    /// How often `fault` has struck.
    pub fn fault_count(&self, fault: Fault) -> u64 {
        self.soc.board.faults.count(fault)
    }

    /// What the panel shows.
    pub fn screen(&self) -> &Screen {
        &self.soc.board.panel.screen
    }

    /// The red, green and blue of the Beepy's LED.
    pub fn led(&self) -> [u8; 3] {
        self.soc.board.keyboard.led
    }

    /// The brightness of the keyboard's backlight.
    pub fn backlight(&self) -> u8 {
        self.soc.board.keyboard.backlight()
    }

    /// The `len` bytes at `address`, if they are in DRAM.
    pub fn memory(&self, address: u64, len: usize) -> Option<&[u8]> {
        memory::locate(address, len).map(|range| self.soc.memory.peek(range))
    }

    /// The time, and what has happened in it.
    pub fn counters(&self) -> Counters {
        let board = &self.soc.board;
        Counters {
            time: self.soc.now.into(),
            idle: self.idle.into(),
            instructions: self.hart.instructions,
            resets: self.resets,
            watchdog_resets: self.watchdog_resets,
            panel_lines: board.panel.lines_written,
            picture_changed: board.panel.changed_at.into(),
            keyboard_interrupt: board.keyboard.last_interrupt().map(Into::into),
            serial_overruns: board.serial.overruns,
        }
    }
}
