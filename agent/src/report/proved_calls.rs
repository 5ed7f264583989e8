//! Proves from the counts of `lines` mode how often one method called another, at the least.
//!
//! A call that came back has entered one of the methods that it can reach. One that threw may not have, as with a null
//! receiver or an overflow, and proves nothing. Where a method's proved calls are all that it has, they are exact.

use super::builder::Builder;
use crate::methods::{Dispatch, Methods};
use pprof_profile::{Code, Count, Label, Measure, Part, What};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// What one site proves can settle another. The rest of a longer chain stays unproved.
const ROUNDS: usize = 3;

/// Those of a site's calls that came back.
#[derive(Default)]
pub struct Returns {
    /// An index into the profile's code.
    pub site: u32,
    /// It is no `invokespecial`.
    pub may_dispatch: bool,
    pub count: u64,
    /// So many may lie beyond either end of the recording.
    pub in_doubt: u64,
}

/// By the methods that they can reach, and their caller.
type Sites = BTreeMap<(Vec<u32>, u32), u64>;

pub fn add(builder: &mut Builder, returns: &[Returns], dispatch: &Dispatch, methods: &Methods) {
    let profile = &builder.profile;
    let (mut calls, mut made) = (vec![0; profile.methods.len()], vec![0; profile.code.len()]);
    for count in profile.counts.iter().filter(|it| it.label == Label::Run) {
        match (count.what, count.measure) {
            (What::Method(method), Measure::Calls) => calls[method as usize] += count.value,
            (What::Code(site), _) => made[site as usize] += count.value,
            _ => {}
        }
    }
    // The rows of the called methods that a site can reach, if all their calls were counted.
    let callees = |target: &str, special_in| {
        let (class, member) = target.rsplit_once('.')?;
        let (name, descriptor) = member.split_at(member.rfind('(')?);
        let mut rows: Vec<u32> = Vec::new();
        for owner in dispatch.targets([class, name, descriptor], special_in)? {
            let id = methods.lock().find(&owner, name, descriptor)?;
            let row = builder.indexes.get(&id);
            let is_short = row.is_some_and(|&it| profile.methods[it as usize].calls_at_least);
            (builder.counts_all_calls(id) && !is_short).then_some(())?;
            rows.extend(row.filter(|&&it| calls[it as usize] > 0));
        }
        Some(rows)
    };
    let (mut sites, mut known) = (Sites::new(), FxHashMap::default());
    for it in returns.iter().filter(|it| it.count > 0) {
        let Code { method, part: Part::Site(_, target), .. } = &profile.code[it.site as usize] else {
            continue;
        };
        let special_in = (!it.may_dispatch).then(|| &*profile.methods[*method as usize].class);
        if let Some(callees) =
            known.entry((target, special_in)).or_insert_with(|| callees(target, special_in))
        {
            // A call that an earlier period has may come back in this one.
            *sites.entry((callees.clone(), *method)).or_default() +=
                it.count.min(made[it.site as usize]).saturating_sub(it.in_doubt);
        }
    }
    let edges = loop {
        match share_out(&sites, calls.clone()) {
            Ok(edges) => break edges,
            Err(doubted) => sites.retain(|(callees, _), _| !callees.iter().any(|it| doubted.contains(it))),
        }
    };
    builder.profile.counts.extend(edges);
}

/// A site's callee has had at least those of its calls for which the other callees have no room. The error lists the
/// methods that have fewer calls than their sites made, as when a thread ran on while its counters were read.
fn share_out(sites: &Sites, mut room: Vec<u64>) -> Result<Vec<Count>, FxHashSet<u32>> {
    let mut left = Vec::from_iter(sites.iter().map(|(site, &count)| (site, count)));
    left.sort_by_key(|((callees, _), _)| callees.len());
    let (mut edges, mut doubted) = (Vec::new(), FxHashSet::default());
    for _ in 0..ROUNDS {
        for ((callees, caller), count) in &mut left {
            let Some(spare) = callees.iter().map(|&it| room[it as usize]).sum::<u64>().checked_sub(*count)
            else {
                doubted.extend(callees);
                continue;
            };
            for &callee in callees {
                let proved = room[callee as usize].saturating_sub(spare);
                (room[callee as usize], *count) = (room[callee as usize] - proved, *count - proved);
                let edge = What::Edge { caller: Some(*caller), callee };
                edges.extend((proved > 0).then(|| Count::of_run(edge, Measure::Calls, proved)));
            }
        }
        left.retain(|it| it.1 > 0);
    }
    if doubted.is_empty() { Ok(edges) } else { Err(doubted) }
}
