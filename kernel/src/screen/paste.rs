//! Pasting into the console on show.

use super::Screen;
use crate::io::tty::{PASTE_BEGINS, PASTE_ENDS};

/// How much is queued at a time.
const PIECE: usize = 256;

impl Screen {
    /// Pastes UTF-8 as text and not as commands: a tab completes nothing, and other control
    /// characters but line and page endings are left out. A shell stops at the first line that fails, and
    /// Ctrl-C drops what is left.
    pub async fn paste(&self, text: &[u8]) {
        let console = self.current();
        console.terminal.borrow_mut().grid.scroll_view(isize::MIN);
        self.touch();
        let breaks = console.breaks.get();
        console.send_whole(PASTE_BEGINS).await;
        for piece in text.chunks(PIECE) {
            console.device.room_for(PIECE).await;
            if console.breaks.get() != breaks {
                return;
            }
            let is_text = |byte: &u8| !byte.is_ascii_control() || b"\t\r\n\x0c".contains(byte);
            let piece = piece.iter().copied().filter(is_text);
            console.send(&heapless::Vec::<u8, PIECE>::from_iter(piece));
        }
        console.send_whole(PASTE_ENDS).await;
    }
}
