//! What the gate found.

use super::cause::Cause;
use super::rule::{Breach, Rule};
use crate::analysis::baseline::Counts;
use crate::model::Measure;
use crate::model::units::plural;

/// Of more failures, the rest are only named.
pub(crate) const EXPLAINED: usize = 20;

pub struct Judgement {
    pub(crate) rules: Vec<(Measure, Rule)>,
    pub(crate) is_scoped: bool,
    pub(crate) judged: usize,
    pub(crate) remarks: Vec<String>,
    /// How many scopes took over one-time work.
    pub(crate) moved: usize,
    pub(crate) failures: Vec<Failure>,
}

pub(crate) struct Failure {
    pub scope: String,
    pub entries: [u64; 2],
    pub tables: Vec<(Measure, Vec<Breach>)>,
    pub cause: Option<Cause>,
}

impl Judgement {
    pub(crate) fn new(rules: Vec<(Measure, Rule)>, [before, after]: &[Counts; 2], judged: usize) -> Self {
        let mut remarks = Vec::new();
        for (side, place) in [(after, "new"), (before, "only in the baseline")] {
            let count = (side.parts.len() - judged) as u64;
            remarks.extend((count > 0).then(|| format!("Not judged: {} {place}.", scopes_are(count))));
        }
        let lacks_bytecodes =
            after.parts.values().flat_map(|it| it.methods.values()).any(|it| it.bytecodes.is_none());
        if lacks_bytecodes && rules.iter().any(|it| it.0 == Measure::Bytecodes) {
            remarks
                .push("Some methods have no exact count of bytecodes, and are judged by calls alone.".into());
        }
        Self { rules, is_scoped: after.is_scoped, judged, remarks, moved: 0, failures: Vec::new() }
    }

    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }
}

fn scopes_are(count: u64) -> String {
    format!("{} that {}", plural(count, "scope"), if count == 1 { "is" } else { "are" })
}
