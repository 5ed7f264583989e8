//! The agent's options, once parsed.

use crate::filter::Filter;
use crate::mode::Mode;
use crate::pattern::Pattern;
use crate::scopes::Scopes;
use crate::values::Alloc;
use std::time::Duration;

/// How probes find their thread's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// Through a field of the thread, unchecked where that is safe.
    Fast,
    /// Through that field, tested at each probe.
    Checked,
    /// Through JNI, relying on no JVM internals.
    Portable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The text that was parsed.
    pub text: String,
    pub mode: Mode,
    pub mode_given: bool,
    pub filter: Filter,
    /// `file=`, with `%p` and `%t` still in place.
    pub files: Vec<String>,
    /// `build=`: JVMs that are given the same one add up their profiles in the files.
    pub build: Option<String>,
    pub interval: Duration,
    /// Without `interval=`, the interval lengthens as samples accumulate.
    pub interval_given: bool,
    /// `alloc=`. It is off in a mode without samples.
    pub alloc: Alloc,
    /// `live`: keep track of which sampled objects survive.
    pub live: bool,
    /// `every=`: how often the files are rewritten while the program runs.
    pub every: Option<Duration>,
    /// `loop=`: the length of a period, each of which gets files of its own.
    pub period: Option<Duration>,
    /// `keep=`: of how many periods the files stay.
    pub keep: Option<usize>,
    /// `excluded=package`, the default, rather than `excluded=caller`.
    pub excluded_to_package: bool,
    /// `frames=all` rather than `frames=probed`.
    pub all_frames: bool,
    /// `budget=10%` is 0.1.
    pub budget: Option<f64>,
    pub delay: Duration,
    pub duration: Option<Duration>,
    /// `root=`: record only under these methods.
    pub roots: Vec<Pattern>,
    /// `mine=`: the user's own code, which the reports charge other code's time to.
    pub mine: Vec<Pattern>,
    /// `scope=`: what splits the profile.
    pub scopes: Scopes,
    /// `threads=`: globs on thread names.
    pub threads: Vec<String>,
    /// `knockout=`: methods that return at once.
    pub knockouts: Vec<Pattern>,
    /// `returns=`: what they return.
    pub returns: Option<String>,
    /// `slots=`: the size of the timeline's sample buffer, 1,000,000 by default.
    pub slots: u64,
    /// `start=manual` rather than `start=auto`: record nothing until asked to.
    pub manual_start: bool,
    pub probe: Probe,
    /// `inlining=adjust`, the default, rather than `inlining=keep`: raise the JIT's size limits by what probes add.
    pub adjust_inlining: bool,
    /// `source=off`: a page holds no source code.
    pub no_source: bool,
    /// `quiet`: say nothing on stderr unless something is wrong.
    pub quiet: bool,
}

impl Options {
    /// `files`, or else the default.
    pub fn file_patterns(&self) -> Vec<String> {
        let usual = if self.period.is_some() { "pprof-%p-%t.json.gz" } else { "pprof-%p.txt" };
        if self.files.is_empty() { vec![usual.into()] } else { self.files.clone() }
    }
}
