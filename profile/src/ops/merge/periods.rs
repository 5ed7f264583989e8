//! Adds up the periods of one JVM as that JVM: it keeps its threads, and what is alive is what its last period had.

use crate::model::units::plural;
use crate::model::{Measure, Periods, Profile, Sample, Span, Thread};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Ten days of a pause a second.
const MAX_PAUSES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Recordings {
    by_id: BTreeMap<u64, Recording>,
    /// Of all periods.
    count: u64,
    ended_unix_ms: u64,
    /// Some profile is no period, or a sum of several JVMs'.
    has_others: bool,
    has_whole_runs: bool,
}

#[derive(Default)]
struct Recording {
    pid: u32,
    /// The numbers of each profile's last and first period.
    added: BTreeSet<(u64, u64)>,
    profiles: u64,
    /// For each row of the sum, the most threads that a period had in it.
    threads: FxHashMap<u32, u64>,
    live: Vec<Sample>,
    heap_ran_out: bool,
    duration_ns: u64,
    pauses: Vec<Span>,
}

impl Recordings {
    /// So it is if a period was written in two formats.
    pub(super) fn has(&self, profile: &Profile) -> bool {
        let has = |it: Periods| Some(self.by_id.get(&it.recording)?.added.contains(&(it.last, it.first)));
        profile.run.periods.and_then(has) == Some(true)
    }

    /// The sum has taken the profile's threads into these `rows`, and its samples from `first` on. This takes back what
    /// does not add up.
    pub(super) fn add(
        &mut self,
        profile: &Profile,
        (threads, rows): (&mut [Thread], &[u32]),
        (samples, first): (&mut Vec<Sample>, usize),
    ) {
        let (run, periods) = (&profile.run, profile.run.periods.unwrap_or_default());
        self.count = self.count.saturating_add(periods.count);
        self.ended_unix_ms = self.ended_unix_ms.max(periods.ended_unix_ms);
        self.has_whole_runs |= run.periods.is_none();
        self.has_others |= periods.recording == 0;
        if periods.recording == 0 {
            return;
        }
        let recording = self.by_id.entry(periods.recording).or_default();
        let mut counts = FxHashMap::<u32, u64>::default();
        rows.iter()
            .zip(&profile.threads)
            .for_each(|(&row, it)| *counts.entry(row).or_default() += it.count.max(1));
        for (row, count) in counts {
            let most = recording.threads.entry(row).or_default();
            threads[row as usize].count -= count.min(*most);
            *most = count.max(*most);
        }
        let live = samples.extract_if(first.., |it| it.measure == Measure::Live).collect();
        if recording.added.last() < Some(&(periods.last, periods.first)) {
            (recording.live, recording.heap_ran_out) = (live, run.heap_ran_out);
        }
        recording.added.insert((periods.last, periods.first));
        let later = |it: &Span| Span { start_ns: it.start_ns.saturating_add(recording.duration_ns), ..*it };
        recording
            .pauses
            .extend(profile.gc_pauses.iter().map(later).take(MAX_PAUSES - recording.pauses.len()));
        recording.duration_ns = recording.duration_ns.saturating_add(run.duration_ns);
        (recording.pid, recording.profiles) = (run.pid, recording.profiles + 1);
    }

    pub(super) fn live(&self) -> impl Iterator<Item = &Sample> {
        self.by_id.values().flat_map(|it| &it.live)
    }

    /// Returns whether the sum is of one JVM.
    pub(super) fn finish(mut self, sum: &mut Profile) -> bool {
        let (run, count, ended_unix_ms) = (&mut sum.run, self.count, self.ended_unix_ms);
        run.periods =
            (!self.has_whole_runs).then_some(Periods { count, ended_unix_ms, ..Periods::default() });
        run.merged -= self.by_id.values().map(|it| it.profiles - 1).sum::<u64>();
        run.heap_ran_out &= self.has_others || self.by_id.values().any(|it| it.heap_ran_out);
        let is_one = self.by_id.len() == 1 && !self.has_others;
        let Some((id, recording)) = self.by_id.pop_first().filter(|_| is_one) else { return false };
        let first = recording.added.iter().map(|it| it.1).min().unwrap_or(0);
        let last = recording.added.last().map_or(0, |it| it.0);
        run.periods = Some(Periods { recording: id, first, last, count, ended_unix_ms });
        (run.pid, run.merged) = (recording.pid, 0);
        if let missing @ 1.. = last.saturating_sub(first).saturating_sub(count.saturating_sub(1)) {
            sum.notes.push(format!("Missing between the first and the last: {}.", plural(missing, "period")));
        }
        sum.gc_pauses = Some(recording.pauses).filter(|it| it.len() < MAX_PAUSES).unwrap_or_default();
        true
    }
}
