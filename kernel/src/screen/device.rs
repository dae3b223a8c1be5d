//! What a platform supplies to put the consoles in front of a person.

use core::fmt::Display;
use core::time::Duration;

use super::{Frame, Lines};
use crate::io::KeyEvent;

/// A 400×240 black and white display.
///
/// ```
/// use holdall_kernel::console::{Frame, Line, Lines, Panel, Screen};
/// use std::{cell::RefCell, convert::Infallible, rc::Rc};
///
/// struct Framebuffer(Rc<RefCell<[Line; Frame::HEIGHT]>>);
///
/// impl Panel for Framebuffer {
///     type Error = Infallible;
///
///     async fn show(&mut self, frame: &Frame, changed: &Lines) -> Result<(), Infallible> {
///         for y in changed.iter() {
///             self.0.borrow_mut()[y] = frame.lines()[y];
///         }
///         Ok(())
///     }
/// }
///
/// # let machine = holdall_kernel::testing::Machine::new();
/// # let kernel = machine.kernel();
/// let pixels = Rc::new(RefCell::new([[0; _]; _]));
/// let screen = Screen::start(kernel);
/// screen.attach_panel(Framebuffer(Rc::clone(&pixels)));
///
/// // Once the main loop has run:
/// # machine.run_for(holdall_kernel::time::Duration::from_secs(1));
/// assert_eq!(&*pixels.borrow(), screen.frame().lines());
/// ```
pub trait Panel {
    /// Why a transfer failed.
    type Error: Display;

    /// How often the panel needs all its lines again even though nothing has changed.
    const REFRESH: Option<Duration> = None;

    /// Shows the `changed` lines of `frame`. The first call names every line, and so does the
    /// call after a failure.
    fn show(
        &mut self,
        frame: &Frame,
        changed: &Lines,
    ) -> impl Future<Output = Result<(), Self::Error>>;
}

/// A keyboard. Its driver applies the layout, the modifier keys and a
/// [`KeyRepeat`](super::KeyRepeat), and deals with its own faults.
///
/// ```
/// use holdall_kernel::{IrqQueue, console::{Key, KeyEvent, Keyboard, Modifiers, Screen}};
///
/// static EVENTS: IrqQueue<KeyEvent, 16> = IrqQueue::new();
///
/// struct Keypad;
///
/// impl Keyboard for Keypad {
///     async fn next_event(&mut self) -> KeyEvent {
///         EVENTS.recv().await
///     }
/// }
///
/// # let machine = holdall_kernel::testing::Machine::new();
/// # let kernel = machine.kernel();
/// let screen = Screen::start(kernel);
/// screen.attach_keyboard(Keypad);
///
/// // In the interrupt handler:
/// let press = KeyEvent::press(Key::Char('7'), Modifiers::NONE);
/// EVENTS.push(press).unwrap();
/// EVENTS.push(press.released()).unwrap();
///
/// // Once the main loop has run:
/// # machine.run_for(holdall_kernel::time::Duration::from_secs(1));
/// assert!(screen.text().contains("> 7"));
/// ```
pub trait Keyboard {
    /// Waits for the next event. The kernel never drops this future before it is done.
    fn next_event(&mut self) -> impl Future<Output = KeyEvent>;
}
