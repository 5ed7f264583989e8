//! Narrows a profile to one of its scopes.

use crate::model::{Count, Interner, Label, Measure, Mode, Profile, Sample, What};
use pprof_options::{glob_matches, nearest};

impl Profile {
    /// The index of the scope with this name, or else of the only one whose name contains it or matches it as a
    /// glob. The error says what could be typed instead.
    pub fn find_scope(&self, name: &str) -> Result<usize, String> {
        const SHOWN: usize = 8;
        if self.scopes.is_empty() {
            return Err(
                "the profile has no scopes; record it with --scope tests, endpoints or a pattern".into()
            );
        }
        let names = || self.scopes.iter().map(|it| it.name.as_str());
        if let Some(index) = names().position(|it| it == name) {
            return Ok(index);
        }
        let list = |names: Vec<&str>| {
            let more = if names.len() > SHOWN { ", and others" } else { "" };
            format!("{}{more}", names[..names.len().min(SHOWN)].join(", "))
        };
        let glob = format!("*{name}*");
        let (indexes, found): (Vec<_>, Vec<_>) =
            names().enumerate().filter(|it| glob_matches(&glob, it.1)).unzip();
        let message = match (&indexes[..], nearest(name, names())) {
            (&[index], _) => return Ok(index),
            ([], Some(guess)) => format!("there is no scope '{name}'; did you mean '{guess}'?"),
            ([], None) => format!("there is no scope '{name}'; the scopes are {}", list(names().collect())),
            _ => format!("'{name}' fits several scopes: {}", list(found)),
        };
        Err(crate::model::names::terminal_safe(&message).into_owned())
    }

    /// What ran in the scope at `index`: its calls, bytecodes, times and call paths. Figures that are kept only for
    /// the whole run are left out, with a note.
    pub fn only_scope(mut self, index: usize) -> Profile {
        let counts = self.counts_of(Label::Scope(index as u32)).iter().flat_map(|&count| {
            let as_whole = (count.what != What::All).then_some(Count { label: Label::Run, ..count });
            as_whole.into_iter().chain([Count { label: Label::Scope(0), ..count }])
        });
        self.counts = counts.collect();
        let samples = self.samples.iter().filter(|it| it.scope == Some(index as u32));
        self.samples = samples.map(|&it| Sample { scope: Some(0), ..it }).collect();
        self.entries.retain(|it| it.scope == index as u32);
        self.entries.iter_mut().for_each(|it| it.scope = 0);
        self.scopes = vec![self.scopes.swap_remove(index)];
        (self.run.samples, self.run.unwalked_samples) =
            (self.samples.iter().filter(|it| it.measure.is_time()).map(|it| it.samples).sum(), 0);
        (self.timeline, self.gc_pauses, self.jvms, self.helpers, self.code) = Default::default();

        let measures = &mut self.measures;
        let lost = if measures.has_callers {
            (self.run.mode, self.run.probe_cost_ns, self.run.clock) = (Mode::Time, None, None);
            (measures.is_sampled, measures.has_callers, measures.has_durations) = (true, false, false);
            " Calls between methods and measured times are kept only for the whole run."
        } else if measures.recorded.has(Measure::Bytecodes) {
            measures.recorded.set(&Measure::OF_CODE, false);
            " Counts of lines, sites and loops are kept only for the whole run."
        } else {
            ""
        };
        self.notes.insert(0, format!("This is only the scope {}.{lost}", self.scopes[0].name));
        self.methods.iter_mut().for_each(|method| method.durations = None);
        self.without_unused()
    }

    fn without_unused(mut self) -> Profile {
        let mut threads = Interner::default();
        self.samples.iter_mut().for_each(|it| it.thread = threads.intern(it.thread));
        self.threads = threads.values().iter().map(|&it| self.threads[it as usize].clone()).collect();
        let (mut frames, mut methods) = (vec![false; self.frames.len()], vec![false; self.methods.len()]);
        self.samples.iter().for_each(|it| frames[it.frame as usize] = true);
        self.entries.iter().flat_map(|it| &it.times).for_each(|it| frames[it.frame as usize] = true);
        for (index, frame) in self.frames.iter().enumerate().rev() {
            if frames[index] {
                methods[frame.method as usize] = true;
                frame.parent.inspect(|&parent| frames[parent as usize] = true);
            }
        }
        for count in &self.counts {
            if let What::Method(method) = count.what {
                methods[method as usize] = true;
            }
        }
        self.with_methods(&methods)
    }
}
