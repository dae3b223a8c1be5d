//! Taking over a terminal, and giving it back.

use super::{Mode, Tty};

const ENTER_FULL_SCREEN: &[u8] = b"\x1b[?1049h\x1b[m\x1b[?25h\x1b[2J";
/// It clears first, for a terminal that has no second screen. The CR resets [`Tty::column`].
pub(super) const LEAVE_FULL_SCREEN: &[u8] = b"\x1b[2J\x1b[H\x1b[?25h\x1b[?1049l\r";

/// The terminal's second screen, and every key. The shell gets them back however the program ends.
pub(crate) struct FullScreen {
    pub(crate) tty: Tty,
    #[cfg(feature = "apps")]
    pub(crate) background_writes: u32,
}

impl FullScreen {
    pub(crate) async fn enter(tty: Tty) -> Self {
        tty.restore_terminal().await;
        tty.hold_output();
        tty.write(ENTER_FULL_SCREEN).await;
        Self {
            #[cfg(feature = "apps")]
            background_writes: tty.background_writes(),
            tty,
        }
    }

    /// For a terminal that has taken the place of the one that went.
    #[cfg(feature = "apps")]
    pub(crate) async fn enter_again(&self) {
        if self.tty.mode() == Mode::Terminal {
            self.tty
                .write(&[super::tty::REPORT_PASTES.as_bytes(), ENTER_FULL_SCREEN].concat())
                .await;
        }
    }

    /// Whether the screen has had to be drawn afresh since this was last asked.
    #[cfg(feature = "apps")]
    pub(crate) fn was_disturbed(&mut self) -> bool {
        let writes = self.tty.background_writes();
        core::mem::replace(&mut self.background_writes, writes) != writes
    }

    /// Like a drop, but waits for the terminal to have room, and shows what tasks have printed.
    pub(crate) async fn leave(self) {
        self.tty.flush().await;
        let tty = self.tty.clone();
        drop(self);
        tty.show_held_output().await;
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        if self.tty.mode() == Mode::Terminal {
            self.tty.try_write(LEAVE_FULL_SCREEN);
        }
    }
}
