//! Tells the sites whose survivors keep growing.
//!
//! Garbage looks alive until it is collected, so a look at the survivors only gives an upper bound. A *census* is a
//! look that holds no garbage. What it has more than an earlier bound is growth for certain.

use crate::record::tree::Tree;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::time::Duration;

/// Past this many stretches of time, every two become one.
const STRETCHES: usize = 32;
const FIRST_STRETCH: Duration = Duration::from_millis(125);
/// A shorter run is all start-up.
const SHORTEST_RUN: Duration = Duration::from_secs(2);
const LEAST_BYTES: f64 = 1e6;
/// Chance gives as many standard errors to one site in 30,000.
const ERRORS: f64 = 4.0;
/// Fewer steps are the phases of a program.
const LEAST_STEPS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub bytes: f64,
    pub variance: f64,
    /// The bytes again, by the third of the time in which they were allocated.
    pub thirds: [f64; 3],
}

/// What each site had at one time.
#[derive(Clone, Default)]
pub struct Look {
    pub at: Duration,
    pub by_site: FxHashMap<u32, Amount>,
}

/// For each stretch of the run, the least that each site had in it: the floor of the heap's sawtooth.
pub struct Floors {
    stretch: Duration,
    /// `None` for a stretch without a look.
    least: Vec<Option<FxHashMap<u32, Amount>>>,
}

impl Default for Floors {
    fn default() -> Self {
        Self { stretch: FIRST_STRETCH, least: vec![None; STRETCHES] }
    }
}

impl Floors {
    fn index(&self, at: Duration) -> usize {
        at.div_duration_f64(self.stretch) as usize
    }

    pub fn lacks(&self, at: Duration) -> bool {
        self.least.get(self.index(at)).is_none_or(Option::is_none)
    }

    pub fn amounts(&mut self) -> impl Iterator<Item = &mut FxHashMap<u32, Amount>> {
        self.least.iter_mut().flatten()
    }

    pub fn add(&mut self, look: &Look) {
        while self.index(look.at) >= STRETCHES {
            let finer = std::mem::replace(&mut self.least, vec![None; STRETCHES]);
            self.stretch *= 2;
            finer
                .iter()
                .enumerate()
                .for_each(|(index, it)| it.iter().for_each(|it| self.lower(index / 2, it)));
        }
        self.lower(self.index(look.at), &look.by_site);
    }

    fn lower(&mut self, index: usize, by_site: &FxHashMap<u32, Amount>) {
        self.least[index].get_or_insert_with(|| by_site.clone()).retain(|site, least| {
            by_site.get(site).inspect(|it| least.bytes = least.bytes.min(it.bytes)).is_some()
        });
    }

    /// By site, in bytes a minute. A site is one call path and class, since a helper's line may serve a cache too. A leak
    /// that is spread too thinly for that shows in a sum: of the paths to one line, or of the lines under one call.
    pub fn leaks(&self, census: &Look, tree: &Tree, place_of: impl Fn(u32) -> u32) -> FxHashMap<u32, f64> {
        let mut rates = FxHashMap::default();
        let mut leak = |sites: &[u32]| {
            let Some(rate) = self.growth(sites, census) else { return false };
            let late = |site: &u32| census.by_site[site].thirds[1..].iter().sum::<f64>();
            let all = sites.iter().map(late).sum::<f64>().max(1.0);
            rates.extend(sites.iter().map(|site| (*site, rate * late(site) / all)));
            true
        };
        let (mut by_line, mut by_call) =
            (FxHashMap::<_, Vec<u32>>::default(), BTreeMap::<_, Vec<u32>>::new());
        for &site in census.by_site.keys().filter(|&&site| !leak(&[site])) {
            by_line.entry(tree.place(place_of(site)).frame).or_default().push(site);
        }
        for site in by_line.into_values().filter(|sites| !leak(sites)).flatten() {
            by_call.entry(place_of(site)).or_default().push(site);
        }
        // A place comes after its caller's.
        while let Some((place, sites)) = by_call.pop_last() {
            if !leak(&sites)
                && let Some(caller) = tree.place(place).parent
            {
                by_call.entry(caller).or_default().extend(sites);
            }
        }
        rates
    }

