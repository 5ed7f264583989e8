//! Adds up the two tables into rows of figures. Every output takes its figures from here.

use super::edges::{Edge, edges};
use super::row::{Key, Row};
use super::stacks::thread_shares;
use super::walk::{Step, Sums, walk};
use crate::model::{Count, Interner, Label, Measure, Part, Profile, Sample, SiteKind, What};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Selection<'a> {
    All,
    /// The samples that this gives a frame for, each charged to that frame. Counts are the whole run's.
    Samples(&'a dyn Fn(&Sample) -> Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupBy {
    /// One row.
    Nothing,
    /// A row for each method, thread or scope, at its index. What is outside any scope has the last row.
    Method,
    Thread,
    Scope,
    Package,
    /// The known lines that were counted or sampled, by method, file and number.
    Line,
    /// The state and the line that a thread waited at.
    Wait,
    /// The class of the allocated objects.
    Type,
}

pub fn rollup(profile: &Profile, selection: Selection, by: GroupBy) -> Vec<Row> {
    let mut rollup = Rollup::new(profile, by);
    rollup.add_samples(selection);
    let is_whole = matches!(selection, Selection::All);
    let counts = if matches!(by, GroupBy::Thread | GroupBy::Scope) {
        &profile.counts
    } else {
        profile.counts_of(Label::Run)
    };
    for count in counts.iter().filter(|it| is_whole || !it.measure.is_time()) {
        rollup.add_count(count);
    }
    if by == GroupBy::Scope {
        outside_scopes(profile).iter().for_each(|count| rollup.add_count(count));
    }
    if by == GroupBy::Thread && is_whole && !profile.measures.is_sampled {
        rollup.rows.iter_mut().zip(thread_shares(profile)).for_each(|(row, ns)| row.measure_running(ns));
    }
    let mut rows = rollup.rows;
    rows.iter_mut().for_each(|row| row.settle(profile, is_whole));
    if by == GroupBy::Line {
        rows.retain(|row| row.own(Measure::Executions).is_recorded() || row.was_seen());
    }
    rows
}

/// What the whole run counted of each method beyond its scopes, labelled as a scope after the last.
pub(crate) fn outside_scopes(profile: &Profile) -> Vec<Count> {
    if profile.run.is_baseline && !profile.scopes.is_empty() {
        return Vec::new();
    }
    let is_of_method = |it: &&Count| matches!(it.what, What::Method(_) | What::All) && !it.measure.is_time();
    let mut left: Vec<Count> = profile.counts_of(Label::Run).iter().filter(is_of_method).copied().collect();
    for count in &profile.counts[profile.counts.partition_point(|it| it.label < Label::Scope(0))..] {
        if let Ok(at) = left.binary_search_by_key(&(count.what, count.measure), |it| (it.what, it.measure)) {
            left[at].value = left[at].value.saturating_sub(count.value);
        }
    }
    let label = Label::Scope(profile.scopes.len() as u32);
    left.into_iter().filter(|it| it.value > 0).map(|it| Count { label, ..it }).collect()
}

/// The times of methods, edges and scopes as counts, which keep them whatever becomes of the samples.
pub fn times_as_counts(profile: &Profile) -> Vec<Count> {
    let mut counts: Vec<Count> = edges(profile).iter().flat_map(Edge::times).collect();
    let (methods, scopes) =
        (rollup(profile, Selection::All, GroupBy::Method), rollup(profile, Selection::All, GroupBy::Scope));
    for measure in [Measure::Running, Measure::Waiting] {
        for (method, row) in (0..).zip(&methods) {
            counts.push(Count::of_run(What::Method(method), measure, row.own(measure).weight()));
            counts.push(Count::of_run(What::Total(method), measure, row.total(measure).weight()));
        }
        for (scope, row) in (0..profile.scopes.len() as u32).zip(&scopes) {
            counts.push(Count {
                label: Label::Scope(scope),
                what: What::All,
                measure,
                value: row.own(measure).weight(),
            });
        }
    }
    counts
}

struct Rollup<'a> {
    profile: &'a Profile,
    by: GroupBy,
    rows: Vec<Row>,
    keys: Interner<Key>,
    /// Where rows are of methods or their packages, the row of each method.
    of_method: Vec<u32>,
    /// Where they are of lines, the row of each piece of code and then of each frame.
    of_place: Vec<Option<u32>>,
    /// By method: whether it had no room for counters of its bytecodes.
    lacks_bytecodes: Vec<bool>,
}

impl<'a> Rollup<'a> {
    fn new(profile: &'a Profile, by: GroupBy) -> Self {
        let (rows, keys, of_method, of_place) = Default::default();
        let mut lacks_bytecodes = vec![profile.has(Measure::Bytecodes); profile.methods.len()];
        for count in profile.counts_of(Label::Run).iter().filter(|it| it.measure == Measure::Bytecodes) {
            if let What::Method(method) = count.what {
                lacks_bytecodes[method as usize] = false;
            }
        }
        let mut rollup = Self { profile, by, rows, keys, of_method, of_place, lacks_bytecodes };
        let indexes = |len: usize| 0..len as u32;
        let methods = indexes(profile.methods.len());
        match by {
            GroupBy::Nothing => {
                rollup.rows.push(Row::new(Key::Whole));
                rollup.of_method = vec![0; methods.len()];
            }
            GroupBy::Method => {
                rollup.rows = methods.clone().map(|it| Row::new(Key::Method(it))).collect();
                rollup.of_method = methods.collect();
            }
            GroupBy::Package => {
                let mut first = FxHashMap::default();
                for (index, method) in methods.zip(&profile.methods) {
                    let row = rollup.row(Key::Package(*first.entry(method.package_name()).or_insert(index)));
                    rollup.of_method.push(row);
                }
            }
            GroupBy::Thread => {
                rollup.rows = indexes(profile.threads.len()).map(|it| Row::new(Key::Thread(it))).collect()
            }
            GroupBy::Scope => {
                let scopes = indexes(profile.scopes.len()).map(Some).chain([None]);
                rollup.rows = scopes.map(|it| Row::new(Key::Scope(it))).collect();
            }
            GroupBy::Line => rollup.add_lines(),
            GroupBy::Wait | GroupBy::Type => {}
        }
        for (method, &row) in profile.methods.iter().zip(&rollup.of_method) {
            rollup.rows[row as usize].add_member(method);
        }
        rollup
    }

