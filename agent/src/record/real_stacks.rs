//! Samples real stacks through JVMTI, to find the time in code without probes.

use super::gaps::RealFrame;
use super::{recorder, ticker, watch_of};
use crate::jvm::{Env, MethodId};
use crate::probe::{shim, workers};
use crate::registry::registry;
use crate::session::{self, Session};
use crate::{lock, transform};
use pprof_options::Verdict;
use pprof_profile::Kind;
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::thread::Thread;
use std::time::{Duration, Instant};

/// A deeper stack is not used, since its bottom would be missing.
const MAX_FRAMES: usize = 4096;
const MAX_CACHED_METHODS: usize = 200_000;

static THREAD: Mutex<Option<Thread>> = Mutex::new(None);

/// Starts the thread, or wakes it for a new session.
pub fn start(env: &Env) -> Result<(), String> {
    static SPAWNED: std::sync::OnceLock<crate::jvm::Result<()>> = std::sync::OnceLock::new();
    SPAWNED.get_or_init(|| workers::unobserved(env, || env.spawn("pprof stack sampler", run))).clone()?;
    lock(&THREAD).iter().for_each(Thread::unpark);
    Ok(())
}

fn run(env: &Env) {
    workers::mark_as_ours(env);
    *lock(&THREAD) = Some(std::thread::current());
    loop {
        match session::current().filter(|session| session.samples_real_stacks()) {
            Some(session) => Looker { env, session: &session, frames: FxHashMap::default(), epoch: 0 }.run(),
            None => std::thread::park(),
        }
    }
}

struct Looker<'a> {
    env: &'a Env,
    session: &'a Session,
    /// What each method met so far is in a path; `None` if it is not shown.
    frames: FxHashMap<MethodId, Option<RealFrame>>,
    epoch: u64,
}

impl Looker<'_> {
    fn run(&mut self) {
        // The program's threads stand still for a part of each look, so looks get a set share of the time.
        let rest_factor = if self.session.options.all_frames { 20 } else { 80 };
        let mut usual_cost = Duration::ZERO;
        while self.session.is_current() {
            // One look may wait through a whole GC pause, which is no cost of ours.
            let cost = self.look_at_threads().min(usual_cost * 2 + Duration::from_micros(50));
            usual_cost = (usual_cost * 7 + cost) / 8;
            let interval = ticker::interval().unwrap_or(Duration::from_millis(10));
            let rest = (usual_cost * rest_factor)
                .max(interval.clamp(Duration::from_micros(200), Duration::from_secs(1)));
            std::thread::park_timeout(rest);
        }
    }

    /// Returns the time that the JVM took to give the stacks.
    fn look_at_threads(&mut self) -> Duration {
        let epoch = crate::retransform::epoch();
        if std::mem::replace(&mut self.epoch, epoch) != epoch || self.frames.len() > MAX_CACHED_METHODS {
            self.frames.clear();
        }
        let mut wanted = Vec::new();
        let all = workers::all();
        let mut state = recorder();
        for worker in all {
            let watch = watch_of(&mut state.watches, worker);
            wanted.extend(std::mem::take(&mut watch.wants_look).then_some((worker, watch.running)));
        }
        drop(state);

        let mut cost = Duration::ZERO;
        for (worker, running) in wanted {
            let Some(thread) = worker.thread() else { continue };
            let carries = worker.is_carrier.load(std::sync::atomic::Ordering::Relaxed);
            let mounted = carries.then(|| self.env.mounted_on(&thread)).flatten();
            let target = mounted.as_deref().unwrap_or(&thread);
            let started = Instant::now();
            let trace = self.env.stack_trace(target, MAX_FRAMES);
            cost += started.elapsed();
            let running = running && self.env.is_runnable(target);
            let Some(trace) = trace.ok().filter(|trace| trace.len() < MAX_FRAMES) else { continue };
            let mut stack: Vec<_> =
                trace.iter().rev().filter_map(|frame| self.frame(frame.method, frame.location)).collect();
            if !self.session.options.all_frames {
                stack.dedup_by(|next, last| next == last && matches!(next, RealFrame::Unprobed(_)));
            }
            if let Some(gaps) = &mut recorder().gaps {
                gaps.learn(worker.index, &stack, running);
            }
        }
        cost
    }

    fn frame(&mut self, method: MethodId, location: i64) -> Option<RealFrame> {
        if let Some(&known) = self.frames.get(&method) {
            return known;
        }
        let frame = self.classify(method, location < 0);
        self.frames.insert(method, frame);
        frame
    }

    fn classify(&self, method: MethodId, is_native: bool) -> Option<RealFrame> {
        let (env, options) = (self.env, &self.session.options);
        let name = env.method_name(method).ok()?;
        // A hidden class, such as a lambda's wrapper, has a slash in its name.
        if name.class.contains('/') || name.class.replace('.', "/") == shim::CLASS {
            return None;
        }
        let class = env.declaring_class(method).ok()?;
        let loader = transform::loader_kind(env, env.loader_of(&class).ok()?.as_deref());
        let obsolete = env.is_obsolete(method);
        let verdict = options.filter.class(&name.class, loader).method(&name.name);

        let mut registry = registry();
        let known = registry
            .find(&name.class, &name.name, &name.descriptor)
            .filter(|_| matches!(verdict, Verdict::In));
        if let Some(id) = known {
            // Code that was already running when its class got probes has none.
            match (registry.get(id)?.kind, obsolete) {
                (_, true) => return Some(RealFrame::Unprobed(id)),
                (Kind::Probed, _) => return Some(RealFrame::Probed(id)),
                (Kind::Counted, _) => return None,
                _ => {}
            }
        }
        let id = match verdict {
            _ if options.all_frames => {
                let kind = if is_native { Kind::Native } else { Kind::Unprobed };
                registry.register(&name.class, &name.name, &name.descriptor, kind)
            }
            Verdict::Excluded(pattern) if options.excluded_to_package => {
                registry.register(&pattern.label_for(&name.class), "", "", Kind::Package)
            }
            _ => None,
        };
        id.map(RealFrame::Unprobed)
    }
}
