//! Pairs the methods of two profiles.

use crate::analysis::{Analysis, Figures, GroupBy, Selection, rollup};
use crate::model::names::readable_names;
use crate::model::{Figure, Kind, Measure, Method, Sample};
use pprof_frameworks::generated::unnumbered;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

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
    let renumbered = renumbered_families(profiles);
    let mut rows: BTreeMap<_, (_, Row)> = BTreeMap::new();
    for (side, profile) in profiles.iter().enumerate() {
        let by_chance = |it: &Sample| profile.state(it).is_chance().then_some(it.frame);
        let by_chance = rollup(profile, Selection::Samples(&by_chance), GroupBy::Method);
        for (index, method) in profile.methods.iter().enumerate() {
            let mut figures = profile.rows[index].figures();
            if profile.rows[index].heat() == [0; 3]
                && figures.own_waiting.weight() + figures.total_bytes.weight() == 0
            {
                continue;
            }
            let caused =
                figures.own_waiting.weight().saturating_sub(by_chance[index].own(Measure::Waiting).weight());
            figures.own_waiting = Figure::exact(caused);
            // Beside sampled times, measured ones are known no better than their own samples are.
            let is_clocked = method.kind == Kind::Jvm && profile.rows[index].samples() == [0; 2];
            if profiles.iter().any(|it| it.measures.is_sampled) && !is_clocked {
                for (time, samples) in
                    [&mut figures.own, &mut figures.total].into_iter().zip(profile.rows[index].samples())
                {
                    *time = Figure::sampled(time.weight(), samples);
                }
            }
            let name = match family(method).filter(|it| renumbered.contains(it)) {
                Some([_, stem, _]) => format!("{stem}*"),
                None => method.name.clone(),
            };
            let (_, row) = rows
                .entry((&method.class, name, &method.descriptor))
                .or_insert((method.kind, Row::default()));
            row.is_clocked |= is_clocked;
            row.methods[side].push(index as u32);
            row.sides[side] = Some(row.sides[side].map_or(figures, |sum| sum + figures));
        }
    }
    let (methods, rows): (Vec<Method>, Vec<Row>) = rows
        .into_iter()
        .map(|((class, name, descriptor), (kind, row))| {
            (
                Method {
                    class: class.into(),
                    name,
                    descriptor: descriptor.into(),
                    kind,
                    ..Method::default()
                },
                row,
            )
        })
        .unzip();
    readable_names(&methods).into_iter().zip(rows).map(|(name, row)| Row { name, ..row }).collect()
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
