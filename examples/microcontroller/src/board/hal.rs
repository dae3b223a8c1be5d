//! The chip's few functions, behind the usual traits.

use core::{convert::Infallible, fmt, panic::PanicInfo};

use embedded_alloc::LlffHeap;
use embedded_storage::nor_flash::{self, NorFlash, ReadNorFlash};

use super::chip;

/// The rest of the 48 KiB is the stack.
pub(crate) const HEAP_SIZE: usize = (44 << 10) - 256;

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

pub(crate) fn start() {
    // SAFETY: this runs once, before anything is allocated.
    unsafe {
        embedded_alloc::init!(HEAP, HEAP_SIZE);
    }
    chip::start_uart();
}

pub(crate) fn heap_free() -> u32 {
    HEAP.free() as u32
}

/// Sends text, with a CR before each LF.
pub(crate) fn send(text: &[u8]) {
    for &byte in text {
        if byte == b'\n' {
            chip::write(b'\r');
        }
        chip::write(byte);
    }
}

pub(crate) fn print(text: fmt::Arguments<'_>) {
    fmt::write(&mut Uart, text).ok();
}

/// Printing the message would keep every one that `core` has, and take 3 KB of flash.
#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    send(b"\npanic\n");
    loop {
        core::hint::spin_loop();
    }
}

/// It is polled, where a HAL's would wait for an interrupt.
pub(crate) struct Uart;

impl fmt::Write for Uart {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        send(text.as_bytes());
        Ok(())
    }
}

impl embedded_io_async::ErrorType for Uart {
    type Error = Infallible;
}

impl embedded_io_async::Read for Uart {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        loop {
            let arrived = buffer.iter_mut().zip(core::iter::from_fn(chip::try_read));
            match arrived.map(|(place, byte)| *place = byte).count() {
                0 if !buffer.is_empty() => embassy_futures::yield_now().await,
                len => return Ok(len),
            }
        }
    }
}

impl embedded_io_async::Write for Uart {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        bytes.iter().copied().for_each(chip::write);
        Ok(bytes.len())
    }

    async fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Its offsets are addresses, and it takes only those of [`chip::SAVED`].
pub(crate) struct Flash;

fn check(address: u32, len: usize) -> Result<(), nor_flash::NorFlashErrorKind> {
    let is_inside = chip::SAVED.contains(&address) && len as u32 <= chip::SAVED.end - address;
    let is_allowed = is_inside && (address | len as u32).is_multiple_of(4);
    is_allowed
        .then_some(())
        .ok_or(nor_flash::NorFlashErrorKind::OutOfBounds)
}

impl nor_flash::ErrorType for Flash {
    type Error = nor_flash::NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check(address, bytes.len())?;
        for (word, address) in bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip((address..).step_by(4))
        {
            // SAFETY: the address is in the flash, which is mapped for reading.
            *word = unsafe { (address as *const u32).read_volatile() }.to_le_bytes();
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        chip::SAVED.end as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = chip::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check(from, to.wrapping_sub(from) as usize)?;
        // SAFETY: the addresses are in the part of the flash that holds no firmware.
        (from..to)
            .step_by(Self::ERASE_SIZE)
            .for_each(|block| unsafe {
                chip::erase((block - block % Self::ERASE_SIZE as u32) as _)
            });
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check(address, bytes.len())?;
        for (&word, address) in bytes.as_chunks().0.iter().zip((address..).step_by(4)) {
            // SAFETY: as above.
            unsafe { chip::program(address as _, u32::from_le_bytes(word)) };
        }
        Ok(())
    }
}
