//! Reads a stack comment, which may allow several effects.

use core::ops::RangeInclusive;

use super::{
    effect::{Depth, Effect},
    names::{Kind, is_among, is_length, kind, stem},
};

/// A list with more items is not read.
const ITEM_LIMIT: usize = 24;

/// Splits text as the interpreter does, and also around `--` and `;`.
#[derive(Clone)]
pub(super) struct Tokens<'a>(pub(super) &'a [u8]);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let text = &self.0[self.0.iter().position(|&byte| byte > b' ')?..];
        let is_break = |at: &usize| matches!(text[*at..], [..=b' ' | b';', ..] | [b'-', b'-', ..]);
        let len = match text {
            [b';', ..] => 1,
            [b'-', b'-', ..] => text.iter().take_while(|it| b"->".contains(it)).count(),
            // Parsed text may be described in several words.
            [b'"', rest @ ..] if rest.contains(&b'"') => {
                let quote = rest.iter().position(|&byte| byte == b'"')? + 1;
                (quote..text.len()).find(is_break).unwrap_or(text.len())
            }
            _ => (0..text.len()).find(is_break).unwrap_or(text.len()),
        };
        let token;
        (token, self.0) = text.split_at(len);
        Some(token)
    }
}

pub(super) fn is_dash(token: &[u8]) -> bool {
    token.starts_with(b"--") || is_among(token, "-> — –")
}

/// What the code tells of how its comment is to be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Clues {
    /// It reads the input, so a name may stand for text.
    pub(super) parses: bool,
    /// It works on pairs of cells, so a name may stand for one.
    pub(super) has_pairs: bool,
    /// The comment is informal, and the code uses the program's own words. So a name may stand for
    /// an item on a stack that the program keeps.
    pub(super) has_own_stack: bool,
    /// It follows `does>`, and so starts with an address that the comment may leave out.
    pub(super) has_body: bool,
}

#[derive(Clone, Copy)]
struct Item<'a> {
    name: &'a [u8],
    kind: Kind,
    is_output: bool,
}

/// What a comment says of one stack.
#[derive(Clone, Copy, Default)]
struct Picture<'a> {
    items: [Option<Item<'a>>; ITEM_LIMIT],
}

impl<'a> Picture<'a> {
    fn items(&self) -> impl Iterator<Item = Item<'a>> {
        self.items.iter().map_while(|item| *item)
    }

    fn push(&mut self, name: &'a [u8], kind: Kind, is_output: bool) -> Option<()> {
        let item = Item {
            name,
            kind,
            is_output,
        };
        *self.items.iter_mut().find(|item| item.is_none())? = Some(item);
        Some(())
    }

    /// How many places on the stack an item may take.
    fn size(&self, index: usize, item: Item, clues: Clues) -> RangeInclusive<i32> {
        let side = || self.items().filter(|it| it.is_output == item.is_output);
        let next = self.items().nth(index + 1);
        let next = next.filter(|next| next.is_output == item.is_output);
        let is_letter =
            |it: Item| stem(it.name).len() == 1 && !is_among(stem(it.name), "d f n r u x");
        let is_denominator = || {
            let last = self.items().nth(index.wrapping_sub(1));
            last.is_some_and(|it| it.is_output == item.is_output && is_among(stem(it.name), "n"))
        };
        let is_like = |it: Item| it.is_output != item.is_output && stem(it.name) == stem(item.name);
        let has = |names| self.items().any(|it| is_among(stem(it.name), names));
        let has_doubles = self.items().any(|it| it.kind == Kind::Double);
        let size = match item.kind {
            Kind::Text if clues.parses => 0..=0,
            Kind::Text => 0..=2,
            // The letter may only be the one after `c`, or a day, a depth or a divisor.
            Kind::Double
                if is_among(stem(item.name), "d")
                    && (self.items().any(is_letter) || is_denominator() && !clues.has_pairs) =>
            {
                1..=2
            }
            Kind::Double => 2..=2,
            Kind::Wide if next.is_some_and(|next| is_length(next.name)) => 1..=1,
            // `z` is a complex number, unless it comes with `x` or `y`.
            Kind::Wide if is_among(stem(item.name), "z") && has("x y") => 1..=1,
            Kind::Wide => 1..=2,
            // As in `( d1 d2 -- sum )`.
            Kind::Plain if has_doubles && item.is_output && side().count() <= 2 => 1..=2,
            // A type of the program's own, as in `( ratio -- ratio' )`.
            Kind::Plain if stem(item.name).len() > 2 && self.items().any(is_like) => 1..=2,
            Kind::Plain if stem(item.name).len() > 1 && clues.has_pairs => 1..=2,
            _ => 1..=1,
        };
        // As in `( n name -- )`.
        let may_be_text = clues.parses && next.is_none() && item.kind == Kind::Wide;
        let may_be_elsewhere = clues.has_own_stack && matches!(item.kind, Kind::Plain | Kind::Wide);
        if may_be_text || may_be_elsewhere {
            0..=*size.end()
        } else {
            size
        }
    }

    fn counts(&self, clues: Clues) -> Counts {
        let mut counts = Counts::NOTHING;
        let sized = || {
            let items = self.items().enumerate();
            items.map(|(index, item)| (item, self.size(index, item, clues)))
        };
        for (index, (item, size)) in sized().enumerate() {
            if !item.is_output {
                counts.least += size.start();
                counts.most += size.end();
            }
            // Like names have the same size, so the first of them stands for all.
            let is_like = |(other, its): &(Item, _)| {
                *its == size && stem(other.name).eq_ignore_ascii_case(stem(item.name))
            };
            if sized().position(|other| is_like(&other)) == Some(index) {
                let sign = |(it, _): (Item, _)| if it.is_output { 1 } else { -1 };
                counts.add(sized().filter(is_like).map(sign).sum(), size);
            }
        }
        counts
    }
}

