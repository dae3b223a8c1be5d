//! The core against QEMU: the same bytes at the same address must leave the same memory.
//!
//! A harness loads every register from a pool of awkward values, puts one case's instructions in
//! a sea of illegal ones, and records the whole state at the trap that follows.

mod assembler;

use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assembler::*;
use beepy_emu::{Config, Machine, Stop};
use fastrand::Rng;
use holdall_qemu_tests::Process;

const MEBIBYTE: u32 = 1 << 20;
const POOLS: u32 = BASE as u32 + 0x4000;
const POOL_LEN: u32 = 4096;
/// Loads and stores land here.
const SCRATCH: u32 = POOLS + MEBIBYTE / 2;
const SCRATCH_LEN: usize = 0x4000;
const CASES: u32 = BASE as u32 + MEBIBYTE;
const CASE_LEN: u32 = 32;
const SLOT: u32 = BASE as u32 + 32 * MEBIBYTE;
/// The registers at the trap, then the number of cases done, then whether that is all.
const STATE: u32 = SLOT + 4 * MEBIBYTE;
const DONE: u32 = 512;
const FINISHED: u32 = 520;
const RECORDS: u32 = STATE + MEBIBYTE;
const FIELDS: [&str; 8] = [
    "x hash", "f hash", "fcsr", "mcause", "mepc", "mtval", "FS", "unused",
];
const RECORD_LEN: usize = 8 * FIELDS.len();

const FCSR: u32 = 0x003;
const MSCRATCH: u32 = 0x340;

#[derive(Clone, Copy, Debug)]
enum Pool {
    Integers,
    Singles,
    Doubles,
    Data,
    AlignedData,
    Code,
}

#[derive(Debug)]
struct Case {
    instructions: u64,
    x: Pool,
    f: Pool,
}

/// Runs of ones and zeros, which find carries and ties.
fn pattern(rng: &mut Rng) -> u64 {
    let mut ones = || u64::MAX >> rng.u32(..64);
    let (a, b, c) = (ones(), ones(), ones());
    [
        0,
        1,
        !0,
        a,
        !a,
        a ^ b,
        a ^ b ^ c,
        rng.u64(..),
        rng.u64(..) & a,
    ][rng.usize(..9)]
}

fn float(rng: &mut Rng, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let (most, bias) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
    // The ends of the range, the square roots of those, the integers' limits, and a single's.
    let centres = [
        0,
        0,
        most,
        bias,
        bias,
        bias / 2,
        bias + bias / 2,
        bias + 31,
        bias + 63,
        bias - 127,
        bias + 127,
    ];
    let spread = [0, 1, 2, fraction_bits as i64 + 3][rng.usize(..4)];
    let exponent = (centres[rng.usize(..centres.len())] + rng.i64(-spread..=spread)).clamp(0, most);
    let fraction = pattern(rng) & ((1 << fraction_bits) - 1);
    (rng.u64(..2) << exponent_bits | exponent as u64) << fraction_bits | fraction
}

fn pools(rng: &mut Rng) -> Vec<u64> {
    let middle = u64::from(SCRATCH) + SCRATCH_LEN as u64 / 2;
    let makers: [&dyn Fn(&mut Rng) -> u64; 6] = [
        &|rng| match rng.u8(..10) {
            0 => 1 << 63,
            1 => !0 << 31,
            2..5 => pattern(rng) as i32 as u64,
            _ => pattern(rng),
        },
        &|rng| {
            float(rng, 8, 23)
                | if rng.u8(..) < 4 {
                    rng.u64(..) << 32
                } else {
                    !0 << 32
                }
        },
        &|rng| float(rng, 11, 52),
        &|rng| middle + rng.u64(..4096),
        &|rng| middle + 8 * rng.u64(..8),
        &|rng| u64::from(SLOT) + 0x1000 + rng.u64(..4096),
    ];
    makers
        .iter()
        .flat_map(|make| (0..POOL_LEN).map(|_| make(rng)).collect::<Vec<_>>())
        .collect()
}

