//! The small services on ports 0 to 3.

use alloc::rc::Rc;

use holdall_wire::{Port, frame::MAX_PAYLOAD, message::Reader, trace::Request};

use super::{Host, Loss, Serial, ports::OpenPort};
use crate::rt::{Duration, Kernel};

const INBOX: usize = 8192;
const PULSE: Duration = Duration::from_secs(1);

pub(super) fn start(kernel: &Kernel, serial: &Rc<Serial>) {
    kernel.spawn("loopback", loop_back(serial.open(Port::LOOPBACK, INBOX)));
    let hello = serial.open(Port::HELLO, 0);
    kernel.spawn("hello", pulse(kernel.clone(), Rc::clone(serial), hello));
    let keys = serial.open(Port::KEYBOARD, INBOX);
    let typist = type_keys(kernel.clone(), Rc::clone(serial), keys);
    kernel.spawn("serial keyboard", typist);
    let trace = Rc::new(serial.open(Port::TRACE, INBOX));
    let levels = set_levels(kernel.clone(), Rc::clone(serial), Rc::clone(&trace));
    kernel.spawn("trace level", levels);
    kernel.spawn("trace", send_traces(Rc::clone(serial), trace));
}

async fn loop_back(port: OpenPort) {
    let mut buffer = [0; MAX_PAYLOAD];
    loop {
        let count = port.inbox().read(&mut buffer).await;
        port.write(&buffer[..count]).await;
    }
}

#[cfg_attr(not(feature = "screen"), expect(unused_variables))]
async fn type_keys(kernel: Kernel, serial: Rc<Serial>, port: OpenPort) {
    let mut buffer = [0; MAX_PAYLOAD];
    loop {
        let count = port.inbox().read(&mut buffer).await;
        let mut keys = buffer[..count].to_vec();
        keys.retain(u8::is_ascii);
        let keyboard = Some(Port::KEYBOARD);
        serial
            .drops
            .count(Loss::Damaged, keyboard, count - keys.len());
        #[cfg(feature = "screen")]
        if let Some(screen) = kernel.service::<crate::screen::Screen>() {
            screen.type_bytes(&keys).await;
            continue;
        }
        serial.drops.count(Loss::Unopened, keyboard, keys.len());
    }
}

/// All that happens once a second. With no host to hear it, no timer runs.
async fn pulse(kernel: Kernel, serial: Rc<Serial>, hello: OpenPort) {
    let is_framed = || serial.host.get() == Host::Framed;
    loop {
        serial.until(is_framed).await;
        if serial.ports.is_drained(Port::HELLO) {
            hello.try_write(b"hello\r\n");
        }
        serial.tracer.heartbeat();
        serial.drops.report();
        // A new host should not have to wait out the old one's second.
        let _ = kernel.timeout(PULSE, serial.until(|| !is_framed())).await;
    }
}

async fn set_levels(kernel: Kernel, serial: Rc<Serial>, port: Rc<OpenPort>) {
    let mut requests = Reader::default();
    let mut buffer = [0; MAX_PAYLOAD];
    loop {
        let count = port.inbox().read(&mut buffer).await;
        for request in requests.feed(&buffer[..count]) {
            match request {
                Ok(Request::SetMaxLevel(level)) => {
                    let changed = serial.tracer.set_level(level);
                    serial.tracer.heartbeat();
                    if changed {
                        let version = env!("CARGO_PKG_VERSION");
                        tracing::info!(heap_used = kernel.heap().used, "tracing Holdall {version}");
                    }
                }
                Ok(_) => {}
                Err(bad) => serial
                    .drops
                    .count(Loss::Damaged, Some(Port::TRACE), bad.bytes),
            }
        }
    }
}

async fn send_traces(serial: Rc<Serial>, port: Rc<OpenPort>) {
    let mut buffer = [0; MAX_PAYLOAD];
    loop {
        serial.tracer.readable().await;
        port.room_for(buffer.len()).await;
        let count = serial.tracer.take(&mut buffer);
        port.try_write(&buffer[..count]);
    }
}
