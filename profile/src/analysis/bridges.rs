//! Hides the methods that the compiler made to pass calls on. Shown, each call would have two rows of one name.

use crate::model::names::parameter_types;
use crate::model::{Count, Frame, Label, Measure, Method, Profile, What};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// A bridge's callers become its target's, and so does its own time. Its calls stay in the sums of the run, its threads and
/// its scopes, since the JVM made them.
pub(super) fn without_bridges(profile: Cow<Profile>) -> Cow<Profile> {
    let targets = targets(&profile);
    if targets.iter().all(Option::is_none) {
        return profile;
    }
    let (mut profile, target) = (profile.into_owned(), |method: u32| targets[method as usize]);
    for sample in &mut profile.samples {
        let top = profile.frames[sample.frame as usize];
        if let Some(method) = target(top.method) {
            sample.frame = profile.frames.len() as u32;
            profile.frames.push(Frame { method, line: 0, ..top });
        }
    }
    // What is not proved may have gone to an override.
    let passes_all_on = |bridge, callee| {
        let calls = |what| profile.count(Label::Run, what, Measure::Calls);
        !profile.has(Measure::Executions)
            || calls(What::Edge { caller: Some(bridge), callee }) == calls(What::Method(bridge))
    };
    let moved = |count: &Count| {
        let whats = match count.what {
            What::Edge { caller, callee } => {
                vec![What::Edge { caller, callee: target(callee).filter(|&it| passes_all_on(callee, it))? }]
            }
            What::Outgoing { caller, callee } => vec![What::Outgoing { caller, callee: target(callee)? }],
            What::Method(it) if count.measure.is_time() => {
                vec![What::Method(target(it)?), What::Total(target(it)?)]
            }
            What::Method(it) => target(it).map(|_| vec![What::All])?,
            _ => return None,
        };
        let count = *count;
        Some(whats.into_iter().map(move |what| Count { what, ..count }))
    };
    let moved: Vec<Count> = profile.counts.iter().filter_map(moved).flatten().collect();
    profile.counts.extend(moved);
    Cow::Owned(profile.with_methods(&Vec::from_iter(targets.iter().map(Option::is_none))))
}

/// For each bridge, the method of its class that it calls, if only one can be.
fn targets(profile: &Profile) -> Vec<Option<u32>> {
    // Java has no overloading by the returned type, so that much shows without the class's flags.
    let may_be_bridge = |it: &&Method| it.is_bridge || it.descriptor.ends_with(")Ljava/lang/Object;");
    let bridges = profile.methods.iter().filter(may_be_bridge);
    let mut namesakes = FxHashMap::from_iter(bridges.map(|it| ((&*it.class, &*it.name), Vec::<u32>::new())));
    for (index, method) in (0..).zip(&profile.methods).filter(|(_, it)| !it.descriptor.is_empty()) {
        namesakes.entry((&method.class, &method.name)).and_modify(|it| it.push(index));
    }
    let calls = |method: usize| profile.count(Label::Run, What::Method(method as u32), Measure::Calls);
    let sampled = profile.frames.iter().filter_map(|it| Some((profile.frame(it.parent?).method, it.method)));
    let counted = profile.counts_of(Label::Run).iter().filter_map(|it| match it.what {
        What::Edge { caller, callee } => Some((caller?, callee)),
        _ => None,
    });
    let mut seen_calling: FxHashMap<u32, FxHashSet<u32>> = FxHashMap::default();
    for (caller, callee) in sampled.chain(counted) {
        let [one, other] = [caller, callee].map(|it| &profile.methods[it as usize]);
        if one.is_bridge && one.name == other.name {
            seen_calling.entry(caller).or_default().insert(callee);
        }
    }
    let target = |(index, bridge): (usize, &Method)| {
        may_be_bridge(&bridge).then_some(())?;
        let others =
            namesakes.get(&(&*bridge.class, &*bridge.name)).filter(|it| it.len() > 1)?.iter().copied();
        let others = others.filter(|&it| {
            let (it, other) = (it as usize, &profile.methods[it as usize]);
            it != index && !other.is_bridge && (calls(it) >= calls(index) || other.calls_at_least)
        });
        let wanted = parameter_types(&bridge.descriptor);
        let only = |fits: fn(&str, &str) -> bool| {
            let mut found = others.clone().filter(|&it| {
                let types = parameter_types(&profile.methods[it as usize].descriptor);
                types.len() == wanted.len() && types.iter().zip(&wanted).all(|(one, other)| fits(one, other))
            });
            found.next().filter(|_| found.next().is_none())
        };
        // Only a primitive type is one letter long.
        let narrower =
            || bridge.is_bridge.then(|| only(|one, other| one == other || one.len().min(other.len()) > 1))?;
        // A bridge may call an override, or only make a superclass's method public.
        let is_its_only_callee =
            |target: &u32| seen_calling.get(&(index as u32)).into_iter().flatten().all(|it| it == target);
        only(|one, other| one == other).or_else(narrower).filter(is_its_only_callee)
    };
    profile.methods.iter().enumerate().map(target).collect()
}
