//! How much a file may make us build. A few bytes can stand for much, so its size alone says little.

use super::units::format_count;
use super::{Label, Measure, Profile};

/// Sums fit a signed 64-bit integer, as pprof's and Perfetto's formats need.
pub(crate) const MAX_SUM: u128 = i64::MAX as u128;
/// The largest input, before and after decompression, unless it starts as a file of ours does.
pub(crate) const MAX_BYTES: u64 = 1 << 30;
/// The memory for all the lists of a stored profile, or [`LIST_BYTES_FOR_EACH`] for each byte of its text.
pub(crate) const MAX_LIST_BYTES: usize = 1 << 30;
/// The densest list that we write, a histogram's, takes half of this.
pub(crate) const LIST_BYTES_FOR_EACH: usize = 16;

pub(crate) const METHODS: Limit = Limit { most: 1_000_000, of: "methods" };
pub(crate) const DEPTH: Limit = Limit { most: 100_000, of: "frames in one stack" };
/// Collapsed stacks and pprof's format spell out every stack.
pub(crate) const FRAMES: Limit = Limit { most: 2_000_000_000, of: "frames in all its stacks" };
pub(crate) const IMPORTED_NODES: Limit = Limit { most: 4_000_000, of: "call paths" };
pub(crate) const IMPORTED_EDGES: Limit = Limit { most: 4_000_000, of: "pairs of a caller and a callee" };
pub(crate) const IMPORTED_SAMPLES: Limit = Limit { most: 16_000_000, of: "different samples" };
pub(crate) const IMPORTED_ENTRIES: Limit =
    Limit { most: 8_000_000, of: "strings, functions, locations and lines" };
pub(crate) const BASELINE_LINES: Limit = Limit { most: 4_000_000, of: "lines" };
pub(crate) const DEMANGLED_BYTES: Limit = Limit { most: 250_000_000, of: "bytes of demangled names" };

pub(crate) struct Limit {
    pub most: usize,
    of: &'static str,
}

impl Limit {
    /// A text may hold more if it spends `bytes_each` on each, as ours do. So whatever we write, we read.
    pub fn check_in(&self, count: usize, text_bytes: usize, bytes_each: usize) -> Result<(), String> {
        if count <= text_bytes / bytes_each { Ok(()) } else { self.check(count) }
    }

    pub fn check(&self, count: usize) -> Result<(), String> {
        if count <= self.most {
            return Ok(());
        }
        let most = format_count(self.most as u64);
        Err(format!("it holds more than {most} {}, the most that a profile may", self.of))
    }
}

impl Profile {
    /// So that readers may add without checking.
    pub(crate) fn check_sums(&self) -> Result<(), String> {
        match self.largest_sum() {
            (what, sum) if sum > MAX_SUM => Err(format!("the {what} add up to more than 63 bits can hold")),
            _ => Ok(()),
        }
    }

    /// The largest figure that a reader might add up, and what it is a sum of.
    pub(crate) fn largest_sum(&self) -> (String, u128) {
        fn sum(figures: impl Iterator<Item = u64>) -> u128 {
            figures.map(u128::from).sum()
        }
        let mut of_counts = [[(None, 0); 5]; Measure::COUNT];
        let kind = |it: &super::Count| match (it.label, it.what) {
            _ if !it.adds_up() => 0,
            (Label::Run, super::What::Method(_)) => 1,
            (Label::Run, _) => 2,
            (Label::Thread(_), _) => 3,
            (Label::Scope(_), _) => 4,
        };
        for count in &self.counts {
            let (measure, sum) = &mut of_counts[count.measure as usize][kind(count)];
            *measure = Some(count.measure);
            *sum = if count.adds_up() {
                *sum + u128::from(count.value)
            } else {
                u128::from(count.value).max(*sum)
            };
        }
        let slices = self.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.slices);
        let spans = slices.map(|it| (it.start_ns, it.duration_ns));
        let scopes = self.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.scopes);
        let spans = spans.chain(scopes.map(|it| (it.start_ns, it.duration_ns)));
        let spans = spans.chain(self.gc_pauses.iter().map(|it| (it.start_ns, it.duration_ns)));
        let last_start = spans.clone().map(|(start, _)| start).max();
        let queries = self.scopes.iter().flat_map(|it| it.queries.iter().chain(&it.pings));
        let others = [
            ("times", sum(self.samples.iter().filter(|it| it.measure.is_time()).map(|it| it.value))),
            ("bytes", sum(self.samples.iter().filter(|it| !it.measure.is_time()).map(|it| it.value))),
            ("samples", sum(self.samples.iter().map(|it| it.samples))),
            ("threads", sum(self.threads.iter().map(|it| it.count.max(1)))),
            ("timeline's times", sum(spans.map(|(_, duration)| duration).chain(last_start))),
            ("statements' figures", sum(queries.flat_map(|it| it.sums()))),
            ("entries' figures", sum(self.entries.iter().flat_map(|it| it.sums()))),
            ("JVMs' figures", sum(self.jvms.iter().flat_map(|it| [it.calls, it.running_ns]))),
        ];
        let of_counts = of_counts
            .into_iter()
            .flatten()
            .filter_map(|(measure, sum)| Some((measure?, sum)))
            .map(|(it, sum)| (if it.is_time() { "times".into() } else { it.name() }, sum));
        of_counts
            .chain(others.map(|(what, sum)| (what.into(), sum)))
            .max_by_key(|it| it.1)
            .unwrap_or_default()
    }

    pub(crate) fn check_depths(&self) -> Result<(), String> {
        let mut depths: Vec<usize> = Vec::with_capacity(self.frames.len());
        for frame in &self.frames {
            depths.push(frame.parent.map_or(1, |parent| depths[parent as usize] + 1));
        }
        DEPTH.check(depths.iter().copied().max().unwrap_or(0))?;
        FRAMES.check(self.samples.iter().map(|it| depths[it.frame as usize]).fold(0, usize::saturating_add))
    }
}
