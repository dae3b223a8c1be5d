//! Ways to damage an image that its checksum does not show.

use fastrand::Rng;

use crate::tree::{Node, Shape, sealed, zigzag};

/// Small numbers, limits, and addresses in each area of memory.
#[rustfmt::skip]
const CELLS: [u32; 26] = [
    0, 1, 2, 3, 8, 32, 64, 255, 256, 1024, 0xffff, 0x1_0000, 70_000, 0xff_ffff, 0x1f00_0020,
    0x0101_0000, 0x1000_0000, 0x1400_0000, 0x4fff_fe00, 0x5000_0000, 0x5000_0040, 0x7fff_ffff, 0x8000_0000, 0xffff_ff00,
    0xffff_fffe, 0xffff_ffff,
];

/// The places of the variants of a frame and an operation that run a word.
const START: u64 = 0;
const USE: u64 = 3;

/// The way to a node from the root.
type Path = Vec<usize>;

pub(crate) struct Mutator<'a> {
    pub(crate) random: &'a mut Rng,
    pub(crate) image: Node,
    /// Another image, to take parts from.
    pub(crate) donor: &'a Node,
    /// The numbers of the built-in words that no program can name.
    pub(crate) helpers: &'a [u64],
}

fn all_of<'a>(node: &'a Node, path: &mut Path, each: &mut impl FnMut(&Path, &'a Node)) {
    each(path, node);
    for (place, part) in node.parts.iter().enumerate() {
        path.push(place);
        all_of(part, path, each);
        path.pop();
    }
}

fn cell(random: &mut Rng) -> u32 {
    match random.u8(..4) {
        0 => random.u32(..12),
        _ => random.choice(CELLS).unwrap(),
    }
}

fn invent(name: &'static str, shape: &'static Shape, random: &mut Rng) -> Node {
    let (mut number, mut bytes, mut parts) = (0, Vec::new(), Vec::new());
    match shape {
        Shape::Number => number = cell(random).into(),
        Shape::Fixed(len) => bytes.resize(*len, cell(random) as u8),
        Shape::Bytes => bytes.resize(random.usize(..9), random.u8(..128)),
        Shape::List(item) => parts.resize_with(random.usize(..3), || invent(name, item, random)),
        Shape::Nested(item) => parts.push(invent(name, item, random)),
        Shape::Record(fields) => parts.extend(fields.iter().map(|it| invent(it.0, &it.1, random))),
        Shape::Tuple(items) => parts.extend(items.iter().map(|it| invent(name, it, random))),
        Shape::Choice(choices) => {
            number = random.u64(..choices.len() as u64);
            parts.push(invent(name, &choices[number as usize], random));
        }
    }
    Node {
        name,
        shape,
        number,
        bytes,
        parts,
    }
}

impl Mutator<'_> {
    pub(crate) fn damaged(mut self) -> Vec<u8> {
        for _ in 0..1 << self.random.u8(..3).saturating_sub(self.random.u8(..2)) {
            match self.random.u8(..8) {
                0 => self.run_helpers(),
                1 => self.compile_built_in_word(),
                _ => self.change_a_field(),
            }
        }
        if self.random.u8(..10) > 0 {
            return self.image.image();
        }
        let mut body = self.image.body();
        let at = self.random.usize(..body.len());
        body[at] ^= 1 << self.random.u8(..8);
        sealed(&body)
    }

    /// Has a few helpers of one family find any stack.
    pub(crate) fn run_helpers(&mut self) {
        let (image, random) = (&mut self.image, &mut *self.random);
        let first = random.usize(..self.helpers.len());
        let family = &self.helpers[first..self.helpers.len().min(first + 4)];
        for _ in 0..random.u8(..14) {
            let near = cell(random).wrapping_add_signed(random.i32(-1..2));
            let cell = [cell(random), near, random.u32(..)][random.usize(..5) / 2];
            image.field("cells").push(&[zigzag(cell.cast_signed())]);
        }
        for _ in 0..random.u8(1..4) {
            image
                .field("frames")
                .push(&[START, *random.choice(family).unwrap()]);
        }
    }

    fn compile_built_in_word(&mut self) {
        let units = self
            .image
            .find("units")
            .map(|it| &mut it.parts[..])
            .unwrap_or_default();
        if let Some(ops) = self.random.choice(units).map(|unit| unit.field("ops")) {
            let at = self.random.usize(..ops.parts.len().max(1));
            ops.insert(
                at,
                &[
                    USE,
                    self.random.u64(..=self.helpers[self.helpers.len() - 1]),
                ],
            );
        }
    }

    /// Half the time each field is as likely as any other, however much it holds.
    fn change_a_field(&mut self) {
        let (random, mut nodes) = (&mut *self.random, Vec::new());
        all_of(&self.image, &mut Vec::new(), &mut |path, node| {
            if !matches!(node.shape, Shape::Nested(_) | Shape::Tuple([])) && path.len() > 2 {
                nodes.push((node.name, path.clone()));
            }
        });
        if random.bool() {
            let mut names = Vec::from_iter(nodes.iter().map(|it| it.0));
            names.sort_unstable();
            names.dedup();
            let name = random.choice(names);
            nodes.retain(|it| Some(it.0) == name);
        }
        let (_, path) = random.choice(&nodes).unwrap();
        let node = path
            .iter()
            .fold(&mut self.image, |node, &at| &mut node.parts[at]);
        let mut alike = Vec::new();
        all_of(self.donor, &mut Vec::new(), &mut |_, other| {
            if other.name == node.name && std::ptr::eq(other.shape, node.shape) {
                alike.push(other);
            }
        });
        match (random.u8(..8), random.choice(alike)) {
            (0 | 1, Some(other)) => *node = other.clone(),
            (2, _) => *node = invent(node.name, node.shape, random),
            _ => nudge(node, random),
        }
    }
}

fn nudge(node: &mut Node, random: &mut Rng) {
    let len = node.parts.len().max(node.bytes.len());
    let [at, other] = [(); 2].map(|()| random.usize(..len.max(1)));
    match (node.shape, random.u8(..5)) {
        (Shape::Number, 0) => node.number ^= 1 << random.u8(..32),
        (Shape::Number, 1) => node.number = cell(random).into(),
        (Shape::Number, _) => node.number = node.number.saturating_add_signed(random.i64(-4..5)),
        (Shape::Bytes, 0) => node.bytes.truncate(at),
        (Shape::Bytes, 1) => node.bytes = node.bytes.repeat(random.usize(2..300)),
        (Shape::Bytes | Shape::Fixed(_), _) if len > 0 => node.bytes[at] = random.u8(..),
        (Shape::List(item), 0) => node.parts.insert(at, invent(node.name, item, random)),
        (Shape::List(_), 1) if len > 0 => node.parts.insert(other, node.parts[at].clone()),
        (Shape::List(_), 2) if len > 0 => node.parts.swap(at, other),
        (Shape::List(_), 3) => node.parts.truncate(at),
        (Shape::List(_), _) if len > 0 => drop(node.parts.remove(at)),
        (Shape::Record(_) | Shape::Tuple(_), _) if len > 0 => nudge(&mut node.parts[at], random),
        _ => *node = invent(node.name, node.shape, random),
    }
}
