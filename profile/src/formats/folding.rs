//! Builds a profile from another tool's stacks. They are folded as the agent folds its own: the JDK's frames and
//! native code are charged to their caller, and hidden frames are left out.

use crate::analysis::waits::{Held, classify_wait};
use crate::model::{Frame, Interner, Kind, Measure, Method, Profile, Sample, State, Wait, limits};
use crate::ops::merge::labels::Labels;
use pprof_frameworks::generated::is_left_out_of_traces;
use pprof_frameworks::io::computes;
use pprof_frameworks::jvm_threads::Family;
use pprof_frameworks::waiting::Role;
use rustc_hash::FxHashMap;

/// The root of a stack whose outer frames were not recorded.
pub(super) const TRUNCATED: &str = "truncated stack";
const UNWALKED: &str = "unwalked stack";
/// Past this many, new frames lose their lines, and past twice as many their callers.
const MOST_FRAMES: usize = limits::IMPORTED_NODES.most / 2;
/// A lambda or a `run`, and the method with the loop.
const MOST_FRAMES_OF_A_BODY: usize = 2;
/// Pieces of the names of hidden classes, which not every tool marks.
const HIDDEN: [&str; 5] = ["$$Lambda", ".0x", "+0x", ".LambdaForm$", "$$InjectedInvoker"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Itself,
    InCaller,
    /// In its caller too, and not even named there.
    NativeCode,
    Never,
}

impl Shown {
    pub fn of_java(Method { class, name, .. }: &Method) -> Self {
        match () {
            _ if HIDDEN.iter().any(|it| class.contains(it)) || is_left_out_of_traces(class, name) => {
                Self::Never
            }
            _ if pprof_options::names_jdk(class) => Self::InCaller,
            _ => Self::Itself,
        }
    }
}

struct Known {
    method: Method,
    shown: Shown,
    role: Role,
    makes_exception: bool,
    /// Its index in the profile, once a frame has it.
    row: Option<u32>,
}

/// A folded stack.
#[derive(Clone, Copy)]
pub(super) struct Path {
    top: Option<u32>,
    /// The method that its last frame had called.
    inside: Option<u32>,
    depth: usize,
    has_java: bool,
    is_truncated: bool,
    is_throwing: bool,
}

/// A path, and what was being done on it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub frame: u32,
    pub state: u32,
    pub measure: Measure,
    pub is_truncated: bool,
    pub is_unwalked: bool,
}

/// Methods from [`Folder::method`] with their lines, from the top down.
#[derive(Default)]
pub(super) struct Stack {
    pub frames: Vec<(u32, u32)>,
    pub is_truncated: bool,
}

pub(super) enum Activity {
    /// With what the tool says of it, which may be nothing.
    As(State),
    Waiting(Held),
    /// In a native method, whether on a CPU or not.
    InNative,
    /// For a reason that only the stack tells.
    OffCpu,
}

/// A thread, a frame, a state, a scope and a measure.
type SampleKey = (u32, u32, u32, Option<u32>, Measure);

#[derive(Default)]
pub(super) struct Folder {
    pub labels: Labels,
    by_name: FxHashMap<[String; 3], u32>,
    known: Vec<Known>,
    /// The known method of each row.
    rows: Vec<u32>,
    frames: Interner<Frame>,
    activities: Interner<State>,
    states: Interner<State>,
    /// By an activity and what its path adds.
    known_states: FxHashMap<(u32, Option<u32>, bool, bool), u32>,
    /// The value and the number of samples.
    sums: FxHashMap<SampleKey, (u64, u64)>,
    lost_lines: bool,
}

