//! Where a regression starts: at a site whose own count grew while its method's calls did not.

use super::rule::gain;
use super::sides::Sides;
use crate::analysis::Analysis;
use crate::analysis::baseline::{Part, Role, Tally};
use crate::analysis::callers::{Call, Callers};
use crate::model::{Label, Measure, Profile, SiteKind, What, ranked};
use pprof_frameworks::generated::stable_name;
use pprof_options::MethodName;
use rustc_hash::{FxHashMap, FxHashSet};

/// The methods that gained most, from each of which the way up is followed.
const FOLLOWED: usize = 12;
/// What a call weighs that shows no sign of having changed, beside one that is new.
const UNCHANGED: f64 = 1e-6;
/// What `String`, which is not counted, calls in `java.util`, and how the names of its methods start that do.
const THROUGH_STRINGS: [(&str, &[&str]); 2] = [
    ("java.util.Formatter", &["format"]),
    ("java.util.regex.", &["split", "replaceAll", "replaceFirst", "matches"]),
];

/// The methods are indexes into the later profile's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Start {
    pub method: u32,
    /// 0 if it is not known.
    pub line: u32,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence<M = u32> {
    OwnCode,
    /// It calls this more often, or for more work.
    Callee(M),
    /// Its own calls grew, and no caller is known.
    Calls,
    Bytes,
}

