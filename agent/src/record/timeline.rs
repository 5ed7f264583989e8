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
    pub tracks: BTreeMap<u64, Track>,
    tracks_made: u64,
    /// The time that the samples of this tick stand for, if they are kept.
    window: Option<(u64, u64)>,
    covered_ns: u64,
}

impl Timeline {
    pub fn new(slots: u64) -> Self {
        Self { slots, ..Self::default() }
    }

    /// `interval_ns` is the time between ticks so far.
    pub fn begin_tick(&mut self, now_ns: u64, interval_ns: u64) {
        let due =
            self.step_ns.is_none_or(|step| now_ns + interval_ns / 2 >= self.covered_ns.saturating_add(step));
        self.window = (due && now_ns > self.covered_ns)
            .then(|| (std::mem::replace(&mut self.covered_ns, now_ns), now_ns));
    }

    pub fn add(&mut self, track: &mut Option<u64>, node: u32, waiting: bool, tree: &Tree) {
        let Some((start_ns, end_ns)) = self.window else { return };
        let track = *track.get_or_insert_with(|| {
            self.tracks_made += 1;
            self.tracks_made
        });
        let slice = Slice { start_ns, duration_ns: end_ns - start_ns, node, waiting };
        let joined = append(&mut self.tracks.entry(track).or_default().slices, slice);
        self.slots_used += if joined { u64::from(!waiting) } else { tree.nodes[node as usize].depth.into() };
    }

    /// Thins the buffer if the tick has overfilled it.
    pub fn end_tick(&mut self, interval_ns: u64, tree: &Tree) {
        while self.slots_used > self.slots {
            self.thin(self.step_ns.unwrap_or(interval_ns.max(1)).saturating_mul(2), tree);
        }
    }

    /// Names a thread's track, or drops it if the thread is not wanted.
    pub fn settle(&mut self, track: Option<u64>, name: Option<&String>) {
        let Some(track) = track else { return };
        match name {
            Some(name) => {
                self.tracks.get_mut(&track).into_iter().for_each(|track| track.name.clone_from(name))
            }
            None => drop(self.tracks.remove(&track)),
        }
    }

    /// Keeps what a sample every `step_ns` would have seen: the slice at the middle of each step.
    fn thin(&mut self, step_ns: u64, tree: &Tree) {
        let covered_ns = self.covered_ns;
        let snap = |ns: u64| (ns.saturating_add(step_ns / 2) / step_ns * step_ns).min(covered_ns);
        self.slots_used = 0;
        self.tracks.retain(|_, track| {
            for old in std::mem::take(&mut track.slices) {
                let (start_ns, end_ns) = (snap(old.start_ns), snap(old.start_ns + old.duration_ns));
                if start_ns < end_ns {
                    let samples = if old.waiting { 0 } else { (end_ns - start_ns).div_ceil(step_ns) };
                    let joined =
                        append(&mut track.slices, Slice { start_ns, duration_ns: end_ns - start_ns, ..old });
                    let depth = u64::from(tree.nodes[old.node as usize].depth);
                    self.slots_used += if joined { samples } else { depth + samples.saturating_sub(1) };
                }
            }
            !track.slices.is_empty()
        });
        self.covered_ns = snap(covered_ns);
        self.step_ns = Some(step_ns);
        self.thinned += 1;
    }
}

/// Returns whether the slice continued the last one.
fn append(slices: &mut Vec<Slice>, slice: Slice) -> bool {
    let continued = slices.last_mut().filter(|last| {
        (last.node, last.waiting, last.start_ns + last.duration_ns)
            == (slice.node, slice.waiting, slice.start_ns)
    });
    let joined = continued.map(|last| last.duration_ns += slice.duration_ns).is_some();
    if !joined {
        slices.push(slice);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_stays_whole_and_bounded_and_keeps_its_shares() {
        let (mut tree, mut timeline, mut track) = (Tree::default(), Timeline::new(10_000), None);
        let nodes = [tree.intern(&[2, 3]).unwrap(), tree.intern(&[2, 4]).unwrap()];
        let mut random = 1u64;
        for tick in 1..=500_000 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            timeline.begin_tick(tick * 1000, 1000);
            timeline.add(&mut track, nodes[usize::from(random >> 62 == 0)], false, &tree);
            timeline.end_tick(1000, &tree);
            assert!(timeline.slots_used <= 10_000);
        }
        let slices = &timeline.tracks[&track.unwrap()].slices;
        assert!(slices.windows(2).all(|pair| pair[0].start_ns + pair[0].duration_ns == pair[1].start_ns));
        let time = |node| {
            slices.iter().filter(|slice| slice.node == node).map(|slice| slice.duration_ns).sum::<u64>()
        };
        assert!((time(nodes[0]) + time(nodes[1])).abs_diff(500_000_000) <= timeline.step_ns.unwrap());
        assert!(time(nodes[1]).abs_diff(125_000_000) < 15_000_000);
    }
}
