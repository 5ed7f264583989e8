//! The samples in order of time, in a buffer that is thinned when it fills.

use super::slices::{Slice, around_pauses, fit_before};
use super::tree::Tree;
use crate::probe::scopes::{ScopeId, UNNAMED};
use pprof_profile::Span;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A thread's id, and the row of its name; `None` until that is known.
type TrackKey = (u64, Option<usize>);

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
