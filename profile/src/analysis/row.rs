//! A row of a rollup, and the rules that say how certain each of its figures is.

use super::walk::Sums;
use crate::model::{Count, Figure, Kind, Measure, MeasureSet, Method, Profile, What};
use std::ops::Add;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Whole,
    Method(u32),
    /// The package of this method.
    Package(u32),
    Line {
        method: u32,
        line: u32,
    },
    /// A line of another file than its method's, as an index into the profile's `code`.
    Inlined(u32),
    Thread(u32),
    /// `None` is outside any scope.
    Scope(Option<u32>),
    Wait {
        state: u32,
        method: u32,
        line: u32,
    },
    /// The class that was allocated in this state.
    Type(u32),
}

impl Key {
    /// The method, the file unless it is the method's own, and the number of a row that is at a line.
    pub fn line(self, profile: &Profile) -> (u32, &Option<String>, u32) {
        match self {
            Self::Line { method, line } | Self::Wait { method, line, .. } => (method, &None, line),
            Self::Inlined(code) => {
                let code = &profile.code[code as usize];
                (code.method, &code.file, code.line)
            }
            _ => unreachable!("{self:?} is at no line"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub key: Key,
    /// Its own and its total ones. Nine rows in ten have neither.
    sums: Option<Box<[Sums; 2]>>,
    /// By measure, after the sampled ones.
    counts: [u64; Measure::COUNT - Measure::SAMPLED.len()],
    recorded: MeasureSet,
    pub(super) at_least: MeasureSet,
    /// The times that a count has replaced, or that have no samples to rest on.
    measured: MeasureSet,
    can_be_too_short: bool,
    totals_at_least: bool,
}

/// The figures that the tables of methods have a column for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    pub calls: Figure,
    pub bytecodes: Figure,
    pub own: Figure,
    pub total: Figure,
    pub own_waiting: Figure,
    pub total_waiting: Figure,
    pub own_bytes: Figure,
    pub total_bytes: Figure,
    pub live_bytes: Figure,
}

impl Add for Figures {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            bytecodes: self.bytecodes + other.bytecodes,
            own: self.own + other.own,
            total: self.total + other.total,
            own_waiting: self.own_waiting + other.own_waiting,
            total_waiting: self.total_waiting + other.total_waiting,
            own_bytes: self.own_bytes + other.own_bytes,
            total_bytes: self.total_bytes + other.total_bytes,
            live_bytes: self.live_bytes + other.live_bytes,
        }
    }
}

impl Row {
    pub fn figures(&self) -> Figures {
        Figures {
            calls: self.own(Measure::Calls),
            bytecodes: self.own(Measure::Bytecodes),
            own: self.own(Measure::Running),
            total: self.total(Measure::Running),
            own_waiting: self.own(Measure::Waiting),
            total_waiting: self.total(Measure::Waiting),
            own_bytes: self.own(Measure::Bytes),
            total_bytes: self.total(Measure::Bytes),
            live_bytes: self.own(Measure::Live),
        }
    }

    /// The figure of the row itself: for a method, without what it calls.
    pub fn own(&self, measure: Measure) -> Figure {
        self.figure(measure, &self.sums()[0])
    }

    /// With all that it calls, counted once under recursion. Counts have no total but their own.
    pub fn total(&self, measure: Measure) -> Figure {
        self.figure(measure, &self.sums()[1])
            .at_least_if(self.totals_at_least && Measure::SAMPLED.contains(&measure))
    }

    /// The running samples at its own frames and under them, whatever its times rest on.
    pub fn samples(&self) -> [u64; 2] {
        self.sums().each_ref().map(|sums| sums.0[Measure::Running as usize].samples)
    }

    /// What orders a table of methods.
    pub fn heat(&self) -> [u64; 3] {
        [self.own(Measure::Running), self.total(Measure::Running), self.own(Measure::Calls)]
            .map(Figure::weight)
    }

    /// False of what only idle threads stood in, and of a method that is listed for lines that never ran.
    pub fn ran(&self) -> bool {
        let calls = self.own(Measure::Calls);
        calls.weight() > 0
            || calls.is_lower_bound()
            || self.own(Measure::Bytecodes).weight() > 0
            || self.was_seen()
    }

    pub(super) fn was_seen(&self) -> bool {
        let has = |measure| self.sums().iter().any(|it| it.of(measure) > 0);
        [Measure::Running, Measure::Waiting, Measure::Bytes, Measure::Live].into_iter().any(has)
            || self.samples()[1] > 0
    }

    fn sums(&self) -> &[Sums; 2] {
        self.sums.as_deref().unwrap_or(&[Sums::NONE; 2])
    }

    pub(super) fn sums_mut(&mut self) -> &mut [Sums; 2] {
        self.sums.get_or_insert_default()
    }

    fn figure(&self, measure: Measure, sums: &Sums) -> Figure {
        if !self.recorded.has(measure) {
            return Figure::default();
        }
        let Some(sum) = sums.0.get(measure as usize) else {
            return Figure::counted(self.counts[count_index(measure)], self.at_least.has(measure));
        };
        match (sum.value, sum.samples) {
            (0, _) if measure == Measure::Running && self.can_be_too_short => Figure::too_short(),
            _ if self.measured.has(measure) => Figure::exact(sum.value),
            // Time without samples, such as the JIT's, was read from a CPU clock.
            (1.., 0) if measure == Measure::Running => Figure::exact(sum.value),
            // Another tool's file may not say how many objects it sampled.
            (1.., 0) if !measure.is_time() => Figure::exact(sum.value),
            (value, samples) => Figure::sampled(value, samples),
        }
        .at_least_if(self.at_least.has(measure))
    }

