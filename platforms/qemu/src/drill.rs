//! Kernel failures on purpose, to check that they are reported, as with
//! `-append drill=panic`. No Forth program can cause one.

use core::arch::asm;
use core::hint::black_box;

use holdall_riscv::plic;
use holdall_riscv::serial::Uart;

use crate::uart::{self, Uart0};

pub(crate) fn run(command_line: &str) {
    for argument in command_line.split_whitespace() {
        match argument {
            "drill=panic" => panic!("this is a drill"),
            // SAFETY: the instruction traps, and the trap does not return.
            "drill=trap" => unsafe { asm!("unimp") },
            "drill=overflow" => descend(),
            "drill=trap-overflow" => {
                plic::attach(uart::INTERRUPT, descend);
                Uart0::new().interrupt_on(false, true);
            }
            _ => {}
        }
    }
}

fn descend() {
    let frame = [0u8; 1024];
    if black_box(true) {
        descend();
    }
    black_box(&frame);
}
