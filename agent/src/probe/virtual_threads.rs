//! A virtual thread counts into its carrier's block, and takes its shadow stack along when it moves.
//!
//! The stack always starts at depth 0, so the tops that its frames have saved stay valid on any carrier.

use super::block::Top;
use super::stopwatch::OpenCall;
use super::workers::{self, Worker};
use super::{journal, roots};
use crate::jvm::Env;
use crate::lock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Counts the times that following began. A stack from an earlier time has missed moves.
static EPOCH: AtomicU64 = AtomicU64::new(0);

/// A shadow stack that is not in a block.
pub struct Parked {
    epoch: u64,
    top: Top,
    frames: Vec<u32>,
    open_calls: Vec<OpenCall>,
}

/// Forgets the stacks of virtual threads that have moved while nobody followed them.
pub fn start_following() {
    EPOCH.fetch_add(1, Relaxed);
    for worker in workers::all().into_iter().filter(|worker| worker.is_carrier.load(Relaxed)) {
        worker.block.set_top(Top::default());
    }
}

pub fn mounted(env: &Env) {
    workers::with_current(env, |worker| {
        worker.is_carrier.store(true, Relaxed);
        *lock(&worker.set_aside) = lift(worker);
        put_down(env, worker, env.take_parked());
    });
}

pub fn unmounting(env: &Env) {
    workers::with_current(env, |worker| {
        if let Some(parked) = lift(worker) {
            env.store_parked(parked);
        }
        let own = lock(&worker.set_aside).take();
        put_down(env, worker, own);
    });
}

fn lift(worker: &Worker) -> Option<Box<Parked>> {
    let top = Some(worker.block.top()).filter(|top| !top.is_empty())?;
    let mut frames = Vec::new();
    worker.block.read_stack(top, &mut frames);
    worker.block.set_top(Top::default());
    Some(Box::new(Parked {
        epoch: EPOCH.load(Relaxed),
        top,
        frames,
        open_calls: journal::caught_up(worker).suspend(),
    }))
}

fn put_down(env: &Env, worker: &Worker, parked: Option<Box<Parked>>) {
    if let Some(parked) = parked.filter(|parked| parked.epoch == EPOCH.load(Relaxed)) {
        worker.block.write_stack(parked.top, &parked.frames);
        journal::booked(worker).resume(&parked.open_calls);
    }
    roots::follow_stack(env, worker);
}
