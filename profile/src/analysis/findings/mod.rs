//! The few things in a profile that call for a change, and where its time goes.

mod built_anew;
mod copying;
mod exceptions;
mod finding;
mod hot_spots;
mod jvm;
mod leaks;
mod locks;
mod quadratic;
mod repeated_io;
mod repeated_sql;
mod start_up;
mod way;
mod wording;
mod work;

pub use finding::{Finding, FindingKind};
pub(crate) use way::leads_there;
pub(crate) use wording::{Spot, callee_name, short_name};
pub(crate) use work::Work;

use crate::analysis::own::MyCode;
use crate::model::Unit;
use std::cmp::Reverse;

const MOST: usize = 5;

/// At most five, the dearest first, and then the start-up. A profile without times has none.
pub fn findings(mine: &MyCode) -> Vec<Finding> {
    if mine.profile.measures.unit != Unit::Nanoseconds {
        return Vec::new();
    }
    let (work, mut found) = (Work::of_program(mine), Vec::<Finding>::new());
    // A method's time is explained once, by the most telling kind.
    let faults = [
        repeated_sql::find(mine),
        repeated_io::find(mine),
        exceptions::find(&work),
        quadratic::find(&work),
        copying::find(&work),
        built_anew::find(&work),
    ];
    for finding in faults.concat() {
        if found.iter().all(|it| it.method != finding.method) {
            found.push(finding);
        }
    }
    found.extend(hot_spots::find(mine, &work, &found));
    found.extend(locks::find(mine));
    found.extend(jvm::find(mine));
    let start_up = start_up::find(mine, &work);
    // The JIT's work passes by itself, and every service's profile has much of it.
    if found.len() > 1 || start_up.is_some() {
        found.retain(|it| it.kind != FindingKind::Jit);
    }
    // The collector's time is most often the symptom of another finding, so it leads only where it dwarfs them.
    let weight = |it: &Finding| if it.kind == FindingKind::Gc { it.cost_ns / 4 } else { it.cost_ns };
    found.sort_by_key(|it| (Reverse(weight(it)), it.method, it.line));
    // A leak costs no time, until it ends the program.
    found.splice(..0, leaks::find(mine));
    found.truncate(MOST);
    found.extend(start_up);
    found
}
