//! The sums of the samples by line and state. Past a cap they are dropped whole: `paths` still has their time.

use crate::analysis::derive::derive_lines;
use crate::model::{Interner, Place, PlaceTime, Profile, State};
use pprof_frameworks::generated::stable_name;
use rustc_hash::FxHashMap;

const MAX_ENTRIES: usize = 2_000_000;

/// Where the entries of one profile's lists went in the sum.
pub(super) struct Moved<'a> {
    pub threads: &'a [u32],
    pub nodes: &'a [u32],
    pub scopes: &'a [u32],
}

/// A thread, a place, a state and a scope.
type Spot = (u32, u32, u32, Option<u32>);

#[derive(Default)]
pub(super) struct Places {
    places: Interner<Place>,
    states: Interner<State>,
    times: FxHashMap<Spot, (u64, u64)>,
    /// Some profile had places, so their loss is worth a note.
    had_any: bool,
    /// They would cover only a part of the time.
    is_dropped: bool,
}

impl Places {
    pub(super) fn add(&mut self, profile: &Profile, moved: Moved<'_>) {
        self.had_any |= !profile.place_times.is_empty();
        let is_full = self.places.values().len().max(self.times.len()) > MAX_ENTRIES;
        if self.is_dropped || is_full || profile.place_times.is_empty() && !profile.paths.is_empty() {
            return self.drop_all();
        }
        let mut places: Vec<u32> = Vec::with_capacity(profile.places.len());
        for place in &profile.places {
            let parent = place.parent.map(|parent| places[parent as usize]);
            places.push(self.places.intern(Place {
                parent,
                node: moved.nodes[place.node as usize],
                ..*place
            }));
        }
        let states: Vec<u32> = profile.states.iter().map(|state| self.states.intern(stable(state))).collect();
        for time in &profile.place_times {
            let scope = time.scope.map(|scope| moved.scopes[scope as usize]);
            let (thread, place) = (moved.threads[time.thread as usize], places[time.place as usize]);
            let sum = self.times.entry((thread, place, states[time.state as usize], scope)).or_default();
            *sum = (sum.0 + time.ns, sum.1 + time.samples);
        }
    }

    pub(super) fn drop_all(&mut self) {
        *self = Self { had_any: self.had_any, is_dropped: true, ..Self::default() };
    }

    pub(super) fn store_in(self, profile: &mut Profile) {
        if self.is_dropped && self.had_any && profile.has_times() {
            profile.notes.push(
                "Times by line and kinds of waiting are left out: a profile lacks them, or there were too many."
                    .into(),
            );
        }
        let times = self.times.into_iter().map(|((thread, place, state, scope), (ns, samples))| PlaceTime {
            thread,
            place,
            state,
            scope,
            ns,
            samples,
        });
        profile.place_times = times.collect();
        profile.place_times.sort_unstable_by_key(|it| (it.thread, it.place, it.state, it.scope));
        (profile.places, profile.states) = (self.places.into_values(), self.states.into_values());
        if self.had_any {
            derive_lines(profile);
        }
    }
}

fn stable(state: &State) -> State {
    let stable = |name: &Option<String>| name.as_deref().map(|name| stable_name(name).into_owned());
    State { lock: stable(&state.lock), inside: stable(&state.inside), ..state.clone() }
}
