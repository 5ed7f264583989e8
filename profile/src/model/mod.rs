//! A profile: a table of samples, a table of counts, and the lists that their indexes refer to.
//!
//! It holds nothing that can be worked out. Figures come from `analysis::rollup`.

pub(crate) mod apportion;
mod builder;
pub(crate) mod compact;
mod counts;
mod entries;
mod error;
mod figure;
mod histogram;
mod interner;
pub(crate) mod limits;
mod measure;
mod method;
pub(crate) mod names;
mod queries;
mod run;
mod samples;
mod scale;
mod timeline;
pub(crate) mod units;

pub(crate) use builder::{Builder, Renumbering};
pub use counts::{Count, Label, What};
pub use entries::{Entry, EntryTime};
pub use error::Error;
pub(crate) use figure::ranked;
pub use figure::{Certainty, FEW_SAMPLES, Figure};
pub use histogram::Histogram;
pub use interner::Interner;
pub use measure::{Measure, MeasureSet, Measures, Unit};
pub use method::{Code, Kind, Method, Part, SiteKind};
pub use pprof_options::Mode;
pub use queries::{Query, SqlFrame, SqlStack};
pub use run::{Jvm, Origin, Periods, Run, Skipped};
pub use samples::{Frame, Node, Sample, State, Wait};
pub use timeline::{ScopeSlice, Slice, Span, Timeline, Track};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub run: Run,
    pub measures: Measures,
    pub samples: Vec<Sample>,
    /// In order, once the profile is built: see [`Self::join_rows`].
    pub counts: Vec<Count>,
    /// Each method that was called or sampled, once.
    pub methods: Vec<Method>,
    pub code: Vec<Code>,
    /// A parent comes before its children.
    pub frames: Vec<Frame>,
    pub threads: Vec<Thread>,
    pub states: Vec<State>,
    pub scopes: Vec<Scope>,
    /// In order, once the profile is built: see [`Self::sort_out_entries`].
    pub entries: Vec<Entry>,
    /// What the stacks of the scopes' queries refer to.
    pub sql_frames: Vec<SqlFrame>,
    pub timeline: Option<Timeline>,
    pub gc_pauses: Vec<Span>,
    pub skipped: Vec<Skipped>,
    /// Sentences for the reader: what the profile lacks, a filter that matched nothing, why it is empty.
    pub notes: Vec<String>,
    /// In order of location.
    pub origins: Vec<Origin>,
    /// The JVMs that the command started, unless the command was one JVM itself.
    pub jvms: Vec<Jvm>,
    /// The work of the helpers among `jvms`, added up.
    pub helpers: Option<Box<Profile>>,
}

impl Profile {
    pub fn has(&self, measure: Measure) -> bool {
        self.measures.recorded.has(measure)
    }

    pub fn frame(&self, frame: u32) -> Frame {
        self.frames[frame as usize]
    }

    pub fn method_at(&self, frame: u32) -> &Method {
        &self.methods[self.frame(frame).method as usize]
    }

    pub fn state(&self, sample: &Sample) -> &State {
        &self.states[sample.state as usize]
    }

