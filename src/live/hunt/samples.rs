//! The profile that the agent samples for a hunt, and whose code each of its frames is.

use crate::live::agent::Agent;
use crate::live::terminal::{method_name, text};
use anyhow::{Result, ensure};
use pprof_frameworks::generated::is_proxy;
use pprof_options::inspect::{Inspection, Sampled};
use pprof_options::{Loader, MethodName, is_jdk_class};
use pprof_profile::{Analysis, Kind, Measure, Method, Profile, Sample, stored};
use std::ops::Deref;
use std::time::Duration;

/// In the order of how well a frame answers for the time above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Author {
    /// A proxy or a lambda's wrapper, which has no source.
    Generator,
    /// Work of the JVM's that is no method, or a stack that could not be walked.
    Jvm,
    Jdk,
    Library,
    User,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame<'a> {
    /// In the profile's frames.
    pub index: u32,
    pub method: &'a Method,
    pub author: Author,
    /// 0 if it is not known.
    pub line: u32,
}

impl Frame<'_> {
    pub fn is_programs(&self) -> bool {
        self.author >= Author::Library
    }

    pub fn is_in(&self, MethodName { class, name, descriptor }: &MethodName) -> bool {
        (&self.method.name, &self.method.class, &self.method.descriptor) == (name, class, descriptor)
    }

    pub fn method_name(&self) -> MethodName {
        let Method { class, name, descriptor, .. } = self.method.clone();
        MethodName { class, name, descriptor }
    }

    pub fn name(&self) -> String {
        match (self.method.kind, self.line) {
            (Kind::Gc, _) => "[GC pause]".into(),
            (Kind::Jvm, _) => format!("[{}]", text(&self.method.class)),
            (_, 0) => method_name(&self.method_name()),
            (_, line) => format!("{}, line {line}", method_name(&self.method_name())),
        }
    }
}

#[derive(Debug)]
pub(super) struct Samples {
    profile: Profile,
    /// Of each of the profile's threads, as the JVM's pid namespace numbers it.
    tids: Vec<u32>,
    /// By method.
    authors: Vec<Author>,
    /// Some code was compiled before the agent came, and knows its inlined methods only at safepoints.
    pub is_coarse: bool,
}

impl Deref for Samples {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        &self.profile
    }
}

impl Samples {
    fn new(profile: Profile, tids: Vec<u32>, is_coarse: bool) -> Self {
        let analysis = Analysis::of(&profile);
        let author = |method: &Method| match method.kind {
            Kind::Jvm | Kind::Gc => Author::Jvm,
            _ if is_proxy(&method.class) || method.class.contains('/') => Author::Generator,
            _ if analysis.own_code().contains(method) => Author::User,
            _ if is_jdk_class(&method.class, Loader::System) => Author::Jdk,
            _ => Author::Library,
        };
        Self { authors: profile.methods.iter().map(author).collect(), profile, tids, is_coarse }
    }

    pub fn tid(&self, sample: &Sample) -> u32 {
        self.tids[sample.thread as usize]
    }

    /// Innermost first. There is at least one.
    pub fn frames_of(&self, sample: &Sample) -> impl Iterator<Item = Frame<'_>> {
        self.stack(sample.frame).map(|index| {
            let pprof_profile::Frame { method, line, .. } = self.frame(index);
            Frame { index, method: self.method_at(index), author: self.authors[method as usize], line }
        })
    }

    pub fn is_under(&self, sample: &Sample, method: &MethodName) -> bool {
        self.frames_of(sample).any(|frame| frame.is_in(method))
    }

    /// Waiting that the code asked for, in the middle of its work.
    pub fn is_waiting(&self, sample: &Sample) -> bool {
        sample.measure == Measure::Waiting && !self.state(sample).is_chance()
    }

    /// How many threads were in these samples at a time, on average.
    pub fn load<'a>(&self, samples: impl IntoIterator<Item = &'a Sample>) -> f64 {
        samples.into_iter().map(|it| it.value).sum::<u64>() as f64 / self.run.duration_ns.max(1) as f64
    }
}

