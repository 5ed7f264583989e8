//! Samples for as long as it takes to know a pool's stacks.

use super::pools::{Pool, Time};
use super::samples::{Samples, Sampling, count};
use crate::live::agent::Agent;
use crate::live::terminal::Interrupt;
use anyhow::Result;
use pprof_options::inspect::LONGEST_CHANGE_MS;
use std::time::Duration;

const ENOUGH_SAMPLES: u64 = 200;
/// Threads that seldom run are sampled for up to this many windows, and well within the agent's limit.
const MOST_WINDOWS: u32 = 10;

pub(super) fn sample(
    agent: &Agent,
    interrupt: &Interrupt,
    window: Duration,
    is_enough: impl Fn(&Samples) -> bool,
) -> Result<Samples> {
    let sampling = Sampling::start(agent, window * MOST_WINDOWS)?;
    let mut windows = MOST_WINDOWS.min((LONGEST_CHANGE_MS / 2 / window.as_millis() as u64) as u32);
    loop {
        interrupt.sleep(window)?;
        let samples = sampling.read()?;
        windows -= 1;
        if windows == 0 || is_enough(&samples) {
            return Ok(samples);
        }
    }
}

pub(super) fn is_enough(samples: &Samples, pool: &Pool, time: Time) -> bool {
    count(&pool.samples(samples, time)) >= ENOUGH_SAMPLES
}
