//! Says in one sentence how a slow entry differs from the typical one.

use super::{Activity, Pair, SlowEntry, Spent, paired};
use crate::analysis::findings::{Spot, short_name};
use crate::model::units::{format_bytes, format_count, format_duration};
use crate::model::{Figure, Measure, Wait};
use std::cmp::Reverse;

/// A cause is named if it explains this part of the excess. So a sentence has few.
const LEAST_PART: u64 = 4;
/// In PetClinic, loading classes is down to a sixth of a first request. The rest fills caches.
const LEAST_ONE_TIME_PART: u64 = 10;
/// Samples explain only an excess of this many intervals, and of this length: waits are looked at no more often.
const LEAST_SAMPLED: (u64, u64) = (3, 20_000_000);
/// A count is named if it is this many times the typical one, and so much more.
const MANY_MORE: (u64, u64) = (2, 10);
/// The work is the same if it grew by less than this part.
const SAME_PART: u64 = 10;
/// A longer statement loses its columns, and then its end.
const STATEMENT_CHARS: usize = 60;

impl SlowEntry<'_> {
    /// `3.10 s against 40.0 ms: the same work, and 2.90 s queueing for the lock at Stock.take (Stock.java:18).`
    pub fn sentence(&self) -> String {
        let [slow, typical] = [self.entry, self.typical].map(|it| format_duration(it.duration_ns));
        format!("{slow} against {typical}: {}.", self.reason())
    }

    /// What else is known of it, and what is not.
    pub fn remarks(&self) -> String {
        let Self { entry, typical, .. } = self;
        let start = entry.start_ns.map(|ns| format!("It began {} into the recording.", format_duration(ns)));
        let bytes = entry.bytes.zip(typical.bytes).map(|(slow, typical)| {
            format!("It allocated {} against {}.", format_bytes(slow), format_bytes(typical))
        });
        let no_calls = (self.calls.is_none() && self.profile.has(Measure::Calls))
            .then(|| "Calls were not recorded for both entries, as that would have cost too much.".into());
        [start, bytes, no_calls].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Most first entries are slow, and for this reason.
    pub fn is_warm_up(&self) -> bool {
        self.causes().iter().any(|it| it.of == Activity::OneTime)
    }

    fn reason(&self) -> String {
        if self.entry.is_partial {
            return "it began before the recording did".into();
        }
        let causes = self.causes();
        let is_held_up = causes.first().is_some_and(|it| {
            !matches!(it.of, Activity::Running | Activity::Waiting(Wait::Native | Wait::Cpu))
        });
        if let Some(clause) = self.statement_clause(is_held_up) {
            return clause;
        }
        let mut clauses: Vec<String> = causes.iter().take(2).map(|it| self.clause(it)).collect();
        if !is_held_up && let Some(calls) = self.calls_clause() {
            clauses.insert(0, calls);
        } else if self.is_same_work() {
            clauses.insert(0, "the same work".into());
        }
        if causes.is_empty() && self.calls_clause().is_none() {
            clauses.push(self.why_unexplained().into());
        }
        let last = clauses.pop().unwrap_or_default();
        if clauses.is_empty() { last } else { format!("{}, and {last}", clauses.join(", ")) }
    }

    fn why_unexplained(&self) -> &'static str {
        match self.profile.has(Measure::Running) {
            false => "this mode has no samples to show why",
            true if self.can_samples_tell() => "its samples show no one cause",
            true => "too small a difference for samples to explain",
        }
    }

    fn can_samples_tell(&self) -> bool {
        self.excess_ns() >= self.profile.run.interval_ns.saturating_mul(LEAST_SAMPLED.0).max(LEAST_SAMPLED.1)
    }

    fn by_activity(&self) -> Vec<Pair<Activity>> {
        let sides = [|it: &Pair<Spent>| (it.of.on, it.slow), |it: &Pair<Spent>| (it.of.on, it.typical)];
        paired(sides.map(|side: fn(&Pair<Spent>) -> _| self.times.iter().map(side)))
    }

    /// Times overlap: a pause stops a wait too, and one thread waits for another's work. So each cause can claim only
    /// what those before it have left of the excess.
    fn causes(&self) -> Vec<Pair<Activity>> {
        let mut all = self.by_activity();
        all.retain(|it| it.slow.samples.is_none() || self.can_samples_tell());
        all.sort_by_key(|it| match it.of {
            Activity::Waiting(Wait::Park | Wait::ObjectWait) => it.of,
            _ => it.of.min(Activity::Running),
        });
        let excess_of = |on| all.iter().find(|it| it.of == on).map_or(0, Pair::excess);
        let (running, queued) = (excess_of(Activity::Running), excess_of(Activity::Waiting(Wait::Cpu)));
        let mut left = self.excess_ns();
        let mut claims: Vec<_> = all
            .into_iter()
            .map(|it| {
                let claim = it.excess().min(left);
                left -= claim;
                // On a crowded machine, more work also means more queueing.
                let brings_queueing = it.of == Activity::Running
                    && !it.slow.is_rough()
                    && running > (queued / 16).max(it.typical.weight());
                (claim + if brings_queueing { queued } else { 0 }, it)
            })
            .filter(|(claim, it)| {
                *claim
                    > self.excess_ns()
                        / if it.of == Activity::OneTime { LEAST_ONE_TIME_PART } else { LEAST_PART }
            })
            .collect();
        claims.sort_by_key(|(claim, it)| (it.of == Activity::Waiting(Wait::Cpu), Reverse(*claim)));
        claims.into_iter().map(|it| it.1).collect()
    }

    fn clause(&self, cause: &Pair<Activity>) -> String {
        let chief = self.times.iter().find(|it| it.of.on == cause.of);
        let chief = chief
            .filter(|it| it.excess() >= cause.excess() / LEAST_PART)
            .and_then(|it| Some((it, it.of.at?)));
        let place = chief.map_or_else(String::new, |(it, (method, line))| {
            let is_most = it.excess() >= cause.excess() / 4 * 3;
            format!(
                "{} at {}",
                if is_most { "" } else { ", most of all" },
                Spot { method, line }.name(self.profile)
            )
        });
        let doing = match cause.of {
            Activity::Paused => "stopped by GC pauses",
            Activity::Unattended => "in which no thread worked for it",
            Activity::Nested => "in the scopes inside it",
            Activity::OneTime => "of one-time work, such as loading classes",
            Activity::Running => "running",
            Activity::Waiting(Wait::Lock) => "queueing for the lock",
            Activity::Waiting(Wait::Sleep) => "asleep",
            Activity::Waiting(Wait::Park | Wait::ObjectWait) => "waiting for another thread",
            Activity::Waiting(Wait::Native) => "waiting in I/O or native code",
            Activity::Waiting(Wait::Cpu) => "queueing for a CPU",
            Activity::Waiting(Wait::GcPause | Wait::GcStall) => "waiting for the collector",
            Activity::Waiting(Wait::Jvm) => "waiting in the JVM",
            Activity::Waiting(Wait::Unknown) => "waiting",
        };
        let about = if cause.slow.is_rough() { "about " } else { "" };
        format!("{about}{} {doing}{place}", format_duration(cause.slow.weight()))
    }

    /// Most of the cost of many quick statements lies around them, as in an ORM.
    fn statement_clause(&self, is_held_up: bool) -> Option<String> {
        // A pause stops a statement too.
        let in_sql = sum(&self.statement_times, Pair::excess).saturating_sub(self.entry.paused_ns);
        let dearest = self.statement_times.first().filter(|_| in_sql > self.excess_ns() / 2);
        let most =
            self.statements.iter().find(|it| dearest.map_or(!is_held_up, |dearest| dearest.of == it.of))?;
        // The typical entry shows how much a statement can cost at most.
        let each_ns = self.typical.duration_ns / sum(&self.statements, |it| it.typical.weight()).max(1);
        let can_explain = most.excess().saturating_mul(each_ns) >= self.excess_ns() / SAME_PART;
        if has_many_more(most) && (dearest.is_some() || can_explain) {
            return Some(format!("it ran `{}` {}", shortened(most.of), times(most)));
        }
        let [slow, typical] = [dearest?.slow, dearest?.typical].map(|it| format_duration(it.weight()));
        Some(match most.typical.weight() {
            0 => format!("`{}`, which the typical one did not run, took {slow}", shortened(most.of)),
            _ => format!("`{}` took {slow} against {typical}", shortened(most.of)),
        })
    }

    /// The user's own method tells more than the library's that it calls.
    fn calls_clause(&self) -> Option<String> {
        let method = |it: &Pair<u32>| &self.profile.methods[it.of as usize];
        let calls = self.calls.as_ref().filter(|it| !are_same_calls(it))?;
        let more = || calls.iter().filter(|it| has_many_more(it) && !method(it).calls_at_least);
        let chief = more().next().filter(|it| it.excess() >= sum(calls, Pair::excess) / LEAST_PART);
        if let Some(most) = more().find(|it| self.profile.own_code().contains(method(it))).or(chief) {
            return Some(format!("it called {} {}", short_name(method(most)), times(most)));
        }
        let ratio =
            sum(calls, |it| it.slow.weight()) as f64 / sum(calls, |it| it.typical.weight()).max(1) as f64;
        (ratio >= MANY_MORE.0 as f64).then(|| format!("it made {ratio:.1} times as many calls"))
    }

    fn is_same_work(&self) -> bool {
        let ran_more = self.by_activity().iter().any(|it| {
            matches!(it.of, Activity::Running | Activity::Nested | Activity::OneTime)
                && it.excess() > self.excess_ns() / SAME_PART
        });
        let is_sampled_well =
            !self.causes().is_empty() && self.profile.has(Measure::Running) && self.can_samples_tell();
        !ran_more
            && is_same(&self.statements)
            && self.calls.as_deref().map_or(is_sampled_well, are_same_calls)
    }
}

