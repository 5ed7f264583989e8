//! How often to sample.

use std::time::{Duration, Instant};

/// A signal takes the thread several microseconds, so a shorter interval would mostly measure the sampler.
const SHORTEST: Duration = Duration::from_micros(100);
/// Where the interval is ours to choose, it doubles at each of these numbers of samples.
const DOUBLINGS: [u64; 3] = [1000, 2000, 3000];
/// A round costs more than a sample, and running threads need none. So rounds that are ours to choose take this part
/// of the time so far, within these bounds.
const ROUNDS_SO_FAR: u32 = 100;
const CHOSEN_ROUNDS: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(20)];
/// While no thread begins a wait but for work, rounds find nothing. After each run of this many they take one more step, up to a
/// number of steps and to a length.
const CALM_ROUNDS: u32 = 8;
const CALMEST: (u32, Duration) = (8, Duration::from_millis(50));
/// With more samples than this, a longer round could run out of buffers.
const FEW_SAMPLES: usize = 64;
const SAMPLES_FOR_A_COST: u32 = 256;

pub struct Pace {
    asked: Duration,
    is_fixed: bool,
    began: Instant,
    samples: u64,
    /// What the cost of a sample allows.
    affordable: Duration,
    recent: (u32, Duration),
    calm_rounds: u32,
}

impl Pace {
    pub fn new(asked: Duration, is_fixed: bool) -> Self {
        Self {
            asked,
            is_fixed,
            began: Instant::now(),
            samples: 0,
            affordable: Duration::ZERO,
            recent: Default::default(),
            calm_rounds: 0,
        }
    }

    /// A new profile begins, which needs its first samples as soon as the last did.
    pub fn restart(&mut self) {
        (self.began, self.samples) = (Instant::now(), 0);
    }

    pub fn is(&self, asked: Duration, is_fixed: bool) -> bool {
        (self.asked, self.is_fixed) == (asked, is_fixed)
    }

    /// Of CPU time between a thread's running samples.
    pub fn interval(&self) -> Duration {
        let doublings =
            DOUBLINGS.iter().filter(|&&samples| !self.is_fixed && self.samples >= samples).count();
        (self.asked * (1 << doublings)).max(SHORTEST).max(self.affordable)
    }

    /// Between looks at the threads that wait, or with `is_tracing` at those that run too.
    pub fn round(&self, is_tracing: bool) -> Duration {
        let chosen = (self.began.elapsed() / ROUNDS_SO_FAR).clamp(CHOSEN_ROUNDS[0], CHOSEN_ROUNDS[1]);
        self.interval().max(if self.is_fixed {
            2 * SHORTEST
        } else if is_tracing {
            CHOSEN_ROUNDS[0]
        } else {
            chosen
        })
    }

    /// The time until the next round, after one with these many running samples.
    pub fn next_round(&mut self, samples: usize, saw_new_wait: bool) -> Duration {
        self.calm_rounds = match samples {
            _ if saw_new_wait => 0,
            ..=FEW_SAMPLES => (self.calm_rounds + 1).min((CALMEST.0 - 1) * CALM_ROUNDS),
            _ => self.calm_rounds / 2,
        };
        let round = self.round(false);
        (round * (1 + self.calm_rounds / CALM_ROUNDS)).min(CALMEST.1).max(round)
    }

    /// Notes a running sample from JVMTI, whose cost is part of a look's.
    pub fn count_trace(&mut self) {
        self.samples += 1;
    }

    /// Notes the sampler's CPU time for some running samples. Very deep stacks make them dear.
    pub fn count(&mut self, samples: usize, cost: Duration) {
        self.samples += samples as u64;
        self.recent = (self.recent.0 + samples as u32, self.recent.1 + cost);
        if self.recent.0 >= SAMPLES_FOR_A_COST || self.recent.1 >= Duration::from_millis(20) {
            let (samples, cost) = std::mem::take(&mut self.recent);
            let least = cost / samples.max(1) * if self.is_fixed { 2 } else { 10 };
            // In steps, since a change touches every thread's timer.
            self.affordable = Duration::from_micros((least.as_micros() as u64).next_power_of_two())
                .min(Duration::from_secs(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    #[test]
    fn only_an_interval_that_was_not_asked_for_lengthens() {
        let (mut chosen, mut fixed) = (Pace::new(MS, false), Pace::new(MS, true));
        let intervals = [999, 1, 1000, 100_000].map(|samples| {
            [&mut chosen, &mut fixed].map(|pace| {
                pace.count(samples, Duration::from_micros(samples as u64));
                pace.interval().as_millis()
            })
        });
        assert_eq!(intervals, [[1, 1], [2, 1], [4, 1], [8, 1]]);
        chosen.restart();
        assert_eq!(chosen.interval(), MS);
    }

    #[test]
    fn rounds_lengthen_only_while_nothing_begins_to_wait_and_the_buffers_have_room() {
        let mut pace = Pace::new(MS, true);
        let mut last_of = |rounds, samples, wait| (0..rounds).map(|_| pace.next_round(samples, wait)).max();
        assert_eq!(last_of(1000, 1000, false), Some(MS));
        assert_eq!(last_of(1000, 1, false), Some(8 * MS));
        assert_eq!(last_of(1, 1, true), Some(MS));
    }

    #[test]
    fn dear_samples_are_taken_less_often_for_as_long_as_they_are_dear() {
        let mut pace = Pace::new(MS, true);
        pace.count(10, 30 * MS);
        assert!(pace.interval() >= 6 * MS);
        pace.count(1000, MS);
        assert_eq!(pace.interval(), MS);
    }
}