/// The counts that a picture allows.
#[derive(Clone, Copy)]
struct Counts {
    /// How many inputs there are.
    least: i32,
    most: i32,
    /// A bit for each change of depth, with none in the middle.
    nets: u128,
}

impl Counts {
    const NOTHING: Self = Self {
        least: 0,
        most: 0,
        nets: 1 << 64,
    };

    fn add(&mut self, times: i32, size: RangeInclusive<i32>) {
        let shifted = size.map(|size| self.nets.rotate_left((times * size) as u32));
        self.nets = shifted.fold(0, |all, nets| all | nets);
    }

    fn allows(self, net: i32) -> bool {
        (-64..64).contains(&net) && self.nets >> (net + 64) & 1 == 1
    }

    fn only_net(self) -> Option<i32> {
        (self.nets.count_ones() == 1).then_some(self.nets.trailing_zeros() as i32 - 64)
    }
}

/// The parts of a comment, as they are read.
#[derive(Default)]
pub(super) struct Reading<'a> {
    cells: Option<Picture<'a>>,
    floats: Option<Picture<'a>>,
    may_vary: bool,
}

impl<'a> Reading<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_none() && self.floats.is_none()
    }

    pub(super) fn has_cells(&self) -> bool {
        self.cells.is_some()
    }

    /// Reads what is between two parentheses. Fails if it has no fixed effect.
    pub(super) fn read(&mut self, text: &'a [u8]) -> Option<()> {
        let mut tokens = Tokens(text);
        while tokens.clone().any(is_dash) {
            let mut rest = tokens.clone();
            let label = rest.next().filter(|it| is_among(it, "f: fs: r: s: d:"));
            // In `( f: x n -- f: y )`, the labels are those of single items.
            let side = rest.clone().take_while(|&it| it != b";");
            let label = label.filter(|_| side.filter(|it| is_among(it, "f:")).count() == 0);
            if label.is_some() {
                tokens = rest;
            }
            let picture = self.picture(&mut tokens)?;
            // As in `( F: r -- flag )` and `( F: r -- f )`.
            let is_flag = |it: Item| is_among(it.name, "f") && it.is_output;
            let has_cells = picture
                .items()
                .any(|it| it.kind == Kind::Cell || is_flag(it));
            let stack = match label.map(|label| label[0].to_ascii_lowercase()) {
                Some(b'r') => continue,
                Some(b'f') if !has_cells || self.has_cells() => &mut self.floats,
                // A defining word may go on to describe the words that it defines.
                _ if self.has_text() => break,
                _ => &mut self.cells,
            };
            if stack.replace(picture).is_some() {
                return None;
            }
        }
        Some(())
    }

    fn picture(&mut self, tokens: &mut Tokens<'a>) -> Option<Picture<'a>> {
        let (mut picture, mut is_output) = (Picture::default(), false);
        while let (before, Some(name)) = (tokens.clone(), tokens.next()) {
            match name {
                _ if is_dash(name) && !is_output => is_output = true,
                b";" | b"/" | b"," if is_output && tokens.clone().any(is_dash) => break,
                // A description follows.
                b"=" | b";" | b"\\" | b":" if is_output => tokens.0 = &[],
                _ if is_output && is_among(name, "f: r:") && tokens.clone().any(is_dash) => {
                    *tokens = before;
                    break;
                }
                _ if is_among(name, "f:") => {}
                _ => {
                    let kind = kind(name, |part| picture.items().any(|it| it.name == part));
                    if kind == Kind::Varying || is_output && name.ends_with(b",") {
                        return None;
                    }
                    // A zero may lie under a list.
                    self.may_vary |= name == b"0" && !is_output;
                    picture.push(name, kind, is_output)?;
                }
            }
        }
        // `x true|false` may mean `x true | false`, and `x|` may mean nothing.
        let outputs = || picture.items().filter(|it| it.is_output);
        self.may_vary |= outputs().any(|it| match it.name {
            [b'|', .., b'|'] => false,
            [b'|', ..] | [.., b'|'] => true,
            name => name.contains(&b'|') && outputs().count() > 1,
        });
        is_output.then_some(picture)
    }

    /// Reads what is between the braces of `{: a b | c -- d :}`.
    pub(super) fn read_locals(&mut self, text: &'a [u8]) -> Option<()> {
        let (mut tokens, mut inputs) = (Tokens(text), Picture::default());
        let arguments = tokens.clone().take_while(|&it| it != b"|" && !is_dash(it));
        for name in arguments.filter(|it| !is_among(it, "f: w: c:")) {
            // A `d:` counts for the second cell.
            let kind = Some(Kind::Plain).filter(|_| !is_among(name, "( \\"))?;
            inputs.push(if is_among(name, "d:") { b"d" } else { name }, kind, false)?;
        }
        while !is_dash(tokens.clone().next()?) {
            tokens.next();
        }
        for item in self.picture(&mut tokens)?.items() {
            // An output that is named after a local is like it.
            let is_local = inputs.items().any(|it| stem(it.name) == stem(item.name));
            let is_wide = is_local && item.kind == Kind::Double
                || item.kind == Kind::Plain && Tokens(text).any(|it| is_among(it, "d:"));
            let kind = if is_wide { Kind::Wide } else { item.kind };
            inputs.push(item.name, kind, true)?;
        }
        self.cells = Some(inputs);
        Some(())
    }

    pub(super) fn has_text(&self) -> bool {
        let mut items = self.cells.iter().flat_map(Picture::items);
        items.any(|item| item.kind == Kind::Text)
    }

    /// Whether it cannot be prose, nor run on into prose, as a comment with no `)` may.
    pub(super) fn looks_customary(&self) -> bool {
        let items = || {
            self.cells
                .iter()
                .chain(&self.floats)
                .flat_map(Picture::items)
        };
        let is_wordy = |it: &Item| it.kind != Kind::Cell && stem(it.name).len() > 2;
        let has_cell = items().any(|it| it.kind == Kind::Cell);
        items().filter(is_wordy).all(|it| has_cell && !it.is_output)
    }

    pub(super) fn comment(&self, clues: Clues) -> Comment {
        let cells = self.cells.unwrap_or_default();
        let mut counts = cells.counts(clues);
        if clues.has_body {
            counts.most += 1;
            counts.add(-1, 0..=1);
        }
        let floats = cells.items().filter(|it| it.kind == Kind::Float);
        let named_floats = floats.map(|it| if it.is_output { 1 } else { -1 }).sum();
        let is_plain = |it: Item| matches!(it.kind, Kind::Cell | Kind::Float | Kind::Double);
        let has_floats = cells.items().any(|it| it.kind == Kind::Float);
        Comment {
            cells: counts,
            floats: self.floats.map(|floats| floats.counts(Clues::default())),
            named_floats: (has_floats && cells.items().all(is_plain)).then_some(named_floats),
            may_vary: self.may_vary,
        }
    }
}

