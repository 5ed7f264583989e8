//! The beat of a thread that samples.

use crate::support::{guarded, lock};
use pprof_native::clock::{sleep_precisely, wait_until};
use std::sync::Mutex;
use std::thread::Thread;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Ticker(Mutex<Option<Thread>>);

impl Ticker {
    /// Runs `round` on the calling thread until another takes over. It returns the time until the next, or `None` to
    /// wait for `wake`.
    pub fn run(&self, mut round: impl FnMut() -> Option<Duration>) {
        let me = std::thread::current();
        lock(&self.0).replace(me.clone()).inspect(Thread::unpark);
        sleep_precisely();
        while lock(&self.0).as_ref().is_some_and(|runner| runner.id() == me.id()) {
            let started = Instant::now();
            match guarded(&mut round).unwrap_or(Some(Duration::from_secs(1))) {
                // Uneven steps keep the looks from falling in step with a periodic program. A rest after a long
                // round lets threads that start or end have the lock.
                Some(step) => wait_until(
                    (started + step.mul_f64(0.75 + fastrand::f64() / 2.0)).max(Instant::now() + step / 2),
                ),
                None => std::thread::park(),
            }
        }
    }

    pub fn wake(&self) {
        lock(&self.0).iter().for_each(Thread::unpark);
    }
}
