//! Makes spans of unequal length comparable.

use super::{Measure, Profile};

/// Periods of one length differ by their timer's delays, far less than the 5% that a comparison heeds.
const SAME_LENGTH: f64 = 0.01;

impl Profile {
    /// What these periods would have had at their rate, if they had lasted as long as the others, and by which factor.
    /// `None` if they do. The numbers of samples stay, and with them each figure's certainty.
    pub fn scaled_to(&self, other: &Profile) -> Option<(Profile, f64)> {
        let factor = other.run.duration_ns as f64 / self.run.duration_ns as f64;
        self.run.periods.and(other.run.periods)?;
        (factor.is_normal() && (factor - 1.0).abs() > SAME_LENGTH).then_some(())?;
        let mut scaled = self.clone();
        let samples = scaled.samples.iter_mut().filter(|it| it.measure != Measure::Live);
        let queries = scaled.scopes.iter_mut().flat_map(|it| &mut it.queries);
        (samples.map(|it| &mut it.value))
            .chain(scaled.counts.iter_mut().map(|it| &mut it.value))
            .chain(queries.flat_map(|it| [&mut it.count, &mut it.ns]))
            .chain([&mut scaled.run.duration_ns, &mut scaled.run.interval_ns])
            .for_each(|value| *value = (*value as f64 * factor).round() as u64);
        Some((scaled, factor))
    }
}
