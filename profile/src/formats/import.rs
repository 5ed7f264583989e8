//! What the readers of other tools' text formats share.

use crate::model::{Interner, Node, PathTime, Profile, Run, Thread, Unit, VERSION};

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
pub(crate) fn new_profile(source: &str, unit: Unit) -> Profile {
    Profile {
        version: VERSION,
        run: Run { imported_from: Some(source.into()), unit, ..Run::default() },
        threads: vec![Thread { name: "all threads".into(), count: 1, ..Thread::default() }],
        ..Profile::default()
    }
}

/// Joins stacks into a call tree.
#[derive(Default)]
pub(crate) struct CallTree {
    nodes: Interner<Node>,
    weights: Vec<u64>,
}

impl CallTree {
    /// `methods` runs from the root up. A sum that overflows stays at the maximum, for validation to refuse.
    pub fn add(&mut self, methods: impl IntoIterator<Item = u32>, weight: u64) {
        let top =
            methods.into_iter().fold(None, |parent, method| Some(self.nodes.intern(Node { parent, method })));
        self.weights.resize(self.size(), 0);
        if let Some(top) = top {
            self.weights[top as usize] = self.weights[top as usize].saturating_add(weight);
        }
    }

    pub fn size(&self) -> usize {
        self.nodes.values().len()
    }

    pub fn store_in(self, profile: &mut Profile) {
        let are_samples = profile.run.unit == Unit::Samples;
        let paths =
            self.weights.into_iter().zip(0..).filter(|&(weight, _)| weight > 0).map(|(weight, node)| {
                PathTime {
                    node,
                    running_ns: weight,
                    samples: if are_samples { weight } else { 0 },
                    ..PathTime::default()
                }
            });
        profile.paths = paths.collect();
        profile.nodes = self.nodes.into_values();
    }
}
