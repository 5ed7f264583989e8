//! What a sample stands for. The events do not say: that takes the settings, and knowing how each sampler works.

use super::events::{Event, Events, Kind, damaged};
use rustc_hash::FxHashMap;

const MS: u64 = 1_000_000;
/// The JDK's default period, and async-profiler's for CPU time and for wall time.
const JDK_PERIOD_NS: u64 = 20 * MS;
const CPU_PERIOD_NS: u64 = 10 * MS;
const WALL_PERIOD_NS: u64 = 50 * MS;
/// In each period the JDK samples at most this many threads that are in Java code, and one that is in native code.
const JAVA_THREADS: usize = 5;
/// The native sampler's laps are averaged over this many, which evens out a thread that comes and goes.
const LAPS: u64 = 8;

/// They stay in force for later chunks.
#[derive(Default)]
pub(super) struct Settings {
    /// Of the JDK's two samplers, each from a time on, in order.
    periods: FxHashMap<Kind, Vec<(u64, u64)>>,
    /// async-profiler's own, by name.
    own: FxHashMap<&'static str, String>,
    /// The kinds that were on at some time, even if none happened.
    pub enabled: Vec<Kind>,
    pub is_period_guessed: bool,
}

impl Settings {
    pub fn read<'e, 'a: 'e>(
        &mut self,
        events: &Events<'a>,
        in_order: impl Iterator<Item = &'e Event<'a>>,
    ) -> Result<(), String> {
        self.periods.values_mut().for_each(|it| *it = Vec::from_iter(it.last().map(|last| (0, last.1))));
        for event in in_order {
            let [name, value] = [event.subject, event.extra].map(|it| events.chunk.text(it).map_err(damaged));
            let (name, value, kind) = (name?, value?, events.kind(event.amount));
            if let Some(name) =
                ["event", "interval", "wall", "alloc", "jstackdepth"].into_iter().find(|&it| it == name)
            {
                self.own.insert(name, value);
            } else if let Some(kind) = kind {
                let period = pprof_options::parse_duration(&value.replace(' ', ""))
                    .ok()
                    .filter(|it| name == "period" && !it.is_zero());
                self.periods
                    .entry(kind)
                    .or_default()
                    .extend(period.map(|it| (event.start_unix_ns, it.as_nanos() as u64)));
                if name == "enabled" && value == "true" && !self.enabled.contains(&kind) {
                    self.enabled.push(kind);
                }
            }
        }
        Ok(())
    }

    /// One of async-profiler's, unless it is left at its default.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.own.get(name)?.parse().ok().filter(|&it| it > 0)
    }

    /// What async-profiler sampled by, if that was not time: cache misses, say.
    pub fn counted_event(&self) -> Option<&str> {
        let event = self.own.get("event")?.as_str();
        (!matches!(event, "" | "cpu" | "cpu-clock" | "itimer" | "ctimer" | "wall")).then_some(event)
    }

    pub fn is_wall_only(&self) -> bool {
        self.own.get("event").is_some_and(|it| it == "wall")
    }

    pub fn has_wall(&self) -> bool {
        self.is_wall_only() || self.own.contains_key("wall")
    }

    pub fn cpu_period(&self) -> u64 {
        if self.counted_event().is_some() { 1 } else { self.number("interval").unwrap_or(CPU_PERIOD_NS) }
    }

    pub fn wall_period(&self) -> u64 {
        self.number(if self.own.contains_key("wall") { "wall" } else { "interval" }).unwrap_or(WALL_PERIOD_NS)
    }

    /// The JDK's. A chunk's first setting is written a little after its first samples.
    pub fn period(&self, kind: Kind, unix_ns: u64) -> Option<u64> {
        let periods = self.periods.get(&kind)?;
        Some(periods.get(periods.partition_point(|it| it.0 <= unix_ns).saturating_sub(1))?.1)
    }

    /// A recording that a program set up itself may have no settings. Then a busy thread's samples show the period.
    pub fn guess_period(&mut self, kind: Kind, in_order: &[Event]) {
        let mut last = FxHashMap::default();
        let samples = in_order.iter().filter(|it| it.kind == kind);
        if self.period(kind, 0).is_some() || samples.clone().next().is_none() {
            return;
        }
        let thread = |it: &Event| if kind == Kind::Native { 0 } else { it.thread.number() };
        let mut gaps: Vec<u64> = samples
            .filter_map(|it| Some(it.start_unix_ns - last.insert(thread(it), it.start_unix_ns)?))
            .collect();
        gaps.sort_unstable();
        // The others span periods in which the thread did not run. A period is a whole number of milliseconds.
        let period = gaps
            .get(gaps.len() / 10)
            .map_or(JDK_PERIOD_NS, |gap| (gap.saturating_add(MS / 4) / MS).max(1) * MS);
        self.periods.insert(kind, vec![(0, period)]);
        self.is_period_guessed |= kind == Kind::Execution;
    }

    /// How many of the JDK's execution samples were taken in periods with as many as there can be.
    pub fn crowded_samples(&self, in_order: &[Event]) -> u64 {
        let times: Vec<u64> =
            in_order.iter().filter(|it| it.kind == Kind::Execution).map(|it| it.start_unix_ns).collect();
        let is_one_round = |it: &&[u64]| {
            it[JAVA_THREADS - 1] - it[0] < self.period(Kind::Execution, it[0]).unwrap_or(0) / 4 * 3
        };
        (times.windows(JAVA_THREADS).filter(is_one_round).count() * JAVA_THREADS) as u64
    }
}

