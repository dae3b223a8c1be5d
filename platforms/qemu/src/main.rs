//! Holdall on `qemu-system-riscv64 -M virt -bios none`. Build it with `just qemu-image`.

#![cfg_attr(target_os = "none", no_std, no_main)]
#![cfg_attr(
    target_os = "none",
    expect(unsafe_code, reason = "drivers touch the hardware")
)]

cfg_if::cfg_if! {
    if #[cfg(target_os = "none")] {
        extern crate alloc;

        mod alarm;
        mod boot;
        mod device_tree;
        #[cfg(feature = "differential")]
        mod differential;
        mod drill;
        mod machine;
        mod program;
        mod uart;
        mod virtio;
        mod zone;
    } else {
        fn main() -> std::process::ExitCode {
            eprintln!("This is a bare-metal image. Start it with `just qemu`.");
            std::process::ExitCode::FAILURE
        }
    }
}
