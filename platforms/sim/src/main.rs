//! The `holdall` command: the kernel on a desktop, with a window for a screen.

mod window;

use std::process::ExitCode;

use clap::Command;
use holdall_board::StandIn;
use holdall_hosted::{Front, Options, heap, notify};

const EXAMPLES: &str = "\
With no FILE, -e or --keys, holdall opens a shell in its window and another in
this terminal, or reads source from standard input if that is not a terminal.

Exit status: 0 on success, 1 after an uncaught error or a file or address that
cannot be used, 2 for bad usage, and 130 after Ctrl-C.

Examples:
  holdall --headless -e '2 3 + .'
  holdall --disk card.img --serial 127.0.0.1:9999
  holdall --headless --keys $'words\\n' --screenshot words.png";

fn main() -> ExitCode {
    let command = Options::added_to(Command::new("holdall"))
        .about("Holdall, a pocket OS whose shell is Forth, in a desktop simulator")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXAMPLES);
    let (options, _) = Options::from_command_line(command);
    let is_headless = options.headless;
    holdall_hosted::finish(holdall_hosted::run(options, |kernel, screen| {
        let parts = StandIn::attach(kernel);
        if is_headless {
            return Ok(Front::None);
        }
        // The window's pixels stand for the panel, which is not in the machine's RAM.
        if heap::uncounted(|| window::open(screen, kernel, parts)).is_err() {
            notify("no display to open a window on; carrying on in this terminal");
            return Ok(Front::None);
        }
        Ok(Front::Window)
    }))
}
