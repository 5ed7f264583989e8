//! The few things in a profile that call for a change, each as one sentence.

mod allocation;
mod exceptions;
mod finding;
mod hot_lines;
mod jvm;
mod locks;
mod repeated_io;
mod wording;

pub use finding::{Finding, FindingKind};
pub(crate) use wording::callee_name;

use crate::analysis::own::MyCode;
use crate::model::Unit;
use std::cmp::Reverse;

const MOST: usize = 5;

/// At most five, the dearest first. A healthy program has none, and so has a profile without times.
pub fn findings(mine: &MyCode) -> Vec<Finding> {
    if mine.profile.measures.unit != Unit::Nanoseconds {
        return Vec::new();
    }
    let mut found: Vec<Finding> = Vec::new();
    // A method's time is explained once, by the most telling kind.
    for finding in
        [repeated_io::find(mine), exceptions::find(mine), allocation::find(mine), hot_lines::find(mine)]
            .concat()
    {
        if found.iter().all(|it| it.method != finding.method) {
            found.push(finding);
        }
    }
    found.extend(locks::find(mine));
    found.extend(jvm::find(mine));
    // The JIT's work passes by itself, so it displaces nothing that the user can mend.
    found.sort_by_key(|it| (it.kind == FindingKind::Jit, Reverse(it.cost_ns), it.method, it.line));
    found.truncate(MOST);
    found
}
