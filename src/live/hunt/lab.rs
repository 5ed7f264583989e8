//! One experiment: knock a method out, measure, restore it, and see the load come back.
//!
//! The measure is the thread's CPU time for each unit of progress, a call of the outermost method that returns
//! regularly. It falls for a paced worker, whose CPU use drops, and for a saturated loop, whose rate jumps; and
//! it does not move when other processes take the CPU away.

use super::Quarry;
use super::bisect::Finding;
use crate::live::agent::Change;
use crate::live::hotspot::{Exited, Role};
use crate::live::terminal::{method_name, text};
use anyhow::{Result, bail};
use pprof_options::inspect::{Inspection, MethodName, Reading};
use std::fmt;
use std::time::{Duration, Instant};

/// The agent restores a method after this long, whatever becomes of the command.
pub(super) const LONGEST_KNOCKOUT: Duration = Duration::from_secs(10);
/// The agent takes the counters out after this long; each experiment renews them.
const COUNTING: Duration = Duration::from_secs(90);
const SLICE: Duration = Duration::from_millis(300);
const LOOK_EVERY: Duration = Duration::from_millis(10);
/// With fewer calls in a window, one more or less would sway the measure.
const ENOUGH_CALLS: u64 = 5;
/// How long a window waits for them: the first one, and any other.
const FIRST_PATIENCE: Duration = Duration::from_secs(6);
const PATIENCE: Duration = Duration::from_secs(3);
/// Changed code runs slowly until it is compiled again, so it gets a few windows.
const WINDOWS_DURING: usize = 3;
const WINDOWS_TO_SETTLE: usize = 6;
/// A cost that falls to less than this share of the last window's has not settled.
const SETTLED: f64 = 0.8;

/// Why the experiments cannot go on. Every method is as it was.
#[derive(Debug)]
pub(super) struct Halt(String);

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Halt {}

/// What the thread did in one window. Times are in seconds.
#[derive(Clone, Debug, Default)]
pub(super) struct Load {
    pub wall: f64,
    cpu: f64,
    queued: f64,
    /// For each method of the lab.
    pub calls: Vec<u64>,
}

impl Load {
    pub fn cpu_share(&self) -> f64 {
        (self.cpu / self.wall).min(1.0)
    }

    fn runnable_share(&self) -> f64 {
        (self.cpu + self.queued) / self.wall
    }

    /// CPU time for each call of `unit`.
    pub fn cost(&self, unit: usize) -> Option<f64> {
        (self.calls[unit] > 0).then(|| self.cpu / self.calls[unit] as f64)
    }
}

pub(super) struct Experiment {
    pub before: Load,
    pub during: Load,
    pub finding: Finding,
}

pub(super) struct Lab<'a> {
    quarry: &'a Quarry<'a>,
    methods: &'a [MethodName],
    /// The share of the load that must go.
    needed: f64,
    counting: Change<'a>,
    /// The method whose calls are the units of progress; `None` if none returns.
    pub unit: Option<usize>,
    /// The cheapest window with every method in place.
    baseline: Load,
    /// The method that is knocked out, and the threads that were alive when that began.
    knocked_out: Option<(usize, Vec<u32>)>,
}

impl<'a> Lab<'a> {
    /// Puts counters into `methods`, outermost first, and measures the load as it is.
    pub fn open(quarry: &'a Quarry<'a>, methods: &'a [MethodName], needed: f64) -> Result<Self> {
        let counting = count(quarry, methods)?;
        let mut lab = Self {
            quarry,
            methods,
            needed,
            counting,
            unit: None,
            baseline: Load::default(),
            knocked_out: None,
        };
        let is_regular = |calls: &u64| *calls >= ENOUGH_CALLS;
        lab.baseline =
            lab.window(FIRST_PATIENCE, |load| load.wall > 0.5 && load.calls.iter().any(is_regular))?;
        let calls = &lab.baseline.calls;
        lab.unit = calls.iter().position(is_regular).or(calls.iter().position(|calls| *calls > 1));
        if !lab.is_loaded(&lab.baseline) {
            lab.await_load(|| "the load ended by itself before the first experiment".into())?;
        }
        if let Some(unit) = lab.unit {
            lab.settle(unit)?;
        }
        Ok(lab)
    }

    pub fn baseline(&self) -> &Load {
        &self.baseline
    }

    pub fn experiment(&mut self, method: usize, unit: usize) -> Result<Experiment> {
        let name = method_name(&self.methods[method]);
        let during = self.knock_out(method, unit).map_err(|error| match error.is::<Exited>() {
            true => {
                Halt(format!("the JVM exited while {name} was knocked out, perhaps of its result")).into()
            }
            false => error,
        })?;
        self.await_load(|| {
            format!(
                "the load did not come back when {name} was restored. It ended by itself, or the knock-out \
                 used up the work that was waiting"
            )
        })?;
        self.settle(unit)?;
        self.counting = count(self.quarry, self.methods)?;
        Ok(Experiment { finding: self.judge(&during, method, unit), before: self.baseline.clone(), during })
    }

