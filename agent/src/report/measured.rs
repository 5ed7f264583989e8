//! Exact mode: puts the measured times in place of the sampled ones.
//!
//! The clock measures wall time and knows only probed methods. The samples say how much of it was spent waiting,
//! or in code shown as a row of its own, and that is taken off.

use crate::probe::exact::timing::Timing;
use crate::record::Recording;
use crate::threads::UNMOUNTED_ROW;
use pprof_profile::{Count, Edge, GroupBy, Measure, Profile, Sample, Selection, What, edges, rollup};
use rustc_hash::FxHashMap;

/// A method's running time.
struct Times {
    own: u64,
    total: u64,
}

/// `indexes` gives the profile's index for each method id.
pub fn replace_sampled_times(
    profile: &mut Profile,
    recording: &Recording,
    indexes: &FxHashMap<u32, u32>,
    timing: &Timing,
) {
    let Some(clock) = timing.clock() else { return };
    profile.run.clock = Some(clock.name().into());
    profile.run.probe_cost_ns = Some(timing.cost_ns());
    // The clock stands still for a virtual thread that is off its carrier, so that waiting is not taken off.
    let row = profile.threads.iter().position(|thread| thread.name == UNMOUNTED_ROW);
    let unmounted: Vec<_> = profile.samples.extract_if(.., |it| Some(it.thread as usize) == row).collect();
    replace(profile, recording, indexes, |ticks| clock.to_ns(ticks));
    profile.samples.extend(unmounted);
    profile.join_rows();
}

fn replace(
    profile: &mut Profile,
    recording: &Recording,
    indexes: &FxHashMap<u32, u32>,
    to_ns: impl Fn(u64) -> u64,
) {
    let probed = profile.nearest(|frame| profile.method_at(frame).kind.has_probes());
    let elsewhere = time_spent_elsewhere(profile, &probed);
    let rows = rollup(profile, Selection::All, GroupBy::Method);
    let times = rows.iter().map(|it| Times {
        own: it.own(Measure::Running).weight(),
        total: it.total(Measure::Running).weight(),
    });
    let (mut methods, mut edges): (Vec<Times>, _) = (times.collect(), edges(profile));
    // A late sample can stand for more time than its method took. Its callers then lose no more than it does.
    let mut share_taken_off = vec![1.0; profile.methods.len()];
    let mut timed = vec![false; profile.methods.len()];
    for (id, times) in &recording.timings {
        let Some(index) = indexes.get(id).map(|&index| index as usize) else { continue };
        let method = &mut profile.methods[index];
        let own_ns = to_ns(times.own);
        methods[index].own = own_ns.saturating_sub(elsewhere[index]);
        if own_ns < elsewhere[index] {
            share_taken_off[index] = own_ns as f64 / elsewhere[index] as f64;
        }
        method.durations = Some(times.durations.clone())
            .filter(|durations| !durations.counts.is_empty() && !times.was_resumed);
        timed[index] = true;
    }

    let waiting = waiting_on_edges(profile, &probed, &share_taken_off);
    let index = |id| indexes.get(&id).copied();
    let measured: FxHashMap<_, _> = recording
        .edges
        .iter()
        .map(|(key, times)| ((index(key.caller()), index(key.callee())), times))
        .collect();
    for edge in &mut edges {
        let (waiting_callee, waiting_caller) =
            waiting.get(&(edge.caller, edge.callee)).copied().unwrap_or_default();
        if let Some(times) = measured.get(&(edge.caller, Some(edge.callee))) {
            edge.callee_ns = to_ns(times.callee).saturating_sub(waiting_callee);
            edge.caller_ns = to_ns(times.caller).saturating_sub(waiting_caller);
        }
    }
    make_parts_add_up(profile, &mut methods, &mut edges, &timed);
    scale_samples(profile, &methods, &timed);
    for (method, times) in (0..).zip(methods) {
        let both = [(What::Method(method), times.own), (What::Total(method), times.total)];
        profile.counts.extend(both.map(|(what, ns)| Count::of_run(what, Measure::Running, ns)));
    }
    profile.counts.extend(edges.iter().flat_map(Edge::times));
}

/// The samples include the probes' own time. Shrunk to each method's measured time, they give its lines theirs.
fn scale_samples(profile: &mut Profile, methods: &[Times], timed: &[bool]) {
    let Profile { frames, samples, .. } = profile;
    let leaf = |sample: &Sample| frames[sample.frame as usize].method as usize;
    let is_measured = |sample: &&mut Sample| timed[leaf(sample)] && sample.measure == Measure::Running;
    let mut sampled_ns = vec![0; methods.len()];
    samples.iter_mut().filter(is_measured).for_each(|it| sampled_ns[leaf(it)] += u128::from(it.value));
    for sample in samples.iter_mut().filter(is_measured) {
        let scaled = u128::from(sample.value) * u128::from(methods[leaf(sample)].own);
        sample.value = scaled.checked_div(sampled_ns[leaf(sample)]).unwrap_or(0) as u64;
    }
}

