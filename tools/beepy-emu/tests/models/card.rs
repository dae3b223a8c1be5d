//! SMHC0 and the card.

use std::fs;

use beepy_emu::{Boot, Card, CardKind, Check, Fault};

use crate::assembler::*;
use crate::guest::*;

const SMHC: u32 = 0x0402_0000;
const RAW_STATUS: u32 = SMHC + 0x38;
const RESPONSE: u32 = SMHC + 0x20;
const DESCRIPTOR: u32 = BUFFER + 0x1000;
const SELECTED: u32 = 0xB368 << 16;
const SLOW: u32 = 0x8000_010E;
const FAST: u32 = 0x8100_000B;

impl Program {
    fn clock(&mut self, clock: u32) -> &mut Self {
        self.write(CCU + 0x830, 0)
            .write(CCU + 0x830, clock)
            .write(SMHC + 4, 1 << 16)
            .write(SMHC + 0x18, 0x8020_2000)
    }

    fn command(&mut self, word: u32, argument: u32) -> &mut Self {
        self.write(RAW_STATUS, !0)
            .write(SMHC + 0x1C, argument)
            .write(SMHC + 0x18, 1 << 31 | word)
            .wait(RAW_STATUS, 4, 4)
    }

    fn identify(&mut self) -> &mut Self {
        self.command(0x8000, 0).sleep(2000).command(0x148, 0x1AA);
        for _ in 0..2 {
            self.command(0x177, 0)
                .command(0x69, 0x40FF_8000)
                .sleep(25_000);
        }
        self.command(0x1C2, 0).command(0x143, 0)
    }

    fn ready(&mut self) -> &mut Self {
        self.identify()
            .command(0x147, SELECTED)
            .command(0x177, SELECTED)
            .command(0x146, 2);
        self.write(SMHC + 0x0C, 1).clock(FAST)
    }

    /// Sets DMA up for two blocks at `BUFFER`.
    fn describe(&mut self) -> &mut Self {
        self.write(DESCRIPTOR, 0x8000_003C)
            .write(DESCRIPTOR + 4, 1024)
            .write(DESCRIPTOR + 8, BUFFER / 4);
        self.cache(CLEAN, DESCRIPTOR).emit(SYNC);
        self.write(SMHC, 0x30)
            .write(SMHC + 0x14, 1024)
            .write(SMHC + 0x84, DESCRIPTOR / 4)
            .write(SMHC + 0x80, 0x82)
    }

    fn read_blocks(&mut self, address: u32) -> &mut Self {
        self.describe()
            .command(0x3352, address)
            .wait(RAW_STATUS, 1 << 14, 1 << 14)
    }
}

fn smhc() -> Program {
    let mut program = guest();
    program
        .write(GPIO + 0xF0, 0xF022_2222)
        .write(GPIO + 0x114, 0x555)
        .write(CCU + 0x84C, 0x1_0001);
    program
        .write(SMHC + 0x50, 0xDEB)
        .write(SMHC + 0x100, 0x0200_0005)
        .write(SMHC + 0x140, 0);
    program.write(SMHC + 0x5C, 1 << 31).clock(SLOW);
    program
}

/// Runs with a card of 1 MiB whose blocks are filled with their numbers, and returns its bytes.
fn with_card(program: &mut Program, kind: CardKind, fault: Option<Fault>) -> (Run, Vec<u8>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let blocks = (0..2048).flat_map(|n: u32| [n as u8; 512]);
    fs::write(&file, Vec::from_iter(blocks)).unwrap();
    let card = Card::open(&file, kind).unwrap();
    let mut machine = program.machine(|config| config.card = Some(card));
    if let Some(fault) = fault {
        machine.set_fault(fault, 100);
    }
    (Run::of(machine), fs::read(&file).unwrap())
}

fn run(program: &mut Program) -> Run {
    with_card(program, CardKind::Sdhc, None).0
}