impl Folder {
    pub fn method(&mut self, method: Method, shown: Shown) -> u32 {
        // A hidden class's name is new in each JVM, and is never shown.
        let key = [&method.class, &method.name, &method.descriptor];
        let key = if shown == Shown::Never { Default::default() } else { key.map(String::clone) };
        *self.by_name.entry(key).or_insert_with(|| {
            let (class, name) = (&*method.class, &*method.name);
            let role = if shown == Shown::Never { Role::Hidden } else { Role::of(class, name) };
            let makes_exception =
                class == "java.lang.Throwable" && matches!(name, "<init>" | "fillInStackTrace");
            self.known.push(Known { method, shown, role, makes_exception, row: None });
            self.known.len() as u32 - 1
        })
    }

    /// The method's index in the profile.
    pub fn row(&mut self, method: u32) -> u32 {
        *self.known[method as usize].row.get_or_insert_with(|| {
            self.rows.push(method);
            self.rows.len() as u32 - 1
        })
    }

    fn root(&mut self, label: &str) -> u32 {
        let method =
            self.method(Method { class: label.into(), kind: Kind::Jvm, ..Method::default() }, Shown::Itself);
        let method = self.row(method);
        self.frames.intern(Frame { parent: None, method, line: 0 })
    }

    pub fn path(&mut self, stack: &Stack) -> Path {
        let has_java = stack.frames.iter().any(|it| self.known[it.0 as usize].shown != Shown::NativeCode);
        let is_truncated = stack.is_truncated && has_java;
        let top = is_truncated.then(|| self.root(TRUNCATED));
        let mut path =
            Path { top, inside: None, depth: stack.frames.len(), has_java, is_truncated, is_throwing: false };
        for &(id, line) in stack.frames.iter().rev() {
            let Known { shown, makes_exception, .. } = self.known[id as usize];
            path.is_throwing |= makes_exception;
            if shown == Shown::InCaller {
                path.inside.get_or_insert(id);
            } else if shown == Shown::Itself {
                let lined = Frame { parent: path.top, method: self.row(id), line };
                let known = self.frames.intern_within(lined, MOST_FRAMES).or_else(|| {
                    self.lost_lines = true;
                    self.frames.intern_within(Frame { line: 0, ..lined }, 2 * MOST_FRAMES)
                });
                path.is_truncated |= known.is_none();
                let parent = known.is_none().then(|| self.root(TRUNCATED));
                path.top = known.or_else(|| Some(self.frames.intern(Frame { parent, line: 0, ..lined })));
                path.inside = None;
            }
        }
        path
    }

    /// An index for [`Self::place`].
    pub fn activity(&mut self, stack: &Stack, activity: Activity) -> u32 {
        self.activities.intern(self.state(stack, activity))
    }

    /// `family` is the thread's, which names the row of a stack without Java frames.
    pub fn place(&mut self, path: Path, activity: u32, family: Option<Family>) -> Place {
        let Path { top, has_java, is_truncated, is_throwing: throwing, .. } = path;
        let is_waiting = self.activities.values()[activity as usize].waiting.is_some();
        // A failed walk may leave one frame, which names the error.
        let is_unwalked = !has_java && family.is_none() && path.depth <= usize::from(!is_waiting);
        // Nothing of the program waits here.
        let (inside, is_bare) = (top.and(path.inside), top.is_none() && is_waiting && !is_unwalked);
        let state = *self.known_states.entry((activity, inside, throwing, is_bare)).or_insert_with(|| {
            let told = self.activities.values()[activity as usize].clone();
            let inside = inside
                .map(|id| &self.known[id as usize].method)
                .map(|it| format!("{}.{}", it.class, it.name));
            self.states.intern(State {
                inside: inside.or(told.inside),
                throwing,
                idle: told.idle || is_bare,
                ..told
            })
        });
        let frame = match top {
            Some(top) => top,
            None if has_java => self.root("JDK"),
            None if is_unwalked => self.root(UNWALKED),
            None => self.root(family.unwrap_or(Family::Jvm).label()),
        };
        Place {
            frame,
            state,
            measure: self.states.values()[state as usize].measure(),
            is_truncated,
            is_unwalked,
        }
    }

