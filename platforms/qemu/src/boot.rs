//! From reset to the main loop.

use core::{ptr, slice};

use holdall_board::StandIn;
use holdall_kernel::Kernel;
use holdall_riscv::serial::Line;
use holdall_riscv::{heap, image_end};

use crate::alarm::Alarm;
use crate::device_tree::Description;
use crate::machine::{LAST_RITES, MACHINE};
use crate::uart::{self, Uart0};
use crate::zone::Zoned;
use crate::{drill, program, virtio};

// `riscv-rt` sends every hart but the first here. Its own version spins, on a core of the host.
core::arch::global_asm!(
    ".section .text.abort",
    ".balign 4",
    ".global abort",
    "abort: wfi",
    "j abort"
);

#[riscv_rt::entry]
fn main(_hart: usize, device_tree: usize) -> ! {
    // SAFETY: this is a `virt` machine just out of reset, which does misaligned accesses. Nothing
    // above the image is in use but the program, once the device tree has been read.
    let (description, source) = unsafe {
        holdall_riscv::init(MACHINE, LAST_RITES);
        let description = Description::read(device_tree);
        let end = description.memory_end;
        let kept = description.program.clone().unwrap_or(end..end);
        heap::claim(&mut [image_end()..kept.start, kept.end..end]);
        let source = description.program.as_ref().map(|place| {
            slice::from_raw_parts(ptr::with_exposed_provenance(place.start), place.len())
        });
        (description, source)
    };

    let (platform, command_line) = Zoned::split_from(description.command_line.as_deref());
    let kernel = Kernel::new(platform);
    kernel.attach_clock(Alarm {
        kernel: kernel.clone(),
        wakes: source.is_none(),
    });
    StandIn::attach(&kernel);
    #[cfg(feature = "differential")]
    kernel.add_words(&crate::differential::WORDS);
    let line = Line::new(Uart0::new(), uart::INTERRUPT);
    if source.is_none() {
        // That is the screen's shell, if there is a screen.
        kernel.boot_first_shell();
    }
    virtio::attach(&kernel, &description.virtio);
    if let Some(source) = source {
        program::start(&kernel, line, command_line.unwrap_or("program"), source);
    } else {
        line.serve(&kernel);
        drill::run(command_line.unwrap_or_default());
    }
    holdall_riscv::run(&kernel)
}
