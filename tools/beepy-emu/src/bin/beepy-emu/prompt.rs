//! Follows the serial shell's prompt, as silence alone does not tell a slow line from a finished one.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// The image may have no shell.
    #[default]
    NeverSeen,
    Shown,
    Awaited,
    /// The line carries frames, and no prompts.
    Framed,
}

#[derive(Default)]
pub(crate) struct Prompt {
    state: State,
    last: u8,
}

impl Prompt {
    pub(crate) fn follow(&mut self, output: &[u8]) {
        for &byte in output {
            self.state = match (self.state, self.last, byte) {
                (State::Framed, ..) | (.., 0) => State::Framed,
                (_, b'>' | b'|', b' ') => State::Shown,
                (State::Shown, _, b'\n') => State::Awaited,
                (state, ..) => state,
            };
            self.last = byte;
        }
    }

    /// Whether a line has been entered, and no prompt has followed it.
    pub(crate) fn is_awaited(&self) -> bool {
        self.state == State::Awaited
    }
}
