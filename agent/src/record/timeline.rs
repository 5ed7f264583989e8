//! The samples in order of time, in a buffer that is thinned when it fills.

use super::tree::Tree;
use crate::probe::scopes::{ScopeId, UNNAMED};
use pprof_profile::Span;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A look at the threads comes at most this long after what it finds, so waits are misplaced by no more.
const MOST_DISPLACED_NS: u64 = 100_000_000;

/// A thread's id, and the row of its name; `None` until that is known.
type TrackKey = (u64, Option<usize>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slice {
    pub start_ns: u64,
    pub duration_ns: u64,
    pub node: u32,
    pub waiting: bool,
    pub scope: ScopeId,
}

#[derive(Clone, Default)]
pub struct Track {
    pub name: String,
    pub slices: Vec<Slice>,
}

#[derive(Default)]
pub struct Timeline {
    pub slots: u64,
    pub slots_used: u64,
    pub thinned: u32,
    /// After thinning, the time between the samples that are kept.
    pub step_ns: Option<u64>,
    tracks: BTreeMap<TrackKey, Track>,
    /// By thread: its slices that end before this have their scopes' names.
    unnamed_from_ns: FxHashMap<u64, u64>,
}

impl Timeline {
    pub fn new(slots: u64) -> Self {
        Self { slots, ..Self::default() }
    }

    /// `interval_ns` is the time between ticks so far.
    pub fn add(&mut self, thread: u64, slice: Slice, interval_ns: u64, tree: &Tree) {
        if slice.scope & UNNAMED != 0 {
            self.unnamed_from_ns.entry(thread).or_insert(slice.start_ns);
        }
        if let Some(slice) = self.step_ns.map_or(Some(slice), |step_ns| snapped(slice, step_ns)) {
            self.slots_used +=
                append(&mut self.tracks.entry((thread, None)).or_default().slices, slice, self.step_ns, tree);
        }
        while self.slots_used > self.slots {
            self.thin(self.step_ns.unwrap_or(interval_ns.max(1)).saturating_mul(2), tree);
        }
    }

    /// Gives the slices of requests that had no name the scopes that `scope_of` knows.
    pub fn name_late(&mut self, thread: u64, scope_of: impl Fn(ScopeId) -> Option<ScopeId>) {
        let from_ns = self.unnamed_from_ns.remove(&thread);
        let Some((from_ns, track)) = from_ns.zip(self.tracks.get_mut(&(thread, None))) else { return };
        // Thinning has moved them back by up to a step.
        let from_ns = from_ns.saturating_sub(self.step_ns.unwrap_or(0));
        let latest = track.slices.iter_mut().rev().take_while(|it| it.start_ns + it.duration_ns >= from_ns);
        for slice in latest.filter(|it| it.scope & UNNAMED != 0) {
            match scope_of(slice.scope) {
                Some(scope) => slice.scope = scope,
                None => _ = self.unnamed_from_ns.insert(thread, slice.start_ns),
            }
        }
    }

    /// Moves the slices that have no row yet to this one, or drops them if they are not wanted. The row comes with the
    /// thread's name and its own, which is used if the thread has had other names in it.
    pub fn settle(&mut self, thread: u64, row: Option<(usize, &str, &str)>, tree: &Tree) {
        let (Some(open), Some((row, name, rows_name))) = (self.tracks.remove(&(thread, None)), row) else {
            return;
        };
        let track = self.tracks.entry((thread, Some(row))).or_default();
        track.name = if track.name.is_empty() || track.name == name { name } else { rows_name }.into();
        open.slices.into_iter().for_each(|slice| _ = append(&mut track.slices, slice, self.step_ns, tree));
    }

    /// The tracks as they are shown. Pauses that are much shorter than the time between samples are too many to heed.
    pub fn tracks(&self, end_ns: u64, pauses: &[Span], interval_ns: u64) -> impl Iterator<Item = Track> {
        let shortest_ns = self.step_ns.unwrap_or(interval_ns) / 8;
        let pauses: Vec<_> = pauses.iter().filter(|pause| pause.duration_ns > shortest_ns).copied().collect();
        self.tracks.values().cloned().map(move |Track { name, mut slices }| {
            fit_before(&mut slices, end_ns);
            Track { name, slices: around_pauses(&slices, &pauses, end_ns).unwrap_or(slices) }
        })
    }

    fn thin(&mut self, step_ns: u64, tree: &Tree) {
        self.slots_used = 0;
        self.tracks.retain(|_, track| {
            for slice in std::mem::take(&mut track.slices).into_iter().filter_map(|it| snapped(it, step_ns)) {
                self.slots_used += append(&mut track.slices, slice, Some(step_ns), tree);
            }
            !track.slices.is_empty()
        });
        self.step_ns = Some(step_ns);
        self.thinned += 1;
    }
}

/// Moves slices that pass `end_ns` back into the gaps before them. A wait that was learnt of late has left such a gap,
/// and has pushed on all that came after it.
fn fit_before(slices: &mut [Slice], end_ns: u64) {
    let mut limit_ns = end_ns.max(slices.iter().map(|slice| slice.duration_ns).sum());
    for slice in slices.iter_mut().rev() {
        slice.start_ns = slice.start_ns.min(limit_ns.saturating_sub(slice.duration_ns));
        limit_ns = slice.start_ns;
    }
}

/// Samples tell how long a thread was stopped, but not quite when. This makes it wait in each pause, and takes that time
/// from the next waits and gaps. `None` if they are too short, as for a thread that runs on in native code.
fn around_pauses(slices: &[Slice], pauses: &[Span], end_ns: u64) -> Option<Vec<Slice>> {
    let (mut moved, mut at_ns) = (Vec::new(), 0);
    let end_ns = slices.last().map_or(0, |last| last.start_ns + last.duration_ns).max(end_ns);
    for &slice in slices {
        at_ns = slice.start_ns.max(at_ns);
        let mut push = |until_ns: u64, waiting| {
            let duration_ns = until_ns.min(end_ns).saturating_sub(at_ns);
            moved.extend((duration_ns > 0).then_some(Slice {
                start_ns: at_ns,
                duration_ns,
                waiting,
                ..slice
            }));
            at_ns = until_ns.max(at_ns);
            at_ns
        };
        if slice.waiting {
            push(slice.start_ns + slice.duration_ns, true);
            continue;
        }
        let from_ns = push(0, false);
        let mut until_ns = from_ns + slice.duration_ns;
        for pause in &pauses[pauses.partition_point(|it| it.start_ns + it.duration_ns <= from_ns)..] {
            if pause.start_ns >= until_ns {
                break;
            }
            let stopped_ns = push(pause.start_ns, false);
            until_ns += push(pause.start_ns + pause.duration_ns, true) - stopped_ns;
        }
        push(until_ns, false);
    }
    (at_ns <= end_ns + MOST_DISPLACED_NS).then_some(moved)
}

/// What a sample at the end of each step would have seen of the slice. Rounding down twice is the same as once,
/// so slices from before and after a thinning still meet.
fn snapped(slice: Slice, step_ns: u64) -> Option<Slice> {
    let snap = |ns: u64| ns / step_ns * step_ns;
    let (start_ns, end_ns) = (snap(slice.start_ns), snap(slice.start_ns + slice.duration_ns));
    (start_ns < end_ns).then(|| Slice { start_ns, duration_ns: end_ns - start_ns, ..slice })
}

/// Returns the slots that the slice takes.
fn append(slices: &mut Vec<Slice>, slice: Slice, step_ns: Option<u64>, tree: &Tree) -> u64 {
    let samples = if slice.waiting { 0 } else { step_ns.map_or(1, |step_ns| slice.duration_ns / step_ns) };
    let end = |it: &Slice| (it.node, it.waiting, it.scope, it.start_ns + it.duration_ns);
    if let Some(last) =
        slices.last_mut().filter(|last| end(last) == (slice.node, slice.waiting, slice.scope, slice.start_ns))
    {
        last.duration_ns += slice.duration_ns;
        return samples;
    }
    slices.push(slice);
    tree.depth(slice.node) + samples.saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::super::tree::tests::path;
    use super::*;

    #[test]
    fn slices_that_pass_the_end_keep_their_lengths_and_close_the_nearest_gaps() {
        let slice = |(start_ns, duration_ns)| Slice { start_ns, duration_ns, ..Slice::default() };
        for (end_ns, starts) in [(100, [5, 30, 60]), (70, [5, 30, 50]), (45, [5, 15, 25]), (30, [0, 10, 20])]
        {
            let mut slices = [(5, 10), (30, 10), (60, 20)].map(slice);
            fit_before(&mut slices, end_ns);
            assert_eq!(slices.map(|it| it.start_ns), starts, "{end_ns}");
        }
    }

    #[test]
    fn a_thread_waits_in_each_pause_unless_it_has_no_time_to() {
        const MS: u64 = 1_000_000;
        let slice = |(start, length, waiting)| Slice {
            start_ns: start * MS,
            duration_ns: length * MS,
            waiting,
            ..Slice::default()
        };
        let pauses = [(10, 5), (20, 200)]
            .map(|(start, length)| Span { start_ns: start * MS, duration_ns: length * MS });
        let stopped = [(0, 25, false), (25, 210, true), (235, 10, false)].map(slice);
        let moved = [
            (0, 10, false),
            (10, 5, true),
            (15, 5, false),
            (20, 200, true),
            (220, 10, false),
            (230, 5, true),
        ];
        assert_eq!(
            around_pauses(&stopped, &pauses, 245 * MS).unwrap(),
            [&moved.map(slice)[..], &stopped[2..]].concat()
        );
        assert_eq!(around_pauses(&[slice((0, 245, false))], &pauses, 245 * MS), None);
    }

    #[test]
    fn a_long_run_stays_whole_and_bounded_and_keeps_its_shares() {
        let (mut tree, mut timeline) = (Tree::default(), Timeline::new(10_000));
        let nodes = [[2, 3], [2, 4]]
            .map(|methods| tree.intern(&path(&methods), 1.0).map(|it| tree.node_of(it.0)).unwrap());
        let mut random = fastrand::Rng::with_seed(1);
        for tick in 0..500_000 {
            let node = nodes[usize::from(random.u8(..4) == 0)];
            timeline.add(
                1,
                Slice { start_ns: tick * 1000, duration_ns: 1000, node, ..Slice::default() },
                1000,
                &tree,
            );
            assert!(timeline.slots_used <= 10_000);
        }
        let slices = &timeline.tracks[&(1, None)].slices;
        assert!(slices.windows(2).all(|pair| pair[0].start_ns + pair[0].duration_ns == pair[1].start_ns));
        let time = |node| {
            slices.iter().filter(|slice| slice.node == node).map(|slice| slice.duration_ns).sum::<u64>()
        };
        assert!((time(nodes[0]) + time(nodes[1])).abs_diff(500_000_000) <= timeline.step_ns.unwrap());
        assert!(time(nodes[1]).abs_diff(125_000_000) < 15_000_000);
    }
}
