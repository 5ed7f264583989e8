//! The samples as other tools' formats hold them: stacks whose times add up to the methods' own.

use crate::model::apportion::apportion;
use crate::model::{Count, Frame, Interner, Label, Measure, Node, Profile, State, What};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(crate) struct Stack<'a> {
    pub thread: Option<u32>,
    pub scope: Option<u32>,
    pub top: Frame,
    pub state: Option<&'a State>,
    pub measure: Measure,
    pub value: u64,
}

impl Stack<'_> {
    /// From the top down.
    pub fn frames(&self, profile: &Profile) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(self.top), |it| Some(profile.frame(it.parent?)))
    }
}

/// By the method on top, and without idle time. Where a method's time was measured, it is shared among its stacks by
/// their samples, and a method that no sample saw stands alone.
pub(crate) fn stacks(profile: &Profile) -> Vec<Stack<'_>> {
    let mut by_method = vec![Vec::new(); profile.methods.len()];
    for it in profile.samples.iter().filter(|it| it.measure != Measure::Idle) {
        let top = profile.frame(it.frame);
        by_method[top.method as usize].push(Stack {
            thread: Some(it.thread),
            scope: it.scope,
            top,
            state: Some(profile.state(it)),
            measure: it.measure,
            value: it.value,
        });
    }
    for &Count { label, what, measure, value } in profile.counts.iter().filter(|it| it.measure.is_time()) {
        let (Label::Run, What::Method(method)) = (label, what) else { continue };
        let stacks = &mut by_method[method as usize];
        let weights: Vec<u64> = stacks.iter().filter(|it| it.measure == measure).map(|it| it.value).collect();
        let shares = apportion(value, &weights);
        stacks
            .iter_mut()
            .filter(|it| it.measure == measure)
            .zip(&shares)
            .for_each(|(it, &share)| it.value = share);
        let (top, value) = (Frame { parent: None, method, line: 0 }, value - shares.iter().sum::<u64>());
        stacks.push(Stack { thread: None, scope: None, top, state: None, measure, value });
    }
    by_method.into_iter().flatten().filter(|it| it.value > 0).collect()
}

/// Each thread's running time. That of a method which no sample saw is shared by the threads' calls of it.
pub(super) fn thread_shares(profile: &Profile) -> Vec<u64> {
    let mut shares = vec![0; profile.threads.len()];
    let mut unsampled: FxHashMap<u32, (u64, Vec<u32>, Vec<u64>)> = FxHashMap::default();
    for stack in stacks(profile).iter().filter(|it| it.measure == Measure::Running) {
        match stack.thread {
            Some(thread) => shares[thread as usize] += stack.value,
            None => unsampled.entry(stack.top.method).or_default().0 = stack.value,
        }
    }
    for count in &profile.counts {
        if let (Label::Thread(thread), What::Method(method)) = (count.label, count.what)
            && let Some((_, threads, calls)) = unsampled.get_mut(&method)
        {
            threads.push(thread);
            calls.push(count.value);
        }
    }
    for (ns, threads, calls) in unsampled.into_values() {
        threads.into_iter().zip(apportion(ns, &calls)).for_each(|(thread, ns)| shares[thread as usize] += ns);
    }
    shares
}

/// The frames without their lines, and where each of the profile's frames is among them.
pub(crate) fn call_tree(profile: &Profile) -> (Vec<Node>, Vec<u32>) {
    let (mut nodes, mut node_of) = (Interner::default(), Vec::<u32>::with_capacity(profile.frames.len()));
    for frame in &profile.frames {
        let parent = frame.parent.map(|parent| node_of[parent as usize]);
        node_of.push(nodes.intern(Node { parent, method: frame.method }));
    }
    (nodes.into_values(), node_of)
}
