//! The command line, which is the simulator's and one flag more.

use std::{io::IsTerminal, path::PathBuf};

use clap::{Arg, Command, error::ErrorKind, value_parser};
use holdall_hosted::Options;

/// As much as the simulator and the smaller MQ-Pro have.
const MOST_MEBIBYTES: u64 = 512;

const EXAMPLES: &str = "\
With no FILE, -e or --keys, holdall fills the screen until you type bye. Its
disk is then ~/holdall, and it runs the boot.fs there.

On a Beepy, poweroff, reboot and time::set act on the device. On another
computer they act on Holdall alone.

Exit status: 0 on success, 1 after an uncaught error or a file or device that
cannot be used, 2 for bad usage, and 130 after Ctrl-C.

Examples:
  holdall
  holdall --headless -e '0 0 255 led::set'
  sudo systemctl enable --now holdall@$USER";

pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(crate) framebuffer: Option<PathBuf>,
}

/// Reads the process's arguments, or exits with a usage message.
pub(crate) fn read() -> Settings {
    let framebuffer = Arg::new("framebuffer")
        .long("framebuffer")
        .value_name("DEVICE")
        .value_parser(value_parser!(PathBuf))
        .help("Where to draw [default: the Beepy's panel, or else /dev/fb0]");
    let mut command = Options::added_to(Command::new("holdall"))
        .about("Holdall, a pocket OS whose shell is Forth, on a Linux console")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXAMPLES)
        .arg(framebuffer)
        .mut_arg("headless", |arg| arg.help("Leave the screen and its keys alone"))
        .mut_arg("dir", |arg| {
            arg.help("The folder that Forth sees as its disk [default: ~/holdall, or the current one for a script or --headless]")
        })
        .mut_arg("memory", |arg| arg.default_value(default_memory()));
    let (options, mut matches) = Options::from_command_line(command.clone());
    if !options.headless && options.reads_stdin() && std::io::stdin().is_terminal() {
        let message = "to read source from a terminal, add --headless";
        command.error(ErrorKind::ArgumentConflict, message).exit();
    }
    Settings {
        options,
        framebuffer: matches.remove_one("framebuffer"),
    }
}

/// A program that asks for too much must get an error, before Linux kills the whole of Holdall.
fn default_memory() -> String {
    let system = rustix::system::sysinfo();
    let bytes = u128::from(system.totalram) * u128::from(system.mem_unit);
    format!("{}MiB", ((bytes / 2) >> 20).min(MOST_MEBIBYTES.into()))
}
