//! Boots each firmware in the folder that `$FIRMWARE` names, and types at it.

use std::{
    env, fs,
    io::{BufReader, Read, Write},
    ops::Range,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    thread,
    time::Duration,
};

use object::{Object, ObjectSection, ObjectSymbol, read::elf::ElfFile32};

const PATIENCE: Duration = Duration::from_secs(30);
const RAM: u64 = 48 << 10;
const SHELL: &str = "forth3-microcontroller";
const SMALLEST: &str = "smallest";

fn firmware(name: &str) -> PathBuf {
    let folder = env::var("FIRMWARE").expect("run this with `just test-microcontroller`");
    PathBuf::from(folder).join(name)
}

/// What the sizes of some firmware are.
struct Image {
    is_arm: bool,
    flash: u64,
    /// From the end of the statics, of which the heap is one, to the top of the RAM.
    stack: Range<u64>,
}

impl Image {
    fn of(name: &str) -> Self {
        let bytes = fs::read(firmware(name)).unwrap();
        let elf: ElfFile32 = ElfFile32::parse(&*bytes).unwrap();
        let (segments, endian) = (elf.elf_program_headers().iter(), elf.endian());
        let loaded = segments.filter(|segment| segment.p_type.get(endian) == object::elf::PT_LOAD);
        let (bss, top) = (
            elf.section_by_name(".bss").unwrap(),
            elf.symbol_by_name("_stack_start"),
        );
        Self {
            is_arm: elf.architecture() == object::Architecture::Arm,
            flash: loaded
                .map(|segment| u64::from(segment.p_filesz.get(endian)))
                .sum(),
            stack: bss.address() + bss.size()..top.unwrap().address(),
        }
    }
}

struct Board {
    qemu: Child,
    output: Receiver<u8>,
}

impl Board {
    fn boot(name: &str) -> Self {
        let mut qemu = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/run"))
            .arg(firmware(name))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, output) = channel();
        let bytes = BufReader::new(qemu.stdout.take().unwrap()).bytes();
        thread::spawn(move || {
            bytes
                .map_while(Result::ok)
                .try_for_each(|byte| sender.send(byte))
        });
        let mut board = Self { qemu, output };
        board.read_to("> ");
        board
    }

    fn press(&mut self, keys: &str) {
        let input = self.qemu.stdin.as_mut().unwrap();
        input.write_all(keys.as_bytes()).unwrap();
    }

    /// Reads up to `end`, and gives what came before it.
    #[track_caller]
    fn read_to(&mut self, end: &str) -> String {
        let mut text = String::new();
        while !text.ends_with(end) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(b'\r') => {}
                Ok(byte) => text.push(byte.into()),
                Err(_) => panic!("wanted {end:?}, and got {text:?}"),
            }
        }
        text[..text.len() - end.len()].into()
    }

    /// Types a line, and gives the reply.
    #[track_caller]
    fn line(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"));
        self.read_to("\n");
        self.read_to("\n> ")
    }

    #[track_caller]
    fn fails(&mut self, line: &str, message: &str) {
        let reply = self.line(line);
        assert!(reply.contains(message), "{line}: {reply}");
    }

    /// Gives QEMU's monitor a command.
    fn order(&mut self, command: &str) {
        self.press("\x01c");
        self.read_to("(qemu) ");
        self.press(&format!("{command}\n\x01c"));
    }

    /// Resets the chip, and gives what it prints before its prompt.
    fn reset(&mut self) -> String {
        self.order("system_reset");
        self.read_to("bytes free\n");
        self.read_to("> ")
    }

    /// How many bytes at the bottom of the stack have never been used. This ends the run.
    fn spare_stack(mut self, Range { start, end }: Range<u64>) -> u64 {
        let file = tempfile::NamedTempFile::new().unwrap();
        self.order(&format!(
            "memsave {start} {} {:?}\nquit",
            end - start,
            file.path()
        ));
        self.qemu.wait().unwrap();
        let stack = fs::read(file).unwrap();
        assert_eq!(stack.len() as u64, end - start);
        // QEMU's RAM starts as zeros.
        stack.iter().take_while(|&&byte| byte == 0).count() as u64
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.qemu.kill().ok();
        self.qemu.wait().ok();
    }
}

#[test]
fn it_computes_and_recovers_from_faults() {
    let mut board = Board::boot(SHELL);
    board.press(": fib dup 1 > if\r\n");
    board.read_to("\n| ");
    assert_eq!(board.line("1- dup recurse swap 1- recurse + then ;"), "ok.");
    board.fails("fbi", "unknown word: fbi\ndid you mean fib ?");
    board.fails("0 @", "invalid memory address");
    board.fails(&"1 ".repeat(200), "a line has at most");
    assert_eq!(board.line("21\x7f0 fib ."), "6765 ok.");
    assert_eq!(board.line("\x1b[A\x1b[H\x1b[3~1"), "55 ok.");
    board.press("3 NEGA\t");
    board.read_to("negate ");
    assert_eq!(board.line("."), "-3 ok.");
}

