//! The Allwinner D1 around the core: its bus, its blocks and their wiring to the board.

mod ccu;
mod dmac;
mod gpio;
mod plic;
mod smhc;
mod smhc_dma;
mod spi;
mod timers;
mod twi;
mod uart;

use crate::bits::flag;
use crate::board::Board;
use crate::board::card::Card;
use crate::machine::Boot;
use crate::memory::Memory;
use crate::spl;
use crate::stop::{Checked, misuse, no_register};
use crate::time::Time;
use ccu::{Ccu, Unit};
use gpio::{Gpio, Pin};

const SPI1: u64 = 0x0402_6000;
const EXTCOMIN: Pin = Pin::new('B', 1);

/// What an access to a device register costs, on top of its instruction's cycle.
const BUS_LATENCY: Time = Time::nanos(100);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Gpio,
    Ccu,
    Timers,
    Watchdog,
    SerialNumber,
    Scratch,
    Plic,
    Clint,
    Gated(Unit),
}

/// Each block's name, base and size.
const MAP: [(Block, &str, u64, u64); 13] = [
    (Block::Gpio, "GPIO", 0x0200_0000, 0x800),
    (Block::Ccu, "the CCU", 0x0200_1000, 0x1000),
    (Block::Timers, "the timer block", 0x0205_0000, 0xA0),
    (Block::Watchdog, "the watchdog", 0x0205_00A0, 0x20),
    (Block::Gated(Unit::Uart0), "UART0", 0x0250_0000, 0x400),
    (Block::Gated(Unit::Twi0), "TWI0", 0x0250_2000, 0x400),
    (Block::Gated(Unit::Dmac), "DMAC", 0x0300_2000, 0x1000),
    (Block::SerialNumber, "the serial number", 0x0300_6200, 0x10),
    (Block::Gated(Unit::Smhc0), "SMHC0", 0x0402_0000, 0x1000),
    (Block::Gated(Unit::Spi1), "SPI1", SPI1, 0x1000),
    (Block::Scratch, "the RTC's scratch words", 0x0709_0100, 0x20),
    (Block::Plic, "the PLIC", 0x1000_0000, 0x400_0000),
    (Block::Clint, "the CLINT", 0x1400_0000, 0x1_0000),
];

/// What a controller can see beyond its own registers.
struct Context<'a> {
    now: Time,
    ccu: &'a Ccu,
    gpio: &'a Gpio,
    memory: &'a mut Memory,
    board: &'a mut Board,
}

/// The blocks that sit behind the CCU's gates.
struct Controllers {
    uart: uart::Uart,
    twi: twi::Twi,
    spi: spi::Spi,
    dmac: dmac::Dmac,
    smhc: smhc::Smhc,
}

/// Everything that a reset returns to its state at entry.
struct Chip {
    ccu: Ccu,
    gpio: Gpio,
    plic: plic::Plic,
    clint: timers::Clint,
    timers: timers::Timers,
    watchdog: timers::Watchdog,
    controllers: Controllers,
}

impl Chip {
    fn new(boot: Boot, now: Time) -> Self {
        Self {
            ccu: Ccu::new(boot),
            gpio: Gpio::new(boot),
            plic: plic::Plic::new(),
            clint: timers::Clint::new(now),
            timers: timers::Timers::new(),
            watchdog: timers::Watchdog::default(),
            controllers: Controllers {
                uart: uart::Uart::as_loader_leaves_it(boot),
                twi: twi::Twi::default(),
                spi: spi::Spi::new(),
                dmac: dmac::Dmac::default(),
                smhc: smhc::Smhc::as_loader_leaves_it(boot),
            },
        }
    }
}

pub(crate) struct Soc {
    pub(crate) now: Time,
    pub(crate) memory: Memory,
    pub(crate) board: Board,
    chip: Chip,
    scratch: [u32; 8],
    /// When [`Self::advance`] is next needed.
    pub(crate) next_event: Time,
    external_interrupt: bool,
}

fn load(image: &[u8], boot: Boot, board: &mut Board) -> Memory {
    let mut memory = Memory::new(image);
    memory.set_data_cache(boot.leaves_data_cache_on());
    if boot.is_spl() {
        memory.leave_dirty(spl::device_tree_offset(image.len()), &spl::device_tree());
        board.card.iter_mut().for_each(Card::leave_selected);
    }
    memory
}

impl Soc {
    pub(crate) fn new(image: &[u8], boot: Boot, mut board: Board) -> Self {
        Self {
            now: Time::ZERO,
            memory: load(image, boot, &mut board),
            board,
            chip: Chip::new(boot, Time::ZERO),
            scratch: [0; 8],
            next_event: Time::ZERO,
            external_interrupt: false,
        }
    }