    /// Most come in order already, so sorting finds their rows much sooner than hashing would.
    fn add_lines(&mut self) {
        let Profile { code, frames, .. } = self.profile;
        let place = |&index: &u32| match (index as usize).checked_sub(code.len()) {
            Some(at) => (frames[at].method, None, frames[at].line),
            None => code[index as usize].place(),
        };
        let counted = code.iter().map(|it| match it.part {
            Part::Site(SiteKind::New, _) => it.file.is_none(),
            _ => it.part == Part::Line,
        });
        let all = (0..).zip(counted.chain(frames.iter().map(|it| it.line > 0)));
        let mut places = Vec::from_iter(all.filter(|it| it.1).map(|it| it.0));
        places.sort_by_key(place);
        self.of_place = vec![None; code.len() + frames.len()];
        self.rows.reserve(places.len());
        for same in places.chunk_by(|a, b| place(a) == place(b)) {
            same.iter().for_each(|&it| self.of_place[it as usize] = Some(self.rows.len() as u32));
            let (method, file, line) = place(&same[0]);
            self.rows.push(Row::new(file.map_or(Key::Line { method, line }, |_| Key::Inlined(same[0]))));
        }
    }

    fn row(&mut self, key: Key) -> u32 {
        let index = self.keys.intern(key);
        self.rows.resize_with(self.keys.values().len(), || Row::new(key));
        index
    }

    fn row_of_frame(&self, frame: u32) -> Option<u32> {
        match self.by {
            GroupBy::Line => self.of_place[self.profile.code.len() + frame as usize],
            _ => Some(self.of_method[self.profile.frame(frame).method as usize]),
        }
    }

    fn add_samples(&mut self, selection: Selection) {
        let profile = self.profile;
        let is_of_frames = matches!(self.by, GroupBy::Method | GroupBy::Package | GroupBy::Line);
        let mut sums = vec![Sums::default(); if is_of_frames { profile.frames.len() } else { 0 }];
        let mut first_states = FxHashMap::default();
        for sample in &profile.samples {
            let frame = match selection {
                Selection::All => Some(sample.frame),
                Selection::Samples(charge) => charge(sample),
            };
            let Some(frame) = frame else { continue };
            let row = match self.by {
                GroupBy::Thread => Some(sample.thread),
                GroupBy::Scope => sample.scope.or(Some(profile.scopes.len() as u32)),
                GroupBy::Wait if profile.state(sample).waiting.is_none() => None,
                GroupBy::Wait => {
                    let at = profile.frame(frame);
                    Some(self.row(Key::Wait { state: sample.state, method: at.method, line: at.line }))
                }
                GroupBy::Type => profile
                    .state(sample)
                    .allocated
                    .as_ref()
                    .map(|class| self.row(Key::Type(*first_states.entry(class).or_insert(sample.state)))),
                _ => self.row_of_frame(frame),
            };
            row.inspect(|&row| self.rows[row as usize].sums_mut()[0].add_sample(sample));
            sums.get_mut(frame as usize).into_iter().for_each(|it| it.add_sample(sample));
        }
        if !is_of_frames {
            return self.rows.iter_mut().map(Row::sums_mut).for_each(|[own, total]| *total = *own);
        }
        // Under recursion, only a row's outermost frame counts towards its total.
        let mut depths = vec![0_u32; self.rows.len()];
        walk(&profile.frames, sums, |step| {
            let (Step::Enter(frame, _) | Step::Leave(frame)) = step;
            let Some(row) = self.row_of_frame(frame).map(|row| row as usize) else { return };
            let Step::Enter(_, sums) = step else { return depths[row] -= 1 };
            if depths[row] == 0 {
                self.rows[row].sums_mut()[1].add(sums);
            }
            depths[row] += 1;
        });
    }

    fn add_count(&mut self, count: &Count) {
        let profile = self.profile;
        let (method, code) = match count.what {
            What::Method(method) => (Some(method), None),
            What::Total(method) if self.by == GroupBy::Method => (Some(method), None),
            What::Code(code) => (Some(profile.code[code as usize].method), Some(code)),
            What::All => (None, None),
            _ => return,
        };
        let row = match (self.by, count.label, method) {
            (GroupBy::Thread, Label::Thread(row), _) | (GroupBy::Scope, Label::Scope(row), _) => row,
            (GroupBy::Nothing, Label::Run, _) => 0,
            (GroupBy::Method | GroupBy::Package, Label::Run, Some(method)) => self.of_method[method as usize],
            (GroupBy::Line, Label::Run, _) => match code.and_then(|it| self.of_place[it as usize]) {
                Some(row) => row,
                None => return,
            },
            _ => return,
        };
        self.rows[row as usize].add_count(count, method.map(|it| &profile.methods[it as usize]));
        if count.measure == Measure::Calls
            && count.value > 0
            && method.is_some_and(|it| self.lacks_bytecodes[it as usize])
        {
            self.rows[row as usize].at_least.set(&[Measure::Bytecodes], true);
        }
    }
}
