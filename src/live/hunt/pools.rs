//! Which threads to study, and whether their running or their waiting.

use super::samples::{Author, Frame, Samples};
use super::threads::{IDLE, ThreadCpu, pool_name};
use crate::live::hotspot::Role;
use pprof_frameworks::generated::without_numbers;
use pprof_profile::{Measure, Sample, Wait};
use std::collections::{BTreeMap, BTreeSet};

/// In threads at a time: a load of running that waiting elsewhere does not easily outweigh.
const BUSY: f64 = 0.1;
/// In threads at a time: less waiting than this is not worth a hunt.
const LEAST_WAITING: f64 = 0.2;
/// Threads that wait this many times as long as they run are slow because they wait.
const MOSTLY: f64 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Time {
    Running,
    Waiting,
}

impl Time {
    pub fn name(self) -> &'static str {
        if self == Time::Running { "running" } else { "waiting" }
    }
}

/// Java threads whose names differ only in their numbers. Loads are in threads at a time.
#[derive(Clone, Debug, Default)]
pub(super) struct Pool {
    /// The one thread's name, or a glob of them all.
    pub name: String,
    pub tids: BTreeSet<u32>,
    pub running: f64,
    /// Running, or queueing for a CPU.
    runnable: f64,
    pub waiting: f64,
    /// Waiting that surely delays work: for a lock that changes hands, or between two spells of being idle.
    held_up: f64,
    /// Waiting that seems to be part of some work, rather than a loop's pause or a wait for input.
    at_work: f64,
    locked_out: f64,
}

impl Pool {
    pub fn load(&self, time: Time) -> f64 {
        if time == Time::Running { self.running } else { self.waiting }
    }

    pub fn samples<'a>(&self, all: &'a Samples, time: Time) -> Vec<&'a Sample> {
        let is_wanted = |it: &Sample| {
            if time == Time::Running { it.measure == Measure::Running } else { all.is_waiting(it) }
        };
        all.samples.iter().filter(|it| self.tids.contains(&all.tid(it)) && is_wanted(it)).collect()
    }

    pub fn members<'a>(&self, consumers: &'a [ThreadCpu]) -> impl Iterator<Item = &'a ThreadCpu> {
        consumers.iter().filter(|it| self.tids.contains(&it.thread.inner_tid))
    }
}

/// `is_wanted` is asked about a thread's name, and its tid as step 1 shows it.
pub(super) fn of(
    all: &Samples,
    consumers: &[ThreadCpu],
    is_wanted: impl Fn(&str, Option<u32>) -> bool,
) -> Vec<Pool> {
    let known: BTreeMap<u32, &ThreadCpu> = consumers.iter().map(|it| (it.thread.inner_tid, it)).collect();
    let tids_of = |test: &dyn Fn(&Sample) -> bool| -> BTreeSet<u32> {
        all.samples.iter().filter(|it| test(it)).map(|it| all.tid(it)).collect()
    };
    let [ran, rested] = [Measure::Running, Measure::Idle].map(|measure| tids_of(&|it| it.measure == measure));
    let in_java = tids_of(&|it| all.frames_of(it).any(|frame| frame.author != Author::Jvm));
    let went_elsewhere = seen_in_two_places(all);
    let mut pools: BTreeMap<String, (Pool, BTreeSet<&str>)> = BTreeMap::new();
    for sample in &all.samples {
        let (tid, waiting) = (all.tid(sample), all.state(sample).waiting);
        // A thread that began after step 1 is not known.
        let consumer = known.get(&tid);
        let name = consumer.map_or(&all.threads[sample.thread as usize].name, |it| &it.thread.name);
        let is_java = consumer.is_none_or(|it| matches!(it.thread.role, Role::Java(_)));
        if !is_java || !in_java.contains(&tid) || !is_wanted(name, consumer.map(|it| it.tid)) {
            continue;
        }
        let (pool, names) = pools.entry(without_numbers(name)).or_default();
        pool.tids.insert(tid);
        names.insert(name);
        let load = all.load([sample]);
        let add = |sum: &mut f64, counts: bool| *sum += if counts { load } else { 0.0 };
        add(&mut pool.running, waiting.is_none());
        add(&mut pool.runnable, matches!(waiting, None | Some(Wait::Cpu)));
        if all.is_waiting(sample) {
            let is_lock = waiting == Some(Wait::Lock);
            // A thread that is stuck at a monitor still wakes to look at it.
            let wakes = ran.contains(&tid) || consumer.is_none_or(|it| it.cpu > 0.0);
            let moves = went_elsewhere.contains(&tid) || wakes && !is_lock;
            let depth = all.frames_of(sample).filter(Frame::is_programs).count();
            add(&mut pool.waiting, true);
            add(&mut pool.held_up, depth > 0 && (is_lock && moves || rested.contains(&tid)));
            add(&mut pool.at_work, is_at_work(all, sample, depth, moves));
            add(&mut pool.locked_out, is_lock);
        }
    }
    pools.into_values().map(|(pool, names)| Pool { name: pool_name(names), ..pool }).collect()
}

