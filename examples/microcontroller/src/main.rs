//! A Forth shell on a microcontroller's serial port, which keeps the user's definitions in flash.
//!
//! `just microcontroller` runs it in QEMU. With a HAL, its serial port and its flash take the place
//! of those in `board/`, and an executor such as Embassy's that of `block_on`.

#![cfg_attr(target_os = "none", no_std, no_main)]

mod board;

#[cfg(target_os = "none")]
#[board::entry]
fn main() -> ! {
    use board::{Flash, Uart};
    use forth3::{Config, FlashJournal, Forth, Shell};

    board::start();
    let journal = FlashJournal::new(Flash, board::SAVED);
    let mut shell = Shell::new(Uart, Uart).with_journal(journal);
    loop {
        let mut forth = Forth::new((), Config::small(board::HEAP_SIZE)).unwrap();
        forth.register("heap-free", board::heap_free).unwrap();
        board::print(format_args!("forth3, {} bytes free\n", board::heap_free()));
        // It ends at `bye`, and the next VM starts from what has been saved.
        embassy_futures::block_on(shell.run(&mut forth)).ok();
    }
}

#[cfg(not(target_os = "none"))]
fn main() -> std::process::ExitCode {
    board::main()
}
