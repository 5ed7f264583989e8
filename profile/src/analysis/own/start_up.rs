//! Tells the work that a program does once, to get going, from the work that it is there for.

use super::choice::is_main;
use crate::analysis::callers::is_jdk;
use crate::analysis::line_stacks::{LineStacks, Time};
use crate::model::Kind;

/// Less than this of the user's code, called by a framework on its threads, does not make a server.
const SERVING_NS: u64 = 100_000_000;

/// How the JVM enters Java to load and link code.
const LOADING: [&str; 3] =
    ["java.lang.ClassLoader.loadClass", "java.lang.Class.forName", "java.lang.invoke.MethodHandleNatives."];

pub(super) struct StartUp {
    /// For each frame.
    is_under: Vec<bool>,
    /// For each frame, whether it is the `main` of a server.
    is_server_main: Vec<bool>,
}

impl StartUp {
    /// `own` has the nearest own frame of each frame.
    pub(super) fn find(stacks: &LineStacks, own: &[Option<u32>]) -> Self {
        let is_own = |frame: u32| own[frame as usize] == Some(frame);
        let initialiser = stacks.nearest(|frame| {
            let method = stacks.method(frame);
            !is_own(frame) && matches!(&*method.name, "<clinit>" | "loadClass")
        });
        // A library may initialise a class of the user's, whose work is the user's all the same.
        let is_initialising = |frame: usize| initialiser[frame] > own[frame];

        let is_library = |frame: u32| {
            let method = stacks.method(frame);
            !is_own(frame) && method.kind != Kind::Jvm && !is_jdk(&method.class)
        };
        let main = stacks.nearest(|frame| is_main(stacks.method(frame)));
        let hand_over = stacks.nearest(|frame| {
            let caller = stacks.frame(frame).parent;
            let is_from_main = caller.is_some_and(|it| is_own(it) && main[it as usize] == caller);
            is_from_main && is_library(frame) && stacks.method(frame).calls <= 1
        });
        let framework = stacks.nearest(|frame| own[frame as usize].is_none() && is_library(frame));
        // With `include=`, a framework's frames are not there to be seen.
        let hides_libraries = !stacks.profile.run.include.is_empty();
        let is_served = |time: &&Time| {
            let frame = time.frame as usize;
            own[frame].is_some() && main[frame].is_none() && (hides_libraries || framework[frame].is_some())
        };
        let serves = stacks.times.iter().filter(is_served).map(Time::caused_ns).sum::<u64>() >= SERVING_NS;

        let is_under =
            (0..stacks.frames.len()).map(|it| is_initialising(it) || serves && hand_over[it].is_some());
        let is_server_main =
            (0..).zip(&main).map(|(frame, &main)| serves && is_own(frame) && main == Some(frame));
        Self { is_under: is_under.collect(), is_server_main: is_server_main.collect() }
    }

    pub(super) fn contains(&self, time: &Time) -> bool {
        let inside = time.state.inside.as_deref().unwrap_or_default();
        let is_hand_over = self.is_server_main[time.frame as usize] && !inside.is_empty() && !is_jdk(inside);
        self.is_under[time.frame as usize] || is_hand_over || LOADING.iter().any(|it| inside.starts_with(it))
    }
}
