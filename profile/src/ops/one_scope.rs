//! Narrows a profile to one of its scopes.

use crate::analysis::derive::derive_times;
use crate::model::{Interner, Method, Mode, Node, PathTime, Place, PlaceTime, Profile, Scope, Thread};
use pprof_options::{glob_matches, nearest};
use std::collections::BTreeMap;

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
    pub fn only_scope(&self, index: usize) -> Profile {
        let scope = &self.scopes[index];
        let mut narrowing = Narrowing::new(self);
        let mut renumbered = |pairs: &[(u32, u64)]| -> Vec<_> {
            pairs.iter().map(|&(method, count)| (narrowing.methods.intern(method), count)).collect()
        };
        let (calls, bytecodes) = (renumbered(&scope.calls), renumbered(&scope.bytecodes));
        let mut part = Profile {
            version: self.version,
            run: self.run.clone(),
            skipped: self.skipped.clone(),
            notes: self.notes.clone(),
            states: self.states.clone(),
            origins: self.origins.clone(),
            ..Profile::default()
        };
        for time in self.place_times.iter().filter(|it| it.scope == Some(index as u32)) {
            let (thread, place) = (narrowing.threads.intern(time.thread), narrowing.place(time.place));
            part.place_times.push(PlaceTime { thread, place, scope: Some(0), ..*time });
        }
        narrowing.fill(&mut part);
        calls.iter().for_each(|&(method, calls)| part.methods[method as usize].calls = calls);
        bytecodes.iter().for_each(|&(method, work)| part.methods[method as usize].bytecodes = Some(work));
        part.scopes.push(Scope { calls, bytecodes, ..scope.clone() });
        part.paths = paths(&part);
        (part.run.samples, part.run.unwalked_samples) =
            (part.place_times.iter().map(|it| it.samples).sum(), 0);
        derive_times(&mut part);

        let mode = self.run.mode;
        let lost = if mode.records_edges() {
            (part.run.mode, part.run.probe_cost_ns, part.run.clock) = (Mode::Time, None, None);
            " Calls between methods and measured times are kept only for the whole run."
        } else if mode.records_lines() {
            " Counts of lines, sites and loops are kept only for the whole run."
        } else {
            ""
        };
        part.notes.insert(0, format!("This is only the scope {}.{lost}", scope.name));
        part
    }
}

/// Gives new indexes to what the scope refers to.
struct Narrowing<'a> {
    whole: &'a Profile,
    methods: Interner<u32>,
    threads: Interner<u32>,
    nodes: Interner<Node>,
    places: Interner<Place>,
    new_places: Vec<Option<u32>>,
}

impl<'a> Narrowing<'a> {
    fn new(whole: &'a Profile) -> Self {
        let (methods, threads, nodes, places) = Default::default();
        Self { whole, methods, threads, nodes, places, new_places: vec![None; whole.places.len()] }
    }

    fn place(&mut self, place: u32) -> u32 {
        let old = &self.whole.places;
        let ancestors = std::iter::successors(Some(place), |&it| old[it as usize].parent);
        let missing: Vec<u32> = ancestors.take_while(|&it| self.new_places[it as usize].is_none()).collect();
        for &index in missing.iter().rev() {
            let Place { parent, node, line } = old[index as usize];
            let parent = parent.and_then(|it| self.new_places[it as usize]);
            let method = self.methods.intern(self.whole.nodes[node as usize].method);
            let node = self
                .nodes
                .intern(Node { parent: parent.map(|it| self.places.values()[it as usize].node), method });
            self.new_places[index as usize] = Some(self.places.intern(Place { parent, node, line }));
        }
        self.new_places[place as usize].expect("just added")
    }

    fn fill(self, part: &mut Profile) {
        let method = |&index: &u32| {
            let it = &self.whole.methods[index as usize];
            let (lines, sites, loops) = Default::default();
            Method { calls: 0, bytecodes: None, durations: None, lines, sites, loops, ..it.clone() }
        };
        let thread = |&index: &u32| {
            let it = &self.whole.threads[index as usize];
            Thread { name: it.name.clone(), count: it.count, calls: Vec::new() }
        };
        part.methods = self.methods.values().iter().map(method).collect();
        part.threads = self.threads.values().iter().map(thread).collect();
        (part.nodes, part.places) = (self.nodes.into_values(), self.places.into_values());
    }
}

fn paths(profile: &Profile) -> Vec<PathTime> {
    let mut paths: BTreeMap<_, PathTime> = BTreeMap::new();
    for time in &profile.place_times {
        let (state, node) = (&profile.states[time.state as usize], profile.places[time.place as usize].node);
        if state.idle {
            continue;
        }
        let path = PathTime { thread: time.thread, node, ..PathTime::default() };
        let path = paths.entry((time.thread, node)).or_insert(path);
        if state.waiting.is_some() {
            path.waiting_ns += time.ns;
        } else {
            path.running_ns += time.ns;
            path.samples += time.samples;
        }
    }
    paths.into_values().collect()
}
