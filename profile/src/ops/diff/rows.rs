//! Pairs the methods of two profiles.

use crate::analysis::{Analysis, Figures, GroupBy, Selection, rollup};
use crate::model::names::readable_names;
use crate::model::{Figure, Kind, Measure, Method, Sample};
use pprof_frameworks::generated::unnumbered;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

#[derive(Default)]
pub(crate) struct Row {
    pub(crate) name: String,
    /// `None` where the method did not run. Its own waiting is without the waits that any code meets.
    pub(crate) sides: [Option<Figures>; 2],
    /// Indexes into each profile's methods: several for renumbered lambdas.
    pub(crate) methods: [Vec<u32>; 2],
    /// It is the work of the JVM's own threads, whose time is read from a clock.
    pub(crate) is_clocked: bool,
}

impl Row {
    pub(crate) fn pair(&self, figure: impl Fn(Figures) -> Figure) -> [u64; 2] {
        self.sides.map(|side| side.map_or(0, |it| figure(it).weight()))
    }

    /// The time of the collector and of the JIT differs by up to a third between two runs of one program, and the
    /// profiler's own is none of the program's doing.
    pub(crate) fn is_jvm_noise(&self) -> bool {
        let [before, after] = self.pair(|it| it.own);
        self.is_clocked && (before.abs_diff(after) <= before.min(after) / 2 || self.name == "[pprof-jvm]")
    }

    pub(crate) fn calls(&self) -> [u64; 2] {
        self.pair(|it| it.calls)
    }
}

pub(crate) fn rows(profiles: &[Analysis; 2]) -> Vec<Row> {
    let (renumbered, mut ran) = (renumbered_families(profiles), Vec::new());
    for (side, profile) in profiles.iter().enumerate() {
        for (index, (method, row)) in profile.methods.iter().zip(&profile.rows).enumerate() {
            if row.heat() != [0; 3]
                || row.own(Measure::Waiting).weight() + row.total(Measure::Bytes).weight() > 0
            {
                let stem = family(method).filter(|it| renumbered.contains(it)).map(|it| it[1]);
                let name = stem.map_or(Cow::from(&method.name), |it| format!("{it}*").into());
                ran.push(((&method.class, name, &method.descriptor), side, index));
            }
        }
    }
    // Rows are too wide to be moved about while they are sorted.
    ran.sort();
    let by_chance = profiles.each_ref().map(|profile| {
        let by_chance = |it: &Sample| profile.state(it).is_chance().then_some(it.frame);
        rollup(profile, Selection::Samples(&by_chance), GroupBy::Method)
    });
    let (mut methods, mut rows) = (Vec::new(), Vec::new());
    for same in ran.chunk_by(|a, b| a.0 == b.0) {
        let mut row = Row::default();
        for &(_, side, index) in same {
            let (method, its) = (&profiles[side].methods[index], &profiles[side].rows[index]);
            let (mut figures, by_chance) = (its.figures(), by_chance[side][index].own(Measure::Waiting));
            figures.own_waiting =
                Figure::exact(figures.own_waiting.weight().saturating_sub(by_chance.weight()));
            // Beside sampled times, measured ones are known no better than their own samples are.
            let is_clocked = method.kind == Kind::Jvm && its.samples() == [0; 2];
            if profiles.iter().any(|it| it.measures.is_sampled) && !is_clocked {
                for (time, samples) in [&mut figures.own, &mut figures.total].into_iter().zip(its.samples()) {
                    *time = Figure::sampled(time.weight(), samples);
                }
            }
            row.is_clocked |= is_clocked;
            row.methods[side].push(index as u32);
            row.sides[side] = Some(row.sides[side].map_or(figures, |sum| sum + figures));
        }
        let ((class, ref name, descriptor), side, index) = same[0];
        let (class, name, descriptor) = (class.clone(), name.to_string(), descriptor.clone());
        methods.push(Method {
            class,
            name,
            descriptor,
            kind: profiles[side].methods[index].kind,
            ..Method::default()
        });
        rows.push(row);
    }
    rows.iter_mut().zip(readable_names(&methods)).for_each(|(row, name)| row.name = name);
    rows
}

/// The lambdas of one method that have one descriptor.
fn family(method: &Method) -> Option<[&str; 3]> {
    Some([&method.class, unnumbered(&method.name)?, &method.descriptor])
}

/// Families that are in both profiles with different numbers. Each is compared as one row.
fn renumbered_families<'a>(profiles: &'a [Analysis; 2]) -> FxHashSet<[&'a str; 3]> {
    let mut families: FxHashMap<[&str; 3], [FxHashSet<&str>; 2]> = FxHashMap::default();
    for (side, profile) in profiles.iter().enumerate() {
        for method in &profile.methods {
            if let Some(family) = family(method) {
                families.entry(family).or_default()[side].insert(&method.name);
            }
        }
    }
    families.retain(|_, [before, after]| before != after && !before.is_empty() && !after.is_empty());
    families.into_keys().collect()
}
