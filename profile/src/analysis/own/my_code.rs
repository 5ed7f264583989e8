//! The "my code" view: all time and waiting, charged to the nearest frame of the user's own code.

use super::code::OwnCode;
use super::start_up::StartUp;
use crate::analysis::line_stacks::{Frame, LineStacks, Time};
use crate::model::{Kind, Profile};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Each sample with the frame that answers for it.
pub(crate) struct OwnTime<'a> {
    pub(crate) stacks: LineStacks<'a>,
    /// For each frame, the nearest own one.
    pub(crate) own: Vec<Option<u32>>,
    /// Without start-up.
    pub(crate) charged: Vec<Charged<'a>>,
    /// The running time of `charged`.
    pub(crate) running_ns: u64,
    pub(crate) start_up_ns: u64,
    /// The program's threads ran with no own frame on the stack.
    pub(crate) elsewhere_ns: u64,
}

pub(crate) struct Charged<'a> {
    pub(crate) time: Time<'a>,
    pub(crate) at: Frame,
    /// The frame without probes or of a library that `at` had called.
    pub(crate) callee: Option<u32>,
}

impl<'a> OwnTime<'a> {
    pub(crate) fn of(profile: &'a Profile) -> Self {
        let (code, stacks) = (OwnCode::of(profile), LineStacks::of(profile));
        let is_own: Vec<bool> = profile.methods.iter().map(|it| code.contains(it)).collect();
        let own = stacks.nearest(|frame| is_own[stacks.frame(frame).method as usize]);
        let callees = stacks.nearest(|frame| {
            stacks.frame(frame).parent.is_some_and(|parent| own[frame as usize] == Some(parent))
        });
        let start_up = StartUp::find(&stacks, &own);
        let (mut charged, mut start_up_ns, mut elsewhere_ns) = (Vec::new(), 0, 0);
        for &time in &stacks.times {
            let frame = time.frame as usize;
            let is_one_time = time.scope.is_some_and(|scope| profile.scopes[scope as usize].is_one_time());
            match own[frame] {
                _ if is_one_time || start_up.contains(&time) => start_up_ns += time.running_ns,
                Some(at) => {
                    let callee = callees[frame].filter(|&callee| callee > at);
                    charged.push(Charged { time, at: stacks.frame(at), callee });
                }
                None if matches!(stacks.method(time.frame).kind, Kind::Jvm | Kind::Gc) => {}
                None => elsewhere_ns += time.running_ns,
            }
        }
        let running_ns = charged.iter().map(|it| it.time.running_ns).sum();
        Self { stacks, own, charged, running_ns, start_up_ns, elsewhere_ns }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MyCode {
    /// By running time, then by waiting.
    pub methods: Vec<MyMethod>,
    /// The running time of `methods`.
    pub running_ns: u64,
    /// Running time that is left out: loading classes, libraries' initialisers, and starting a server.
    pub start_up_ns: u64,
    /// Running time of the program's threads with no own frame on the stack.
    pub elsewhere_ns: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MyMethod {
    pub method: u32,
    pub charge: Charge,
    /// The known lines, by the time that they caused.
    pub lines: Vec<(u32, Charge)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Charge {
    pub running_ns: u64,
    pub waiting_ns: u64,
    /// Both, without queueing for a CPU and the JVM's pauses, which any code meets.
    pub caused_ns: u64,
    /// The samples behind `running_ns`.
    pub samples: u64,
}

impl Charge {
    pub(crate) fn add(&mut self, time: &Time) {
        self.running_ns += time.running_ns;
        self.waiting_ns += time.waiting_ns;
        self.caused_ns += time.caused_ns();
        self.samples += if time.running_ns > 0 { time.samples } else { 0 };
    }
}

impl MyCode {
    pub fn of(profile: &Profile) -> Self {
        Self::from_time(&OwnTime::of(profile))
    }

    pub(crate) fn from_time(time: &OwnTime) -> Self {
        let mut sums: BTreeMap<u32, (Charge, BTreeMap<u32, Charge>)> = BTreeMap::new();
        for Charged { time, at, .. } in &time.charged {
            let (charge, lines) = sums.entry(at.method).or_default();
            charge.add(time);
            if at.line > 0 {
                lines.entry(at.line).or_default().add(time);
            }
        }
        let mut methods: Vec<MyMethod> = Vec::new();
        for (method, (charge, lines)) in sums {
            let mut lines = Vec::from_iter(lines);
            lines.sort_by_key(|(_, it)| Reverse(it.caused_ns));
            methods.push(MyMethod { method, charge, lines });
        }
        methods.sort_by_key(|it| Reverse((it.charge.running_ns, it.charge.waiting_ns)));
        let &OwnTime { running_ns, start_up_ns, elsewhere_ns, .. } = time;
        Self { methods, running_ns, start_up_ns, elsewhere_ns }
    }
}
