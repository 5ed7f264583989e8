//! One experiment: knock a method out, measure, restore it, and see the load come back.

use super::load::{self, ENOUGH_CALLS, Load};
use super::meter::{Meter, NoVerdict, Target};
use super::search::Effect;
use crate::live::agent::Change;
use crate::live::hotspot::Exited;
use crate::live::terminal::method_name;
use anyhow::{Result, bail};
use pprof_options::MethodName;
use pprof_options::inspect::Inspection;
use std::time::{Duration, Instant};

/// The agent restores a method after this long, whatever becomes of the command.
pub(super) const LONGEST_KNOCKOUT: Duration = Duration::from_secs(10);
/// The agent takes the counters out after this long; each experiment renews them.
pub(super) const COUNTING: Duration = Duration::from_secs(90);
const SLICE: Duration = Duration::from_millis(300);
/// How long a window waits for enough calls: the first one, and any other.
const FIRST_PATIENCE: Duration = Duration::from_secs(6);
const PATIENCE: Duration = Duration::from_secs(3);
/// Changed code runs slowly until it is compiled again, so it gets a few windows.
const WINDOWS_DURING: usize = 3;
const WINDOWS_TO_SETTLE: usize = 6;
/// A cost that falls to less than this share of the last window's has not settled.
const SETTLED: f64 = 0.8;

pub(super) struct Experiment {
    pub before: Load,
    /// `None` if the experiment was cut short.
    pub during: Option<Load>,
    pub effect: Result<Effect>,
}

pub(super) struct Lab<'a> {
    target: &'a Target<'a>,
    methods: &'a [MethodName],
    meter: Meter<'a>,
    counting: Change<'a>,
    /// The method whose calls are the units of progress; `None` if none returns.
    pub unit: Option<usize>,
    /// The cheapest window with every method in place.
    pub baseline: Load,
}

impl<'a> Lab<'a> {
    /// Puts counters into `methods`, outermost first, and measures the load as it is.
    pub fn open(target: &'a Target<'a>, methods: &'a [MethodName]) -> Result<Self> {
        let meter = Meter::new(target, methods);
        meter.check_threads()?;
        let counting = count(target, methods)?;
        let is_enough =
            |load: &Load| load.wall > 0.5 && load.calls.iter().any(|calls| *calls >= ENOUGH_CALLS);
        let baseline = meter.window(SLICE, FIRST_PATIENCE, is_enough)?;
        let mut lab = Self { target, methods, meter, counting, unit: baseline.unit(), baseline };
        if !lab.is_loaded(&lab.baseline) {
            lab.baseline =
                lab.await_load(|| "the load ended by itself before the first experiment".into())?;
            lab.unit = lab.baseline.unit();
        }
        if let Some(unit) = lab.unit {
            lab.settle(unit)?;
        }
        Ok(lab)
    }

    /// `needed` is the share of the load that must go.
    pub fn experiment(&mut self, method: usize, unit: usize, needed: f64) -> Experiment {
        let name = method_name(&self.methods[method]);
        let (during, effect) = match self.knock_out(method, unit, needed) {
            Ok(during) => {
                let recovered = self.recover(&name, unit);
                let effect = recovered.map(|()| load::judge(&self.baseline, &during, method, unit, needed));
                (Some(during), effect)
            }
            Err(error) if error.is::<Exited>() => {
                let why = format!("the JVM exited while {name} was knocked out, perhaps of its result");
                (None, Err(NoVerdict(why).into()))
            }
            Err(error) => (None, Err(error)),
        };
        Experiment { before: self.baseline.clone(), during, effect }
    }

    /// Restores the method, whatever the outcome.
    fn knock_out(&mut self, method: usize, unit: usize, needed: f64) -> Result<Load> {
        self.meter.blame(Some(method_name(&self.methods[method])));
        let (methods, millis) = (vec![self.methods[method].clone()], LONGEST_KNOCKOUT.as_millis() as u64);
        let mut change = self.target.agent.change(Inspection::KnockOut { methods, returns: None, millis })?;
        let last_start = Instant::now() + LONGEST_KNOCKOUT - PATIENCE - 3 * SLICE;
        // A call that is under way goes on with the old code.
        let mut during = self.meter.window(SLICE / 6, PATIENCE, |load| load.calls[method] > 0)?;
        for _ in 0..WINDOWS_DURING {
            if during.calls[method] == 0 || Instant::now() > last_start {
                break;
            }
            during = self.progress(unit)?;
            if matches!(load::judge(&self.baseline, &during, method, unit, needed), Effect::Removes(_)) {
                break;
            }
        }
        if !change.undo()? {
            bail!(NoVerdict(
                "a knock-out ran out of time before it was measured; the JVM may have paused".into()
            ));
        }
        self.meter.check_threads()?;
        self.meter.blame(None);
        Ok(during)
    }

    fn recover(&mut self, name: &str, unit: usize) -> Result<()> {
        self.await_load(|| {
            format!(
                "the load did not come back when {name} was restored. It ended by itself, or the knock-out \
                 used up the work that was waiting"
            )
        })?;
        self.settle(unit)?;
        self.counting = count(self.target, self.methods)?;
        Ok(())
    }

    fn is_loaded(&self, load: &Load) -> bool {
        load.is_like(&self.meter.usual())
    }

    fn await_load(&self, why_not: impl Fn() -> String) -> Result<Load> {
        let start = Instant::now();
        loop {
            let load = self.meter.window(SLICE, Duration::ZERO, |_| true)?;
            if self.is_loaded(&load) {
                return Ok(load);
            }
            if start.elapsed() > PATIENCE {
                bail!(NoVerdict(why_not()));
            }
        }
    }

    fn settle(&mut self, unit: usize) -> Result<()> {
        for _ in 0..WINDOWS_TO_SETTLE {
            let load = self.progress(unit)?;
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

    fn progress(&self, unit: usize) -> Result<Load> {
        self.meter.window(SLICE, PATIENCE, |load| load.calls[unit] >= ENOUGH_CALLS)
    }
}

fn count<'a>(target: &Target<'a>, methods: &[MethodName]) -> Result<Change<'a>> {
    target.agent.change(Inspection::Count { methods: methods.to_vec(), millis: COUNTING.as_millis() as u64 })
}
