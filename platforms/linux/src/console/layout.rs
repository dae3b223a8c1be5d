//! Where the picture's pixels go in a framebuffer: in the middle, as large as a whole factor allows.

use holdall_kernel::console::Frame;

use crate::ioctl::VariableInfo;

const WHITE: u8 = 0xff;

pub(super) struct Layout {
    line_length: usize,
    /// The first line on show, and how many are.
    first_line: usize,
    height: usize,
    left: usize,
    top: usize,
    scale: usize,
    black: Vec<u8>,
}

impl Layout {
    pub(super) fn new(mode: &VariableInfo, line_length: u32) -> Result<Self, String> {
        let (width, height) = (mode.width as usize, mode.height as usize);
        let scale = (width / Frame::WIDTH).min(height / Frame::HEIGHT);
        if scale == 0 {
            return Err(format!(
                "it has {width}x{height} pixels, and Holdall needs 400x240. Name another with --framebuffer"
            ));
        }
        let depth = mode.bits_per_pixel;
        if ![16, 24, 32].contains(&depth) {
            return Err(format!(
                "it has {depth} bits to a pixel, and Holdall needs 16, 24 or 32. Try: fbset -depth 32"
            ));
        }
        let opaque = ((1u64 << mode.opacity.length) - 1) << mode.opacity.offset;
        Ok(Self {
            line_length: line_length as usize,
            first_line: mode.y_offset as usize,
            height,
            left: mode.x_offset as usize + (width - scale * Frame::WIDTH) / 2,
            top: (height - scale * Frame::HEIGHT) / 2,
            scale,
            black: opaque.to_le_bytes()[..depth as usize / 8].into(),
        })
    }

    fn place_of_line(&self, line: usize) -> u64 {
        ((self.first_line + line) * self.line_length) as u64
    }

    /// Where the frame's line `y` begins.
    pub(super) fn place_of(&self, y: usize) -> u64 {
        self.place_of_line(self.top + y * self.scale)
    }

    /// The places of pairs of lines that cover all that is above and below the picture, and its edges.
    pub(super) fn border_pairs(&self) -> impl Iterator<Item = u64> {
        let below = self.top + self.scale * Frame::HEIGHT - 1..self.height - 1;
        let lines = (0..self.top).chain(below);
        lines.map(|line| self.place_of_line(line))
    }

    pub(super) fn blank_line(&self) -> Vec<u8> {
        let mut line = self.black.repeat(self.line_length / self.black.len());
        line.resize(self.line_length, 0);
        line
    }

    /// Adds the whole lines that show the frame's line `y`.
    pub(super) fn paint(&self, frame: &Frame, y: usize, bytes: &mut Vec<u8>) {
        let mut line = self.blank_line();
        let picture = line.get_mut(self.left * self.black.len()..);
        let pixels = picture.unwrap_or_default();
        let pixels = pixels.chunks_exact_mut(self.scale * self.black.len());
        for (x, pixel) in (0..Frame::WIDTH).zip(pixels) {
            if !frame.is_black(x, y) {
                pixel.fill(WHITE);
            }
        }
        (0..self.scale).for_each(|_| bytes.extend(&line));
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use holdall_kernel::console::FrameWriter;

    use super::*;

    fn mode(width: u32, height: u32, bits_per_pixel: u32) -> VariableInfo {
        let mut mode = VariableInfo::default();
        (mode.width, mode.height, mode.bits_per_pixel) = (width, height, bits_per_pixel);
        mode
    }

    #[test]
    fn the_picture_is_whole_and_in_the_middle_at_every_depth() {
        let mut frame = Frame::new();
        write!(FrameWriter::new(&mut frame), "{}", "#@".repeat(999)).unwrap();
        for (width, height, depth, scale) in [(400, 240, 4, 1), (640, 480, 2, 1), (1366, 768, 3, 3)]
        {
            let (length, first) = (width * depth + 8, 5);
            let mut mode = mode(width as u32, height as u32, 8 * depth as u32);
            mode.y_offset = first as u32;
            let layout = Layout::new(&mode, length as u32).unwrap();
            let mut memory = vec![0x55; (first + height) * length];
            let mut write = |place: u64, bytes: &[u8]| {
                memory[place as usize..][..bytes.len()].copy_from_slice(bytes);
            };
            (layout.border_pairs()).for_each(|place| write(place, &layout.blank_line().repeat(2)));
            for y in 0..Frame::HEIGHT {
                let mut bytes = Vec::new();
                layout.paint(&frame, y, &mut bytes);
                write(layout.place_of(y), &bytes);
            }
            let (left, top) = ((width - 400 * scale) / 2, (height - 240 * scale) / 2);
            for (y, line) in memory.chunks(length).skip(first).enumerate() {
                for (x, pixel) in line.chunks(depth).take(width).enumerate() {
                    let (x, y) = (x.wrapping_sub(left) / scale, y.wrapping_sub(top) / scale);
                    let is_white = x < 400 && y < 240 && !frame.is_black(x, y);
                    assert_eq!(pixel, &[if is_white { 0xff } else { 0 }; 4][..depth]);
                }
            }
        }
    }

    #[test]
    fn black_is_opaque_where_pixels_may_not_be() {
        let mut mode = mode(400, 240, 32);
        (mode.opacity.offset, mode.opacity.length) = (24, 8);
        let line = Layout::new(&mode, 1600).unwrap().blank_line();
        assert_eq!(line, [0, 0, 0, 0xff].repeat(400));
    }

    #[test]
    fn a_screen_that_will_not_do_is_described() {
        let refusal = |mode| Layout::new(&mode, 4096).err().unwrap();
        assert!(refusal(mode(320, 240, 32)).contains("320x240"));
        assert!(refusal(mode(640, 480, 8)).contains("8 bits"));
    }
}