/// Sets `base + index * size` in `A`, where `C` holds the index.
fn element(program: &mut Program, base: u32, size: u32) {
    program
        .li(A, base)
        .i_type(0x13, 1, B, C, size.ilog2())
        .i_type(0x33, 0, A, A, B.0);
}

fn harness(cases: u32) -> Program {
    let (link, hash, factor) = (Register(1), Register(13), Register(14));
    let mut p = Program::default();
    let handler = BASE + 0x400;
    p.set_csr(MTVEC, handler as u32).li(C, 0);

    let next_case = p.here();
    element(&mut p, CASES, CASE_LEN);
    p.li(B, SLOT)
        .csrw(MEPC, B)
        .ld(C, A, 0)
        .sd(C, B, 0)
        .emit(FENCE_I);
    p.li(B, 0x3800)
        .csrw(MSTATUS, B)
        .ld(C, A, 24)
        .csrw(FCSR, C)
        .ld(C, A, 16);
    for n in 0..32 {
        p.i_type(0x07, 3, Register(n), C, 8 * n);
    }
    p.ld(link, A, 8);
    for n in (1..32).rev() {
        p.ld(Register(n), link, 8 * n);
    }
    p.emit(MRET);

    p.pad_to(handler).csrw(MSCRATCH, link).li(link, STATE);
    for n in 0..32 {
        p.sd(Register(n), link, 8 * n)
            .s_type(0x27, 3, link, Register(n), 256 + 8 * n);
    }
    p.csrr(A, MSCRATCH)
        .sd(A, link, 8)
        .ld(C, link, DONE)
        .li(factor, 0x9E37_79B9);
    element(&mut p, RECORDS, RECORD_LEN as u32);
    for file in 0..2 {
        p.li(hash, 0);
        for n in 0..32 {
            let multiply = 1 << 5 | factor.0;
            p.ld(B, link, 256 * file + 8 * n)
                .i_type(0x33, 0, hash, hash, multiply)
                .i_type(0x33, 0, hash, hash, B.0);
        }
        p.sd(hash, A, 8 * file);
    }
    for (field, csr) in (2..).zip([FCSR, MCAUSE, MEPC, MTVAL]) {
        p.csrr(B, csr).sd(B, A, 8 * field);
    }
    p.csrr(B, MSTATUS)
        .i_type(0x13, 5, B, B, 13)
        .i_type(0x13, 7, B, B, 3)
        .sd(B, A, 48);
    p.addi(C, C, 1)
        .sd(C, link, DONE)
        .li(B, cases)
        .branch(1, B, C, next_case);
    p.sd(C, link, FINISHED).emit(WFI);
    let sleep = p.here() - 4;
    p.branch(0, ZERO, ZERO, sleep);
    p
}

fn image(cases: &[Case], rng: &mut Rng) -> Vec<u8> {
    let mut image = harness(cases.len() as u32).bytes();
    let mut place = |address: u32, words: Vec<u64>| {
        image.resize((u64::from(address) - BASE) as usize, 0);
        image.extend(words.into_iter().flat_map(u64::to_le_bytes));
    };
    place(POOLS, pools(rng));
    place(SCRATCH, (0..SCRATCH_LEN / 8).map(|_| rng.u64(..)).collect());
    let row = |case: &Case| {
        let mut window = |pool| POOLS + 8 * (pool as u32 * POOL_LEN + rng.u32(..POOL_LEN - 32));
        let (x, f) = (window(case.x), window(case.f));
        let fcsr = rng.u64(..6) << 5 | if rng.u8(..) < 16 { rng.u64(..32) } else { 0 };
        [case.instructions, x.into(), f.into(), fcsr]
    };
    place(CASES, cases.iter().flat_map(row).collect());
    image
}

/// QEMU with nothing but a core and RAM from address 0, which is a file.
struct Qemu {
    process: Process,
    ram: tempfile::NamedTempFile,
}