/// The time that each native sample stands for, given their times and their threads' ids in the OS, in order of time.
///
/// The sampler goes round the list of threads, and in each period stops at the next that is in native code. So it looks at
/// each thread once a lap, and a sample stands for a lap. The list is in order of the threads' starts, as their ids are, or
/// on JDK 8 the reverse. Every error here counts too many laps, so the result is a lower bound.
pub(super) fn native_weights(samples: &[(u64, u64)], period_ns: u64) -> Vec<u64> {
    let rising = samples.windows(2).filter(|it| it[0].1 < it[1].1).count();
    let is_reversed = samples.windows(2).filter(|it| it[0].1 > it[1].1).count() > rising;
    let (mut weights, mut laps, mut weight) = (Vec::with_capacity(samples.len()), 0, period_ns);
    for (index, pair) in (1..).zip(samples.windows(2)) {
        let ((before_ns, before), (ns, thread)) = (pair[0], pair[1]);
        // A period without a sample was a whole lap.
        let empty = ((ns - before_ns) / period_ns.max(1)).saturating_sub(1);
        laps += empty + u64::from(thread == before || (thread < before) != is_reversed);
        if laps >= LAPS {
            weight = ((ns - samples[weights.len()].0) / laps).max(period_ns);
            weights.resize(index, weight);
            laps = 0;
        }
    }
    if let (true, [first, .., last]) = (weights.is_empty(), samples) {
        weight = ((last.0 - first.0) / (laps + 1)).max(period_ns);
    }
    weights.resize(samples.len(), weight);
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the JDK's sampler over threads that are in native code for these per cents of the time.
    fn estimated_percents(percents: &[u64], is_reversed: bool) -> Vec<u64> {
        const PERIODS: u64 = 200_000;
        let (mut samples, mut cursor, mut random) = (Vec::new(), 0, 1u64);
        for period in 0..PERIODS {
            let mut lap = (1..=percents.len()).map(|step| (cursor + step) % percents.len());
            let found = lap.find(|&thread| {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (random >> 33) % 100 < percents[thread]
            });
            cursor = found.unwrap_or(cursor);
            samples.extend(found.map(|it| (period * MS, it as u64)));
        }
        let ids: Vec<_> =
            samples.iter().map(|it| (it.0, if is_reversed { 999 - it.1 } else { it.1 })).collect();
        let mut sums = vec![0; percents.len()];
        samples.iter().zip(native_weights(&ids, MS)).for_each(|(it, ns)| sums[it.1 as usize] += ns);
        sums.into_iter().map(|ns| (ns * 100 + PERIODS * MS / 2) / (PERIODS * MS)).collect()
    }

    #[test]
    fn a_native_sample_weighs_a_lap() {
        for percents in
            [&[100][..], &[10], &[100, 30], &[100; 40], &[100, 100, 50, 10, 50, 90], &[5; 50], &[2, 3, 2]]
        {
            for is_reversed in [false, true] {
                let estimated = estimated_percents(percents, is_reversed);
                assert!(
                    estimated.iter().zip(percents).all(|(a, b)| a.abs_diff(*b) <= 2),
                    "{percents:?}: {estimated:?}"
                );
            }
        }
    }
}
