//! Measures images, hibernating and resuming on the emulated Beepy, and fails if a target is missed.
//!
//! The argument is the Beepy's flat binary. All times are the emulator's, and the same on every run.

use std::{env, fs, time::Duration};

use anyhow::{Context, Result, ensure};
use beepy_emu::{CardKind, Config, Machine};
use holdall_qemu_tests::Card;

const STEP: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(120);

const LARGEST_IDLE_CHILD: usize = 1024;
const LONGEST_FOR_1000_TASKS: Duration = Duration::from_secs(1);
/// For ten times the size, as in `bench-growth`.
const MOST_GROWTH: f64 = 15.0;

const NAP: &str = ": nap 3600 sleep::s ;";
/// What is counted, the smaller count, and the body of a word ( n -- ) that makes so many.
const LOADS: [(&str, u32, &str); 3] = [
    (
        "sleeping tasks",
        1000,
        "0 ?do ['] nap spawn loop task::yield",
    ),
    (
        "definitions",
        1000,
        r#"0 ?do s"  dup * 7 + ;" i 0 <# 2swap holds #s s" : w" holds #> evaluate loop"#,
    ),
    (
        "bytes of data",
        400_000,
        "1 cells / 0 ?do 1000000000 random , loop",
    ),
];

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    instructions: u64,
}

struct Beepy(Machine);

impl Beepy {
    fn new(image: &[u8], card: &Card) -> Result<Self> {
        let config = Config {
            card: Some(beepy_emu::Card::open(card.image(), CardKind::Sdhc)?),
            ..Config::default()
        };
        Ok(Self(Machine::new(image.into(), config)?))
    }

    /// Types on the serial line, and runs until that has the answer.
    fn exchange(&mut self, typed: &str, answer: &str) -> Result<Cost> {
        let (before, mut heard) = (self.0.counters(), String::new());
        self.0.send_serial(typed.as_bytes());
        while !heard.contains(answer) {
            self.0.run(STEP)?;
            heard += &String::from_utf8_lossy(&self.0.take_serial());
            let is_patient = self.0.counters().time - before.time < PATIENCE;
            ensure!(is_patient, "no {answer:?} in:\n{heard}");
        }
        let after = self.0.counters();
        Ok(Cost {
            time: after.time - before.time,
            instructions: after.instructions - before.instructions,
        })
    }

    fn after(image: &[u8], card: &Card, line: &str) -> Result<Self> {
        let mut beepy = Self::new(image, card)?;
        beepy.exchange("", "> ")?;
        beepy.exchange(&format!("{NAP} {line}\r"), "ok.")?;
        Ok(beepy)
    }
}

/// Prints a row, and gives the costs of hibernating and of resuming.
fn measure(image: &[u8], (what, count, maker): (&str, u32, &str)) -> Result<[Cost; 2]> {
    let card = Card::with(&[]);
    let mut beepy = Beepy::after(image, &card, &format!(": make {maker} ; {count} make"))?;
    let down = beepy.exchange("hibernate 6 7 * .\r", "has stopped")?;
    drop(beepy);
    let size = card.read("hibernate.img").len();
    let up = Beepy::new(image, &card)?.exchange("", "42 ok.")?;
    let [down_ms, up_ms] = [down, up].map(|it| it.time.as_millis());
    println!("{count:>8} {what:<15} {size:>8} bytes {down_ms:>6} ms down {up_ms:>6} ms up");
    Ok([down, up])
}

fn idle_child(image: &[u8]) -> Result<usize> {
    let card = Card::with(&[]);
    let line = r#"0 ' nap task::fork  task::yield  s" child.img" task::freeze"#;
    Beepy::after(image, &card, line)?;
    Ok(card.read("child.img").len())
}

fn main() -> Result<()> {
    let image = fs::read(env::args_os().nth(1).context("name the Beepy's image")?)?;
    let mut misses = Vec::new();

    let size = idle_child(&image)?;
    println!("An idle child's image: {size} bytes");
    if size > LARGEST_IDLE_CHILD {
        misses.push("the idle child's size".to_owned());
    }

    let empty = measure(&image, ("of anything", 0, "drop"))?;
    for load @ (what, count, maker) in LOADS {
        let small = measure(&image, load)?;
        let large = measure(&image, (what, 10 * count, maker))?;
        if load == LOADS[0] && small.iter().any(|it| it.time >= LONGEST_FOR_1000_TASKS) {
            misses.push(format!("the time for {count} {what}"));
        }
        // The pause for Ctrl-C would hide the growth of a resume's time.
        let [down, up] = [0, 1].map(|way| {
            let extra =
                |costs: [Cost; 2]| (costs[way].instructions - empty[way].instructions) as f64;
            extra(large) / extra(small)
        });
        println!(
            "{:>8} ten times as many take {down:.1} and {up:.1} times the instructions",
            ""
        );
        if down.max(up) > MOST_GROWTH {
            misses.push(format!("the growth with {what}"));
        }
    }
    ensure!(misses.is_empty(), "missed: {}", misses.join("; "));
    Ok(())
}
