//! One tick: a sample of each thread's shadow stack.

use super::activity::Activity;
use super::{Recorder, watch_of};
use crate::probe::block::Top;
use crate::probe::workers::Worker;
use pprof_profile::PathTime;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;

/// The samples of a thread since they were last collected.
#[derive(Default)]
pub struct Sampled {
    /// By node of the tree.
    pub paths: FxHashMap<u32, PathTime>,
    pub samples: u64,
    pub torn: u64,
}

/// What the ticker remembers of one thread.
#[derive(Default)]
pub struct Watch {
    pub sampled: Sampled,
    pub row: Option<usize>,
    pub track: Option<u64>,
    pub running: bool,
    /// The thread has run since its real stack was last looked at.
    pub wants_look: bool,
    activity: Activity,
    top: Top,
    /// The frames of `top`.
    frames: Vec<u32>,
    torn: bool,
    /// The last sample's node, and all that it was made from besides the frames.
    node: Option<(NodeKey, Option<u32>)>,
}

#[derive(Clone, Copy, PartialEq)]
struct NodeKey {
    running: bool,
    in_pause: bool,
    gaps_version: u64,
}

/// Buffers that the ticker reuses.
#[derive(Default)]
pub struct Scratch {
    frames: Vec<u32>,
    path: Vec<u32>,
}

struct Tick {
    now_ns: u64,
    weight_ns: u64,
    in_pause: bool,
}

impl Recorder {
    pub(super) fn tick(&mut self, workers: &[&Worker], scratch: &mut Scratch) {
        let in_pause = self.collect_pauses();
        if !self.is_recording() {
            return;
        }
        let now_ns = self.recorded().as_nanos() as u64;
        let recording = &mut self.recording;
        let weight_ns = now_ns - std::mem::replace(&mut recording.ticked_ns, now_ns);
        recording.ticks += 1;
        let interval_ns = recording.interval_ns();
        recording.timeline.begin_tick(now_ns, interval_ns);
        let tick = Tick { now_ns, weight_ns, in_pause };
        workers.iter().for_each(|worker| self.sample(worker, &tick, scratch));
        self.recording.timeline.end_tick(interval_ns, &self.recording.tree);
    }

    fn sample(&mut self, worker: &Worker, tick: &Tick, scratch: &mut Scratch) {
        let Some(thread) = worker.os_thread().filter(|_| !worker.is_ours.load(Relaxed) && !worker.is_muted())
        else {
            return;
        };
        let watch = watch_of(&mut self.watches, worker);
        let top = worker.block.top();
        let moved = top != watch.top;
        if moved {
            worker.block.read_stack(top, &mut scratch.frames);
            watch.torn = !self.known_stacks.verify(top, &mut scratch.frames, &watch.frames);
            std::mem::swap(&mut watch.frames, &mut scratch.frames);
            (watch.top, watch.node) = (top, None);
        }
        if top.is_empty() && self.gaps.is_none() {
            return;
        }

        let was_running = watch.running;
        let on_cpu = watch.activity.is_running(thread, moved, tick.now_ns, tick.weight_ns);
        let pause = self.gc_frame.filter(|_| tick.in_pause && was_running && !on_cpu);
        let running = on_cpu || pause.is_some();
        watch.running = running;
        watch.wants_look |= running || was_running || watch.node.is_none();

        let gaps_version = self.gaps.as_ref().map_or(0, |gaps| gaps.version);
        let key = NodeKey { running, in_pause: pause.is_some(), gaps_version };
        let tree = &mut self.recording.tree;
        let node = watch.node.filter(|&(known, _)| known == key).map(|(_, node)| node).unwrap_or_else(|| {
            scratch.path.clear();
            match &self.gaps {
                Some(gaps) => gaps.fill(worker.index, &watch.frames, running, &mut scratch.path),
                None => scratch.path.extend(&watch.frames),
            }
            scratch.path.extend(pause);
            tree.intern(&scratch.path)
        });
        watch.node = Some((key, node));
        let Some(node) = node else { return };

        let time = watch.sampled.paths.entry(node).or_default();
        *(if running { &mut time.running_ns } else { &mut time.waiting_ns }) += tick.weight_ns;
        time.samples += u64::from(running);
        watch.sampled.samples += 1;
        watch.sampled.torn += u64::from(watch.torn);
        self.recording.timeline.add(&mut watch.track, node, !running, tree);
    }
}