fn seen_in_two_places(all: &Samples) -> BTreeSet<u32> {
    let (mut first, mut moved) = (BTreeMap::new(), BTreeSet::new());
    let method_of = |it: &Sample| (it.thread, all.frame(it.frame).method);
    let at_locks: BTreeSet<_> =
        all.samples.iter().filter(|it| all.state(it).waiting == Some(Wait::Lock)).map(method_of).collect();
    // When a blocked thread wakes to look at its monitor, the interpreter already has it on the next line.
    let is_look =
        |it: &Sample| it.measure == Measure::Running && it.samples <= 2 && at_locks.contains(&method_of(it));
    for sample in all.samples.iter().filter(|it| !is_look(it)) {
        if let Some(frame) = all.frames_of(sample).find(Frame::is_programs)
            && *first.entry(sample.thread).or_insert(frame.index) != frame.index
        {
            moved.insert(all.tid(sample));
        }
    }
    moved
}

/// A loop pauses in its own frame, and a reader of input stands still.
fn is_at_work(all: &Samples, sample: &Sample, depth: usize, moves: bool) -> bool {
    let is_task = all.frames_of(sample).any(|frame| frame.method.name == "runWorker");
    let is_io = all.state(sample).waiting == Some(Wait::Native);
    depth > 1 && (moves || is_task) || depth > 0 && moves && is_io
}

/// The pool that runs the most, or waits the most, if any does enough of it.
pub(super) fn most(pools: &[Pool], time: Time) -> Option<&Pool> {
    match time {
        Time::Running => busiest(pools),
        Time::Waiting => largest(pools, |it| it.held_up.max(it.at_work), LEAST_WAITING)
            .or_else(|| largest(pools, |it| it.waiting, LEAST_WAITING)),
    }
}

fn busiest(pools: &[Pool]) -> Option<&Pool> {
    // On a crowded machine a busy thread may hardly run.
    largest(pools, |it| it.running, IDLE).or_else(|| largest(pools, |it| it.runnable, 0.5))
}

fn largest(pools: &[Pool], load: impl Fn(&Pool) -> f64, least: f64) -> Option<&Pool> {
    pools.iter().filter(|pool| load(pool) >= least).max_by(|a, b| load(a).total_cmp(&load(b)))
}

/// What most likely makes the program slow. Every JVM has threads that wait all the time, so waiting comes first
/// only where it is seen to hold work up.
pub(super) fn choose(pools: &[Pool]) -> Option<(&Pool, Time)> {
    let busiest = busiest(pools);
    let runnable = busiest.map_or(0.0, |it| it.runnable);
    let held_up = largest(pools, |it| it.held_up, runnable.max(LEAST_WAITING));
    let outweighs = |pool: &&Pool| match busiest {
        Some(busiest) if busiest.name == pool.name => pool.at_work >= MOSTLY * runnable,
        Some(_) => runnable < BUSY && pool.at_work >= 2.0,
        None => true,
    };
    let waiting = held_up.or(largest(pools, |it| it.at_work, LEAST_WAITING).filter(outweighs));
    let stuck = largest(pools, |it| it.locked_out, LEAST_WAITING);
    let waits = |pool| (pool, Time::Waiting);
    waiting.map(waits).or(busiest.map(|pool| (pool, Time::Running))).or(stuck.map(waits))
}

