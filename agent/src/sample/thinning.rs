//! Chooses which of the JVM's sampled objects are worth a stack.
//!
//! The JVM is true only where its samples are close together, and a stack costs a hundred times what its event does.

use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Two kinds that share a place are left to chance.
const KINDS: usize = 1 << 16;
/// At this distance, chance leaves 500 MB off by 3%. Stacks that are much further apart are chosen by their top frames.
const BETWEEN_TOP_FRAMES: f64 = 524_288.0;
/// In a service, sixteen readings of those cost as much as one whole stack. Its sites seldom share a height anyway.
const MOST_TOP_FRAMES_FOR_A_STACK: f64 = 4.0;
/// What a sample costs besides its frames, in frames.
const FIXED_FRAMES: f64 = 10.0;
/// The distance between stacks for each of their frames: at first, its growth with each stack, and at most. A frame
/// takes about 0.5 µs, so that is 0.8% of a core in the end, at 1 GB/s.
const FIRST_BYTES_FOR_A_FRAME: f64 = 2048.0;
const MORE_BYTES_FOR_A_FRAME: f64 = 48.0;
const MOST_BYTES_FOR_A_FRAME: f64 = 65_536.0;

/// For each kind of object, the sum of its chances, in which 2³² is one. An object is kept when that overflows. So a
/// kind gets just its share of stacks, where independent draws would be off by their square root.
pub struct Chances(Box<[AtomicU32]>);

impl Default for Chances {
    fn default() -> Self {
        Self((0..KINDS).map(|_| fastrand::u32(..).into()).collect())
    }
}

impl Chances {
    /// The bytes that an object stands for if it is kept. The JVM samples at `interval`, and stacks are wanted at
    /// `distance`. `place` tells some sites apart at no cost, and `top_frames` tells most.
    pub fn weigh<T: Hash>(
        &self,
        size: u64,
        [interval, distance]: [f64; 2],
        place: usize,
        top_frames: impl FnOnce() -> T,
    ) -> Option<f64> {
        let bytes = size as f64 / -(-(size as f64) / interval).exp_m1();
        let size_class = (size * size.min(1 << 20)).checked_ilog2();
        if distance < 2.0 * BETWEEN_TOP_FRAMES || bytes >= distance {
            return self.thin(bytes, distance, (place, size_class));
        }
        let between = BETWEEN_TOP_FRAMES.max(distance / MOST_TOP_FRAMES_FOR_A_STACK);
        let bytes = self.thin(bytes, between, (place, size_class))?;
        self.thin(bytes, distance, top_frames())
    }

    fn thin(&self, bytes: f64, distance: f64, kind: impl Hash) -> Option<f64> {
        let chance = bytes / distance;
        if chance >= 1.0 {
            return Some(bytes);
        }
        // Uneven steps keep it from falling in step with sites that take turns.
        let step = chance + (2.0 * fastrand::f64() - 1.0) * chance.min(1.0 - chance);
        let (step, sum) =
            ((step * 2f64.powi(32)) as u32, &self.0[FxBuildHasher.hash_one(kind) as usize % KINDS]);
        sum.fetch_add(step, Relaxed).checked_add(step).is_none().then_some(distance)
    }
}

/// The distance between stacks where the user has named none. It grows as they accumulate, and with their depth.
#[derive(Default)]
pub struct Spacing {
    stacks: f64,
    /// Of the recent ones.
    mean_frames: f64,
}

impl Spacing {
    /// Returns the distance to the next.
    pub fn after(&mut self, frames: usize) -> f64 {
        self.stacks += 1.0;
        self.mean_frames += (frames as f64 - self.mean_frames) / self.stacks.min(32.0);
        let for_a_frame = FIRST_BYTES_FOR_A_FRAME + MORE_BYTES_FOR_A_FRAME * self.stacks;
        (self.mean_frames + FIXED_FRAMES) * for_a_frame.min(MOST_BYTES_FOR_A_FRAME)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_that_take_turns_each_keep_their_bytes() {
        fastrand::seed(1);
        // The JVM samples each of these surely. The first two cannot be told apart, and every other one is kept.
        let (chances, mut kept) = (Chances::default(), [0.0; 3]);
        for _ in 0..10_000 {
            for (site, (size, place)) in
                [(1_000_000, 1), (1_000_000, 1), (100_000, 2)].into_iter().enumerate()
            {
                kept[site] += chances.weigh(size, [1000.0, 2e6], place, || place).unwrap_or(0.0)
                    / (size as f64 * 10_000.0);
            }
        }
        assert!(kept.iter().all(|share| (0.97..1.03).contains(share)), "{kept:?}");
    }
}
