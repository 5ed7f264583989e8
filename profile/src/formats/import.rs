//! What the readers of other tools' text formats share.

use crate::model::{Frame, Interner, Measure, Measures, Profile, Run, Sample, State, Thread, Unit};

/// The lines that are not blank, trimmed, with their numbers. Files joined by `cat` may have a byte-order
/// mark on any line.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
    let trimmed = lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

/// The cause of an error in one line, with enough of the line to recognise it.
pub(crate) fn fault_in_line(number: usize, line: &str, fault: &str) -> String {
    let tail = line.char_indices().rev().nth(59).map_or(0, |(start, _)| start);
    format!("line {number} (\"{}{}\") {fault}", if tail > 0 { "…" } else { "" }, &line[tail..])
}

/// An empty profile with one thread, since these formats know of none.
pub(crate) fn new_profile(source: &str, measures: Measures) -> Profile {
    Profile {
        measures,
        states: vec![State::default()],
        run: Run { imported_from: Some(source.into()), ..Run::default() },
        threads: vec![Thread { name: "all threads".into(), count: 1 }],
        ..Profile::default()
    }
}

/// Joins stacks into a call tree.
#[derive(Default)]
pub(crate) struct CallTree {
    nodes: Interner<Frame>,
    weights: Vec<u64>,
}

impl CallTree {
    /// `methods` runs from the root up. A sum that overflows stays at the maximum, for validation to refuse.
    pub fn add(&mut self, methods: impl IntoIterator<Item = u32>, weight: u64) {
        let top = methods
            .into_iter()
            .fold(None, |parent, method| Some(self.nodes.intern(Frame { parent, method, line: 0 })));
        self.weights.resize(self.size(), 0);
        if let Some(top) = top {
            self.weights[top as usize] = self.weights[top as usize].saturating_add(weight);
        }
    }

    pub fn size(&self) -> usize {
        self.nodes.values().len()
    }

    pub fn store_in(self, profile: &mut Profile) {
        let are_samples = profile.measures.unit == Unit::Samples;
        let samples =
            self.weights.into_iter().zip(0..).filter(|&(weight, _)| weight > 0).map(|(value, frame)| {
                let samples = if are_samples { value } else { 0 };
                Sample { thread: 0, frame, state: 0, scope: None, measure: Measure::Running, value, samples }
            });
        profile.samples = samples.collect();
        profile.frames = self.nodes.into_values();
    }
}
