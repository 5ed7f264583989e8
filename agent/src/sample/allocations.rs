//! The source of samples of memory: the JVM reports an object, and its thread reads its own stack.
//!
//! The thread leaves the rest to the ticker, so that it never waits for a profile that is being written.

use super::described::Described;
use super::names::Names;
use super::sink::{Activity, Frame, Precision, Sample, Sink, Stack};
use super::thinning::{Chances, Spacing};
use crate::instrument::Instrumenter;
use crate::jvm::flags::Flags;
use crate::jvm::heap_sampler::{self, Countdown};
use crate::jvm::{self, Env, MethodId, Object, Tracked, tool};
use crate::methods::Methods;
use crate::session::Session;
use crate::support::lock;
use crate::threads::{LiveThread, Threads};
use pprof_frameworks::generated::stable_name;
use pprof_native::thread::OsThread;
use pprof_options::{Alloc, Probe};
use pprof_profile::SiteKind;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

/// The JVM's mean distance, from which each thread's own is derived. An event takes 0.2 µs in a loop, and 1 µs in a service.
const INTERVAL: u32 = 32 << 10;
/// Before JDK 25 (JDK-8356372), arrays near the mean distance lose bytes to what follows them whenever they do not fit
/// in their thread's buffer. In all they lose about half of the share that the distance has of a buffer.
/// Smaller arrays do harm too: at a quarter of a buffer, the objects among them get up to 9% too much.
const SAMPLES_IN_A_BUFFER: u64 = 16;
/// With so many to choose from, the choice errs little more than it would with all objects.
const SAMPLES_FOR_A_STACK: u64 = 32;
/// The frames to make room for, in turn.
const DEPTHS: [usize; 3] = [1 << 10, 1 << 13, 1 << 20];
/// With more than this many waiting, the ticker is behind, and a thread hands them over itself.
const MAX_WAITING: usize = 2_000;
/// With `live`, stacks are so much closer together, since a leak is a tiny part of what is allocated.
const CLOSER_FOR_LIVE: f64 = 4.0;
const MAX_DESCRIBED: usize = 20_000;

pub struct Allocations {
    sink: &'static dyn Sink,
    threads: &'static Threads,
    instrumenter: &'static Instrumenter,
    /// The JVM's mean distance; 0 unless its sampler is ours.
    interval: AtomicU32,
    /// The mean distance between the objects that get a stack.
    distance: AtomicU64,
    is_recording: AtomicBool,
    is_live: AtomicBool,
    chances: Chances,
    countdown: OnceLock<Option<Countdown>>,
    uses_countdown: AtomicBool,
    /// Nobody enters the JVM while holding these.
    inbox: Mutex<Inbox>,
    names: Mutex<Names>,
}

#[derive(Default)]
struct Inbox {
    waiting: Vec<Allocation>,
    /// `None` if the user has named the distance.
    spacing: Option<Spacing>,
    described: FxHashMap<MethodId, Arc<Described>>,
    /// The instrumenter's, when those were described. A retransformation moves their lines.
    epoch: u64,
}

struct Allocation {
    thread: Arc<LiveThread>,
    scope: u32,
    at: Instant,
    /// Each method with its bytecode offset, outermost first.
    frames: Option<Vec<(Arc<Described>, i64)>>,
    class: String,
    size: u64,
    bytes: f64,
    object: Option<Arc<Tracked>>,
}

impl Allocations {
    pub fn new(
        sink: &'static dyn Sink,
        methods: &'static Methods,
        threads: &'static Threads,
        instrumenter: &'static Instrumenter,
    ) -> Self {
        let (interval, distance, is_recording, chances, countdown, uses_countdown, inbox) =
            Default::default();
        let names = Names::new(methods).into();
        Self {
            sink,
            threads,
            instrumenter,
            interval,
            distance,
            is_recording,
            is_live: false.into(),
            chances,
            countdown,
            uses_countdown,
            inbox,
            names,
        }
    }

    /// Takes the JVM's sampler if the session wants it, or notes why it cannot.
    pub fn begin_session(&self, env: &Env, session: &Session) {
        let (distance, spacing) = match session.options.alloc {
            Alloc::Off => return,
            Alloc::Auto => (INTERVAL, Some(Spacing::default())),
            Alloc::Every(bytes) => (bytes, None),
        };
        // Compiled code then takes its objects from the heap itself, unseen.
        if Flags::find().and_then(|flags| flags.is_on("UseTLAB")) == Some(false) {
            return session.note(
                "There are no bytes by method: with -XX:-UseTLAB, the JVM's samples miss most.".into(),
            );
        }
        if let Err(error) = heap_sampler::acquire(INTERVAL.min(distance)) {
            return session.note(match error {
                jvm::Error::Missing(_) => {
                    "There are no bytes by method: a JVM samples allocations only from JDK 11 on.".into()
                }
                _ => {
                    "There are no bytes by method: another agent is sampling allocations, which only one can."
                        .into()
                }
            });
        }
        // Finding it enters the JVM, and sessions begin one at a time.
        let uses_countdown = session.options.probe != Probe::Portable;
        if uses_countdown && self.countdown.get().is_none() {
            let _ = self.countdown.set(Countdown::find(env));
        }
        self.uses_countdown.store(uses_countdown, SeqCst);
        self.is_live.store(session.options.live, SeqCst);
        lock(&self.inbox).spacing = spacing;
        self.distance.store(distance.into(), SeqCst);
        self.interval.store(INTERVAL.min(distance), SeqCst);
        session.has_allocations.store(true, SeqCst);
        self.set_recording(Some(env), self.is_recording.load(SeqCst));
    }

