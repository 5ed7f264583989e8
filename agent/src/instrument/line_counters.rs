//! Gives the rewriter the counters for one class in `lines` mode.

use super::probe_choice;
use crate::jvm::flags::Flags;
use crate::probe::slots::Run;
use crate::probe::{Probes, shim};
use crate::support::lock;
use pprof_bytecode::{Class, Counters, Error, Flow, Outcome, Plan, Reason, Rewritten, Slots, SourceMap};
use pprof_profile::ClassFiles;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock};

pub fn plan(id: u32, compiles_huge_methods: &OnceLock<bool>) -> Plan<'static> {
    let ask = || Flags::find().and_then(|flags| flags.is_on("DontCompileHugeMethods")) == Some(false);
    Plan::Lines { hook: probe_choice::COUNT, id, may_grow_huge: *compiles_huge_methods.get_or_init(ask) }
}

/// Puts the probes of a root around the counters of each method for which `roots` has an id.
pub fn add_roots(counted: &mut Rewritten, roots: &[Option<u32>]) -> Result<(), Error> {
    if roots.iter().any(Option::is_some) {
        let mut roots = roots.iter();
        let rooted = Class::parse(&counted.bytes)?.rewrite(shim::CLASS, |method| match roots.next() {
            Some(&Some(id)) => probe_choice::for_root(id, method),
            _ => Plan::Keep,
        })?;
        counted.bytes = rooted.bytes;
        let outcomes = counted.outcomes.iter_mut().zip(rooted.outcomes);
        outcomes
            .filter(|(_, new)| !matches!(new, Outcome::Kept | Outcome::Probed))
            .for_each(|(old, new)| *old = new);
    }
    Ok(())
}

pub fn note(method: &str, reason: &Reason) -> String {
    let cure = if *reason == Reason::LinesWouldNotCompile {
        " To count them, add -XX:-DontCompileHugeMethods."
    } else {
        ""
    };
    format!("The lines of {method} are not counted, only its calls: {reason}.{cure}")
}

/// Reads the class file as it was before the JVM or another agent changed it.
pub type Original<'a> = &'a dyn Fn() -> Option<Vec<u8>>;

/// The directories and jars that class files were last read from. A jar takes long to open, and holds a descriptor.
#[derive(Default)]
pub struct Originals(Mutex<FxHashMap<String, Option<ClassFiles>>>);

impl Originals {
    const MOST_OPEN: usize = 16;

    pub fn read(&self, location: &str, class: &str) -> Option<Vec<u8>> {
        let mut open = lock(&self.0);
        if open.len() == Self::MOST_OPEN && !open.contains_key(location) {
            open.clear();
        }
        open.entry(location.into()).or_insert_with(|| ClassFiles::open(location)).as_mut()?.read(class)
    }
}

pub struct LineCounters<'a> {
    probes: &'a Probes,
    /// Taken when first needed, so that other modes take none.
    run: Option<Run<'a>>,
    source_map: Option<Arc<SourceMap>>,
    original: Original<'a>,
    /// The version of each method whose counters have fitted so far.
    fitted: FxHashMap<u32, u32>,
}

impl<'a> LineCounters<'a> {
    pub fn new(probes: &'a Probes, source_map: Option<Arc<SourceMap>>, original: Original<'a>) -> Self {
        Self { probes, run: None, source_map, original, fitted: FxHashMap::default() }
    }

    /// The class has been rewritten.
    pub fn put_in_use(self, class: &str) {
        if !self.fitted.is_empty() {
            self.probes.lines.lock().put_in_use(class, &self.fitted);
        }
    }
}

impl Counters for LineCounters<'_> {
    fn for_lines(&mut self, id: u32, flow: Flow) -> Option<Slots> {
        let run = self.run.get_or_insert_with(|| self.probes.slots.run());
        let (version, slots) = self.probes.lines.lock().add(run, id, &flow, &self.source_map)?;
        self.fitted.insert(id, version);
        Some(slots)
    }

    fn for_calls(&mut self, id: u32) -> Option<u32> {
        self.fitted.remove(&id);
        self.probes.slots.for_calls(id).ok()
    }

    fn original_class(&mut self) -> Option<Vec<u8>> {
        (self.original)()
    }
}
