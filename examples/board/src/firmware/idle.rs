//! Sleeping while there is nothing to do.

use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use holdall_kernel::{Kernel, time::Instant};

use super::clock;

static SLEEPS: AtomicI32 = AtomicI32::new(0);

holdall_kernel::words! {
    pub(super) static WORDS: "board" {
        "board::sleeps" "( -- n )" "How many times the processor has gone to sleep." => |vm| vm.push(SLEEPS.load(Relaxed)),
    }
}

/// Sleeps until `deadline` or an interrupt.
pub(super) fn until(deadline: Instant, kernel: &Kernel) {
    // With interrupts masked, none can bring work between the check and the sleep. One that is
    // pending still ends `wfi`, and its handler runs once they are unmasked.
    critical_section::with(|_| {
        if !kernel.has_work() {
            clock::set_alarm(deadline);
            SLEEPS.fetch_add(1, Relaxed);
            cortex_m::asm::dsb();
            cortex_m::asm::wfi();
        }
    });
}
