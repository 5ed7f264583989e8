//! Whether a thread is better off without its fine timer.
//!
//! That timer is set and cancelled at each context switch, which takes up to 9 µs on a virtual machine. The kernel's
//! tick is free, but misses work that keeps step with it, or finds it every time. Such work shows in the number of ticks.

use std::ops::Range;

/// A verdict rests on this many ticks' worth of CPU time. Chance moves their number by an eighth.
const TICKS: u64 = 64;
const FAIR_SHARE: Range<f64> = 0.7..1.4;
/// Between longer runs, the switches cost less than half a per cent.
const BRIEF_RUN_NS: u64 = 500_000;

#[derive(Default)]
pub struct TickTrial {
    /// The thread's CPU clock and its runs on a CPU, when the present trial began.
    began: Option<(u64, u64)>,
    is_passed: bool,
}

impl TickTrial {
    /// The last verdict. `read` gives the thread's runs so far, and the CPU time that its ticks stood for since the last call.
    pub fn is_passed(
        &mut self,
        cpu_ns: u64,
        tick_ns: u64,
        read: impl FnOnce() -> Option<(u64, u64)>,
    ) -> bool {
        if cpu_ns >= self.began.map_or(0, |it| it.0) + tick_ns * if self.began.is_some() { TICKS } else { 1 }
        {
            let (runs, ticked_ns) = read().unwrap_or_default();
            self.is_passed = self.began.replace((cpu_ns, runs)).is_some_and(|(first_ns, first_runs)| {
                let used_ns = cpu_ns - first_ns;
                used_ns < runs.saturating_sub(first_runs) * BRIEF_RUN_NS
                    && FAIR_SHARE.contains(&(ticked_ns as f64 / used_ns as f64))
            });
        }
        self.is_passed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brief_runs_that_get_their_share_of_ticks_pass() {
        const MS: u64 = 1_000_000;
        let (mut trial, mut cpu_ms, mut runs) = (TickTrial::default(), 0, 0);
        let mut after = |ms: u64, more_runs: u64, ticked_ms: u64| {
            (cpu_ms, runs) = (cpu_ms + ms, runs + more_runs);
            trial.is_passed(cpu_ms * MS, 4 * MS, || Some((runs, ticked_ms * MS)))
        };
        assert!(!after(300, 3000, 300), "ticks from before the trial");
        assert!(after(300, 3000, 300));
        assert!(after(10, 100, 0), "too few ticks for a new verdict");
        assert!(!after(300, 3000, 0), "between the ticks");
        assert!(!after(300, 3000, 3000), "at the ticks");
        assert!(!after(300, 30, 300), "long runs");
    }
}
