//! Whether signals and walks can be relied on, for a thread or for a group of them.

/// Chance leaves this many periods without a signal less than once in 10^13.
pub const SILENT_PERIODS: u64 = 32;
/// Walks are given up when this many more have failed than succeeded, and are taken up again when that is made good.
const MOST_FAILURES: u32 = 16;

#[derive(Default)]
pub struct Health {
    has_had_signal: bool,
    /// CPU time since the last signal. Those of the latest part may not have been collected yet.
    silent_ns: u64,
    latest_ns: u64,
    is_silent: bool,
    failures: u32,
    pub is_failing: bool,
}

impl Health {
    pub fn note_signal(&mut self) {
        self.has_had_signal = true;
    }

    /// The thread has used this CPU time with a timer on it.
    pub fn note_cpu(&mut self, ns: u64) {
        self.latest_ns += ns;
    }

    pub fn note_walk(&mut self, has_failed: bool) {
        self.failures =
            self.failures.saturating_add_signed(if has_failed { 1 } else { -1 }).min(MOST_FAILURES);
        self.is_failing = self.failures == MOST_FAILURES || self.is_failing && self.failures > 0;
    }

    /// For once after each look at the clocks.
    pub fn review(&mut self, period_ns: u64) {
        if std::mem::take(&mut self.has_had_signal) {
            (self.silent_ns, self.latest_ns) = (0, 0);
        }
        self.is_silent = self.silent_ns > SILENT_PERIODS * period_ns;
        self.silent_ns += std::mem::take(&mut self.latest_ns);
    }

    /// Completes "stacks come from JVMTI, because".
    pub fn fault(&self) -> Option<&'static str> {
        let failing = self.is_failing.then_some("the sampler could not walk them");
        self.is_silent.then_some("the sampler's signal did not reach their threads").or(failing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_look_is_no_silence_and_a_signal_ends_one() {
        let mut health = Health::default();
        let looks = [(1000, false), (1000, true), (1, false), (1000, false), (1, false), (1, true)];
        let silences = looks.map(|(ns, has_signal)| {
            health.has_had_signal = has_signal;
            health.note_cpu(ns);
            health.review(1);
            health.fault().is_some()
        });
        assert_eq!(silences, [false, false, false, false, true, false]);
    }

    #[test]
    fn walks_are_given_up_only_while_most_fail() {
        let mut health = Health::default();
        let faults = [1, 3, 1].map(|failing_of_four| {
            (0..400).for_each(|walk| health.note_walk(walk % 4 < failing_of_four));
            health.fault().is_some()
        });
        assert_eq!(faults, [false, true, false]);
    }
}
