//! Stands between the user and the command without being felt: signals go down, and the ending comes up.

use super::ending::Ending;
use super::job::Job;
use crate::terminal::say;
use libc::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use pprof_native::launch::adopt_orphans;
use pprof_native::relay::HeldSignals;
use pprof_options::mask_text;
use rustix::process::{Pid, WaitOptions};
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

const INTERRUPTING: [i32; 3] = [SIGHUP, SIGINT, SIGTERM];
/// How long the processes that the command leaves behind get to end: some are JVMs that are shutting down.
const GRACE: Duration = Duration::from_secs(3);
/// They all were told to end, as by Ctrl-C.
const GRACE_AFTER_GROUP_SIGNAL: Duration = Duration::from_secs(20);
/// Nothing tells a parent that its child has started a process group.
const LOOK_AT_GROUP: Duration = Duration::from_millis(100);

/// While it lives, signals do not end this process.
pub(super) struct Supervisor {
    signals: HeldSignals,
    interruption: Option<i32>,
    grace: Duration,
    adopts_orphans: bool,
}

impl Supervisor {
    pub(super) fn new() -> Supervisor {
        let signals = HeldSignals::hold();
        Supervisor { signals, interruption: None, grace: GRACE, adopts_orphans: adopt_orphans() }
    }

    /// Runs the command to its end, and calls `on_poll` about every `poll` meanwhile.
    pub(super) fn run(
        &mut self,
        command: &mut Command,
        poll: Option<Duration>,
        mut on_poll: impl FnMut(),
    ) -> Ending {
        self.signals.bequeath(command);
        let child = match command.spawn() {
            Ok(child) => Pid::from_child(&child),
            Err(error) => {
                let missing = error.kind() == io::ErrorKind::NotFound;
                let hint =
                    if missing { "; give its path, and each argument as a word of its own" } else { "" };
                say!("cannot run {:?}: {error}{hint}", mask_text(&command.get_program().to_string_lossy()));
                return Ending::NeverStarted(if missing { 127 } else { 126 });
            }
        };
        let mut job = Job::new(child.as_raw_nonzero().get());
        let (poll, mut polled) = (poll.unwrap_or(Duration::MAX), Instant::now());
        let pause = if job.may_need_terminal { poll.min(LOOK_AT_GROUP) } else { poll };
        loop {
            match self.next(pause) {
                Some(SIGCHLD) => {
                    if let Some(ending) = reap(child, &job) {
                        return ending;
                    }
                }
                Some(signal) => {
                    if job.relay(signal) && INTERRUPTING.contains(&signal) {
                        self.grace = GRACE_AFTER_GROUP_SIGNAL;
                    }
                }
                None => job.follow_into_own_group(),
            }
            if polled.elapsed() >= poll {
                on_poll();
                polled = Instant::now();
            }
        }
    }

    /// Returns whether processes that the command started may still be running.
    pub(super) fn wait_for_orphans(&mut self) -> bool {
        let deadline = Instant::now() + self.grace;
        loop {
            match rustix::process::wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Ok(None) => match self.next(deadline.saturating_duration_since(Instant::now())) {
                    Some(signal) if !self.interrupts(signal) => {}
                    _ => return true,
                },
                Err(_) => return !self.adopts_orphans,
            }
        }
    }

    pub(super) fn interruption(&mut self) -> Option<i32> {
        while self.next(Duration::ZERO).is_some() {}
        self.interruption
    }

    fn interrupts(&self, signal: i32) -> bool {
        INTERRUPTING.contains(&signal) && self.signals.would_act(signal)
    }

    fn next(&mut self, timeout: Duration) -> Option<i32> {
        let signal = self.signals.next(timeout)?;
        if self.interrupts(signal) {
            self.interruption = Some(signal);
        }
        Some(signal)
    }
}

/// Collects every child that has ended, adopted ones too. Returns the command's ending if it is among them.
fn reap(command: Pid, job: &Job) -> Option<Ending> {
    while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
        if pid != command {
            continue;
        }
        if let Some(signal) = status.stopping_signal() {
            job.stopped(signal);
        } else {
            let code = || Ending::Code(status.exit_status().unwrap_or(1) as u8);
            return Some(status.terminating_signal().map_or_else(code, Ending::Signal));
        }
    }
    None
}
