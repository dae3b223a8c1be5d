//! What the compiler must refuse, although no source makes the VM ask for it.

use forth3::code::{Bank, Cond, FloatAlu, Instr, Kind, Kind::*, Slot, engine::ORIGIN};

use super::{Address, Shape, Size};

/// Where the word under test starts.
const START: i32 = 100;

fn op(kind: Kind, imm: i32) -> Instr {
    let (d, a, b) = Default::default();
    Instr { kind, d, a, b, imm }
}

fn is_fit(code: &[Instr]) -> bool {
    let start = START as u32;
    let read = |pc: u32| Some(code[(pc - start) as usize]);
    let shape = Shape::of(start..start + code.len() as u32, read);
    shape.unwrap().is_some()
}

/// Checks a word that is fit with the number `fit` in it, and with none of `unfit`.
#[track_caller]
fn check<W: AsRef<[Instr]>>(fit: i32, unfit: &[i32], word: impl Fn(i32) -> W) {
    assert!(is_fit(word(fit).as_ref()), "{:?}", word(fit).as_ref());
    for &n in unfit {
        assert!(!is_fit(word(n).as_ref()), "{:?}", word(n).as_ref());
    }
}

fn keeping(items: i32, body: &[Instr]) -> alloc::vec::Vec<Instr> {
    let keeps = [op(Keep, 0)].repeat(items as usize);
    [&keeps, body, &[op(KeptDrop, items), op(Return, 0)]].concat()
}

#[test]
fn a_word_stays_inside_its_own_code() {
    assert!(!is_fit(&[]));
    for last in [Move, Burn, Call, Builtin, Branch(Cond::Eq)] {
        assert!(!is_fit(&[op(last, START)]), "{last:?}");
    }
    let tests = [Jump, Branch(Cond::Eq), BranchImm(Cond::Eq)];
    let loops = [Loop, LoopBy, PlusLoop, KeptLoop, KeptPlusLoop];
    for kind in tests.into_iter().chain(loops) {
        check(3, &[-1, 5, -START - 1], |to| {
            keeping(2, &[op(kind, START + to)])
        });
    }
    check(4000, &[4001], |len| [op(Return, 0)].repeat(len as usize));
}

#[test]
fn a_word_stays_inside_its_own_part_of_the_kept_stack() {
    check(250, &[251], |items| keeping(items, &[]));
    for kind in [KeptGet, KeptSet] {
        check(1, &[2, -1], |depth| keeping(2, &[op(kind, depth)]));
    }
    for kind in [KeptLoop, KeptPlusLoop] {
        check(2, &[1, 0], |n| keeping(n, &[op(kind, START + n)]));
    }
    check(1, &[2, -1], |n| [op(Keep, 0), op(KeptDrop, n), op(Halt, 0)]);
    check(1, &[0], |n| [op(Keep, 0), op(KeptDrop, n), op(Return, 0)]);
    // Paths that meet agree on the depth: around a loop, and past a `Keep`.
    check(1, &[0], |to| [op(Keep, 0), op(Jump, START + to)]);
    check(1, &[2], |to| {
        [op(Loop, START + to), op(Keep, 0), op(Halt, 0)]
    });
}

#[test]
fn a_word_stays_inside_the_float_window() {
    let by_one = [FloatConst, FloatMove, FloatFromCell, FloatFetch, FloatStore];
    for kind in by_one.into_iter().chain([FloatBinary(FloatAlu::Add)]) {
        let is_float =
            |&field: &usize| kind.uses()[field].is_some_and(|how| how.bank == Bank::Floats);
        for field in (0..3).filter(is_float) {
            check(31, &[32, 255], |slot| {
                let mut instr = op(kind, 0);
                *[&mut instr.d, &mut instr.a, &mut instr.b][field] = Slot(slot as u8);
                [instr, op(Return, 0)]
            });
        }
    }
}

#[test]
fn every_count_fits_in_an_instruction() {
    for kind in [Need, FloatNeed, Burn] {
        check(249, &[250, -250, i32::MIN], |n| keeping(0, &[op(kind, n)]));
    }
}

#[test]
fn a_leaf_and_a_pick_stay_inside_their_windows() {
    let leaf = |a: i32, b: i32| {
        let (a, b) = (Slot(a as u8), Slot(b as u8));
        [
            Instr {
                a,
                b,
                ..op(Leaf, 0)
            },
            op(Return, 0),
        ]
    };
    check(252, &[253], |a| leaf(a, 0));
    check(30, &[31, 255], |b| leaf(0, b));
    check(72, &[73, -73, i32::MIN], |top| {
        [op(Pick, top), op(Return, 0)]
    });
}

#[test]
fn a_fixed_address_is_in_data_space_and_within_reach() {
    let is_fixed = |address| Address::fixed(address, Size::Cell, 0xa000_0000).is_some();
    assert_eq!(
        [ORIGIN - 1, ORIGIN, 0x7000_0000].map(is_fixed),
        [false, true, true]
    );
    assert_eq!([0x7fff_fffd, 0x9000_0000].map(is_fixed), [false; 2]);
    assert!(Address::fixed(ORIGIN + 13, Size::Cell, ORIGIN + 16).is_none());
}