    /// The samples of running and of waiting: neither idle time nor memory.
    pub fn times(&self) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.iter().filter(|it| matches!(it.measure, Measure::Running | Measure::Waiting))
    }

    pub fn samples_of(&self, measure: Measure) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.iter().filter(move |it| it.measure == measure)
    }

    /// The frame and its callers, towards the root.
    pub fn stack(&self, frame: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(frame), |&frame| self.frame(frame).parent)
    }

    /// For each frame, the nearest one that `is_wanted` from it towards the root. That may be the frame itself.
    pub fn nearest(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<Option<u32>> {
        let mut nearest: Vec<Option<u32>> = Vec::with_capacity(self.frames.len());
        for (index, frame) in (0..).zip(&self.frames) {
            let below = frame.parent.and_then(|parent| nearest[parent as usize]);
            nearest.push(if is_wanted(index) { Some(index) } else { below });
        }
        nearest
    }

    /// The time of a sample that its code answers for: without idle time, and without the waits that any code meets.
    pub fn caused_ns(&self, sample: &Sample) -> u64 {
        let is_caused = matches!(sample.measure, Measure::Running | Measure::Waiting);
        if is_caused && !self.state(sample).is_chance() { sample.value } else { 0 }
    }

    pub fn count(&self, label: Label, what: What, measure: Measure) -> Option<u64> {
        let found =
            self.counts.binary_search_by_key(&(label, what, measure), |it| (it.label, it.what, it.measure));
        found.ok().map(|index| self.counts[index].value)
    }

    /// The counts that have the label.
    pub fn counts_of(&self, label: Label) -> &[Count] {
        let counts = &self.counts;
        &counts[counts.partition_point(|it| it.label < label)..counts.partition_point(|it| it.label <= label)]
    }

    /// Returns the label for its further counts.
    pub fn add_scope(&mut self, scope: Scope, entries: u64, statements: u64) -> Label {
        let label = Label::Scope(self.scopes.len() as u32);
        let counts = [(Measure::Entries, entries), (Measure::Statements, statements)];
        self.counts.extend(counts.map(|(measure, value)| Count { label, what: What::All, measure, value }));
        self.scopes.push(scope);
        label
    }

    pub fn add_code(&mut self, code: Code, value: u64) {
        self.counts.push(Count::of_run(What::Code(self.code.len() as u32), code.part.measure(), value));
        self.code.push(code);
    }

    /// In all the text that the program chose freely. A thread is often named after its connection's URL.
    pub fn mask_secrets(&mut self) {
        let commands = self
            .jvms
            .iter_mut()
            .map(|it| &mut it.command)
            .chain([&mut self.run.command, &mut self.run.options]);
        let tracks = self.timeline.iter_mut().flat_map(|it| &mut it.tracks).map(|it| &mut it.name);
        let threads = self.threads.iter_mut().map(|it| &mut it.name).chain(tracks);
        let locations = self.origins.iter_mut().map(|it| &mut it.location).filter(|it| it.contains("://"));
        commands.chain(threads).chain(locations).for_each(|text| *text = pprof_options::mask_text(text));
        self.helpers.iter_mut().for_each(|it| it.mask_secrets());
    }

    /// Puts both tables in order, and adds up the rows that differ only in their values.
    pub fn join_rows(&mut self) {
        self.samples.sort_unstable();
        self.samples.dedup_by(|next, sum| {
            let is_same = *sum == Sample { value: sum.value, samples: sum.samples, ..*next };
            if is_same {
                sum.value = sum.value.saturating_add(next.value);
                sum.samples = sum.samples.saturating_add(next.samples);
            }
            is_same
        });
        // A method's row says whether it has probes, so no calls need no count.
        self.counts.retain(|it| {
            it.value > 0
                || !matches!((it.label, it.what, it.measure), (Label::Run, What::Method(_), Measure::Calls))
        });
        // Long runs are in order already, which this sort exploits.
        self.counts.sort();
        self.counts.dedup_by(|next, sum| {
            let is_same = *sum == Count { value: sum.value, ..*next };
            if is_same {
                sum.value = sum.value.saturating_add(next.value);
            }
            is_same
        });
    }
}

/// One thread, or several that share a row because there were many.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    pub name: String,
    /// How many threads the row stands for.
    pub count: u64,
}

/// What ran under one test, request handler or named method. What runs under nested scopes belongs to the
/// innermost, so no call is in two.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub name: String,
    /// It is a test, found by `scope=tests`.
    pub is_test: bool,
    /// The wall times of the entries that ended in the recording. `None` if it was recorded without them.
    pub durations: Option<Histogram>,
    /// Their counts add up to its statements, unless it was recorded without them.
    pub queries: Vec<Query>,
    /// What a pool ran to test a connection. No other figure counts these.
    pub pings: Vec<Query>,
}

impl Scope {
    /// The most scopes that a profile has rows for.
    pub const LIMIT: usize = 20_000;
    /// The row for those past the limit.
    pub const OTHERS: &str = "(other scopes)";
    /// The row for class initialisers, class loading and a framework's start-up that began inside a scope.
    pub const ONE_TIME: &str = "(one-time work)";

    pub fn is_one_time(&self) -> bool {
        self.name == Self::ONE_TIME
    }

    /// Whether it is one test, handler or method, rather than a row that the agent fills.
    pub fn is_named(&self) -> bool {
        !self.is_one_time() && self.name != Self::OTHERS
    }
}
