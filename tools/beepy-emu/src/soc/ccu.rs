//! The clock control unit.

use crate::bits::{Bits, flag};
use crate::machine::Boot;
use crate::stop::{Checked, misuse, no_register};
use crate::time::{Hertz, Time};

const PLL_CPU: u32 = 0x000;
const PLL_PERI: u32 = 0x020;
const PSI: u32 = 0x510;
const APB0: u32 = 0x520;
const APB1: u32 = 0x524;
const MBUS: u32 = 0x540;
const DMA_BUS: u32 = 0x70C;
const MBUS_GATES: u32 = 0x804;
const SMHC0_CLOCK: u32 = 0x830;
const SMHC_BUS: u32 = 0x84C;
const UART_BUS: u32 = 0x90C;
const TWI_BUS: u32 = 0x91C;
const SPI1_CLOCK: u32 = 0x944;
const SPI_BUS: u32 = 0x96C;
const RISCV_CLOCK: u32 = 0xD00;

/// Each register, with its value after `xfel ddr d1` and after a first stage on the card.
const AT_ENTRY: [(u32, u32, u32); 15] = [
    (PLL_CPU, 0xC800_2900, 0xEA00_1000),
    (PLL_PERI, 0xE821_6300, 0xE821_6300),
    (PSI, 0x0300_0002, 0),
    (APB0, 0x0300_0102, 0),
    (APB1, 0, 0),
    (MBUS, 1 << 30, 1 << 30),
    (DMA_BUS, 0x0001_0001, 0),
    (MBUS_GATES, 0xD87, 0x800),
    (SMHC0_CLOCK, 0, 0x8100_000B),
    (SMHC_BUS, 0, 0x0001_0001),
    (UART_BUS, 0x0001_0001, 0x0001_0001),
    (TWI_BUS, 0, 0),
    (SPI1_CLOCK, 0, 0),
    (SPI_BUS, 0, 0),
    (RISCV_CLOCK, 0x0500_0100, 0x0500_0100),
];

const LOCK_TIME: Time = Time::micros(50);
const LOCKED: u32 = 28;
const FASTEST_CORE: Hertz = Hertz(1_008_000_000);

/// A block behind a bus gate and a reset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Dmac,
    Smhc0,
    Uart0,
    Twi0,
    Spi1,
}

impl Unit {
    pub(super) const ALL: [Self; 5] =
        [Self::Dmac, Self::Smhc0, Self::Uart0, Self::Twi0, Self::Spi1];

    /// Its name, its register, and its gate bit there.
    fn wiring(self) -> (&'static str, u32, u32) {
        match self {
            Self::Dmac => ("DMAC", DMA_BUS, 0),
            Self::Smhc0 => ("SMHC0", SMHC_BUS, 0),
            Self::Uart0 => ("UART0", UART_BUS, 0),
            Self::Twi0 => ("TWI0", TWI_BUS, 0),
            Self::Spi1 => ("SPI1", SPI_BUS, 1),
        }
    }
}

pub(super) struct Ccu {
    words: [u32; 0x400],
    pll_locks_at: Time,
    pub(super) cycle_time: Time,
}

impl Ccu {
    pub(super) fn new(boot: Boot) -> Self {
        let mut words = [0; 0x400];
        for (offset, fel, sd) in AT_ENTRY {
            words[offset as usize / 4] = if boot == Boot::Fel { fel } else { sd };
        }
        if boot.is_spl() {
            words[SMHC0_CLOCK as usize / 4] = 0x8100_010B;
        }
        if boot == Boot::Spl1008 {
            words[PLL_CPU as usize / 4] = 0xEA00_2900;
        }
        let mut ccu = Self {
            words,
            pll_locks_at: Time::ZERO,
            cycle_time: Time::ZERO,
        };
        ccu.cycle_time = ccu.cpu_pll().time_of(1);
        ccu
    }

    fn get(&self, offset: u32) -> u32 {
        self.words[offset as usize / 4]
    }

    pub(super) fn read(&self, offset: u32, now: Time) -> Checked<u32> {
        if !AT_ENTRY.iter().any(|register| register.0 == offset) {
            return no_register("the CCU", offset);
        }
        let value = self.get(offset);
        let locked = match offset {
            PLL_CPU => now >= self.pll_locks_at,
            _ => offset == PLL_PERI,
        };
        Ok(value | flag(LOCKED, locked && value.bits(31, 29) == 7))
    }

