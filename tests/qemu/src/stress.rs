//! Programs that press on the kernel's promises, for the shell of the QEMU image or the Beepy's.
//! The disk has `loads.fs`, and the clock counts instructions, so no result depends on the host.

/// The words that choose them.
pub const ENGINES: [&str; 2] = ["engine::interpreter", "engine::native"];

/// The text of `loads.fs`.
pub const LOADS: &str = include_str!("../loads.fs");

/// A shell on a serial line.
pub trait Shell {
    /// Types, and returns what is printed up to `awaited`.
    fn exchange(&mut self, typed: &str, awaited: &str) -> String;

    /// What a line prints, which must run to its end. The sums are not in the echo.
    #[track_caller]
    fn run(&mut self, line: &str) -> String {
        let printed = self.exchange(&format!("{line}  7000 1+ .\r8000 1+ .\r"), "8001 ");
        assert!(printed.contains("7001 "), "{printed}");
        printed
    }

    /// Runs a line, which must print `wanted`.
    #[track_caller]
    fn prints(&mut self, line: &str, wanted: &str) {
        let printed = self.run(line);
        assert!(printed.contains(wanted), "no {wanted:?} in {printed}");
    }
}

/// Fills the heap with tasks, uses the shell, saves the file `copy` and kills them.
pub fn fill_the_heap(shell: &mut impl Shell) {
    shell.run("0 ' noop task::fork dup task::>id 1+ constant bomber  task::join 2drop");
    shell.run(": full begin mem::used 400 ms mem::used - abs 2000 < until ;");
    shell.run("mem::quota 5 2 */ constant most");
    shell.run("1 chan::new constant c  : k 300 ms c chan::recv ;");
    shell.run(": bomb begin ['] k spawn again ;  ' bomb spawn");
    shell.run("1500 ms  full");
    shell.prints("mem::used most u> 123 * .", "-123 ");
    shell.prints("ps", "recv");
    shell.prints("words", "chan::select");
    shell.prints("help dup", "( x -- x x )");
    shell.run(r#"s" saved" w/o create-file throw  s" kept" 2 pick write-line throw"#);
    shell.run("close-file throw  cp saved copy");
    shell.run("bomber kill  full");
    shell.prints("mem::used mem::quota u< 123 * .", "-123 ");
}

/// `lines` is the length of a loop's body, and `size` that of the largest string.
pub fn outrun_deadlines(shell: &mut impl Shell, lines: u32, size: u32) {
    shell.run("require loads.fs");
    shell.run(r#": soon ( start -- ) time::ms swap - dup . 50 > abort" ms is too late" ;"#);
    shell.run(": stops time::ms >r times-out r> soon ;");
    shell.run(&format!("marker short  {lines} long-loop  dup stops"));
    shell.run("spawn  time::ms 20 ms soon  task::kill_all  short");
    shell.run("' allocate-too-much stops");
    shell.run(&format!(
        "marker tidy {size} ' allot-and-forget stops drop tidy"
    ));
    shell.run(&format!("{size} filled"));
    shell.run("2dup 1000000 min ' find-huge-name stops 2drop");
    shell.run("' search-huge-text stops 2drop");
}

/// Many tasks write one file.
pub fn share_files(shell: &mut impl Shell) {
    shell.run("require loads.fs");
    shell.run(": often 10 0 do shared-records loop ;  often  shared-lines");
}

/// A busy task holds a lock nearly all the time, and the shell must still get it.
pub fn contend_for_a_lock(shell: &mut impl Shell) {
    shell.run("require loads.fs  shared-lock");
    shell.run("1 chan::new constant lock  0 lock chan::send");
    shell.run(": worker begin lock chan::recv 1 ms lock chan::send again ;  ' worker spawn  10 ms");
    shell.run("lock ' chan::recv 2000 task::timeout throw");
}
