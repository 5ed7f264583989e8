//! Stands between the user and the command without being felt: signals go down, and the ending comes up.

use super::say;
use pprof_native::launch::{adopt_orphans, is_from_keyboard, is_ignored};
use rustix::process::{Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};
use signal_hook::low_level::{emulate_default_handler, signal_name};
use std::process::{Command, ExitCode};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

const STOPPING: [i32; 3] = [SIGHUP, SIGINT, SIGTERM];
const FORWARDED: [i32; 6] = [SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2];
/// How long the processes that the command leaves behind get to end: some are JVMs that are shutting down.
const GRACE: Duration = Duration::from_secs(3);
const GRACE_AFTER_CTRL_C: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Code(u8),
    Signal(i32),
    /// With the code that a shell gives: 127 if the command was not found, else 126.
    NeverStarted(u8),
}

impl Ending {
    pub(crate) const SUCCESS: Ending = Ending::Code(0);

    pub(crate) fn pass_on(self) -> ExitCode {
        match self {
            Ending::Code(code) | Ending::NeverStarted(code) => code.into(),
            Ending::Signal(signal) => {
                // A shell leaves a loop only if its command died of the signal. The others would dump our core.
                if signal == SIGKILL || STOPPING.contains(&signal) {
                    let _ = emulate_default_handler(signal);
                }
                (128 + signal as u8).into()
            }
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Ending::Code(code) | Ending::NeverStarted(code) => write!(f, "exit code {code}"),
            Ending::Signal(signal) => match signal_name(signal) {
                Some(name) => f.write_str(name),
                None => write!(f, "signal {signal}"),
            },
        }
    }
}

struct Caught {
    signal: i32,
    from_keyboard: bool,
}

/// While it lives, signals do not end this process.
pub(super) struct Supervisor {
    caught: Receiver<Caught>,
    interruption: Option<Caught>,
    adopts_orphans: bool,
}

impl Supervisor {
    pub(super) fn new() -> io::Result<Supervisor> {
        // A command inherits an ignored signal only if we leave it ignored.
        let wanted = FORWARDED.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGCHLD]);
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(wanted)?;
        let (sender, caught) = mpsc::channel();
        thread::spawn(move || {
            for info in &mut signals {
                if sender
                    .send(Caught { signal: info.si_signo, from_keyboard: is_from_keyboard(&info) })
                    .is_err()
                {
                    let _ = emulate_default_handler(info.si_signo);
                }
            }
        });
        Ok(Supervisor { caught, interruption: None, adopts_orphans: adopt_orphans() })
    }

    /// Runs the command to its end, and calls `on_poll` about every `poll` meanwhile.
    pub(super) fn run(
        &mut self,
        command: &mut Command,
        poll: Option<Duration>,
        mut on_poll: impl FnMut(),
    ) -> Ending {
        let child = match command.spawn() {
            Ok(child) => Pid::from_child(&child),
            Err(error) => {
                let missing = error.kind() == io::ErrorKind::NotFound;
                let hint =
                    if missing { "; give its path, and each argument as a word of its own" } else { "" };
                say!("cannot run {:?}: {error}{hint}", command.get_program());
                return Ending::NeverStarted(if missing { 127 } else { 126 });
            }
        };
        loop {
            match self.next(poll.unwrap_or(Duration::MAX)) {
                None => on_poll(),
                Some((SIGCHLD, _)) => {
                    while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG) {
                        if pid == child {
                            let code = || Ending::Code(status.exit_status().unwrap_or(1) as u8);
                            return status.terminating_signal().map_or_else(code, Ending::Signal);
                        }
                    }
                }
                Some((_, true)) => {}
                Some((signal, false)) => {
                    // The child is not reaped yet, so the pid is still its own.
                    let _ = Signal::from_named_raw(signal).map(|it| rustix::process::kill_process(child, it));
                }
            }
        }
    }

    /// Returns whether processes that the command started may still be running.
    pub(super) fn wait_for_orphans(&mut self) -> bool {
        let ctrl_c = self.interruption.as_ref().is_some_and(|it| it.from_keyboard);
        let deadline = Instant::now() + if ctrl_c { GRACE_AFTER_CTRL_C } else { GRACE };
        loop {
            match rustix::process::wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Ok(None) => match self.next(deadline.saturating_duration_since(Instant::now())) {
                    Some((signal, _)) if !STOPPING.contains(&signal) => {}
                    _ => return true,
                },
                Err(_) => return !self.adopts_orphans,
            }
        }
    }

    pub(super) fn interruption(&mut self) -> Option<i32> {
        while self.next(Duration::ZERO).is_some() {}
        self.interruption.as_ref().map(|it| it.signal)
    }

    /// The next signal, and whether it came from the keyboard.
    fn next(&mut self, timeout: Duration) -> Option<(i32, bool)> {
        let caught = self.caught.recv_timeout(timeout).ok()?;
        let found = (caught.signal, caught.from_keyboard);
        if STOPPING.contains(&caught.signal) {
            self.interruption = Some(caught);
        }
        Some(found)
    }
}
