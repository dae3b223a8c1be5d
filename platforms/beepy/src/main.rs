//! Holdall on the Beepy, with a MangoPi MQ-Pro. Build it with `just beepy-image`.

#![cfg_attr(target_os = "none", no_std, no_main)]
#![cfg_attr(
    target_os = "none",
    expect(unsafe_code, reason = "drivers touch the hardware")
)]

cfg_if::cfg_if! {
    if #[cfg(target_os = "none")] {
        extern crate alloc;

        mod board;
        mod boot;
        mod halt;
        mod parts;
        mod soc;
        mod wiring;
    } else {
        fn main() -> std::process::ExitCode {
            eprintln!("This is a bare-metal image. Start it with `just beepy` or `just flash`.");
            std::process::ExitCode::FAILURE
        }
    }
}
