//! What changed from one profile to another.

mod gate;
mod html;
mod sections;
mod text;

pub use gate::{CallLimit, Verdict};

use crate::generated::unnumbered;
use crate::merge::with_stable_names;
use crate::{Kind, MergeError, Method, Profile, readable_names};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub struct Diff {
    /// Before and after, as in every pair here.
    labels: [String; 2],
    profiles: [Profile; 2],
    rows: Vec<Row>,
}

struct Row {
    name: String,
    /// `None` where the method did not run.
    sides: [Option<Figures>; 2],
}

#[derive(Clone, Copy, Default)]
struct Figures {
    calls: u64,
    /// `calls` is exact: the method had its probes throughout.
    is_counted: bool,
    has_probes: bool,
    self_ns: u64,
    self_samples: u64,
}

impl Row {
    fn pair(&self, figure: impl Fn(Figures) -> u64) -> [u64; 2] {
        self.sides.map(|side| side.map_or(0, &figure))
    }

    fn calls(&self) -> [u64; 2] {
        self.pair(|it| it.calls)
    }

    fn self_ns(&self) -> [u64; 2] {
        self.pair(|it| it.self_ns)
    }

    fn is_counted_in_both(&self) -> bool {
        self.sides.iter().all(|side| side.is_some_and(|it| it.is_counted))
    }
}

impl Diff {
    /// Each profile comes with what to call it.
    pub fn new(before: (&str, &Profile), after: (&str, &Profile)) -> Result<Self, MergeError> {
        let profiles = [with_stable_names(before.1)?, with_stable_names(after.1)?];
        Ok(Self { labels: [before.0.into(), after.0.into()], rows: rows(&profiles), profiles })
    }

    fn compares_calls(&self) -> bool {
        self.profiles.iter().all(|it| !it.run.no_call_counts)
    }

    fn compares_times(&self) -> bool {
        let [before, after] = &self.profiles;
        before.has_times() && after.has_times() && before.run.unit == after.run.unit
    }

    /// What makes the two less than comparable.
    fn notes(&self) -> Vec<String> {
        let [before, after] = self.profiles.each_ref().map(|it| &it.run);
        let [filters_before, filters_after] = [before, after].map(crate::text::filters);
        let mut notes = Vec::new();
        if filters_before != filters_after {
            notes.push(format!(
                "The filters differ ({filters_before}; {filters_after}), which by itself makes methods appear or vanish."
            ));
        }
        if self.profiles.iter().all(Profile::has_times) && before.unit != after.unit {
            notes.push("The times are in different units, and are not compared.".into());
        }
        if self.compares_times() && before.mode != after.mode {
            let (before, after) = (before.mode.name(), after.mode.name());
            notes.push(format!("The modes differ ({before}; {after}), which by itself changes the times."));
        }
        for (label, profile) in self.labels.iter().zip(&self.profiles) {
            let lacks = [
                (profile.methods.is_empty(), "is empty"),
                (
                    profile.run.no_call_counts && !self.profiles.iter().all(|it| it.run.no_call_counts),
                    "has no call counts",
                ),
                (!profile.has_times() && self.profiles.iter().any(Profile::has_times), "has no times"),
                (
                    profile.methods.iter().any(|it| it.calls_at_least),
                    "has \"at least\" counts, which are not compared",
                ),
            ];
            notes.extend(lacks.iter().filter(|it| it.0).map(|(_, lack)| format!("{label} {lack}.")));
        }
        notes
    }
}

fn rows(profiles: &[Profile; 2]) -> Vec<Row> {
    let renumbered = renumbered_families(profiles);
    let mut rows: BTreeMap<_, (Kind, [Option<Figures>; 2])> = BTreeMap::new();
    for (side, profile) in profiles.iter().enumerate() {
        for method in profile.methods.iter().filter(|it| it.calls > 0 || it.total_ns > 0 || it.self_ns > 0) {
            let name = match family(method).filter(|it| renumbered.contains(it)) {
                Some([_, stem, _]) => format!("{stem}*"),
                None => method.name.clone(),
            };
            let row =
                rows.entry((&method.class, name, &method.descriptor)).or_insert((method.kind, [None; 2]));
            let sum = row.1[side].get_or_insert(Figures { is_counted: true, ..Figures::default() });
            sum.calls += method.calls;
            sum.has_probes |= profile.has_calls_of(method);
            sum.is_counted &= profile.has_calls_of(method) && !method.calls_at_least;
            sum.self_ns += method.self_ns;
            sum.self_samples += method.self_samples;
        }
    }
    let (methods, sides): (Vec<Method>, Vec<_>) = rows
        .into_iter()
        .map(|((class, name, descriptor), (kind, sides))| {
            (
                Method {
                    class: class.into(),
                    name,
                    descriptor: descriptor.into(),
                    kind,
                    ..Method::default()
                },
                sides,
            )
        })
        .unzip();
    readable_names(&methods).into_iter().zip(sides).map(|(name, sides)| Row { name, sides }).collect()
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