    /// The bytes a minute by which these sites together grew up to the census, if they still did then.
    fn growth(&self, sites: &[u32], census: &Look) -> Option<f64> {
        let total = |part: fn(&Amount) -> f64| {
            sites.iter().filter_map(|it| census.by_site.get(it)).map(part).sum::<f64>()
        };
        let (end, error) = (total(|it| it.bytes), total(|it| it.variance).sqrt());
        let least_growth = LEAST_BYTES.max(ERRORS * error);
        if end < least_growth || census.at < SHORTEST_RUN {
            return None;
        }
        // For each stretch, the least that they had from then on.
        let mut kept = vec![end; self.index(census.at).min(STRETCHES - 1) + 2];
        for index in (0..kept.len() - 1).rev() {
            let sum = |least: &FxHashMap<u32, Amount>| {
                sites.iter().filter_map(|it| least.get(it)).map(|it| it.bytes).sum()
            };
            kept[index] = self.least[index].as_ref().map_or(end, sum).min(kept[index + 1]);
        }
        // The first third may be start-up.
        let [first, second] = [1, 2].map(|thirds| self.index(census.at * thirds / 3));
        let minutes = [self.stretch * first as u32, self.stretch * second as u32, census.at]
            .map(|it| it.as_secs_f64() / 60.0);
        let earlier = (kept[second] - kept[first]) / (minutes[1] - minutes[0]);
        let later = (end - kept[second]) / (minutes[2] - minutes[1]);
        // A cache that fills slows down. An array that grows by doubling has a last step twice the one before.
        let is_steady = later >= earlier / 2.0 && earlier >= later / 4.0;
        // Where most new survivors replace old ones, a rise may be chance, and a floor is the lowest of many looks.
        let is_sure = end - kept[second] >= (total(|it| it.thirds[2]) / 2.0).min(2.0 * ERRORS * error);
        let steps = kept.windows(2).filter(|pair| pair[1] > pair[0]).count();
        let grown = end - kept[first];
        (is_steady && is_sure && steps >= LEAST_STEPS && grown >= least_growth.max(end / 5.0))
            .then(|| grown / (minutes[2] - minutes[0]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a site that seems to have so many megabytes at each second of a minute, and truly has `end` then, of which
    /// `recent` are from the last 20 seconds.
    fn growth(seeming: impl Fn(f64) -> f64, end: f64, recent: f64) -> Option<f64> {
        let look = |second: f64, megabytes: f64| Look {
            at: Duration::from_secs_f64(second),
            by_site: [(
                0,
                Amount {
                    bytes: megabytes * 1e6,
                    variance: megabytes * 1e11,
                    thirds: [0.0, 0.0, recent * 1e6],
                },
            )]
            .into_iter()
            .collect(),
        };
        let mut floors = Floors::default();
        (0..600)
            .map(|step| f64::from(step) / 10.0)
            .for_each(|second| floors.add(&look(second, seeming(second))));
        floors.growth(&[0], &look(60.0, end)).map(|bytes| (bytes / 1e6).round())
    }

    #[test]
    fn only_steady_growth_that_the_census_confirms_is_a_leak() {
        assert_eq!(growth(|it| it, 60.0, 20.0), Some(60.0));
        assert_eq!(growth(|it| it + 100.0, 160.0, 20.0), Some(60.0), "above a cache");
        assert_eq!(growth(|it| it + 50.0 * (it % 2.0), 60.0, 20.0), Some(60.0), "under garbage");
        assert_eq!(growth(|it| it, 30.0, 20.0), None, "a cache that turns over, not yet collected");
        assert_eq!(growth(|it| 10.0 + it / 4.0, 25.0, 20.0), None, "one whose samples drift");
        assert_eq!(growth(|it| it.min(45.0), 45.0, 5.0), None, "filled");
        assert_eq!(
            growth(|it| 100.0 - 100.0 * (-it / 20.0).exp(), 95.0, 8.5),
            None,
            "filling ever more slowly"
        );
        assert_eq!(growth(|it| it % 25.0, 10.0, 10.0), None, "batches");
        assert_eq!(growth(|it| (it / 25.0).floor() * 50.0, 100.0, 50.0), None, "two phases");
        assert_eq!(growth(|it| it / 40.0, 1.5, 0.5), None, "too few samples");
    }
}
