//! The physical keys.

/// A key on the Beepy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A letter key, by its capital in ASCII.
    Letter(u8),
    /// The microphone key, which is also 0.
    Microphone,
    /// The speaker key, which is also `$`.
    Dollar,
    /// The space bar.
    Space,
    /// Enter.
    Enter,
    /// Backspace.
    Backspace,
    /// Alt, for the layer that is printed on the keys.
    Alt,
    /// Sym.
    Sym,
    /// The left Shift.
    LeftShift,
    /// The right Shift.
    RightShift,
    /// Call, first in the top row.
    Call,
    /// The berry key, second in the top row.
    Berry,
    /// A click of the trackpad.
    Trackpad,
    /// Back, fourth in the top row.
    Back,
    /// End Call, last in the top row.
    EndCall,
    /// The button on the side, which is wired to the D1 and not to the keyboard controller.
    Side,
}

/// Every key, in the order that the controller scans them: column by column, then End Call,
/// which has a pin of its own.
pub(super) const SCAN_ORDER: [Key; 40] = {
    use Key::{Letter as L, *};
    #[rustfmt::skip]
    let keys = [
        Trackpad, Call, Berry, Back,
        L(b'W'), L(b'Q'), Microphone, Space, Sym, Alt, L(b'A'),
        L(b'G'), L(b'R'), L(b'F'), L(b'C'), L(b'T'), L(b'V'), RightShift,
        L(b'S'), L(b'E'), LeftShift, L(b'Z'), L(b'D'), L(b'X'), L(b'P'),
        L(b'L'), L(b'O'), L(b'K'), L(b'M'), L(b'I'), Dollar, Backspace,
        L(b'H'), L(b'U'), L(b'J'), L(b'N'), L(b'Y'), L(b'B'), Enter,
        EndCall,
    ];
    keys
};

/// The letter keys, and what each gives with Alt and with Sym. A space is nothing.
const LETTERS: &[u8; 26] = b"QWERTYUIOPASDFGHJKLZXCVBNM";
const ALT_LAYER: &[u8; 26] = b"#123()_-+@*456/:;'\"789?!,.";
const SYM_LAYER: &[u8; 26] = b"~`{}[]<>^%=   \\|&         ";

impl Key {
    pub(super) fn is_modifier(self) -> bool {
        matches!(
            self,
            Self::Alt | Self::Sym | Self::LeftShift | Self::RightShift
        )
    }

    /// The second character that is printed on the key.
    pub(super) fn alt_legend(self) -> Option<u8> {
        match self {
            Self::Letter(letter) => LETTERS
                .iter()
                .position(|&l| l == letter)
                .map(|i| ALT_LAYER[i]),
            Self::Microphone => Some(b'0'),
            _ => None,
        }
    }

    /// The modifier and key that give a symbol or a digit.
    pub(super) fn for_symbol(symbol: u8) -> Option<(Self, Self)> {
        let with_alt = SCAN_ORDER
            .into_iter()
            .find(|key| key.alt_legend() == Some(symbol));
        let with_sym = SYM_LAYER.iter().position(|&s| s == symbol);
        let with_sym = with_sym.map(|i| (Self::Sym, Self::Letter(LETTERS[i])));
        with_alt.map(|key| (Self::Alt, key)).or(with_sym)
    }
}
