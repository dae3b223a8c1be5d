//! Seeded random mixtures of fork, kill, timeout, send and close.
//!
//! A ledger outside the tasks notes each message straight after it is sent or received. Whatever
//! happens to the tasks, every message that was sent must be received once, and in order.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use fastrand::Rng;
use holdall_kernel::{Vm, forth3::Error};

use crate::{PRELUDE, heap, ok, ps};

const CHANNELS: usize = 3;
const WORKERS: usize = 8;

struct Ledger {
    issued: i32,
    delivered: usize,
    in_flight: [VecDeque<i32>; CHANNELS],
}

holdall_kernel::words! {
    static WORDS: "test" {
        "fresh" "( -- x )" "A message that is like no other." => fresh,
        "sent" "( x index -- )" "Note that x is in a channel." => sent,
        "got" "( x index -- )" "Check that x was next in a channel." => got,
    }
}

fn ledger(vm: &Vm) -> Rc<RefCell<Ledger>> {
    vm.host().kernel().service().unwrap()
}

fn fresh(vm: &mut Vm) -> Result<(), Error> {
    let ledger = ledger(vm);
    ledger.borrow_mut().issued += 1;
    vm.push(ledger.borrow().issued)
}

fn sent(vm: &mut Vm) -> Result<(), Error> {
    let (index, message) = (vm.pop()? as usize, vm.pop()?);
    ledger(vm).borrow_mut().in_flight[index].push_back(message);
    Ok(())
}

fn got(vm: &mut Vm) -> Result<(), Error> {
    let (index, message) = (vm.pop()? as usize, vm.pop()?);
    let ledger = ledger(vm);
    let mut ledger = ledger.borrow_mut();
    assert_eq!(ledger.in_flight[index].pop_front(), Some(message));
    ledger.delivered += 1;
    Ok(())
}

/// Channels 0 and 1 carry cells, and channel 2 carries strings. Each word starts a new slice
/// first, so that it is never preempted between a transfer and its entry in the ledger.
const VOCABULARY: &str = "\
create channels 3 cells allot  variable text
: chan cells channels + @ ;
: open 3 0 do i 1+ chan::new i cells channels + ! loop ;
: give task::yield fresh swap 2dup chan chan::send sent ;
: offer task::yield fresh swap 2dup chan chan::try_send if sent else 2drop then ;
: take task::yield dup chan chan::recv swap got ;
: peek task::yield dup chan chan::try_recv if swap got else drop then ;
: either task::yield 0 chan 1 chan 2 chan::recv_any 1 chan = negate got ;
: watch 0 chan 1 chan 2 chan 3 chan::select drop ;
: give-text task::yield fresh text ! text 4 2 chan chan::send_bytes text @ 2 sent ;
: take-text task::yield text 4 2 chan chan::recv_bytes drop text @ 2 got ;
: burn 0 do loop ;
: expected dup -4004 = over task::timed_out = or if drop else throw then ;
: guarded catch expected ;
: within-ms task::timeout expected ;
: start 1 ['] guarded task::fork ;
: reap task::join dup task::killed <> and throw drop ;
: cut swap start swap sleep::us dup task::kill reap ;
: drain 2 0 do begin i chan chan::count while i take repeat loop
  begin 2 chan chan::count while take-text repeat  3 0 do i chan bag::drop loop ;";

/// One step for worker `me`, which may start only the workers before it.
fn step(random: &mut Rng, me: usize) -> String {
    let channel = random.usize(..2);
    let other = format!("['] worker{}", random.usize(..me.max(1)));
    match random.u8(..if me == 0 { 40 } else { 60 }) {
        0..8 => format!("{channel} give"),
        8..14 => format!("{channel} take"),
        14..16 => format!("{channel} offer"),
        16..18 => format!("{channel} peek"),
        18..21 => "either".into(),
        21..23 => "watch".into(),
        23..27 => "give-text".into(),
        27..31 => "take-text".into(),
        31..35 => format!("{} sleep::us", random.u32(..1500)),
        35..39 => format!("{} burn", random.u32(1..30_000)),
        39 if random.u8(..4) == 0 => format!("{} chan chan::close", random.usize(..CHANNELS)),
        39 => "task::yield".into(),
        40..46 => format!("{other} {} within-ms", random.u32(..3)),
        46..52 => format!("{other} {} cut", random.u32(..2000)),
        52..56 => format!("{other} start bag::drop"),
        56..59 => format!("{other} start reap"),
        _ => "task::kill_all".into(),
    }
}

/// Runs one seed's program twice, and says how many messages were delivered.
fn run(seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    let machine = heap::machine(64 << 20);
    let ledger = Rc::new(RefCell::new(Ledger {
        issued: 0,
        delivered: 0,
        in_flight: [(); CHANNELS].map(|()| VecDeque::with_capacity(8)),
    }));
    machine.kernel().provide(Rc::clone(&ledger));
    machine.kernel().add_words(&WORDS);
    let shell = machine.shell();
    ok(&shell, PRELUDE);
    ok(&shell, VOCABULARY);
    for me in 0..WORKERS {
        let steps: Vec<_> = (0..6).map(|_| step(&mut random, me)).collect();
        ok(&shell, &format!(": worker{me} {} ;", steps.join(" ")));
    }
    let starts = (0..16).map(|_| format!("['] worker{} start bag::drop ", random.usize(..WORKERS)));
    let starts: String = starts.collect();
    ok(
        &shell,
        &format!(": round open {starts} 30 sleep::ms task::kill_all drain ;"),
    );
    drop(starts);
    let used = [(); 2].map(|()| {
        assert_eq!(ok(&shell, "round bag"), "", "seed {seed}");
        assert!(
            ledger.borrow().in_flight.iter().all(VecDeque::is_empty),
            "seed {seed}"
        );
        assert_eq!(ps(&shell).len(), 1, "seed {seed}");
        heap::used()
    });
    assert_eq!(used[0], used[1], "seed {seed}");
    ledger.borrow().delivered
}

#[test]
fn no_message_is_lost_or_repeated_and_nothing_leaks() {
    let mut delivered = 0;
    let runs = holdall_seeds::each_seed(40, |seed| delivered += run(seed) as u64);
    assert!(delivered > 10 * runs);
}
