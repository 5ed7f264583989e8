//! Reduces a real stack to the frames that the options show.

use super::rows::ThreadState;
use crate::methods::{Entry, Methods, Probing, Registry};
use crate::sample::{Activity, Family, Frame, Stack};
use pprof_options::{Options, Pattern, Verdict, is_jdk_class};
use pprof_profile::{Kind, Wait};

const JVM: &str = Family::Jvm.label();
const JDK: &str = "JDK";
const OTHER_CODE: &str = "other code";
const UNWALKED: &str = "unwalked stack";

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Itself,
    /// As the row of its excluded package.
    As(u32),
    /// Its time is its caller's.
    InCaller,
    /// Stack traces leave it out too.
    Never,
}

#[derive(Clone, Copy)]
struct Treatment {
    shown: Shown,
    is_root: bool,
    is_jdks: bool,
    makes_exception: bool,
}

pub struct Folder {
    methods: &'static Methods,
    options: Options,
    /// By method id.
    treatments: Vec<Option<Treatment>>,
    path: Vec<Frame>,
}

impl Folder {
    pub fn new(methods: &'static Methods, options: &Options) -> Self {
        Self { methods, options: options.clone(), treatments: Vec::new(), path: Vec::new() }
    }

    /// The path to record and what was being done above it; `None` if the stack has no `root=`.
    pub fn fold(&mut self, stack: Stack, activity: &Activity) -> Option<(&[Frame], ThreadState)> {
        let mut state = match activity {
            Activity::Running | Activity::InJvm => ThreadState::default(),
            Activity::Allocating { class, size, .. } => ThreadState {
                allocated: Some(class.clone()),
                size_class: (*size >= 512).then(|| size.ilog2() as u8),
                ..ThreadState::default()
            },
            Activity::Waiting { kind, lock, idle } => ThreadState {
                waiting: Some(*kind),
                lock: lock.clone(),
                idle: *idle,
                ..ThreadState::default()
            },
        };
        self.path.clear();
        let Stack::Frames(frames) = stack else {
            self.push_row(UNWALKED, Kind::Jvm);
            return self.options.roots.is_empty().then_some((&self.path, state));
        };
        let first = match self.options.roots.is_empty() {
            true => 0,
            false => frames.iter().position(|frame| self.treatment(frame.method).is_root)?,
        };
        let mut only_jdk = true;
        for &frame in &frames[first..] {
            let treatment = self.treatment(frame.method);
            state.throwing |= treatment.makes_exception;
            match treatment.shown {
                Shown::Never => continue,
                Shown::InCaller => _ = state.inside.get_or_insert(frame.method),
                Shown::Itself => self.path.push(frame),
                Shown::As(row) if self.path.last().is_some_and(|last| last.method == row) => {}
                Shown::As(row) => self.path.push(Frame { method: row, line: 0 }),
            }
            state.inside.take_if(|_| treatment.shown != Shown::InCaller);
            only_jdk &= treatment.is_jdks;
        }
        if self.path.is_empty() {
            // Nothing of the program waits here: it is one of the JDK's own threads, or a library's.
            state.idle |= state.waiting.is_some();
            state.inside = None;
            self.push_row(
                if frames.is_empty() {
                    JVM
                } else if only_jdk {
                    JDK
                } else {
                    OTHER_CODE
                },
                Kind::Jvm,
            );
        } else if self.options.all_frames && *activity == Activity::InJvm {
            self.push_row(JVM, Kind::Jvm);
        } else if self.options.all_frames && state.waiting == Some(Wait::GcPause) {
            self.push_row("GC pause", Kind::Gc);
        }
        Some((&self.path, state))
    }

    fn push_row(&mut self, label: &str, kind: Kind) {
        self.path.extend(self.methods.lock().row(label, kind).map(|method| Frame { method, line: 0 }));
    }

    fn treatment(&mut self, id: u32) -> Treatment {
        if self.treatments.len() <= id as usize {
            self.treatments.resize(id as usize + 1, None);
        }
        *self.treatments[id as usize]
            .get_or_insert_with(|| decide(&self.options, &mut self.methods.lock(), id))
    }
}

