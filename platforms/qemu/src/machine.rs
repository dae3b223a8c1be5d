//! The fixed parts of the `virt` machine.

use core::ptr;
use core::sync::atomic::{AtomicBool, Ordering};
use core::time::Duration;

use holdall_kernel::Power;
use holdall_riscv::serial::Uart;
use holdall_riscv::{LastRites, Machine, RiscvPlatform, cpu};

use crate::alarm;
use crate::uart::Uart0;
use crate::virtio::gpu;

pub(crate) const MACHINE: Machine = Machine {
    plic: 0x0c00_0000,
    plic_sources: 96,
    clint: 0x0200_0000,
    timer_hertz: 10_000_000,
};

pub(crate) const VIRT: RiscvPlatform = RiscvPlatform { power, unix_time };

/// SiFive's "test finisher", through which the guest ends QEMU.
const FINISHER: usize = 0x10_0000;
/// The Goldfish clock: nanoseconds since 1970. Reading the low half latches the high one.
const CALENDAR: usize = 0x10_1000;

/// How long a failure report stays on the screen before QEMU exits.
const READING_TIME: Duration = Duration::from_secs(5);

pub(crate) const LAST_RITES: LastRites = LastRites {
    print: |report| Uart0::new().print_report(report),
    show: |frame| {
        if gpu::show_report(frame) {
            cpu::doze(READING_TIME);
        }
    },
    halt: || finish(Ending::KernelFailed),
};

#[derive(Clone, Copy)]
enum Ending {
    Off,
    ProgramFailed,
    Reboot,
    KernelFailed,
}

static PROGRAM_FAILED: AtomicBool = AtomicBool::new(false);

/// Makes QEMU exit with status 1 when the machine is switched off.
pub(crate) fn note_failure() {
    PROGRAM_FAILED.store(true, Ordering::Relaxed);
}

fn finish(ending: Ending) -> ! {
    let exit_with = |status: u32| status << 16 | 0x3333;
    let command = match ending {
        Ending::Off => 0x5555,
        Ending::ProgramFailed => exit_with(1),
        Ending::Reboot => 0x7777,
        // What a Rust program that panics exits with.
        Ending::KernelFailed => exit_with(101),
    };
    Uart0::new().drain();
    // SAFETY: the finisher is at this address on every `virt` machine.
    unsafe { ptr::with_exposed_provenance_mut::<u32>(FINISHER).write_volatile(command) };
    loop {
        cpu::doze(Duration::from_secs(1));
    }
}

fn power(action: Power) {
    if let Some(pause) = alarm::time_off() {
        Uart0::new().drain();
        cpu::doze(pause);
        finish(Ending::Reboot);
    }
    finish(match action {
        Power::Off if PROGRAM_FAILED.load(Ordering::Relaxed) => Ending::ProgramFailed,
        Power::Off => Ending::Off,
        Power::Reboot => Ending::Reboot,
    });
}

fn unix_time() -> Option<u64> {
    let halves = ptr::with_exposed_provenance::<u32>(CALENDAR);
    // SAFETY: the clock is at this address on every `virt` machine.
    let (low, high) = unsafe { (halves.read_volatile(), halves.add(1).read_volatile()) };
    Some(Duration::from_nanos(u64::from(high) << 32 | u64::from(low)).as_secs())
}