    /// Restores the method, whatever the outcome.
    fn knock_out(&mut self, method: usize, unit: usize) -> Result<Load> {
        let threads = self.quarry.consumers.iter().filter(|other| matches!(other.thread.role, Role::Java(_)));
        let alive = threads.map(|other| other.tid).filter(|tid| self.is_alive(*tid)).collect();
        let (methods, millis) = (vec![self.methods[method].clone()], LONGEST_KNOCKOUT.as_millis() as u64);
        let mut change = self.quarry.agent.change(Inspection::KnockOut { methods, returns: None, millis })?;
        let last_start = Instant::now() + LONGEST_KNOCKOUT - PATIENCE - 3 * SLICE;
        self.knocked_out = Some((method, alive));
        // A call that is under way goes on with the old code.
        let mut during = self.window_of(SLICE / 6, PATIENCE, |load| load.calls[method] > 0)?;
        for _ in 0..WINDOWS_DURING {
            if during.calls[method] == 0 || Instant::now() > last_start {
                break;
            }
            during = self.window(PATIENCE, |load| load.calls[unit] >= ENOUGH_CALLS)?;
            if matches!(self.judge(&during, method, unit), Finding::Removes(_)) {
                break;
            }
        }
        if !change.undo()? {
            bail!(Halt("a knock-out ran out of time before it was measured; the JVM may have paused".into()));
        }
        self.check_threads()?;
        self.knocked_out = None;
        Ok(during)
    }

    fn judge(&self, during: &Load, method: usize, unit: usize) -> Finding {
        let left = match (during.cost(unit), self.baseline.cost(unit)) {
            _ if during.calls[method] == 0 => return Finding::Unclear("not called"),
            (Some(now), Some(before)) => now / before,
            _ if self.is_loaded(during) => return Finding::Unclear("progress stops"),
            _ => during.cpu_share() / self.baseline.cpu_share(),
        };
        if 1.0 - left >= self.needed { Finding::Removes(1.0 - left) } else { Finding::Stays }
    }

    /// Whether the thread is about as busy as in step 1. If the machine got busier, it is runnable instead.
    fn is_loaded(&self, load: &Load) -> bool {
        let usual = self.quarry.consumer;
        load.cpu_share() > usual.cpu / 3.0 || load.runnable_share() > usual.runnable.max(0.5) * 0.9
    }

    fn await_load(&self, why_not: impl Fn() -> String) -> Result<()> {
        let start = Instant::now();
        while !self.is_loaded(&self.window(Duration::ZERO, |_| true)?) {
            if start.elapsed() > PATIENCE {
                bail!(Halt(why_not()));
            }
        }
        Ok(())
    }

    fn settle(&mut self, unit: usize) -> Result<()> {
        for _ in 0..WINDOWS_TO_SETTLE {
            let load = self.window(PATIENCE, |load| load.calls[unit] >= ENOUGH_CALLS)?;
            let (Some(cost), Some(best)) = (load.cost(unit), self.baseline.cost(unit)) else { break };
            // A window in which the load has just ended says nothing of its cost.
            if cost < best && self.is_loaded(&load) {
                self.baseline = load;
            }
            if cost >= best * SETTLED {
                break;
            }
        }
        Ok(())
    }

    fn window(&self, patience: Duration, is_enough: impl Fn(&Load) -> bool) -> Result<Load> {
        self.window_of(SLICE, patience, is_enough)
    }

    /// Measures one `slice` after another, until the sum is enough or patience ends.
    fn window_of(
        &self,
        slice: Duration,
        patience: Duration,
        is_enough: impl Fn(&Load) -> bool,
    ) -> Result<Load> {
        let (first, first_queued) = self.read()?;
        loop {
            let start = Instant::now();
            while start.elapsed() < slice {
                self.quarry.interrupt.sleep(LOOK_EVERY)?;
                self.check_threads()?;
            }
            let (last, last_queued) = self.read()?;
            let seconds = |from: u64, to: u64| to.saturating_sub(from) as f64 / 1e9;
            let load = Load {
                wall: seconds(first.at_ns, last.at_ns),
                cpu: seconds(first.cpu_ns.unwrap_or(0), last.cpu_ns.unwrap_or(0)),
                queued: last_queued.saturating_sub(first_queued).as_secs_f64(),
                calls: first
                    .calls
                    .iter()
                    .zip(&last.calls)
                    .map(|(from, to)| to.saturating_sub(*from))
                    .collect(),
            };
            if is_enough(&load) || load.wall >= patience.as_secs_f64() {
                return Ok(load);
            }
        }
    }

    fn read(&self) -> Result<(Reading, Duration)> {
        let Quarry { agent, id, consumer, .. } = self.quarry;
        let reading: Reading =
            agent.inspect(Inspection::Read { thread: Some(*id), methods: self.methods.to_vec() })?;
        match agent.jvm.process.thread_usage(consumer.tid).filter(|_| reading.cpu_ns.is_some()) {
            Some(usage) => Ok((reading, usage.queued)),
            None => Err(self.death_of(consumer.tid)),
        }
    }

    fn is_alive(&self, tid: u32) -> bool {
        self.quarry.agent.jvm.process.thread_usage(tid).is_some()
    }

    fn check_threads(&self) -> Result<()> {
        let others = self.knocked_out.iter().flat_map(|(_, alive)| alive);
        let dead = [&self.quarry.consumer.tid].into_iter().chain(others).find(|tid| !self.is_alive(**tid));
        dead.map_or(Ok(()), |tid| Err(self.death_of(*tid)))
    }

    fn death_of(&self, tid: u32) -> anyhow::Error {
        let dead = self.quarry.consumers.iter().find(|consumer| consumer.tid == tid);
        let thread = text(dead.map_or("", |consumer| &consumer.thread.name));
        Halt(match &self.knocked_out {
            Some((method, _)) => format!(
                "the thread \"{thread}\" died while {} was knocked out, probably of its result. The method is \
                 restored, but the thread is gone: see the program's stderr",
                method_name(&self.methods[*method])
            ),
            None => format!("the thread \"{thread}\" ended, and its load with it, while no method was knocked out"),
        })
        .into()
    }
}

fn count<'a>(quarry: &Quarry<'a>, methods: &[MethodName]) -> Result<Change<'a>> {
    quarry.agent.change(Inspection::Count { methods: methods.to_vec(), millis: COUNTING.as_millis() as u64 })
}
