//! Pairs of a caller and a callee, with their calls from the counts and their times from the samples.

use super::walk::{Step, Sums, walk};
use crate::model::compact::is_default;
use crate::model::{Count, Figure, Interner, Label, Measure, Profile, What};
use serde::{Deserialize, Serialize};

/// A caller and a callee. Code without probes between two probed methods is passed over, so a callback's
/// caller is the nearest probed method below it. A frame without probes has edges of its own, without `calls`:
/// from the frame below it and to the frames above it. One that leads to a probed method has no `callee_ns`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edge {
    /// `None` is "no probed caller".
    pub caller: Option<u32>,
    pub callee: u32,
    /// Exact calls: in `graph` and `exact` mode, and in `lines` if all the callee's were proved.
    pub calls: Option<u64>,
    /// Those that were proved, where the callee has others that may be this caller's too.
    #[serde(skip_serializing_if = "is_default")]
    pub least_calls: Option<u64>,
    /// Time when this was the outermost call of the callee. A method's incoming edges add up to its total.
    #[serde(skip_serializing_if = "is_default")]
    pub callee_ns: u64,
    /// Time when the caller's innermost frame was in this call. With its self time, a method's outgoing
    /// edges add up to its total.
    #[serde(skip_serializing_if = "is_default")]
    pub caller_ns: u64,
}

/// The counted ones first.
pub fn edges(profile: &Profile) -> Vec<Edge> {
    let mut edges = Edges::default();
    let mut is_measured = false;
    for &Count { what, measure, value, .. } in profile.counts_of(Label::Run) {
        match (what, measure) {
            (What::Edge { caller, callee }, Measure::Calls) => {
                edges.between(caller, callee).calls = Some(value)
            }
            (What::Edge { caller, callee }, Measure::Running) => {
                (edges.between(caller, callee).callee_ns, is_measured) = (value, true)
            }
            (What::Outgoing { caller, callee }, Measure::Running) => {
                edges.between(caller, callee).caller_ns = value
            }
            _ => {}
        }
    }
    if !profile.measures.has_callers {
        edges.doubt_calls(profile);
    }
    if !is_measured {
        edges.add_samples(profile);
    }
    edges.list
}

impl Edge {
    pub fn counted(&self) -> Figure {
        let calls = self.calls.or(self.least_calls);
        calls.map(|it| Figure::counted(it, self.calls.is_none())).unwrap_or_default()
    }

    /// Its times, as rows of the table of counts.
    pub fn times(&self) -> impl Iterator<Item = Count> {
        let &Self { caller, callee, callee_ns, caller_ns, .. } = self;
        let both =
            [(What::Edge { caller, callee }, callee_ns), (What::Outgoing { caller, callee }, caller_ns)];
        both.into_iter().map(|(what, ns)| Count::of_run(what, Measure::Running, ns))
    }
}

#[derive(Default)]
struct Edges {
    ends: Interner<(Option<u32>, u32)>,
    list: Vec<Edge>,
}

/// A frame on the way of the walk.
struct Open {
    method: u32,
    /// The depth of the nearest probed frame, which may be this one.
    probed: Option<usize>,
    /// The depth of the next frame of the same method, towards the root.
    outer: Option<usize>,
    /// The edge by which the walk last left this frame.
    leaving_by: usize,
}

impl Edges {
    fn index(&mut self, caller: Option<u32>, callee: u32) -> usize {
        let index = self.ends.intern((caller, callee)) as usize;
        self.list.resize(self.ends.values().len(), Edge { caller, callee, ..Edge::default() });
        index
    }

    fn between(&mut self, caller: Option<u32>, callee: u32) -> &mut Edge {
        let index = self.index(caller, callee);
        &mut self.list[index]
    }

    /// Proved calls are lower bounds, unless they leave their callee no others.
    fn doubt_calls(&mut self, profile: &Profile) {
        let mut proved = vec![0; profile.methods.len()];
        self.list.iter().for_each(|it| proved[it.callee as usize] += it.calls.unwrap_or(0));
        for edge in &mut self.list {
            let calls = profile.count(Label::Run, What::Method(edge.callee), Measure::Calls);
            if calls != Some(proved[edge.callee as usize])
                || profile.methods[edge.callee as usize].calls_at_least
            {
                edge.least_calls = edge.calls.take();
            }
        }
    }

    fn add_samples(&mut self, profile: &Profile) {
        let mut sums = vec![Sums::default(); profile.frames.len()];
        let samples = profile.times();
        samples.for_each(|it| sums[it.frame as usize].add_sample(it));
        // The running time with no probed frame from this one up.
        let mut unprobed: Vec<u64> = sums.iter().map(|it| it.of(Measure::Running)).collect();
        for (index, frame) in profile.frames.iter().enumerate().rev() {
            if profile.method_at(index as u32).kind.has_probes() {
                unprobed[index] = 0;
            }
            frame.parent.inspect(|&parent| unprobed[parent as usize] += unprobed[index]);
        }
        let (mut innermost, mut stack) = (vec![None; profile.methods.len()], Vec::<Open>::new());
        walk(&profile.frames, sums, |step| {
            let Step::Enter(frame, sums) = step else {
                return stack.pop().into_iter().for_each(|it| innermost[it.method as usize] = it.outer);
            };
            let (method, ns) = (profile.frame(frame).method, sums.of(Measure::Running));
            let (has_probes, depth) = (profile.method_at(frame).kind.has_probes(), stack.len());
            let (below, probed_below) = (depth.checked_sub(1), stack.last().and_then(|it| it.probed));
            let mut call = |from: Option<usize>, ns: u64| {
                let edge = self.index(from.map(|depth| stack[depth].method), method);
                if let Some(depth) = from {
                    self.list[edge].caller_ns += ns;
                    stack[depth].leaving_by = edge;
                }
                edge
            };
            let incoming = if has_probes {
                if below != probed_below {
                    call(below, ns);
                }
                call(probed_below, ns)
            } else {
                // A probed caller has edges straight to the callbacks, so their time is not this edge's too.
                call(below, if below == probed_below { unprobed[frame as usize] } else { ns })
            };
            let outer = innermost[method as usize].replace(depth);
            match outer {
                Some(outer) => self.list[stack[outer].leaving_by].caller_ns -= ns,
                None => self.list[incoming].callee_ns += ns,
            }
            let probed = if has_probes { Some(depth) } else { probed_below };
            stack.push(Open { method, probed, outer, leaving_by: incoming });
        });
    }
}
