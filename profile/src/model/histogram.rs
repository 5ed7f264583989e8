//! Durations in bounded memory.

use serde::{Deserialize, Serialize};

/// Each doubling of the duration is cut into `2^SUB_BITS` buckets.
const SUB_BITS: u32 = 4;

/// So many of a scope's slowest entries are kept.
pub(crate) const SLOWEST: usize = 5;

/// Durations in logarithmic buckets, so a percentile is within about 3% and histograms can be added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Histogram {
    pub min_ns: u64,
    pub max_ns: u64,
    /// The bucket that `counts[0]` stands for.
    pub first_bucket: u16,
    pub counts: Vec<u64>,
}

impl Histogram {
    #[inline]
    pub fn record(&mut self, ns: u64) {
        self.include(ns, ns);
        *self.slot(bucket_of(ns)) += 1;
    }

    pub fn add(&mut self, other: &Self) {
        if other.counts.is_empty() {
            return;
        }
        self.include(other.min_ns, other.max_ns);
        for (bucket, &count) in (other.first_bucket..=bucket_of(u64::MAX)).zip(&other.counts) {
            let slot = self.slot(bucket);
            *slot = slot.saturating_add(count);
        }
    }

    /// The duration that `share` (0 to 1) of the calls did not exceed.
    pub fn percentile(&self, share: f64) -> Option<u64> {
        let calls: u128 = self.counts.iter().map(|&count| u128::from(count)).sum();
        let rank = ((calls as f64 * share).ceil() as u128).max(1);
        let mut seen = 0;
        let (bucket, _) =
            (self.first_bucket..=bucket_of(u64::MAX)).zip(&self.counts).find(|&(_, &count)| {
                seen += u128::from(count);
                seen >= rank
            })?;
        Some(middle_of(bucket).max(self.min_ns).min(self.max_ns))
    }

    /// Of some of the things that were timed, leaves the slowest few, and then the `typical` nearest to the median.
    pub fn keep_telling<T>(&self, timed: &mut Vec<T>, ns: impl Fn(&T) -> u64, typical: usize) {
        timed.sort_by_key(|it| std::cmp::Reverse(ns(it)));
        if let Some((others, median)) = timed.get_mut(SLOWEST..).zip(self.percentile(0.5)) {
            others.sort_by_key(|it| ns(it).abs_diff(median));
        }
        timed.truncate(SLOWEST + typical);
    }

    pub fn count(&self) -> u64 {
        self.counts.iter().fold(0, |sum, &count| sum.saturating_add(count))
    }

    /// The shortest, the median, the 99th percentile and the longest.
    pub fn spread(&self) -> Option<[u64; 4]> {
        Some([self.min_ns, self.percentile(0.5)?, self.percentile(0.99)?, self.max_ns])
    }

    pub(crate) fn is_valid(&self) -> bool {
        usize::from(self.first_bucket) + self.counts.len() <= usize::from(bucket_of(u64::MAX)) + 1
    }

    #[inline]
    fn include(&mut self, min_ns: u64, max_ns: u64) {
        if self.counts.is_empty() || min_ns < self.min_ns {
            self.min_ns = min_ns;
        }
        self.max_ns = self.max_ns.max(max_ns);
    }

    #[inline]
    fn slot(&mut self, bucket: u16) -> &mut u64 {
        if usize::from(bucket.wrapping_sub(self.first_bucket)) >= self.counts.len() {
            self.grow_to(bucket);
        }
        &mut self.counts[usize::from(bucket - self.first_bucket)]
    }

    #[cold]
    fn grow_to(&mut self, bucket: u16) {
        if self.counts.is_empty() {
            self.first_bucket = bucket;
        }
        if bucket < self.first_bucket {
            let missing = usize::from(self.first_bucket - bucket);
            self.counts.splice(..0, std::iter::repeat_n(0, missing));
            self.first_bucket = bucket;
        } else {
            self.counts.resize(usize::from(bucket - self.first_bucket) + 1, 0);
        }
    }
}

#[inline]
fn bucket_of(ns: u64) -> u16 {
    let shift = (ns | 1).ilog2().saturating_sub(SUB_BITS);
    ((shift << SUB_BITS) + (ns >> shift) as u32) as u16
}

fn middle_of(bucket: u16) -> u64 {
    let shift = (u32::from(bucket) >> SUB_BITS).saturating_sub(1);
    let lowest = u64::from(u32::from(bucket) - (shift << SUB_BITS)) << shift;
    lowest + ((1 << shift) >> 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_a_thirty_second() {
        let (mut odd, mut even) = (Histogram::default(), Histogram::default());
        for n in (1..=10_000).rev() {
            [&mut even, &mut odd][n % 2].record(n as u64 * 100);
        }
        odd.add(&even);
        assert_eq!((odd.min_ns, odd.max_ns), (100, 1_000_000));
        assert!(odd.percentile(0.5).unwrap().abs_diff(500_000) <= 500_000 / 32);
        assert!(odd.percentile(0.99).unwrap().abs_diff(990_000) <= 990_000 / 32);
    }

    #[test]
    fn extremes_have_buckets() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.percentile(0.5), None);
        histogram.record(u64::MAX);
        histogram.record(0);
        assert_eq!(histogram.percentile(0.5), Some(0));
        assert!(histogram.percentile(1.0).unwrap() > u64::MAX / 32 * 31);
    }
}
