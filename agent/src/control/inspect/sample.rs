//! Lets a hunt listen to the sampler for a time, beside any recording.

use crate::control::agent::Agent;
use crate::control::samplings::Sampling;
use crate::jvm::Env;
use crate::record::ThreadRecorder;
use crate::report::{assemble_samples, with_own_code};
use crate::sample::Precision;
use crate::support::lock;
use pprof_options::Options;
use pprof_options::inspect::{LONGEST_CHANGE_MS, Sampled};
use pprof_profile::stored;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Returns its number. It stops by itself when the time is up.
pub fn start(agent: &'static Agent, env: &Env, millis: u64) -> Result<u64, String> {
    let recorder = Arc::new(Mutex::new(ThreadRecorder::new(agent.methods)));
    let filled = recorder.clone();
    let _listening = agent.sampler.listen(env, Box::new(move |sample| _ = lock(&filled).take(sample)))?;
    let number = {
        let mut samplings = lock(&agent.samplings);
        samplings.last_number += 1;
        let number = samplings.last_number;
        samplings.by_number.insert(number, Sampling { recorder, since: Instant::now(), _listening });
        number
    };
    let expire = move |_: &Env| stop(agent, number);
    let limit = Duration::from_millis(millis.min(LONGEST_CHANGE_MS));
    agent.service.after(env, limit, expire).map(|()| number).inspect_err(|_| expire(env))
}

pub fn stop(agent: &Agent, number: u64) {
    // To stop listening takes the sampler's lock, so this one is released first.
    let stopped = lock(&agent.samplings).by_number.remove(&number);
    drop(stopped);
}

pub fn read(agent: &Agent, env: &Env, number: u64) -> Result<Sampled<stored::Profile>, String> {
    let found = lock(&agent.samplings).by_number.get(&number).map(|it| (it.recorder.clone(), it.since));
    let (recorder, since) = found.ok_or("the samples were dropped, as the command came too late for them")?;
    agent.threads.all().iter().for_each(|thread| thread.refresh_name(env));
    agent.sampler.flush();
    let (profile, threads, is_coarse) = {
        let ThreadRecorder { recording, threads, .. } = &*lock(&recorder);
        let threads = threads.values().iter().map(|(thread, _)| thread.0 as u32).collect();
        let is_coarse = recording.common_precisions().any(|(precision, _)| *precision == Precision::Coarse);
        (assemble_samples(recording, since.elapsed(), agent.methods, agent.probes), threads, is_coarse)
    };
    let options = match agent.session.get() {
        Some(session) => session.options.clone(),
        None => Options::parse("").map_err(|error| error.to_string())?,
    };
    Ok(Sampled { profile: (&with_own_code(profile, env, &options)).into(), threads, is_coarse })
}
