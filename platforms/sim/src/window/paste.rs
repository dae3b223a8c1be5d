//! Pasting into the window. A thread reads the clipboard, as its owner may be slow to answer.

use std::{rc::Rc, thread};

use holdall_hosted::heap;
use holdall_kernel::{IrqQueue, console::Screen};

static REQUESTS: IrqQueue<(), 4> = IrqQueue::new();
/// `None` ends each paste. Bytes, as the threads must not trade heap objects.
static TEXT: IrqQueue<Option<u8>, 4096> = IrqQueue::new();

pub(super) fn request() {
    // A full queue means that the key is being held down.
    REQUESTS.push(()).ok();
}

/// Gives what is pasted to the console on show.
pub(super) async fn serve(screen: Rc<Screen>) {
    heap::uncounted(|| drop(thread::spawn(|| pollster::block_on(read_clipboard()))));
    loop {
        let mut text = Vec::new();
        while let Some(byte) = TEXT.recv().await {
            heap::uncounted(|| text.push(byte));
        }
        screen.paste(&text).await;
        heap::uncounted(|| drop(text));
    }
}

async fn read_clipboard() {
    loop {
        REQUESTS.recv().await;
        // With no text on the clipboard, there is nothing to paste.
        let text = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_text());
        for byte in text.unwrap_or_default().bytes() {
            TEXT.send(Some(byte)).await;
        }
        TEXT.send(None).await;
    }
}
