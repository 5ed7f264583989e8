//! A number that knows how far it can be trusted.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Add;

/// A sampled time that rests on fewer samples than this may be off by a third or more, and is marked.
pub const FEW_SAMPLES: u64 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Figure<T = u64> {
    value: T,
    pub certainty: Certainty,
    /// How many samples it rests on, if it was sampled.
    pub samples: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Counted, read from a clock, or the best estimate from its samples.
    Recorded,
    AtLeast,
    AtMost,
    /// Less than the probes can measure.
    TooShort,
    #[default]
    NotRecorded,
}

impl<T: Copy + Default> Figure<T> {
    pub fn exact(value: T) -> Self {
        Self::counted(value, false)
    }

    pub fn counted(value: T, at_least: bool) -> Self {
        Self {
            value,
            certainty: if at_least { Certainty::AtLeast } else { Certainty::Recorded },
            samples: None,
        }
    }

    pub fn sampled(value: T, samples: u64) -> Self {
        Self { samples: Some(samples), ..Self::exact(value) }
    }

    pub fn too_short() -> Self {
        Self { certainty: Certainty::TooShort, ..Self::default() }
    }

    /// `None` if there is no number to show.
    pub fn value(self) -> Option<T> {
        (!matches!(self.certainty, Certainty::TooShort | Certainty::NotRecorded)).then_some(self.value)
    }

    /// The value, unless it is only a bound.
    pub fn known(self) -> Option<T> {
        (self.certainty == Certainty::Recorded).then_some(self.value)
    }

    /// For sorting and adding up, where what is not known weighs nothing. Never for showing.
    pub fn weight(self) -> T {
        self.value
    }

    pub fn is_recorded(self) -> bool {
        self.certainty != Certainty::NotRecorded
    }

    pub fn is_lower_bound(self) -> bool {
        self.certainty == Certainty::AtLeast
    }

    pub fn is_rough(self) -> bool {
        self.samples.is_some_and(|samples| samples < FEW_SAMPLES)
    }
}

impl Figure {
    /// Nothing, if it is 0.
    pub fn unless_zero(self) -> Self {
        if self.value == 0 { Self::default() } else { self }
    }

    /// As a lower bound, if it has a number above 0.
    pub fn at_least_if(self, is_bound: bool) -> Self {
        if is_bound && self.known().is_some_and(|it| it > 0) {
            Self { certainty: Certainty::AtLeast, ..self }
        } else {
            self
        }
    }

    /// Without the mark of few samples.
    pub fn plain(self) -> Self {
        Self { samples: None, ..self }
    }

    /// Its mean over `calls`. Samples see every call, also those that were not counted; a clock sees only the counted.
    pub fn per(self, calls: Figure) -> Figure<f64> {
        let certainty = match (self.certainty, calls.certainty) {
            _ if self.value().is_none() || calls.value == 0 => return Figure::default(),
            (Certainty::AtLeast, Certainty::AtLeast) => return Figure::default(),
            (_, Certainty::AtLeast) if self.samples.is_some() => Certainty::AtMost,
            (certainty, _) => certainty,
        };
        Figure { value: self.value as f64 / calls.value as f64, certainty, samples: self.samples }
    }
}

/// A sum that lacks a part is a lower bound.
impl Add for Figure {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let certainty = match (self.certainty, other.certainty) {
            (one, other) if one == other => one,
            (Certainty::TooShort, it) | (it, Certainty::TooShort) => it,
            _ => Certainty::AtLeast,
        };
        let samples = self.samples.into_iter().chain(other.samples).reduce(u64::saturating_add);
        Self { value: self.value.saturating_add(other.value), certainty, samples }
    }
}

/// The sum for each key, the largest first.
pub(crate) fn ranked<K: Ord, V: Add<Output = V> + Ord + Copy>(
    amounts: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, V)> {
    let mut sums = BTreeMap::new();
    for (key, amount) in amounts {
        sums.entry(key).and_modify(|sum| *sum = *sum + amount).or_insert(amount);
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(_, sum)| Reverse(sum));
    sums
}
