//! The samples in order of time, in a buffer that is thinned when it fills.

use super::tree::Tree;
use pprof_profile::{Slice, Track};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Timeline {
    pub slots: u64,
    pub slots_used: u64,
    pub thinned: u32,
    /// After thinning, the time between the samples that are kept.
    pub step_ns: Option<u64>,
    /// By thread id.
    pub tracks: BTreeMap<u64, Track>,
}

impl Timeline {
    pub fn new(slots: u64) -> Self {
        Self { slots, ..Self::default() }
    }

    /// `interval_ns` is the time between ticks so far.
    pub fn add(&mut self, thread: u64, slice: Slice, interval_ns: u64, tree: &Tree) {
        if let Some(slice) = self.step_ns.map_or(Some(slice), |step_ns| snapped(slice, step_ns)) {
            self.slots_used +=
                append(&mut self.tracks.entry(thread).or_default().slices, slice, self.step_ns, tree);
        }
        while self.slots_used > self.slots {
            self.thin(self.step_ns.unwrap_or(interval_ns.max(1)).saturating_mul(2), tree);
        }
    }

    /// Names a thread's track, or drops it if the thread is not wanted.
    pub fn settle(&mut self, thread: u64, name: Option<&String>) {
        match name {
            Some(name) => self.tracks.get_mut(&thread).into_iter().for_each(|it| it.name.clone_from(name)),
            None => drop(self.tracks.remove(&thread)),
        }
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
pub fn fit_before(slices: &mut [Slice], end_ns: u64) {
    let mut limit_ns = end_ns.max(slices.iter().map(|slice| slice.duration_ns).sum());
    for slice in slices.iter_mut().rev() {
        slice.start_ns = slice.start_ns.min(limit_ns.saturating_sub(slice.duration_ns));
        limit_ns = slice.start_ns;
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
    let end = |it: &Slice| (it.node, it.waiting, it.start_ns + it.duration_ns);
    if let Some(last) =
        slices.last_mut().filter(|last| end(last) == (slice.node, slice.waiting, slice.start_ns))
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
        let slice = |(start_ns, duration_ns)| Slice { start_ns, duration_ns, node: 0, waiting: false };
        for (end_ns, starts) in [(100, [5, 30, 60]), (70, [5, 30, 50]), (45, [5, 15, 25]), (30, [0, 10, 20])]
        {
            let mut slices = [(5, 10), (30, 10), (60, 20)].map(slice);
            fit_before(&mut slices, end_ns);
            assert_eq!(slices.map(|it| it.start_ns), starts, "{end_ns}");
        }
    }

    #[test]
    fn a_long_run_stays_whole_and_bounded_and_keeps_its_shares() {
        let (mut tree, mut timeline) = (Tree::default(), Timeline::new(10_000));
        let nodes =
            [[2, 3], [2, 4]].map(|methods| tree.intern(&path(&methods)).map(|it| tree.node_of(it)).unwrap());
        let mut random = fastrand::Rng::with_seed(1);
        for tick in 0..500_000 {
            let node = nodes[usize::from(random.u8(..4) == 0)];
            timeline.add(
                1,
                Slice { start_ns: tick * 1000, duration_ns: 1000, node, waiting: false },
                1000,
                &tree,
            );
            assert!(timeline.slots_used <= 10_000);
        }
        let slices = &timeline.tracks[&1].slices;
        assert!(slices.windows(2).all(|pair| pair[0].start_ns + pair[0].duration_ns == pair[1].start_ns));
        let time = |node| {
            slices.iter().filter(|slice| slice.node == node).map(|slice| slice.duration_ns).sum::<u64>()
        };
        assert!((time(nodes[0]) + time(nodes[1])).abs_diff(500_000_000) <= timeline.step_ns.unwrap());
        assert!(time(nodes[1]).abs_diff(125_000_000) < 15_000_000);
    }
}
