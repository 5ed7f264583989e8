//! Lets a hunt listen to the sampler for a time, beside any recording.

use crate::control::agent::Agent;
use crate::control::lookouts::Posted;
use crate::jvm::{Env, tool};
use crate::methods::{Entry, MethodName, Registry};
use crate::record::Lookout;
use crate::report::with_own_code;
use crate::support::lock;
use pprof_options::Options;
use pprof_options::inspect::{LONGEST_CHANGE_MS, Watched};
use pprof_profile::{Frame, Interner, Kind, Measures, Method, Mode, Profile, Sample, State, Thread, stored};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Returns the number that ends it. If nobody does that in time, the samples are dropped.
pub fn begin(agent: &'static Agent, env: &Env, millis: u64) -> Result<u64, String> {
    let lookout = Arc::new(Mutex::new(Lookout::new(agent.methods)));
    let filled = lookout.clone();
    let listening = agent.sampler.listen(env, Box::new(move |sample| lock(&filled).take(sample)))?;
    let number = {
        let mut lookouts = lock(&agent.lookouts);
        lookouts.last_number += 1;
        let number = lookouts.last_number;
        lookouts.posted.insert(number, Posted { lookout, listening, since: Instant::now() });
        number
    };
    let expire = move |_: &Env| drop(recall(agent, number));
    let limit = Duration::from_millis(millis.min(LONGEST_CHANGE_MS));
    agent.service.after(env, limit, expire).map(|()| number).inspect_err(|_| expire(env))
}

fn recall(agent: &Agent, number: u64) -> Option<Posted> {
    lock(&agent.lookouts).posted.remove(&number)
}

pub fn end(agent: &Agent, env: &Env, number: u64) -> Result<Watched<stored::Profile>, String> {
    let Posted { lookout, listening, since } =
        recall(agent, number).ok_or("the samples were dropped, as the command came too late for them")?;
    agent.threads.all().iter().for_each(|thread| thread.refresh_name(env));
    drop(listening);
    let (duration, lookout) = (since.elapsed(), lock(&lookout));
    let mut profile = profile(&lookout, &agent.methods.lock());
    (profile.run.duration_ns, profile.run.command) =
        (duration.as_nanos() as u64, tool::facts().command.clone());
    let options = match agent.session.get() {
        Some(session) => session.options.clone(),
        None => Options::parse("").map_err(|error| error.to_string())?,
    };
    Ok(Watched {
        profile: (&with_own_code(profile, env, &options)).into(),
        threads: lookout.threads.values().map(|thread| thread.os.0 as u32).collect(),
        is_coarse: lookout.is_coarse(),
    })
}

/// Only the places and their times, with a row for each real thread.
fn profile(lookout: &Lookout, registry: &Registry) -> Profile {
    let (mut profile, mut ids) = (Profile::default(), Interner::default());
    let tree = &lookout.tree;
    let frame = |step: crate::record::tree::Step| Frame {
        parent: step.parent,
        method: ids.intern(step.frame.method),
        line: step.frame.line,
    };
    profile.frames = (0..tree.places()).map(|index| tree.place(index)).map(frame).collect();
    profile.measures = Measures::of(Mode::Sample);
    for entry in ids.into_values().into_iter().map(|id| registry.get(id)) {
        let MethodName { class, name, descriptor } = entry.map(Entry::name).unwrap_or_default();
        let kind = entry.map_or(Kind::Unprobed, |entry| entry.kind);
        profile.methods.push(Method { class, name, descriptor, kind, ..Method::default() });
    }
    for doing in lookout.states.values() {
        let lock = doing.lock.as_deref().map(String::from);
        profile.states.push(State { waiting: doing.waiting, lock, idle: doing.idle, ..State::default() });
    }
    for (thread, seen) in (0..).zip(lookout.threads.values()) {
        profile.threads.push(Thread { name: seen.name.clone(), count: 1 });
        for (spot, time) in &seen.times {
            let (place, state, ns, samples) = (spot.place, spot.state, time.ns, time.samples);
            let measure = profile.states[state as usize].measure();
            profile.samples.push(Sample {
                thread,
                frame: place,
                state,
                scope: None,
                measure,
                value: ns,
                samples,
            });
        }
    }
    profile
}
