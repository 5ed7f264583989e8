//! The agent's own Java thread, which runs requests and timed jobs one at a time. It starts when first needed.

use crate::jvm::Env;
use crate::probe::Probes;
use crate::support::{guarded, lock, lock_within};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long the JVM's exit waits for a running job, which the program may be holding up for ever.
const LAST_PATIENCE: Duration = Duration::from_secs(3);

type Job = Box<dyn FnOnce(&Env) + Send>;

pub struct Service {
    probes: &'static Probes,
    /// `None` once the JVM is ending.
    jobs: Mutex<Option<Vec<(Instant, Job)>>>,
    changed: Condvar,
    spawned: Mutex<bool>,
    exclusive: Mutex<()>,
}

impl Service {
    pub fn new(probes: &'static Probes) -> Self {
        let (changed, spawned, exclusive) = Default::default();
        Self { probes, jobs: Mutex::new(Some(Vec::new())), changed, spawned, exclusive }
    }

    /// Held while a request or a timed job runs or the probe class is installed, so that they see each other whole.
    pub fn exclusive(&self) -> MutexGuard<'_, ()> {
        lock(&self.exclusive)
    }

    /// Runs `job` after `delay`, holding [`Self::exclusive`], unless the JVM has begun to end by then.
    pub fn after(
        &'static self,
        env: &Env,
        delay: Duration,
        job: impl FnOnce(&Env) + Send + 'static,
    ) -> Result<(), String> {
        self.start(env)?;
        let due = Instant::now().checked_add(delay).ok_or("that time is too far away")?;
        if let Some(jobs) = lock(&self.jobs).as_mut() {
            jobs.push((due, Box::new(job)));
        }
        self.changed.notify_all();
        Ok(())
    }

    /// Runs `job` soon. If the JVM can start no thread, as when its heap is full, the calling thread does it.
    pub fn soon(&'static self, env: &Env, job: impl FnOnce(&Env) + Send + 'static) -> Result<(), String> {
        if self.start(env).is_ok() {
            return self.after(env, Duration::ZERO, job);
        }
        let _alone = self.exclusive();
        job(env);
        Ok(())
    }

    fn start(&'static self, env: &Env) -> Result<(), String> {
        let mut spawned = lock(&self.spawned);
        if !*spawned {
            self.probes.spawn(env, "pprof service", |env| self.run(env))?;
            *spawned = true;
        }
        Ok(())
    }

    /// Drops the waiting jobs, and returns [`Self::exclusive`] unless the running one takes too long.
    pub fn shut_down(&self) -> Option<MutexGuard<'_, ()>> {
        let _dropped = lock(&self.jobs).take();
        self.changed.notify_all();
        lock_within(&self.exclusive, LAST_PATIENCE)
    }

    fn run(&self, env: &Env) {
        while let Some(job) = self.next_job() {
            let _alone = self.exclusive();
            if lock(&self.jobs).is_some() {
                // A job that fails must not take later ones, such as the end of a knock-out, with it.
                guarded(|| job(env));
            }
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut guard = lock(&self.jobs);
        loop {
            let jobs = guard.as_mut()?;
            let first = (0..jobs.len()).min_by_key(|&index| jobs[index].0);
            let wait = first.map_or(Duration::from_secs(3600), |first| {
                jobs[first].0.saturating_duration_since(Instant::now())
            });
            if let Some(first) = first.filter(|_| wait.is_zero()) {
                return Some(jobs.remove(first).1);
            }
            guard = self.changed.wait_timeout(guard, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}
