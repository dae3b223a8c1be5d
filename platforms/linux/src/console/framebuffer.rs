//! The framebuffer device. It is written and not mapped: a write reaches the Beepy's panel at once,
//! and as only the lines that it covers.
//!
//! Every write is of two lines or more. Linux 6.1 takes exactly one whole line for a change of no
//! width, and does not show it.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::{FileExt, FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
};

use holdall_kernel::console::{Frame, Lines};

use super::layout::Layout;
use crate::{
    cure::Cure,
    ioctl::{self, ConsoleMap},
    keyboard::TerminalNumber,
};

const BEEPY_PANEL: &str = "sharp_drmdrmfb";
const BEEPY_PANEL_OF_OLD: &str = "Sharp FB";
const MAJOR: u32 = 29;

const CURE: Cure = Cure {
    if_missing: "On a Beepy, install its sharp-drm driver and reboot. With no screen, use --headless",
    if_denied: "Run: sudo adduser $USER video, and log in again",
};

pub(super) struct Framebuffer {
    file: File,
    index: u32,
    layout: Layout,
    bytes: Vec<u8>,
}

fn named(wanted: &str) -> Option<PathBuf> {
    let is_panel = |folder: &PathBuf| {
        fs::read_to_string(folder.join("name")).is_ok_and(|name| name.trim() == wanted)
    };
    let entries = fs::read_dir("/sys/class/graphics").into_iter().flatten();
    let panel = entries.flatten().map(|entry| entry.path()).find(is_panel);
    Some(Path::new("/dev").join(panel?.file_name()?))
}

/// A Beepy's first framebuffer may be its HDMI socket, where nobody would see us take the keyboard.
fn find() -> Result<PathBuf, String> {
    match (named(BEEPY_PANEL), named(BEEPY_PANEL_OF_OLD)) {
        (None, Some(old)) => Err(format!(
            "{} has the Beepy's first display driver, which Holdall cannot use. Install sharp-drm and reboot",
            old.display()
        )),
        (panel, _) => Ok(panel.unwrap_or("/dev/fb0".into())),
    }
}

fn layout_of(file: &File) -> io::Result<Layout> {
    let line_length = ioctl::FBIOGET_FSCREENINFO.get(file)?.line_length;
    Layout::new(&ioctl::FBIOGET_VSCREENINFO.get(file)?, line_length).map_err(io::Error::other)
}

impl Framebuffer {
    pub(super) fn open(path: Option<PathBuf>) -> Result<Self, String> {
        let path = path.map_or_else(find, Ok)?;
        Self::at(&path).map_err(|error| CURE.explain(&path, &error))
    }

    fn at(path: &Path) -> io::Result<Self> {
        // Merely opening some other devices sets them off.
        let found = fs::metadata(path)?;
        if !found.file_type().is_char_device() || rustix::fs::major(found.rdev()) != MAJOR {
            return Err(io::Error::other("not a framebuffer, as /dev/fb0 is"));
        }
        let file = File::options().read(true).write(true).open(path)?;
        Ok(Self {
            index: rustix::fs::minor(found.rdev()),
            layout: layout_of(&file)?,
            file,
            bytes: Vec::new(),
        })
    }

    /// Whether Linux draws that terminal's text here.
    pub(super) fn shows(&self, terminal: TerminalNumber) -> bool {
        let question = ConsoleMap {
            terminal: terminal.get(),
            framebuffer: 0,
        };
        let answer = ioctl::FBIOGET_CON2FBMAP.call(&self.file, question);
        answer.is_ok_and(|answer| answer.framebuffer == self.index)
    }

    /// Makes this what the screen shows, after another program has had it, and clears the border.
    pub(super) fn claim(&mut self) -> io::Result<()> {
        const EVEN_IF_UNCHANGED: u32 = 128;
        let mut mode = ioctl::FBIOGET_VSCREENINFO.get(&self.file)?;
        mode.activate = EVEN_IF_UNCHANGED;
        // A driver that has only one picture, and never blanks it, refuses these.
        ioctl::FBIOPUT_VSCREENINFO.call(&self.file, mode).ok();
        ioctl::FBIOBLANK.call(&self.file, 0).ok();
        self.layout = layout_of(&self.file)?;
        let blank = self.layout.blank_line().repeat(2);
        let mut border = self.layout.border_pairs();
        border.try_for_each(|place| self.file.write_all_at(&blank, place))
    }

    pub(super) fn draw(&mut self, frame: &Frame, changed: &Lines) -> io::Result<()> {
        let lines = Vec::from_iter(changed.iter());
        for run in lines.chunk_by(|above, below| above + 1 == *below) {
            let first = run[0].min(Frame::HEIGHT - 2);
            self.bytes.clear();
            for y in first..first + run.len().max(2) {
                self.layout.paint(frame, y, &mut self.bytes);
            }
            (self.file).write_all_at(&self.bytes, self.layout.place_of(first))?;
        }
        Ok(())
    }
}