    /// Resets the chip and loads the image again. The board keeps its state.
    pub(crate) fn reset(&mut self, image: &[u8], boot: Boot) {
        self.memory = load(image, boot, &mut self.board);
        self.chip = Chip::new(boot, self.now);
        self.board.host_was_reset(self.now);
        self.next_event = self.now;
    }

    /// The chip and the card forget everything. The panel has its own supply, and keeps its picture.
    pub(crate) fn lose_power(&mut self, boot: Boot) {
        self.chip = Chip::new(boot, self.now);
        self.scratch = [0; 8];
        self.board.card.iter_mut().for_each(Card::lose_power);
        self.board.host_was_reset(self.now);
    }

    /// Passes time without power, up to `end` or the keyboard controller's next step.
    pub(crate) fn lie_unpowered(&mut self, end: Time) {
        let board = &mut self.board;
        self.now = end.min(board.keyboard.next_event(self.now)).max(self.now);
        board.keyboard.advance(self.now, &mut board.faults);
    }

    pub(crate) fn wants_reset(&self) -> bool {
        self.chip.watchdog.resets_system
    }

    pub(crate) fn watchdog_starved(&self) -> bool {
        self.chip.watchdog.starved
    }

    pub(crate) fn will_reset_or_lose_power(&self) -> bool {
        self.chip.watchdog.next_event().is_some() || self.board.keyboard.supply.will_be_cut()
    }

    /// The slot's switch opens, and closes again at the next advance if there is a card.
    pub(crate) fn swap_card(&mut self, card: Option<Card>) -> Option<Card> {
        self.chip.gpio.drive(gpio::CARD_DETECT, false);
        let mut removed = std::mem::replace(&mut self.board.card, card);
        removed.iter_mut().for_each(Card::lose_power);
        removed
    }

    pub(crate) fn drives_high(&self, port: char, number: u8) -> bool {
        let exists = ('B'..='G').contains(&port) && number < 32;
        exists && self.chip.gpio.drives_high(Pin::new(port, number.into()))
    }

    pub(crate) fn cycle_time(&self) -> Time {
        self.chip.ccu.cycle_time
    }

    pub(crate) fn time_csr(&self) -> u64 {
        self.chip.clint.time(self.now)
    }

    /// The value of `mip`.
    pub(crate) fn interrupts(&self) -> u64 {
        (self.chip.clint.interrupts(self.now) | flag(11, self.external_interrupt)).into()
    }

    fn controllers(&mut self) -> (&mut Controllers, Context<'_>) {
        let context = Context {
            now: self.now,
            ccu: &self.chip.ccu,
            gpio: &self.chip.gpio,
            memory: &mut self.memory,
            board: &mut self.board,
        };
        (&mut self.chip.controllers, context)
    }

    /// Finds the register for an access, and lets the access take its time.
    fn reach(&mut self, address: u64, len: usize) -> Checked<(Block, u32)> {
        let covers =
            |&(.., base, size): &(Block, &str, u64, u64)| address.wrapping_sub(base) < size;
        let Some((block, name, base, _)) = MAP.into_iter().find(covers) else {
            misuse!(
                Unmodelled,
                "the core accessed {address:#x}, where nothing is modelled"
            );
        };
        let offset = (address - base) as u32;
        let is_fifo = base == SPI1 && matches!(offset, spi::TX_DATA | spi::RX_DATA);
        if len > 4 || (len < 4 && !is_fifo) {
            misuse!(
                AccessWidth,
                "{name} was accessed {} bits wide at {address:#x}; it takes 32-bit accesses",
                8 * len
            );
        }
        if let Block::Gated(unit) = block {
            self.chip.ccu.require_running(unit)?;
        }
        self.now += BUS_LATENCY;
        if self.now >= self.next_event {
            self.advance()?;
        }
        // Whatever the access sets going is taken up before the next instruction.
        self.next_event = self.now;
        Ok((block, offset))
    }

    pub(crate) fn read(&mut self, address: u64, len: usize) -> Checked<u32> {
        let (block, offset) = self.reach(address, len)?;
        let (chip, now) = (&mut self.chip, self.now);
        match block {
            Block::Gpio => chip.gpio.read(offset),
            Block::Ccu => chip.ccu.read(offset, now),
            Block::Timers => chip.timers.read(offset, now),
            Block::Watchdog => chip.watchdog.read(offset),
            Block::SerialNumber => Ok(0xE0E0_0000 + offset),
            Block::Scratch => Ok(self.scratch[offset as usize / 4]),
            Block::Plic => chip.plic.read(offset),
            Block::Clint => chip.clint.read(offset),
            Block::Gated(unit) => {
                let (controllers, cx) = self.controllers();
                match unit {
                    Unit::Uart0 => controllers.uart.read(offset, now),
                    Unit::Twi0 => controllers.twi.read(offset, &cx),
                    Unit::Spi1 => controllers.spi.read(offset, len),
                    Unit::Dmac => controllers.dmac.read(offset),
                    Unit::Smhc0 => controllers.smhc.read(offset, &cx),
                }
            }
        }
    }

