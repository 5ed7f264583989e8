//! A profile's methods, threads and counts.

use crate::methods::{Entries, Entry, MethodName, Probing};
use crate::probe::Probes;
use crate::record::{Ending, Recording};
use crate::session::Findings;
use pprof_options::Loader;
use pprof_profile::{Count, Kind, Label, Measure, Measures, Method, Profile, Run, Thread, What};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::Ordering::Relaxed;

pub struct Builder<'a> {
    pub profile: Profile,
    /// The profile's index for each method id.
    pub indexes: FxHashMap<u32, u32>,
    /// And for each scope id.
    pub scopes: FxHashMap<u32, u32>,
    pub recording: &'a Recording,
    pub ending: &'a Ending,
    pub registry: &'a Entries,
    findings: &'a Findings,
    /// Some thread's calls are missing, of whatever methods.
    lacks_a_thread: bool,
}

impl<'a> Builder<'a> {
    pub fn new(
        run: Run,
        (recording, ending): (&'a Recording, &'a Ending),
        registry: &'a Entries,
        findings: &'a Findings,
        probes: &Probes,
    ) -> Self {
        let profile = Profile { measures: Measures::of(run.mode), run, ..Profile::default() };
        let lacks_a_thread = probes.counter_pool.out_of_address_space.load(Relaxed);
        Self {
            profile,
            indexes: FxHashMap::default(),
            scopes: FxHashMap::default(),
            recording,
            ending,
            registry,
            findings,
            lacks_a_thread,
        }
    }

    /// The index of the method's row, which is added if need be.
    pub fn method(&mut self, id: u32) -> u32 {
        if let Some(&index) = self.indexes.get(&id) {
            return index;
        }
        let entry = self.registry.get(id);
        let method = entry.map(Entry::name).unwrap_or_default();
        let kind = entry.map_or(Kind::Unprobed, |entry| self.kind(id, entry));
        let calls_at_least = self.lacks_calls(id, kind, &method);
        let MethodName { class, name, descriptor } = method;
        let source_file = entry.and_then(|entry| entry.source_file).map(|it| it.to_string());
        let index = self.profile.methods.len() as u32;
        self.profile.methods.push(Method {
            class,
            name,
            descriptor,
            kind,
            calls_at_least,
            source_file,
            ..Method::default()
        });
        self.indexes.insert(id, index);
        index
    }

    pub fn lacks_calls(&self, id: u32, kind: Kind, method: &MethodName) -> bool {
        self.findings.relieved.contains(&id)
            || self.findings.intrinsics.contains(&id)
            || self.recording.lost_calls.contains_key(&id)
            || kind.has_probes() && (self.lacks_a_thread || self.findings.has_skipped(method))
    }

    /// The JDK's methods get theirs while some are running.
    fn has_probes_from_start(&self, id: u32) -> bool {
        let Findings { began_late, probed, .. } = self.findings;
        !began_late
            && probed.contains(&id)
            && self.registry.get(id).is_some_and(|it| it.loader != Loader::Jdk)
    }

    pub fn counts_all_calls(&self, id: u32) -> bool {
        let entry = self.registry.get(id).filter(|_| self.findings.probed.contains(&id));
        entry.is_some_and(|it| !self.lacks_calls(id, Kind::Probed, &it.name()))
    }

    /// Whether the probes prove that the method has never run, and a compiler may have inlined it all the same.
    pub fn is_dead_inlinee(&self, id: u32) -> bool {
        let is_uncalled = !self.ending.lifetime_calls.contains_key(&id) && self.has_probes_from_start(id);
        self.registry.get(id).filter(|_| is_uncalled).is_some_and(|it| {
            let kind = self.kind(id, it);
            kind.has_probes() && it.simple_name() != "<clinit>" && !self.lacks_calls(id, kind, &it.name())
        })
    }

    /// A method that was on a stack has been called, though perhaps before the recording or its probes began. No call
    /// is missing if another period has it.
    pub fn doubt_zeros(&mut self) {
        let is_period = self.profile.run.periods.is_some();
        let is_elsewhere = |id: &&u32| {
            is_period && (self.ending.lifetime_calls.contains_key(id) || self.has_probes_from_start(**id))
        };
        let ids = self.recording.rows.all.iter().flat_map(|row| row.calls.keys());
        let ids = ids.chain(self.indexes.keys().filter(is_elsewhere));
        let called: FxHashSet<u32> = ids.filter_map(|id| self.indexes.get(id).copied()).collect();
        for frame in self.profile.frames.iter().filter(|it| !called.contains(&it.method)) {
            let method = &mut self.profile.methods[frame.method as usize];
            method.calls_at_least |= method.kind.has_probes();
        }
    }

    fn kind(&self, id: u32, entry: &Entry) -> Kind {
        let mode = self.profile.run.mode;
        match entry.probing {
            _ if !mode.records_calls() => entry.kind,
            _ if !self.findings.probed.contains(&id) && !self.findings.relieved.contains(&id) => entry.kind,
            // Samples give every method a time. The clock gives one only to a method with a frame.
            Probing::Counter if mode.records_durations() => Kind::Counted,
            _ => Kind::Probed,
        }
    }

    /// Adds a thread for each row, and the calls of methods and on edges.
    pub fn add_calls(&mut self) {
        let (recording, counts) = (self.recording, self.profile.run.mode.records_calls());
        for row in &recording.rows.all {
            let mut calls: Vec<_> =
                row.calls.iter().filter(|_| counts).map(|(&id, &calls)| (id, calls)).collect();
            calls.sort_unstable();
            let label = Label::Thread(self.profile.threads.len() as u32);
            self.profile.threads.push(Thread { name: row.name.clone(), count: row.threads });
            for (id, calls) in calls {
                let method = self.method(id);
                let count = Count::of_run(What::Method(method), Measure::Calls, calls);
                self.profile.counts.extend([count, Count { label, ..count }]);
                let row = &mut self.profile.methods[method as usize];
                // A knock-out or a hunt has counted it, but only for a while.
                if !row.kind.has_probes() {
                    (row.kind, row.calls_at_least) = (Kind::Probed, true);
                }
            }
        }
        for (key, times) in &recording.edges {
            let caller = (key.caller() != 0).then(|| self.method(key.caller()));
            let edge = What::Edge { caller, callee: self.method(key.callee()) };
            self.profile.counts.push(Count::of_run(edge, Measure::Calls, times.calls));
        }
        // Without a row, a method would seem not to have been called.
        recording.lost_calls.keys().chain(&self.findings.relieved).for_each(|&id| _ = self.method(id));
    }
}
