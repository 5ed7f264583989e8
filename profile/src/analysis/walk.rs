//! Visits the frames that have samples, depth first, each with the sums of all the samples at or above it.

use crate::model::{Frame, Measure, Sample};

/// A value, and the samples that it rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sum {
    pub value: u64,
    pub samples: u64,
}

/// One for each sampled measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sums(pub [Sum; Measure::SAMPLED.len()]);

impl Sums {
    pub const NONE: Self = Self([Sum { value: 0, samples: 0 }; Measure::SAMPLED.len()]);

    pub fn add_sample(&mut self, sample: &Sample) {
        let sum = &mut self.0[sample.measure as usize];
        (sum.value, sum.samples) = (sum.value + sample.value, sum.samples + sample.samples);
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, more) in self.0.iter_mut().zip(other.0) {
            (sum.value, sum.samples) = (sum.value + more.value, sum.samples + more.samples);
        }
    }

    pub fn of(&self, measure: Measure) -> u64 {
        self.0[measure as usize].value
    }
}

pub(super) enum Step<'a> {
    Enter(u32, &'a Sums),
    Leave(u32),
}

/// `sums` has each frame's own samples.
pub(super) fn walk(frames: &[Frame], mut sums: Vec<Sums>, mut visit: impl FnMut(Step)) {
    let (mut first_child, mut next_sibling) = (vec![None; frames.len()], vec![None; frames.len()]);
    let mut first_root = None;
    for (index, frame) in frames.iter().enumerate().rev() {
        let own = sums[index];
        if own != Sums::NONE {
            frame.parent.inspect(|&parent| sums[parent as usize].add(&own));
            let first = frame.parent.map_or(&mut first_root, |parent| &mut first_child[parent as usize]);
            next_sibling[index] = first.replace(index as u32);
        }
    }
    let (mut next, mut stack) = (first_root, Vec::new());
    loop {
        if let Some(frame) = next {
            visit(Step::Enter(frame, &sums[frame as usize]));
            stack.push(frame);
            next = first_child[frame as usize];
        } else if let Some(frame) = stack.pop() {
            visit(Step::Leave(frame));
            next = next_sibling[frame as usize];
        } else {
            return;
        }
    }
}
