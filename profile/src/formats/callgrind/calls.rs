//! The times and bytes of each method's lines, and of the calls that they make.

use crate::analysis::Analysis;
use crate::analysis::stacks::stacks;
use crate::model::Measure;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// By sampled measure.
pub(super) type Cost = [u64; Measure::SAMPLED.len()];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callee {
    Method(u32),
    /// A site's target that has no row, by its readable name.
    Other(String),
}

#[derive(Default)]
pub(super) struct Call {
    /// `None` where only samples saw the call.
    pub count: Option<u64>,
    /// Of the callee's outermost calls, so that a method's callers add up to its total.
    pub cost: Cost,
}

/// Line 0 is an unknown one.
#[derive(Default)]
pub(super) struct Body {
    pub costs: BTreeMap<u32, Cost>,
    pub calls: BTreeMap<(Callee, u32), Call>,
}

/// By the methods' indexes.
pub(super) fn bodies(profile: &Analysis) -> Vec<Body> {
    let mut bodies: Vec<Body> = profile.methods.iter().map(|_| Body::default()).collect();
    add_samples(profile, &mut bodies);
    add_sites(profile, &mut bodies);
    add_edges(profile, &mut bodies);
    bodies
}

fn add_samples(profile: &Analysis, bodies: &mut [Body]) {
    let mut last_seen_in = vec![usize::MAX; bodies.len()];
    for (index, stack) in stacks(profile).iter().enumerate() {
        let add = |cost: &mut Cost| cost[stack.measure as usize] += stack.value;
        let frames: Vec<(u32, u32)> = stack.frames(profile).map(|it| (it.method, it.line)).collect();
        add(bodies[stack.top.method as usize].costs.entry(frames[0].1).or_default());
        last_seen_in[frames[frames.len() - 1].0 as usize] = index;
        for pair in frames.windows(2).rev() {
            let ((callee, _), (caller, line)) = (pair[0], pair[1]);
            let call = bodies[caller as usize].calls.entry((Callee::Method(callee), line)).or_default();
            if std::mem::replace(&mut last_seen_in[callee as usize], index) != index {
                add(&mut call.cost);
            }
        }
    }
}

fn add_sites(profile: &Analysis, bodies: &mut [Body]) {
    let mut is_proved = vec![false; bodies.len()];
    profile.edges().iter().for_each(|it| is_proved[it.callee as usize] |= it.calls.is_some());
    // A method whose callers are all known has none from a site that only names it.
    let others = (0..).zip(&profile.methods).filter(|it| !is_proved[it.0 as usize]);
    let indexes = FxHashMap::from_iter(
        others.map(|(at, it)| (format!("{}.{}{}", it.class, it.name, it.descriptor), at)),
    );
    for (method, body) in (0..).zip(bodies) {
        for (site, callee) in profile.calls_from(method) {
            let callee = callee.or_else(|| indexes.get(site.target).copied());
            let callee = callee.map_or_else(|| Callee::Other(site.readable_target()), Callee::Method);
            let line = if site.code.file.is_none() { site.code.line } else { 0 };
            *body.calls.entry((callee, line)).or_default().count.get_or_insert(0) += site.count.weight();
        }
    }
}

/// An edge's calls are not known by line. Each line that only a sample saw made one, and the rest have no line.
fn add_edges(profile: &Analysis, bodies: &mut [Body]) {
    for edge in profile.edges() {
        let (Some(caller), Some(count)) = (edge.caller, edge.counted().value()) else { continue };
        let (calls, callee) = (&mut bodies[caller as usize].calls, Callee::Method(edge.callee));
        let on_lines = calls.range((callee.clone(), 0)..=(callee.clone(), u32::MAX));
        let placed: u64 = on_lines.map(|((_, line), it)| it.count.unwrap_or(u64::from(*line > 0))).sum();
        if count > placed {
            *calls.entry((callee, 0)).or_default().count.get_or_insert(0) += count - placed;
        }
    }
}
