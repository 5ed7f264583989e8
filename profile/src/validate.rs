//! Checks a profile that was read, so that writers may index and add without checking.

use crate::Profile;

/// Sums fit a signed 64-bit integer, as pprof's and Perfetto's formats need.
pub(crate) const MAX_SUM: u128 = i64::MAX as u128;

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
    match largest_sum(profile) {
        (what, sum) if sum > MAX_SUM => Err(format!("the {what} add up to more than 63 bits can hold")),
        _ => Ok(()),
    }
}

/// The largest figure that a writer might add up, and what it is a sum of.
pub(crate) fn largest_sum(profile: &Profile) -> (&'static str, u128) {
    let Profile { methods, threads, paths, edges, gc_pauses, .. } = profile;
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
    ];
    sums.into_iter().max_by_key(|&(_, sum)| sum).unwrap_or_default()
}

fn sum(figures: impl IntoIterator<Item = u64>) -> u128 {
    figures.into_iter().map(u128::from).sum()
}

fn slices(profile: &Profile) -> impl Iterator<Item = &crate::Slice> + Clone {
    profile.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.slices)
}
