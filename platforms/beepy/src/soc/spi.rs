//! SPI1, sending only, as the panel needs it: mode 0, 2 MHz, least significant bit first, and a
//! chip select that is active high. DMA channel 0 feeds it.

use alloc::boxed::Box;
use core::time::Duration;

use d1_pac::Interrupt;
use embedded_hal_async::spi::{self, ErrorKind, ErrorType, Operation, SpiDevice};
use holdall_kernel::Kernel;
use holdall_kernel::time::TimedOut;
use holdall_riscv::wait::Signal;
use holdall_riscv::{clock, plic};
use scopeguard::{ScopeGuard, guard};

use super::ccu::{self, Block};
use super::gpio::{Bank, Function, Pin, Pull};
use super::{bus_address, cache, registers, source, store};

/// A plain output, because the controller gives no say over the select's timing.
const SELECT: Pin = Pin(Bank::D, 10);
const SELECT_LOW_TIME: Duration = Duration::from_micros(6);

const BYTE_TIME: Duration = Duration::from_micros(4);
const PATIENCE: Duration = Duration::from_millis(50);
const FIFO_SIZE: u8 = 64;
const CHANNEL: usize = 0;

static FINISHED: Signal = Signal::new();

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("SPI transfer timed out")]
    Timeout,
    /// No data line leads back.
    #[error("this SPI bus only sends")]
    CannotRead,
}

impl spi::Error for Error {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Other
    }
}

#[derive(Default)]
#[repr(C)]
struct Descriptor {
    config: u32,
    source: u32,
    destination: u32,
    length: u32,
    wait_cycles: u32,
    next: u32,
}

enum Feed {
    Dma {
        descriptor: Box<Descriptor>,
        kernel: Kernel,
    },
    Cpu,
}

pub(crate) struct Spi1(Feed);

impl Spi1 {
    pub(crate) fn init(kernel: Kernel) -> Self {
        connect();
        plic::attach(source(Interrupt::SPI1), || {
            store(registers().SPI_DBI.spi_ier(), 0);
            FINISHED.raise();
        });
        Self(Feed::Dma {
            descriptor: Box::default(),
            kernel,
        })
    }

    /// Takes the bus over after the kernel has stopped. Its futures finish in one poll, without
    /// DMA, interrupts or the heap.
    pub(crate) fn seize() -> Self {
        connect();
        Self(Feed::Cpu)
    }

    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        let limit = PATIENCE + BYTE_TIME * bytes.len() as u32;
        let abort = guard((), |()| reset());
        let sent = match &mut self.0 {
            Feed::Dma { descriptor, kernel } => {
                start_dma(descriptor, bytes);
                // DMA is done up to 64 bytes before the wire is, so only the controller can tell.
                registers()
                    .SPI_DBI
                    .spi_ier()
                    .write(|w| w.tc_int_en().set_bit());
                FINISHED
                    .until(kernel, limit, || is_complete().then_some(()))
                    .await
            }
            Feed::Cpu => send_by_cpu(bytes, limit),
        };
        sent.or(Err(Error::Timeout))?;
        registers()
            .DMAC
            .dmac_en(CHANNEL)
            .write(|w| w.dma_en().clear_bit());
        // Disarms the guard, as there is nothing left to stop.
        ScopeGuard::into_inner(abort);
        Ok(())
    }
}

impl ErrorType for Spi1 {
    type Error = Error;
}

impl SpiDevice for Spi1 {
    async fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Error> {
        SELECT.set(true);
        let _deselect = guard((), |()| {
            SELECT.set(false);
            clock::spin(SELECT_LOW_TIME);
        });
        for operation in operations {
            match operation {
                Operation::Write(bytes) => self.send(bytes).await?,
                Operation::DelayNs(nanos) => clock::spin(Duration::from_nanos((*nanos).into())),
                _ => return Err(Error::CannotRead),
            }
        }
        Ok(())
    }
}

/// Holds the select low, from the earliest moment: it has no pull resistor.
pub(crate) fn deselect() {
    SELECT.drive(false);
}

