//! The virtio devices. Each is optional.

mod disk;
pub(crate) mod gpu;
mod keyboard;

use alloc::alloc::{alloc_zeroed, dealloc};
use alloc::format;
use alloc::rc::Rc;
use core::alloc::Layout;
use core::ptr::{self, NonNull};

use holdall_kernel::console::Screen;
use holdall_kernel::{Kernel, fs};
use holdall_riscv::plic::{self, Source};
use virtio_drivers::transport::mmio::MmioTransport;
use virtio_drivers::transport::{DeviceType, Transport};
use virtio_drivers::{BufferDirection, Hal, PAGE_SIZE, PhysAddr};

type Mmio = MmioTransport<'static>;

/// A place where the device tree says that a device may be.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) address: usize,
    pub(crate) size: usize,
    pub(crate) interrupt: Source,
}

impl Slot {
    fn open(self) -> Option<Mmio> {
        let registers = NonNull::new(ptr::with_exposed_provenance_mut(self.address))?;
        // SAFETY: the device tree gave the range, and `attach` opens each slot once.
        unsafe { Mmio::new(registers, self.size) }.ok()
    }

    /// Runs `handler` after each of the device's interrupts has been acknowledged.
    fn on_interrupt(self, handler: impl Fn() + Sync + 'static) {
        const CAUSES: usize = 0x60;
        const ACKNOWLEDGE: usize = 0x64;
        plic::attach(self.interrupt, move || {
            let register = |offset| ptr::with_exposed_provenance_mut::<u32>(self.address + offset);
            // SAFETY: these two registers are in the slot, and no driver touches them.
            unsafe { register(ACKNOWLEDGE).write_volatile(register(CAUSES).read_volatile()) };
            handler();
        });
    }
}

/// Starts the first disk, the first display and every keyboard.
pub(crate) fn attach(kernel: &Kernel, slots: &[Slot]) {
    let screen = || -> Rc<Screen> { kernel.service().unwrap_or_else(|| Screen::start(kernel)) };
    let (mut has_disk, mut has_display) = (false, false);
    // QEMU fills the slots in the order of the device tree.
    for (slot, transport) in slots.iter().filter_map(|&slot| Some((slot, slot.open()?))) {
        let kind = transport.device_type();
        let started = match kind {
            DeviceType::Block if !has_disk => {
                disk::Disk::new(kernel, slot, transport).map(|disk| {
                    has_disk = true;
                    fs::mount(kernel, fs::Fat::new(kernel, disk));
                })
            }
            DeviceType::GPU if !has_display => gpu::Display::new(transport).map(|display| {
                has_display = true;
                screen().attach_panel(display);
            }),
            DeviceType::Input => keyboard::Keyboard::new(kernel, slot, transport)
                .map(|keyboard| screen().attach_keyboard(keyboard)),
            _ => Ok(()),
        };
        if let Err(error) = started {
            kernel
                .serial()
                .log(&format!("virtio {kind:?} device: {error}"));
        }
    }
}

/// Devices see memory just as the hart does.
struct Direct;

fn pages(count: usize) -> Option<Layout> {
    Layout::from_size_align(count.max(1).checked_mul(PAGE_SIZE)?, PAGE_SIZE).ok()
}

// SAFETY: pages come zeroed and aligned from the heap, and an address is the same for a device.
unsafe impl Hal for Direct {
    fn dma_alloc(count: usize, _: BufferDirection) -> (PhysAddr, NonNull<u8>) {
        // SAFETY: the layout is at least a page long.
        let block = pages(count).and_then(|layout| NonNull::new(unsafe { alloc_zeroed(layout) }));
        // The drivers take address zero for failure.
        block.map_or((0, NonNull::dangling()), |block| {
            (block.as_ptr().expose_provenance() as PhysAddr, block)
        })
    }

    unsafe fn dma_dealloc(_: PhysAddr, block: NonNull<u8>, count: usize) -> i32 {
        if let Some(layout) = pages(count) {
            // SAFETY: the caller passes what `dma_alloc` returned for this count.
            unsafe { dealloc(block.as_ptr(), layout) }
        }
        0
    }

    unsafe fn mmio_phys_to_virt(address: PhysAddr, _: usize) -> NonNull<u8> {
        NonNull::new(ptr::with_exposed_provenance_mut(address as usize))
            .expect("no device is at address zero")
    }

    unsafe fn share(buffer: NonNull<[u8]>, _: BufferDirection) -> PhysAddr {
        buffer.as_ptr().expose_provenance() as PhysAddr
    }

    unsafe fn unshare(_: PhysAddr, _: NonNull<[u8]>, _: BufferDirection) {}
}
