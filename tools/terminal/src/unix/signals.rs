//! The thread that answers signals.

use std::{
    ffi::c_int,
    fs, io, process,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use rustix::process::{getpgrp, getsid, kill_current_process_group};
use signal_hook::{
    consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGWINCH},
    flag,
    iterator::{SignalsInfo, exfiltrator::WithRawSiginfo},
    low_level::{emulate_default_handler, raise},
};

use super::{keyboard, streams};
use crate::{Event, Signal, display};

/// A shell kills a stopped job with two signals, and SIGCONT may be handled this long before the other.
const SIGNALS_APART: Duration = Duration::from_millis(50);

/// Starts a thread that calls `answer` for each event.
///
/// By itself it gives the terminal back at SIGQUIT and SIGTSTP, and takes it again at SIGCONT.
pub fn listen(mut answer: impl FnMut(Event) + Send + 'static) -> io::Result<()> {
    // Both are found now, before the command can redirect its streams.
    let _ = (streams::keyboard(), streams::display());
    let ignored = ignored_signals();
    let is_heeded = |signal: &c_int| ignored & (1 << (signal - 1)) == 0;
    let optional = [SIGHUP, SIGQUIT, SIGTSTP].into_iter().filter(is_heeded);
    let wanted = Vec::from_iter(optional.chain([SIGINT, SIGTERM, SIGCONT, SIGWINCH]));
    let is_killed = Arc::new(AtomicBool::new(false));
    for &signal in &wanted {
        if let SIGHUP | SIGINT | SIGQUIT | SIGTERM = signal {
            flag::register(signal, Arc::clone(&is_killed))?;
        }
    }
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(wanted)?;
    let serve = move || {
        for signal in &mut signals {
            let is_from_a_key = signal.si_code > 0;
            let event = match signal.si_signo {
                SIGHUP => Event::Signal(Signal::HangUp),
                SIGINT => Event::Signal(Signal::Interrupt),
                SIGTERM => Event::Signal(Signal::Terminate),
                SIGWINCH => Event::Resized,
                SIGQUIT => die(SIGQUIT),
                SIGCONT if resume(&is_killed) => Event::Resumed,
                SIGTSTP if has_job_control() || !is_from_a_key => {
                    is_killed.store(false, Ordering::SeqCst);
                    stop();
                    continue;
                }
                _ => continue,
            };
            answer(event);
        }
    };
    let thread = thread::Builder::new().name("signals".into());
    thread.spawn(serve).map(drop)
}

/// A bit for each signal that we were started to ignore, as by `nohup`. Only Linux tells this to
/// safe code.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .unwrap_or(0)
}

/// Without it, as under `ssh -t`, there is no shell to continue what Ctrl-Z has stopped.
fn has_job_control() -> bool {
    getsid(None) != Ok(getpgrp())
}

/// Does what Ctrl-Z would, for a mode in which that is only a key.
pub fn suspend() {
    if has_job_control() {
        kill_current_process_group(rustix::process::Signal::TSTP).ok();
    }
}

fn stop() {
    let _kept = (display::give_back(), keyboard::give_back());
    raise(SIGSTOP).ok();
}

/// Says whether the process has the terminal again.
fn resume(is_killed: &AtomicBool) -> bool {
    if streams::is_in_background() {
        thread::sleep(SIGNALS_APART);
        // Taking the keyboard would stop the process again before it could end.
        if !is_killed.load(Ordering::SeqCst) {
            keyboard::take().ok();
        }
        return false;
    }
    keyboard::take().ok();
    display::take_again();
    true
}

pub(crate) fn end_by(signal: Signal) -> ! {
    die(match signal {
        Signal::HangUp => SIGHUP,
        Signal::Interrupt => SIGINT,
        Signal::Terminate => SIGTERM,
    })
}

fn die(signal: c_int) -> ! {
    let _kept = (display::give_back(), keyboard::give_back());
    emulate_default_handler(signal).ok();
    process::abort()
}