    pub(super) fn new(key: Key) -> Self {
        let (sums, counts, recorded, at_least, measured) = Default::default();
        Self {
            key,
            sums,
            counts,
            recorded,
            at_least,
            measured,
            can_be_too_short: false,
            totals_at_least: false,
        }
    }

    /// A method with probes and without a count was not called.
    pub(super) fn add_member(&mut self, method: &Method) {
        if method.kind.has_probes() {
            self.recorded.set(&[Measure::Calls], true);
        }
        if method.calls_at_least {
            self.at_least.set(&[Measure::Calls], true);
        }
    }

    pub(super) fn add_count(&mut self, &Count { what, measure, value, .. }: &Count, method: Option<&Method>) {
        if measure.is_time() {
            let sums = self.sums.get_or_insert_default().each_mut();
            let [own, total] = sums.map(|it| &mut it.0[measure as usize].value);
            if !self.measured.has(measure) {
                (*own, *total) = (0, 0);
                self.measured.set(&[measure], true);
            }
            let is_own = !matches!(what, What::Total(_));
            *own += if is_own { value } else { 0 };
            *total += if is_own == matches!(self.key, Key::Method(_)) { 0 } else { value };
            return;
        }
        self.counts[count_index(measure)] += value;
        self.recorded.set(&[measure], true);
        let is_bound =
            |it: &Method| if measure == Measure::Calls { it.calls_at_least } else { it.counts_at_least };
        if method.is_some_and(is_bound) {
            self.at_least.set(&[measure], true);
        }
    }

    pub(super) fn measure_running(&mut self, ns: u64) {
        self.add_count(&Count::of_run(What::All, Measure::Running, ns), None);
    }

    /// Decides what was recorded, once all is added.
    pub(super) fn settle(&mut self, profile: &Profile, is_whole: bool) {
        use Measure::{Bytecodes, Calls, Idle, Running, Waiting};
        let (measures, kind) = (profile.measures, self.kind(profile));
        let total = self.sums()[1];
        let is_in_caller = kind == Some(Kind::Counted) && total.of(Running) == 0;
        // The JVM's own threads are not sampled, so their waits are not seen.
        let is_unseen = kind == Some(Kind::Jvm) && total.of(Waiting) == 0;
        let has_frames = !matches!(kind, Some(Kind::Counted | Kind::Jvm | Kind::Gc));
        for measure in Measure::MEMORY {
            self.recorded.set(&[measure], profile.has(measure) && (has_frames || total.of(measure) > 0));
        }
        for measure in Measure::TIMES {
            self.recorded
                .set(&[measure], profile.has(measure) && !is_in_caller && !(is_unseen && measure == Waiting));
        }
        let has_sites = self.recorded.has(Bytecodes) && profile.has(Measure::Executions);
        if has_sites && !matches!(self.key, Key::Scope(_)) {
            self.recorded.set(&Measure::OF_CODE, true);
        }
        if matches!(self.key, Key::Whole | Key::Scope(_)) {
            self.recorded.set(&[Calls], true);
            self.recorded.set(&[Bytecodes], profile.has(Bytecodes));
        }
        let is_counted = profile.has(Calls) && self.recorded.has(Calls) && kind.is_none_or(Kind::has_probes);
        self.recorded.set(&[Calls], is_counted);
        if self.at_least.has(Calls) && !matches!(self.key, Key::Method(_)) {
            self.at_least.set(&[Bytecodes], true);
        }
        self.at_least.set(&[Running], profile.run.running_at_least);
        self.at_least.set(&[Waiting, Idle], profile.run.waiting_at_least);
        let is_of_frames = matches!(self.key, Key::Method(_) | Key::Package(_) | Key::Line { .. });
        self.totals_at_least = profile.run.totals_at_least && is_of_frames && kind != Some(Kind::Jvm);

        // The clock times only probed methods. Lines, scopes and selections have their samples' times.
        let is_clocked = is_whole && self.measured.has(Running) && kind.is_none_or(Kind::has_probes);
        let has_samples = measures.is_sampled || measures.has_durations && !is_clocked;
        self.measured.set(&[Running], !has_samples);
        self.can_be_too_short =
            measures.has_durations && is_clocked && kind.is_some() && self.own(Calls).weight() > 0;
        // A wait's stack is read once, however long it lasts, so its length says how well it is known.
        self.measured.set(&[Waiting, Idle], profile.run.interval_ns == 0);
        // So does the time outside any scope, much of which is the JVM's own and was read from a clock.
        for measure in [Waiting, Idle].into_iter().chain((self.key == Key::Scope(None)).then_some(Running)) {
            for sums in self.sums.iter_mut().flat_map(|it| &mut **it) {
                let sum = &mut sums.0[measure as usize];
                sum.samples = sum.value.checked_div(profile.run.interval_ns).unwrap_or(0);
            }
        }
    }

    fn kind(&self, profile: &Profile) -> Option<Kind> {
        match self.key {
            Key::Method(method) => Some(profile.methods[method as usize].kind),
            _ => None,
        }
    }
}

fn count_index(measure: Measure) -> usize {
    measure as usize - Measure::SAMPLED.len()
}