fn has_many_more<K>(pair: &Pair<K>) -> bool {
    pair.slow.weight() / MANY_MORE.0 >= pair.typical.weight() && pair.excess() >= MANY_MORE.1
}

fn is_same<K>(counts: &[Pair<K>]) -> bool {
    sum(counts, Pair::excess) <= sum(counts, |it| it.typical.weight()) / SAME_PART
}

/// Even a wait takes a few.
fn are_same_calls(calls: &[Pair<u32>]) -> bool {
    is_same(calls) || sum(calls, Pair::excess) < MANY_MORE.1
}

fn sum<K>(pairs: &[Pair<K>], figure: impl Fn(&Pair<K>) -> u64) -> u64 {
    pairs.iter().map(figure).sum()
}

fn times<K>(pair: &Pair<K>) -> String {
    let [slow, typical] = [pair.slow, pair.typical].map(Figure::weight).map(format_count);
    format!("{slow} times against {typical}")
}

fn shortened(statement: &str) -> String {
    let lower = statement.to_ascii_lowercase();
    let from = lower.find(" from ").filter(|_| lower.starts_with("select ") && lower.len() > STATEMENT_CHARS);
    let text = from.map_or(statement.into(), |at| format!("{} …{}", &statement[..6], &statement[at..]));
    text.char_indices().nth(STATEMENT_CHARS).map_or(text.clone(), |(at, _)| format!("{}…", &text[..at]))
}
