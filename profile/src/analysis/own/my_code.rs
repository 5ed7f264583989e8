//! The "my code" view: all time and waiting, charged to the nearest frame of the user's own code.

use super::start_up::StartUp;
use crate::analysis::{Analysis, GroupBy, Row, Selection, rollup};
use crate::model::{Frame, Kind, Measure, Sample};

pub struct MyCode<'a> {
    pub profile: &'a Analysis<'a>,
    /// For each frame, the nearest own one.
    pub own: Vec<Option<u32>>,
    start_up: StartUp,
    /// Without start-up and idle time.
    pub charged: Vec<Charged>,
    /// The running time of `charged`.
    pub running_ns: u64,
    /// Running time that is left out: loading classes, libraries' initialisers, and starting a server.
    pub start_up_ns: u64,
    /// Running time of the program's threads with no own frame on the stack.
    pub elsewhere_ns: u64,
}

/// A sample with the frame that answers for it.
pub struct Charged {
    pub sample: Sample,
    pub at: Frame,
    /// The frame without probes or of a library that `at` had called.
    pub callee: Option<u32>,
}

impl Charged {
    pub fn running_ns(&self) -> u64 {
        self.sample.of(Measure::Running)
    }
}

impl<'a> MyCode<'a> {
    pub fn of(profile: &'a Analysis<'a>) -> Self {
        let is_own: Vec<bool> = profile.methods.iter().map(|it| profile.own_code().contains(it)).collect();
        let own = profile.nearest(|frame| is_own[profile.frame(frame).method as usize]);
        let callees = profile
            .nearest(|frame| profile.frame(frame).parent.is_some_and(|it| own[frame as usize] == Some(it)));
        let start_up = StartUp::find(profile, &own);
        let (charged, running_ns, start_up_ns, elsewhere_ns) = Default::default();
        let mut mine = Self { profile, own, start_up, charged, running_ns, start_up_ns, elsewhere_ns };
        for &sample in profile.times() {
            let ns = sample.of(Measure::Running);
            if let Some(at) = mine.charge(&sample) {
                let callee = callees[sample.frame as usize].filter(|&callee| callee > at);
                mine.charged.push(Charged { sample, at: profile.frame(at), callee });
                mine.running_ns += ns;
            } else if mine.start_up.contains(profile, &sample) {
                mine.start_up_ns += ns;
            } else if !matches!(profile.method_at(sample.frame).kind, Kind::Jvm | Kind::Gc) {
                mine.elsewhere_ns += ns;
            }
        }
        mine
    }

    /// The frame that answers for the sample, if it is the user's and no part of start-up.
    pub fn charge(&self, sample: &Sample) -> Option<u32> {
        self.own[sample.frame as usize].filter(|_| !self.start_up.contains(self.profile, sample))
    }

    pub fn is_start_up(&self, sample: &Sample) -> bool {
        self.start_up.contains(self.profile, sample)
    }

    pub fn rollup(&self, by: GroupBy) -> Vec<Row> {
        rollup(self.profile, Selection::Samples(&|sample| self.charge(sample)), by)
    }
}