pub(super) struct Comment {
    /// With no part for floats, these count the floats as well.
    cells: Counts,
    floats: Option<Counts>,
    /// The change of the float stack, if the names among the cells make it plain.
    named_floats: Option<i32>,
    /// It can be read as allowing more than one depth.
    pub(super) may_vary: bool,
}

impl Comment {
    /// The fewest inputs that it may mean.
    pub(super) fn inputs(&self) -> Depth {
        Depth::new(self.cells.least, self.floats.map_or(0, |it| it.least))
    }

    /// How deep each stack may be read.
    pub(super) fn reach(&self) -> Depth {
        Depth::new(self.cells.most, self.floats.unwrap_or(self.cells).most)
    }

    pub(super) fn covers(&self, takes: Depth) -> bool {
        takes.max(self.reach()) == self.reach()
    }

    pub(super) fn allows(&self, Effect { takes, net }: Effect) -> bool {
        let uses_floats = takes.floats != 0 || net.floats != 0;
        self.covers(takes)
            && match self.floats {
                Some(floats) => self.cells.allows(net.cells) && floats.allows(net.floats),
                None if uses_floats && self.named_floats.is_some_and(|it| it != net.floats) => {
                    false
                }
                None => self.cells.allows(net.total()),
            }
    }

    /// Its effect, if it has only one reading.
    pub(super) fn effect(&self) -> Option<Effect> {
        let floats = self.floats.unwrap_or(Counts::NOTHING);
        let net = Depth::new(self.cells.only_net()?, floats.only_net()?);
        let takes = self.inputs();
        Some(Effect { takes, net })
    }
}
