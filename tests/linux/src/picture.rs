//! Screenshots, QEMU's and the simulator's.

use std::{fs::File, io::BufReader, path::Path, process::Command};

use holdall_qemu_tests::output_of;
use tempfile::TempDir;

use crate::path_in;

/// Rows of pixels, each with its red, green and blue.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture(Vec<Vec<[u8; 3]>>);

impl Picture {
    pub(crate) fn read(file: &Path) -> Self {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(file).unwrap()));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let rows = bytes.chunks(frame.line_size).map(|row| {
            let pixels = row.chunks(frame.color_type.samples());
            Vec::from_iter(pixels.map(|pixel| *pixel.first_chunk().unwrap_or(&[pixel[0]; 3])))
        });
        Self(rows.collect())
    }

    /// The simulator's screen after it has run the Forth `setup` and these keys have been typed.
    pub fn simulated(setup: &str, keys: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut simulator = Command::new(path_in("HOLDALL_SIMULATOR"));
        simulator.args(["--headless", "--dir", ".", "--screenshot", "screen.png"]);
        simulator.args(["-e", setup]);
        output_of(simulator.args(["--keys", keys]).current_dir(&folder));
        Self::read(&folder.path().join("screen.png"))
    }

    /// The same with the battery that `pretend-beepy` has.
    pub fn of_a_beepy(keys: &str) -> Self {
        Self::simulated("3950 sim::set_battery", keys)
    }

    /// The colour in the middle.
    pub fn centre(&self) -> [u8; 3] {
        self.0[self.0.len() / 2][self.0[0].len() / 2]
    }

    /// The same, `scale` times as large, in the middle of a black screen.
    pub fn framed(&self, scale: usize, (width, height): (usize, usize)) -> Self {
        let left = (width - self.0[0].len() * scale) / 2;
        let top = (height - self.0.len() * scale) / 2;
        let pixel = |x: usize, y: usize| {
            let row = self.0.get(y.checked_sub(top)? / scale)?;
            row.get(x.checked_sub(left)? / scale).copied()
        };
        let row = |y| Vec::from_iter((0..width).map(|x| pixel(x, y).unwrap_or_default()));
        Self((0..height).map(row).collect())
    }
}
