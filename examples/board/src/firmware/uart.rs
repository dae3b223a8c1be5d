//! The UART, whose interrupts move bytes between it and two queues.

use holdall_kernel::IrqQueue;

use super::chip::{
    HERTZ, Interrupt, UART_BAUD_DIVIDER, UART_CONTROL, UART_DATA, UART_INTERRUPT_CLEAR, UART_STATE,
};

const BAUD: u32 = 115_200;

// The bits of the state.
const TX_FULL: u32 = 1 << 0;
const RX_FULL: u32 = 1 << 1;
const RX_OVERRUN: u32 = 1 << 3;
// Those of the interrupts.
const TX_INTERRUPT: u32 = 1 << 0;
const RX_INTERRUPT: u32 = 1 << 1;
const ENABLE_BOTH_WITH_INTERRUPTS: u32 = 0b1111;

/// 22 ms of input, for while a task has the processor.
static RECEIVED: IrqQueue<u8, 256> = IrqQueue::new();
static TO_SEND: IrqQueue<u8, 64> = IrqQueue::new();

pub(super) fn start() {
    UART_BAUD_DIVIDER.write(HERTZ / BAUD);
    UART_CONTROL.write(ENABLE_BOTH_WITH_INTERRUPTS);
    Interrupt::UartReceived.enable();
    Interrupt::UartSent.enable();
}

/// Waits for a byte. Cancelling this loses nothing.
pub(super) async fn read() -> u8 {
    let byte = RECEIVED.recv().await;
    // The handler may have left one in the UART, for lack of room.
    Interrupt::UartReceived.raise();
    byte
}

/// Whether a byte has been lost since the last call, because the UART was still holding one.
pub(super) fn take_overrun() -> bool {
    let overrun = UART_STATE.read() & RX_OVERRUN;
    UART_STATE.write(overrun);
    overrun != 0
}

pub(super) async fn write(byte: u8) {
    TO_SEND.send(byte).await;
    // An idle UART does not ask for more.
    Interrupt::UartSent.raise();
}

pub(super) fn on_received() {
    UART_INTERRUPT_CLEAR.write(RX_INTERRUPT);
    while UART_STATE.read() & RX_FULL != 0 && !RECEIVED.is_full() {
        RECEIVED.push(UART_DATA.read() as u8).ok();
    }
}

pub(super) fn on_sent() {
    UART_INTERRUPT_CLEAR.write(TX_INTERRUPT);
    while UART_STATE.read() & TX_FULL == 0
        && let Some(byte) = TO_SEND.pop()
    {
        UART_DATA.write(byte.into());
    }
}

/// Waits until the UART has taken all that is queued.
pub(super) fn finish() {
    while !TO_SEND.is_empty() || UART_STATE.read() & TX_FULL != 0 {}
}

/// Sends a byte without the queue or interrupts, for when the kernel has stopped.
pub(super) fn write_now(byte: u8) {
    while UART_STATE.read() & TX_FULL != 0 {}
    UART_DATA.write(byte.into());
}
