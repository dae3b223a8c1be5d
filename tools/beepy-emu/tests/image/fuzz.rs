//! Random keys, faults and file traffic, all at once. The drivers never misuse the hardware, and
//! all works again afterwards.

use beepy_emu::{CardKind, Fault, Firmware, Gesture, Key};
use clap::ValueEnum;
use fastrand::Rng;

use crate::beepy::{Beepy, millis};
use crate::disk::Disk;

const OTHER_KEYS: [Key; 14] = {
    use Key::*;
    [
        Microphone, Dollar, Space, Enter, Backspace, Alt, Sym, LeftShift, RightShift, Call, Berry,
        Trackpad, Back, EndCall,
    ]
};

const TRAFFIC: [&str; 5] = [
    r#": save s" log" w/o create-file throw >r here 9000 - 9000 r@ write-file r> close-file or throw ;"#,
    "9000 allot : blink 1 2 3 led::set pad 9 $50 i2c::read led::off ;",
    ": soon ( xt -- ) 30 random task::timeout drop 20 ms ;",
    ": churn begin ['] save soon ['] save catch drop ['] blink soon again ;",
    "0 ' churn task::fork constant churner",
];

/// A few keys go down together and come up in any order, or the trackpad moves.
fn flurry(rng: &mut Rng) -> Vec<Gesture> {
    let mut keys: Vec<Key> = (0..rng.usize(..4))
        .map(|_| match rng.bool() {
            true => Key::Letter(rng.u8(b'A'..=b'Z')),
            false => OTHER_KEYS[rng.usize(..OTHER_KEYS.len())],
        })
        .collect();
    let mut moves = Vec::from_iter(keys.iter().copied().map(Gesture::Press));
    let (right, down) = (rng.i8(..), rng.i8(..));
    moves.push(Gesture::Swipe { right, down });
    rng.shuffle(&mut keys);
    moves.extend(keys.into_iter().map(Gesture::Release));
    let pause = |gesture| [gesture, Gesture::Wait(millis(rng.u64(..40)))];
    moves.into_iter().flat_map(pause).collect()
}

#[test]
fn the_image_outlasts_random_keys_and_faults() {
    let faults = Fault::value_variants().iter().copied();
    let faults: Vec<Fault> = faults.filter(|&fault| fault != Fault::CoreTrap).collect();
    holdall_seeds::each_seed(2, |seed| {
        let (mut rng, disk) = (Rng::with_seed(seed), Disk::new());
        disk.put("sum.fs", "1200 34 + .");
        let mut beepy = Beepy::boot(|config| {
            config.firmware = rng.choice([Firmware::V1, Firmware::V3]);
            config.card = disk.card(rng.choice([CardKind::Sdhc, CardKind::Sdsc]).unwrap());
            (config.seed, config.eeprom) = (seed, true);
        });
        for line in TRAFFIC {
            beepy.tell(line).says("ok.");
        }
        for _ in 0..60 {
            let percent = rng.choice([0, 0, 2, 10, 50, 100]).unwrap();
            let fault = faults[rng.usize(..faults.len())];
            beepy.machine.set_fault(fault, percent);
            beepy.machine.perform(flurry(&mut rng));
            beepy.run(millis(200));
            if percent > 10 {
                beepy.machine.set_fault(fault, 0);
            }
        }
        for &fault in &faults {
            beepy.machine.set_fault(fault, 0);
        }
        beepy.tell("churner task::kill 6 7 * .").says("42 ok.");
        beepy.until("the last key", millis(100), |it| !it.machine.is_typing());
        beepy.run(millis(2000));
        // Losing the keyboard for a while frees any modifier that the flurries locked.
        beepy.machine.set_fault(Fault::I2cNack, 100);
        beepy.run(millis(10_000));
        beepy.machine.set_fault(Fault::I2cNack, 0);
        beepy.run(millis(2000));
        beepy
            .keys("\x03")
            .keys("include sum.fs\n")
            .shows("1234 ok.");
        assert_eq!(beepy.machine.counters().resets, 0);
    });
}
