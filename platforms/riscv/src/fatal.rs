//! The end of a kernel that has panicked or trapped. Nothing here allocates.

use core::cell::Cell;
use core::fmt::{self, Write};
use core::panic::PanicInfo;

use critical_section::Mutex;
use holdall_kernel::console::{Frame, FrameWriter};

/// What a board does when the kernel fails. The steps run in this order with interrupts masked,
/// and one that fails in its turn is abandoned for the next.
#[derive(Clone, Copy, Debug)]
pub struct LastRites {
    /// Stops transfers in flight, and prints the report on the serial line by polling.
    pub print: fn(&str),
    /// Shows a picture of the report on the screen, by polling.
    pub show: fn(&Frame),
    /// Ends the machine, or keeps it safe for ever.
    pub halt: fn() -> !,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Print,
    Show,
    Halt,
}

/// Left in `mscratch`, so that an emulator or a debugger can tell a failure from a power-off.
const EPITAPH: usize = 0xDEAD;

static RITES: Mutex<Cell<Option<LastRites>>> = Mutex::new(Cell::new(None));
static NEXT: Mutex<Cell<Step>> = Mutex::new(Cell::new(Step::Print));

pub(crate) fn install(rites: LastRites) {
    critical_section::with(|cs| RITES.borrow(cs).set(Some(rites)));
}

/// A report, cut short where it would no longer fit a screen.
struct Report(heapless::String<800>);

impl Write for Report {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars()
            .try_for_each(|c| self.0.push(c))
            .or(Err(fmt::Error))
    }
}

pub(crate) fn stop(cause: fmt::Arguments<'_>) -> ! {
    critical_section::with(|cs| {
        let Some(rites) = RITES.borrow(cs).get() else {
            loop {
                riscv::asm::wfi();
            }
        };
        let next = NEXT.borrow(cs);
        let mut report = Report(heapless::String::new());
        if next.get() == Step::Print {
            next.set(Step::Show);
            // The start of a report that is too long is still worth having.
            let _ = report.write_fmt(cause);
            (rites.print)(&report.0);
        } else {
            let _ = report.write_str("kernel failure, and another while reporting it");
        }
        if next.replace(Step::Halt) == Step::Show {
            let mut frame = Frame::new();
            let _ = FrameWriter::new(&mut frame).write_str(&report.0);
            (rites.show)(&frame);
        }
        // SAFETY: only the trap entry uses this register, and no trap is returned from now.
        unsafe { riscv::register::mscratch::write(EPITAPH) };
        (rites.halt)()
    })
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    let message = info.message();
    match info.location() {
        Some(place) => stop(format_args!("kernel panic at {place}\n{message}")),
        None => stop(format_args!("kernel panic\n{message}")),
    }
}
