//! Finds the classes that an attach must not change, since a call has long been computing in them.
//!
//! HotSpot interprets a call whose class is changed until it returns, and never compiles it again. A call that has
//! looped for long is told from many short ones by its code: the JIT swapped that in mid-call (on-stack replacement).

use super::agent::Agent;
use crate::jvm::Env;
use crate::sample::{Activity, Sample, Stack};
use crate::session::Session;
use crate::support::lock;
use pprof_options::{Options, Pattern, Probe};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Gives a busy thread some samples even where it gets a tenth of a CPU, and the kernel's timers tick 100 times a second.
const LOOK: Duration = Duration::from_millis(400);
/// How much slower a hot loop ran once interpreted. One that has a thread's time over this would double that time.
const SLOWDOWN: u64 = 30;

#[derive(Default)]
struct Thread {
    running_ns: u64,
    /// The methods that were on every stack, each with the time spent in its own replaced code.
    lasting: Option<FxHashMap<u32, u64>>,
}

impl Thread {
    fn take(&mut self, sample: &Sample) {
        let Stack::Frames(frames) = sample.stack else { return };
        let lasting = self.lasting.get_or_insert_with(|| frames.iter().map(|it| (it.method, 0)).collect());
        lasting.retain(|method, _| frames.iter().any(|it| it.method == *method));
        if sample.activity == Activity::Running {
            self.running_ns += sample.weight_ns;
            lasting.entry(sample.thread.osr_method.load(Relaxed)).and_modify(|ns| *ns += sample.weight_ns);
        }
    }

    /// A thread that hardly runs can afford it.
    fn long_calls(&self) -> impl Iterator<Item = u32> {
        let least_ns = self.running_ns.max(LOOK.as_nanos() as u64 / 4) / SLOWDOWN;
        self.lasting.iter().flatten().filter(move |(_, ns)| **ns >= least_ns).map(|(method, _)| *method)
    }
}

/// Looks at the running threads for a moment, and tells the session of each class that it is to leave alone.
pub fn find(agent: &'static Agent, env: &Env, session: &Session) {
    let options = &session.options;
    // The portable probe promises to read none of the JVM's internals.
    if !options.mode.records_calls() || options.probe == Probe::Portable {
        return;
    }
    let threads = Arc::new(Mutex::new(FxHashMap::<_, Thread>::default()));
    let seen = threads.clone();
    let take = move |sample: &Sample| lock(&seen).entry(sample.thread.id).or_default().take(sample);
    if let Ok(_listening) = agent.sampler.listen(env, Box::new(take)) {
        std::thread::sleep(LOOK);
    }
    let ids: Vec<_> = lock(&threads).values().flat_map(Thread::long_calls).collect();
    let methods: Vec<_> =
        ids.into_iter().filter_map(|id| Some(agent.methods.lock().get(id)?.name())).collect();
    let unnamed = methods.into_iter().filter(|method| !is_named(options, &method.class));
    lock(&session.findings).long_calls = unnamed.map(|method| (method.class, method.name)).collect();
}

/// A package or a wildcard names no class, unless the option cannot do without it.
fn is_named(options: &Options, class: &str) -> bool {
    let own_name = class.rsplit(['.', '$']).next().unwrap_or(class);
    let names = |pattern: &Pattern| pattern.names_class(class) && pattern.to_string().contains(own_name);
    let needed = [&options.roots, &options.knockouts, &options.scopes.patterns];
    options.filter.includes().iter().any(names)
        || needed.into_iter().flatten().any(|it| it.may_match_class(class))
}
