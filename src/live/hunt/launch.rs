//! `hunt -- COMMAND`: the program that the hunt starts, and stops when it is over.

use crate::live::hotspot::{Jvm, Process};
use crate::live::terminal::Interrupt;
use anyhow::{Context, Result, bail, ensure};
use rustix::process::Signal;
use std::ffi::OsString;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(60);
/// The time that shutdown hooks get.
const GRACE: Duration = Duration::from_secs(10);
/// Makes the JIT note which inlined method each instruction is from. The code that it makes is the same.
const NOTE_INLINING: &str = "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints";

pub(super) struct Launched {
    child: Child,
    process: Option<Process>,
    /// Remembered, because a start script may exit and leave its JVM behind.
    family: Vec<Process>,
}

impl Launched {
    pub fn start(command: &[OsString], keep_stdin: bool) -> Result<Self> {
        let (program, arguments) = command.split_first().context("give a pid, or a command after --")?;
        let stdin = if keep_stdin { Stdio::inherit() } else { Stdio::null() };
        let child = Command::new(program)
            .args(arguments)
            .envs(crate::launch::with_room_for(NOTE_INLINING))
            .stdin(stdin)
            .spawn();
        let child = child.with_context(|| {
            format!("cannot start {}", pprof_options::mask_text(&program.to_string_lossy()))
        })?;
        Ok(Self { process: Process::find(child.id()), child, family: Vec::new() })
    }

    /// Waits until a JVM has run for `warm_up`, and picks the one that then uses the most CPU.
    pub fn busiest_jvm(&mut self, warm_up: Duration, interrupt: &Interrupt) -> Result<Jvm> {
        let start = Instant::now();
        loop {
            self.update_family();
            let jvms: Vec<Jvm> = self.family.iter().filter_map(|process| Jvm::of(*process).ok()).collect();
            if jvms.iter().any(|jvm| jvm.process.age() >= warm_up) {
                let before: Vec<_> = jvms.into_iter().map(|jvm| (jvm.process.cpu(), jvm)).collect();
                interrupt.sleep(if before.len() > 1 { 10 * LOOK_EVERY } else { Duration::ZERO })?;
                let busiest =
                    before.into_iter().max_by_key(|(cpu, jvm)| jvm.process.cpu().saturating_sub(*cpu));
                return busiest.map(|(_, jvm)| jvm).context("no JVM");
            }
            if let Some(status) = self.child.try_wait()?.filter(|_| self.family.is_empty()) {
                bail!(
                    "the command ended ({status}) before the hunt began; give a shorter --after, or use \
                     `pprof-jvm run` for a short program"
                );
            }
            ensure!(
                !jvms.is_empty() || start.elapsed() < PATIENCE,
                "the command started no JVM in {} s; start it yourself, and give the JVM's pid",
                PATIENCE.as_secs()
            );
            interrupt.sleep(LOOK_EVERY)?;
        }
    }

    fn update_family(&mut self) {
        for member in self.process.iter().flat_map(Process::family) {
            if !self.family.contains(&member) {
                self.family.push(member);
            }
        }
        self.family.retain(Process::is_alive);
    }
}

impl Drop for Launched {
    fn drop(&mut self) {
        self.update_family();
        for signal in [Signal::TERM, Signal::KILL] {
            for member in &self.family {
                let _ = member.signal(signal);
            }
            let start = Instant::now();
            while self.family.iter().any(Process::is_alive) && start.elapsed() < GRACE {
                thread::sleep(LOOK_EVERY);
            }
        }
        let _ = self.child.try_wait();
    }
}