#[test]
fn the_card_answers_as_one_did_on_a_board() {
    let mut program = smhc();
    program
        .identify()
        .command(0x1C9, SELECTED)
        .read(RESPONSE + 4)
        .read(RESPONSE + 12);
    program
        .command(0x147, SELECTED)
        .read(RESPONSE)
        .command(0x177, SELECTED)
        .command(0x146, 2)
        .read(RESPONSE);
    assert_eq!(
        run(&mut program).log(),
        [1 << 16, 0x4000_0032, 0x700, 0x920]
    );
}

#[test]
fn an_empty_slot_times_out() {
    fn ask(program: &mut Program) -> &mut Program {
        program
            .command(0x148, 0x1AA)
            .read(RAW_STATUS)
            .read(GPIO + 0x100)
    }
    assert_eq!(ask(&mut smhc()).run().log(), [0x104, 0]);
    assert_eq!(run(ask(&mut smhc())).log(), [4, 0x40]);
}

#[test]
fn identification_is_limited_to_400_khz_and_the_rest_to_25_mhz() {
    run(smhc().clock(0x8000_010D).identify()).fails(Check::CardClock, "identified at 428.571 kHz");
    run(smhc().ready().clock(0x8100_0005).command(0x14D, SELECTED))
        .fails(Check::CardClock, "50 MHz");
}

#[test]
fn the_card_needs_a_pause_after_its_reset() {
    let ask_after = |micros| {
        run(smhc()
            .command(0x8000, 0)
            .sleep(micros)
            .command(0x148, 0x1AA)
            .read(RESPONSE))
    };
    assert_eq!(ask_after(2000).log(), [0x1AA]);
    ask_after(1500).fails(Check::Sequence, "CMD8 within 2 ms");
}

#[test]
fn the_module_clock_must_stop_for_a_change_of_rate_mode_or_phase() {
    for (register, value) in [
        (CCU + 0x830, FAST),
        (SMHC + 0x5C, 0),
        (SMHC + 0x140, 1 << 16),
    ] {
        run(smhc().write(register, value)).fails(Check::Clock, "ran");
        run(smhc().write(CCU + 0x830, 0).write(register, value)).finished();
    }
}

#[test]
fn dma_needs_the_set_up_of_the_vendors_loader() {
    for (offset, value, name) in [
        (0x50, 0, "debug register"),
        (0x100, 0x0200_0001, "card threshold"),
        (0x140, 1 << 17, "drive phases"),
        (0x5C, 0x8000_0010, "sample phase"),
    ] {
        let mut program = smhc();
        program.ready().write(CCU + 0x830, 0);
        run(program
            .write(SMHC + offset, value)
            .clock(FAST)
            .read_blocks(0))
        .fails(Check::Sequence, name);
    }
}

#[test]
fn the_last_descriptor_must_end_the_ring() {
    let mut program = smhc();
    program.ready().describe().write(DESCRIPTOR, 0x8000_001C);
    run(program.command(0x3352, 0).sleep(1000)).fails(Check::Sequence, "end the ring");
}

#[test]
fn the_reset_of_the_dma_engine_must_be_waited_for() {
    let control = SMHC + 0x80;
    run(smhc().write(control, 1).write(control, 0x82)).fails(Check::Sequence, "before its reset");
    run(smhc()
        .write(control, 1)
        .wait(control, 1, 0)
        .write(control, 0x82))
    .finished();
}

#[test]
fn the_bus_needs_its_pins_their_pull_ups_and_one_width() {
    run(smhc().write(GPIO + 0xF0, 0xF022_2F22).identify()).fails(Check::PinFunction, "PF2");
    run(smhc().ready().write(GPIO + 0x114, 0).read_blocks(0)).fails(Check::PinFunction, "pull-up");
    run(smhc().ready().write(SMHC + 0x0C, 0).read_blocks(0)).fails(Check::Sequence, "data lines");
}

