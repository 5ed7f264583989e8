//! The sampler in real JVMs: its stacks, its weights, and that the program does not notice it.
#![cfg(target_os = "linux")]

mod generated;
mod platforms;
mod running;
mod signals;
mod soak;
mod stubs;
mod unmounted;
mod waiting;

use pprof_profile::State;
use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, Output, agent_flag, files_under, load_profile, repository, run_within};
use std::process::Command;
use std::time::Duration;

/// A program's output, and its profile with all frames.
struct Run {
    output: Output,
    profile: Profile,
}

/// Time that a thread spent with one stack, in one state.
struct Stretch<'a> {
    thread: &'a str,
    /// As `class.method:line`, outermost first.
    frames: Vec<String>,
    state: &'a State,
    ns: u64,
}

impl Run {
    /// `flags` come before the agent. `program` is a class of `app` and its arguments.
    fn of(jdk: &Jdk, flags: &[&str], options: &str, program: &[&str]) -> Self {
        Self::in_jvm(jdk.java().args(flags), agent_flag, options, program)
    }

    fn in_jvm(
        java: &mut Command,
        agent_flag: impl Fn(&str) -> String,
        options: &str,
        program: &[&str],
    ) -> Self {
        let classes = Jdk::all()[0].compile(&files_under(repository("tests/sampler/programs"), "java"), &[]);
        let directory = tempfile::tempdir().unwrap();
        java.current_dir(&directory).arg(agent_flag(&format!("frames=all,file=p.json,{options}")));
        java.arg("-cp").arg(classes).arg(format!("app.{}", program[0])).args(&program[1..]);
        let output = run_within(java, Duration::from_secs(600) + soak::duration());
        output.assert_success();
        Self { profile: load_profile(directory.path().join("p.json")), output }
    }

    fn stretches(&self) -> Vec<Stretch<'_>> {
        let profile = &self.profile;
        let frames = |place| {
            let places =
                std::iter::successors(Some(place), |&place: &u32| profile.places[place as usize].parent);
            let frame = |place: u32| {
                let place = profile.places[place as usize];
                let method = &profile.methods[profile.nodes[place.node as usize].method as usize];
                format!("{}.{}:{}", method.class, method.name, place.line)
            };
            places.map(frame).collect::<Vec<_>>().into_iter().rev().collect()
        };
        let stretch = |time: &pprof_testkit::stored::PlaceTime| Stretch {
            thread: &profile.threads[time.thread as usize].name,
            frames: frames(time.place),
            state: &profile.states[time.state as usize],
            ns: time.ns,
        };
        profile.place_times.iter().map(stretch).collect()
    }

    fn running_ns(&self, wanted: impl Fn(&Stretch) -> bool) -> f64 {
        let running = self.stretches().into_iter().filter(|it| it.state.waiting.is_none() && wanted(it));
        running.map(|it| it.ns as f64).sum()
    }

    /// The running time under a frame that begins so.
    fn under(&self, frame: &str) -> f64 {
        self.running_ns(|it| it.has(frame))
    }

    /// The number that the program printed after this word.
    fn printed(&self, word: &str) -> f64 {
        let number = self.output.stdout.lines().find_map(|line| line.strip_prefix(word)?.trim().parse().ok());
        number.unwrap_or_else(|| panic!("no {word} in {}", self.output))
    }

    #[track_caller]
    fn assert_walked(&self, share: f64) {
        let run = &self.profile.run;
        assert!(!pprof_testkit::has_note(&self.profile, "JVMTI"), "{:?}", self.profile.notes);
        assert!(
            run.samples > 0 && run.unwalked_samples as f64 <= 2.0 + (1.0 - share) * run.samples as f64,
            "{run:?}"
        );
    }
}

impl Stretch<'_> {
    fn has(&self, frame: &str) -> bool {
        self.frames.iter().any(|it| it.starts_with(frame))
    }
}