pub(super) struct Finder<'a> {
    sides: &'a Sides,
    profiles: [&'a Profile; 2],
    later: &'a Analysis<'a>,
    callers: Callers<'a>,
    keys: Vec<Option<MethodName>>,
    /// Over the whole runs, by caller and the callee's name and descriptor. The earlier profile may have none.
    sites: [FxHashMap<(MethodName, &'a str), u64>; 2],
}

/// A method in one scope.
#[derive(Clone, Copy)]
struct Ran {
    role: Role,
    gain: u64,
    /// The logarithms of how its calls and its work grew.
    calls: f64,
    work: f64,
    /// The part of its whole run that is in this scope.
    share: f64,
}

impl<'a> Finder<'a> {
    pub fn new(sides: &'a Sides, earlier: &'a Profile, later: &'a Analysis<'a>) -> Self {
        let profiles = [earlier, &**later];
        let keys = profiles.map(|it| Vec::from_iter(it.methods.iter().map(|it| sides.counts[1].key(it))));
        let sites = [0, 1].map(|side| {
            let mut sites = FxHashMap::default();
            for count in profiles[side].counts_of(Label::Run) {
                if let What::Code(code) = count.what
                    && let code = &profiles[side].code[code as usize]
                    && let (crate::model::Part::Site(_, target), Some(key)) =
                        (&code.part, &keys[side][code.method as usize])
                {
                    *sites.entry((key.clone(), member(target))).or_default() += count.value;
                }
            }
            sites
        });
        let [_, keys] = keys;
        Self { sides, profiles, later, callers: Callers::new(later), keys, sites }
    }

    /// Each with the gain that it leads to, the largest first.
    pub fn starts(&self, scope: &str, part: &Part) -> Vec<(Start, u64)> {
        let ran = self.ran(scope, part);
        let gains = ranked(ran.iter().map(|(&method, it)| (method, it.gain)));
        let gains = gains.into_iter().take(FOLLOWED).filter(|it| it.1 > 0);
        ranked(gains.map(|(method, gain)| (self.climb(method, &ran), gain)))
    }

    /// Where the scope's sampled bytes grew most. Without a scope, the run's.
    pub fn allocator(&self, scope: Option<&str>) -> Option<Start> {
        let samples = |side: usize| {
            let profile = self.profiles[side];
            let is_in = move |at: Option<u32>| {
                scope.is_none_or(|name| {
                    at.is_some_and(|it| stable_name(&profile.scopes[it as usize].name) == name)
                })
            };
            profile.samples_of(Measure::Bytes).filter(move |it| is_in(it.scope)).map(move |it| {
                let method = profile.method_at(it.frame);
                ((&method.class, &method.name), profile.frame(it.frame), it.value)
            })
        };
        let signed = [(0, -1), (1, 1)]
            .into_iter()
            .flat_map(|(side, sign)| samples(side).map(move |it| (it.0, sign * i128::from(it.2))));
        let (name, _) = *ranked(signed).first().filter(|it| it.1 > 0)?;
        let ((method, line), _) =
            ranked(samples(1).filter(|it| it.0 == name).map(|it| ((it.1.method, it.1.line), it.2)))[0];
        Some(Start { method, line, evidence: Evidence::Bytes })
    }

    fn ran(&self, scope: &str, part: &Part) -> FxHashMap<u32, Ran> {
        let (profile, earlier) = (self.later, self.sides.earlier(scope));
        let measure = Some(self.sides.measure())
            .filter(|&it| gain(self.sides.work(scope, it)) > 0)
            .unwrap_or(Measure::Calls);
        let named = (0..).zip(&profile.scopes).filter(|(_, it)| stable_name(&it.name) == scope);
        let labels = named
            .map(|(index, _)| Label::Scope(index))
            .chain(profile.scopes.is_empty().then_some(Label::Run));
        let counts = labels.flat_map(|label| profile.counts_of(label)).filter(|it| it.measure == measure);
        let ran = counts.filter_map(|count| {
            let What::Method(method) = count.what else { return None };
            let key = self.keys[method as usize].as_ref()?;
            let sides = [earlier.get(key).unwrap_or(&Tally::NONE), part.methods.get(key)?];
            let [calls, work] = [Measure::Calls, measure].map(|measure| sides.map(|it| it.of(measure)));
            let growth = |[before, after]: [u64; 2]| {
                if before == after { 0.0 } else { (after as f64 / before as f64).ln() }
            };
            let in_run = profile.count(Label::Run, count.what, measure).unwrap_or(0).max(count.value).max(1);
            // A class of the JDK has one row, whose gain its methods share.
            let gain = (gain(work) as f64 * count.value as f64 / work[1].max(1) as f64) as u64;
            let (role, share) = (part.role(scope, key), count.value as f64 / in_run as f64);
            Some((method, Ran { role, gain, calls: growth(calls), work: growth(work), share }))
        });
        ran.collect()
    }

    /// Goes up for as long as a method's own calls account for half of the growth below it, counted in doublings.
    fn climb(&self, from: u32, ran: &FxHashMap<u32, Ran>) -> Start {
        let (mut at, mut growth) =
            (Start { method: from, line: 0, evidence: Evidence::OwnCode }, ran[&from].work);
        let mut seen = FxHashSet::from_iter([from]);
        loop {
            let here = ran[&at.method];
            if here.role != Role::Jdk && (here.calls <= 0.0 || here.calls < growth / 2.0) {
                return if at.line == 0 { Start { line: self.grown_line(at.method), ..at } } else { at };
            }
            let present = |it| ran.contains_key(&it) && !seen.contains(&it);
            let callee = &self.later.methods[at.method as usize];
            let target = format!("{}{}", callee.name, callee.descriptor);
            let mut calls =
                Vec::from_iter(self.callers.of(at.method, &present).into_iter().map(|it| (it, &*target)));
            if calls.is_empty() {
                calls.extend(self.through_strings(at.method).filter(|it| present(it.0.caller)));
            }
            let weighed =
                calls.into_iter().map(|(call, target)| (self.weight(&call, target, ran[&call.caller]), call));
            let Some((_, call)) = weighed.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                return Start { line: 0, evidence: Evidence::Calls, ..at };
            };
            growth = if here.role == Role::Jdk { growth } else { here.calls };
            seen.insert(call.caller);
            at = Start { method: call.caller, line: call.line, evidence: Evidence::Callee(at.method) };
        }
    }

    /// The sites that lead to the callee through a method of `String`, each with its target.
    fn through_strings(&self, callee: u32) -> impl Iterator<Item = (Call, &str)> {
        let class = &self.later.methods[callee as usize].class;
        let starts = THROUGH_STRINGS.iter().filter(|it| class.starts_with(it.0)).flat_map(|it| it.1);
        starts.flat_map(move |start| {
            let sites = self.later.sites(None).filter(move |it| {
                it.target.strip_prefix("java.lang.String.").is_some_and(|it| it.starts_with(start))
            });
            sites.map(move |it| {
                (
                    Call { caller: it.code.method, callee, line: it.code.line, count: it.count.weight() },
                    it.target,
                )
            })
        })
    }

    /// About how many calls it adds to the scope. Sharing a callee is no evidence: the caller or the site must have changed.
    fn weight(&self, call: &Call, target: &str, caller: Ran) -> f64 {
        let changed = 1.0 - (-caller.work.abs().max(caller.calls)).exp();
        let added = match self.site(call.caller, target) {
            Some([0, _]) => 1.0,
            Some(site) => (changed * gain(site) as f64 / site[1].max(1) as f64).sqrt(),
            None => changed,
        };
        call.count.max(1) as f64 * caller.share * added.max(UNCHANGED)
    }

    fn site(&self, caller: u32, target: &str) -> Option<[u64; 2]> {
        let key = (self.keys[caller as usize].clone()?, member(target));
        (!self.sites[0].is_empty())
            .then(|| self.sites.each_ref().map(|it| it.get(&key).copied().unwrap_or(0)))
    }

    /// That of the site that gained most, or else the busiest.
    fn grown_line(&self, method: u32) -> u32 {
        let sites =
            self.later.sites(Some(method)).filter(|it| it.kind == SiteKind::Call && it.code.file.is_none());
        let sites = sites.filter_map(|it| {
            Some((gain(self.site(method, it.target)?).min(it.count.weight()), it.code.line))
        });
        let lines = self
            .later
            .lines(Some(method))
            .filter(|it| it.file.is_none())
            .map(|it| (it.count().weight(), it.line));
        let first_of_most = |it: &(u64, u32)| (it.0, std::cmp::Reverse(it.1));
        sites
            .filter(|it| it.0 > 0)
            .max_by_key(first_of_most)
            .or(lines.max_by_key(first_of_most))
            .map_or(0, |it| it.1)
    }
}

/// A site's target without its class, which may be a supertype of the callee's.
fn member(target: &str) -> &str {
    target.rsplit('.').next().unwrap_or(target)
}