    fn state(&self, stack: &Stack, activity: Activity) -> State {
        let known = |id: u32| &self.known[id as usize];
        let all = stack.frames.iter().map(|&(id, _)| id);
        let java = all.clone().filter(|&id| known(id).shown != Shown::NativeCode);
        let top = java.clone().next().map(|id| &known(id).method);
        let held = match activity {
            Activity::As(state) => return state,
            Activity::InNative if top.is_some_and(|it| computes(&it.class)) => return State::default(),
            Activity::Waiting(held) => held,
            Activity::OffCpu
                if all.clone().any(|id| known(id).method.name.starts_with("ObjectMonitor::enter")) =>
            {
                Held::AtMonitor(None)
            }
            Activity::OffCpu if top.is_none_or(|it| it.kind != Kind::Native) => Held::InJvm(Wait::Jvm),
            Activity::InNative | Activity::OffCpu => Held::InNative,
        };
        let outwards = java.map(|id| (known(id).role, id));
        let (kind, lock, is_pools) = classify_wait(outwards, |id| known(id).method.class.clone(), held);
        let idle = is_pools && !stack.frames.is_empty() || kind != Wait::Lock && self.is_workers(stack);
        State { waiting: Some(kind), lock, idle, ..State::default() }
    }

    /// Whether a thread of the program's own asks for work. The agent reads that from the bytecode; without it, the sign
    /// is a thread's body that takes from a queue. A pool's task may do that for other ends, but not to get a reference.
    fn is_workers(&self, stack: &Stack) -> bool {
        let all = stack.frames.iter().map(|it| &self.known[it.0 as usize]);
        let Some(taker) =
            all.clone().take_while(|it| it.shown != Shown::Itself).filter(|it| it.role == Role::Takes).last()
        else {
            return false;
        };
        let mut outer =
            all.clone().skip_while(|it| it.shown != Shown::Itself).filter(|it| it.shown == Shown::InCaller);
        let own: Vec<_> = all.filter(|it| it.shown == Shown::Itself).collect();
        let is_body = !stack.is_truncated
            && own.len() <= MOST_FRAMES_OF_A_BODY
            && own.iter().all(|it| it.method.name != "main");
        taker.method.class == "java.lang.ref.ReferenceQueue"
            || is_body && outer.all(|it| it.method.class == "java.lang.Thread")
    }

    pub fn add(
        &mut self,
        thread: u32,
        scope: Option<u32>,
        place: Place,
        value: u64,
        samples: u64,
    ) -> Result<(), String> {
        let sum = self.sums.entry((thread, place.frame, place.state, scope, place.measure)).or_default();
        *sum = (sum.0.saturating_add(value), sum.1.saturating_add(samples));
        limits::METHODS.check(self.known.len())?;
        limits::IMPORTED_SAMPLES.check(self.sums.len())
    }

    /// Fills the profile's tables and lists.
    pub fn finish(mut self, mut profile: Profile) -> Result<Profile, String> {
        let samples =
            self.sums.into_iter().map(|((thread, frame, state, scope, measure), (value, samples))| Sample {
                thread,
                frame,
                state,
                scope,
                measure,
                value,
                samples,
            });
        profile.samples = samples.filter(|it| profile.has(it.measure)).collect();
        profile.methods =
            self.rows.iter().map(|&id| std::mem::take(&mut self.known[id as usize].method)).collect();
        (profile.frames, profile.states) = (self.frames.into_values(), self.states.into_values());
        (profile.threads, profile.scopes) = (self.labels.threads, self.labels.scopes);
        profile.scopes.iter_mut().for_each(|it| it.durations = None);
        if self.lost_lines {
            profile.notes.push("There were too many call paths to keep the lines of all, so the times of lines are lower bounds.".into());
        }
        profile.check_sums()?;
        profile.check_depths()?;
        profile.join_rows();
        profile.run.samples = profile.samples_of(Measure::Running).map(|it| it.samples).sum();
        profile.measures.has_states = true;
        profile.measures.is_sampled = profile.run.samples > 0;
        Ok(profile)
    }
}
