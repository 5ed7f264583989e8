//! Gives running samples their weights, so that they add up to CPU time.
//!
//! A sample stands for one period, whatever came before it. To give it the CPU time since the last one would favour the
//! end of each burst of work. The clocks only set a scale, which holds for the samples still to come.

/// A difference from the clock is made up over this many samples. Chance alone makes one of about three.
const SAMPLES_TO_CATCH_UP: u64 = 16;

/// All times are in nanoseconds.
pub struct CpuAccount {
    /// CPU time that no sample has been given. It is negative if they have been given too much.
    pub owed: i64,
    scale: f64,
    billed_since_rescaling: u64,
    /// The CPU time of late, and the periods that were sampled in it.
    recent_cpu: f64,
    recent_periods: f64,
}

impl CpuAccount {
    pub fn owing(owed: i64) -> Self {
        Self { owed, scale: 1.0, billed_since_rescaling: 0, recent_cpu: 0.0, recent_periods: 0.0 }
    }

    pub fn add_cpu(&mut self, ns: u64) {
        self.owed += ns as i64;
        self.recent_cpu += ns as f64;
    }

    /// The weight of a sample. If the clock `is_up_to_date`, the account is not overdrawn by much: JVMTI also shows
    /// threads that only queue for a CPU.
    pub fn bill(&mut self, period: u64, is_up_to_date: bool) -> u64 {
        let most = if is_up_to_date { (self.owed as f64 + self.recent_cpu / 8.0) as u64 } else { u64::MAX };
        let weight = ((period as f64 * self.scale) as u64).min(most);
        self.note_billed(period, weight);
        weight
    }

    pub fn note_billed(&mut self, period: u64, weight: u64) {
        self.owed -= weight as i64;
        self.billed_since_rescaling += weight;
        self.recent_periods += period as f64;
    }

    /// For when both the samples and the clocks are up to date.
    pub fn rescale(&mut self, period: u64) {
        let billed = std::mem::take(&mut self.billed_since_rescaling);
        let horizon = (SAMPLES_TO_CATCH_UP * period).max(2 * billed).max(1) as f64;
        let ratio = (self.recent_cpu + horizon) / (self.recent_periods + horizon);
        self.scale = ratio * (1.0 + self.owed as f64 / horizon).clamp(0.1, 4.0);
        let kept = (4.0 * horizon / self.recent_periods.min(self.recent_cpu)).min(1.0);
        self.recent_cpu *= kept;
        self.recent_periods *= kept;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_add_up_to_the_clock_however_many_samples_are_missing_or_spare() {
        for (per_look, chance) in [(5, 1.0), (5, 0.5), (5, 0.1), (500, 0.1), (5, 4.0), (500, 4.0)] {
            let (mut account, mut random) = (CpuAccount::owing(0), fastrand::Rng::with_seed(1));
            let mut billed = 0;
            for _ in 0..2000 {
                let samples = (0..per_look * 8).filter(|_| random.f64() < chance / 8.0).count();
                billed += (0..samples).map(|_| account.bill(1000, false)).sum::<u64>();
                account.add_cpu(per_look * 1000);
                account.rescale(1000);
            }
            let share = billed as f64 / (per_look * 2_000_000) as f64;
            assert!((0.98..1.02).contains(&share), "{per_look} {chance}: {share}");
        }
    }

    #[test]
    fn a_sample_does_not_get_the_time_since_the_last() {
        let mut account = CpuAccount::owing(0);
        account.add_cpu(4000);
        assert_eq!(account.bill(1000, true), 1000);
        assert_eq!(account.bill(5000, true), 3500);
    }
}
