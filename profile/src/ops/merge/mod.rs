//! Adds up profiles, one at a time, in memory that depends on the program's size and not on their number.

mod code;
mod methods;
mod places;
mod run;
mod scopes;
mod tree;

use crate::analysis::derive::derive_times;
use crate::model::units::plural;
use crate::model::{Kind, Origin, Profile, Skipped, VERSION, validate};
use methods::Methods;
use places::{Moved, Places};
use pprof_frameworks::generated::stable_name;
use std::collections::BTreeSet;
use tree::Tree;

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
    /// The profile must be valid, as [`crate::files::load::load`] gives it. After an error nothing of it has been added.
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
    methods: Methods,
    tree: Tree,
    places: Places,
    scopes: scopes::Scopes,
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
        let magnitude = self.magnitude + validate::largest_sum(profile).1;
        if magnitude > validate::MAX_SUM {
            return Err(MergeError("the figures would add up to more than 63 bits can hold".into()));
        }
        match &mut self.run {
            Some(run) => run.add(profile).map_err(MergeError)?,
            None => self.run = Some(run::Runs::new(profile)),
        }
        self.magnitude = magnitude;
        let method_indexes = self.methods.add(profile);
        let scopes = self.scopes.add(profile, &method_indexes);
        let (threads, nodes) = self.tree.add(profile, &method_indexes);
        if self.tree.was_coarsened || self.tree.moved_paths {
            self.places.drop_all();
        }
        self.places.add(profile, Moved { threads: &threads, nodes: &nodes, scopes: &scopes });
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

    fn finish(self) -> Profile {
        let Some(runs) = self.run else { return Profile { version: VERSION, ..Profile::default() } };
        let mixes_clocks = runs.modes.len() > 1 && runs.modes.iter().any(|mode| mode.records_durations());
        let (run, mut notes) = runs.finish();
        if self.had_timeline {
            notes.push("A merged profile has no timeline or GC pauses: see the profile of one JVM.".into());
        }
        if self.tree.was_coarsened {
            notes.push("There were too many call paths: some are cut short in the flame graph.".into());
        }
        if self.methods.lines_differ && run.mode.records_lines() {
            notes.push("Some methods have other lines in one profile than in another, as after an edit. Their counts are added by line number.".into());
        }
        // What one JVM says of itself, such as that its profile is empty, need not hold for the sum.
        const PREFIX: &str = "In one or more of the profiles: ";
        notes.extend(self.notes.iter().map(|it| format!("{PREFIX}{}", it.trim_start_matches(PREFIX))));
        if self.notes_dropped > 0 {
            notes.push(format!("Left out: {}.", plural(self.notes_dropped, "more note")));
        }

        let totals_may_overlap = self.methods.joined_rows && !self.tree.was_coarsened;
        let (methods, edges) = self.methods.finish();
        let (threads, nodes, paths) = self.tree.finish();
        let scopes = self.scopes.finish(&run);
        let skipped = self.skipped.into_iter().collect();
        let mut profile = Profile {
            version: VERSION,
            run,
            methods,
            skipped,
            threads,
            nodes,
            paths,
            edges,
            notes,
            origins: self.origins,
            scopes,
            ..Profile::default()
        };
        self.places.store_in(&mut profile);
        let is_count = !profile.has_times();
        keep_what_all_had(&mut profile);
        if is_count
            || profile.is_sampled() && !profile.paths.is_empty() && (mixes_clocks || totals_may_overlap)
        {
            derive_times(&mut profile);
        }
        profile
    }
}

/// A time or an edge's count that covered only some of the calls beside it would mislead.
fn keep_what_all_had(profile: &mut Profile) {
    if profile.run.imported_from.is_some() {
        return;
    }
    let mode = profile.run.mode;
    if !mode.records_durations() {
        profile.methods.iter_mut().for_each(|method| method.durations = None);
        (profile.run.probe_cost_ns, profile.run.clock) = (None, None);
    }
    if !mode.records_edges() {
        profile.edges.iter_mut().for_each(|edge| edge.calls = None);
    }
    if !mode.records_lines() {
        profile.methods.iter_mut().for_each(code::drop_counts);
    }
    if !mode.records_calls() {
        profile.threads.iter_mut().for_each(|thread| thread.calls.clear());
        profile.skipped.clear();
        for method in &mut profile.methods {
            (method.calls, method.calls_at_least) = (0, false);
        }
    }
    if !mode.records_samples() {
        (profile.places, profile.states, profile.place_times) = Default::default();
        profile.methods.iter_mut().for_each(|method| method.lines.clear());
        (profile.nodes, profile.paths, profile.edges) = Default::default();
        (profile.run.samples, profile.run.unwalked_samples, profile.run.interval_ns) = (0, 0, 0);
        for method in profile.methods.iter_mut().filter(|it| it.kind == Kind::Counted) {
            method.kind = Kind::Probed;
        }
    }
}
