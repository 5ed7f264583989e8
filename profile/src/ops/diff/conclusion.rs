//! Whether the run got dearer or cheaper, and from which few causes.

use super::causes::{Cause, total};
use super::changes::is_beyond_chance;
use super::{Diff, Trend};
use crate::analysis::{GroupBy, Selection, rollup};
use crate::model::{Figure, Measure, Sample};

const COLLECTOR: &str = "Garbage collector";
const MOST_CAUSES: usize = 3;
/// Two runs of one program on a quiet machine differ by up to this share of their time.
const LEAST_CHANGE: f64 = 0.1;
/// Of the change of the whole run. A smaller cause is not worth a line of the conclusion.
const LEAST_CAUSE: f64 = 0.1;

pub(crate) struct Conclusion {
    /// The first measure that changed by more than chance, before and after.
    pub changed: Option<(Measure, [u64; 2])>,
    pub causes: Vec<Cause>,
    /// If the collector is among the causes, where the bytes come from.
    pub allocator: Option<Cause>,
}

impl Diff {
    pub(crate) fn conclusion(&self) -> Conclusion {
        use Measure::{Bytecodes, Bytes, Calls, Running, Waiting};
        let change = |measure| {
            // Two recordings that both lack the short waits lack the same ones.
            let is_known = |it: &Figure| it.known().is_some() || measure == Waiting;
            let pair = self.whole(measure).filter(|it| it.iter().all(is_known))?;
            let least = if matches!(measure, Calls | Bytecodes) && !self.compares_times() {
                0.0
            } else {
                LEAST_CHANGE
            };
            let noise = self.rows.iter().filter(|it| measure == Running && it.is_jvm_noise());
            let noise: u64 = noise.map(|it| size(it.pair(|it| it.own))).sum();
            let least = least + noise as f64 / pair[0].weight().min(pair[1].weight()).max(1) as f64;
            is_beyond_chance(pair, least).then(|| (measure, pair.map(Figure::weight)))
        };
        // A thread that waits for a slower one waits longer too, which is no news.
        let running = self.whole(Running).map(|it| it.map(Figure::weight)).unwrap_or_default();
        let waiting = change(Waiting)
            .filter(|it| size(it.1) > 2 * size(running) && size(it.1) > running[0].min(running[1]) / 10);
        let mut changes =
            waiting.into_iter().chain([Running, Bytes, Bytecodes, Calls].into_iter().filter_map(change));
        let found = |changed: (Measure, [u64; 2])| {
            let causes = match changed.0 {
                Waiting => self.causes_of(&[Running, Waiting], changed.1),
                Running | Bytes => self.causes_of(&[changed.0], changed.1),
                _ => self.largest_counts(changed),
            };
            let is_collector = |it: &Cause| self.is_collector(it);
            let bytes =
                change(Bytes).filter(|it| causes.iter().any(is_collector) && grew(it.1) == grew(changed.1));
            let allocator = bytes.and_then(|it| self.causes_of(&[Bytes], it.1).into_iter().next());
            Conclusion { changed: Some(changed), causes, allocator }
        };
        changes.next().map_or(Conclusion { changed: None, causes: Vec::new(), allocator: None }, found)
    }

    /// The figures of the whole runs, if they can be compared. Waiting is without the waits that any code meets.
    pub(crate) fn whole(&self, measure: Measure) -> Option<[Figure; 2]> {
        let pair = self.profiles.each_ref().map(|profile| match measure {
            Measure::Waiting => {
                let caused = |it: &Sample| (!profile.state(it).is_chance()).then_some(it.frame);
                rollup(profile, Selection::Samples(&caused), GroupBy::Nothing)[0].own(measure)
            }
            _ => profile.whole.own(measure),
        });
        let is_comparable = match measure {
            Measure::Running | Measure::Waiting => self.compares_times(),
            Measure::Calls | Measure::Bytecodes => self.unseen == 0,
            _ => true,
        };
        (is_comparable && pair.iter().all(|it| it.is_recorded())).then_some(pair)
    }

    pub(crate) fn is_collector(&self, cause: &Cause) -> bool {
        self.method(&self.rows[cause.method as usize]).class == COLLECTOR
    }

    fn causes_of(&self, measures: &[Measure], whole: [u64; 2]) -> Vec<Cause> {
        let is_cause = |cause: &Cause| {
            let cost = cause.cost.map(Figure::weight);
            // Time that only moved between a method and its callees leaves its total as it was.
            let total = self.rows[cause.method as usize].pair(|it| total(it, measures));
            [cost, total].iter().all(|&it| grew(it) == grew(whole) && size(it) >= size(cost) / 2)
                && size(cost) as f64 >= size(whole) as f64 * LEAST_CAUSE
                && is_beyond_chance(cause.cost, LEAST_CHANGE)
                && !self.rows[cause.method as usize].is_jvm_noise()
        };
        let mut causes: Vec<Cause> =
            self.causes(measures).into_iter().filter(is_cause).take(MOST_CAUSES).collect();
        // The JVM's own work follows from the program's.
        causes.sort_by_key(|it| self.rows[it.method as usize].is_clocked);
        causes
    }

    /// Counts have no call paths to follow.
    fn largest_counts(&self, (measure, whole): (Measure, [u64; 2])) -> Vec<Cause> {
        let mut causes = Vec::new();
        for change in self.changes().iter().filter(|it| it.trend != Trend::Moved) {
            let cost = if measure == Measure::Calls { change.calls } else { change.bytecodes };
            let cost = cost
                .filter(|&it| grew(it) == grew(whole) && size(it) as f64 >= size(whole) as f64 * LEAST_CAUSE);
            causes.extend(cost.map(|it| (it, change.row)));
        }
        causes.sort_by_key(|it| std::cmp::Reverse(size(it.0)));
        let cause = |(cost, method): ([u64; 2], u32)| Cause {
            method,
            cost: cost.map(Figure::exact),
            line: 0,
            callee: None,
            hottest: None,
        };
        causes.into_iter().take(MOST_CAUSES).map(cause).collect()
    }
}

fn size([before, after]: [u64; 2]) -> u64 {
    before.abs_diff(after)
}

fn grew([before, after]: [u64; 2]) -> bool {
    after > before
}
