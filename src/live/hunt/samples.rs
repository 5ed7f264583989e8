//! What the agent's sampler saw of every thread, in the terms of a hunt.

use crate::live::agent::Agent;
use crate::live::terminal::{method_name, text};
use anyhow::Result;
use pprof_frameworks::generated::is_proxy;
use pprof_options::inspect::{Inspection, MethodName, Watched};
use pprof_options::{Loader, is_jdk_class};
use pprof_profile::{Analysis, Kind, Method, OwnCode, State, Wait, stored::Profile};
use std::rc::Rc;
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frame {
    pub method: Rc<MethodName>,
    pub author: Author,
    /// 0 if it is not known.
    pub line: u32,
}

impl Frame {
    pub fn is_programs(&self) -> bool {
        self.author >= Author::Library
    }

    pub fn name(&self) -> String {
        match self.line {
            _ if self.author == Author::Jvm => text(&self.method.name),
            0 => method_name(&self.method),
            line => format!("{}, line {line}", method_name(&self.method)),
        }
    }
}

/// The samples of one thread that had one stack and one state.
#[derive(Clone, Debug)]
pub(super) struct Sighting {
    /// As the JVM's pid namespace numbers it.
    pub tid: u32,
    pub thread: Rc<str>,
    /// Outermost first, and never empty.
    pub frames: Vec<Frame>,
    pub state: State,
    pub ns: u64,
    /// A wait is followed from its start to its end, so each of its milliseconds counts as one.
    pub samples: u64,
}

impl Sighting {
    pub fn is_running(&self) -> bool {
        self.state.waiting.is_none()
    }

    /// Waiting that the code asked for, in the middle of its work.
    pub fn is_waiting(&self) -> bool {
        let is_asked_for = |wait| !matches!(wait, Wait::Cpu | Wait::GcPause | Wait::Jvm);
        !self.state.idle && self.state.waiting.is_some_and(is_asked_for)
    }

    pub fn holds(&self, method: &MethodName) -> bool {
        self.frames.iter().any(|frame| *frame.method == *method)
    }
}

#[derive(Debug, Default)]
pub(super) struct Samples {
    pub sightings: Vec<Sighting>,
    pub duration_ns: u64,
    /// Some code was compiled before the agent came, and knows its inlined methods only at safepoints.
    pub is_coarse: bool,
}

impl Samples {
    pub fn add(&mut self, later: Samples) {
        self.sightings.extend(later.sightings);
        self.duration_ns += later.duration_ns;
        self.is_coarse |= later.is_coarse;
    }

    /// How many threads were in these sightings at a time, on average.
    pub fn load<'a>(&self, sightings: impl IntoIterator<Item = &'a Sighting>) -> f64 {
        sightings.into_iter().map(|it| it.ns).sum::<u64>() as f64 / self.duration_ns.max(1) as f64
    }

    fn of(Watched { profile, threads, is_coarse }: Watched<Profile>) -> Option<Self> {
        let tables = pprof_profile::Profile::try_from(profile.clone()).ok()?;
        let whole = Analysis::of(&tables);
        let methods: Vec<_> =
            tables.methods.iter().map(|method| described(method, whole.own_code())).collect();
        let names: Vec<Rc<str>> = profile.threads.iter().map(|thread| thread.name.as_str().into()).collect();
        let mut sightings = Vec::new();
        for time in &profile.place_times {
            let (mut frames, mut next) = (Vec::new(), Some(time.place));
            while let Some(index) = next {
                let place = profile.places.get(index as usize)?;
                let node = profile.nodes.get(place.node as usize)?;
                let (method, author) = methods.get(node.method as usize)?.clone();
                frames.push(Frame { method, author, line: place.line });
                next = place.parent.filter(|&parent| parent < index);
            }
            frames.reverse();
            let state = profile.states.get(time.state as usize)?.clone();
            sightings.push(Sighting {
                tid: *threads.get(time.thread as usize)?,
                thread: names.get(time.thread as usize)?.clone(),
                frames,
                ns: time.ns,
                samples: if state.waiting.is_some() { time.ns / 1_000_000 } else { time.samples },
                state,
            });
        }
        Some(Self { sightings, duration_ns: profile.run.duration_ns, is_coarse })
    }
}

fn described(method: &Method, own: &OwnCode) -> (Rc<MethodName>, Author) {
    let Method { class, mut name, descriptor, .. } = method.clone();
    let author = if matches!(method.kind, Kind::Jvm | Kind::Gc) {
        name = if method.kind == Kind::Gc { "[GC pause]".into() } else { format!("[{class}]") };
        Author::Jvm
    } else if is_proxy(&class) || class.contains('/') {
        Author::Generator
    } else if own.contains(method) {
        Author::User
    } else if is_jdk_class(&class, Loader::System) {
        Author::Jdk
    } else {
        Author::Library
    };
    (Rc::new(MethodName { class, name, descriptor }), author)
}

/// The sampler, running for us. If the command dies, the agent stops it when its time is up.
pub(super) struct Watch<'a> {
    agent: &'a Agent<'a>,
    id: Option<u64>,
}

impl<'a> Watch<'a> {
    pub fn begin(agent: &'a Agent<'a>, about: Duration) -> Result<Self> {
        const LEEWAY: Duration = Duration::from_secs(60);
        let millis = (about + LEEWAY).as_millis() as u64;
        Ok(Self { agent, id: Some(agent.inspect(Inspection::Watch { millis })?) })
    }

    pub fn end(mut self) -> Result<Samples> {
        let watch = self.id.take().expect("only drop takes it otherwise");
        let watched = self.agent.inspect(Inspection::Watched { watch })?;
        Samples::of(watched).ok_or_else(|| anyhow::anyhow!("the agent's samples are damaged"))
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if let Some(watch) = self.id {
            let _ = self.agent.inspect::<serde::de::IgnoredAny>(Inspection::Watched { watch });
        }
    }
}

#[cfg(test)]
pub(super) mod fixed {
    use super::*;

    /// One second of samples, a millisecond each. A row is a thread, a stack as `main:3 lib.run java.sleep`, a
    /// state and a count. Frames under `lib.` are a library's, and those under `java.` the JDK's.
    pub fn samples(rows: &[(&str, &str, &str, u64)]) -> Samples {
        let sighting = |&(thread, stack, state, samples): &(&str, &str, &str, u64)| Sighting {
            tid: rows.iter().position(|row| row.0 == thread).unwrap() as u32,
            thread: thread.into(),
            frames: stack.split(' ').map(frame).collect(),
            state: State { waiting: wait(state), idle: state == "idle", ..State::default() },
            ns: samples * 1_000_000,
            samples,
        };
        Samples {
            sightings: rows.iter().map(sighting).collect(),
            duration_ns: 1_000_000_000,
            is_coarse: false,
        }
    }

    fn wait(state: &str) -> Option<Wait> {
        match state {
            "runs" => None,
            "idle" => Some(Wait::Park),
            kind => Some(serde_json::from_value(kind.into()).unwrap()),
        }
    }

    fn frame(word: &str) -> Frame {
        let (name, line) = word.split_once(':').unwrap_or((word, "0"));
        let (class, name) = name.rsplit_once('.').unwrap_or(("App", name));
        let author = match class {
            "App" => Author::User,
            "lib" => Author::Library,
            "jvm" => Author::Jvm,
            _ => Author::Jdk,
        };
        let method = MethodName { class: class.into(), name: name.into(), descriptor: "()V".into() };
        Frame { method: method.into(), author, line: line.parse().unwrap() }
    }
}
