//! Checks the indexes of a stored profile, so that its readers may index without checking.

use super::stored::Profile;
use crate::model::Method;

pub(super) fn check<M>(profile: &Profile<M>, methods: &[Method]) -> Result<(), String> {
    check_indexes(profile, methods)?;
    check_places(profile)?;
    check_entries(profile, methods)?;
    match methods.iter().position(|it| it.durations.as_ref().is_some_and(|it| !it.is_valid())) {
        Some(index) => Err(format!("the durations of method {index} have buckets that do not exist")),
        None => Ok(()),
    }
}

fn check_indexes<M>(profile: &Profile<M>, methods: &[Method]) -> Result<(), String> {
    let Profile { threads, nodes, paths, edges, .. } = profile;
    let method = ("method", methods.len());
    let node = ("node", nodes.len());
    within("a node", method, nodes.iter().map(|it| it.method))?;
    within("a path", node, paths.iter().map(|it| it.node))?;
    within("a path", ("thread", threads.len()), paths.iter().map(|it| it.thread))?;
    within("an edge", method, edges.iter().flat_map(|it| it.caller.into_iter().chain([it.callee])))?;
    within("a thread", method, threads.iter().flat_map(|it| &it.calls).map(|&(method, _)| method))?;
    let slices = profile.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.slices);
    within("the timeline", node, slices.map(|it| it.node))?;
    let in_scopes = profile.scopes.iter().flat_map(|it| it.calls.iter().chain(&it.bytecodes));
    within("a scope", method, in_scopes.map(|&(method, _)| method))?;
    let queries = profile.scopes.iter().flat_map(|it| it.queries.iter().chain(&it.pings));
    let frames = queries.flat_map(|it| &it.stacks).flat_map(|it| &it.frames);
    within("a statement", ("frame", profile.sql_frames.len()), frames.copied())?;
    match nodes.iter().enumerate().find(|(index, it)| it.parent.is_some_and(|it| it as usize >= *index)) {
        Some((index, _)) => Err(format!("node {index} does not come after its parent")),
        None => Ok(()),
    }
}

fn check_places<M>(profile: &Profile<M>) -> Result<(), String> {
    let Profile { nodes, places, place_times, .. } = profile;
    within("a place", ("node", nodes.len()), places.iter().map(|it| it.node))?;
    let (owner, times) =
        ("a place's time", || place_times.iter().chain(profile.memory().flat_map(|it| it.1)));
    within(owner, ("place", places.len()), times().map(|it| it.place))?;
    within(owner, ("thread", profile.threads.len()), times().map(|it| it.thread))?;
    within(owner, ("state", profile.states.len()), times().map(|it| it.state))?;
    within(owner, ("scope", profile.scopes.len()), times().filter_map(|it| it.scope))?;
    if place_times.iter().any(|it| profile.states[it.state as usize].allocated.is_some()) {
        return Err("a place's time has the state of an allocation".into());
    }
    for (index, place) in places.iter().enumerate() {
        let parent = place.parent.map(|it| places[..index].get(it as usize).map(|parent| parent.node));
        if parent != nodes[place.node as usize].parent.map(Some) {
            return Err(format!("place {index} does not come after a place at its node's parent"));
        }
    }
    Ok(())
}

fn check_entries<M>(profile: &Profile<M>, methods: &[Method]) -> Result<(), String> {
    let Profile { scopes, places, states, .. } = profile;
    let entries = || scopes.iter().flat_map(|it| it.slowest.iter().chain(&it.typical));
    within(
        "an entry",
        ("method", methods.len()),
        entries().flat_map(|it| it.calls.iter().flatten()).map(|it| it.0),
    )?;
    within("an entry", ("place", places.len()), entries().flat_map(|it| &it.times).map(|it| it.frame))?;
    // Without these, the profile's states are not read.
    let states = if profile.place_times.is_empty() { 0 } else { states.len() };
    within("an entry", ("state", states), entries().flat_map(|it| &it.times).map(|it| it.state))?;
    let slices = profile.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.scopes);
    within("the timeline", ("scope", scopes.len()), slices.map(|it| it.scope))?;
    match scopes.iter().position(|it| it.durations.as_ref().is_some_and(|it| !it.is_valid())) {
        Some(index) => Err(format!("the durations of scope {index} have buckets that do not exist")),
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
