//! From the loader's jump to the main loop.

use alloc::format;
use core::arch::asm;

use holdall_kernel::{Kernel, Power};
use holdall_riscv::serial::{Line, Uart};
use holdall_riscv::{RiscvPlatform, heap, image_end};
use riscv::register::{mstatus, mvendorid};

use crate::soc::uart::Uart0;
use crate::soc::{self, cache, ccu, spi, timer};
use crate::{board, halt, wiring};

const BEEPY: RiscvPlatform = RiscvPlatform {
    power: |action| match action {
        Power::Off => board::request_power_off(),
        Power::Reboot => halt::reboot(),
    },
    unix_time: || None,
};

#[riscv_rt::entry]
fn main() -> ! {
    let found = Found::read();
    cache::enable();
    // SAFETY: this is a D1 just out of its loader, and no DRAM above the image is in use.
    // `cache::enable` has switched misaligned accesses on, in `mxstatus`.
    unsafe {
        holdall_riscv::init(soc::MACHINE, halt::LAST_RITES);
        heap::claim(core::slice::from_mut(&mut (image_end()..soc::DRAM.end)));
    }
    spi::deselect();
    wiring::VCOM.drive(false);
    timer::start_watchdog();

    Uart0::finish_output();
    ccu::init_buses();
    // These lines are printed by polling, each before the step that might hang.
    let mut uart = Uart0::init();
    uart.print(concat!(
        "\nHoldall ",
        env!("CARGO_PKG_VERSION"),
        " for the Beepy\n"
    ));
    uart.print(&format!("chip: {:032x}\n{found}\n", soc::serial_number()));
    let mut line = match ccu::init_cpu() {
        Ok(()) => format!("cpu: {} MHz", ccu::CPU_MHZ),
        Err(_) => "cpu: its PLL did not lock, so 12 MHz".into(),
    };
    line += &format!(
        ", mhcr {:#x}, heap {} MiB\n",
        cache::control(),
        heap::usage().total >> 20
    );
    uart.print(&line);

    let kernel = Kernel::new(BEEPY);
    let line = Line::new(uart, Uart0::interrupt());
    // The screen's shell starts first, so it is the one that runs boot.fs.
    kernel.boot_first_shell();
    board::start(&kernel);
    line.serve(&kernel);
    holdall_riscv::run(&kernel)
}

/// The state in which the loader left the chip. Nobody has seen this on a Beepy yet.
struct Found {
    vendor: usize,
    status: usize,
    extensions: usize,
    caches: usize,
    clocks: ccu::Snapshot,
}

impl Found {
    fn read() -> Self {
        let extensions;
        // SAFETY: reading `mxstatus` changes nothing.
        unsafe { asm!("csrr {}, 0x7c0", out(reg) extensions, options(nomem, nostack)) };
        Self {
            vendor: mvendorid::read().bits(),
            status: mstatus::read().bits(),
            extensions,
            caches: cache::control(),
            clocks: ccu::Snapshot::take(),
        }
    }
}

impl core::fmt::Display for Found {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        writeln!(
            f,
            "entry: vendor {:#x} mstatus {:#x} mxstatus {:#x} mhcr {:#x}",
            self.vendor, self.status, self.extensions, self.caches
        )?;
        write!(f, "entry:{}", self.clocks)
    }
}
