//! Measures how long a VM takes to start, and how compiling grows with the size of the source.

use std::{error::Error, fmt::Write, time::Instant};

use forth3::{Config, Forth};

/// Each word has a branch, a loop, a string and calls to earlier words.
fn source(definitions: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::from(": w0 ;\n");
    for n in 1..definitions {
        let (near, far) = (n - 1, n / 2);
        writeln!(
            text,
            ": w{n} ( n -- n ) dup {n} < if w{near} else 3 0 do i + w{far} loop s\" {n}\" nip + then ;"
        )?;
    }
    Ok(text)
}

/// The least time in milliseconds, over several tries, to start a VM and compile `text`, and the
/// bytes that it then holds.
fn measure(text: &str) -> Result<(f64, usize), Box<dyn Error>> {
    let (mut least, mut bytes) = (f64::MAX, 0);
    for _ in 0..7 {
        let start = Instant::now();
        let mut forth = Forth::new((), Config::default())?;
        forth.eval(text)?;
        (least, bytes) = (
            least.min(start.elapsed().as_secs_f64() * 1e3),
            forth.memory_used(),
        );
    }
    Ok((least, bytes))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (empty, small, large) = (
        measure("")?,
        measure(&source(10_000)?)?,
        measure(&source(100_000)?)?,
    );
    for (definitions, (time, bytes)) in [(0, empty), (10_000, small), (100_000, large)] {
        println!("{definitions:>6} definitions: {time:7.2} ms, {bytes:>8} bytes");
    }
    let (time, memory) = (large.0 / small.0, large.1 as f64 / small.1 as f64);
    println!("ten times the source: {time:.1} times the time, {memory:.1} times the memory");
    Ok(())
}
