//! Pairs the methods of two profiles.

use crate::analysis::line_stacks::LineStacks;
use crate::model::names::readable_names;
use crate::model::{Method, Profile};
use pprof_frameworks::generated::unnumbered;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Row {
    pub(crate) name: String,
    /// `None` where the method did not run.
    pub(crate) sides: [Option<Figures>; 2],
    pub(crate) methods: [Vec<u32>; 2],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Figures {
    pub(crate) calls: u64,
    /// `calls` is exact: the method had its probes throughout.
    pub(crate) is_counted: bool,
    pub(crate) has_probes: bool,
    /// `None` unless they are exact.
    pub(crate) bytecodes: Option<u64>,
    pub(crate) self_ns: u64,
    pub(crate) total_ns: u64,
    /// Without queueing for a CPU and the JVM's pauses, which say nothing of the method.
    pub(crate) waiting_ns: u64,
    pub(crate) self_samples: u64,
    pub(crate) total_samples: u64,
}

impl Row {
    pub(crate) fn pair(&self, figure: impl Fn(Figures) -> u64) -> [u64; 2] {
        self.sides.map(|side| side.map_or(0, &figure))
    }

    pub(crate) fn calls(&self) -> [u64; 2] {
        self.pair(|it| it.calls)
    }

    fn add(&mut self, side: usize, profile: &Profile, index: u32, by_chance: u64) {
        let method = &profile.methods[index as usize];
        self.methods[side].push(index);
        let sum = self.sides[side].get_or_insert(Figures {
            is_counted: true,
            bytecodes: Some(0),
            ..Figures::default()
        });
        sum.calls += method.calls;
        sum.has_probes |= profile.has_calls_of(method);
        sum.is_counted &= profile.has_calls_of(method) && !method.calls_at_least;
        let bytecodes = method.bytecodes.filter(|_| !method.counts_at_least);
        sum.bytecodes = sum.bytecodes.zip(bytecodes).map(|(sum, more)| sum.saturating_add(more));
        sum.self_ns += method.self_ns;
        sum.self_samples += method.self_samples;
        sum.waiting_ns += method.self_waiting_ns.saturating_sub(by_chance);
        sum.total_ns = sum.total_ns.saturating_add(method.total_ns);
        sum.total_samples = sum.total_samples.saturating_add(method.total_samples);
    }
}

pub(crate) fn rows(profiles: &[Profile; 2]) -> Vec<Row> {
    let renumbered = renumbered_families(profiles);
    let ran = |it: &Method| it.calls > 0 || it.total_ns > 0 || it.self_ns > 0 || it.self_waiting_ns > 0;
    let mut rows: BTreeMap<_, (_, Row)> = BTreeMap::new();
    for (side, profile) in profiles.iter().enumerate() {
        let by_chance = waiting_by_chance(profile);
        for (index, method) in (0..).zip(&profile.methods).filter(|(_, it)| ran(it)) {
            let name = match family(method).filter(|it| renumbered.contains(it)) {
                Some([_, stem, _]) => format!("{stem}*"),
                None => method.name.clone(),
            };
            let key = (&method.class, name, &method.descriptor);
            rows.entry(key).or_insert((method.kind, Row::default())).1.add(
                side,
                profile,
                index,
                by_chance[index as usize],
            );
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

fn waiting_by_chance(profile: &Profile) -> Vec<u64> {
    let (stacks, mut waiting) = (LineStacks::of(profile), vec![0; profile.methods.len()]);
    for time in &stacks.times {
        waiting[stacks.frame(time.frame).method as usize] +=
            time.running_ns + time.waiting_ns - time.caused_ns();
    }
    waiting
}

/// The lambdas of one method that have one descriptor.
fn family(method: &Method) -> Option<[&str; 3]> {
    Some([&method.class, unnumbered(&method.name)?, &method.descriptor])
}

/// Families that are in both profiles with different numbers. Each is compared as one row.
fn renumbered_families(profiles: &[Profile; 2]) -> FxHashSet<[&str; 3]> {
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
