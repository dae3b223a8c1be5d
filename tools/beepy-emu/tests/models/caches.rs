//! Code that a program writes for itself, and lines that it discards.

use beepy_emu::{Boot, Check};

use crate::assembler::*;
use crate::guest::*;

const DISCARD_INSTRUCTIONS: u32 = 0x0100_000B;

/// Writes a function that returns `value` in `B`.
fn compile(program: &mut Program, value: u32) -> &mut Program {
    program
        .write(BUFFER, value << 20 | B.0 << 7 | 0x13)
        .write(BUFFER + 4, 0x8067)
}

fn call(program: &mut Program) -> &mut Program {
    program
        .li(A, BUFFER)
        .i_type(0x67, 0, Register(1), A, 0)
        .log(B)
}

fn run_new_code(publish: impl Fn(&mut Program) -> &mut Program) -> Run {
    call(publish(compile(guest().enable_data_cache(), 7))).run()
}

#[test]
fn new_code_needs_fence_i() {
    assert_eq!(run_new_code(|p| p.emit(FENCE_I)).log(), [7]);
    run_new_code(|p| p).fails(Check::StaleCode, "0x41000000");
    call(compile(&mut guest(), 7)).fails(Check::StaleCode, "without fence.i");
}

#[test]
fn a_clean_a_sync_and_a_discard_do_instead_but_only_together() {
    let whole = run_new_code(|p| p.cache(CLEAN, BUFFER).emit(SYNC).emit(DISCARD_INSTRUCTIONS));
    assert_eq!(whole.log(), [7]);
    run_new_code(|p| p.emit(SYNC).emit(DISCARD_INSTRUCTIONS)).fails(Check::StaleCode, "clean");
    run_new_code(|p| p.cache(CLEAN, BUFFER).emit(DISCARD_INSTRUCTIONS))
        .fails(Check::StaleCode, "clean");
    run_new_code(|p| p.cache(CLEAN, BUFFER).emit(SYNC)).fails(Check::StaleCode, "discard");
}

#[test]
fn code_that_has_run_needs_another_fence_when_it_is_replaced() {
    let replace = |fence| {
        let mut program = guest();
        call(compile(&mut program, 7).emit(FENCE_I));
        call(compile(&mut program, 8).emit(fence)).run()
    };
    assert_eq!(replace(FENCE_I).log(), [7, 8]);
    let plain_fence = 0x0FF0_000F;
    replace(plain_fence).fails(Check::StaleCode, "0x41000000");
}

#[test]
fn data_may_share_a_line_with_code() {
    assert_eq!(
        run_new_code(|p| p.emit(FENCE_I).write(BUFFER + 8, 1)).log(),
        [7]
    );
}

#[test]
fn a_patch_to_the_running_block_is_seen() {
    let mut program = guest();
    let next = program.here() as u32 + 20;
    program
        .write(next, 0x13)
        .emit(0x13)
        .fails(Check::StaleCode, "fence.i");
}

#[test]
fn discarding_a_dirty_line_loses_a_neighbours_store() {
    let run = |neighbour| {
        guest()
            .enable_data_cache()
            .write(neighbour, 5)
            .cache(DISCARD, BUFFER)
            .read(neighbour)
            .run()
    };
    assert_eq!(run(BUFFER + 64).log(), [5]);
    run(BUFFER + 60).fails(Check::DataCache, "discarded without being cleaned");
}

#[test]
fn invalidating_through_mcor_loses_stores_when_a_loader_left_the_cache_on() {
    let run = |boot| {
        let mut program = guest();
        program
            .write(BUFFER, 5)
            .set_csr(0x7C2, 0x7_0013)
            .read(BUFFER);
        Run::of(program.machine(|config| config.boot = boot))
    };
    assert_eq!(run(Boot::Fel).log(), [5]);
    run(Boot::Sd).fails(Check::DataCache, "0x41000000");
}
