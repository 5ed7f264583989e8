//! The format of Go's pprof: a gzipped `perftools.profiles.Profile` message.

mod proto;
mod read;
mod sample_types;

pub(crate) use read::{is_pprof, read};

use super::columns::{cells, columns, name_and_unit};
use crate::analysis::source::Sources;
use crate::analysis::stacks::stacks;
use crate::analysis::{Analysis, View};
use crate::model::names::terminal_safe;
use crate::model::{self, Interner, Kind, Measure, Method, State, Wait, What};
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use proto::{Function, Label, Line, Location, Mapping, Root, Sample, ValueType};
use std::io::{self, BufWriter, Write};

/// The name of our one mapping, by which our files are known.
const WRITER: &str = "pprof-jvm";
/// Comments, since the format has no mark for these.
const BOUNDS: [&str; 3] =
    ["Running times are lower bounds.", "Waiting times are lower bounds.", "Totals are lower bounds."];
/// What may follow a method's descriptor in its system name.
const FLAGS: [&str; 4] = [" [probed]", " [bridge]", " [calls at least]", " [counts at least]"];

/// Times and bytes go by stack and counts by method or line, since nothing is counted by stack.
pub(crate) fn write(profile: &Analysis, view: &View, out: &mut dyn Write) -> io::Result<()> {
    let measures = columns(profile);
    let mut tables = Tables::new();
    let labels: Vec<_> = profile.threads.iter().map(|it| tables.label("thread", &it.name)).collect();
    let scopes: Vec<_> = profile.scopes.iter().map(|it| tables.label("scope", &it.name)).collect();
    let mut out = BufWriter::new(GzEncoder::new(out, Compression::default()));

    // Joined messages read as one, so the samples need not all be in memory.
    let mut write_sample = |location_ids, labels, (measure, value): (Measure, u64)| {
        let values = measures.iter().map(|&it| if it == measure { value } else { 0 }).collect();
        let samples = vec![Sample { location_ids, values, labels }];
        out.write_all(&Root { samples, ..Root::default() }.encode_to_vec())
    };
    for stack in stacks(profile) {
        let scope = stack.scope.map(|it| scopes[it as usize]);
        let state = stack.state.map(|it| tables.labels(it)).unwrap_or_default();
        write_sample(
            stack.frames(profile).map(|it| tables.location(it.method, &None, it.line)).collect(),
            stack
                .thread
                .map(|thread| labels[thread as usize])
                .into_iter()
                .chain(scope)
                .chain(state)
                .collect(),
            (stack.measure, stack.value),
        )?;
    }
    let mut cells = cells(profile);
    for count in &profile.counts {
        if let (model::Label::Scope(scope), What::Method(method)) = (count.label, count.what)
            && let Some(rest) = cells[method as usize].iter_mut().find(|it| it.measure == count.measure)
        {
            let value = count.value.min(rest.count);
            rest.count -= value;
            write_sample(
                vec![tables.location(method, &None, 0)],
                vec![scopes[scope as usize]],
                (count.measure, value),
            )?;
        }
    }
    for (cells, index) in cells.into_iter().zip(0..) {
        for it in cells.iter().filter(|it| it.count > 0) {
            write_sample(vec![tables.location(index, it.file, it.line)], Vec::new(), (it.measure, it.count))?;
        }
        if profile.calls(index).is_lower_bound() {
            tables.location(index, &None, 0);
        }
    }
    let root = tables.into_root(profile, &measures, &Sources::new(profile, &view.sources));
    out.write_all(&root.encode_to_vec())?;
    out.into_inner()?.finish().map(drop)
}

/// `a.B.c(I)V` and its flags, or `a.b.*` for an excluded package. The JVM's own rows have none.
fn system_name(method: &Method) -> String {
    match method.kind {
        Kind::Jvm | Kind::Gc => String::new(),
        Kind::Package => format!("{}.*", method.class),
        _ => {
            let flags =
                [method.kind.has_probes(), method.is_bridge, method.calls_at_least, method.counts_at_least];
            let flags: String =
                FLAGS.into_iter().zip(flags).filter_map(|(word, is_set)| is_set.then_some(word)).collect();
            format!("{}.{}{}{flags}", method.class, method.name, method.descriptor)
        }
    }
}

/// What samples refer to.
struct Tables<'a> {
    strings: Interner<String>,
    /// A method, and the file that some of its code was inlined from.
    functions: Interner<(u32, &'a Option<String>)>,
    /// A function and a line.
    locations: Interner<(u32, u32)>,
}

/// Id 0 is reserved.
fn id(index: u32) -> u64 {
    u64::from(index) + 1
}

impl<'a> Tables<'a> {
    fn new() -> Self {
        let mut strings = Interner::default();
        strings.intern(String::new());
        Self { strings, functions: Interner::default(), locations: Interner::default() }
    }

    /// pprof prints these to a terminal as they are.
    fn string(&mut self, text: &str) -> u64 {
        self.strings.intern(terminal_safe(text).into_owned()).into()
    }

    fn label(&mut self, key: &str, text: &str) -> Label {
        Label { key: self.string(key), text: self.string(text) }
    }

    fn labels(&mut self, state: &State) -> Vec<Label> {
        let (class, lock, inside) =
            (state.allocated.as_deref(), state.lock.as_deref(), state.inside.as_deref());
        let all =
            [("type", class), ("wait", state.waiting.map(Wait::label)), ("lock", lock), ("inside", inside)];
        all.into_iter().filter_map(|(key, text)| Some(self.label(key, text?))).collect()
    }

    fn location(&mut self, method: u32, file: &'a Option<String>, line: u32) -> u64 {
        id(self.locations.intern((self.functions.intern((method, file)), line)))
    }

    /// Everything but the samples.
    fn into_root(mut self, profile: &Analysis, measures: &[Measure], sources: &Sources) -> Root {
        let run = &profile.run;
        let mut root = Root::default();
        for (name, unit) in measures.iter().map(|&measure| name_and_unit(measure, profile.measures.unit)) {
            root.sample_types.push(ValueType { name: self.string(&name), unit: self.string(unit) });
        }
        root.period_type = root.sample_types.last().copied();
        root.period = run.interval_ns;
        root.time_nanos = run.started_unix_ms.saturating_mul(1_000_000);
        root.duration_nanos = run.duration_ns;
        // Without this, pprof looks for a binary to take the names from.
        let filename = self.string(WRITER);
        root.mapping = Some(Mapping {
            id: 1,
            filename,
            has_functions: true,
            has_filenames: true,
            has_line_numbers: true,
        });
        for (&(method, file), index) in std::mem::take(&mut self.functions).values().iter().zip(0..) {
            let path = sources.path(method, file).unwrap_or_default();
            let (name, filename) = (self.string(profile.name(method)), self.string(&path));
            let system_name = self.string(&system_name(&profile.methods[method as usize]));
            root.functions.push(Function { id: id(index), name, system_name, filename });
        }
        for (&(function, line), index) in self.locations.values().iter().zip(0..) {
            let lines = vec![Line { function_id: id(function), line: line.into() }];
            root.locations.push(Location { id: id(index), mapping_id: 1, address: 0, lines });
        }
        let bounds = [run.running_at_least, run.waiting_at_least, run.totals_at_least];
        let bounds = BOUNDS.into_iter().zip(bounds).filter_map(|(text, is_bound)| is_bound.then_some(text));
        let comments = [&run.command, &run.jvm].into_iter().chain(&profile.notes).map(String::as_str);
        root.comments = comments.chain(bounds).map(|text| self.string(text)).collect();
        root.strings = self.strings.into_values();
        root
    }
}