    pub(crate) fn write(&mut self, address: u64, len: usize, value: u32) -> Checked {
        let (block, offset) = self.reach(address, len)?;
        let (chip, now) = (&mut self.chip, self.now);
        match block {
            Block::Gpio => chip.gpio.write(offset, value),
            Block::Ccu => chip
                .ccu
                .write(offset, value, now)
                .map(|()| self.apply_resets()),
            Block::Timers => chip.timers.write(offset, value, now),
            Block::Watchdog => chip.watchdog.write(offset, value, now),
            Block::SerialNumber => no_register("the serial number", offset),
            Block::Scratch => {
                self.scratch[offset as usize / 4] = value;
                Ok(())
            }
            Block::Plic => chip.plic.write(offset, value),
            Block::Clint => chip.clint.write(offset, value),
            Block::Gated(unit) => {
                let (controllers, mut cx) = self.controllers();
                match unit {
                    Unit::Uart0 => controllers.uart.write(offset, value, now),
                    Unit::Twi0 => controllers.twi.write(offset, value, &mut cx),
                    Unit::Spi1 => controllers.spi.write(offset, len, value, &mut cx),
                    Unit::Dmac => controllers.dmac.write(offset, value, &cx),
                    Unit::Smhc0 => controllers.smhc.write(offset, value, &cx),
                }
            }
        }
    }

    fn apply_resets(&mut self) {
        let (controllers, mut cx) = self.controllers();
        for unit in Unit::ALL {
            match unit {
                _ if !cx.ccu.holds_in_reset(unit) => {}
                Unit::Uart0 => controllers.uart = uart::Uart::default(),
                Unit::Twi0 => controllers.twi.reset(&mut cx),
                Unit::Spi1 => controllers.spi = spi::Spi::new(),
                Unit::Dmac => controllers.dmac = dmac::Dmac::default(),
                Unit::Smhc0 => controllers.smhc = smhc::Smhc::new(),
            }
        }
    }

    /// Brings every device up to `now`, and works out when the next has something to do.
    pub(crate) fn advance(&mut self) -> Checked {
        let now = self.now;
        let (chip, board) = (&mut self.chip, &mut self.board);
        chip.timers.advance(now);
        chip.watchdog.advance(now);
        if board.has_keyboard {
            board.keyboard.advance(now, &mut board.faults);
        }
        chip.gpio
            .drive(gpio::KEYBOARD_INTERRUPT, board.keyboard.interrupt_line(now));
        chip.gpio.drive(gpio::CARD_DETECT, board.card.is_some());
        chip.gpio.drive(gpio::BATTERY_GOOD, true);
        chip.gpio
            .switch(gpio::SIDE_BUTTON, board.keyboard.side_button_is_down);
        board.panel.extcomin(chip.gpio.drives_high(EXTCOMIN), now)?;

        let (controllers, mut cx) = self.controllers();
        controllers.uart.advance(&mut cx)?;
        controllers.twi.advance(&mut cx)?;
        controllers.dmac.advance(&mut controllers.spi, &cx)?;
        controllers.spi.advance(&mut cx)?;
        // SPI1 may just have made room.
        controllers.dmac.advance(&mut controllers.spi, &cx)?;
        controllers.smhc.advance(&mut cx)?;

        self.sample_interrupts();
        let (chip, board) = (&self.chip, &self.board);
        let events = [
            chip.clint.next_event(now),
            chip.timers.next_event(),
            chip.watchdog.next_event(),
            chip.controllers.uart.next_event(),
            chip.controllers.twi.next_event(),
            chip.controllers.spi.next_event(),
            chip.controllers.smhc.next_event(),
            board.has_keyboard.then(|| board.keyboard.next_event(now)),
        ];
        self.next_event = events
            .into_iter()
            .flatten()
            .fold(board.panel.vcom_deadline(), Time::min);
        Ok(())
    }

    fn sample_interrupts(&mut self) {
        let (chip, controllers) = (&self.chip, &self.chip.controllers);
        let lines = [
            (18, controllers.uart.interrupt()),
            (25, controllers.twi.interrupt()),
            (32, controllers.spi.interrupt()),
            (56, controllers.smhc.interrupt()),
            (66, controllers.dmac.interrupt()),
            (75, chip.timers.interrupt(0)),
            (76, chip.timers.interrupt(1)),
            (79, chip.watchdog.interrupt()),
        ];
        for (source, level) in lines {
            self.chip.plic.sample(source, level);
        }
        for port in 0..gpio::PORTS {
            self.chip
                .plic
                .sample(85 + 2 * port as u32, self.chip.gpio.interrupt(port));
        }
        self.external_interrupt = self.chip.plic.most_urgent().is_some();
    }
}
