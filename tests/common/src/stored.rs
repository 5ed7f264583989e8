//! A profile with the keys of its JSON. Tests read and write this form, since it is what the manual promises.

pub use pprof_profile::stored::*;

use pprof_profile::Mode;

/// What the product makes of it.
pub fn tables(profile: &Profile) -> pprof_profile::Profile {
    profile.clone().try_into().unwrap()
}

/// An empty profile of this run.
pub fn of_run(run: pprof_profile::Run) -> Profile {
    let run = Run { no_call_counts: !run.mode.records_calls(), run, ..Run::default() };
    Profile { version: VERSION, run, ..Profile::default() }
}

/// Gives its methods, lines, edges and scopes the times of its samples.
pub fn derive_times(profile: &mut Profile) {
    let mut sampled = profile.clone();
    if sampled.run.mode == Mode::Exact {
        sampled.run.mode = Mode::Graph;
    }
    for it in &mut sampled.methods {
        (it.self_ns, it.total_ns, it.self_waiting_ns, it.total_waiting_ns) = Default::default();
    }
    sampled.scopes.iter_mut().for_each(|it| (it.running_ns, it.waiting_ns) = (0, 0));
    let derived = Profile::from(&tables(&sampled));
    (profile.methods, profile.edges, profile.scopes) = (derived.methods, derived.edges, derived.scopes);
}

pub fn total_calls(profile: &Profile) -> u64 {
    profile.methods.iter().map(|it| it.calls).sum()
}

pub fn running_ns(profile: &Profile) -> u64 {
    profile.methods.iter().map(|it| it.self_ns).sum()
}

pub fn waiting_ns(profile: &Profile) -> u64 {
    profile.methods.iter().map(|it| it.self_waiting_ns).sum()
}

/// What `report --scope` makes of it.
pub fn only_scope(profile: &Profile, name: &str) -> Profile {
    let whole = tables(profile);
    let scope = whole.find_scope(name).unwrap();
    (&whole.only_scope(scope)).into()
}

/// Of pairs of a method and a count.
pub fn sum(pairs: &[(u32, u64)]) -> u64 {
    pairs.iter().map(|it| it.1).sum()
}
