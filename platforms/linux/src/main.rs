//! Holdall full-screen on a Linux console, such as that of a Beepy with a Raspberry Pi Zero.

cfg_if::cfg_if! {
    if #[cfg(target_os = "linux")] {
        mod beepy;
        mod cli;
        mod console;
        mod cure;
        mod ioctl;
        mod keyboard;
        mod start;

        fn main() -> std::process::ExitCode {
            holdall_hosted::finish(start::run())
        }
    } else {
        fn main() -> std::process::ExitCode {
            eprintln!("This runs only on Linux. Elsewhere, use the simulator.");
            std::process::ExitCode::FAILURE
        }
    }
}
