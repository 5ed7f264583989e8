//! The agent's own Java thread, which runs requests and timed jobs one at a time. It starts when first needed.

use crate::jvm::Env;
use crate::probe::workers;
use crate::{control, lock};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

type Job = Box<dyn FnOnce(&Env) + Send>;

/// `None` once the JVM is ending.
static JOBS: Mutex<Option<Vec<(Instant, Job)>>> = Mutex::new(Some(Vec::new()));
static CHANGED: Condvar = Condvar::new();

/// Runs `job` after `delay`, holding [`control::exclusive`].
pub fn after(env: &Env, delay: Duration, job: impl FnOnce(&Env) + Send + 'static) -> Result<(), String> {
    static SPAWNED: OnceLock<crate::jvm::Result<()>> = OnceLock::new();
    SPAWNED.get_or_init(|| workers::unobserved(env, || env.spawn("pprof service", run))).clone()?;
    let due = Instant::now().checked_add(delay).ok_or("that time is too far away")?;
    lock(&JOBS).as_mut().ok_or("the JVM is ending")?.push((due, Box::new(job)));
    CHANGED.notify_all();
    Ok(())
}

pub fn shut_down() {
    let _dropped = lock(&JOBS).take();
    CHANGED.notify_all();
}

fn run(env: &Env) {
    workers::mark_as_ours(env);
    while let Some(job) = next_job() {
        let _alone = control::exclusive();
        if lock(&JOBS).is_some() {
            // A job that fails must not take later ones, such as the end of a knock-out, with it.
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(env)));
        }
    }
}

fn next_job() -> Option<Job> {
    let mut guard = lock(&JOBS);
    loop {
        let jobs = guard.as_mut()?;
        let first = (0..jobs.len()).min_by_key(|&index| jobs[index].0);
        let wait = first.map_or(Duration::from_secs(3600), |first| {
            jobs[first].0.saturating_duration_since(Instant::now())
        });
        if let Some(first) = first.filter(|_| wait.is_zero()) {
            return Some(jobs.remove(first).1);
        }
        guard = CHANGED.wait_timeout(guard, wait).unwrap_or_else(PoisonError::into_inner).0;
    }
}
