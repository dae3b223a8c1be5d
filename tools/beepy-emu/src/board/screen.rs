//! The picture on the panel.

use std::io::{self, Write};

pub(super) type Line = [u8; Screen::WIDTH / 8];

/// What the panel shows: 400 by 240 pixels, each black or white.
#[derive(Clone, PartialEq, Eq)]
pub struct Screen {
    /// As the panel takes them: the lowest bit is leftmost, and 1 is white.
    pub(super) lines: Box<[Line; Self::HEIGHT]>,
}

impl Default for Screen {
    /// The noise that the panel's memory holds at power-on.
    fn default() -> Self {
        let mut lines = Box::new([[0; _]; _]);
        fastrand::Rng::with_seed(0).fill(lines.as_flattened_mut());
        Self { lines }
    }
}

impl Screen {
    /// Pixels across.
    pub const WIDTH: usize = 400;
    /// Pixels down.
    pub const HEIGHT: usize = 240;

    /// Whether the pixel `x` from the left and `y` from the top is black.
    ///
    /// # Panics
    ///
    /// If the pixel is off the screen.
    pub fn is_black(&self, x: usize, y: usize) -> bool {
        (self.lines[y][x / 8] >> (x % 8)) & 1 == 0
    }

    /// Writes the picture as a greyscale PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        let grey = |x, y| if self.is_black(x, y) { 0 } else { 0xFF };
        let rows = (0..Self::HEIGHT).flat_map(|y| (0..Self::WIDTH).map(move |x| grey(x, y)));
        let mut writer =
            png::Encoder::new(out, Self::WIDTH as u32, Self::HEIGHT as u32).write_header()?;
        writer.write_image_data(&rows.collect::<Vec<u8>>())?;
        Ok(writer.finish()?)
    }
}