#[test]
fn definitions_outlast_a_reset_until_they_are_wiped() {
    let mut board = Board::boot(SHELL);
    board.line("variable speed  9 speed !  : faster 1 speed +! speed @ . ;  faster");
    for _ in 0..2 {
        assert_eq!(board.reset(), "");
        assert_eq!(board.line("faster"), "10 ok.");
    }
    board.fails("bye", "bytes free");
    assert!(
        board
            .line("saved")
            .starts_with("variable speed  9 speed !  : faster")
    );
    board.fails("wipe", "bytes free");
    board.reset();
    board.fails("faster", "unknown word");
}

#[test]
fn programs_read_keys_and_ctrl_c_stops_them() {
    let mut board = Board::boot(SHELL);
    board.press("key . pad pad 9 accept type\rAhi\r");
    board.read_to("65 hi\nhiok.\n> ");
    for body in ["begin again", "key"] {
        board.press(&format!(
            ": a {body} ; : b 6 7 * . begin ['] a catch drop again ; b\r"
        ));
        board.read_to("42 ");
        board.press("\x03");
        assert!(board.read_to("\n> ").starts_with("interrupted"));
    }
}

/// Types numbered copies of a definition until one fails, and says how many did not.
fn fill(board: &mut Board, body: &str) -> usize {
    let mut replies = (0..).map(|n| board.line(&format!(": word{n} {body} ;")));
    replies.position(|reply| reply != "ok.").unwrap()
}

#[test]
fn it_holds_250_definitions_and_outlives_programs_that_want_more() {
    let mut board = Board::boot(SHELL);
    board.fails(": deep recurse 1 ; deep", "return stack overflow");
    board.fails(": pile begin 1 again ; pile", "stack overflow");
    board.fails("100000 allot", "out of memory");
    board.fails(": nest s\" nest\" evaluate ; nest", "out of memory");
    board.line("marker undo");
    let definitions = fill(&mut board, "9 0 do i 3 mod if i . then loop");
    assert_eq!(board.reset(), "");
    assert_eq!(
        board.line(&format!("word{}", definitions - 1)),
        "1 2 4 5 7 8 ok."
    );
    board.fails(": more ;", "out of memory");
    board.press("w\t");
    board.fails(&"x".repeat(300), "");
    assert_eq!(board.line("undo"), "ok.");
    let longer = fill(
        &mut board,
        "dup 100 > if 100 - 2* else 3 * 1+ then swap over + 7 mod",
    );
    assert_eq!(board.line("6 7 * ."), "42 ok.");

    let Image { flash, stack, .. } = Image::of(SHELL);
    let (room, spare) = (stack.end - stack.start, board.spare_stack(stack));
    println!(
        "{SHELL}: {flash} bytes of flash; {} of heap and statics, and {} of stack at its deepest; \
         it held {definitions} one-line definitions, or {longer} longer ones",
        RAM - room,
        room - spare,
    );
    assert!(
        spare >= 256,
        "the stack came within {spare} bytes of the heap"
    );
    assert!(definitions.min(longer) >= 250);
}

#[test]
fn data_can_have_the_room_of_definitions() {
    let mut board = Board::boot(SHELL);
    for n in 0..3 {
        assert_eq!(
            board.line(&format!("create big{n} 3000 allot  big{n} 3000 7 fill")),
            "ok."
        );
    }
    assert_eq!(board.line(": last big2 2999 + c@ ;  last ."), "7 ok.");
}

#[test]
fn the_smallest_is_small_and_useful() {
    let mut board = Board::boot(SMALLEST);
    assert_eq!(
        board.line(": fib dup 1 > if 1- dup recurse swap 1- recurse + then ;"),
        "ok."
    );
    assert_eq!(
        board.line("21\x7f0 fib . -7 2 m* 3 fm/mod . ."),
        "6765 -5 1 ok."
    );
    assert_eq!(
        board.line("s\" abcd\" 2dup pad swap move pad dup 1+ 3 move pad over type"),
        "aabcok."
    );
    board.fails("fbi", "unknown word: fbi");
    board.press(": spin 6 7 * . begin again ; spin\r");
    board.read_to("42 ");
    board.press("\x03");
    board.read_to("interrupted\n> ");
    assert!(fill(&mut board, "9 0 do i 3 mod if i . then loop") >= 250);

    let Image { is_arm, flash, .. } = Image::of(SMALLEST);
    println!("{SMALLEST}: {flash} bytes of flash");
    assert!(flash <= if is_arm { 64 << 10 } else { 76 << 10 });
}