    pub(super) fn write(&mut self, offset: u32, mut value: u32, now: Time) -> Checked {
        self.read(offset, now)?;
        if matches!(offset, PLL_CPU | PLL_PERI) {
            value &= !(1 << LOCKED);
        }
        let changed = self.get(offset) ^ value;
        self.words[offset as usize / 4] = value;
        match offset {
            PLL_CPU if changed & 0xC003_FF03 != 0 => self.pll_locks_at = now + LOCK_TIME,
            PLL_PERI if changed & !(1 << 29) != 0 => {
                misuse!(Clock, "PLL_PERI was changed, but the buses run from it")
            }
            SMHC0_CLOCK if value.bit(31) && !changed.bit(31) && changed != 0 => misuse!(
                Clock,
                "SMHC0's module clock was given another source or divider while it ran"
            ),
            MBUS if !value.bit(30) => misuse!(Clock, "MBUS was reset, which cuts off DRAM"),
            _ => {}
        }
        self.cycle_time = self.core_clock(now)?.time_of(1);
        Ok(())
    }

    fn cpu_pll(&self) -> Hertz {
        let pll = self.get(PLL_CPU);
        Hertz(Hertz::CRYSTAL.0 * u64::from(pll.bits(15, 8) + 1)).divided(pll.bits(1, 0) + 1)
    }

    fn core_clock(&self, now: Time) -> Checked<Hertz> {
        let (select, pll) = (self.get(RISCV_CLOCK), self.get(PLL_CPU));
        let source = match select.bits(26, 24) {
            0 => Hertz::CRYSTAL,
            5 if pll.bits(31, 30) == 3 && pll.bit(27) && now >= self.pll_locks_at => self.cpu_pll(),
            5 => misuse!(
                Clock,
                "the core is on PLL_CPU while that is gated, off or not yet locked"
            ),
            other => misuse!(
                Unmodelled,
                "the core's clock source {other} is not modelled"
            ),
        };
        let rate = source.divided(select.bits(4, 0) + 1);
        if rate > FASTEST_CORE {
            misuse!(Clock, "the core is clocked at {rate}, above {FASTEST_CORE}");
        }
        Ok(rate)
    }

    pub(super) fn holds_in_reset(&self, unit: Unit) -> bool {
        let (_, register, gate) = unit.wiring();
        !self.get(register).bit(16 + gate)
    }

    pub(super) fn require_running(&self, unit: Unit) -> Checked {
        let (name, register, gate) = unit.wiring();
        let problem = match (self.holds_in_reset(unit), self.get(register).bit(gate)) {
            (false, true) => return Ok(()),
            (true, _) => "it is held in reset",
            (false, false) => "its bus clock is gated",
        };
        misuse!(
            GatedBlock,
            "{name} was used while {problem} (CCU {register:#x})"
        )
    }

    pub(super) fn require_dma_path(&self) -> Checked {
        if !self.get(MBUS_GATES).bit(0) {
            misuse!(
                MbusGate,
                "DMA was started with its MBUS gate closed (CCU 0x804, bit 0)"
            );
        }
        Ok(())
    }

    /// The clock of the UART and TWI.
    pub(super) fn apb1(&self) -> Checked<Hertz> {
        let value = self.get(APB1);
        let source = match value.bits(25, 24) {
            0 => Hertz::CRYSTAL,
            3 => Hertz(600_000_000),
            other => misuse!(Unmodelled, "APB1's clock source {other} is not modelled"),
        };
        Ok(source.divided((value.bits(4, 0) + 1) << value.bits(9, 8)))
    }

    pub(super) fn spi1(&self) -> Checked<Hertz> {
        self.module_clock("SPI1", SPI1_CLOCK)
    }

    pub(super) fn clocks_smhc0(&self) -> bool {
        self.get(SMHC0_CLOCK).bit(31)
    }

    pub(super) fn smhc0(&self) -> Checked<Hertz> {
        self.module_clock("SMHC0", SMHC0_CLOCK)
    }

    fn module_clock(&self, name: &str, register: u32) -> Checked<Hertz> {
        let value = self.get(register);
        let source = match value.bits(26, 24) {
            _ if !value.bit(31) => misuse!(
                GatedBlock,
                "{name} was started with its module clock off (CCU {register:#x})"
            ),
            0 => Hertz::CRYSTAL,
            1 => Hertz(600_000_000),
            2 => Hertz(1_200_000_000),
            other => misuse!(Unmodelled, "{name}'s clock source {other} is not modelled"),
        };
        Ok(source.divided((value.bits(3, 0) + 1) << value.bits(9, 8)))
    }
}