/// Lets a transfer in flight end, which leaves the panel with whole lines.
pub(crate) fn finish_transfer() {
    let state = registers().CCU.spi_bgr().read();
    if state.spi1_gating().bit() && state.spi1_rst().bit() {
        // Whatever comes next resets the controller, which ends a transfer that hangs.
        let _ = clock::spin_until(PATIENCE * 2, || !is_sending());
        clock::spin(SELECT_LOW_TIME);
    }
    deselect();
}

fn connect() {
    // 24 MHz / (11 + 1). The block has no divider of its own.
    registers().CCU.spi1_clk().write(|w| {
        w.clk_gating()
            .set_bit()
            .clk_src_sel()
            .hosc()
            .factor_m()
            .variant(11)
    });
    reset();
    deselect();
    Pin(Bank::D, 11).configure(Function::Spi, Pull::None);
    Pin(Bank::D, 12).configure(Function::Spi, Pull::None);
    clock::spin(SELECT_LOW_TIME);
}

/// Stops any transfer and sets the controller up afresh.
fn reset() {
    let (spi, dma) = (registers().SPI_DBI, registers().DMAC);
    dma.dmac_en(CHANNEL).write(|w| w.dma_en().clear_bit());
    ccu::restart(Block::Spi1);
    spi.spi_tcr().write(|w| {
        w.ss_owner()
            .set_bit()
            .dhb()
            .set_bit()
            .fbs()
            .set_bit()
            .sdm()
            .set_bit()
    });
    // Enabled only now that the mode is set, or the clock can glitch.
    spi.spi_gcr().write(|w| w.mode().set_bit().en().set_bit());
}

fn prepare(length: usize, use_dma: bool) {
    let spi = registers().SPI_DBI;
    store(spi.spi_isr(), u32::MAX);
    spi.spi_fcr()
        .write(|w| w.tf_rst().set_bit().rf_rst().set_bit());
    spi.spi_fcr().write(|w| {
        w.tf_trig_level()
            .variant(FIFO_SIZE / 2)
            .tf_drq_en()
            .bit(use_dma)
    });
    store(spi.spi_mbc(), length as u32);
    store(spi.spi_mtc(), length as u32);
    store(spi.spi_bcc(), length as u32);
}

fn start() {
    registers()
        .SPI_DBI
        .spi_tcr()
        .modify(|_, w| w.xch().set_bit());
}

fn is_sending() -> bool {
    registers().SPI_DBI.spi_tcr().read().xch().bit()
}

fn is_complete() -> bool {
    registers().SPI_DBI.spi_isr().read().tc().bit()
}

/// The engine only reads `descriptor` and `bytes`, and `send` stops it before either is released.
fn start_dma(descriptor: &mut Descriptor, bytes: &[u8]) {
    const FROM_DRAM: u32 = 1;
    const TO_SPI1: u32 = 23 << 16;
    const FIXED_DESTINATION: u32 = 1 << 24;
    const END_OF_CHAIN: u32 = 0xffff_f800;

    let dma = registers().DMAC;
    *descriptor = Descriptor {
        config: FROM_DRAM | TO_SPI1 | FIXED_DESTINATION,
        source: bus_address(bytes),
        destination: bus_address(registers().SPI_DBI.spi_txd().as_ptr()),
        length: bytes.len() as u32,
        wait_cycles: 0,
        next: END_OF_CHAIN,
    };
    cache::clean(bytes);
    cache::clean(descriptor);
    prepare(bytes.len(), true);
    dma.dmac_mode(CHANNEL).write(|w| w.dma_dst_mode().set_bit());
    store(dma.dmac_desc_addr(CHANNEL), bus_address(descriptor));
    dma.dmac_en(CHANNEL).write(|w| w.dma_en().set_bit());
    start();
}

fn send_by_cpu(bytes: &[u8], limit: Duration) -> Result<(), TimedOut> {
    let spi = registers().SPI_DBI;
    let mut unsent = bytes.iter();
    let mut refill = || {
        let room = FIFO_SIZE.saturating_sub(spi.spi_fsr().read().tf_cnt().bits());
        for &byte in unsent.by_ref().take(room.into()) {
            // SAFETY: the data register takes byte stores. A word store would queue four bytes.
            unsafe { spi.spi_txd().as_ptr().cast::<u8>().write_volatile(byte) }
        }
    };
    prepare(bytes.len(), false);
    refill();
    start();
    clock::spin_until(limit, || {
        refill();
        is_complete()
    })
}