#[test]
fn old_cards_are_addressed_by_byte_and_new_ones_by_block() {
    for (kind, address) in [(CardKind::Sdhc, 5), (CardKind::Sdsc, 5 * 512)] {
        let mut program = smhc();
        program
            .ready()
            .read_blocks(address)
            .read(BUFFER + 508)
            .read(BUFFER + 512)
            .read(SMHC + 0x88);
        assert_eq!(
            with_card(&mut program, kind, None).0.log(),
            [0x0505_0505, 0x0606_0606, 2]
        );
    }
}

#[test]
fn the_core_can_empty_the_fifo_itself() {
    let read = |words| {
        let mut program = smhc();
        program
            .ready()
            .write(SMHC, 1 << 31)
            .command(0x2351, 9)
            .wait(RAW_STATUS, 8, 8);
        run((0..words).fold(&mut program, |p, _| p.read(SMHC + 0x200)))
    };
    assert_eq!(read(128).log(), [0x0909_0909; 128]);
    read(129).fails(Check::Sequence, "read while empty");
}

#[test]
fn after_the_spl_the_card_can_be_read_at_once_but_identified_only_slowly() {
    let after_spl = |program: &mut Program| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, [7; 1024]).unwrap();
        let card = Card::open(&file, CardKind::Sdhc).ok();
        Run::of(program.machine(|config| (config.boot, config.card) = (Boot::Spl, card)))
    };
    let mut program = guest();
    program.command(0x2351, 1).wait(RAW_STATUS, 8, 8);
    assert_eq!(after_spl(program.read(SMHC + 0x200)).log(), [0x0707_0707]);
    after_spl(guest().identify()).fails(Check::CardClock, "identified at 12.5 MHz");
}

#[test]
fn a_write_reaches_the_file_and_leaves_the_card_busy() {
    let write = || {
        let mut program = smhc();
        program
            .ready()
            .write(BUFFER + 1020, !0)
            .describe()
            .command(0x3759, 3)
            .wait(RAW_STATUS, 1 << 14, 1 << 14);
        program
    };
    let (after, disk) = with_card(
        write().wait(SMHC + 0x3C, 1 << 9, 0).read_blocks(0),
        CardKind::Sdhc,
        None,
    );
    after.finished();
    assert_eq!(
        (disk[3 * 512 - 1], disk[3 * 512], &disk[5 * 512 - 5..][..6]),
        (2, 0, &[0, 255, 255, 255, 255, 5][..])
    );
    run(write().read_blocks(0)).fails(Check::Sequence, "while busy");
}

#[test]
fn a_read_by_dma_needs_its_lines_discarded_before_and_after() {
    let cached = || {
        let mut program = smhc();
        program.enable_data_cache().ready();
        program
    };
    assert_eq!(
        run(cached().read_blocks(1).cache(DISCARD, BUFFER).read(BUFFER)).log(),
        [0x0101_0101]
    );
    run(cached().cache(DISCARD, BUFFER).read_blocks(1).read(BUFFER))
        .fails(Check::DataCache, "which DMA wrote");
    run(cached().write(BUFFER, 0).read_blocks(1)).fails(Check::DataCache, "did not clean");
}

#[test]
fn injected_faults_show_in_the_status() {
    let status = |fault, program: &mut Program| {
        with_card(program.read(RAW_STATUS), CardKind::Sdhc, Some(fault))
            .0
            .log()
    };
    assert_eq!(
        status(Fault::CardTimeout, smhc().command(0x148, 0x1AA)),
        [0x104]
    );
    for (fault, bits) in [(Fault::CardDataTimeout, 0x204), (Fault::CardCrc, 0x8C)] {
        assert_eq!(
            status(
                fault,
                smhc().ready().describe().command(0x3352, 0).sleep(700_000)
            ),
            [bits]
        );
    }
    let mut program = smhc();
    program
        .ready()
        .describe()
        .command(0x3759, 0)
        .sleep(1_000_000)
        .read(SMHC + 0x3C);
    assert_eq!(status(Fault::CardBusy, &mut program), [0x204, 0x400C]);
}
