//! Tasks, channels and time as Forth sees them, on the virtual clock.

mod channels;
mod clock;
mod date;
mod drivers;
mod fairness;
#[cfg(feature = "fat")]
mod files;
mod handles;
mod heap;
mod interleavings;
mod life;
mod manual;
mod memory;
mod shell;
mod stdio;
mod waits;
#[cfg(feature = "optimiser")]
mod watching;

use holdall_kernel::{testing::Shell, time::Duration};

const MS: Duration = Duration::from_millis(1);

/// Words that most tests want.
const PRELUDE: &str = "\
: spin begin again ;
: nap 3600 sleep::s ;
: go 0 swap task::fork ;
: fails? catch dup 0= abort\" it did not fail\" ;";

/// Types lines that must all succeed, and gives what they printed without the `ok.`s.
#[track_caller]
fn ok(shell: &Shell<'_>, lines: &str) -> String {
    let printed = shell.run(lines);
    let successes = printed.matches("ok.\n").count();
    assert_eq!(successes, lines.lines().count(), "{lines}\n{printed}");
    printed.replace("ok.\n", "").trim_end().into()
}

/// Types a line that must fail, and gives the first line of the error.
#[track_caller]
fn error(shell: &Shell<'_>, line: &str) -> String {
    let printed = shell.run(line);
    assert!(!printed.contains("ok.\n"), "{line}\n{printed}");
    printed.lines().next().unwrap_or_default().into()
}

/// The rows of `ps`, each split into its columns.
fn ps(shell: &Shell<'_>) -> Vec<Vec<String>> {
    let columns = |row: &str| row.split_whitespace().map(String::from).collect();
    ok(shell, "ps").lines().skip(1).map(columns).collect()
}

/// Binds `$shell` to a shell that knows the prelude, on a machine whose heap is counted.
macro_rules! boot {
    ($machine:ident, $shell:ident) => {
        $crate::boot!($machine, $shell, 512 << 20);
    };
    ($machine:ident, $shell:ident, $memory:expr) => {
        let $machine = $crate::heap::machine($memory);
        let $shell = $machine.shell();
        $crate::ok(&$shell, $crate::PRELUDE);
    };
}
use boot;
