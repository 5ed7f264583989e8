//! The native thread that takes the samples. It never enters the JVM, so safepoints do not bend them.

use super::recorder;
use super::sampler::Scratch;
use crate::lock;
use crate::probe::workers;
use pprof_native::clock::{sleep_precisely, wait_until};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::Thread;
use std::time::{Duration, Instant};

/// 0 while no samples are wanted.
static INTERVAL_NS: AtomicU64 = AtomicU64::new(0);
static THREAD: Mutex<Option<Thread>> = Mutex::new(None);

pub fn interval() -> Option<Duration> {
    Some(Duration::from_nanos(INTERVAL_NS.load(Relaxed))).filter(|interval| !interval.is_zero())
}

/// Ticks at this interval from now on, or with `None` not at all.
pub fn set_interval(interval: Option<Duration>) -> Result<(), String> {
    INTERVAL_NS.store(interval.map_or(0, |interval| (interval.as_nanos() as u64).max(1)), Relaxed);
    let mut thread = lock(&THREAD);
    if thread.is_none() && interval.is_some() {
        let started = std::thread::Builder::new().name("pprof ticker".into()).spawn(run);
        *thread = Some(
            started.map_err(|error| format!("cannot start the ticker thread: {error}"))?.thread().clone(),
        );
    }
    thread.iter().for_each(Thread::unpark);
    Ok(())
}

fn run() {
    sleep_precisely();
    let (mut scratch, mut due, mut random) = (Scratch::default(), Instant::now(), 0x9E37_79B9_7F4A_7C15_u64);
    loop {
        let Some(interval) = interval() else {
            std::thread::park();
            continue;
        };
        let started = Instant::now();
        let workers = workers::all();
        recorder().tick(&workers, &mut scratch);

        // Uneven steps keep the samples from falling in step with a periodic program.
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let step = interval.mul_f64(0.75 + (random >> 40) as f64 / f64::from(1 << 25));
        // After a late tick the beat starts anew. Resting as long as the work took leaves the recorder free.
        let beat = if started.saturating_duration_since(due) < interval { due.min(started) } else { started };
        due = (beat + step).max(started + (started.elapsed() * 2).min(interval * 20));
        wait_until(due);
    }
}
