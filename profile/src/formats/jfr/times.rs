//! When the events that we write happened. The samples have no times, so they take those of the timeline's slices with
//! the same thread and call path. What has no slices is spread over the recording.

use crate::analysis::stacks::{Stack, call_tree};
use crate::model::{Measure, Node, Profile, Span};
use rustc_hash::FxHashMap;

/// Multiples of the golden ratio leave no clumps, however many there are.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub(super) struct Times<'a> {
    profile: &'a Profile,
    node_of: Vec<u32>,
    /// What is not yet taken, the earliest last, by thread, path and whether it is waiting.
    slices: FxHashMap<(&'a str, Node, bool), Vec<Span>>,
    spread: f64,
}

impl<'a> Times<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        let ((nodes, node_of), mut slices) = (call_tree(profile), FxHashMap::<_, Vec<_>>::default());
        for track in profile.timeline.iter().flat_map(|it| &it.tracks) {
            for it in track.slices.iter().rev().filter(|it| it.duration_ns > 0) {
                let key = (track.name.as_str(), nodes[node_of[it.node as usize] as usize], it.waiting);
                slices
                    .entry(key)
                    .or_default()
                    .push(Span { start_ns: it.start_ns, duration_ns: it.duration_ns });
            }
        }
        Self { profile, node_of, slices, spread: 0.0 }
    }

    /// The slices for as much of the stack's time as has any, and the time that is left.
    pub fn take(&mut self, stack: &Stack) -> (Vec<Span>, u64) {
        let thread = stack.thread.map_or("", |it| &self.profile.threads[it as usize].name);
        let node =
            Node { parent: stack.top.parent.map(|it| self.node_of[it as usize]), method: stack.top.method };
        let mut slices = self.slices.get_mut(&(thread, node, stack.measure == Measure::Waiting));
        let (mut taken, mut left) = (Vec::new(), stack.value);
        while let Some(slices) = slices.as_mut().filter(|_| left > 0)
            && let Some(Span { start_ns, duration_ns }) = slices.pop()
        {
            let part = duration_ns.min(left);
            taken.push(Span { start_ns, duration_ns: part });
            slices.extend(
                (part < duration_ns)
                    .then(|| Span { start_ns: start_ns + part, duration_ns: duration_ns - part }),
            );
            left -= part;
        }
        (taken, left)
    }

    /// The times of that many samples of the stack.
    pub fn of_samples(&mut self, stack: &Stack, count: u64) -> Vec<u64> {
        let (mut slices, mut before) = (self.take(stack).0.into_iter().peekable(), 0);
        let time = |index: u64| {
            let at = ((index as f64 + 0.5) / count as f64 * stack.value as f64) as u64;
            while let Some(past) = slices.next_if(|it| before + it.duration_ns <= at) {
                before += past.duration_ns;
            }
            slices.peek().map_or_else(|| self.anywhere(0), |it| it.start_ns + (at - before))
        };
        (0..count).map(time).collect()
    }

    /// A start for something of this length.
    pub fn anywhere(&mut self, duration_ns: u64) -> u64 {
        self.spread = (self.spread + GOLDEN_RATIO).fract();
        (self.profile.run.duration_ns.saturating_sub(duration_ns) as f64 * self.spread) as u64
    }
}
