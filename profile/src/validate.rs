//! Checks a profile that was read, so that writers may index and add without checking.

use crate::{Method, Profile};

/// Sums fit a signed 64-bit integer, as pprof's and Perfetto's formats need.
const MAX_SUM: u128 = i64::MAX as u128;

pub(crate) fn check(profile: &Profile) -> Result<(), String> {
    check_indexes(profile)?;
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
    match nodes.iter().enumerate().find(|(index, it)| it.parent.is_some_and(|it| it as usize >= *index)) {
        Some((index, _)) => Err(format!("node {index} does not come after its parent")),
        None => Ok(()),
    }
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
    let Profile { methods, threads, paths, edges, gc_pauses, .. } = profile;
    fits("calls", methods.iter().map(|it| it.calls))?;
    fits("self times", methods.iter().flat_map(|it| [it.self_ns, it.self_waiting_ns]))?;
    fits("samples", methods.iter().map(|it| it.self_samples))?;
    for Method { total_ns, total_waiting_ns, .. } in methods {
        fits("total times", [*total_ns, *total_waiting_ns])?;
    }
    fits("paths' times", paths.iter().flat_map(|it| [it.running_ns, it.waiting_ns]))?;
    fits("paths' samples", paths.iter().map(|it| it.samples))?;
    fits("edges' calls", edges.iter().filter_map(|it| it.calls))?;
    fits("edges' times", edges.iter().map(|it| it.callee_ns.max(it.caller_ns)).max())?;
    fits("threads", threads.iter().map(|it| it.count))?;
    fits("threads' calls", threads.iter().flat_map(|it| &it.calls).map(|&(_, calls)| calls))?;
    let pauses = gc_pauses.iter().map(|it| (it.start_ns, it.duration_ns));
    let spans = slices(profile).map(|it| (it.start_ns, it.duration_ns)).chain(pauses);
    let last_start = spans.clone().map(|(start, _)| start).max();
    fits("timeline's times", spans.map(|(_, duration)| duration).chain(last_start))
}

fn fits(what: &str, figures: impl IntoIterator<Item = u64>) -> Result<(), String> {
    if figures.into_iter().map(u128::from).sum::<u128>() > MAX_SUM {
        return Err(format!("the {what} add up to more than 63 bits can hold"));
    }
    Ok(())
}

fn slices(profile: &Profile) -> impl Iterator<Item = &crate::Slice> + Clone {
    profile.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.slices)
}