    pub(super) fn restart_spacing(&self) {
        if let Some(spacing) = &mut lock(&self.inbox).spacing {
            *spacing = Spacing::default();
            self.distance.store(INTERVAL.into(), Relaxed);
        }
    }

    pub fn end_session(&self, _: &Env) {
        if self.interval.swap(0, SeqCst) > 0 {
            let _ = heap_sampler::release();
        }
        *lock(&self.inbox) = Inbox::default();
    }

    /// There is no `env` when the JVM can no longer be asked.
    pub fn set_recording(&self, env: Option<&Env>, on: bool) {
        self.is_recording.store(on, SeqCst);
        if env.is_some() && self.interval.load(SeqCst) > 0 {
            let _ = heap_sampler::listen(on);
        }
    }

    /// Chooses the calling thread's distance to its next sample. Returns the mean of the last, unless nothing is sampled.
    pub fn draw(&self, env: &Env) -> Option<f64> {
        thread_local!(static MEAN: Cell<Option<u64>> = const { Cell::new(None) });
        let interval = u64::from(Some(self.interval.load(Relaxed)).filter(|&it| it > 0)?);
        let countdown =
            self.countdown.get().filter(|_| self.uses_countdown.load(Relaxed)).and_then(Option::as_ref);
        let mean = countdown.map(|countdown| {
            let fitting = countdown.buffer_bytes(env) as u64 / SAMPLES_IN_A_BUFFER;
            let distance = self.distance.load(Relaxed);
            let mean = if tool::facts().java_version < 25 {
                fitting.clamp(interval / 2, 2 * interval)
            } else {
                (distance / SAMPLES_FOR_A_STACK).clamp(2 * interval, 8 * interval)
            };
            let mean = mean.min(distance);
            countdown.set(
                env,
                (-(1.0 - fastrand::f64()).ln() * mean as f64) as usize + 1,
                MEAN.get().is_none(),
            );
            mean
        });
        Some(MEAN.replace(mean).unwrap_or(interval) as f64)
    }

    /// The calling thread has allocated an object that the JVM chose.
    pub fn sampled(&self, env: &Env, object: &Object, class: &Object, size: u64) -> Option<()> {
        let interval = self.draw(env).filter(|_| self.is_recording.load(Relaxed))?;
        // Few sites have both the same height of the machine's stack and the same size.
        let height = std::ptr::from_ref(&interval) as usize;
        let (distance, top) = (self.distance.load(Relaxed) as f64, || (height, env.own_stack_trace(4).ok()));
        let bytes = self.chances.weigh(size, [interval, distance], height, top)?;
        let thread = self.threads.find(OsThread::current()).filter(|it| !it.is_ours.load(Relaxed))?;
        let (scope, at) = (thread.label.scope().load(Relaxed), Instant::now());
        let (frames, class) = (self.own_stack(env), env.class_name(class).ok()?);
        let object = self.is_live.load(Relaxed).then(|| Arc::new(Tracked::new(env, object)));
        let mut inbox = lock(&self.inbox);
        if let Some(spacing) = &mut inbox.spacing {
            let closer = if object.is_some() { CLOSER_FOR_LIVE } else { 1.0 };
            self.distance
                .store((spacing.after(frames.as_ref().map_or(0, Vec::len)) / closer) as u64, Relaxed);
        }
        inbox.waiting.push(Allocation { thread, scope, at, frames, class, size, bytes, object });
        let is_full = inbox.waiting.len() > MAX_WAITING;
        drop(inbox);
        is_full.then(|| self.flush())
    }

    fn own_stack(&self, env: &Env) -> Option<Vec<(Arc<Described>, i64)>> {
        let whole = |&depth: &usize| env.own_stack_trace(depth).ok().filter(|it| it.len() < depth);
        let (trace, epoch) = (DEPTHS.iter().find_map(whole)?, self.instrumenter.epoch.load(Relaxed));
        let mut frames = Vec::with_capacity(trace.len());
        let mut inbox = lock(&self.inbox);
        if std::mem::replace(&mut inbox.epoch, epoch) != epoch || inbox.described.len() > MAX_DESCRIBED {
            inbox.described.clear();
        }
        for &jvm::Frame { method, location } in trace.iter().rev() {
            if !inbox.described.contains_key(&method) {
                drop(inbox);
                let described = Arc::new(Described::of(env, method)?);
                inbox = lock(&self.inbox);
                inbox.described.insert(method, described);
            }
            frames.push((inbox.described[&method].clone(), location));
        }
        Some(frames)
    }

    /// Gives the sink all that has been sampled.
    pub fn flush(&self) {
        let mut names = lock(&self.names);
        let waiting = std::mem::take(&mut lock(&self.inbox).waiting);
        for Allocation { thread, scope, at, frames, class, size, bytes, object } in waiting {
            let frames: Option<Vec<Frame>> = frames.and_then(|all| {
                all.iter().map(|(method, location)| method.frame(*location, &mut names)).collect()
            });
            let class = SiteKind::New.readable_target(&class);
            self.sink.take(&Sample {
                thread: &thread,
                stack: frames.as_deref().map_or(Stack::Unwalked, Stack::Frames),
                seen_at: at,
                start: at,
                weight_ns: 0,
                unmounted: None,
                activity: Activity::Allocating {
                    class: stable_name(&class).into(),
                    size,
                    bytes: bytes as u64,
                    object,
                },
                scope,
                entry: 0,
                precision: Precision::Exact,
            });
        }
    }
}
