//! The three ways in which the kernel ends: failure, power-off and reboot.

use alloc::format;
use core::fmt::Write;
use core::num::NonZeroU8;
use core::sync::atomic::{AtomicBool, Ordering};
use core::time::Duration;

use embassy_futures::block_on;
use holdall_beepy_drivers::keyboard::{Controller, Outlook};
use holdall_beepy_drivers::panel::{Sharp, VCOM_HALF_PERIOD};
use holdall_kernel::console::{Frame, FrameWriter, Lines, Panel};
use holdall_kernel::forth3::Error;
use holdall_riscv::serial::Uart;
use holdall_riscv::{LastRites, cpu};

use crate::soc::spi::{self, Spi1};
use crate::soc::twi_polled::PolledTwi0;
use crate::soc::uart::Uart0;
use crate::soc::{ccu, smhc, timer};
use crate::wiring;

pub(crate) const LAST_RITES: LastRites = LastRites {
    print: |report| {
        smhc::stop();
        spi::finish_transfer();
        // The failure may have come before the clocks and the UART were set up.
        Uart0::finish_output();
        ccu::init_buses();
        Uart0::init().print_report(report);
    },
    show,
    halt: || {
        release_power_key();
        keep_panel_alive()
    },
};

/// The D1 cannot cut its own power. The keyboard has been asked to, if its firmware can. `unsaved` is
/// why the machine has not hibernated, if it was meant to.
pub(crate) fn switch_off(
    unsaved: Option<Error>,
    outlook: Outlook,
    wake_up: Option<NonZeroU8>,
) -> ! {
    // The wake-up comes either way: if the power stays on, the D1 counts the minutes itself.
    let outlook = wake_up.map_or(outlook, Outlook::Wake);
    let unsaved = unsaved
        .map(|error| format!("{error}\n"))
        .unwrap_or_default();
    let farewell = format!("{unsaved}Holdall has stopped. It is safe to switch off.\n{outlook}\n");
    let mut frame = Frame::new();
    let _ = FrameWriter::new(&mut frame).write_str(&farewell);
    critical_section::with(|_| {
        Uart0.print(&farewell);
        spi::finish_transfer();
        show(&frame);
        let Some(minutes) = wake_up else {
            keep_panel_alive()
        };
        let span = Duration::from_secs(60) * minutes.get().into();
        for _ in 0..span.as_millis() / VCOM_HALF_PERIOD.as_millis() {
            tend_panel();
        }
        timer::reset()
    })
}

pub(crate) fn reboot() -> ! {
    Uart0.drain();
    spi::finish_transfer();
    timer::reset()
}

fn show(frame: &Frame) {
    // There is nobody left to tell of a failure.
    let _ = block_on(Sharp::new(Spi1::seize()).show(frame, &Lines::ALL));
}

/// Lets End Call restart a kernel that has failed, where the keyboard's firmware can do that.
fn release_power_key() {
    /// Each step has a time limit, so on a dead bus these take under a second.
    const ATTEMPTS: usize = 5;
    static WAS_TRIED: AtomicBool = AtomicBool::new(false);
    // A failure in here comes back here.
    if WAS_TRIED.swap(true, Ordering::Relaxed) {
        return;
    }
    let mut controller = Controller::new(PolledTwi0::seize());
    for _ in 0..ATTEMPTS {
        timer::feed_watchdog();
        wiring::VCOM.toggle();
        if block_on(controller.release_power_key()).is_ok() {
            return;
        }
    }
}

/// Keeps the last picture up and unharmed for as long as there is power.
fn keep_panel_alive() -> ! {
    loop {
        tend_panel();
    }
}

fn tend_panel() {
    wiring::VCOM.drive(!wiring::VCOM.is_high());
    timer::feed_watchdog();
    cpu::doze(VCOM_HALF_PERIOD);
}
