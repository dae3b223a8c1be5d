//! A reader and writer of format 1 that shares no code with the VM's, for making images by hand.

use forth3::image::{Kind, seal};

pub(crate) enum Shape {
    /// A varint.
    Number,
    /// So many bytes, which are not counted.
    Fixed(usize),
    Bytes,
    List(&'static Shape),
    /// Bytes that hold one record.
    Nested(&'static Shape),
    Record(&'static [(&'static str, Shape)]),
    Tuple(&'static [Shape]),
    /// An enum, or an option.
    Choice(&'static [Shape]),
}

use Shape::{Bytes, Choice, Fixed, List, Nested, Number, Record, Tuple};

macro_rules! record {
    ($($name:ident: $shape:expr),* $(,)?) => { Record(&[$((stringify!($name), $shape)),*]) };
}

const NONE: Shape = Tuple(&[]);
const BYTE: Shape = Fixed(1);
const FLAG: Shape = Choice(&[NONE, NONE]);
const MAYBE: Shape = Choice(&[NONE, Number]);
const PAIR: Shape = Tuple(&[Number, Number]);
const NUMBERS: Shape = List(&Number);
const SHAPE: Shape = Choice(&[NONE, NONE, NONE]);
const LOCALS: Shape = List(&Tuple(&[SHAPE, Bytes]));
const SPARSE: Shape = record! { len: Number, runs: List(&Tuple(&[Number, Bytes])) };
const FAULT: Shape = Tuple(&[Number, Choice(&[NONE, Bytes]), FLAG]);

#[rustfmt::skip]
const OPS: Shape = List(&Choice(&[
    BYTE, Number, Number, Number, Number, Number, Number, Number, Number, Number, BYTE, BYTE,
    Number, Number, Number, BYTE, BYTE, Number, Number, Number, Number, NONE, Number, Number, Number,
]));
#[rustfmt::skip]
const ROLE: Shape = Choice(&[
    NONE, Number, Tuple(&[Number, SHAPE]), NONE, Number, Number, Number,
    Tuple(&[Number, Choice(&[NONE, SHAPE])]), Tuple(&[Number, SHAPE]), Number, NONE,
]);
const WORD: Shape = record! {
    name: Tuple(&[Number, BYTE]), role: ROLE, token: Number, list: Number,
    flags: Tuple(&[FLAG, FLAG, FLAG, FLAG]), source: Choice(&[NONE, PAIR]),
};
const FAMILY: Shape = record! {
    len: Number, fingerprint: Fixed(4), first_token: MAYBE,
    named: List(&Tuple(&[Number, Bytes, FLAG, MAYBE, MAYBE])),
};
const UNIT: Shape = record! {
    skipped: Number, word: Number, owner: MAYBE, indent: Number, locals: LOCALS, ops: OPS,
};
const LAYER: Shape = record! {
    below: MAYBE, permanent: List(&Choice(&[FAMILY, FAMILY, WORD])),
    words: List(&record! { header: WORD, origin: Tuple(&[PAIR, PAIR]) }), units: List(&UNIT),
    text: Tuple(&[Number, Bytes]), included: List(&Tuple(&[PAIR, Number])), next_token: Number,
    latest: MAYBE, highest_list: Number, own_words: Number, last_file: Number, revoked: NUMBERS,
    homonyms: NUMBERS,
};
const ANNEX: Shape = record! {
    heap: List(&Choice(&[Number, Number, PAIR])), reuse: NUMBERS, given_back: Number,
    substitutions: List(&Tuple(&[Bytes, Bytes])), block_buffers: List(&Tuple(&[BYTE, MAYBE, FLAG])),
    unread: Bytes,
};
const CATCH: Shape = record! {
    has_begun: FLAG, serial: Number, depths: Tuple(&[PAIR, PAIR, PAIR]), was_compiling: FLAG,
};
const SOURCE: Shape = record! {
    input: Choice(&[NONE, NONE, NONE, NONE, Bytes, Number, NONE]), file_name: Bytes, identity: Bytes,
    serial: Number, line: PAIR, line_number: Number, offsets: PAIR, parsed: PAIR, word_start: Number,
    unclosed: Choice(&[NONE, Tuple(&[SHAPE, PAIR])]), buffer_start: Number, outer: PAIR,
};
const DEFINITION: Shape = record! {
    named_word: Number, open_word: Number, open_ops: OPS,
    control: List(&Tuple(&[Choice(&[Number, Number, PAIR, Number]), Bytes, PAIR])),
    open_locals: LOCALS, began: PAIR, unclosed_string: Choice(&[NONE, PAIR]), open_text: Bytes,
    source_depth: Number, text_from: Number,
};
const VM: Shape = record! {
    layer: Tuple(&[Number, Choice(&[NONE, BYTE])]), below_origin: Number, bytes: SPARSE, here: Number,
    buffer_set: Tuple(&[Number, FLAG]), annex: Choice(&[NONE, ANNEX]), order: Tuple(&[Number, NUMBERS]),
    cells: NUMBERS, floats: List(&Fixed(8)), kept: NUMBERS, loose: Tuple(&[NUMBERS, Number]),
    borrowed: List(&Tuple(&[Number, OPS])), frames: List(&Choice(&[Number, PAIR, PAIR, CATCH])),
    sources: List(&SOURCE), definitions: List(&DEFINITION), finished_files: NUMBERS, serial: Number,
    last_error: Choice(&[NONE, FAULT]), ending: Choice(&[NONE, Choice(&[NONE, FAULT])]), has_quit: FLAG,
    picture_start: Number, next_string: BYTE, output: Bytes,
};
static WHOLE: Shape = record! {
    common: Nested(&record! { layers: List(&Nested(&LAYER)), buffers: List(&List(&SPARSE)) }),
    vm: Nested(&VM), objects: List(&Bytes), handles: List(&PAIR), next_handle: MAYBE,
};

const HEADER: usize = 16;

#[derive(Clone)]
pub(crate) struct Node {
    /// That of the nearest field that it is in.
    pub(crate) name: &'static str,
    pub(crate) shape: &'static Shape,
    /// Its value, or which choice it is.
    pub(crate) number: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) parts: Vec<Node>,
}

fn take_number(rest: &mut &[u8]) -> u64 {
    let len = rest.iter().position(|&byte| byte < 0x80).unwrap() + 1;
    let digits = rest.split_off(..len).unwrap().iter();
    digits.rfold(0, |high, &byte| high << 7 | u64::from(byte & 0x7f))
}

fn put_number(mut number: u64, to: &mut Vec<u8>) {
    while number >= 0x80 {
        to.push(number as u8 | 0x80);
        number >>= 7;
    }
    to.push(number as u8);
}

/// How a cell is stored.
pub(crate) fn zigzag(cell: i32) -> u64 {
    (cell << 1 ^ cell >> 31).cast_unsigned().into()
}

/// The image with this body, and the right checksum.
pub(crate) fn sealed(body: &[u8]) -> Vec<u8> {
    // The checksum is a CRC-32.
    let step = |crc: u32, _| crc >> 1 ^ ((crc & 1) * 0xedb8_8320);
    let crc = (body.iter()).fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    let header = seal(Kind::Vm, &()).unwrap();
    [&header[..HEADER - 4], &(!crc).to_le_bytes(), body].concat()
}

impl Node {
    pub(crate) fn of(image: &[u8]) -> Self {
        Self::read("", &WHOLE, &mut &image[HEADER..])
    }

