//! Rounds of mixed work on one shell (see `round.fs`), with noise on the line, while another shell
//! is questioned. Memory must stay flat, and every answer must come.
//!
//! It takes a number of seconds, and the simulator's path if that is to be soaked and not QEMU.

mod target;

use std::{
    collections::BTreeMap,
    env,
    path::Path,
    time::{Duration, Instant},
};

use fastrand::Rng;
use holdall_qemu_tests::{Card, Devices, Guest};
use holdall_wire::{
    Port,
    frame::{self, Frame, Segment, Splitter},
};

use target::{Simulator, Target};

const WORKER: Port = Port(11);
const BYSTANDER: Port = Port(12);
/// How far the heap's resting level may rise between the first and the last quarter of the run.
const DRIFT: usize = 4096;

struct Line {
    target: Box<dyn Target>,
    splitter: Splitter,
    printed: BTreeMap<Port, String>,
}

impl Line {
    fn send(&mut self, port: Port, payload: impl AsRef<[u8]>) {
        let mut bytes = vec![frame::DELIMITER];
        frame::encode(port, payload.as_ref(), &mut bytes);
        self.target.send(bytes);
    }

    /// The shell's next line, if it is here. Any line but a good one is a failure.
    fn answer(&mut self, shell: Port) -> Option<String> {
        let printed = self.printed.get_mut(&shell)?;
        let line: String = printed.drain(..=printed.find('\n')?).collect();
        assert!(line.ends_with("ok.\n"), "shell {shell}: {line}{printed}");
        Some(line)
    }

    /// The heap's level after a round, if the round is over.
    fn level(&mut self) -> Option<usize> {
        let printed = self.printed.get_mut(&WORKER)?;
        let report = printed.strip_suffix("over ok.\n")?;
        let level = (report.split_once("calm\n"))
            .and_then(|(_, rest)| rest.strip_prefix("used ")?.strip_suffix(" ok.\n"));
        let level = level.unwrap_or_else(|| panic!("a round failed:\n{report}"));
        let level = level.parse().expect(level);
        printed.clear();
        Some(level)
    }

    fn ask(&mut self, shell: Port, question: &str) -> String {
        self.send(shell, format!("{question}\n"));
        let asked = Instant::now();
        loop {
            if let Some(answer) = self.answer(shell) {
                return answer;
            }
            assert!(asked.elapsed().as_secs() < 60, "no answer to {question}");
            for byte in self.target.receive() {
                if let Some(Segment::Bytes(bytes)) = self.splitter.push(byte)
                    && let Some(frame) = Frame::decode(&bytes)
                    && [WORKER, BYSTANDER].contains(&frame.port)
                {
                    let text = String::from_utf8_lossy(&frame.payload);
                    self.printed.entry(frame.port).or_default().push_str(&text);
                }
            }
        }
    }

    /// Random bytes, bare or in a frame, for anything but a shell.
    fn make_noise(&mut self, random: &mut Rng) {
        let noise: Vec<u8> = (0..random.usize(..300)).map(|_| random.u8(..)).collect();
        let port = random.choice([0, 3, 5, 99, 0xF000, 0xF001]).unwrap();
        self.send(Port(port), &noise);
        let mut frames = noise.split(|&byte| byte == 0).filter_map(Frame::decode);
        if !frames.any(|frame| frame.port.is_well_known()) {
            self.target.send(noise);
        }
    }
}

fn main() {
    let seconds = env::args().nth(1).and_then(|text| text.parse().ok());
    let length = Duration::from_secs(seconds.expect("a number of seconds is given"));
    let files = ["examples/soak/round.fs", "loads.fs"];
    let files = files.map(|file| Path::new(env!("CARGO_MANIFEST_DIR")).join(file));
    let mut card = None;
    let mut line = Line {
        target: if let Some(binary) = env::args().nth(2) {
            Box::new(Simulator::start(&binary, &files))
        } else {
            Box::new(Guest::boot(Devices::all(card.insert(Card::with(&files)))))
        },
        splitter: Splitter::new(1024),
        printed: BTreeMap::new(),
    };
    line.ask(WORKER, "include round.fs");
    if card.is_some() {
        // The cache of the allocation table is bounded, but would look like a leak as it filled.
        line.ask(WORKER, "use-every-cluster");
    }

    let mut random = Rng::with_seed(1);
    let (mut levels, mut delays) = (Vec::<usize>::new(), Vec::new());
    let start = Instant::now();
    while start.elapsed() < length || levels.len() < 8 {
        line.send(WORKER, "round\n.( over )\n");
        let began = Instant::now();
        let level = loop {
            line.make_noise(&mut random);
            let (number, asked) = (random.u16(..), Instant::now());
            let answer = line.ask(BYSTANDER, &format!("{number} ."));
            assert_eq!(answer, format!("{number} ok.\n"));
            delays.push(asked.elapsed());
            if let Some(level) = line.level() {
                break level;
            }
            assert!(began.elapsed().as_secs() < 180, "a round is stuck");
        };
        levels.push(level);
    }

    delays.sort_unstable();
    let (median, slowest) = (delays[delays.len() / 2], delays[delays.len() - 1]);
    println!("{} rounds in {:.0?}", levels.len(), start.elapsed());
    println!(
        "{} answers: median {median:.1?}, slowest {slowest:.1?}",
        delays.len()
    );
    // Noise is always on its way through, so the least of many readings is the resting level.
    let quarters = levels.chunks(levels.len().div_ceil(4));
    let resting: Vec<usize> = quarters.map(|it| *it.iter().min().unwrap()).collect();
    println!("bytes of heap at rest, by quarter: {resting:?}");
    assert!(
        resting[resting.len() - 1] <= resting[0] + DRIFT,
        "memory is leaking"
    );
}
