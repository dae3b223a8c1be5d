//! SPI1, the DMA controller and the panel.

use beepy_emu::{Check, Screen};

use crate::assembler::*;
use crate::guest::*;

const SPI: u32 = 0x0402_6000;
const DMAC: u32 = 0x0300_2000;
const PINS: u32 = GPIO + 0x94;
const SELECT: u32 = GPIO + 0xA0;
const DESCRIPTOR: u32 = BUFFER + 0x100;
const CLEAR: [u8; 2] = [0x04, 0x00];

impl Program {
    fn select(&mut self) -> &mut Self {
        self.write(SELECT, 1 << 10).sleep(6)
    }

    fn deselect(&mut self) -> &mut Self {
        self.sleep(2).write(SELECT, 0).sleep(2)
    }

    fn count(&mut self, len: usize) -> &mut Self {
        [0x30, 0x34, 0x38]
            .into_iter()
            .fold(self.write(SPI + 0x14, !0), |p, counter| {
                p.write(SPI + counter, len as u32)
            })
    }

    /// Sets XCH, leaving the rest of TCR.
    fn exchange(&mut self) -> &mut Self {
        self.li(A, SPI)
            .i_type(0x03, 2, B, A, 8)
            .li(C, 1 << 31)
            .i_type(0x33, 6, B, B, C.0)
            .s_type(0x23, 2, A, B, 8)
    }

    fn start(&mut self, bytes: &[u8]) -> &mut Self {
        bytes
            .iter()
            .fold(self.count(bytes.len()), |p, &byte| {
                p.write_byte(SPI + 0x200, byte)
            })
            .exchange()
    }

    fn complete(&mut self) -> &mut Self {
        self.wait(SPI + 0x14, 1 << 12, 1 << 12)
    }

    fn send(&mut self, bytes: &[u8]) -> &mut Self {
        self.select().start(bytes).complete().deselect()
    }
}

fn spi() -> Program {
    let mut program = guest();
    program
        .write(PINS, 0xFFF4_41FF)
        .write(CCU + 0x944, 0x8000_000B)
        .write(CCU + 0x96C, 0x2_0002);
    program.write(SPI + 8, 0x3140).write(SPI + 4, 3);
    program
}

/// Writes lines that are white but for their first and last pixels.
fn lines(numbers: &[u8]) -> Vec<u8> {
    let line = |&number| [&[number, 0xFE][..], &[0xFF; 48], &[0x7F, 0]].concat();
    [1].into_iter()
        .chain(numbers.iter().flat_map(line))
        .chain([0])
        .collect()
}

#[track_caller]
fn black_pixels(run: Run) -> Vec<(usize, usize)> {
    let run = run.finished();
    let all = (0..Screen::HEIGHT).flat_map(|y| (0..Screen::WIDTH).map(move |x| (x, y)));
    all.filter(|&(x, y)| run.machine.screen().is_black(x, y))
        .collect()
}

#[test]
fn the_panel_starts_as_noise_and_shows_what_it_is_sent() {
    assert!(black_pixels(spi().run()).len() > 40_000);
    assert_eq!(
        black_pixels(spi().send(&CLEAR).send(&lines(&[240])).run()),
        [(0, 239), (399, 239)]
    );
}

#[test]
fn a_line_without_its_trailing_clocks_does_not_show() {
    assert_eq!(
        black_pixels(spi().send(&CLEAR).send(&lines(&[1])[..53]).run()),
        []
    );
}

#[test]
fn the_controller_may_drive_chip_select_if_it_is_active_high() {
    let run = |tcr| {
        spi()
            .write(PINS, 0xFFF4_44FF)
            .write(SPI + 8, tcr)
            .start(&CLEAR)
            .complete()
            .run()
    };
    assert_eq!(black_pixels(run(0x1000)), []);
    run(0x1004).fails(Check::ChipSelect, "chip select");
}

#[test]
fn bytes_go_least_significant_bit_first_and_lines_count_from_one() {
    spi()
        .write(SPI + 8, 0x2140)
        .send(&CLEAR)
        .fails(Check::PanelData, "no command 0x20");
    assert_eq!(
        black_pixels(spi().write(SPI + 8, 0x2140).send(&[0x20, 0]).run()),
        []
    );
    spi()
        .send(&lines(&[0]))
        .fails(Check::PanelData, "no line 0");
    spi()
        .send(&lines(&[241]))
        .fails(Check::PanelData, "no line 241");
}

