//! `every=`: rewrites the files, but seldom while the program is all but idle.

use super::agent::Agent;
use super::delivery;
use crate::jvm::Env;
use crate::session::Session;
use pprof_native::clock::process_cpu;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The program is idle until it has used this part of the CPU time that a write takes. An idle Spring service, whose
/// lines take half a second to write, uses a millisecond a second.
const IDLE_PART: u32 = 20;
/// Meanwhile, writing takes this part of one CPU.
const REST: u32 = 50;

pub struct Rewriting {
    agent: &'static Agent,
    period: Duration,
    /// Of the latest write.
    cost: Duration,
    written: Instant,
    used: Vec<(u64, Duration)>,
    was_busy: bool,
}

impl Rewriting {
    pub fn new(agent: &'static Agent, period: Duration) -> Self {
        Self {
            agent,
            period,
            cost: Duration::ZERO,
            written: Instant::now(),
            used: Vec::new(),
            was_busy: true,
        }
    }

    pub fn go_on(mut self, env: &Env, session: &Arc<Session>) -> Result<(), String> {
        self.agent.after(env, session, self.period, move |env, session| {
            let written = if self.is_due() { self.write(env, session) } else { Ok(()) };
            self.go_on(env, session).and(written)
        })
    }

    /// The end of a stretch of work is written at once, however little it is.
    fn is_due(&mut self) -> bool {
        let used = self.cpu_by_thread();
        let sum = |used: &[(u64, Duration)]| used.iter().map(|it| it.1).sum::<Duration>();
        let is_busy = !used.iter().map(|it| it.0).eq(self.used.iter().map(|it| it.0))
            || sum(&used) > sum(&self.used) + self.cost / IDLE_PART;
        std::mem::replace(&mut self.was_busy, is_busy) || is_busy || self.written.elapsed() > self.cost * REST
    }

    fn write(&mut self, env: &Env, session: &Session) -> Result<(), String> {
        let before = process_cpu();
        self.used = self.cpu_by_thread();
        let written = delivery::write_quietly(self.agent, env, session);
        (self.cost, self.written) = (process_cpu().saturating_sub(before), Instant::now());
        written
    }

    fn cpu_by_thread(&self) -> Vec<(u64, Duration)> {
        let threads = self.agent.threads.all().into_iter().filter(|it| !it.is_ours.load(Relaxed));
        threads.map(|it| (it.id, Duration::from_nanos(it.os.cpu_ns().unwrap_or(0)))).collect()
    }
}
