//! Some of a profile's samples, and the methods that hold them.

use super::finding::is_at_least;
use super::wording::Spot;
use crate::analysis::Analysis;
use crate::analysis::callers::is_jdk;
use crate::analysis::own::MyCode;
use crate::model::{Kind, Measure, Method, Sample, ranked};
use pprof_frameworks::generated::is_proxy;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(crate) struct Work<'a> {
    pub profile: &'a Analysis<'a>,
    pub samples: Vec<&'a Sample>,
    /// The sum of their values.
    pub sum: u64,
}

/// Whether someone could change it. The JDK and generated code only do as they are told.
pub(super) fn is_changeable(method: &Method) -> bool {
    method.kind.is_method() && !is_jdk(&method.class) && !is_proxy(&method.class)
}

impl<'a> Work<'a> {
    pub fn new(profile: &'a Analysis<'a>, samples: impl IntoIterator<Item = &'a Sample>) -> Self {
        let samples = Vec::from_iter(samples);
        Self { profile, sum: samples.iter().map(|it| it.value).sum(), samples }
    }

    /// What the program is there for: its running time, without start-up and the JVM's own threads.
    pub fn of_program(mine: &MyCode<'a>) -> Self {
        let profile = mine.profile;
        Self::new(profile, profile.samples_of(Measure::Running)).filter(|it| {
            !mine.is_start_up(it) && !matches!(profile.method_at(it.frame).kind, Kind::Jvm | Kind::Gc)
        })
    }

    pub fn filter(&self, is_kept: impl Fn(&Sample) -> bool) -> Self {
        Self::new(self.profile, self.samples.iter().copied().filter(|it| is_kept(it)))
    }

    /// The samples that have the method on their stack.
    pub fn under(&self, method: u32) -> Self {
        self.filter(|it| self.frame_of(it, method).is_some())
    }

    /// How many times a stack was read.
    pub fn seen(&self) -> u64 {
        self.samples.iter().map(|it| it.samples).sum()
    }

    /// The sample's innermost frame of the method.
    pub fn frame_of(&self, sample: &Sample, method: u32) -> Option<u32> {
        self.profile.stack(sample.frame).find(|&it| self.profile.frame(it).method == method)
    }

    /// The sample's innermost frame that someone could change.
    pub fn leaf(&self, sample: &Sample) -> Option<u32> {
        self.profile.stack(sample.frame).find(|&it| is_changeable(self.profile.method_at(it)))
    }

    /// Divides the samples by a key, and leaves out those without one. The dearest part comes first.
    pub fn split<K: Ord>(&self, key: impl Fn(&Sample) -> Option<K>) -> Vec<(K, Self)> {
        let groups = super::wording::grouped(self.samples.iter().filter_map(|&it| Some((key(it)?, it))));
        let mut parts: Vec<_> =
            groups.into_iter().map(|(key, it)| (key, Self::new(self.profile, it))).collect();
        parts.sort_by_key(|(_, part)| std::cmp::Reverse(part.sum));
        parts
    }

    /// By method, with all that it calls, and once under recursion.
    pub fn totals(&self) -> FxHashMap<u32, u64> {
        let mut totals: FxHashMap<u32, (usize, u64)> = FxHashMap::default();
        for (number, sample) in (1..).zip(&self.samples) {
            for frame in self.profile.stack(sample.frame) {
                let total = totals.entry(self.profile.frame(frame).method).or_default();
                if total.0 != number {
                    *total = (number, total.1 + sample.value);
                }
            }
        }
        totals.into_iter().map(|(method, (_, total))| (method, total)).collect()
    }

    /// Gives each sample to the deepest method on its stack that holds `percent` of them all. The dearest comes first.
    pub fn deepest(&self, percent: u64) -> Vec<(u32, Self)> {
        let mut heavy = self.totals();
        heavy.retain(|&method, &mut total| {
            is_at_least(total, percent, self.sum) && is_changeable(&self.profile.methods[method as usize])
        });
        let methods = |it: &Sample| self.profile.stack(it.frame).map(|it| self.profile.frame(it).method);
        self.split(|it| methods(it).find(|it| heavy.contains_key(it)))
    }

    /// The method at the line that holds most of the samples.
    pub(super) fn spot(&self, method: u32) -> Spot {
        let line = |it: &&Sample| Some((self.profile.frame(self.frame_of(it, method)?).line, it.value));
        Spot { method, line: ranked(self.samples.iter().filter_map(line)).first().map_or(0, |it| it.0) }
    }

    /// The way that most of the method's samples took to it, from its caller outwards.
    pub(super) fn callers(&self, method: u32) -> Vec<Spot> {
        let (profile, mut way) = (self.profile, Vec::<Spot>::new());
        let outermost = |it: &&Sample| {
            Some((profile.stack(it.frame).filter(|&it| profile.frame(it).method == method).last()?, it.value))
        };
        let mut frames = ranked(self.samples.iter().filter_map(outermost));
        loop {
            frames =
                ranked(frames.iter().filter_map(|&(it, value)| Some((profile.frame(it).parent?, value))));
            let spots = frames.iter().map(|&(it, value)| (Spot::of(profile.frame(it)), value));
            let Some(&(spot, _)) = ranked(spots).first() else { return way };
            frames.retain(|it| profile.frame(it.0).method == spot.method);
            if is_changeable(spot.method(profile)) && way.iter().all(|it| it.method != spot.method) {
                way.push(spot);
            }
        }
    }
}
