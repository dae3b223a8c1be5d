//! Saves the screen as a PNG file.

use std::{fs, io, path::Path};

use holdall_kernel::console::Frame;

/// Writes `frame` to `path`, pixel for pixel.
pub(crate) fn save(frame: &Frame, path: &Path) -> io::Result<()> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, Frame::WIDTH as u32, Frame::HEIGHT as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::One);
    // PNG keeps the leftmost pixel in the top bit, and the panel in the bottom one.
    let bytes = frame.lines().as_flattened().iter();
    let pixels = Vec::from_iter(bytes.map(|byte| byte.reverse_bits()));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    fs::write(path, file)
}