#[test]
fn the_clock_must_be_on_at_most_2_mhz_in_mode_0_and_on_its_pin() {
    spi()
        .write(CCU + 0x944, 0x8000_000A)
        .send(&CLEAR)
        .fails(Check::PanelClock, "SCK is 2.18");
    spi()
        .write(CCU + 0x944, 0xB)
        .send(&CLEAR)
        .fails(Check::GatedBlock, "module clock");
    spi()
        .write(SPI + 8, 0x3143)
        .send(&CLEAR)
        .fails(Check::PanelClock, "mode 3");
    spi()
        .write(PINS, 0xFFF4_51FF)
        .send(&CLEAR)
        .fails(Check::PinFunction, "PD11 on function 4");
}

#[test]
fn chip_select_must_frame_the_clocks_with_margins() {
    spi().start(&CLEAR).fails(Check::ChipSelect, "active high");
    spi()
        .write(SELECT, 1 << 10)
        .start(&CLEAR)
        .fails(Check::ChipSelect, "within 3 µs");
    spi()
        .select()
        .start(&CLEAR)
        .deselect()
        .fails(Check::ChipSelect, "before the last clock");
    spi()
        .select()
        .start(&CLEAR)
        .complete()
        .write(SELECT, 0)
        .fails(Check::ChipSelect, "within 1 µs");
    let mut program = spi();
    program
        .select()
        .start(&CLEAR)
        .complete()
        .sleep(2)
        .write(SELECT, 0);
    program
        .send(&CLEAR)
        .fails(Check::ChipSelect, "less than 1 µs");
}

#[test]
fn extcomin_must_move_at_least_every_two_seconds() {
    let toggle = |function: u32, micros| {
        let mut program = guest();
        program.write(GPIO + 0x30, function << 4);
        [2, 0, 2]
            .into_iter()
            .fold(&mut program, |p, level| {
                p.write(GPIO + 0x40, level).sleep(micros)
            })
            .run()
    };
    toggle(1, 1_999_000).finished();
    toggle(1, 2_001_000).fails(Check::Vcom, "PB1");
    toggle(0, 1_000_000).fails(Check::Vcom, "no edge for 2 s");
}

/// Sends two lines by DMA with the data cache on. `prepare` comes between the stores and the start.
fn dma(prepare: impl Fn(&mut Program) -> &mut Program) -> Program {
    let bytes = lines(&[1, 3]);
    let mut program = spi();
    program.enable_data_cache().send(&CLEAR);
    for (address, &byte) in (BUFFER..).zip(&bytes) {
        program.write_byte(address, byte);
    }
    let descriptor = [
        0x0117_0001,
        BUFFER,
        SPI + 0x200,
        bytes.len() as u32,
        0,
        0xFFFF_F800,
    ];
    for (address, word) in (DESCRIPTOR..).step_by(4).zip(descriptor) {
        program.write(address, word);
    }
    prepare(&mut program)
        .write(SPI + 0x18, 1 << 24 | 32 << 16)
        .write(DMAC, 4);
    program
        .write(DMAC + 0x108, DESCRIPTOR)
        .write(DMAC + 0x100, 1)
        .select()
        .count(bytes.len())
        .exchange();
    program
}

fn clean<'a>(program: &'a mut Program, lines: &[u32]) -> &'a mut Program {
    lines.iter().fold(program, |p, &line| p.cache(CLEAN, line))
}

fn clean_all(program: &mut Program) -> &mut Program {
    clean(program, &[BUFFER, BUFFER + 64, DESCRIPTOR]).emit(SYNC)
}

#[test]
fn dma_feeds_the_panel_and_finishes_before_the_wire() {
    let run = dma(clean_all)
        .await_interrupt(66)
        .complete()
        .deselect()
        .run();
    assert_eq!(black_pixels(run), [(0, 0), (399, 0), (0, 2), (399, 2)]);
    dma(clean_all)
        .await_interrupt(66)
        .deselect()
        .fails(Check::ChipSelect, "before the last clock");
}

#[test]
fn dma_needs_its_mbus_gate() {
    dma(|p| clean_all(p).write(CCU + 0x804, 0x800)).fails(Check::MbusGate, "0x804");
}

#[test]
fn dma_needs_every_line_and_the_descriptor_cleaned_and_synced() {
    let run = |lines: &[u32], sync| dma(|p| clean(p, lines).emit(sync)).complete().run();
    run(&[BUFFER, DESCRIPTOR], SYNC).fails(Check::DataCache, "0x41000040, which the core wrote");
    run(&[BUFFER, BUFFER + 64], SYNC).fails(Check::DataCache, "0x41000100, which the core wrote");
    run(&[BUFFER, BUFFER + 64, DESCRIPTOR], 0x13).fails(Check::DataCache, "sync.s");
    dma(|p| clean_all(p).write(BUFFER + 124, 0))
        .complete()
        .run()
        .finished();
}
