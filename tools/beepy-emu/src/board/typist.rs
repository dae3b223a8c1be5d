//! Turns text into what fingers do on the keys.

use std::time::Duration;

use super::matrix::Key;

/// Each step outlasts two of the controller's scans.
const STEP: Duration = Duration::from_millis(25);
/// Long enough for both firmwares to report a power request.
const POWER_HOLD: Duration = Duration::from_millis(5200);
/// The trackpad counts in the swipe that stands for one arrow.
const SWIPE: i8 = 8;

/// One thing that a finger does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    /// Puts a key down.
    Press(Key),
    /// Lets a key go.
    Release(Key),
    /// Moves on the trackpad, in its own counts.
    Swipe {
        /// Negative is left.
        right: i8,
        /// Negative is up.
        down: i8,
    },
    /// Does nothing for a while.
    Wait(Duration),
}

/// A character that the Beepy has no keys for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the Beepy has no key for {0:?}")]
pub struct Untypable(char);

impl Gesture {
    /// Taps `key`, while holding `modifier` if there is one.
    pub fn stroke(modifier: Option<Key>, key: Key) -> Vec<Self> {
        let presses = modifier.into_iter().chain([key]);
        let presses = presses.flat_map(|key| [Self::Press(key), Self::Wait(STEP)]);
        let releases = [key].into_iter().chain(modifier).map(Self::Release);
        presses.chain(releases).chain([Self::Wait(STEP)]).collect()
    }

    /// Types `text`, each character as itself.
    ///
    /// A newline (LF, CR or CRLF) is Enter, a tab is Alt with Enter, ESC is Back, BS and DEL are
    /// Backspace, and other control characters are Call with a letter. `←`, `↑`, `→` and `↓`
    /// are swipes, and `⏻` holds End Call for five seconds.
    pub fn typing(text: &str) -> Result<Vec<Self>, Untypable> {
        let mut gestures = Vec::new();
        for character in text.replace("\r\n", "\n").chars() {
            gestures.extend(Self::character(character).ok_or(Untypable(character))?);
        }
        Ok(gestures)
    }

    fn character(character: char) -> Option<Vec<Self>> {
        let swipe = |right, down| Some(vec![Self::Swipe { right, down }, Self::Wait(STEP * 4)]);
        let byte = character as u8;
        let (modifier, key) = match character {
            '←' => return swipe(-SWIPE, 0),
            '→' => return swipe(SWIPE, 0),
            '↑' => return swipe(0, -SWIPE),
            '↓' => return swipe(0, SWIPE),
            '⏻' => {
                let (key, rest) = (Key::EndCall, Self::Wait(STEP));
                return Some(vec![
                    Self::Press(key),
                    Self::Wait(POWER_HOLD),
                    Self::Release(key),
                    rest,
                ]);
            }
            'a'..='z' => (None, Key::Letter(byte.to_ascii_uppercase())),
            'A'..='Z' => (Some(Key::LeftShift), Key::Letter(byte)),
            ' ' => (None, Key::Space),
            '$' => (None, Key::Dollar),
            '\n' | '\r' => (None, Key::Enter),
            '\t' => (Some(Key::Alt), Key::Enter),
            '\x08' | '\x7f' => (None, Key::Backspace),
            '\x1b' => (None, Key::Back),
            '\x01'..='\x1a' => (Some(Key::Call), Key::Letter(b'@' + byte)),
            '!'..='~' => Key::for_symbol(byte).map(|(modifier, key)| (Some(modifier), key))?,
            _ => return None,
        };
        Some(Self::stroke(modifier, key))
    }
}
