//! From reset to the main loop.

#![expect(
    unsafe_code,
    reason = "firmware sets up its heap and touches registers"
)]

mod chip;
mod clock;
mod fatal;
mod heap;
mod idle;
mod serial;
mod ticker;
mod uart;

use cortex_m::peripheral::SCB;
use cortex_m_rt::{entry, exception};
use holdall_kernel::{
    HeapUsage, Kernel, Next, Platform, Power, Reserve,
    forth3::{Config, WordSet, word_sets::*},
    time::Instant,
};

use chip::Interrupt;

struct Board;

impl Platform for Board {
    fn now(&self) -> Instant {
        clock::now()
    }

    fn heap(&self) -> HeapUsage {
        heap::HEAP.usage()
    }

    fn reserve(&self) -> Option<&'static Reserve> {
        Some(&heap::RESERVE)
    }

    fn power(&self, action: Power) {
        uart::finish();
        match action {
            Power::Reboot => SCB::sys_reset(),
            Power::Off => fatal::halt(format_args!("This board has no power switch.")),
        }
    }
}

fn forth_config() -> Config {
    static WORD_SETS: &[&WordSet] = &[
        &EXTRAS, &DOUBLE, &STRING, &LOCALS, &MEMORY, &FACILITY, &TOOLS, &HELP,
    ];
    let mut config = Config::new(WORD_SETS);
    (config.data_stack, config.return_stack) = (256, 128);
    config.output_buffer = 64;
    config
}

#[entry]
fn main() -> ! {
    uart::start();
    fatal::guard_stack();
    // SAFETY: this runs once, before anything is allocated.
    unsafe { heap::start() };
    clock::start();

    let kernel = Kernel::with_config(Board, forth_config());
    kernel.add_words(&idle::WORDS);
    if let Err(error) = ticker::attach(&kernel) {
        fatal::halt(format_args!("no ticker: {error}"));
    }
    kernel.spawn_shell(serial::attach(&kernel));

    loop {
        match kernel.tick() {
            Next::Now => clock::keep_up(),
            Next::At(deadline) => idle::until(deadline, &kernel),
            Next::OnWake => idle::until(Instant::NEVER, &kernel),
        }
    }
}

/// A chip with a peripheral access crate has an `#[interrupt]` function for each of these.
#[exception]
unsafe fn DefaultHandler(number: i16) {
    match Interrupt::numbered(number) {
        Some(Interrupt::UartReceived) => uart::on_received(),
        Some(Interrupt::UartSent) => uart::on_sent(),
        Some(Interrupt::Timer0) => clock::on_alarm(),
        Some(Interrupt::Timer1) => ticker::on_tick(),
        None => fatal::halt(format_args!("fault: unexpected interrupt {number}")),
    }
}
