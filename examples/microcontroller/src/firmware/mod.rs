//! The heap, the VM and its loop.

#![expect(
    unsafe_code,
    reason = "firmware sets up its heap and touches registers"
)]

extern crate alloc;

#[cfg_attr(target_arch = "arm", path = "mps2.rs")]
#[cfg_attr(target_arch = "riscv32", path = "virt.rs")]
mod board;
mod serial;

use core::{
    panic::PanicInfo,
    pin::pin,
    task::{Context, Waker},
};

use embedded_alloc::LlffHeap;
use forth3::{Config, Error, Forth, Fuel, Report, Stop, ThrowCode};
use serial::Serial;

/// The rest of the 48 KiB is the stack.
const HEAP_SIZE: usize = 43 << 10;
/// Kept out of the VM's reach, for error reports and the gaps between blocks.
const HEAP_RESERVE: usize = 3 << 10;
/// The work between two looks at the serial port.
const SLICE: Fuel = Fuel(200);

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

#[board::entry]
fn main() -> ! {
    // SAFETY: this runs once, before anything is allocated.
    unsafe {
        embedded_alloc::init!(HEAP, HEAP_SIZE);
    }
    board::start_uart();
    let mut serial = Serial::default();
    loop {
        let Ok(mut forth) = new_vm() else {
            panic!("the heap is too small for the built-in words");
        };
        serial::print(format_args!("forth3, {} bytes free\n", HEAP.free()));
        while run_line(&mut forth, &mut serial) == Next::Line {}
    }
}

fn new_vm() -> Result<Forth<()>, Error> {
    // No optional word set is named, so none is linked.
    let mut config = Config::new(&[]);
    config.memory = HEAP_SIZE - HEAP_RESERVE;
    (config.data_stack, config.return_stack) = (128, 64);
    config.reserved_definitions = 50;
    config.output_buffer = 32;
    config.keep_source = false;

    let mut forth = Forth::new((), config)?;
    forth.register("heap-free", || HEAP.free() as u32)?;
    Ok(forth)
}

#[derive(PartialEq)]
enum Next {
    Line,
    Restart,
}

fn run_line(forth: &mut Forth<()>, serial: &mut Serial) -> Next {
    serial::write(if forth.is_defining() { b"| " } else { b"> " });
    let result = match serial.edit_line().and_then(|line| forth.begin_line(line)) {
        Ok(()) => drive(forth, serial),
        Err(error) => Err(forth.interrupt(error)),
    };
    match &result {
        Ok(Next::Line) if !forth.is_defining() => serial::write(b"ok.\n"),
        Ok(_) => {}
        Err(report) => serial::print(format_args!("{}\n", report.compact())),
    }
    result.unwrap_or(Next::Line)
}

fn drive(forth: &mut Forth<()>, serial: &mut Serial) -> Result<Next, Report> {
    let mut fuel = SLICE;
    loop {
        let stop = forth.run(&mut fuel);
        serial::write(forth.output().as_bytes());
        forth.output().clear();
        match stop {
            Stop::Finished => return Ok(Next::Line),
            Stop::Bye => return Ok(Next::Restart),
            Stop::Threw(report) => return Err(report),
            Stop::OutOfFuel => fuel = SLICE,
            Stop::OutputFull => {}
            Stop::Terminal(request) => {
                // The serial port blocks, so the first poll finishes.
                let serving = pin!(forth.serve_terminal(request, serial));
                let _ = serving.poll(&mut Context::from_waker(Waker::noop()));
            }
            _ => forth.resume(Err(ThrowCode::UNSUPPORTED.into())),
        }
        if serial.is_interrupted() {
            return Err(forth.interrupt(ThrowCode::INTERRUPTED));
        }
    }
}

/// Printing the message would keep every one that `core` has, and take 3 KB of flash.
#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    serial::print(format_args!("\npanic\n"));
    loop {
        core::hint::spin_loop();
    }
}
