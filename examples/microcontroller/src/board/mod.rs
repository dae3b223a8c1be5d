//! What a HAL would give: a heap, a serial port and some flash, on each of three boards.

#![cfg_attr(
    target_os = "none",
    expect(unsafe_code, reason = "it touches registers")
)]

cfg_select! {
    not(target_os = "none") => {
        pub(crate) fn main() -> std::process::ExitCode {
            eprintln!("This is firmware. Start it with `just microcontroller`.");
            std::process::ExitCode::FAILURE
        }
    }
    _ => {
        #[cfg_attr(target_arch = "riscv32", path = "virt.rs")]
        #[cfg_attr(all(target_arch = "arm", target_has_atomic = "ptr"), path = "mps2.rs")]
        #[cfg_attr(all(target_arch = "arm", not(target_has_atomic = "ptr")), path = "microbit.rs")]
        mod chip;
        mod hal;

        #[allow(unused_imports, reason = "each firmware uses some")]
        pub(crate) use chip::{SAVED, entry, try_read};
        pub(crate) use hal::*;
    }
}
