//! What threads waited for, and the idle time that is in no other figure.

use crate::analysis::derive::{derive_lines, derive_scopes, derive_times};
use crate::model::{PathTime, Profile, Wait};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The waiting of one kind at one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waited {
    pub wait: Wait,
    pub lock: Option<String>,
    pub method: u32,
    /// 0 if it is not known.
    pub line: u32,
    pub ns: u64,
    pub samples: u64,
}

impl Wait {
    pub fn label(self) -> &'static str {
        match self {
            Self::Lock => "lock",
            Self::Park => "park",
            Self::Sleep => "sleep",
            Self::ObjectWait => "Object.wait",
            Self::Native => "I/O or native",
            Self::GcPause => "GC pause",
            Self::Cpu => "queue for a CPU",
            Self::Jvm => "JVM",
        }
    }
}

impl Profile {
    /// The longest first, without idle time.
    pub fn waits(&self) -> Vec<Waited> {
        let mut sums: BTreeMap<_, (u64, u64)> = BTreeMap::new();
        for time in &self.place_times {
            let (state, place) = (&self.states[time.state as usize], self.places[time.place as usize]);
            if let Some(wait) = state.waiting.filter(|_| !state.idle) {
                let method = self.nodes[place.node as usize].method;
                let sum = sums.entry((wait, &state.lock, method, place.line)).or_default();
                *sum = (sum.0 + time.ns, sum.1 + time.samples);
            }
        }
        let waits = sums.into_iter().map(|((wait, lock, method, line), (ns, samples))| Waited {
            wait,
            lock: lock.clone(),
            method,
            line,
            ns,
            samples,
        });
        let mut waits: Vec<Waited> = waits.collect();
        waits.sort_by_key(|it| Reverse(it.ns));
        waits
    }

    /// The time that threads waited for work.
    pub fn idle_ns(&self) -> u64 {
        self.idle_paths().map(|path| path.waiting_ns).sum()
    }

    pub(crate) fn idle_paths(&self) -> impl Iterator<Item = PathTime> {
        self.place_times.iter().filter(|time| self.states[time.state as usize].idle).map(|time| PathTime {
            thread: time.thread,
            node: self.places[time.place as usize].node,
            waiting_ns: time.ns,
            ..PathTime::default()
        })
    }
}

/// The profile with its idle time counted as waiting.
pub fn with_idle(profile: &Profile) -> Profile {
    // Deriving the whole again would replace the times that `exact` measured.
    let mut idle = Profile {
        methods: profile.methods.clone(),
        nodes: profile.nodes.clone(),
        paths: profile.idle_paths().collect(),
        ..Profile::default()
    };
    derive_times(&mut idle);

    let mut sum = profile.clone();
    for (method, idle) in sum.methods.iter_mut().zip(idle.methods) {
        method.self_waiting_ns += idle.self_waiting_ns;
        method.total_waiting_ns += idle.total_waiting_ns;
    }
    let mut paths: BTreeMap<_, PathTime> = sum.paths.iter().map(|it| ((it.thread, it.node), *it)).collect();
    for path in idle.paths {
        paths
            .entry((path.thread, path.node))
            .and_modify(|it| it.waiting_ns += path.waiting_ns)
            .or_insert(path);
    }
    sum.paths = paths.into_values().collect();
    for state in sum.states.iter_mut().filter(|state| state.idle) {
        (state.idle, state.waiting) = (false, state.waiting.or(Some(Wait::Park)));
    }
    if !sum.place_times.is_empty() {
        derive_lines(&mut sum);
        derive_scopes(&mut sum);
    }
    sum
}
