//! The drivers that join the UART to a console.

use holdall_kernel::{
    Kernel,
    time::Duration,
    tty::{self, BREAK, Mode, Size, Tty, TtyDevice},
};

use super::uart;

/// How long input waits for room in the console. A Ctrl-C may be behind it.
const PATIENCE: Duration = Duration::from_secs(2);
/// A paste is over after a pause as long as this.
const PAUSE: Duration = Duration::from_millis(250);

/// Starts the drivers, and gives the console for a shell.
pub(super) fn attach(kernel: &Kernel) -> Tty {
    let (console, device) = tty::pair(Mode::Terminal, Size::default());
    kernel.spawn("serial out", transmit(device.clone()));
    kernel.spawn(
        "serial in",
        receive(kernel.clone(), device, console.clone()),
    );
    let flushed = console.clone();
    kernel.on_shutdown(async move { flushed.flush().await });
    console
}

async fn transmit(device: TtyDevice) {
    let mut byte = [0];
    while device.output().read(&mut byte).await > 0 {
        if byte == *b"\n" {
            uart::write(b'\r').await;
        }
        uart::write(byte[0]).await;
    }
}

async fn receive(kernel: Kernel, device: TtyDevice, console: Tty) {
    loop {
        let byte = [uart::read().await];
        if uart::take_overrun() || kernel.timeout(PATIENCE, device.feed(&byte)).await.is_err() {
            drop_paste(&kernel, &device, byte[0]).await;
            console.try_write(b"\n(some input was lost)\n");
        }
    }
}

/// A paste with a gap in it would be another program, so all the rest goes, up to any Ctrl-C.
async fn drop_paste(kernel: &Kernel, device: &TtyDevice, mut byte: u8) {
    while byte != BREAK {
        match kernel.timeout(PAUSE, uart::read()).await {
            Ok(next) => byte = next,
            Err(_) => return,
        }
    }
    // The console takes this even when it is full.
    device.try_feed(&[BREAK]).ok();
}
