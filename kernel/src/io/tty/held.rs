//! What background tasks print while the editor has the screen. They do not wait for it.

use alloc::{collections::VecDeque, format};

use super::Tty;
#[cfg(feature = "freeze")]
use super::records;

/// Of each kind, this much of the newest is kept.
const MOST_HELD: usize = 32 * 1024;

#[derive(Default)]
pub(super) struct Held {
    output: Tail,
    /// Apart, so that a task that prints without end cannot push them out.
    faults: Tail,
}

#[derive(Default)]
struct Tail {
    bytes: VecDeque<u8>,
    lost: usize,
}

impl Tail {
    fn is_unused(&self) -> bool {
        self.bytes.is_empty() && self.lost == 0
    }

    fn push(&mut self, new: &[u8]) {
        let bytes = &mut self.bytes;
        // With no memory to grow, it makes do with what it has.
        bytes
            .try_reserve(new.len().min(MOST_HELD - bytes.len()))
            .ok();
        let room = bytes.capacity().min(MOST_HELD);
        let excess = (bytes.len() + new.len()).saturating_sub(room);
        let old_excess = excess.min(bytes.len());
        bytes.drain(..old_excess);
        bytes.extend(&new[excess - old_excess..]);
        self.lost = self.lost.saturating_add(excess);
    }

    async fn show(mut self, tty: &Tty) {
        let mut text = &*self.bytes.make_contiguous();
        if self.lost > 0 {
            let broken = text.iter().take(256).position(|&byte| byte == b'\n');
            let broken = broken.map_or(0, |end| end + 1);
            text = &text[broken..];
            let lost = self.lost.saturating_add(broken);
            let notice = format!("({lost} earlier bytes from tasks were not kept)\n");
            tty.write(notice.as_bytes()).await;
        }
        tty.write(text).await;
        if !text.is_empty() {
            tty.restore_terminal().await;
            tty.start_fresh_row().await;
        }
    }
}

#[cfg(feature = "freeze")]
impl Held {
    /// The output, and the faults.
    pub(super) fn freeze(&mut self) -> [records::Held<'_>; 2] {
        [&mut self.output, &mut self.faults].map(|tail| records::Held {
            lost: tail.lost as u64,
            bytes: forth3::image::Bytes(tail.bytes.make_contiguous()),
        })
    }

    /// `None` if nothing was kept. Whatever takes the screen again starts holding again.
    pub(super) fn thaw(
        output: &records::Held,
        faults: &records::Held,
    ) -> Option<alloc::boxed::Box<Self>> {
        let [output, faults] = [output, faults].map(|record| {
            let mut tail = Tail {
                bytes: VecDeque::new(),
                lost: record.lost.try_into().unwrap_or(usize::MAX),
            };
            tail.push(record.bytes.0);
            tail
        });
        (!output.is_unused() || !faults.is_unused()).then(|| Self { output, faults }.into())
    }
}

impl Tty {
    /// Keeps background output off the screen, until [`Self::show_held_output`].
    #[cfg(any(feature = "apps", feature = "optimiser"))]
    pub(crate) fn hold_output(&self) {
        self.shared.held.borrow_mut().get_or_insert_default();
    }

    /// Whether anything is being kept.
    pub(crate) fn has_held_output(&self) -> bool {
        let held = self.shared.held.borrow();
        (held.as_ref()).is_some_and(|held| !held.output.is_unused() || !held.faults.is_unused())
    }

    /// Prints what has been kept, and lets background tasks print again.
    pub(crate) async fn show_held_output(&self) {
        let Some(held) = self.shared.held.take() else {
            return;
        };
        // Their newer output waits for this.
        let _turn = self.shared.writers[1].turn.lock().await;
        held.output.show(self).await;
        held.faults.show(self).await;
    }

    /// Keeps a background task's output, and says whether it had to be kept.
    pub(super) fn try_hold_output(&self, bytes: &[u8]) -> bool {
        // A clock in a corner, say. It would be stale, and would push out what matters.
        let is_passing = |(start, end)| bytes.starts_with(start) && bytes.ends_with(end);
        let passing: [(&[u8], &[u8]); 2] = [(b"\x1b7", b"\x1b8"), (b"\x1b[s", b"\x1b[u")];
        if is_passing((b"\x1b]", b"\x07")) {
            return false;
        }
        self.try_hold(|held| {
            if !passing.into_iter().any(is_passing) {
                held.output.push(bytes);
            }
        })
    }

    /// Keeps the report of a background task's fault, and says whether it had to be kept.
    pub(crate) fn try_hold_fault(&self, report: &str) -> bool {
        self.try_hold(|held| {
            held.faults.push(report.as_bytes());
            held.faults.push(b"\n");
        })
    }

    fn try_hold(&self, keep: impl FnOnce(&mut Held)) -> bool {
        if !self.is_background() || self.shared.held.borrow().is_none() {
            return false;
        }
        let had_output = self.has_held_output();
        self.shared.held.borrow_mut().as_deref_mut().map(keep);
        if self.has_held_output() != had_output {
            self.shared.redraw();
        }
        true
    }
}
