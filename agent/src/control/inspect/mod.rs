//! Serves `hunt` and `knockout`.

pub mod changes;
mod methods;
mod sample;

use super::agent::Agent;
use super::overriding;
use crate::instrument::overrides::Action;
use crate::jvm::Env;
use pprof_bytecode::ReturnValue;
use pprof_native::thread::OsThread;
use pprof_options::MethodName;
use pprof_options::control::Reply;
use pprof_options::inspect::{Inspection, Reading};

pub fn serve(agent: &'static Agent, env: &Env, inspection: Inspection) -> Reply {
    match inspection {
        Inspection::Methods { class } => reply(methods::declared_by(env, &class)?),
        Inspection::Count { methods, millis } => {
            reply(changes::begin(agent, env, &methods, Action::Count, millis)?)
        }
        Inspection::KnockOut { methods, returns, millis } => {
            let value = returns.map_or(ReturnValue::Default, ReturnValue::Literal);
            reply(changes::begin(agent, env, &methods, Action::Return(value), millis)?)
        }
        Inspection::Restore { change } => reply(changes::end(agent, env, change)?),
        Inspection::Read { threads, methods } => reply(read(agent, env, &threads, &methods)),
        Inspection::StartSampling { millis } => reply(sample::start(agent, env, millis)?),
        Inspection::ReadSamples { sampling } => reply(sample::read(agent, env, sampling)?),
        Inspection::StopSampling { sampling } => {
            sample::stop(agent, sampling);
            reply(())
        }
    }
}

fn reply(value: impl serde::Serialize) -> Reply {
    serde_json::to_value(value).map_err(|error| error.to_string())
}

fn read(agent: &Agent, env: &Env, threads: &[u32], methods: &[MethodName]) -> Reading {
    /// On a busy machine we may lose the CPU between reading the counts and the clocks.
    const ATTEMPTS: usize = 5;
    const MOST_SKEW_NS: u64 = 2_000_000;

    let clocks = || threads.iter().map(|&id| OsThread(id.into()).cpu_ns()).collect::<Vec<_>>();
    let mut reading = Reading::default();
    for _ in 0..ATTEMPTS {
        let before = clocks();
        let calls = overriding::calls(agent, env, methods);
        reading = Reading { calls, cpu_ns: clocks(), at_ns: agent.born.elapsed().as_nanos() as u64 };
        if before
            .iter()
            .zip(&reading.cpu_ns)
            .all(|(from, to)| to.unwrap_or(0) <= from.unwrap_or(0) + MOST_SKEW_NS)
        {
            break;
        }
    }
    reading
}
