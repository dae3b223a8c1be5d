//! Each request for memory that a file operation makes is refused in turn, and caches keep to
//! their share.

use std::{cell::Cell, collections::BTreeSet};

use crate::heap::allocated;
use holdall_kernel::{
    HeapUsage,
    fs::{self, BlockDevice, DeviceError, Fat, Medium, RamDisk},
    testing::Machine,
};

const TOTAL: usize = 8 << 20;
/// No task or object may take the last eighth of the heap, and no child the
/// last sixteenth.
const EDGES: [usize; 2] = [TOTAL / 8, TOTAL / 16];
/// All that an operation may use, with the kernel's buffers, which it cannot be refused.
const MOST_AT_ONCE: isize = 192 << 10;

thread_local! {
    /// Added to the allocator's count, as if another task held it.
    static BALLAST: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// Notes the heap during transfers, when every layer has its buffer.
struct Watched(RamDisk);

impl BlockDevice for Watched {
    async fn connect(&mut self) -> Result<Medium, DeviceError> {
        self.0.connect().await
    }

    async fn read(&mut self, first: u64, buf: &mut [u8]) -> Result<(), DeviceError> {
        PEAK.set(PEAK.get().max(allocated()));
        self.0.read(first, buf).await
    }

    async fn write(&mut self, first: u64, buf: &[u8]) -> Result<(), DeviceError> {
        PEAK.set(PEAK.get().max(allocated()));
        self.0.write(first, buf).await
    }

    async fn flush(&mut self) -> Result<(), DeviceError> {
        self.0.flush().await
    }
}

fn usage() -> HeapUsage {
    HeapUsage {
        used: (allocated() + BALLAST.get()).max(0) as usize,
        total: TOTAL,
    }
}

const PRELUDE: &str = r#"
    mkdir d  0 value f  create data 40000 allot
    : write s" d/out" r/w create-file throw to f
      data 40000 f write-file throw  0. f reposition-file throw
      data 40000 f read-file throw drop  f close-file throw ;
    s" s.fs" w/o create-file throw to f  s" : new 1 ; new drop" f write-line throw
    f close-file throw  write
    0 value job  0 value job-len  1 chan::new constant go
    : work go chan::recv drop  job job-len ['] evaluate catch ;
    : begin-job ( addr len -- task ) to job-len to job  0 ['] work task::fork  1 ms ;
    : outcome ( task -- ) task::join ?dup 0= if drop then cr .  depth 0 ?do drop loop ;"#;

const JOBS: [&str; 7] = [
    "write",
    "include s.fs",
    "cp d/out d/copy",
    "cat s.fs",
    "ls d",
    "mkdir e mv e d cd d rm e",
    "1 block drop update flush",
];

fn machine_with(card: RamDisk) -> Machine {
    BALLAST.set(-allocated());
    let machine = Machine::with_heap(usage);
    let kernel = machine.kernel();
    fs::mount(kernel, Fat::new(kernel, Watched(card)));
    machine
}

#[test]
fn caches_keep_to_their_share_and_are_given_up() {
    const WORDS: &str = r#"
        : name ( n -- addr len ) dup 100 / >r  0 <# #s 120 0 do 'x' hold loop '/' hold 2drop r> 0 #s #> ;
        : folders 40 0 do i 0 <# #s s" mkdir " holds #> evaluate loop ;
        : touch 4000 0 do i name w/o create-file throw close-file throw loop ;
        : look 0 do i name file-status throw drop loop ;"#;
    let card = RamDisk::formatted(64 << 20);
    let filled = machine_with(card.clone())
        .shell()
        .run(&format!("{WORDS} folders touch"));
    assert!(filled.ends_with("ok.\n"), "{filled}");

    let machine = machine_with(card);
    let shell = machine.shell();
    shell.run(&format!("{WORDS} df"));
    let before = allocated();
    assert_eq!(shell.run("4000 look"), "ok.\n");
    let cached = (allocated() - before) as usize;
    assert!(
        (TOTAL / 40..TOTAL / 32 + TOTAL / 128).contains(&cached),
        "{cached}"
    );
    BALLAST.set((TOTAL - TOTAL / 10) as isize - before);
    assert_eq!(shell.run("100 look"), "ok.\n");
    assert!(allocated() - before < 4096, "{}", allocated() - before);
}

#[test]
fn a_refusal_is_an_error_and_the_machine_carries_on() {
    let machine = machine_with(RamDisk::formatted(16 << 20));
    let shell = machine.shell();
    shell.run(PRELUDE);
    let mut most_used = 0;
    for job in JOBS {
        shell.run(&format!(r#": job-text s" {job}" ;"#));
        let mut outcomes = BTreeSet::new();
        let near_edges = EDGES.map(|edge| (edge - 512..edge + (48 << 10)).step_by(512));
        for free in near_edges.into_iter().flatten() {
            shell.run("job-text begin-job");
            let (ballast, before) = (BALLAST.get(), allocated());
            BALLAST.set((TOTAL - free) as isize - before);
            PEAK.set(before);
            let printed = shell.run("0 go chan::send outcome");
            BALLAST.set(ballast);
            most_used = most_used.max(PEAK.get() - before);
            outcomes.insert(printed.lines().last().unwrap().to_owned());
        }
        // A stack that cannot grow overflows, and the Block words have codes of their own.
        let other_refusals = ["-3 ok.", "-5 ok.", "-33 ok.", "-34 ok."];
        outcomes.retain(|outcome| !other_refusals.contains(&outcome.as_str()));
        assert_eq!(Vec::from_iter(outcomes), ["-8 ok.", "0 ok."], "{job}");
    }
    assert!((32 << 10..MOST_AT_ONCE).contains(&most_used), "{most_used}");
    let listing = shell.run("rm d/out rm d/copy rm d rm s.fs rm blocks.fb ls . df");
    assert_eq!(listing, "0 of 15M used, 15M free\nok.\n");
}
