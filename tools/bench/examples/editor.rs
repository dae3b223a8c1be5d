//! Times a key in the editor, from the keyboard to the finished frame, in files of three sizes.

use std::time::{Duration, Instant};

use holdall_kernel::console::Screen;
use holdall_kernel::fs::{self, Fat, FileSystem, Path, RamDisk};
use holdall_kernel::testing::Machine;

const LINE: &str = ": sum-of-squares  dup * swap dup * + ;\n";
const PRESSES: usize = 200;

fn main() -> Result<(), fs::Error> {
    println!("median time for a key, in the middle of the file");
    for kilobytes in [1, 100, 1000] {
        let machine = Machine::new();
        let kernel = machine.kernel();
        fs::mount(kernel, Fat::new(kernel, RamDisk::formatted(32 << 20)));
        let (files, path) = (FileSystem::of(kernel)?, Path::root().join("a.fs")?);
        let lines = kilobytes * 1000 / LINE.len();
        machine.block_on(async move { files.save(&path, LINE.repeat(lines).as_bytes()).await })?;

        let screen = Screen::start(kernel);
        let press = |keys: String| {
            let (start, typist) = (Instant::now(), screen.clone());
            machine.block_on(async move { typist.type_script(keys.as_bytes()).await });
            screen.frame();
            start.elapsed()
        };
        let median = |keys: [&str; 2]| -> Duration {
            let mut times = Vec::from_iter((0..PRESSES).map(|n| press(keys[n % 2].into())));
            *times.select_nth_unstable(PRESSES / 2).1
        };
        press(format!("edit a.fs\n\x07{}\n", lines / 2));
        let (typing, paging) = (median(["x", "\x7f"]), median(["\x04", "\x15"]));
        println!("{kilobytes:>5} KB: typing {typing:.0?}, paging {paging:.0?}");
    }
    Ok(())
}
