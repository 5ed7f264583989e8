//! What several recordings have in common, and where they differ.

use crate::analysis::{GroupBy, Selection, rollup};
use crate::model::{Measure, MeasureSet, Measures, Mode, Profile, Run, Unit};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

const AND_OTHERS: &str = " (and others)";

pub(super) struct Runs {
    run: Run,
    pub(super) measures: Measures,
    modes: FxHashSet<Mode>,
    filters_differ: bool,
    has_scopes: bool,
    /// Sums whose averages become the interval and the probe cost.
    sampled_ns: f64,
    probes_ns: f64,
    calls: f64,
}

impl Runs {
    pub(super) fn new(profile: &Profile) -> Self {
        let run = Run { duration_ns: 0, samples: 0, unwalked_samples: 0, merged: 0, ..profile.run.clone() };
        let mut runs = Self {
            run,
            measures: profile.measures,
            modes: FxHashSet::default(),
            filters_differ: false,
            has_scopes: false,
            sampled_ns: 0.0,
            probes_ns: 0.0,
            calls: 0.0,
        };
        runs.add_figures(profile);
        runs
    }

    pub(super) fn add(&mut self, profile: &Profile) -> Result<(), String> {
        let (sum, next) = (&mut self.run, &profile.run);
        if (&sum.imported_from, self.measures.unit) != (&next.imported_from, profile.measures.unit) {
            return Err(format!(
                "it holds {}, but the profiles before it hold {}",
                contents(next, profile.measures.unit),
                contents(sum, self.measures.unit)
            ));
        }
        if self.measures.in_common_with(profile.measures).recorded == MeasureSet::default()
            && next.imported_from.is_some()
            && profile.measures.has_states
        {
            return Err("it records nothing that the profiles before it do".into());
        }
        let mode = sum.mode.in_common_with(next.mode).ok_or_else(|| {
            let (mode, earlier) = (next.mode.name(), sum.mode.name());
            format!("its mode, {mode}, records nothing that {earlier} mode does; merge each mode by itself")
        })?;
        keep_first(&mut sum.command, &next.command);
        keep_first(&mut sum.jvm, &next.jvm);
        keep_first(&mut sum.options, &next.options);
        for (common, patterns) in [(&mut sum.include, &next.include), (&mut sum.exclude, &next.exclude)] {
            self.filters_differ |= BTreeSet::from_iter(&*common) != BTreeSet::from_iter(patterns);
            common.retain(|it| patterns.contains(it));
        }
        sum.pid = 0;
        sum.mode = mode;
        sum.is_baseline |= next.is_baseline;
        sum.heap_ran_out |= next.heap_ran_out;
        sum.running_at_least |= next.running_at_least;
        sum.waiting_at_least |= next.waiting_at_least;
        sum.totals_at_least |= next.totals_at_least;
        // A run that called nothing has no code, and takes none from the sum.
        let mut measures = profile.measures;
        let has_code = [self.measures, measures].iter().any(|it| it.recorded.has(Measure::Executions));
        for it in [&mut self.measures, &mut measures] {
            it.recorded
                .set(&Measure::OF_CODE, has_code && it.recorded.has(Measure::Bytecodes) && !sum.is_baseline);
        }
        // Nor does a run without scopes take their bytes.
        let with_scopes = [(self.has_scopes, self.measures), (!profile.scopes.is_empty(), measures)];
        let has_bytes =
            with_scopes.iter().filter(|it| it.0).map(|it| it.1.recorded.has(Measure::ScopeBytes)).min();
        self.measures = self.measures.in_common_with(measures);
        self.measures.recorded.set(&[Measure::ScopeBytes], has_bytes == Some(true));
        sum.started_unix_ms = sum.started_unix_ms.min(next.started_unix_ms);
        sum.edge_times_estimated |= next.edge_times_estimated;
        sum.clock.take_if(|clock| Some(&*clock) != next.clock.as_ref());
        self.add_figures(profile);
        Ok(())
    }

    fn add_figures(&mut self, profile: &Profile) {
        let (sum, next) = (&mut self.run, &profile.run);
        sum.duration_ns = sum.duration_ns.saturating_add(next.duration_ns);
        sum.samples = sum.samples.saturating_add(next.samples);
        sum.unwalked_samples = sum.unwalked_samples.saturating_add(next.unwalked_samples);
        sum.merged = sum.merged.saturating_add(next.merged.max(1));
        self.modes.insert(next.mode);
        self.has_scopes |= !profile.scopes.is_empty();
        self.sampled_ns += next.samples as f64 * next.interval_ns as f64;
        let calls = rollup(profile, Selection::All, GroupBy::Nothing)[0].own(Measure::Calls).weight() as f64;
        self.calls += calls;
        self.probes_ns += calls * next.probe_cost_ns.unwrap_or(0.0);
    }

    /// The run, and notes on the differences.
    pub(super) fn finish(self) -> (Run, Vec<String>) {
        let mut run = self.run;
        if run.samples > 0 {
            run.interval_ns = (self.sampled_ns / run.samples as f64).round() as u64;
        }
        if self.calls > 0.0 {
            run.probe_cost_ns = run.probe_cost_ns.map(|_| self.probes_ns / self.calls);
        }
        let mut notes = Vec::new();
        if self.modes.len() > 1 {
            let modes = Mode::ALL.into_iter().filter(|mode| self.modes.contains(mode));
            let modes = modes.map(Mode::name).collect::<Vec<_>>().join(", ");
            let least = run.mode.name();
            notes.push(format!(
                "The profiles had different modes ({modes}): only what {least} mode has is kept."
            ));
        }
        if self.filters_differ {
            notes.push(
                "The profiles had different filters: a method's figures cover only those that probed it."
                    .into(),
            );
        }
        (run, notes)
    }
}

fn keep_first(first: &mut String, next: &str) {
    if first != next && !first.is_empty() && !first.ends_with(AND_OTHERS) {
        first.push_str(AND_OTHERS);
    }
}

fn contents(run: &Run, unit: Unit) -> String {
    let unit = match unit {
        Unit::Nanoseconds => "nanoseconds",
        Unit::Ticks => "ticks",
        Unit::Samples => "samples",
    };
    format!(
        "{unit} from {}",
        crate::model::names::terminal_safe(run.imported_from.as_deref().unwrap_or("pprof-jvm"))
    )
}
