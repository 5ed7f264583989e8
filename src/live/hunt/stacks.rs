//! Step 2: where is that thread when it runs?

use crate::live::agent::Agent;
use crate::live::terminal::{Interrupt, method_name, percent};
use anstream::println;
use anyhow::Result;
use pprof_options::inspect::{Described, Inspection, Refusal, Samples, ThreadId};
use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

/// The agent serves nothing else during one request.
const BATCH_MS: u64 = 250;
const ENOUGH_SAMPLES: u64 = 200;
/// A thread that seldom runs is sampled for up to this many windows.
const MOST_WINDOWS: u32 = 3;
const SHOWN_STACKS: usize = 3;
/// A stack of more frames is shown without its middle.
const SHOWN_FRAMES: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub described: Described,
    pub line: Option<u32>,
}

impl Place {
    fn is_programs(&self) -> bool {
        !matches!(self.described.refusal, Some(Refusal::Jdk | Refusal::Hidden))
    }

    pub fn name(&self) -> String {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        format!("{}{line}", method_name(&self.described.method))
    }
}

/// The samples that pass through the same methods of the program, whatever their lines and depth of recursion.
#[derive(Debug)]
pub(super) struct Stack {
    pub samples: u64,
    /// Those of its most frequent sample, outermost first.
    pub frames: Vec<Place>,
}

impl Stack {
    /// The program's own methods, each once, outermost first.
    pub fn own_frames(&self) -> Vec<&Place> {
        own_frames(&self.frames)
    }
}

fn own_frames(frames: &[Place]) -> Vec<&Place> {
    let mut seen = HashSet::new();
    frames.iter().filter(|place| place.is_programs() && seen.insert(&place.described)).collect()
}

/// The most frequent first.
pub(super) fn sample(
    agent: &Agent,
    thread: ThreadId,
    window: Duration,
    interrupt: &Interrupt,
) -> Result<Vec<Stack>> {
    let mut counts: BTreeMap<Vec<Place>, u64> = BTreeMap::new();
    let start = Instant::now();
    let is_done = |counts: &BTreeMap<_, u64>| {
        start.elapsed()
            >= window * if counts.values().sum::<u64>() < ENOUGH_SAMPLES { MOST_WINDOWS } else { 1 }
    };
    while !is_done(&counts) {
        interrupt.check()?;
        let Some::<Samples>(batch) = agent.inspect(Inspection::Sample { thread, millis: BATCH_MS })? else {
            break;
        };
        for (frames, samples) in &batch.stacks {
            let places = frames.iter().filter_map(|frame| {
                Some(Place { described: batch.methods.get(frame.method)?.clone(), line: frame.line })
            });
            *counts.entry(places.collect()).or_default() += samples;
        }
    }
    Ok(group(counts))
}

fn group(counts: BTreeMap<Vec<Place>, u64>) -> Vec<Stack> {
    let mut variants: Vec<_> = counts.into_iter().collect();
    variants.sort_by_key(|(_, samples)| std::cmp::Reverse(*samples));
    let mut groups: BTreeMap<Vec<Described>, Stack> = BTreeMap::new();
    for (frames, samples) in variants {
        let own = own_frames(&frames);
        let telling = if own.is_empty() { frames.iter().collect() } else { own };
        let key = telling.into_iter().map(|place| place.described.clone()).collect();
        groups.entry(key).or_insert(Stack { samples: 0, frames }).samples += samples;
    }
    let mut stacks: Vec<_> = groups.into_values().collect();
    stacks.sort_by_key(|stack| std::cmp::Reverse(stack.samples));
    stacks
}

fn total(stacks: &[Stack]) -> u64 {
    stacks.iter().map(|stack| stack.samples).sum()
}

pub(super) fn share(stacks: &[Stack], index: usize) -> f64 {
    stacks[index].samples as f64 / total(stacks) as f64
}

pub(super) fn show(stacks: &[Stack], chosen: usize) {
    for (index, stack) in
        stacks.iter().enumerate().filter(|(index, _)| *index < SHOWN_STACKS || *index == chosen)
    {
        let (number, share) = (index + 1, percent(share(stacks, index)));
        println!("  Stack {number}: {share}, {} of {} samples", stack.samples, total(stacks));
        let same = |(a, b): &(&Place, &Place)| a == b;
        let shared =
            if index == 0 { 0 } else { stack.frames.iter().zip(&stacks[0].frames).take_while(same).count() };
        let shared = if shared < 3 { 0 } else { shared - 1 };
        show_frames(&stack.frames[shared..]);
        if shared > 0 {
            println!("      … and {shared} frames as in stack 1");
        }
    }
    if let Some(rest) = stacks.get(SHOWN_STACKS..).filter(|rest| !rest.is_empty()) {
        println!("  {} rarer stacks: {}", rest.len(), percent(total(rest) as f64 / total(stacks) as f64));
    }
}

fn show_frames(frames: &[Place]) {
    const OUTER: usize = 4;
    let visible: Vec<_> =
        frames.iter().rev().filter(|p| p.described.refusal != Some(Refusal::Hidden)).collect();
    let left_out =
        if visible.len() > SHOWN_FRAMES + 1 { SHOWN_FRAMES - OUTER..visible.len() - OUTER } else { 0..0 };
    for (depth, place) in visible.iter().enumerate() {
        if !left_out.contains(&depth) {
            println!("      {}", place.name());
        } else if depth == left_out.start {
            println!("      … {} frames", left_out.len());
        }
    }
}

/// The innermost of the program's methods on a stack, and the share of all samples that have it on theirs.
pub(super) fn suspect(stacks: &[Stack], chosen: usize) -> Option<(&Place, f64)> {
    let frames = &stacks[chosen].frames;
    let place = frames.iter().rev().find(|place| place.is_programs()).or(frames.last())?;
    let holding =
        stacks.iter().filter(|stack| stack.frames.iter().any(|other| other.described == place.described));
    Some((place, holding.map(|stack| stack.samples).sum::<u64>() as f64 / total(stacks) as f64))
}
