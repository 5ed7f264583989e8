//! How much a count may grow.

use std::fmt;
use std::str::FromStr;

/// How much a count may grow, as in `+10%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallLimit {
    /// In millionths, so that a growth of exactly the limit is judged without rounding.
    growth: u64,
}

const WHOLE: u64 = 1_000_000;

impl FromStr for CallLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().strip_suffix('%').and_then(|it| it.trim().parse::<f64>().ok()) {
            Some(percent @ 0.0..1e9) => Ok(Self { growth: (percent * (WHOLE / 100) as f64).round() as u64 }),
            _ => Err("give the growth that is allowed as a per cent, such as +10% or +0%"),
        }
    }
}

impl fmt::Display for CallLimit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "+{}%", self.growth as f64 / (WHOLE / 100) as f64)
    }
}

impl CallLimit {
    pub const fn percent(growth: u64) -> Self {
        Self { growth: growth * (WHOLE / 100) }
    }

    pub(super) fn times(self, factor: u64) -> Self {
        Self { growth: self.growth * factor }
    }

    pub(super) fn is_broken_by(self, [before, after]: [u64; 2]) -> bool {
        u128::from(after) * u128::from(WHOLE) > u128::from(before) * u128::from(WHOLE + self.growth)
    }
}
