//! The samples of any profile as stacks of methods and lines, for the code that analyses them.

use crate::model::{Method, Profile, State, Wait};

static UNKNOWN: State = State { waiting: None, lock: None, idle: false, inside: None, throwing: false };

pub(crate) struct LineStacks<'a> {
    pub(crate) profile: &'a Profile,
    /// A parent comes before its children.
    pub(crate) frames: Vec<Frame>,
    /// Without idle time.
    pub(crate) times: Vec<Time<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) parent: Option<u32>,
    pub(crate) method: u32,
    /// 0 if it is not known.
    pub(crate) line: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Time<'a> {
    /// The stack's last frame.
    pub(crate) frame: u32,
    pub(crate) state: &'a State,
    pub(crate) scope: Option<u32>,
    pub(crate) running_ns: u64,
    pub(crate) waiting_ns: u64,
    pub(crate) samples: u64,
}

impl Time<'_> {
    /// Without the waiting that any code meets, wherever it happens to be.
    pub(crate) fn caused_ns(&self) -> u64 {
        let is_chance = matches!(self.state.waiting, Some(Wait::Cpu | Wait::GcPause | Wait::Jvm));
        self.running_ns + if is_chance { 0 } else { self.waiting_ns }
    }
}

impl<'a> LineStacks<'a> {
    /// An older or imported profile gives stacks without lines and states.
    pub(crate) fn of(profile: &'a Profile) -> Self {
        if profile.place_times.is_empty() {
            let frames =
                profile.nodes.iter().map(|it| Frame { parent: it.parent, method: it.method, line: 0 });
            let times = profile.paths.iter().map(|it| Time {
                frame: it.node,
                state: &UNKNOWN,
                scope: None,
                running_ns: it.running_ns,
                waiting_ns: it.waiting_ns,
                samples: it.samples,
            });
            return Self { profile, frames: frames.collect(), times: times.collect() };
        }
        let frames = profile.places.iter().map(|it| Frame {
            parent: it.parent,
            method: profile.nodes[it.node as usize].method,
            line: it.line,
        });
        let times = profile.place_times.iter().filter_map(|it| {
            let state = &profile.states[it.state as usize];
            let (running_ns, waiting_ns) = if state.waiting.is_some() { (0, it.ns) } else { (it.ns, 0) };
            let time =
                Time { frame: it.place, state, scope: it.scope, running_ns, waiting_ns, samples: it.samples };
            (!state.idle).then_some(time)
        });
        Self { profile, frames: frames.collect(), times: times.collect() }
    }

    pub(crate) fn frame(&self, frame: u32) -> Frame {
        self.frames[frame as usize]
    }

    pub(crate) fn method(&self, frame: u32) -> &'a Method {
        &self.profile.methods[self.frame(frame).method as usize]
    }

    /// For each frame, the nearest one that `is_wanted` from it towards the root. That may be the frame itself.
    pub(crate) fn nearest(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<Option<u32>> {
        let mut nearest: Vec<Option<u32>> = Vec::with_capacity(self.frames.len());
        for (index, frame) in (0..).zip(&self.frames) {
            let below = frame.parent.and_then(|parent| nearest[parent as usize]);
            nearest.push(if is_wanted(index) { Some(index) } else { below });
        }
        nearest
    }

    /// The frame and its callers, towards the root.
    pub(crate) fn stack(&self, frame: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(frame), |&frame| self.frame(frame).parent)
    }
}
