//! Tells the work that a program does once, to get going, from the work that it is there for.

use crate::analysis::Analysis;
use crate::analysis::callers::is_jdk;
use crate::model::{Kind, Sample};
use pprof_frameworks::loading;

/// Less than this of the user's code, called by a framework on its threads, does not make a server.
const SERVING_NS: u64 = 100_000_000;
/// More than most programs have classes: a method that asks for one this often asks for the same again.
const MANY_LOOK_UPS: u64 = 20_000;

pub(super) struct StartUp {
    /// For each frame.
    is_under: Vec<bool>,
    /// For each frame, whether it is the `main` of a server.
    is_server_main: Vec<bool>,
}

impl StartUp {
    /// `own` has the nearest own frame of each frame.
    pub(super) fn find(profile: &Analysis, own: &[Option<u32>]) -> Self {
        let is_own = |frame: u32| own[frame as usize] == Some(frame);
        let initialiser = profile.nearest(|frame| {
            let method = profile.method_at(frame);
            !is_own(frame) && loading::is_initialising(&method.name)
        });
        // A library may initialise a class of the user's, whose work is the user's all the same.
        let is_initialising = |frame: usize| initialiser[frame] > own[frame];

        let is_library = |frame: u32| {
            let method = profile.method_at(frame);
            !is_own(frame) && method.kind != Kind::Jvm && !is_jdk(&method.class)
        };
        let main = profile.nearest(|frame| profile.method_at(frame).is_main());
        let hand_over = profile.nearest(|frame| {
            let caller = profile.frame(frame).parent;
            let is_from_main = caller.is_some_and(|it| is_own(it) && main[it as usize] == caller);
            is_from_main && is_library(frame) && profile.calls(profile.frame(frame).method).weight() <= 1
        });
        let starting = profile.nearest(|frame| {
            let method = profile.method_at(frame);
            loading::starts_service(&method.class, &method.name)
        });
        let framework = profile.nearest(|frame| own[frame as usize].is_none() && is_library(frame));
        // With `include=`, a framework's frames are not there to be seen.
        let hides_libraries = !profile.run.include.is_empty();
        let is_served = |sample: &&Sample| {
            let frame = sample.frame as usize;
            own[frame].is_some() && main[frame].is_none() && (hides_libraries || framework[frame].is_some())
        };
        let serves = profile.samples.iter().filter(is_served).map(|it| profile.caused_ns(it)).sum::<u64>()
            >= SERVING_NS;

        let is_under = (0..profile.frames.len())
            .map(|it| is_initialising(it) || starting[it].is_some() || serves && hand_over[it].is_some());
        let is_server_main =
            (0..).zip(&main).map(|(frame, &main)| serves && is_own(frame) && main == Some(frame));
        Self { is_under: is_under.collect(), is_server_main: is_server_main.collect() }
    }

    pub(super) fn contains(&self, profile: &Analysis, sample: &Sample) -> bool {
        let inside = profile.state(sample).inside.as_deref().unwrap_or_default();
        let is_one_time = sample.scope.is_some_and(|scope| profile.scopes[scope as usize].is_one_time());
        let is_hand_over =
            self.is_server_main[sample.frame as usize] && !inside.is_empty() && !is_jdk(inside);
        let is_loading = loading::is_linking(inside)
            && profile.calls(profile.frame(sample.frame).method).weight() < MANY_LOOK_UPS;
        self.is_under[sample.frame as usize] || is_hand_over || is_loading || is_one_time
    }
}