/// A wait is followed from its start to its end, so each of its milliseconds counts as a sample.
pub(super) fn count(samples: &[&Sample]) -> u64 {
    let running: u64 = samples.iter().filter(|it| it.measure == Measure::Running).map(|it| it.samples).sum();
    running + samples.iter().map(|it| it.of(Measure::Waiting)).sum::<u64>() / 1_000_000
}

/// The sampler, running for us until this is dropped. If the command dies, the agent stops it when its time is up.
pub(super) struct Sampling<'a> {
    agent: &'a Agent<'a>,
    number: u64,
}

impl<'a> Sampling<'a> {
    pub fn start(agent: &'a Agent<'a>, about: Duration) -> Result<Self> {
        const LEEWAY: Duration = Duration::from_secs(60);
        let millis = (about + LEEWAY).as_millis() as u64;
        Ok(Self { agent, number: agent.inspect(Inspection::StartSampling { millis })? })
    }

    /// All since the start.
    pub fn read(&self) -> Result<Samples> {
        let Sampled::<stored::Profile> { profile, threads, is_coarse } =
            self.agent.inspect(Inspection::ReadSamples { sampling: self.number })?;
        ensure!(threads.len() == profile.threads.len(), "the agent's samples are damaged");
        Ok(Samples::new(profile.try_into().map_err(anyhow::Error::msg)?, threads, is_coarse))
    }
}

impl Drop for Sampling<'_> {
    fn drop(&mut self) {
        let _ = self.agent.inspect::<()>(Inspection::StopSampling { sampling: self.number });
    }
}

#[cfg(test)]
pub(super) mod fixed {
    use super::*;
    use pprof_profile::{Interner, Measures, Mode, State, Thread, Wait};

    /// One second of samples, a millisecond each. A row is a thread, a stack as `main:3 lib.run java.sleep`, a
    /// state and a count. Frames under `lib.` are a library's, and those under `java.` the JDK's.
    pub fn samples(rows: &[(&str, &str, &str, u64)]) -> Samples {
        let mut profile = Profile { measures: Measures::of(Mode::Sample), ..Profile::default() };
        (profile.run.duration_ns, profile.run.mine) = (1_000_000_000, vec!["App".into()]);
        let (mut threads, mut methods, mut frames) =
            (Interner::default(), Interner::default(), Interner::default());
        for (state, &(thread, stack, doing, samples)) in (0..).zip(rows) {
            let frame = stack.split(' ').fold(None, |parent, word| {
                let (name, line) = word.split_once(':').unwrap_or((word, "0"));
                let (method, line) = (methods.intern(name), line.parse().unwrap());
                Some(frames.intern(pprof_profile::Frame { parent, method, line }))
            });
            let doing = State { waiting: wait(doing), idle: doing == "idle", ..State::default() };
            let (thread, frame, measure) = (threads.intern(thread), frame.unwrap(), doing.measure());
            profile.samples.push(Sample {
                thread,
                frame,
                state,
                scope: None,
                measure,
                value: samples * 1_000_000,
                samples,
            });
            profile.states.push(doing);
        }
        profile.threads =
            threads.values().iter().map(|&name| Thread { name: name.into(), count: 1 }).collect();
        (profile.methods, profile.frames) =
            (methods.into_values().into_iter().map(method).collect(), frames.into_values());
        Samples::new(profile, (0..threads.values().len() as u32).collect(), false)
    }

    fn wait(state: &str) -> Option<Wait> {
        match state {
            "runs" => None,
            "idle" => Some(Wait::Park),
            kind => Some(serde_json::from_value(kind.into()).unwrap()),
        }
    }

    fn method(name: &str) -> Method {
        let (class, name) = name.rsplit_once('.').unwrap_or(("App", name));
        let kind = if class == "jvm" { Kind::Jvm } else { Kind::Unprobed };
        let class = class.replace("java", "java.lang.Thread");
        Method { class, name: name.into(), descriptor: "()V".into(), kind, ..Method::default() }
    }
}
