//! Adds up profiles, one at a time, in memory that depends on the program's size and not on their number.

pub(crate) mod labels;
mod methods;
mod periods;
mod run;

use crate::analysis::times_as_counts;
use crate::model::limits::MAX_SUM;
use crate::model::units::plural;
use crate::model::{
    Builder, Count, Kind, Label, Measure, Origin, Profile, Renumbering, Skipped, State, What,
};
use labels::Labels;
use methods::Methods;
use pprof_frameworks::generated::stable_name;
use std::collections::BTreeSet;

/// Past this many, new frames lose their lines, and past twice as many their callers.
const MAX_FRAMES: usize = 2_000_000;
/// Past this many, further profiles' threads share one row.
const MAX_SAMPLES: usize = 2_000_000;
const MAX_NOTES: usize = 50;

/// A lone profile comes out as it went in.
#[derive(Default)]
pub struct Merger {
    lone: Option<Profile>,
    sum: Sum,
}

/// Why a profile cannot be added to those before it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct MergeError(String);

impl Merger {
    /// The profile must be valid, as a loaded one is. After an error nothing of it has been added.
    pub fn add(&mut self, profile: Profile) -> Result<(), MergeError> {
        if let Some(first) = &self.lone {
            let mut sum = Sum::default();
            sum.add(first)?;
            sum.add(&profile)?;
            *self = Self { lone: None, sum };
        } else if self.sum.run.is_none() {
            self.lone = Some(profile);
        } else {
            self.sum.add(&profile)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Profile {
        self.lone.unwrap_or_else(|| self.sum.finish())
    }
}

/// The profile with generated names made stable, and the rows that then have one name joined.
pub(crate) fn with_stable_names(profile: &Profile) -> Result<Profile, MergeError> {
    let mut sum = Sum::default();
    sum.add(profile)?;
    Ok(sum.finish())
}

#[derive(Default)]
struct Sum {
    run: Option<run::Runs>,
    tables: Builder,
    methods: Methods,
    labels: Labels,
    recordings: periods::Recordings,
    /// The tables' rows when they were last joined.
    joined: usize,
    /// Sampled times are kept as counts too, since the samples of the sum may not give them.
    keeps_times: bool,
    had_states: bool,
    skipped: BTreeSet<Skipped>,
    origins: Vec<Origin>,
    notes: Vec<String>,
    notes_dropped: u64,
    had_timeline: bool,
    /// An upper bound on every sum.
    magnitude: u128,
}

impl Sum {
    fn add(&mut self, profile: &Profile) -> Result<(), MergeError> {
        if self.recordings.has(profile) {
            return Ok(());
        }
        let magnitude = self.magnitude + profile.largest_sum().1;
        if magnitude > MAX_SUM {
            return Err(MergeError("the figures would add up to more than 63 bits can hold".into()));
        }
        match &mut self.run {
            Some(run) => run.add(profile).map_err(MergeError)?,
            None => self.run = Some(run::Runs::new(profile)),
        }
        self.magnitude = magnitude;
        self.add_tables(profile);
        self.had_states |= profile.measures.has_states && !profile.samples.is_empty();
        self.had_timeline |= profile.timeline.is_some();
        profile.origins.iter().for_each(|origin| origin.clone().add_to(&mut self.origins));
        let skipped = profile.skipped.iter();
        self.skipped.extend(skipped.map(|it| Skipped { class: stable_name(&it.class).into(), ..it.clone() }));
        for note in &profile.notes {
            if self.notes.contains(note) {
                continue;
            }
            if self.notes.len() < MAX_NOTES { self.notes.push(note.clone()) } else { self.notes_dropped += 1 }
        }
        Ok(())
    }

    fn add_tables(&mut self, profile: &Profile) {
        let is_coarse = profile.measures.is_sampled && profile.counts.iter().any(|it| it.measure.is_time());
        if !self.keeps_times && (is_coarse || self.tables.frames() + profile.frames.len() > 2 * MAX_FRAMES) {
            let mut tables = Profile { methods: self.methods.list(), ..self.tables.snapshot() };
            tables.join_rows();
            self.tables.profile.counts = with_times(self.labelled(tables)).counts;
            self.keeps_times = true;
        }
        let kept = self.keeps_times.then(|| with_times(profile.clone()));
        let methods = self.methods.add(profile);
        let is_full = self.tables.profile.samples.len() > MAX_SAMPLES;
        let threads: Vec<u32> = profile.threads.iter().map(|it| self.labels.thread(it, is_full)).collect();
        let scopes: Vec<u32> = profile.scopes.iter().map(|it| self.labels.scope(it)).collect();
        self.labels.add_queries(profile, &scopes);
        let to = Renumbering {
            methods: &methods,
            threads: &|thread| threads[thread as usize],
            scopes: &|scope| scopes[scope as usize],
            names: |name| stable_name(name).into(),
        };
        self.tables.most_frames = Some(MAX_FRAMES);
        let first = self.tables.profile.samples.len();
        self.tables.add(kept.as_ref().unwrap_or(profile), &to);
        self.recordings.add(
            profile,
            (&mut self.labels.threads, &threads),
            (&mut self.tables.profile.samples, first),
        );
        if !profile.entries.is_empty() {
            let sum = &mut self.tables.profile;
            std::mem::swap(&mut sum.scopes, &mut self.labels.scopes);
            sum.sort_out_entries();
            std::mem::swap(&mut sum.scopes, &mut self.labels.scopes);
        }
        let rows = |it: &Profile| it.samples.len() + it.counts.len();
        if rows(&self.tables.profile) > 2 * self.joined || self.tables.profile.samples.len() > MAX_SAMPLES {
            self.tables.profile.join_rows();
            self.joined = rows(&self.tables.profile);
        }
    }

    fn labelled(&self, tables: Profile) -> Profile {
        Profile {
            measures: self.run.as_ref().map(|it| it.measures).unwrap_or_default(),
            threads: self.labels.threads.clone(),
            scopes: self.labels.scopes.clone(),
            sql_frames: self.labels.sql_frames.values().into(),
            ..tables
        }
    }

    fn finish(mut self) -> Profile {
        let (lost_lines, lost_callers) = (self.tables.lost_lines, self.tables.lost_callers);
        self.tables.profile.samples.extend(self.recordings.live());
        let tables =
            Profile { methods: self.methods.take_list(), ..std::mem::take(&mut self.tables).finish() };
        let mut profile = self.labelled(tables);
        let Some(runs) = self.run else { return profile };
        if profile.measures.is_sampled && !self.keeps_times {
            profile.counts.retain(|it| !it.measure.is_time());
        }
        (profile.run, profile.notes) = runs.finish();
        let is_one_jvm = self.recordings.finish(&mut profile);
        (profile.skipped, profile.origins) = (self.skipped.into_iter().collect(), self.origins);
        let lost_states = self.had_states && profile.has(Measure::Running) && !profile.measures.has_states;
        let losses = [
            (self.had_timeline && is_one_jvm, "A sum of periods has no timeline: see the profile of one."),
            (
                self.had_timeline && !is_one_jvm,
                "A merged profile has no timeline or GC pauses: see the profile of one JVM.",
            ),
            (
                lost_lines,
                "There were too many call paths to keep the lines of all, so the times of lines are lower bounds.",
            ),
            (lost_callers, "There were too many call paths: some lack their callers in the flame graph."),
            (
                self.methods.lines_differ && profile.has(Measure::Bytecodes),
                "Some methods have other lines in one profile than in another, as after an edit. Their counts are added by line number.",
            ),
        ];
        profile.notes.extend(losses.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        // What one JVM says of itself, such as that its profile is empty, need not hold for the sum.
        const PREFIX: &str = "In one or more of the profiles: ";
        profile
            .notes
            .extend(self.notes.iter().map(|it| format!("{PREFIX}{}", it.trim_start_matches(PREFIX))));
        if self.notes_dropped > 0 {
            profile.notes.push(format!("Left out: {}.", plural(self.notes_dropped, "more note")));
        }
        if lost_states {
            profile
                .notes
                .push("Times by line and kinds of waiting are left out: a profile lacks them.".into());
            profile = without_states(profile);
        }
        keep_what_all_had(&mut profile);
        profile
    }
}

fn with_times(mut profile: Profile) -> Profile {
    let times = times_as_counts(&profile);
    profile.counts.retain(|it| !it.measure.is_time());
    profile.counts.extend(times);
    profile.join_rows();
    profile
}

/// Lines and states would cover only a part of the time.
fn without_states(mut profile: Profile) -> Profile {
    let of_scope = |it: &Count| it.measure.is_time() && it.label != Label::Run;
    let scopes = times_as_counts(&profile).into_iter().filter(of_scope);
    profile.counts.retain(|it| !of_scope(it));
    profile.counts.extend(scopes);
    profile.samples.retain(|it| matches!(it.measure, Measure::Running | Measure::Waiting));
    profile.samples.iter_mut().for_each(|it| (it.state, it.scope) = (0, None));
    profile.entries.iter_mut().for_each(|it| it.times.clear());
    profile.frames.iter_mut().for_each(|it| it.line = 0);
    profile.states = vec![State::default()];
    let all = vec![true; profile.methods.len()];
    profile.with_methods(&all)
}

/// A figure that covered only some of the calls beside it would mislead.
fn keep_what_all_had(profile: &mut Profile) {
    let measures = profile.measures;
    let has = |measure| measures.recorded.has(measure);
    let is_callers = |it: &Count| it.measure == Measure::Calls && matches!(it.what, What::Edge { .. });
    let keeps_callers = measures.has_callers || has(Measure::Executions);
    profile.counts.retain(|it| has(it.measure) && (keeps_callers || !is_callers(it)));
    profile.samples.retain(|it| has(it.measure));
    profile.sort_out_entries();
    for entry in &mut profile.entries {
        entry.start_ns = None;
        entry.calls.take_if(|_| !has(Measure::Calls));
        entry.times.retain(|_| has(Measure::Running));
    }
    for method in &mut profile.methods {
        method.durations.take_if(|_| !measures.has_durations);
        method.counts_at_least &= has(Measure::Bytecodes);
        method.calls_at_least &= has(Measure::Calls);
        if method.kind == Kind::Counted && !has(Measure::Running) {
            method.kind = Kind::Probed;
        }
    }
    if !measures.has_durations {
        (profile.run.probe_cost_ns, profile.run.clock) = (None, None);
    }
    if !has(Measure::Calls) {
        profile.skipped.clear();
    }
    if !Measure::SAMPLED.into_iter().any(has) {
        (profile.frames, profile.states) = Default::default();
        (profile.run.samples, profile.run.unwalked_samples, profile.run.interval_ns) = (0, 0, 0);
    }
}
