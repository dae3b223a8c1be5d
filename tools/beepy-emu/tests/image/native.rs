//! Machine code that the image makes for itself, and the caches that stand in its way.

use std::path::Path;

use beepy_emu::{Boot, Check, Config, Machine, Stop};
use object::{Object, ObjectSection, SectionKind};

use crate::beepy::{Beepy, built, millis};

const SUM: &str = ": sum 0 300000 0 do i 7 and + loop ; sum .";

fn instructions(beepy: &mut Beepy, line: &str, answer: &str) -> u64 {
    let before = beepy.machine.counters().instructions;
    beepy.tell(line).says(answer);
    beepy.machine.counters().instructions - before
}

#[test]
fn busy_words_become_machine_code_with_the_data_cache_on_or_off() {
    for image in ["BEEPY_IMAGE", "BEEPY_IMAGE_NO_DCACHE"] {
        let mut beepy = Beepy::with_image(image, |config| config.boot = Boot::Sd);
        beepy.settle();
        let native = instructions(&mut beepy, SUM, "1050000 ok.");
        let interpreted = instructions(&mut beepy, "engine::interpreter sum .", "1050000 ok.");
        assert!(3 * native < interpreted, "{native} and {interpreted}");
    }
}

#[test]
fn new_code_can_take_the_place_of_old() {
    let mut beepy = Beepy::boot(|_| ());
    let sum = |step| format!("marker old : sum 0 3000000 0 do {step} + loop ; sum . old");
    let line = format!("engine::interpreter {} engine::native", sum(5));
    let interpreted = instructions(&mut beepy, &line, "15000000 ok.");
    for step in 1..=4 {
        let answer = format!("{} ok.", 3_000_000 * step);
        let native = instructions(&mut beepy, &sum(step), &answer);
        assert!(2 * native < interpreted, "{native} and {interpreted}");
    }
}

/// Shows that the tests above would fail if the image forgot the caches.
#[test]
fn without_its_fence_the_image_is_stopped() {
    let [sync_is, fence_i, nop] = [0x01B0_000B, 0x100F, 0x13].map(u32::to_le_bytes);
    let mut image = std::fs::read(built("BEEPY_IMAGE")).unwrap();
    for at in 4..image.len() - 4 {
        if image[at - 4..at] == sync_is && image[at..at + 4] == fence_i {
            image[at..at + 4].copy_from_slice(&nop);
        }
    }
    let mut machine = Machine::new(image, Config::default()).unwrap();
    machine.run(millis(300)).unwrap();
    machine.send_serial(format!("{SUM}\r").as_bytes());
    match machine.run(millis(300)) {
        Err(Stop::Misuse { check, .. }) => assert_eq!(check, Check::StaleCode),
        outcome => panic!("{outcome:?}"),
    }
}

/// The D1 traps on it, and a dependency's `AcqRel` fence would bring one in, perhaps on a path
/// that no test takes.
#[test]
fn the_image_has_no_fence_tso() {
    let elf = std::fs::read(Path::new(&built("BEEPY_IMAGE")).with_extension("")).unwrap();
    let elf = object::File::parse(elf.as_slice()).unwrap();
    let mut fences = Vec::new();
    for section in elf.sections().filter(|it| it.kind() == SectionKind::Text) {
        let mut code = section.data().unwrap();
        while let Some(&bytes) = code.first_chunk() {
            let word = u32::from_le_bytes(bytes);
            if word & 0x707F == 0x0F {
                fences.push((
                    word >> 20,
                    section.address() + section.size() - code.len() as u64,
                ));
            }
            code = &code[if word & 3 == 3 { 4 } else { 2 }..];
        }
    }
    // `fence iorw, iorw`, which shows that the search can find a fence.
    assert!(fences.iter().any(|&(sets, _)| sets == 0x0FF));
    fences.retain(|&(sets, _)| sets == 0x833);
    assert!(fences.is_empty(), "{fences:#x?}");
}
