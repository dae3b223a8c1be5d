//! No image makes the emulator panic or hang, and each gives the same run twice.

use std::time::Duration;

use beepy_emu::{Card, CardKind, Config, Machine};
use fastrand::Rng;

use crate::assembler::*;
use crate::guest::*;

/// Runs of registers: the first, and how many.
const REGISTERS: [(u32, u32); 18] = [
    (GPIO + 0x30, 11),
    (GPIO + 0x220, 7),
    (CCU + 0x830, 1),
    (CCU + 0x944, 1),
    (0x0205_0000, 2),
    (0x0205_0010, 3),
    (0x0250_0000, 8),
    (0x0250_2008, 5),
    (0x0300_2100, 3),
    (0x0402_0000, 17),
    (0x0402_0080, 4),
    (0x0402_0200, 1),
    (0x0402_6004, 2),
    (0x0402_6010, 4),
    (0x0402_6030, 3),
    (0x0402_6200, 1),
    (PLIC + 0x20_0000, 2),
    (CLINT + 0x4000, 2),
];

fn value(rng: &mut Rng) -> u32 {
    let sparse = rng.u32(..) & rng.u32(..);
    let address = BUFFER + 4 * rng.u32(..16);
    [
        0,
        1,
        !0,
        sparse,
        sparse & 0xFF,
        1 << rng.u32(..32),
        address,
        address / 4,
    ][rng.usize(..8)]
}

/// Clocks every block and connects its pins, so that more than the first check is reached.
fn pokes(rng: &mut Rng) -> Vec<u8> {
    let mut program = guest();
    program
        .write(CCU + 0x84C, 0x1_0001)
        .write(CCU + 0x91C, 0x1_0001)
        .write(CCU + 0x96C, 0x2_0002)
        .write(CCU + 0x830, 0x8000_010E)
        .write(CCU + 0x944, 0x8000_000B)
        .write(GPIO + 0x94, 0xFFF4_41FF)
        .write(GPIO + 0xF0, 0xF022_2222)
        .write(GPIO + 0x114, 0x555)
        .write(GPIO + 0x124, 0xFF33_FFFF);
    for word in 0..24 {
        program.write(BUFFER + 4 * word, value(rng));
    }
    let focus = rng.usize(..REGISTERS.len());
    for _ in 0..200 {
        let (first, count) = REGISTERS[(focus + rng.usize(..4)) % REGISTERS.len()];
        let address = first + 4 * rng.u32(..count);
        match rng.u8(..8) {
            0 => program.sleep(rng.u32(..300)),
            1 | 2 => program.read(address),
            _ => program.write(address, value(rng)),
        };
    }
    program.emit(WFI).bytes()
}

/// Random instructions, with a handler that steps over those that trap.
fn noise(rng: &mut Rng) -> Vec<u8> {
    const HANDLER: usize = 0x2000;
    let mut program = guest();
    program
        .set_csr(MSTATUS, 1 << 13)
        .set_csr(MTVEC, BASE as u32 + HANDLER as u32);
    let mut image = program.bytes();
    image.resize_with(HANDLER, || rng.u8(..));
    let mut handler = Program::default();
    handler.csrr(A, MEPC).addi(A, A, 2).csrw(MEPC, A).emit(MRET);
    [image, handler.bytes()].concat()
}

#[test]
fn random_images_stop_or_run_but_never_crash_the_emulator() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 20).unwrap();
    holdall_seeds::each_seed(4, |seed| {
        let mut rng = Rng::with_seed(seed);
        for image in [pokes(&mut rng), noise(&mut rng)] {
            let run = || {
                let config = Config {
                    card: Some(Card::open(&file, CardKind::Sdhc).unwrap()),
                    ..Config::default()
                };
                let mut machine = Machine::new(image.clone(), config).unwrap();
                (machine.run(Duration::from_millis(2)), machine.counters())
            };
            assert_eq!(run(), run());
        }
    });
}