fn decide(options: &Options, registry: &mut Registry, id: u32) -> Treatment {
    let entry: &Entry = registry.entry(id);
    let (class, name) = (entry.class(), entry.simple_name());
    let named = |patterns: &[Pattern]| !entry.hidden && patterns.iter().any(|it| it.matches(class, name));
    let is_root = named(&options.roots);
    let is_jdks = is_jdk_class(class, entry.loader);
    let makes_exception = class == "java.lang.Throwable" && matches!(name, "<init>" | "fillInStackTrace");
    let shown = match options.filter.class(class, entry.loader).method(name) {
        _ if entry.hidden => Shown::Never,
        // The clock cannot tell its time from its caller's.
        _ if options.mode.records_durations() && entry.probing == Probing::Counter => Shown::InCaller,
        _ if options.all_frames || is_root || named(&options.knockouts) => Shown::Itself,
        Verdict::In if !crate::methods::is_ours(class) => Shown::Itself,
        Verdict::Excluded(pattern) if options.excluded_to_package => {
            let label = pattern.label_for(class);
            registry.row(&label, Kind::Package).map_or(Shown::InCaller, Shown::As)
        }
        _ => Shown::InCaller,
    };
    Treatment { shown, is_root, is_jdks, makes_exception }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::forever;
    use pprof_options::Loader;

    /// The path and the method that it was inside, for a stack of names like `a.B.c`.
    fn folded(options: &str, stack: &str, activity: Activity) -> Option<String> {
        let methods = forever(Methods::default());
        let frame = |name: &str| {
            let (class, name) = name.rsplit_once('.').unwrap();
            let loader = if class.starts_with("java.") { Loader::Jdk } else { Loader::System };
            let method = methods.lock().register(class, name, "()V", loader).unwrap();
            methods.lock().entry(method).hidden = class.contains("$$Lambda");
            Frame { method, line: 7 }
        };
        let frames: Vec<_> = stack.split_whitespace().map(frame).collect();
        let mut folder = Folder::new(methods, &Options::parse(options).unwrap());
        let (path, state) = folder.fold(Stack::Frames(&frames), &activity)?;
        let name = |id| match methods.lock().get(id).unwrap() {
            row if row.simple_name().is_empty() => format!("[{}]", row.class()),
            method => method.simple_name().to_string(),
        };
        let mut words: Vec<_> = path.iter().map(|frame| name(frame.method)).collect();
        words.extend(state.inside.map(|id| format!("in {}", name(id))));
        words.extend(
            [(state.throwing, "throwing"), (state.idle, "idle")]
                .iter()
                .filter(|it| it.0)
                .map(|it| it.1.into()),
        );
        Some(words.join(" "))
    }

    const CALLBACK: &str = "java.lang.Thread.run app.A.main lib.E.start java.util.List.forEach lib.E.step \
        app.A$$Lambda.accept app.A.back java.util.Arrays.sort java.util.TimSort.merge";

    #[test]
    fn each_option_shows_its_frames() {
        for (options, shown) in [
            ("", "main start step back in sort"),
            ("exclude=lib", "main [lib] back in sort"),
            ("exclude=lib,excluded=caller", "main back in sort"),
            ("exclude=app.A.back", "main start step [app.A] in sort"),
            ("include=lib", "start step in back"),
            ("exclude=lib,frames=all", "run main start forEach step back sort merge"),
            ("root=lib.E.step", "step back in sort"),
            ("exclude=lib,root=lib.E.start", "start [lib] back in sort"),
            ("include=other", "[other code]"),
        ] {
            assert_eq!(folded(options, CALLBACK, Activity::Running).as_deref(), Some(shown), "{options}");
        }
        assert_eq!(folded("root=app.A.absent", CALLBACK, Activity::Running), None);
    }

    #[test]
    fn the_jvms_work_and_pauses_are_named() {
        let waiting = |kind| Activity::Waiting { kind, lock: None, idle: false };
        for (options, stack, activity, shown) in [
            ("frames=all", "app.A.main", Activity::InJvm, "main [JVM]"),
            ("frames=all", "app.A.main", waiting(Wait::GcPause), "main [GC pause]"),
            ("", "app.A.main", waiting(Wait::GcPause), "main"),
            ("", "", Activity::InJvm, "[JVM]"),
            ("", "java.lang.Thread.run", Activity::Running, "[JDK]"),
            ("", "java.lang.Thread.run", waiting(Wait::Park), "[JDK] idle"),
            (
                "",
                "app.A.main java.lang.Long.parse java.lang.Throwable.<init>",
                Activity::InJvm,
                "main in parse throwing",
            ),
        ] {
            assert_eq!(folded(options, stack, activity).unwrap(), shown);
        }
    }
}
