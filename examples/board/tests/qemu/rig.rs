//! The board in QEMU, from the far end of its serial line.

use std::{
    fs,
    io::{BufReader, Read, Write},
    ops::Range,
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, Sender, channel},
    thread,
    time::Duration,
};

use crate::image;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(30);
/// Nor does any answer have this many bytes.
const LONGEST_ANSWER: usize = 1 << 20;
/// What `cortex-m-rt` fills the stack with.
const PAINT: u8 = 0xcc;
const LEAST_SPARE_STACK: usize = 1024;

pub(crate) struct Board {
    qemu: Child,
    input: Sender<String>,
    output: Receiver<u8>,
}

impl Board {
    pub(crate) fn boot() -> Self {
        let mut qemu = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/run"))
            .arg(image::path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let ((input, typed), (printed, output)) = (channel::<String>(), channel());
        let mut keys = qemu.stdin.take().unwrap();
        let bytes = BufReader::new(qemu.stdout.take().unwrap()).bytes();
        thread::spawn(move || {
            typed
                .iter()
                .try_for_each(|text| keys.write_all(text.as_bytes()))
        });
        thread::spawn(move || {
            bytes
                .map_while(Result::ok)
                .try_for_each(|b| printed.send(b))
        });
        let mut board = Self {
            qemu,
            input,
            output,
        };
        board.await_banner();
        board
    }

    pub(crate) fn await_banner(&mut self) {
        self.read_to("Type help for a tour.\n> ");
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.input.send(keys.into()).unwrap();
    }

    /// Reads up to `end`, and gives what came before it.
    #[track_caller]
    pub(crate) fn read_to(&mut self, end: &str) -> String {
        let mut text = String::new();
        while !text.ends_with(end) {
            let is_lost = text.ends_with("Halted.") || text.len() > LONGEST_ANSWER;
            assert!(!is_lost, "wanted {end:?}, and got {text}");
            match self.output.recv_timeout(PATIENCE) {
                Ok(b'\r') => {}
                Ok(byte) => text.push(byte.into()),
                Err(_) => panic!("wanted {end:?}, and got {text:?}"),
            }
        }
        text[..text.len() - end.len()].into()
    }

    /// Types a line, and gives the reply. No task may print meanwhile.
    #[track_caller]
    pub(crate) fn line(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"));
        self.read_to("\n");
        self.read_to("\n> ")
    }

    /// Types a line that must succeed, and gives what it printed.
    #[track_caller]
    pub(crate) fn ok(&mut self, line: &str) -> String {
        let reply = self.line(line);
        let printed = reply.strip_suffix("ok.");
        printed.expect(&reply).trim_end().into()
    }

    #[track_caller]
    pub(crate) fn number(&mut self, line: &str) -> i32 {
        let printed = self.ok(&format!("{line} ."));
        printed.parse().expect(&printed)
    }

    pub(crate) fn free_heap(&mut self) -> i32 {
        let heap = image::layout().heap;
        (heap.end - heap.start) as i32 - self.number("mem::used")
    }

    #[track_caller]
    pub(crate) fn fails(&mut self, line: &str, message: &str) {
        let reply = self.line(line);
        let is_right = reply.contains(message) && !reply.ends_with("ok.");
        assert!(is_right, "{line}: {reply}");
    }

    /// Types a line that must print `wanted` and succeed, whatever tasks print meanwhile.
    #[track_caller]
    pub(crate) fn prints(&mut self, line: &str, wanted: &str) {
        self.press(&format!("{line}\r"));
        let printed = self.read_to("ok.\n");
        assert!(printed.contains(wanted), "{line}: {printed}");
    }

    /// Ends the run, checks that the stack had room to spare, and gives its greatest depth.
    pub(crate) fn finish(self) -> usize {
        let stack = self.dump(image::layout().stack);
        let spare = stack.iter().take_while(|&&byte| byte == PAINT).count();
        assert!(spare >= LEAST_SPARE_STACK, "{spare} bytes of spare stack");
        stack.len() - spare
    }

    /// Copies some of the chip's memory, through QEMU's monitor.
    fn dump(mut self, memory: Range<u64>) -> Vec<u8> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (start, len) = (memory.start, memory.end - memory.start);
        self.press("\x01c");
        self.read_to("(qemu) ");
        self.press(&format!("pmemsave {start} {len} {:?}\nquit\n", file.path()));
        self.qemu.wait().unwrap();
        fs::read(file).unwrap()
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.qemu.kill().ok();
        self.qemu.wait().ok();
    }
}
