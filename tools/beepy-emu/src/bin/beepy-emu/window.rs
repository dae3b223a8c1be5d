//! The panel in a window, and the host's keyboard on the Beepy's keys.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use beepy_emu::{HostKeyboard, Machine, Screen};
use minifb::{InputCallback, Scale, WindowOptions};

const FRAME: Duration = Duration::from_millis(20);
const INK: u32 = 0x10_1410;
const PAPER: u32 = 0xD8_DCD0;

/// Below the panel, a strip shows the LED at its left, and the keyboard's backlight.
const STRIP_HEIGHT: usize = 6;
const LED_WIDTH: usize = 24;
const HEIGHT: usize = Screen::HEIGHT + STRIP_HEIGHT;

/// The handle that minifb owns.
struct Callback(Rc<RefCell<HostKeyboard>>);

impl InputCallback for Callback {
    fn add_char(&mut self, code: u32) {
        if let Some(character) = char::from_u32(code) {
            self.0.borrow_mut().add_character(character);
        }
    }

    fn set_key_state(&mut self, key: minifb::Key, down: bool) {
        self.0.borrow_mut().set_key(key, down);
    }
}

pub(crate) struct Window {
    window: minifb::Window,
    keyboard: Rc<RefCell<HostKeyboard>>,
    had_focus: bool,
    drawn_at: Instant,
}

impl Window {
    pub(crate) fn open() -> minifb::Result<Self> {
        let options = WindowOptions {
            scale: Scale::X2,
            ..WindowOptions::default()
        };
        let mut window = minifb::Window::new("Beepy", Screen::WIDTH, HEIGHT, options)?;
        let keyboard = Rc::default();
        window.set_target_fps(0);
        window.set_input_callback(Box::new(Callback(Rc::clone(&keyboard))));
        Ok(Self {
            window,
            keyboard,
            had_focus: false,
            drawn_at: Instant::now(),
        })
    }

    pub(crate) fn is_open(&self) -> bool {
        self.window.is_open()
    }

    /// Draws a frame if one is due, and passes keys on.
    pub(crate) fn update(&mut self, machine: &mut Machine) -> minifb::Result<()> {
        if self.drawn_at.elapsed() < FRAME {
            return Ok(());
        }
        self.drawn_at = Instant::now();
        let ([red, green, blue], light) = (machine.led(), machine.backlight());
        let pixel = |x, y| match (x, y) {
            (_, ..Screen::HEIGHT) if machine.screen().is_black(x, y) => INK,
            (_, ..Screen::HEIGHT) => PAPER,
            (..LED_WIDTH, _) => u32::from_be_bytes([0, red, green, blue]),
            _ => u32::from_be_bytes([0, light, light, light]),
        };
        let pixels: Vec<u32> = (0..HEIGHT)
            .flat_map(|y| (0..Screen::WIDTH).map(move |x| pixel(x, y)))
            .collect();
        self.window
            .update_with_buffer(&pixels, Screen::WIDTH, HEIGHT)?;
        let has_focus = self.window.is_active();
        let mut keyboard = self.keyboard.borrow_mut();
        if std::mem::replace(&mut self.had_focus, has_focus) && !has_focus {
            keyboard.release_all();
        }
        keyboard.type_on(machine);
        Ok(())
    }
}
