//! Damaged images. Thawing and using one may not panic, hang or outgrow the quota.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fastrand::Rng;
use forth3::{Absent, Checker, Config, Forth, Fuel, Stop, ThrowCode, Xt, word_sets};
use pollster::block_on;

use crate::{
    disk::Disk,
    mutate::Mutator,
    rig::{MOVING, PROGRAMS, drive},
    tree::Node,
};

const MEMORY: usize = 1 << 20;
/// Hundreds of times what a trial takes.
const PATIENCE: Duration = Duration::from_secs(20);

/// What a user might type next.
#[rustfmt::skip]
const LINES: &[&str] = &[
    "words", "order", ".s f.s", "dict", "undo", "forget row", "forget square", "forget take",
    "see half", "see table", "see five", "see two", "see act", "see plus", "see scaled", "see undo",
    "see point", "see mine", "help sum", "locate sum", "dbg sum", "3 1 half", "tries", "later",
    "then ;", "loop ;", ";] ;", ";", "] a b i ;", "immediate", "doubling", "7 to five act", "0 0 / .",
    ": new 9 sum five table 0 / ; new", "marker m : x 1 ; m", "sqaure", "throw", "restore-input",
    "24 allocate . free . 900 allocate . 5000 resize . free .", "free", "1 block drop update flush",
    "s\" %drink%\" pad 80 substitute", "require inner.fs", "#> type", "0 hold", "wordlist set-current",
    ":noname name>string type true ; get-current traverse-wordlist", "-100 allot here 99 dump",
    ":noname name>interpret catch drop true ; get-current traverse-wordlist", "key", "quit",
];

fn vm(random: &mut Rng) -> Forth<()> {
    let mut config = Config::default();
    (config.memory, config.optimise) = (MEMORY, random.u8(..8) > 0);
    (config.data_stack, config.return_stack, config.float_stack) = (300, 300, 300);
    if random.u8(..40) == 0 {
        config.word_sets = Vec::from_iter(word_sets::ALL.iter().rev().copied()).leak();
    }
    let mut forth = Forth::new((), config).unwrap();
    forth.register("(heat)", |_: i32| ()).unwrap();
    forth.eval(": heat 25 min (heat) ;").unwrap();
    forth.register("answer", || 42).unwrap();
    if random.u8(..4) == 0 {
        forth.revoke("(heat)").unwrap();
    }
    forth
}

fn freeze(forth: &mut Forth<()>) -> Option<Vec<u8>> {
    forth.freeze_with(|_| Ok(Some(Vec::new()))).ok()
}

fn thaws(forth: &mut Forth<()>, image: &[u8]) -> bool {
    let is_accepted = forth.thaw_with(image, |_| Ok(Arc::new(0))).is_ok();
    assert!(forth.memory_used() <= MEMORY);
    is_accepted
}

/// Images from all through the programs.
fn sound_images() -> Vec<Vec<u8>> {
    let (mut images, random) = (Vec::new(), &mut Rng::with_seed(0));
    for program in PROGRAMS.iter().chain([&MOVING.0]).flat_map(|it| [it; 2]) {
        let mut forth = vm(random);
        forth.hold(Arc::new(0)).unwrap();
        forth.begin_source("program.fs", program).unwrap();
        drive(&mut forth, random.u64(40..90), |forth, _| {
            images.extend(freeze(forth));
            false
        });
        images.extend(freeze(&mut forth));
    }
    // Those with much in their memory are slow, and have little else to offer.
    images.retain(|image| image.len() < 10_000 || random.u8(..20) == 0);
    images
}

/// Runs the job for a while, and leaves it paused if it has not ended by then.
fn run(forth: &mut Forth<()>, disk: &mut Disk, random: &mut Rng) {
    for _ in 0..random.u8(..60) {
        let stop = forth.run(&mut Fuel(1 << random.u8(..12)));
        assert!(forth.memory_used() <= MEMORY);
        forth.output().clear();
        if random.u8(..16) == 0 {
            forth.glimpse();
        }
        match stop {
            Stop::Finished | Stop::Bye => return,
            Stop::Threw(report) => return drop(report.to_string()),
            Stop::OutOfFuel | Stop::OutputFull => {}
            Stop::File(request) => block_on(forth.serve_file(request, disk)),
            Stop::Terminal(request) => block_on(forth.serve_terminal(request, &mut Absent)),
            _ => forth.resume(Err(ThrowCode::UNSUPPORTED.into())),
        }
    }
}

fn use_further(forth: &mut Forth<()>, disk: &mut Disk, random: &mut Rng) {
    match random.u8(..16) {
        0 => drop(Checker::default().check(forth)),
        1 => drop(forth.interrupt(ThrowCode::INTERRUPTED).to_string()),
        2 => drop((
            forth.definitions().count(),
            forth.names().count(),
            forth.stack_for_prompt(),
        )),
        3 => forth.trim(),
        4 => drop(forth.fork(()).map(|child| *forth = child)),
        5..8 => drop(freeze(forth).map(|image| thaws(forth, &image))),
        _ => drop(forth.begin_line(random.choice(LINES).unwrap())),
    }
    run(forth, disk, random);
}

/// Says whether the image was accepted.
fn trial(seed: u64, images: &[Vec<u8>], helpers: &[u64]) -> bool {
    let random = &mut Rng::with_seed(seed);
    let [image, donor] = [(); 2].map(|()| Node::of(random.choice(images).unwrap()));
    let mut mutator = Mutator {
        random,
        image,
        donor: &donor,
        helpers,
    };
    if seed.is_multiple_of(3) {
        mutator.run_helpers();
        let (image, mut forth) = (mutator.image.image(), vm(random));
        let is_accepted = thaws(&mut forth, &image);
        run(&mut forth, &mut Disk::default(), random);
        return is_accepted;
    }
    let image = mutator.damaged();
    [None, forth3_native::eager_engine()]
        .into_iter()
        .all(|engine| {
            let (mut forth, disk) = (vm(random), &mut Disk::default());
            forth.set_engine(engine);
            let is_accepted = thaws(&mut forth, &image);
            if is_accepted {
                run(&mut forth, disk, random);
                (0..6).for_each(|_| use_further(&mut forth, disk, random));
            }
            is_accepted
        })
}

#[test]
fn no_image_hurts_its_host() {
    let (images, mut accepted) = (sound_images(), 0);
    let plain = Forth::new((), Config::default()).unwrap();
    let first = plain.find("dup").unwrap().0 & !0xffff;
    let is_named = |index: &u64| plain.name_of(Xt(first + *index as i32)).is_some();
    let last = (0..1 << 12).rfind(is_named).unwrap();
    let helpers = Vec::from_iter((0..last).filter(|index| !is_named(index)));
    let count = holdall_seeds::each_seed(150, |seed| {
        let start = Instant::now();
        accepted += u64::from(trial(seed, &images, &helpers));
        assert!(start.elapsed() < PATIENCE);
    });
    println!("{accepted} images were accepted");
    assert!(
        accepted > count / 5,
        "too few get past the checks to test what follows"
    );
}
