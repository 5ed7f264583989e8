//! Decides what is done to each method of one class, and records what came of it.

use super::blackholes::Blackholes;
use super::instrumenter::Instrumenter;
use super::line_counters::{self, LineCounters, Original};
use super::overrides::{Action, Override};
use super::probe_choice;
use super::scopes::ScopePlan;
use crate::methods::{MethodName, Probing, Registry};
use crate::probe::shim;
use crate::session::Session;
use crate::support::lock;
use pprof_bytecode::{Class, MethodInfo, Outcome, Plan, ReturnValue, SourceMap, Symbol, decode_name};
use pprof_options::{ClassFilter, Loader, Mode, Pattern, Verdict, is_jdk_class};
use std::cell::LazyCell;
use std::sync::Arc;

/// More versions of one method than a person's edits or a program's libraries come to.
const MAX_BODIES: usize = 100;

pub struct Planner<'a> {
    instrumenter: &'a Instrumenter,
    class: &'a str,
    loader: Loader,
    session: Option<(&'a Session, ClassFilter<'a>)>,
    overrides: &'a [Override],
    scopes: &'a ScopePlan<'a>,
}

/// What was asked for one method.
#[derive(Clone, Copy)]
struct Asked {
    id: u32,
    framed: bool,
    overridden: bool,
    /// It gets the probes of a root in a second pass, around its line counters.
    becomes_root: bool,
    /// The session wants it, so that its probe lasts.
    by_session: bool,
}

impl<'a> Planner<'a> {
    pub fn new(
        instrumenter: &'a Instrumenter,
        class: &'a str,
        loader: Loader,
        session: Option<&'a Session>,
        overrides: &'a [Override],
        scopes: &'a ScopePlan<'a>,
    ) -> Self {
        let session = session.map(|session| (session, session.options.filter.class(class, loader)));
        Self { instrumenter, class, loader, session, overrides, scopes }
    }

    /// `None` if no method changed.
    pub fn rewrite(
        &self,
        class: &Class,
        original: Original,
    ) -> Result<Option<Vec<u8>>, pprof_bytecode::Error> {
        let (source_file, source_map) = class.source()?;
        // The JVM keeps no source map of a class that it loaded before any agent was there.
        let session = self.session.as_ref().filter(|(it, _)| it.attached && it.options.mode.records_lines());
        let may_be_lost = session.is_some() && source_file.as_ref().is_some_and(|it| it.ends_with(".kt"));
        let source_map = source_map.or_else(|| SourceMap::of_class_file(&may_be_lost.then(original)??));
        let source_map = source_map.map(Arc::new);
        // A symbol stays for ever, so a family's classes must make none.
        let source_file = LazyCell::new(|| source_file.as_ref().map(Symbol::new));
        let (mut asked, mut counters) =
            (Vec::new(), LineCounters::new(self.instrumenter.probes, source_map.clone(), original));
        let mut rewritten = class.rewrite_with_counters(shim::CLASS, &mut counters, |method| {
            let (plan, what) = self.plan(method).unzip();
            asked.push(what);
            plan.unwrap_or(Plan::Keep)
        })?;
        let roots: Vec<_> = asked.iter().map(|it| it.filter(|it| it.becomes_root).map(|it| it.id)).collect();
        line_counters::add_roots(&mut rewritten, &roots)?;
        counters.put_in_use(self.class);
        let mut methods = self.instrumenter.methods.lock();
        for asked in asked.iter().flatten() {
            let entry = methods.entry(asked.id);
            if !entry.is_of_family {
                (entry.source_file, entry.source_map) = (*source_file, source_map.clone());
            }
        }
        drop(methods);
        let changed =
            rewritten.outcomes.iter().any(|outcome| !matches!(outcome, Outcome::Kept | Outcome::Skipped(_)));
        for (asked, outcome) in asked.into_iter().zip(rewritten.outcomes) {
            asked.inspect(|&asked| self.record(asked, outcome));
        }
        Ok(changed.then_some(rewritten.bytes))
    }