/// The other kind of time, if it matters too.
pub(super) fn second(pools: &[Pool], chosen: Time) -> Option<(&Pool, Time)> {
    match chosen {
        Time::Running => Some((largest(pools, |it| it.held_up, LEAST_WAITING)?, Time::Waiting)),
        Time::Waiting => Some((largest(pools, |it| it.running, BUSY)?, Time::Running)),
    }
}

#[cfg(test)]
mod tests {
    use super::super::samples::fixed::samples;
    use super::*;
    use crate::live::hotspot::JvmThread;

    type Row = (&'static str, &'static str, &'static str, u64);

    /// What every JVM has: a reader of input, a heartbeat and an idle pool.
    const BACKGROUND: [Row; 4] = [
        ("still-reader", "main read java.read", "native", 1000),
        ("heartbeat", "java.run beat java.sleep", "sleep", 998),
        ("heartbeat", "java.run beat", "runs", 2),
        ("still-pool-1", "java.runWorker java.park", "idle", 1000),
    ];

    /// Threads whose names begin with "still" used no CPU in step 1.
    fn chosen(rows: &[Row]) -> Option<(String, Time)> {
        let samples = samples(&[&BACKGROUND, rows].concat());
        let consumer = |(tid, it): (u32, &pprof_profile::Thread)| {
            let thread = JvmThread { name: it.name.clone(), role: Role::Java(1), inner_tid: tid };
            let cpu = if it.name.starts_with("still") { 0.0 } else { 0.001 };
            ThreadCpu { tid, thread, cpu, runnable: cpu }
        };
        let consumers: Vec<_> = (0..).zip(&samples.threads).map(consumer).collect();
        choose(&of(&samples, &consumers, |_, _| true)).map(|(pool, time)| (pool.name.clone(), time))
    }

    #[test]
    fn an_idle_program_has_nothing_to_study() {
        assert_eq!(chosen(&[]), None);
    }

    #[test]
    fn a_pool_outweighs_a_single_thread_that_is_busier_than_any_of_its_own() {
        let rows = [("solo", "a", "runs", 300), ("exec-1", "b", "runs", 200), ("exec-12", "b", "runs", 200)];
        assert_eq!(chosen(&rows), Some(("exec-*".into(), Time::Running)));
    }

    #[test]
    fn a_paced_worker_is_studied_for_its_running_and_a_slow_caller_for_its_waiting() {
        let worker =
            |runs| [("w", "loop step", "runs", runs), ("w", "loop step java.sleep", "sleep", 1000 - runs)];
        assert_eq!(chosen(&worker(150)), Some(("w".into(), Time::Running)));
        assert_eq!(chosen(&worker(50)), Some(("w".into(), Time::Waiting)));
    }

    #[test]
    fn a_queue_for_a_lock_outweighs_a_smaller_load_on_the_cpu_but_a_deadlock_does_not() {
        let stuck =
            [("exec-1", "b:1", "lock", 800), ("exec-2", "b:1", "lock", 800), ("exec-2", "b:3", "runs", 1)];
        let moving = [("exec-1", "b:2", "runs", 20), ("exec-2", "b:2", "runs", 20)];
        let busy = [("busy", "a", "runs", 900)];
        assert_eq!(chosen(&[&busy[..], &stuck, &moving].concat()), Some(("exec-*".into(), Time::Waiting)));
        assert_eq!(chosen(&[&busy[..], &stuck].concat()), Some(("busy".into(), Time::Running)));
        assert_eq!(chosen(&stuck), Some(("exec-*".into(), Time::Waiting)));
    }

    #[test]
    fn a_request_that_waits_counts_and_an_idle_thread_does_not() {
        let rows = |waits| {
            [
                ("exec-1", "java.runWorker serve", "runs", 200),
                ("exec-1", "java.runWorker serve java.read", "native", waits),
                ("exec-1", "java.runWorker java.park", "idle", 800 - waits),
            ]
        };
        assert_eq!(chosen(&rows(500)), Some(("exec-1".into(), Time::Waiting)));
        assert_eq!(chosen(&rows(100)), Some(("exec-1".into(), Time::Running)));
    }

    #[test]
    fn queueing_for_a_cpu_is_not_waiting() {
        let rows = [("starved", "a b", "runs", 8), ("starved", "a b", "cpu", 992)];
        assert_eq!(chosen(&rows), Some(("starved".into(), Time::Running)));
    }
}