impl Qemu {
    fn start(image: &[u8]) -> Self {
        let ram = tempfile::NamedTempFile::new().unwrap();
        ram.as_file().set_len((1152 * MEBIBYTE).into()).unwrap();
        ram.as_file().write_all_at(image, BASE).unwrap();
        let backend = format!(
            "memory-backend-file,id=ram,size=1152M,share=on,mem-path={}",
            ram.path().display()
        );
        let mut qemu = Command::new("qemu-system-riscv64");
        qemu.args("-M none,memory-backend=ram -m 1152M -nodefaults -display none".split(' '));
        qemu.args("-cpu rv64,h=false,zba=false,zbb=false,zbc=false,zbs=false".split(' '));
        qemu.args(["-object", &backend]);
        qemu.args(["-device", &format!("loader,addr={BASE},cpu-num=0")]);
        let process = Process::spawn(qemu.stdin(Stdio::null()));
        Self { process, ram }
    }

    fn memory(&self, address: u32, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.ram
            .as_file()
            .read_exact_at(&mut bytes, address.into())
            .unwrap();
        bytes
    }

    fn wait(&mut self) {
        let started = Instant::now();
        while self.memory(STATE + FINISHED, 8) == [0; 8] {
            assert_eq!(self.process.0.try_wait().unwrap(), None, "QEMU exited");
            assert!(
                started.elapsed() < Duration::from_secs(300),
                "QEMU never finished"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// Compares the cores on `cases`, of which at least `least_legal` percent must not trap.
fn compare(cases: Vec<Case>, least_legal: usize) {
    let image = image(&cases, &mut Rng::with_seed(cases.len() as u64));
    let mut qemu = Qemu::start(&image);
    let mut machine = Machine::new(image, Config::default()).unwrap();
    let stop = machine.run(Duration::from_secs(1));
    assert!(matches!(stop, Err(Stop::Halted { .. })), "{stop:?}");
    qemu.wait();

    let words = |bytes: &[u8]| -> Vec<u64> {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&b| u64::from_le_bytes(b))
            .collect()
    };
    let len = RECORD_LEN * cases.len();
    let ours = words(machine.memory(RECORDS.into(), len).unwrap());
    let theirs = words(&qemu.memory(RECORDS, len));
    let records = cases
        .iter()
        .zip(ours.chunks(FIELDS.len()).zip(theirs.chunks(FIELDS.len())));
    let differing = records.filter(|(_, (ours, theirs))| ours != theirs);
    let report: Vec<_> = differing
        .map(|(case, (ours, theirs))| format!("{case:x?}\n  ours {ours:x?}\n  QEMU {theirs:x?}"))
        .collect();
    assert!(
        report.is_empty(),
        "{} cases differ in {FIELDS:?}:\n{}",
        report.len(),
        report[..report.len().min(12)].join("\n")
    );
    let scratch = machine.memory(SCRATCH.into(), SCRATCH_LEN).unwrap();
    assert!(
        scratch == qemu.memory(SCRATCH, SCRATCH_LEN),
        "the stores differ"
    );

    let legal = ours
        .chunks(FIELDS.len())
        .filter(|record| record[4] != u64::from(SLOT))
        .count();
    assert!(
        100 * legal >= least_legal * cases.len(),
        "only {legal} cases were legal"
    );
}

fn case(word: u32, x: Pool) -> Case {
    let f = if word >> 25 & 1 == 0 {
        Pool::Singles
    } else {
        Pool::Doubles
    };
    Case {
        instructions: word.into(),
        x,
        f,
    }
}

fn generate(count: usize, mut make: impl FnMut(&mut Rng) -> Case) -> Vec<Case> {
    let mut rng = Rng::with_seed(7);
    (0..count).map(|_| make(&mut rng)).collect()
}

/// A random instruction with one of `opcodes`.
fn any_of(rng: &mut Rng, opcodes: &[u32]) -> u32 {
    rng.u32(..) << 7 | opcodes[rng.usize(..opcodes.len())]
}

/// Keeps an address from coming out of `x0`.
fn with_base(word: u32) -> u32 {
    word | u32::from(word >> 15 & 31 == 0) << 15
}

#[test]
fn integer_arithmetic() {
    let make = |rng: &mut Rng| {
        let word = any_of(rng, &[0x13, 0x1B, 0x33, 0x33, 0x3B, 0x3B, 0x37, 0x17]);
        let funct7 = [0, 1, 0x20, word >> 25][rng.usize(..4)];
        case(word & 0x01FF_FFFF | funct7 << 25, Pool::Integers)
    };
    compare(generate(30_000, make), 45);
}

#[test]
fn jumps_and_branches() {
    let make = |rng: &mut Rng| match any_of(rng, &[0x63, 0x63, 0x6F, 0x67]) {
        word if word & 0x7F == 0x67 => case(with_base(word & !0x6000), Pool::Code),
        // Far enough to clear the instruction itself.
        word => case(word | 1 << 25, Pool::Integers),
    };
    compare(generate(5_000, make), 60);
}

#[test]
fn loads_and_stores() {
    let make = |rng: &mut Rng| {
        case(
            with_base(any_of(rng, &[0x03, 0x23, 0x07, 0x27])),
            Pool::Data,
        )
    };
    compare(generate(10_000, make), 40);
}

#[test]
fn atomics() {
    let make = |rng: &mut Rng| {
        let mut word = with_base(any_of(rng, &[0x2F]) & !0x6000 | 0x2000);
        let operations = [0, 1, 2, 3, 4, 8, 12, 16, 20, 24, 28, word >> 27];
        word = word & 0x07FF_FFFF | operations[rng.usize(..operations.len())] << 27;
        let mut case = case(word, Pool::AlignedData);
        if word >> 27 == 3 && rng.bool() {
            let reserve = word & 0x000F_F07F | 2 << 27;
            case.instructions = u64::from(word) << 32 | u64::from(reserve);
        }
        case
    };
    compare(generate(5_000, make), 75);
}

#[test]
fn floating_point() {
    let make = |rng: &mut Rng| {
        let word = any_of(
            rng,
            &[
                0x53, 0x53, 0x53, 0x53, 0x53, 0x53, 0x53, 0x53, 0x43, 0x47, 0x4B, 0x4F,
            ],
        );
        let word = word & !(u32::from(rng.u8(..) > 2) << 26);
        if word & 0x7F != 0x53 {
            return case(word, Pool::Integers);
        }
        let any = word >> 27;
        let operations = [
            0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 8, 11, 20, 24, 24, 26, 28, 30, any,
        ];
        let operation = operations[rng.usize(..operations.len())];
        let rs2 = match operation {
            8 => rng.u32(..2),
            11 | 28 | 30 => rng.u32(..9) / 8,
            24 | 26 => rng.u32(..5),
            _ => word >> 20 & 31,
        };
        let mut case = case(
            word & 0x060F_FFFF | operation << 27 | rs2 << 20,
            Pool::Integers,
        );
        if operation == 8 {
            case.f = [Pool::Singles, Pool::Doubles][rs2 as usize];
        }
        case
    };
    compare(generate(150_000, make), 50);
}

#[test]
fn float_control_registers_and_traps() {
    let make = |rng: &mut Rng| {
        let access = any_of(rng, &[0x73]) & 0x000F_FFFF | rng.u32(1..=3) << 20;
        let (ecall, ebreak) = (0x73, 0x0010_0073);
        let word = match rng.u8(..20) {
            0 => ecall,
            1 => ebreak,
            _ => access,
        };
        case(word, Pool::Integers)
    };
    let mut cases = generate(2_000, make);
    // With funct3 0, these would be the return instructions of other modes.
    cases.retain(|case| case.instructions & 0x7000 != 0 || case.instructions >> 21 == 0);
    compare(cases, 60);
}

#[test]
fn every_compressed_instruction() {
    let make = |half: u32| {
        let x = match (half & 3, half >> 13) {
            (3, _) => return None,
            // A jump or a branch to itself would never end.
            (1, 5) if half & 0x1FFC == 0 => return None,
            (1, 6 | 7) if half & 0x1C7C == 0 => return None,
            (2, 4) if half & 0x7C == 0 => Pool::Code,
            (0 | 2, 1..=3 | 5..=7) => Pool::Data,
            _ => Pool::Integers,
        };
        Some(case(half, x))
    };
    compare((0..=0xFFFF).filter_map(make).collect(), 90);
}
