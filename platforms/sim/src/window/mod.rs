//! A desktop window that stands in for the panel and the keyboard.
//!
//! minifb cannot wait for events, and on macOS it has to stay on the main thread. So the window
//! is a kernel job that polls, slowly when nobody is typing.

mod keys;
mod paste;

use std::{cell::RefCell, rc::Rc};

use holdall_kernel::console::{Frame, Lines, Panel, Screen};
use holdall_kernel::time::Duration;
use holdall_kernel::{Kernel, Power};
use minifb::{Scale, ScaleMode, WindowOptions};

use keys::{Callback, Keys};

const INK: u32 = 0x10_1410;
const PAPER: u32 = 0xdc_e0d8;

const QUICK_POLL: Duration = Duration::from_millis(8);
const SLOW_POLL: Duration = Duration::from_millis(40);
/// How long polling stays quick after a key.
const ATTENTION: Duration = Duration::from_secs(5);

/// Opens the window and attaches it to `screen`. Closing it switches the machine off.
pub(crate) fn open(screen: &Rc<Screen>, kernel: &Kernel) -> Result<(), minifb::Error> {
    let options = WindowOptions {
        scale: Scale::X2,
        scale_mode: ScaleMode::AspectRatioStretch,
        resize: true,
        ..WindowOptions::default()
    };
    let mut window = minifb::Window::new("Holdall", Frame::WIDTH, Frame::HEIGHT, options)?;
    // Otherwise minifb sleeps in every update, and the kernel with it.
    window.set_target_fps(0);
    let keys = Rc::new(RefCell::new(Keys::new(Rc::clone(screen), kernel.clone())));
    window.set_input_callback(Box::new(Callback(Rc::clone(&keys))));
    let window = Rc::new(RefCell::new(window));
    screen.attach_panel(WindowPanel {
        window: Rc::clone(&window),
        pixels: vec![PAPER; Frame::WIDTH * Frame::HEIGHT],
    });
    kernel.spawn("paste", paste::serve(Rc::clone(screen)));
    kernel.spawn("window", poll(window, keys, kernel.clone()));
    Ok(())
}

async fn poll(window: Rc<RefCell<minifb::Window>>, keys: Rc<RefCell<Keys>>, kernel: Kernel) {
    let mut attentive_until = kernel.now();
    let mut had_focus = false;
    while window.borrow().is_open() {
        window.borrow_mut().update();
        let has_focus = window.borrow_mut().is_active();
        if std::mem::replace(&mut had_focus, has_focus) && !has_focus {
            keys.borrow_mut().release_all();
        }
        if !window.borrow().get_keys().is_empty() {
            attentive_until = kernel.now() + ATTENTION;
        }
        let attentive = kernel.now() < attentive_until;
        let pause = if attentive { QUICK_POLL } else { SLOW_POLL };
        let next_repeat = keys.borrow_mut().repeat();
        kernel
            .sleep_until(next_repeat.min(kernel.now() + pause))
            .await;
    }
    kernel.power(Power::Off).await;
}

struct WindowPanel {
    window: Rc<RefCell<minifb::Window>>,
    pixels: Vec<u32>,
}

impl Panel for WindowPanel {
    type Error = minifb::Error;

    /// minifb does not say when the window has been uncovered or resized.
    const REFRESH: Option<Duration> = Some(Duration::from_secs(1));

    async fn show(&mut self, frame: &Frame, changed: &Lines) -> Result<(), minifb::Error> {
        for y in changed.iter() {
            let line = &mut self.pixels[y * Frame::WIDTH..][..Frame::WIDTH];
            for (x, pixel) in line.iter_mut().enumerate() {
                *pixel = if frame.is_black(x, y) { INK } else { PAPER };
            }
        }
        let mut window = self.window.borrow_mut();
        window.update_with_buffer(&self.pixels, Frame::WIDTH, Frame::HEIGHT)
    }
}
