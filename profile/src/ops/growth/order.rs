//! Tells how fast a figure grows, where the sizes agree on it.

use std::fmt;
use std::str::FromStr;

/// The steepest power that is told from others.
const STEEPEST: f64 = 6.0;

/// A rate of growth, as a power of the size in tenths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order(u8);

const NAMES: [(&str, Order); 5] = [
    ("constant", Order(0)),
    ("linear", Order::LINEAR),
    ("n log n", Order::N_LOG_N),
    ("quadratic", Order(20)),
    ("cubic", Order(30)),
];

impl Order {
    pub(crate) const LINEAR: Self = Self(10);
    pub(crate) const N_LOG_N: Self = Self(11);

    pub(super) fn of(power: f64) -> Self {
        Self((power.min(STEEPEST) * 10.0).round() as u8)
    }

    /// `None` if the count does not rise from each size to the next. Only differences are used, so a fixed cost,
    /// such as the program's start, bends nothing.
    fn fit(sizes: [u64; 3], counts: [u64; 3]) -> Option<Self> {
        (counts[0] < counts[1] && counts[1] < counts[2]).then_some(())?;
        let sizes = sizes.map(|it| it as f64);
        let power = power_of(sizes, counts.map(|it| it as f64));
        let n_log_n = power_of(sizes, sizes.map(|size| size * size.ln()));
        Some(if (0.85..(1.0 + n_log_n) / 2.0).contains(&power) {
            Self::LINEAR
        } else if (1.0..n_log_n + 0.15).contains(&power) {
            Self::N_LOG_N
        } else if power > 1.5 && (power - power.round()).abs() <= 0.2 {
            Self(power.round() as u8 * 10)
        } else {
            Self::of(power.max(0.1))
        })
    }
}

/// A figure at three or more rising sizes.
pub(super) struct Series<'a> {
    pub sizes: &'a [u64],
    pub values: &'a [u64],
}

impl Series<'_> {
    /// Some power fits any three points, a step's too. So it must also be near the slope of both steps, or fit
    /// the three before.
    pub fn exact_order(&self) -> Option<Order> {
        let order = Order::fit(*self.sizes.last_chunk()?, *self.values.last_chunk()?)?;
        let power = self.power(0)?;
        let agrees = self.slopes().iter().all(|it| (it.min(STEEPEST) - power).abs() <= 0.5)
            || self.power(1).is_some_and(|before| (before - power).abs() <= 0.25);
        // Three points on a straight line agree, whatever the fixed cost.
        (agrees || order == Order::LINEAR).then_some(order)
    }

    /// Samples tell only whole powers apart. A fixed cost, such as warming up, flattens the first step most.
    pub fn sampled_order(&self) -> Option<Order> {
        let [first, last] = self.slopes();
        let is_near = |power: f64, within: f64| (power - last.round()).abs() <= within;
        let agrees = is_near(first, 0.45) || last < 2.5 && self.power(0).is_some_and(|it| is_near(it, 0.45));
        (last >= 0.5 && is_near(last, 0.4) && agrees).then(|| Order::of(last.round()))
    }

    pub fn steepest(&self, is_exact: bool) -> f64 {
        let [first, last] = self.slopes();
        if !is_exact {
            // One steep step of a sampled figure, beside a flat one, is a hiccup of the machine.
            return if first.min(last) >= 0.8 { last } else { 0.0 };
        }
        // A large fixed cost flattens both steps.
        first.max(last).max(self.power(0).filter(|_| last >= 0.5).unwrap_or(0.0).min(2.0))
    }

    /// Of the last two steps.
    fn slopes(&self) -> [f64; 2] {
        [3, 2].map(|back| self.sizes.len() - back).map(|at| slope(&self.sizes[at..], &self.values[at..]))
    }

    /// Through the three points that end `back` before the last.
    fn power(&self, back: usize) -> Option<f64> {
        let three = |all: &[u64]| Some(all[..all.len() - back].last_chunk::<3>()?.map(|it| it as f64));
        let values = three(self.values).filter(|it| it.is_sorted_by(|one, next| one < next))?;
        Some(power_of(three(self.sizes)?, values))
    }
}

