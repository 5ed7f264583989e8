//! Checks a profile that was read, so that writers may index and add without checking.

use crate::model::{Profile, limits};

/// Sums fit a signed 64-bit integer, as pprof's and Perfetto's formats need.
pub(crate) const MAX_SUM: u128 = i64::MAX as u128;

pub(crate) fn check(profile: &Profile) -> Result<(), String> {
    check_content(profile).map_err(|fault| format!("the profile is damaged: {fault}"))?;
    limits::METHODS.check(profile.methods.len())?;
    check_depths(profile)?;
    profile.helpers.as_deref().map_or(Ok(()), check)
}

fn check_content(profile: &Profile) -> Result<(), String> {
    check_indexes(profile)?;
    check_places(profile)?;
    check_sums(profile)?;
    match profile.methods.iter().position(|it| it.durations.as_ref().is_some_and(|it| !it.is_valid())) {
        Some(index) => Err(format!("the durations of method {index} have buckets that do not exist")),
        None => Ok(()),
    }
}

fn check_indexes(profile: &Profile) -> Result<(), String> {
    let Profile { methods, threads, nodes, paths, edges, .. } = profile;
    let method = ("method", methods.len());
    let node = ("node", nodes.len());
    within("a node", method, nodes.iter().map(|it| it.method))?;
    within("a path", node, paths.iter().map(|it| it.node))?;
    within("a path", ("thread", threads.len()), paths.iter().map(|it| it.thread))?;
    within("an edge", method, edges.iter().flat_map(|it| it.caller.into_iter().chain([it.callee])))?;
    within("a thread", method, threads.iter().flat_map(|it| &it.calls).map(|&(method, _)| method))?;
    within("the timeline", node, slices(profile).map(|it| it.node))?;
    let in_scopes = profile.scopes.iter().flat_map(|it| it.calls.iter().chain(&it.bytecodes));
    within("a scope", method, in_scopes.map(|&(method, _)| method))?;
    match nodes.iter().enumerate().find(|(index, it)| it.parent.is_some_and(|it| it as usize >= *index)) {
        Some((index, _)) => Err(format!("node {index} does not come after its parent")),
        None => Ok(()),
    }
}

fn check_places(profile: &Profile) -> Result<(), String> {
    let Profile { nodes, places, place_times, .. } = profile;
    within("a place", ("node", nodes.len()), places.iter().map(|it| it.node))?;
    let (owner, times) = ("a place's time", || place_times.iter());
    within(owner, ("place", places.len()), times().map(|it| it.place))?;
    within(owner, ("thread", profile.threads.len()), times().map(|it| it.thread))?;
    within(owner, ("state", profile.states.len()), times().map(|it| it.state))?;
    within(owner, ("scope", profile.scopes.len()), times().filter_map(|it| it.scope))?;
    for (index, place) in places.iter().enumerate() {
        let parent = place.parent.map(|it| places[..index].get(it as usize).map(|parent| parent.node));
        if parent != nodes[place.node as usize].parent.map(Some) {
            return Err(format!("place {index} does not come after a place at its node's parent"));
        }
    }
    Ok(())
}

fn check_depths(profile: &Profile) -> Result<(), String> {
    let mut depths: Vec<u32> = Vec::with_capacity(profile.nodes.len());
    for node in &profile.nodes {
        depths.push(node.parent.map_or(1, |parent| depths[parent as usize] + 1));
    }
    limits::DEPTH.check(depths.iter().max().map_or(0, |&depth| depth as usize))?;
    let at_places = profile.place_times.iter().map(|it| profile.places[it.place as usize].node);
    let tops = profile.paths.iter().map(|it| it.node).chain(at_places);
    limits::FRAMES.check(tops.map(|node| depths[node as usize] as usize).fold(0, usize::saturating_add))
}

fn within(
    owner: &str,
    (list, len): (&str, usize),
    mut indexes: impl Iterator<Item = u32>,
) -> Result<(), String> {
    match indexes.find(|&index| index as usize >= len) {
        Some(index) => Err(format!("{owner} refers to {list} {index}, which does not exist")),
        None => Ok(()),
    }
}

pub(crate) fn check_sums(profile: &Profile) -> Result<(), String> {
    match largest_sum(profile) {
        (what, sum) if sum > MAX_SUM => Err(format!("the {what} add up to more than 63 bits can hold")),
        _ => Ok(()),
    }
}

/// The largest figure that a writer might add up, and what it is a sum of.
pub(crate) fn largest_sum(profile: &Profile) -> (&'static str, u128) {
    let Profile { methods, threads, paths, edges, gc_pauses, place_times, scopes, jvms, .. } = profile;
    let lines = || methods.iter().flat_map(|it| &it.lines);
    let in_scopes = scopes.iter().flat_map(|it| it.calls.iter().chain(&it.bytecodes));
    let pauses = gc_pauses.iter().map(|it| (it.start_ns, it.duration_ns));
    let spans = slices(profile).map(|it| (it.start_ns, it.duration_ns)).chain(pauses);
    let last_start = spans.clone().map(|(start, _)| start).max();
    let sums = [
        ("calls", sum(methods.iter().map(|it| it.calls))),
        ("self times", sum(methods.iter().flat_map(|it| [it.self_ns, it.self_waiting_ns]))),
        ("samples", sum(methods.iter().map(|it| it.self_samples))),
        ("total times", methods.iter().map(|it| sum([it.total_ns, it.total_waiting_ns])).max().unwrap_or(0)),
        ("paths' times", sum(paths.iter().flat_map(|it| [it.running_ns, it.waiting_ns]))),
        ("paths' samples", sum(paths.iter().map(|it| it.samples))),
        ("edges' calls", sum(edges.iter().filter_map(|it| it.calls))),
        ("edges' times", sum(edges.iter().map(|it| it.callee_ns.max(it.caller_ns)).max())),
        ("threads", sum(threads.iter().map(|it| it.count.max(1)))),
        ("threads' calls", sum(threads.iter().flat_map(|it| &it.calls).map(|&(_, calls)| calls))),
        ("timeline's times", sum(spans.map(|(_, duration)| duration).chain(last_start))),
        ("bytecodes", sum(methods.iter().filter_map(|it| it.bytecodes))),
        ("lines' counts", sum(lines().filter_map(|it| it.count))),
        ("lines' times", sum(lines().flat_map(|it| [it.self_ns, it.self_waiting_ns]))),
        ("lines' samples", sum(lines().map(|it| it.self_samples))),
        ("sites' counts", sum(methods.iter().flat_map(|it| &it.sites).map(|it| it.count))),
        ("loops' iterations", sum(methods.iter().flat_map(|it| &it.loops).map(|it| it.iterations))),
        ("places' times", sum(place_times.iter().map(|it| it.ns))),
        ("places' samples", sum(place_times.iter().map(|it| it.samples))),
        ("scopes' counts", sum(in_scopes.map(|it| it.1).chain(scopes.iter().map(|it| it.entries)))),
        ("scopes' times", sum(scopes.iter().flat_map(|it| [it.running_ns, it.waiting_ns]))),
        ("JVMs' figures", sum(jvms.iter().flat_map(|it| [it.calls, it.running_ns]))),
    ];
    sums.into_iter().max_by_key(|&(_, sum)| sum).unwrap_or_default()
}

fn sum(figures: impl IntoIterator<Item = u64>) -> u128 {
    figures.into_iter().map(u128::from).sum()
}

fn slices(profile: &Profile) -> impl Iterator<Item = &crate::model::Slice> + Clone {
    profile.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.slices)
}
