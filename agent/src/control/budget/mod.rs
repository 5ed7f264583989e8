//! `budget=`: takes the probes out of the most-called methods until their estimated cost fits.

mod policy;

use super::agent::Agent;
use super::recording;
use crate::jvm::Env;
use crate::methods::Probing;
use crate::session::Session;
use crate::support::lock;
use policy::Policy;
use pprof_native::thread::OsThread;
use pprof_options::Mode;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::time::Duration;

const SHORTEST_PERIOD: Duration = Duration::from_millis(100);
const LONGEST_PERIOD: Duration = Duration::from_secs(1);
/// Less CPU time than this says too little about call rates.
const ENOUGH_CPU_NS: u64 = 50_000_000;

pub struct Budget {
    agent: &'static Agent,
    policy: Policy,
    period: Duration,
    calls: FxHashMap<u32, u64>,
    cpu_ns: FxHashMap<OsThread, u64>,
}

impl Budget {
    pub fn new(agent: &'static Agent, share: f64) -> Self {
        let calls = agent.recorder.lock().lifetime_probes().clone();
        Self {
            agent,
            policy: Policy::new(share),
            period: SHORTEST_PERIOD,
            calls,
            cpu_ns: cpu_by_thread(agent),
        }
    }

    pub fn check_periodically(mut self, env: &Env, session: &Arc<Session>) -> Result<(), String> {
        self.agent.after(env, session, self.period, move |env, session| {
            let relieved = self.relieve(session, env);
            self.period = if relieved { SHORTEST_PERIOD } else { (self.period * 5 / 4).min(LONGEST_PERIOD) };
            self.check_periodically(env, session)
        })
    }

    fn relieve(&mut self, session: &Session, env: &Env) -> bool {
        let cpu_ns = cpu_by_thread(self.agent);
        let used = |(thread, ns): (&OsThread, &u64)| {
            ns.saturating_sub(self.cpu_ns.get(thread).copied().unwrap_or(0))
        };
        let used_ns: u64 = cpu_ns.iter().map(used).sum();
        if used_ns < ENOUGH_CPU_NS {
            return false;
        }
        let calls = recording::collected(self.agent, env).lifetime_probes().clone();
        let before = std::mem::replace(&mut self.calls, calls);
        self.cpu_ns = cpu_ns;

        let already = lock(&session.findings).relieved.clone();
        let known = self.agent.methods.lock();
        let cost = |(&id, &calls): (&u32, &u64)| {
            let calls = calls - before.get(&id).copied().unwrap_or(0);
            Some((id, calls as f64 * cost_ns(self.agent, session.options.mode, known.get(id)?.probing)))
        };
        let costs = self.calls.iter().filter(|(id, _)| !already.contains(id)).filter_map(cost).collect();
        let chosen = self.policy.choose(costs, used_ns as f64);
        let classes: FxHashSet<_> =
            chosen.iter().filter_map(|&id| Some(known.get(id)?.name().class)).collect();
        drop(known);
        if !chosen.is_empty() {
            lock(&session.findings).relieved.extend(&chosen);
            self.agent.instrumenter.retransform(env, &classes);
        }
        !chosen.is_empty()
    }
}

fn cpu_by_thread(agent: &Agent) -> FxHashMap<OsThread, u64> {
    agent.threads.all().iter().filter_map(|thread| Some((thread.os, thread.os.cpu_ns()?))).collect()
}

/// What a probed call adds to a real program, with the JIT's share.
fn cost_ns(agent: &Agent, mode: Mode, probing: Probing) -> f64 {
    match probing {
        Probing::Frame if mode.records_durations() => agent.probes.timing.cost_ns(),
        Probing::Frame => 4.0,
        _ if mode.records_edges() => 2.5,
        // This is for each counter passed, and most share the load of their thread's block.
        _ if mode.records_lines() => 0.6,
        _ => 1.0,
    }
}
