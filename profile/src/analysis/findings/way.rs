//! The other end of a finding: the user's line that leads to its method, and the turns on the way.

use super::Finding;
use super::wording::{Spot, exact_calls, short_name};
use super::work::Work;
use crate::analysis::Analysis;
use crate::model::Measure;
use crate::model::units::{format_count, plural};
use pprof_frameworks::packages::owner;

/// A sentence, and the places that it names. It is the way that most of these samples took.
pub(crate) fn leads_there(work: &Work, method: u32) -> Option<(String, Vec<Spot>)> {
    let profile = work.profile;
    let (subject, mut way) = (Spot { method, line: 0 }, work.callers(method));
    let is_own = |it: &Spot| profile.own_code().contains(it.method(profile));
    let name = |it: &Spot| short_name(it.method(profile));
    // Another overload of the same name tells nothing new.
    way.dedup_by_key(|it| name(it));
    way.retain(|it| name(it) != name(&subject));
    let caller = *way.first()?;
    let Some(own) = way.iter().position(is_own).filter(|_| !is_own(&subject)) else {
        let is_news = !is_own(&subject) || is_own(&caller);
        return is_news.then(|| (format!("It is called from {}.", caller.name(profile)), vec![caller]));
    };
    let mut spots = turns(profile, subject, &way[..own]);
    let names: Vec<String> = spots.iter().filter(|&&it| it != caller).map(name).collect();
    let through = match (own, names.is_empty()) {
        (0, _) => String::new(),
        (_, true) => format!(", through {}", caller.name(profile)),
        (_, false) => format!(", through {} and then {}", names.join(", "), caller.name(profile)),
    };
    spots.insert(0, way[own]);
    Some((format!("Your code leads there at {}{through}.", way[own].name(profile)), spots))
}

/// Of the libraries' methods on the way outwards, those where a cure is likeliest. The outermost comes first.
fn turns(profile: &Analysis, subject: Spot, way: &[Spot]) -> Vec<Spot> {
    let library = |it: &Spot| owner(it.method(profile).package());
    let time = |it: &Spot| profile.rows[it.method as usize].total(Measure::Running).weight();
    let calls = |it: &Spot| profile.calls(it.method).weight();
    let kept = [
        Some(0),
        way.len().checked_sub(1),
        way.iter().position(|it| library(it) != library(&subject)),
        // The cause may be wider than the place that holds most of its time...
        way.iter().position(|it| time(it) / 5 > time(&subject) / 4),
        // ...or be called out of proportion to its caller.
        way.windows(2).position(|pair| calls(&pair[0]) / 2 >= calls(&pair[1]).max(1)),
    ];
    (0..way.len()).rev().filter(|&at| kept.contains(&Some(at))).map(|at| way[at]).collect()
}

/// The exact calls of the caller that most of the samples have.
fn counted_caller(work: &Work, method: u32) -> Option<String> {
    let (profile, all) = (work.profile, exact_calls(work.profile, method).filter(|&it| it > 1)?);
    (profile.measures.has_callers || profile.proves_callers()).then_some(())?;
    let caller = *work.callers(method).first()?;
    let calls =
        profile.edges().iter().find(|it| (it.caller, it.callee) == (Some(caller.method), method))?.calls?;
    let part = if calls == all { "all".into() } else { format_count(calls) };
    Some(format!(" {} makes {part} of its {}.", short_name(caller.method(profile)), plural(all, "call")))
}

impl Finding {
    /// Adds the way to its method.
    pub(super) fn reached_in(mut self, work: &Work) -> Self {
        if let Some((sentence, spots)) = self.method.and_then(|method| leads_there(work, method)) {
            self.sentence = format!("{} {sentence}", self.sentence);
            self.sentence.extend(self.method.and_then(|method| counted_caller(work, method)));
            self.related.extend(spots.iter().map(|it| (it.method, it.line)));
        }
        self
    }
}