/// The power of the size that leads from the first value to the second.
pub(super) fn slope(sizes: &[u64], values: &[u64]) -> f64 {
    let step = |all: &[u64]| (all[1].max(1) as f64 / all[0].max(1) as f64).ln();
    step(values) / step(sizes)
}

/// The `k` of `a + b * size^k` through three points, by bisection.
fn power_of(sizes: [f64; 3], counts: [f64; 3]) -> f64 {
    let steepening = |[first, second, third]: [f64; 3]| (third - second) / (second - first);
    let (mut low, mut high) = (0.0, STEEPEST);
    for _ in 0..30 {
        let power = (low + high) / 2.0;
        let is_below = steepening(sizes.map(|size| size.powf(power))) < steepening(counts);
        *(if is_below { &mut low } else { &mut high }) = power;
    }
    high
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let power = f64::from(self.0) / 10.0;
        match NAMES.iter().find(|it| it.1 == *self) {
            Some((name, _)) => out.write_str(name),
            None if power >= STEEPEST => write!(out, "n^{power} or more"),
            None if self.0 == 1 => out.write_str("log n"),
            None => write!(out, "n^{power}"),
        }
    }
}

impl FromStr for Order {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let squeezed = |text: &str| text.to_lowercase().replace([' ', '-'], "");
        let named = NAMES.iter().find(|it| squeezed(it.0) == squeezed(text)).map(|it| it.1);
        let power = text.trim_start_matches("n^").parse().ok().filter(|it| (0.0..STEEPEST).contains(it));
        let power = power.map(Self::of);
        named
            .or(power)
            .ok_or("give constant, linear, nlogn, quadratic, cubic, or a power below 6 such as 1.5")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_orders_are_told_apart_at_any_sizes_and_despite_a_fixed_cost() {
        type Work = fn(f64) -> f64;
        let shapes: [(&str, Work); 7] = [
            ("log n", |n| 1000.0 * n.ln()),
            ("linear", |n| 7.0 * n),
            ("n log n", |n| 9.0 * n * n.ln()),
            ("n^1.5", |n| n.powf(1.5)),
            ("quadratic", |n| n * (n - 1.0) / 2.0),
            ("cubic", |n| n.powi(3) + n),
            ("n^4", |n| n.powi(4)),
        ];
        for sizes in [[1000, 2000, 4000], [100, 300, 350], [100, 1000, 10_000]] {
            for (name, shape) in shapes {
                let counts = sizes.map(|size| 5_000_000 + shape(size as f64) as u64);
                assert_eq!(Order::fit(sizes, counts).unwrap().to_string(), name, "{sizes:?}");
            }
        }
        assert_eq!(Order::fit([10, 20, 30], [1 << 10, 1 << 20, 1 << 30]).unwrap().to_string(), "n^6 or more");
        assert_eq!(Order::fit([1, 2, 4], [5, 5, 9]), None);
    }

    #[test]
    fn a_step_is_no_order_until_enough_sizes_lie_beyond_it() {
        let sizes = [1000, 2000, 4000, 8000, 16_000];
        for factor in [3, 4, 5, 6, 10, 40] {
            let values = sizes.map(|size| if size > 3000 { factor * size } else { 2 * size });
            let order =
                |count: usize| Series { sizes: &sizes[..count], values: &values[..count] }.exact_order();
            assert_eq!([3, 4, 5].map(order), [None, None, Some(Order::LINEAR)], "{factor}");
        }
    }

    #[test]
    fn an_order_is_given_by_name_or_as_a_power() {
        let orders = ["linear", "nlogn", "1.5", "n^2", "Cubic"].map(|it| it.parse::<Order>().unwrap());
        assert_eq!(orders.map(|it| it.0), [10, 11, 15, 20, 30]);
        assert!(["fast", "-1", "NaN", ""].iter().all(|it| it.parse::<Order>().is_err()));
    }
}
