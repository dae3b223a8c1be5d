//! The picture on the panel, and which of its lines have changed.

/// One line of pixels, in the Sharp panel's own format: bit 0 of the first byte is the leftmost
/// pixel, and a set bit is white.
pub type Line = [u8; Frame::WIDTH / 8];

pub(super) const WHITE_LINE: Line = [0xff; _];

/// A screenful of black and white pixels.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    lines: [Line; Frame::HEIGHT],
}

impl Frame {
    /// The width in pixels.
    pub const WIDTH: usize = 400;
    /// The height in pixels.
    pub const HEIGHT: usize = 240;

    /// A white frame.
    pub const fn new() -> Self {
        Self {
            lines: [WHITE_LINE; _],
        }
    }

    /// The lines from top to bottom.
    pub fn lines(&self) -> &[Line; Frame::HEIGHT] {
        &self.lines
    }

    /// Whether a pixel is black. Everything outside the frame is white.
    pub fn is_black(&self, x: usize, y: usize) -> bool {
        let byte = self.lines.get(y).and_then(|line| line.get(x / 8));
        byte.is_some_and(|byte| byte & (1 << (x % 8)) == 0)
    }

    pub(super) fn lines_mut(&mut self) -> &mut [Line; Frame::HEIGHT] {
        &mut self.lines
    }

    /// Becomes a copy of `newer`, and returns the lines that this changed.
    pub fn update(&mut self, newer: &Frame) -> Lines {
        let mut changed = Lines::NONE;
        for (y, (old, new)) in self.lines.iter_mut().zip(&newer.lines).enumerate() {
            if old != new {
                *old = *new;
                changed.0[y] = true;
            }
        }
        changed
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new()
    }
}

impl core::fmt::Debug for Frame {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Frame").finish_non_exhaustive()
    }
}

/// A set of a frame's lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lines([bool; Frame::HEIGHT]);

impl Lines {
    /// Every line.
    pub const ALL: Self = Self([true; _]);
    /// No line.
    pub const NONE: Self = Self([false; _]);

    /// The lines' numbers in rising order, counting from 0 at the top.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (0..Frame::HEIGHT).filter(|&y| self.0[y])
    }

    /// Whether the set has no lines.
    pub fn is_empty(&self) -> bool {
        *self == Self::NONE
    }
}
