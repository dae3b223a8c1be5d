//! What the customary names in a stack comment stand for.

/// Where several names would do, a list has them with blanks between.
pub(super) fn is_among(name: &[u8], list: &str) -> bool {
    let mut list = list.as_bytes().split(|&byte| byte == b' ');
    list.any(|word| word.eq_ignore_ascii_case(name))
}

/// A name without the digits and primes that tell it from its fellows.
pub(super) fn stem(name: &[u8]) -> &[u8] {
    let is_mark = |byte: &u8| byte.is_ascii_digit() || b"'_,".contains(byte);
    let marks = name.iter().rev().take_while(|byte| is_mark(byte)).count();
    &name[..name.len() - marks]
}

fn words(name: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let words = name.split(|byte| !byte.is_ascii_alphabetic());
    words.filter(|word| !word.is_empty())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Surely one cell, such as `addr`.
    Cell,
    /// One cell or one float.
    Plain,
    /// `r`, which is a float in a word that takes or leaves any.
    Float,
    Double,
    /// One item or two, such as `str`.
    Wide,
    /// Text that is parsed, such as `"name"`.
    Text,
    /// Any number of items, or else prose.
    Varying,
}

const LENGTHS: &str = "u len length";
const CELLS: &str = "n u addr adr caddr flag char xt nt ior len true false fileid wid";
const DOUBLES: &str = "d ud xd";
const WIDE: &str = "s str string cstr name filename fname path text txt msg message line word \
    token prefix suffix pattern substr substring haystack needle z dbl double du dn sd pair";
const PROSE: &str = "the of is are and or if in on with for an as by at it into that then else \
    when not returns return leaves gives prints print etc nothing none empty void stack since \
    mod div plus minus times squared";
/// These open the parts of a comment that speaks of more than one occasion.
const OCCASIONS: &str = "compilation interpretation execution runtime";

pub(super) fn is_length(name: &[u8]) -> bool {
    words(name)
        .next_back()
        .is_some_and(|it| is_among(it, LENGTHS))
}

/// `is_input` tells whether an earlier item has a name, which makes `n*x` a product.
pub(super) fn kind(name: &[u8], is_input: impl Fn(&[u8]) -> bool) -> Kind {
    let (first, last) = (words(name).next(), words(name).next_back());
    let (first, last) = (first.unwrap_or_default(), last.unwrap_or_default());
    let (stem, has) = (stem(name), |part: &[u8]| memchr::memmem::find(name, part));
    let unsigned = stem.strip_prefix(b"+").or(stem.strip_prefix(b"-"));
    let is_series = has(b"*").is_some_and(|star| {
        let (count, item) = (&name[..star], &name[star + 1..]);
        let is_number = !item.is_empty() && item.iter().all(u8::is_ascii_digit);
        let is_plural =
            item.is_empty() || item.ends_with(b"s") || is_among(self::stem(item), "x r");
        (is_plural || is_among(count, "i j k")) && !is_number && !is_input(item)
    });
    match name {
        [b'"', ..] | [.., b'"'] => Kind::Text,
        [b'<', ..] | [b'\'', .., b'\''] if !first.is_empty() => Kind::Text,
        _ if is_among(stem, "ccc") || first.eq_ignore_ascii_case(b"ccc") => Kind::Text,
        _ if is_series || has(b"..").or(has("…".as_bytes())).is_some() => Kind::Varying,
        [b'[' | b'{', ..] | [.., b':' | b'.'] => Kind::Varying,
        // It is named by its bits, which may fill any number of cells.
        _ if is_among(&name[stem.len()..], "64 80 128 256") => Kind::Varying,
        _ if is_among(first, OCCASIONS) => Kind::Varying,
        _ if is_among(name, PROSE) || is_among(last, "sys xs xn args items") => Kind::Varying,
        _ if is_among(unsigned.unwrap_or(stem), DOUBLES) => Kind::Double,
        _ if is_among(stem, "r") => Kind::Float,
        _ if is_among(last, CELLS) && has(b",").or(has(b"/")).is_none() => Kind::Cell,
        _ if has(b"$").is_some() || is_among(last, WIDE) => Kind::Wide,
        _ if words(name).any(|word| is_among(word, DOUBLES)) => Kind::Wide,
        // A complex number, such as `x+iy`.
        _ if has(b"+i").or(has(b"+j")).is_some() || is_among(last, "ix iy") => Kind::Wide,
        // Such as `Dsum` and `udprod`.
        [b'D', b'a'..=b'z', ..] | [b'u', b'd', ..] => Kind::Wide,
        // Such as `addr,len`.
        _ if is_length(name) && is_among(first, "a c ca addr adr caddr") => Kind::Wide,
        // An operator, as in `a + b`, or a question mark.
        _ if name.iter().all(u8::is_ascii_punctuation) && !is_among(name, "#") => Kind::Varying,
        _ => Kind::Plain,
    }
}
