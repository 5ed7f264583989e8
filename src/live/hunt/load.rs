//! What the threads did in one window, and what a change in that means.
//!
//! The measure is their time for each unit of progress, a call of the outermost method that returns regularly. It
//! falls for a paced worker, whose load drops, and for a saturated loop, whose rate jumps.

use super::search::Effect;

/// With fewer calls in a window, one more or less would sway the measure.
pub(super) const ENOUGH_CALLS: u64 = 5;
/// A smaller change cannot be told from noise.
const LEAST_NEEDED: f64 = 0.2;

/// Times are in seconds, summed over the threads.
#[derive(Clone, Debug, Default)]
pub(super) struct Load {
    pub wall: f64,
    /// On a CPU, or waiting: whichever is studied.
    pub spent: f64,
    /// In line for a CPU, if running is studied.
    pub queued: f64,
    /// For each method of the lab.
    pub calls: Vec<u64>,
}

impl Load {
    /// In threads at a time.
    pub fn level(&self) -> f64 {
        self.spent / self.wall
    }

    /// Time for each call of `unit`.
    pub fn cost(&self, unit: usize) -> Option<f64> {
        (self.calls[unit] > 0).then(|| self.spent / self.calls[unit] as f64)
    }

    /// The outermost method that is called regularly, or else one that is called again at all.
    pub fn unit(&self) -> Option<usize> {
        [ENOUGH_CALLS, 2].into_iter().find_map(|least| self.calls.iter().position(|calls| *calls >= least))
    }

    /// Whether the threads are about as busy as `usual`. If the machine got busier, they queue for a CPU instead.
    pub fn is_like(&self, usual: &Load) -> bool {
        let runnable = |load: &Load| (load.spent + load.queued) / load.wall;
        self.level() > usual.level() / 3.0 || runnable(self) > runnable(usual).max(0.5) * 0.9
    }
}

/// The share of the load that must go with a suspect that has this share of the samples.
pub(super) fn needed(share: f64) -> f64 {
    (share / 2.0).max(LEAST_NEEDED)
}

pub(super) fn judge(before: &Load, during: &Load, method: usize, unit: usize, needed: f64) -> Effect {
    let left = match (during.cost(unit), before.cost(unit)) {
        _ if during.calls[method] == 0 => return Effect::Unclear("not called"),
        (Some(now), Some(before)) => now / before,
        _ if during.is_like(before) => return Effect::Unclear("progress stops"),
        _ => during.level() / before.level(),
    };
    if 1.0 - left >= needed { Effect::Removes(1.0 - left) } else { Effect::Stays }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(spent: f64, queued: f64, calls: [u64; 2]) -> Load {
        Load { wall: 1.0, spent, queued, calls: calls.into() }
    }

    fn effect(during: Load, share: f64) -> Effect {
        judge(&load(1.0, 0.0, [100, 100]), &during, 1, 0, needed(share))
    }

    #[test]
    fn a_load_goes_if_its_time_falls_or_its_progress_jumps() {
        assert_eq!(effect(load(0.25, 0.0, [100, 100]), 1.0), Effect::Removes(0.75));
        assert_eq!(effect(load(1.0, 0.0, [400, 400]), 1.0), Effect::Removes(0.75));
    }

    #[test]
    fn losing_the_cpu_to_others_removes_nothing() {
        assert_eq!(effect(load(0.25, 0.75, [25, 25]), 1.0), Effect::Stays);
        assert!(load(0.1, 0.9, [0, 0]).is_like(&load(1.0, 0.0, [0, 0])));
        assert!(!load(0.1, 0.0, [0, 0]).is_like(&load(1.0, 0.0, [0, 0])));
    }

    #[test]
    fn half_of_the_suspects_share_must_go_and_more_than_noise() {
        let goes = |spent, share| effect(load(spent, 0.0, [100, 100]), share) != Effect::Stays;
        assert_eq!(
            [goes(0.67, 0.33), goes(0.67, 1.0), goes(0.49, 1.0), goes(0.85, 0.1)],
            [true, false, true, false]
        );
    }

    #[test]
    fn an_experiment_without_calls_or_progress_is_unclear() {
        assert_eq!(effect(load(0.0, 0.0, [100, 0]), 1.0), Effect::Unclear("not called"));
        assert_eq!(effect(load(1.0, 0.0, [0, 9000]), 1.0), Effect::Unclear("progress stops"));
    }

    #[test]
    fn progress_is_the_outermost_method_that_is_called_regularly() {
        let units = [[5, 900], [4, 900], [1, 2], [0, 1]].map(|calls| load(1.0, 0.0, calls).unit());
        assert_eq!(units, [Some(0), Some(1), Some(1), None]);
    }
}