    fn read(name: &'static str, shape: &'static Shape, rest: &mut &[u8]) -> Self {
        let (mut bytes, mut parts) = (Vec::new(), Vec::new());
        let number = match shape {
            Fixed(len) => *len as u64,
            Record(_) | Tuple(_) => 0,
            _ => take_number(rest),
        };
        match shape {
            Number => {}
            Fixed(_) | Bytes => bytes = rest.split_off(..number as usize).unwrap().into(),
            List(item) | Nested(item) => {
                let mut inside = rest.split_off(..number as usize).unwrap();
                while !inside.is_empty() {
                    parts.push(Self::read(name, item, &mut inside));
                }
            }
            Record(fields) => parts.extend(fields.iter().map(|it| Self::read(it.0, &it.1, rest))),
            Tuple(items) => parts.extend(items.iter().map(|it| Self::read(name, it, rest))),
            Choice(choices) => parts.push(Self::read(name, &choices[number as usize], rest)),
        }
        Self {
            name,
            shape,
            number,
            bytes,
            parts,
        }
    }

    pub(crate) fn body(&self) -> Vec<u8> {
        let mut inside = self.bytes.clone();
        self.parts
            .iter()
            .for_each(|part| inside.extend(part.body()));
        let mut whole = Vec::new();
        match self.shape {
            Number | Choice(_) => put_number(self.number, &mut whole),
            Bytes | List(_) | Nested(_) => put_number(inside.len() as u64, &mut whole),
            Fixed(_) | Record(_) | Tuple(_) => {}
        }
        whole.append(&mut inside);
        whole
    }

    pub(crate) fn image(&self) -> Vec<u8> {
        sealed(&self.body())
    }

    /// The first field with this name, at any depth.
    pub(crate) fn field(&mut self, name: &str) -> &mut Self {
        self.find(name).expect(name)
    }

    pub(crate) fn find(&mut self, name: &str) -> Option<&mut Self> {
        if self.name == name {
            return Some(self);
        }
        self.parts.iter_mut().find_map(|part| part.find(name))
    }

    /// Puts an item in a list, given the varints that it consists of.
    pub(crate) fn insert(&mut self, at: usize, numbers: &[u64]) {
        let (List(item), mut bytes) = (self.shape, Vec::new()) else {
            panic!("{} is not a list", self.name);
        };
        numbers.iter().for_each(|&it| put_number(it, &mut bytes));
        let item = Self::read(self.name, item, &mut &bytes[..]);
        self.parts.insert(at, item);
    }

    pub(crate) fn push(&mut self, numbers: &[u64]) {
        self.insert(self.parts.len(), numbers);
    }
}
