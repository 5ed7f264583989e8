//! Threads for calls into the JVM that the program can hold up for ever, so that whoever needs the answer can give up.

use crate::jvm::Env;
use crate::probe::Probes;
use crate::support::{guarded, lock};
use pprof_native::thread::OsThread;
use std::collections::VecDeque;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

const MOST_THREADS: usize = 8;
/// Patience is counted in steps, so that a long pause of the whole JVM takes only one.
const STEP: Duration = Duration::from_millis(100);
const STEPS: usize = 30;

type Job = Box<dyn FnOnce(&Env) + Send>;

pub struct BlockingCalls {
    probes: &'static Probes,
    queue: Mutex<Queue>,
    added: Condvar,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Job>,
    threads: usize,
    /// Those of the threads that have begun.
    serving: Vec<OsThread>,
    /// Jobs that were given up on, and have not yet ended.
    overdue: usize,
}

impl BlockingCalls {
    pub fn new(probes: &'static Probes) -> Self {
        Self { probes, queue: Mutex::default(), added: Condvar::new() }
    }

    /// Starts a thread if none is free.
    pub fn ensure_free_thread(&'static self, env: &Env) {
        let is_short = |queue: &Queue| queue.threads <= queue.overdue && queue.threads < MOST_THREADS;
        if is_short(&lock(&self.queue))
            && self.probes.spawn(env, "pprof blocking calls", |env| self.serve(env)).is_ok()
        {
            lock(&self.queue).threads += 1;
        }
    }

    /// `None` if `work` is held up. It still runs to its end.
    pub fn run<T: Send + 'static>(
        &'static self,
        env: &Env,
        work: impl FnOnce(&Env) -> T + Send + 'static,
    ) -> Option<T> {
        let mut queue = lock(&self.queue);
        // A job can lead to another, and must not wait for itself.
        if queue.threads == 0 || queue.serving.contains(&OsThread::current()) {
            drop(queue);
            return Some(work(env));
        }
        let (sender, receiver) = channel();
        queue.waiting.push_back(Box::new(move |env| {
            let outcome = guarded(|| work(env));
            let mut queue = lock(&self.queue);
            queue.overdue -= usize::from(sender.send(outcome).is_err());
        }));
        let steps = if queue.overdue < queue.threads { STEPS } else { 0 };
        drop(queue);
        self.added.notify_one();
        for _ in 0..steps {
            match receiver.recv_timeout(STEP) {
                // This call waits for the end of a pause.
                Err(RecvTimeoutError::Timeout) => drop(env.current_platform_thread()),
                answered => return answered.ok().flatten(),
            }
        }
        let mut queue = lock(&self.queue);
        let last_chance = receiver.try_recv();
        queue.overdue += usize::from(last_chance.is_err());
        drop(receiver);
        last_chance.ok().flatten()
    }

    fn serve(&self, env: &Env) {
        lock(&self.queue).serving.push(OsThread::current());
        loop {
            let queue = self.added.wait_while(lock(&self.queue), |queue| queue.waiting.is_empty());
            let job = queue.unwrap_or_else(PoisonError::into_inner).waiting.pop_front();
            job.into_iter().for_each(|job| job(env));
        }
    }
}