/// For each method, the sampled time with it as the last probed frame that was not its own running time. `probed` has
/// that frame for each frame.
fn time_spent_elsewhere(profile: &Profile, probed: &[Option<u32>]) -> Vec<u64> {
    let mut elsewhere = vec![0; profile.methods.len()];
    for sample in &profile.samples {
        if let Some(frame) = probed[sample.frame as usize] {
            let running = if frame == sample.frame { 0 } else { sample.of(Measure::Running) };
            elsewhere[profile.frame(frame).method as usize] += sample.of(Measure::Waiting) + running;
        }
    }
    elsewhere
}

/// The waiting time on each edge, by the rules for `callee_ns` and `caller_ns`. A method's own counts by its share.
fn waiting_on_edges(
    profile: &Profile,
    probed: &[Option<u32>],
    shares: &[f64],
) -> FxHashMap<(Option<u32>, u32), (u64, u64)> {
    let as_running = |it: &Sample| {
        let share =
            probed[it.frame as usize].map_or(1.0, |frame| shares[profile.frame(frame).method as usize]);
        Sample { measure: Measure::Running, value: (it.of(Measure::Waiting) as f64 * share) as u64, ..*it }
    };
    let (methods, frames) = (profile.methods.clone(), profile.frames.clone());
    let swapped = Profile {
        methods,
        frames,
        samples: profile.samples.iter().map(as_running).collect(),
        ..Profile::default()
    };
    edges(&swapped)
        .iter()
        .map(|edge| ((edge.caller, edge.callee), (edge.callee_ns, edge.caller_ns)))
        .collect()
}

/// Makes a timed method's total the sum of its parts, and shares that among its callers. Without waiting, this
/// changes only roundings.
fn make_parts_add_up(profile: &Profile, methods: &mut [Times], edges: &mut [Edge], timed: &[bool]) {
    let from_probed =
        |caller: Option<u32>| caller.is_none_or(|caller| profile.methods[caller as usize].kind.has_probes());
    let incoming: Vec<bool> =
        edges.iter().map(|edge| timed[edge.callee as usize] && from_probed(edge.caller)).collect();
    let mut totals: Vec<u64> = methods.iter().map(|method| method.own).collect();
    let mut unshared = vec![0; methods.len()];
    for (edge, &counts) in edges.iter().zip(&incoming) {
        edge.caller.inspect(|&caller| totals[caller as usize] += edge.caller_ns);
        unshared[edge.callee as usize] += if counts { edge.callee_ns } else { 0 };
    }
    for (index, method) in methods.iter_mut().enumerate().filter(|&(index, _)| timed[index]) {
        method.total = totals[index];
    }
    for (edge, _) in edges.iter_mut().zip(incoming).filter(|&(_, counts)| counts) {
        let (left, weight) = (&mut totals[edge.callee as usize], &mut unshared[edge.callee as usize]);
        let share = (u128::from(*left) * u128::from(edge.callee_ns)).checked_div(u128::from(*weight));
        *weight -= edge.callee_ns;
        edge.callee_ns = share.map_or(*left, |share| share as u64);
        *left -= edge.callee_ns;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probe::edges::EdgeKey;
    use crate::probe::exact::stopwatch::{EdgeTimes, MethodTimes};
    use pprof_profile::{Analysis, Frame, Kind, Measures, Method, Mode};

    #[test]
    fn a_late_sample_takes_no_more_from_a_caller_than_its_method_took() {
        // Method 2 (10 ns) calls 3 (100 ns), which calls 4 (1,000 ns). A sample finds 3 waiting, and stands for 800.
        let mut recording = Recording::default();
        for (caller, id, own, total) in [(0, 2, 10, 1110), (2, 3, 100, 1100), (3, 4, 1000, 1000)] {
            recording.timings.insert(id, MethodTimes { own, ..MethodTimes::default() });
            let times = EdgeTimes { calls: 1, callee: total, caller: if caller == 0 { 0 } else { total } };
            recording.edges.insert(EdgeKey::new(caller, id), times);
        }
        let sample = |frame, measure, value| Sample {
            thread: 0,
            frame,
            state: 0,
            scope: None,
            measure,
            value,
            samples: 1,
        };
        let mut profile = Profile {
            methods: vec![Method { kind: Kind::Probed, ..Method::default() }; 3],
            measures: Measures::of(Mode::Exact),
            frames: (0..3u32)
                .map(|method| Frame { parent: method.checked_sub(1), method, line: 0 })
                .collect(),
            samples: vec![sample(1, Measure::Waiting, 800), sample(2, Measure::Running, 310)],
            ..Profile::default()
        };
        replace(&mut profile, &recording, &(2..5).zip(0..).collect(), |ticks| ticks);
        let times: Vec<_> =
            Analysis::of(&profile).rows.iter().map(|it| (it.heat()[0], it.heat()[1])).collect();
        assert_eq!(times, [(10, 1010), (0, 1000), (1000, 1000)]);
    }
}
