//! The keyboard, with a US layout. The host's own key repeat, which comes as further presses, is
//! ignored.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::cell::RefCell;

use critical_section::Mutex;
use holdall_kernel::console::{self, Key, KeyAction, KeyEvent, KeyRepeat, Modifiers};
use holdall_kernel::{IrqQueue, Kernel};
use virtio_drivers::device::input::{InputEvent, VirtIOInput};

use super::{Direct, Mmio, Slot};

/// The device drops events once 32 are waiting, so the interrupt handler moves them here.
type Backlog = IrqQueue<InputEvent, 2048>;

const KEY_EVENT: u16 = 1;

// Linux's key codes, left and right.
const SHIFT: [u16; 2] = [42, 54];
const CTRL: [u16; 2] = [29, 97];
const ALT: [u16; 2] = [56, 100];
const CAPS_LOCK: u16 = 58;

pub(super) struct Keyboard {
    backlog: &'static Backlog,
    /// The codes that are down, with the key that each press was reported as, if any.
    held: BTreeMap<u16, Option<Key>>,
    caps_lock: bool,
    repeat: KeyRepeat,
    kernel: Kernel,
}

impl Keyboard {
    pub(super) fn new(
        kernel: &Kernel,
        slot: Slot,
        transport: Mmio,
    ) -> virtio_drivers::Result<Self> {
        let device = Mutex::new(RefCell::new(VirtIOInput::<Direct, _>::new(transport)?));
        let backlog: &Backlog = Box::leak(Box::default());
        slot.on_interrupt(move || {
            while let Some(event) =
                critical_section::with(|cs| device.borrow_ref_mut(cs).pop_pending_event())
            {
                if event.event_type == KEY_EVENT {
                    // A thousand keys that nobody has read are not worth keeping more of.
                    let _ = backlog.push(event);
                }
            }
        });
        Ok(Self {
            backlog,
            held: BTreeMap::new(),
            caps_lock: false,
            repeat: KeyRepeat::default(),
            kernel: kernel.clone(),
        })
    }

    fn translate(&mut self, InputEvent { code, value, .. }: InputEvent) -> Option<KeyEvent> {
        let is_held = |codes: [u16; 2]| codes.iter().any(|code| self.held.contains_key(code));
        let modifiers = Modifiers {
            shift: is_held(SHIFT),
            alt: is_held(ALT),
            ctrl: is_held(CTRL),
        };
        let (key, action) = if value == 0 {
            (self.held.remove(&code)?, KeyAction::Release)
        } else if self.held.contains_key(&code) {
            return None;
        } else {
            self.caps_lock ^= code == CAPS_LOCK;
            let key = unshifted(code).map(|key| {
                let is_letter = matches!(key, Key::Char('a'..='z'));
                let shifted = modifiers.shift != (self.caps_lock && is_letter && !modifiers.ctrl);
                if shifted { key.shifted() } else { key }
            });
            self.held.insert(code, key);
            (key, KeyAction::Press)
        };
        Some(KeyEvent {
            key: key?,
            modifiers,
            action,
        })
    }
}

impl console::Keyboard for Keyboard {
    async fn next_event(&mut self) -> KeyEvent {
        loop {
            let patience = self.repeat.due() - self.kernel.now();
            let event = match self.kernel.timeout(patience, self.backlog.recv()).await {
                Ok(input) => self.translate(input),
                Err(_) => self.repeat.poll(self.kernel.now()),
            };
            if let Some(event) = event {
                self.repeat.note(event, self.kernel.now());
                return event;
            }
        }
    }
}

fn unshifted(code: u16) -> Option<Key> {
    let row = |first: u16, keys: &[u8]| Key::Char(keys[usize::from(code - first)].into());
    Some(match code {
        1 => Key::Escape,
        2..=13 => row(2, b"1234567890-="),
        14 => Key::Backspace,
        15 => Key::Tab,
        16..=27 => row(16, b"qwertyuiop[]"),
        28 | 96 => Key::Enter,
        30..=41 => row(30, b"asdfghjkl;'`"),
        43..=53 => row(43, b"\\zxcvbnm,./"),
        55 => Key::Char('*'),
        57 => Key::Char(' '),
        71..=83 => row(71, b"789-456+1230."),
        98 => Key::Char('/'),
        102 => Key::Home,
        103 => Key::Up,
        104 => Key::PageUp,
        105 => Key::Left,
        106 => Key::Right,
        107 => Key::End,
        108 => Key::Down,
        109 => Key::PageDown,
        110 => Key::Insert,
        111 => Key::Delete,
        _ => return None,
    })
}
