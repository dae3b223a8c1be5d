//! Long names, their 8.3 aliases, and how either is matched.

use alloc::string::String;

use hadris_fat_raw::{
    NT_LOWER_BASE, NT_LOWER_EXTENSION, ShortEntry, fold_unicode, lfn, short_name,
};
use yore::code_pages::CP850;

use crate::fs::{Error, Result};

/// A name as an entry stores it: eight letters and three, without the dot.
pub(super) type Alias = [u8; 11];

/// Aliases that end in `~1` to `~4` are tried first, as on a PC.
const NUMBERED_ALIASES: u8 = 4;

/// The same for every spelling of a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NameHash(pub(super) u32);

impl NameHash {
    pub(super) fn of(units: impl Iterator<Item = u16>) -> Self {
        let mixed = units.fold(0_u64, |hash, unit| {
            let product =
                (hash ^ u64::from(fold_unicode(unit))).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            product.rotate_left(29)
        });
        Self((mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32)
    }
}

pub(super) fn check(name: &str) -> Result<()> {
    if name.encode_utf16().count() > lfn::MAX_UNITS {
        Err(Error::NameTooLong)
    } else if !short_name::is_valid_long_name(name) || name.ends_with(['.', ' ']) {
        Err(Error::BadName)
    } else {
        Ok(())
    }
}

/// An alias as text. A disk does not say which code page it uses, so we take that of mtools.
pub(super) struct AliasText(heapless::String<{ short_name::DISPLAY_MAX }, u8>);

impl AliasText {
    fn new(alias: &Alias, case: u8) -> Self {
        let mut alias = *alias;
        short_name::from_disk(&mut alias);
        let (base, extension) = alias.split_at(8);
        let mut text = heapless::String::new();
        for (dot, part, flag) in [
            (None, base, NT_LOWER_BASE),
            (Some('.'), extension, NT_LOWER_EXTENSION),
        ] {
            let Some(last) = part.iter().rposition(|&byte| byte != b' ') else {
                continue;
            };
            let letters = part[..=last]
                .iter()
                .map(|&byte| match CP850.decode_byte(byte) {
                    letter if case & flag == 0 => letter,
                    letter => letter.to_lowercase().next().unwrap_or(letter),
                });
            for letter in dot.into_iter().chain(letters) {
                text.push(letter).expect("there is room for any twelve");
            }
        }
        Self(text)
    }

    pub(super) fn of(alias: &Alias) -> Self {
        Self::new(alias, 0)
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

/// What one file is called.
pub(super) struct Names<'a> {
    long: Option<&'a [u16]>,
    alias: AliasText,
}

impl<'a> Names<'a> {
    pub(super) fn new(long: Option<&'a [u16]>, entry: &ShortEntry) -> Self {
        Self {
            long: long.filter(|units| !units.is_empty()),
            alias: AliasText::new(&entry.name(), entry.nt_case()),
        }
    }

    pub(super) fn include(&self, name: &str) -> bool {
        let folded = name.encode_utf16().map(fold_unicode);
        let alias = self.alias.as_str().encode_utf16().map(fold_unicode);
        let is_name = |long: &[u16]| folded.clone().eq(long.iter().copied().map(fold_unicode));
        // Written in another code page, an alias could read as another file's long name.
        let alias_counts = || self.alias.as_str().is_ascii() || self.long_name().is_none();
        self.long.is_some_and(is_name) || folded.eq(alias) && alias_counts()
    }

    pub(super) fn hashes(&self) -> Hashes {
        let long = self.long.map(|units| NameHash::of(units.iter().copied()));
        [long, Some(NameHash::of(self.alias.as_str().encode_utf16()))]
    }

    pub(super) fn shown(&self) -> String {
        self.long_name()
            .unwrap_or_else(|| self.alias.as_str().into())
    }

    /// Gives none if no path could hold it.
    fn long_name(&self) -> Option<String> {
        let long = self.long.and_then(|units| String::from_utf16(units).ok());
        let fits = |name: &String| !name.contains(['/', '\0']) && name != "." && name != "..";
        long.filter(fits)
    }
}

/// Of a file's long name if it has one, and of its alias.
pub(super) type Hashes = [Option<NameHash>; 2];

/// Only ASCII, which is the same in every code page.
fn generate(name: &str, number: u8) -> Option<Alias> {
    short_name::generate(name, number, |_| None)
}

/// The alias that is `name` itself but for its case, if there is one.
pub(super) fn own_alias(name: &str) -> Option<Alias> {
    generate(name, 0)
        .filter(|alias| name.is_ascii() && AliasText::of(alias).as_str().eq_ignore_ascii_case(name))
}

/// Aliases to try in turn. After the first few they are spread over more than
/// a million, so similar names do not each try all that the others have taken.
pub(super) fn aliases(name: &str) -> impl Iterator<Item = Alias> {
    const DIGITS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let numbered = (1..=NUMBERED_ALIASES).filter_map(move |number| generate(name, number));
    let hashed = (0..64).filter_map(move |attempt| {
        let mut alias = generate(name, 1)?;
        let NameHash(mut hash) = NameHash::of([attempt].into_iter().chain(name.encode_utf16()));
        for letter in &mut alias[2..6] {
            (*letter, hash) = (DIGITS[hash as usize % 36], hash / 36);
        }
        alias[6..8].copy_from_slice(b"~1");
        Some(alias)
    });
    numbered.chain(hashed)
}
