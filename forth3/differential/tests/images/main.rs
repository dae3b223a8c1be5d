//! Frozen images on both engines. The library's own tests of them cannot use the native one.

#[path = "../../../tests/words/disk.rs"]
mod disk;
mod fuzz;
mod mutate;
#[path = "../../../tests/embedding/freezing/rig.rs"]
mod rig;
#[path = "../../../tests/embedding/freezing/tree.rs"]
mod tree;

use forth3::{Config, Forth, WordSet};
use rig::{MOVING, PROGRAMS, relayed, unbroken};

fn native(sets: &'static [&'static WordSet]) -> Forth<()> {
    let mut forth = Forth::new((), Config::new(sets)).unwrap();
    forth.set_engine(forth3_native::eager_engine());
    forth
}

#[test]
fn machine_code_follows_the_tokens_of_words_that_have_moved() {
    let (program, sets) = MOVING;
    for fuel in [200, 900] {
        let mut next = sets.iter().cycle();
        let printed = relayed(program, fuel, || native(next.next().unwrap()));
        assert_eq!(printed, unbroken(native(sets[0]), program));
    }
}

#[test]
fn machine_code_can_be_frozen() {
    let vm = || native(forth3::word_sets::ALL);
    for program in PROGRAMS {
        assert_eq!(relayed(program, 61, vm), unbroken(vm(), program));
    }
}

#[test]
fn tokens_that_are_far_apart_take_machine_code_past_no_limit() {
    let mut forth = Forth::new((), Config::strict()).unwrap();
    let mut image = tree::Node::of(&forth.freeze().unwrap());
    image.field("next_token").number |= 0xf000;
    forth.set_engine(forth3_native::eager_engine());
    forth.thaw(&image.image()).unwrap();
    forth.eval(": go 9999 0 do loop ;  go").unwrap();
    assert!(forth.memory_used() < Config::strict().memory / 2);
}

/// Only the allocation tests spare the disk anything.
fn spared<R>(work: impl FnOnce() -> R) -> R {
    work()
}
