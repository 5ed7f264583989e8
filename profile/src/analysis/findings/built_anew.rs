//! A thing that is built anew in each call, though it comes out the same.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{exact_calls, in_calls, share_of_all};
use super::work::{Work, is_changeable};
use super::{Finding, FindingKind};
use crate::model::Sample;
use pprof_frameworks::loading::builds_for_reuse;

/// Of the program's work.
const PERCENT: u64 = 15;
const MANY_CALLS: u64 = 100;
/// An empty collection or buffer is made in less.
const LEAST_EACH_NS: u64 = 2_000;

pub(super) fn find(work: &Work) -> Vec<Finding> {
    let profile = work.profile;
    let is_often = |method: u32| exact_calls(profile, method).filter(|&calls| calls >= MANY_CALLS);
    // A constructor without parameters has nothing to tell one call from the next.
    let is_constant = |frame: &u32| {
        let (method, index) = (profile.method_at(*frame), profile.frame(*frame).method);
        method.name == "<init>" && method.descriptor == "()V" && is_often(index).is_some()
    };
    let builder_and_thing = |sample: &Sample| {
        let state = profile.state(sample);
        match profile.stack(sample.frame).filter(is_constant).last().filter(|_| !state.throwing) {
            Some(frame) => {
                let caller = profile.stack(frame).skip(1).find(|&it| is_changeable(profile.method_at(it)))?;
                Some((profile.frame(caller).method, Ok(profile.frame(frame).method)))
            }
            None => {
                let inside = state.inside.as_deref().filter(|it| builds_for_reuse(it))?;
                let class = inside.rsplit_once('.')?.0.split('$').next()?;
                Some((profile.frame(work.leaf(sample)?).method, Err(class)))
            }
        }
    };
    let finding = |((builder, thing), samples): ((u32, Result<u32, &str>), Work)| {
        (samples.sum >= LEAST_NS && is_at_least(samples.sum, PERCENT, work.sum)).then_some(())?;
        let class = match thing {
            Ok(constructor) if samples.sum / is_often(constructor)? < LEAST_EACH_NS => return None,
            Ok(constructor) => &profile.methods[constructor as usize].class,
            Err(class) => is_often(builder).map(|_| class)?,
        };
        let predicate = format!(
            "spends {}, building one {} after another{}, where one could be kept",
            share_of_all(profile, samples.sum),
            class.rsplit('.').next()?,
            in_calls(profile, builder)
        );
        let finding = samples.spot(builder).finding(
            profile,
            FindingKind::BuiltAnew,
            samples.sum,
            &predicate,
            "--callees",
        );
        Some(Finding { related: Vec::from_iter(thing.map(|it| (it, 0))), ..finding }.reached_in(&samples))
    };
    work.split(builder_and_thing).into_iter().filter_map(finding).collect()
}
