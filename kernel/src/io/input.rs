//! Reading whole keys from a byte stream.

use super::{Decoder, Input, KeyEvent, Size, Tty, ansi::ASK_SIZE};
use crate::rt::{Duration, Kernel, yield_now};

/// How many milliseconds the rest of an escape sequence may lag behind its start.
const SEQUENCE_PATIENCE_MS: u64 = 50;
/// How many pasted keys are read before other tasks get a turn.
const KEYS_PER_TURN: u16 = 64;

/// The keys from a terminal, and what it has said of its size.
#[derive(Default)]
pub(crate) struct KeyReader {
    decoder: Decoder,
    reported_size: Option<Size>,
    keys_this_turn: u16,
}

impl KeyReader {
    /// The size that the device knows, or else the one that the terminal last reported.
    pub(crate) fn size(&self, tty: &Tty) -> Size {
        let reported = self.reported_size.filter(|_| !knows_size(tty));
        reported.unwrap_or(tty.size())
    }

    /// Asks the terminal for its size, if the device does not know it. Input that is waiting may
    /// be from a pipe, which would not answer.
    pub(crate) async fn ask_size(&self, tty: &Tty) {
        if !knows_size(tty) && tty.peek().is_none() {
            tty.write(ASK_SIZE.as_bytes()).await;
        }
    }

    /// Waits for a key. `None` is the end of input.
    pub(crate) async fn read_key(&mut self, kernel: &Kernel, tty: &Tty) -> Option<KeyEvent> {
        loop {
            if let Input::Key(event) = self.read(kernel, tty).await? {
                return Some(event);
            }
        }
    }

    /// Like [`Self::read_key`], for a reader that acts on a new size.
    pub(crate) async fn read(&mut self, kernel: &Kernel, tty: &Tty) -> Option<Input> {
        self.keys_this_turn = tty.peek().map_or(0, |_| self.keys_this_turn + 1);
        if self.keys_this_turn == KEYS_PER_TURN {
            self.keys_this_turn = 0;
            yield_now().await;
        }
        let input = loop {
            let input = if self.decoder.is_midway() && !self.is_continued(kernel, tty).await {
                self.decoder.finish()
            } else {
                let byte = tty.read_byte().await?;
                let input = self.decoder.push(byte);
                if byte == b'\r' && tty.peek() == Some(b'\n') {
                    // The other half of this Enter must not be left for the next reader.
                    tty.try_read_byte().and_then(|byte| self.decoder.push(byte));
                }
                input
            };
            if let Some(input) = input {
                break input;
            }
        };
        if let Input::Size(size) = input {
            self.reported_size = Some(size);
        }
        Some(input)
    }

    /// This sleeps rather than reads, because a blocked reader counts as having dealt with its input.
    async fn is_continued(&self, kernel: &Kernel, tty: &Tty) -> bool {
        for _ in 0..SEQUENCE_PATIENCE_MS {
            if let Some(byte) = tty.peek() {
                return self.decoder.continues_with(byte);
            }
            kernel.sleep(Duration::from_millis(1)).await;
        }
        false
    }
}

/// A serial line cannot tell, and so has the default size.
fn knows_size(tty: &Tty) -> bool {
    tty.size() != Size::default()
}
