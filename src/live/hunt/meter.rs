//! Measures the threads under study, and notices when one of the program's threads dies.

use super::load::Load;
use super::pools::{Pool, Time};
use super::samples::Sampling;
use super::threads::ThreadCpu;
use crate::live::agent::Agent;
use crate::live::hotspot::Role;
use crate::live::terminal::{Interrupt, text};
use anyhow::{Result, bail};
use pprof_options::MethodName;
use pprof_options::inspect::{Inspection, Reading};
use std::fmt;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(20);

/// Why the experiments cannot go on. Every method is as it was.
#[derive(Debug)]
pub(super) struct NoVerdict(pub String);

impl fmt::Display for NoVerdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoVerdict {}

/// The threads under study.
pub(super) struct Target<'a> {
    pub agent: &'a Agent<'a>,
    pub interrupt: &'a Interrupt,
    pub pool: &'a Pool,
    pub time: Time,
    /// Every thread of step 1.
    pub consumers: &'a [ThreadCpu],
}

pub(super) struct Meter<'a> {
    target: &'a Target<'a>,
    methods: &'a [MethodName],
    members: Vec<&'a ThreadCpu>,
    /// The method that is knocked out, and the threads that were alive when that began.
    knocked_out: Option<(String, Vec<&'a ThreadCpu>)>,
}

impl<'a> Meter<'a> {
    pub fn new(target: &'a Target<'a>, methods: &'a [MethodName]) -> Self {
        Self { target, methods, members: target.pool.members(target.consumers).collect(), knocked_out: None }
    }

    /// The load that steps 1 and 2 saw.
    pub fn usual(&self) -> Load {
        let sum = |share: fn(&ThreadCpu) -> f64| self.members.iter().map(|it| share(it)).sum();
        let (spent, queued) = match self.target.time {
            Time::Running => (sum(|it| it.cpu), sum(|it| it.runnable - it.cpu)),
            Time::Waiting => (self.target.pool.waiting, 0.0),
        };
        Load { wall: 1.0, spent, queued, calls: Vec::new() }
    }

    /// From now on, the death of any Java thread is laid at this method's door.
    pub fn blame(&mut self, method: Option<String>) {
        let threads = self.target.consumers.iter().filter(|it| matches!(it.thread.role, Role::Java(_)));
        self.knocked_out =
            method.map(|method| (method, threads.filter(|it| self.queued(it).is_some()).collect()));
    }

    /// Measures one `slice` after another, until the sum is enough or patience ends.
    pub fn window(
        &self,
        slice: Duration,
        patience: Duration,
        is_enough: impl Fn(&Load) -> bool,
    ) -> Result<Load> {
        let Target { agent, interrupt, pool, time, .. } = self.target;
        let sampling = (*time == Time::Waiting).then(|| Sampling::start(agent, patience)).transpose()?;
        let first = self.read()?;
        let mut load = loop {
            let start = Instant::now();
            while start.elapsed() < slice {
                interrupt.sleep(LOOK_EVERY)?;
                self.check_threads()?;
            }
            let load = between(&first, &self.read()?);
            if is_enough(&load) || load.wall >= patience.as_secs_f64() {
                break load;
            }
        };
        if let Some(samples) = sampling.map(|it| it.read()).transpose()? {
            let waiting = samples.load(pool.samples(&samples, Time::Waiting));
            (load.spent, load.queued) = (waiting * load.wall, 0.0);
        }
        Ok(load)
    }

    pub fn check_threads(&self) -> Result<()> {
        if let Some((method, alive)) = &self.knocked_out
            && let Some(dead) = alive.iter().find(|it| self.queued(it).is_none())
        {
            bail!(NoVerdict(format!(
                "the thread \"{}\" died while {method} was knocked out, probably of its result. The method is \
                 restored, but the thread is gone: see the program's stderr",
                text(&dead.thread.name)
            )));
        }
        if self.members.iter().all(|it| self.queued(it).is_none()) {
            let name = text(&self.target.pool.name);
            bail!(NoVerdict(format!(
                "\"{name}\" ended while no method was knocked out, so there is no thread to measure"
            )));
        }
        Ok(())
    }

    /// The agent's reading, and each member's time in line for a CPU.
    fn read(&self) -> Result<(Reading, Vec<Option<u64>>)> {
        let threads = self.members.iter().map(|it| it.thread.inner_tid).collect();
        let reading =
            self.target.agent.inspect(Inspection::Read { threads, methods: self.methods.to_vec() })?;
        Ok((reading, self.members.iter().map(|it| Some(self.queued(it)?.as_nanos() as u64)).collect()))
    }

    /// `None` once the thread has ended.
    fn queued(&self, thread: &ThreadCpu) -> Option<Duration> {
        self.target.agent.jvm.process.thread_usage(thread.tid).map(|usage| usage.queued)
    }
}

fn between(
    (first, first_queued): &(Reading, Vec<Option<u64>>),
    (last, last_queued): &(Reading, Vec<Option<u64>>),
) -> Load {
    let seconds = |from: &[Option<u64>], to: &[Option<u64>]| {
        from.iter().zip(to).filter_map(|(&from, &to)| to?.checked_sub(from?)).sum::<u64>() as f64 / 1e9
    };
    Load {
        wall: last.at_ns.saturating_sub(first.at_ns) as f64 / 1e9,
        spent: seconds(&first.cpu_ns, &last.cpu_ns),
        queued: seconds(first_queued, last_queued),
        calls: first.calls.iter().zip(&last.calls).map(|(from, to)| to.saturating_sub(*from)).collect(),
    }
}
