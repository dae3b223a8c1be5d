//! A desktop's keyboard, as fingers on the Beepy's keys.

use std::time::Duration;

use holdall_kernel::console::{self, KeyEvent, KeyRepeat, Modifiers};
use holdall_kernel::time::Instant;
use minifb::Key as HostKey;

use crate::{Gesture, Key, Machine};

/// Host keys that are wired straight to a key of the Beepy, so that it can be held or tapped.
const DIRECT: [(HostKey, Key); 9] = [
    (HostKey::F1, Key::Call),
    (HostKey::F2, Key::Berry),
    (HostKey::F3, Key::Trackpad),
    (HostKey::F4, Key::Back),
    (HostKey::F5, Key::EndCall),
    (HostKey::F6, Key::Alt),
    (HostKey::F7, Key::Sym),
    (HostKey::F8, Key::LeftShift),
    (HostKey::F9, Key::Side),
];

/// Long enough for the controller's scan to see a key.
const DWELL: Gesture = Gesture::Wait(Duration::from_millis(25));

/// The character that stands for a host key which types no text.
fn stand_in(key: HostKey) -> Option<char> {
    Some(match key {
        HostKey::Enter | HostKey::NumPadEnter => '\n',
        HostKey::Backspace => '\x08',
        HostKey::Tab => '\t',
        HostKey::Escape => '\x1b',
        HostKey::Left => '←',
        HostKey::Right => '→',
        HostKey::Up => '↑',
        HostKey::Down => '↓',
        _ => return None,
    })
}

/// Where the next character comes from.
#[derive(Clone, Copy, Default)]
enum Source {
    /// A key that the window has no name for, and whose release it does not report.
    #[default]
    Unknown,
    Press(HostKey),
    /// The host's own key repeat.
    Repeat,
}

/// What the fingers hold for as long as a host key is down.
struct Hold {
    host_key: HostKey,
    letting_go: Vec<Gesture>,
    /// A trackpad cannot be held, so an arrow swipes again whenever a key would repeat.
    swipe: Option<Gesture>,
    repeat: Option<KeyRepeat>,
}

/// Takes a window's keys and characters. A key that is held there is held on the Beepy, whose
/// driver repeats it.
#[derive(Default)]
pub struct HostKeyboard {
    down: Vec<HostKey>,
    source: Source,
    hold: Option<Hold>,
    gestures: Vec<Gesture>,
}

impl HostKeyboard {
    /// A key has gone down or come up. The host's own repeats come as further presses.
    pub fn set_key(&mut self, key: HostKey, down: bool) {
        let was_down = self.down.contains(&key);
        self.down.retain(|&other| other != key);
        self.down.extend(down.then_some(key));
        self.source = match (was_down, down) {
            (_, false) => Source::Unknown,
            (false, true) => Source::Press(key),
            (true, true) => Source::Repeat,
        };
        if was_down == down {
            return;
        }
        // minifb numbers the digits and then the letters, as base 36 does.
        let alphanumeric = char::from_digit(key as u32, 36);
        if let Some(&(_, wired)) = DIRECT.iter().find(|(host, _)| *host == key) {
            let gesture = if down {
                Gesture::Press
            } else {
                Gesture::Release
            };
            self.gestures.extend([gesture(wired), DWELL]);
        } else if !down {
            if self.hold.as_ref().is_some_and(|hold| hold.host_key == key) {
                self.let_go();
            }
        } else if let Some(character) = stand_in(key) {
            let shift = self.holds(HostKey::LeftShift) || self.holds(HostKey::RightShift);
            self.press(key, shift.then_some(Key::LeftShift), character);
        } else if let Some(character) = alphanumeric
            && self.holds_control()
            && !self.holds_alt()
        {
            self.press(key, Some(Key::Call), character);
        }
    }

    /// The host's layout has made a character. Those that the Beepy lacks type nothing.
    pub fn add_character(&mut self, character: char) {
        if !matches!(character, ' '..='~') || self.holds_control() || self.holds_alt() {
            return;
        }
        match std::mem::take(&mut self.source) {
            Source::Press(key) => self.press(key, None, character),
            Source::Repeat => {}
            Source::Unknown => {
                self.press(HostKey::Unknown, None, character);
                self.let_go();
            }
        }
    }

    /// For when the window loses the focus, and the releases with it.
    pub fn release_all(&mut self) {
        while let Some(&key) = self.down.last() {
            self.set_key(key, false);
        }
    }

    /// Passes on what has happened since the last call.
    pub fn type_on(&mut self, machine: &mut Machine) {
        let now = Instant::BOOT + machine.counters().time;
        if let Some(hold) = &mut self.hold
            && let Some(swipe) = hold.swipe
        {
            let repeat = hold.repeat.get_or_insert_with(|| {
                let mut repeat = KeyRepeat::default();
                repeat.note(KeyEvent::press(console::Key::Left, Modifiers::NONE), now);
                repeat
            });
            self.gestures.extend(repeat.poll(now).map(|_| swipe));
        }
        machine.perform(self.gestures.drain(..));
    }

    fn press(&mut self, host_key: HostKey, modifier: Option<Key>, character: char) {
        self.let_go();
        let mut gestures = Gesture::typing(character.encode_utf8(&mut [0; 4])).unwrap_or_default();
        let swipe = (gestures.first().copied()).filter(|it| matches!(it, Gesture::Swipe { .. }));
        if let Some(swipe) = swipe {
            gestures = vec![swipe, DWELL];
        }
        if let Some(modifier) = modifier {
            gestures.splice(..0, [Gesture::Press(modifier), DWELL]);
            gestures.extend([Gesture::Release(modifier), DWELL]);
        }
        let release = gestures
            .iter()
            .position(|it| matches!(it, Gesture::Release(_)));
        let letting_go = gestures.split_off(release.unwrap_or(gestures.len()));
        self.gestures.extend(gestures);
        self.hold = Some(Hold {
            host_key,
            letting_go,
            swipe,
            repeat: None,
        });
    }

    fn let_go(&mut self) {
        if let Some(hold) = self.hold.take() {
            self.gestures.extend(hold.letting_go);
        }
    }

    fn holds(&self, key: HostKey) -> bool {
        self.down.contains(&key)
    }

    /// Windows reports AltGr as Ctrl with the right Alt. X11 does not report it.
    fn holds_alt_gr(&self) -> bool {
        self.holds(HostKey::RightAlt)
            && (cfg!(target_os = "macos") || self.holds(HostKey::LeftCtrl))
    }

    fn holds_control(&self) -> bool {
        !self.holds_alt_gr() && (self.holds(HostKey::LeftCtrl) || self.holds(HostKey::RightCtrl))
    }

    fn holds_alt(&self) -> bool {
        self.holds(HostKey::LeftAlt) || self.holds(HostKey::RightAlt) && !self.holds_alt_gr()
    }
}