    fn plan(&self, method: &MethodInfo) -> Option<(Plan<'static>, Asked)> {
        let (name, descriptor) = (decode_name(method.name), decode_name(method.descriptor));
        let overridden =
            self.overrides.iter().find(|one| one.method.name == name && one.method.descriptor == descriptor);
        let named = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(self.class, &name));
        let options = self.session.as_ref().map(|(session, _)| &session.options);
        let selected = self.session.as_ref().is_some_and(|(session, filter)| {
            matches!(filter.method(&name), Verdict::In) && session.options.mode.records_calls()
        }) || self.scopes.opens_scope(&name, &descriptor);
        let is_root = options.is_some_and(|options| named(&options.roots) && options.mode.records_calls());
        let knocked_out = options
            .filter(|options| {
                named(&options.knockouts) && self.loader != Loader::Jdk && !name.starts_with('<')
            })
            .map(|options| options.returns.clone().map_or(ReturnValue::Default, ReturnValue::Literal));
        let by_session = selected || is_root || knocked_out.is_some();
        if !by_session && overridden.is_none() || method.is_jacocos {
            return None;
        }

        let skip = |reason: &str| {
            let method = MethodName {
                class: self.class.into(),
                name: name.to_string(),
                descriptor: descriptor.to_string(),
            };
            self.session.as_ref().inspect(|(session, _)| lock(&session.findings).skip(method, reason.into()));
        };
        if let Some(reason) =
            must_stay(self.class, &name, method).or_else(|| self.as_blackhole(&name, method))
        {
            skip(reason);
            return None;
        }
        // Whoever has named a method looks for it under that name.
        let is_named = overridden.is_some() || is_root || knocked_out.is_some();
        let register = if is_named { Registry::register_apart } else { Registry::register };
        let Some(id) =
            register(&mut self.instrumenter.methods.lock(), self.class, &name, &descriptor, self.loader)
        else {
            skip("the agent has ids for 4,194,302 methods, and all are in use");
            return None;
        };
        let mode = options.map_or(Mode::Count, |options| options.mode);
        let slots = &self.instrumenter.probes.slots;
        let number = if mode.records_edges() { id } else { slots.for_calls(id).map_err(skip).ok()? };
        let count_only = probe_choice::count_only(number, mode);
        let returned = match overridden.map(|one| &one.action) {
            Some(Action::Return(value)) => Some(value.clone()),
            _ => knocked_out,
        };
        let becomes_root = is_root && mode.records_lines() && returned.is_none();
        let plan = match returned {
            Some(value) => Plan::Return { count: Some((count_only.enter, number)), value },
            None if is_root && !becomes_root => probe_choice::for_root(id, method),
            None if !selected || switches_threads(self.class) => Plan::Probe(count_only),
            None if overridden.is_none() && !is_root && self.is_relieved(id) => {
                self.instrumenter.methods.lock().entry(id).probing = Probing::None;
                return None;
            }
            None if mode.records_lines() && self.has_own_lines(id) => {
                line_counters::plan(id, &self.instrumenter.compiles_huge_methods)
            }
            None => probe_choice::for_method(number, mode, method, |class, descriptor| {
                self.constructor(class, descriptor)
            }),
        };
        if self.loader == Loader::Jdk && method.is_intrinsic_candidate {
            self.session.as_ref().inspect(|(session, _)| _ = lock(&session.findings).intrinsics.insert(id));
        }
        let framed = matches!(&plan, Plan::Probe(probes) | Plan::Constructor(probes) | Plan::AroundSuper { probes, .. } if probes.frame.is_some());
        Some((plan, Asked { id, framed, overridden: overridden.is_some(), becomes_root, by_session }))
    }

    /// The id of a constructor whose class may be yet to load, or 0.
    fn constructor(&self, class: &str, descriptor: &str) -> u32 {
        let mut methods = self.instrumenter.methods.lock();
        let known = match self.loader != Loader::Jdk && is_jdk_class(class, Loader::Jdk) {
            true => methods.find(class, "<init>", descriptor),
            false => methods.register(class, "<init>", descriptor, self.loader),
        };
        known.unwrap_or(0)
    }

    fn as_blackhole(&self, name: &str, method: &MethodInfo) -> Option<&'static str> {
        let blackholes = || self.instrumenter.blackholes.get_or_init(Blackholes::of_this_jvm);
        (method.code_len == 1 && blackholes().has(self.class, name)).then_some(
            "the JIT was told to treat it as a blackhole, which it does only if the method is empty",
        )
    }

    /// The lines of different scripts do not add up to anything, and each body's counters would stay for ever.
    fn has_own_lines(&self, id: u32) -> bool {
        let is_of_family = self.instrumenter.methods.lock().entry(id).is_of_family;
        !is_of_family && self.instrumenter.probes.lines.lock().versions(id).nth(MAX_BODIES).is_none()
    }

    fn is_relieved(&self, id: u32) -> bool {
        let with_budget = self.session.as_ref().filter(|(session, _)| session.options.budget.is_some());
        with_budget.is_some_and(|(session, _)| lock(&session.findings).relieved.contains(&id))
    }

    fn record(&self, asked: Asked, outcome: Outcome) {
        self.instrumenter.methods.lock().entry(asked.id).probing = match &outcome {
            Outcome::Probed if asked.framed => Probing::Frame,
            Outcome::Kept | Outcome::Skipped(_) => Probing::None,
            _ => Probing::Counter,
        };
        let name =
            || self.instrumenter.methods.lock().get(asked.id).map(|entry| entry.name()).unwrap_or_default();
        let label = || format!("{}.{}", self.class, name().name);
        if let (Outcome::Skipped(reason), true) = (&outcome, asked.overridden) {
            self.instrumenter.overrides.report_fault(format!("{}: {reason}", label()));
        }
        let Some((session, _)) = &self.session else { return };
        let note = match outcome {
            Outcome::Kept | Outcome::Probed => None,
            Outcome::Skipped(reason) => {
                let name = name();
                return lock(&session.findings).skip(name, reason.to_string());
            }
            Outcome::CountedOnly(reason) if session.options.mode.records_lines() => {
                Some(line_counters::note(&label(), &reason))
            }
            Outcome::CountedOnly(reason) if session.options.mode.records_durations() => {
                Some(format!("{} is counted but not timed: {reason}.", label()))
            }
            Outcome::CountedOnly(reason) => {
                Some(format!("The calls that {} makes are shown as its caller's: {reason}.", label()))
            }
            Outcome::TooBigToCompile => Some(format!(
                "Its counter takes {0} over 8,000 bytes, which HotSpot does not compile. If it is hot, add exclude={0} or -XX:-DontCompileHugeMethods.",
                label()
            )),
            Outcome::Replaced => Some(format!("{} was knocked out: it returned at once.", label())),
        };
        let is_of_family = self.instrumenter.methods.lock().entry(asked.id).is_of_family;
        let note = note.or_else(|| {
            let lines = if session.options.mode.records_lines() { ", without lines or bytecodes" } else { "" };
            is_of_family.then(|| format!("Classes named {} came and went by the thousand, so the later ones share their rows{lines}.", name().class))
        });
        let mut findings = lock(&session.findings);
        if asked.by_session && findings.probed.insert(asked.id) {
            findings.probed_methods += 1;
        }
        findings.notes.extend(note);
    }
}

/// Why a probe in this method would change what the program does.
fn must_stay(class: &str, name: &str, method: &MethodInfo) -> Option<&'static str> {
    if name == "finalize" && method.descriptor == b"()V" && method.code_len == 1 {
        return Some("with a probe in its empty finalizer, every instance would be finalized");
    }
    match class {
        "jdk.internal.misc.Unsafe" | "sun.misc.Unsafe" => Some("the probes call this class"),
        "java.lang.invoke.MethodHandleImpl" if name == "isCompileConstant" => Some("the probes call it"),
        "java.lang.Object" if name == "<init>" => Some("the JVM relies on this constructor being empty"),
        // The JVM reads the field directly, and a probe would keep the referent alive.
        "java.lang.ref.Reference" if name == "get" => {
            Some("the JVM replaces this method, even in the interpreter")
        }
        _ if class.starts_with("jdk.internal.vm.Continuation") => Some("it switches stacks"),
        _ => None,
    }
}

/// These methods begin as one thread and end as another.
fn switches_threads(class: &str) -> bool {
    class.starts_with("java.lang.VirtualThread")
}
