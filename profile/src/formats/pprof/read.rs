//! Reads pprof's format: ours, Go's, and that of other Java profilers.

use super::proto::{Function, Location, Mapping, Root, Sample};
use super::sample_types::{Column, Columns, choose};
use super::{BOUNDS, FLAGS, WRITER};
use crate::formats::collapsed::split_frame;
use crate::formats::folding::{Activity, Folder, Place, Shown, Stack};
use crate::model::{
    Code, Count, Interner, Kind, Label, Measure, Method, Mode, Part, Profile, Run, Scope, SiteKind, State,
    Thread, Unit, Wait, What, limits,
};
use pprof_options::mask_text;
use prost::Message;
use prost::encoding::decode_varint;
use rustc_hash::FxHashMap;

const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const MAPPING: u64 = 3;
/// Of one sample or string. The deepest stack that we take needs less than half.
const MOST_FIELD_BYTES: usize = 1 << 20;
const MOST_SAMPLE_TYPES: usize = 100;
/// A long string can be the name of many things, so the file's size does not bound their memory.
const MOST_NAME_BYTES: usize = 4096;
const TRUNCATED: &str = "it is truncated or damaged: a field of pprof's format runs past its end";

/// A field's number, its content, and all its bytes.
type Field<'a> = (u64, &'a [u8], &'a [u8]);

/// Samples are most of a file, and are decoded one at a time.
fn next_field<'a>(bytes: &mut &'a [u8]) -> Result<Field<'a>, String> {
    let start = *bytes;
    let mut number = || decode_varint(bytes).or(Err(TRUNCATED));
    let length = match number()? {
        key if key >> 3 == 0 => return Err(damaged("a field has the number 0")),
        key if key & 7 == 0 => (key, number().map(|_| 0)?),
        key if key & 7 == 2 => (key, number()?),
        _ => return Err(damaged("a field is of a kind that the format lacks")),
    };
    if length.1 > MOST_FIELD_BYTES as u64 {
        return Err(damaged("a field is larger than 1 MiB"));
    }
    let content = bytes.split_off(..length.1 as usize).ok_or(TRUNCATED)?;
    Ok((length.0 >> 3, content, &start[..start.len() - bytes.len()]))
}

fn damaged(fault: impl std::fmt::Display) -> String {
    format!("the profile is damaged: {fault}")
}

/// The format has no magic number. But it starts with fields that it knows, and with bytes that no text has.
pub(crate) fn is_pprof(mut start: &[u8]) -> bool {
    let is_known =
        |(number, content, _): Field| number <= 15 && (number != SAMPLE_TYPE || content.len() <= 22);
    start.iter().take(256).any(|&it| it < b'\t') && (0..3).all(|_| next_field(&mut start).is_ok_and(is_known))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Profile, String> {
    let (mut root, mut rest, mut entries, mut mappings) = (Root::default(), bytes, 0, Vec::new());
    while !rest.is_empty() {
        match next_field(&mut rest)? {
            (SAMPLE, ..) => continue,
            (MAPPING, content, _) => mappings.push(Mapping::decode(content).map_err(damaged)?),
            (.., all) => root.merge(all).map_err(damaged)?,
        }
        entries += 1;
        limits::IMPORTED_ENTRIES.check(entries + root.comments.len())?;
    }
    if !(1..=MOST_SAMPLE_TYPES).contains(&root.sample_types.len())
        || root.strings.first().is_none_or(|it| !it.is_empty())
    {
        return Err(
            "it is truncated or damaged: a profile in pprof's format has 1 to 100 sample types, and strings"
                .into(),
        );
    }
    let is_ours = mappings.iter().any(|it| string(&root, it.filename) == Ok(WRITER));
    let mut reader = Reader::new(&root, is_ours)?;
    // A method whose calls are "at least 0" has no samples.
    for function in root.functions.iter().filter(|_| is_ours).take(limits::METHODS.most) {
        let method = reader.function(function.id)?;
        reader.folder.row(method);
    }
    let (mut rest, mut frames) = (bytes, 0usize);
    while !rest.is_empty() {
        if let (SAMPLE, content, _) = next_field(&mut rest)? {
            frames += reader.add(&Sample::decode(content).map_err(damaged)?)?;
            limits::FRAMES.check(frames)?;
        }
    }
    reader.finish()
}

fn string(root: &Root, index: u64) -> Result<&str, String> {
    let text =
        root.strings.get(index as usize).ok_or_else(|| damaged(format!("it has no string {index}")))?;
    Ok(&text[..(0..=MOST_NAME_BYTES.min(text.len())).rfind(|&it| text.is_char_boundary(it)).unwrap_or(0)])
}

struct Reader<'a> {
    root: &'a Root,
    is_ours: bool,
    is_java: bool,
    /// async-profiler's converter puts the class of the object or the lock above the stack.
    has_class_on_top: bool,
    columns: Columns,
    folder: Folder,
    functions: FxHashMap<u64, &'a Function>,
    locations: FxHashMap<u64, &'a Location>,
    /// By the ids of functions.
    methods: FxHashMap<u64, u32>,
    threads: FxHashMap<&'a str, u32>,
    scopes: FxHashMap<Vec<String>, u32>,
    counts: Vec<Count>,
    code: Interner<Code>,
}

impl<'a> Reader<'a> {
    fn new(root: &'a Root, is_ours: bool) -> Result<Self, String> {
        let types = root.sample_types.iter().map(|it| Ok((string(root, it.name)?, string(root, it.unit)?)));
        let (mut types, default) =
            (types.collect::<Result<Vec<_>, String>>()?, string(root, root.default_sample_type)?);
        let is_converted =
            root.comments.first().is_some_and(|&it| string(root, it) == Ok("Produced by async-profiler"));
        // With --total, its converter calls the samples nanoseconds.
        if is_converted && types[0].0 == "cpu" {
            types[0].1 = "count";
        }
        let period = (string(root, root.period_type.map_or(0, |it| it.unit))?, root.period);
        let is_jdks = |it: &Function| {
            string(root, it.name).is_ok_and(|it| it.starts_with("java.") || it.starts_with("java/"))
        };
        let (folder, methods, threads, scopes, counts, code) = Default::default();
        Ok(Self {
            root,
            is_ours,
            has_class_on_top: is_converted && matches!(types[0].0, "allocations" | "locks"),
            is_java: !is_ours && root.functions.iter().any(is_jdks),
            columns: choose(&types, default, period, is_ours),
            functions: root.functions.iter().map(|it| (it.id, it)).collect(),
            locations: root.locations.iter().map(|it| (it.id, it)).collect(),
            folder,
            methods,
            threads,
            scopes,
            counts,
            code,
        })
    }

    /// Returns the number of its frames.
    fn add(&mut self, sample: &Sample) -> Result<usize, String> {
        if sample.values.len() != self.root.sample_types.len() {
            return Err(damaged("a sample does not have one value for each sample type"));
        } else if sample.values.iter().any(|&it| (it as i64) < 0) {
            return Err(
                "it has negative values, so it compares two profiles. Give those two to 'pprof-jvm diff'"
                    .into(),
            );
        }
        let (mut stack, mut thread, mut state, mut others) =
            (self.stack(sample)?, "all threads", State::default(), Vec::new());
        if self.has_class_on_top
            && let Some(id) = sample.location_ids.first()
        {
            let function = self.locations[id].lines.first().map(|it| self.functions[&it.function_id]);
            let class = Some(string(self.root, function.map_or(0, |it| it.name))?.replace('/', "."));
            (state.allocated, state.lock) = (class.clone(), class);
            stack.frames.remove(0);
        }
        for label in &sample.labels {
            match (string(self.root, label.key)?, string(self.root, label.text)?) {
                (_, "") => {}
                ("thread" | "thread_name" | "thread name" | "thread.name", name) => thread = name,
                ("scope", name) => others.push(name.into()),
                ("type", class) if self.is_ours => state.allocated = Some(class.into()),
                ("wait", kind) if self.is_ours => state.waiting = Wait::labelled(kind),
                ("lock", class) if self.is_ours => state.lock = Some(class.into()),
                ("inside", method) if self.is_ours => state.inside = Some(method.into()),
                // Each span or request would be a scope.
                (key, _) if key.ends_with("_id") || key.ends_with(" id") || key.ends_with(".id") => {}
                (key, text) if others.len() < 16 => others.push(format!("{key}={text}")),
                _ => {}
            }
        }
        others.sort_unstable();
        let Self { folder, scopes, is_ours, .. } = self;
        let scope = (!others.is_empty()).then(|| {
            let mut add = |labels: &Vec<String>| {
                let shown: Vec<_> =
                    labels.iter().map(|it| if *is_ours { it.clone() } else { mask_text(it) }).collect();
                folder.labels.scope(&Scope { name: shown.join(", "), ..Scope::default() })
            };
            if scopes.len() < Scope::LIMIT {
                *scopes.entry(others).or_insert_with_key(add)
            } else {
                add(&others)
            }
        });
        for index in 0..self.columns.all.len() {
            let column = self.columns.all[index];
            match sample.values[column.index].saturating_mul(column.scale) {
                0 => {}
                value if Measure::SAMPLED.contains(&column.measure) => {
                    let row = |name: &&str| {
                        self.folder.labels.thread(&Thread { name: mask_text(name), count: 1 }, false)
                    };
                    let thread = *self.threads.entry(thread).or_insert_with_key(row);
                    let (place, samples) =
                        (self.place(&stack, &state, column), self.samples(sample, column, value));
                    self.folder.add(thread, scope, place, value, samples)?;
                }
                value => self.add_count(&stack, scope, (column.measure, value))?,
            }
        }
        Ok(stack.frames.len())
    }

    fn place(&mut self, stack: &Stack, labels: &State, column: Column) -> Place {
        let state = State {
            waiting: column.wait.map(|kind| labels.waiting.unwrap_or(kind)),
            allocated: (!column.measure.is_time())
                .then(|| labels.allocated.clone().unwrap_or_else(|| "(unknown type)".into())),
            lock: labels.lock.clone().filter(|_| column.wait.is_some()),
            ..labels.clone()
        };
        let (path, activity) = (self.folder.path(stack), self.folder.activity(stack, Activity::As(state)));
        let place = self.folder.place(path, activity, None);
        if column.measure.is_time() { place } else { Place { measure: column.measure, ..place } }
    }

    /// How many samples a value rests on, or 0 if the file does not tell.
    fn samples(&self, sample: &Sample, column: Column, value: u64) -> u64 {
        let Columns { samples, period_ns, .. } = self.columns;
        match samples {
            _ if column.measure != Measure::Running => 0,
            Some(index) => sample.values[index],
            None => value.saturating_add(period_ns / 2).checked_div(period_ns).map_or(0, |it| it.max(1)),
        }
    }

    fn add_count(
        &mut self,
        stack: &Stack,
        scope: Option<u32>,
        (measure, value): (Measure, u64),
    ) -> Result<(), String> {
        let &(method, line) = stack.frames.first().ok_or_else(|| damaged("a count has no method"))?;
        let method = self.folder.row(method);
        let part = match measure {
            Measure::Executions => Some(Part::Line),
            Measure::Allocations => Some(Part::Site(SiteKind::New, String::new())),
            Measure::Throws => Some(Part::Site(SiteKind::Throw, String::new())),
            _ => None,
        };
        let what = part.map_or(What::Method(method), |part| {
            What::Code(self.code.intern(Code { method, file: None, line, part }))
        });
        let labels = [Label::Run].into_iter().chain(scope.map(Label::Scope));
        self.counts.extend(labels.map(|label| Count { label, what, measure, value }));
        limits::IMPORTED_SAMPLES.check(self.counts.len())
    }

    fn stack(&mut self, sample: &Sample) -> Result<Stack, String> {
        let mut frames = Vec::with_capacity(sample.location_ids.len());
        for id in &sample.location_ids {
            let location =
                *self.locations.get(id).ok_or_else(|| damaged(format!("it has no location {id}")))?;
            if location.lines.is_empty() {
                frames.push((self.method(&format!("{:#x}", location.address), "", ""), 0));
            }
            for line in &location.lines {
                frames.push((self.function(line.function_id)?, line.line.try_into().unwrap_or(0)));
            }
            limits::DEPTH.check(frames.len())?;
        }
        Ok(Stack { frames, is_truncated: false })
    }

    fn function(&mut self, id: u64) -> Result<u32, String> {
        if let Some(&method) = self.methods.get(&id) {
            return Ok(method);
        }
        let it = self.functions.get(&id).ok_or_else(|| damaged(format!("it has no function {id}")))?;
        let [name, system_name, file] =
            [it.name, it.system_name, it.filename].map(|it| string(self.root, it));
        let method = self.method(name?, system_name?, file?);
        Ok(*self.methods.entry(id).or_insert(method))
    }

    fn method(&mut self, name: &str, system_name: &str, path: &str) -> u32 {
        let [has_probes, is_bridge, calls_at_least, counts_at_least] =
            FLAGS.map(|it| self.is_ours && system_name.contains(it));
        let system_name =
            FLAGS.iter().rfold(system_name, |name, flag| name.strip_suffix(flag).unwrap_or(name));
        let (class, simple, descriptor, kind) = match (self.is_ours, system_name.strip_suffix(".*")) {
            (true, Some(package)) => (package.into(), "", "", Kind::Package),
            (true, _) if name == "[GC pause]" => ("GC pause".into(), "", "", Kind::Gc),
            (true, _) if system_name.is_empty() => (name.trim_matches(['[', ']']).into(), "", "", Kind::Jvm),
            (true, _) => {
                let (qualified, descriptor) =
                    system_name.split_at(system_name.rfind('(').unwrap_or(system_name.len()));
                let (class, simple) = qualified.rsplit_once('.').unwrap_or(("", qualified));
                (class.into(), simple, descriptor, if has_probes { Kind::Probed } else { Kind::Unprobed })
            }
            (false, _) => {
                let (class, simple, parameters) = split_frame(
                    [name, system_name, "[unnamed]"].into_iter().find(|it| !it.is_empty()).unwrap_or(name),
                );
                (class, simple, parameters, Kind::Unprobed)
            }
        };
        let source_file = path.rsplit('/').next().filter(|it| !it.is_empty()).map(String::from);
        let method = Method {
            class,
            name: simple.into(),
            descriptor: descriptor.into(),
            kind,
            source_file,
            is_bridge,
            calls_at_least,
            counts_at_least,
            ..Method::default()
        };
        let shown = match self.is_java {
            true if method.class.is_empty() || name.contains(".so.") => Shown::NativeCode,
            true => Shown::of_java(&method),
            false => Shown::Itself,
        };
        self.folder.method(method, shown)
    }

    fn finish(self) -> Result<Profile, String> {
        let Self { root, columns: Columns { mut measures, period_ns, mut notes, .. }, .. } = self;
        let mut comments =
            root.comments.iter().take(100).map(|&it| string(root, it)).collect::<Result<Vec<_>, _>>()?;
        let [running_at_least, waiting_at_least, totals_at_least] = BOUNDS.map(|it| comments.contains(&it));
        comments.retain(|it| !BOUNDS.contains(it));
        let mut comments = comments.into_iter().map(String::from);
        let [command, jvm] =
            [(); 2].map(|()| if self.is_ours { comments.next().unwrap_or_default() } else { String::new() });
        notes.extend(comments.map(|it| mask_text(&it)));
        let has = |measure| measures.recorded.has(measure);
        let run = Run {
            command,
            jvm,
            imported_from: Some("pprof".into()),
            mode: match (has(Measure::Executions), has(Measure::Calls), has(Measure::Running)) {
                (true, ..) => Mode::Lines,
                (_, true, true) => Mode::Time,
                (_, true, false) => Mode::Count,
                _ => Mode::Sample,
            },
            started_unix_ms: root.time_nanos / 1_000_000,
            duration_ns: root.duration_nanos,
            interval_ns: if measures.unit == Unit::Nanoseconds { period_ns } else { 0 },
            running_at_least,
            waiting_at_least,
            totals_at_least,
            ..Run::default()
        };
        measures.recorded.set(&[Measure::Idle], measures.recorded.has(Measure::Waiting));
        let profile = Profile {
            run,
            measures,
            notes,
            counts: self.counts,
            code: self.code.into_values(),
            ..Profile::default()
        };
        self.folder.finish(profile)
    }
}
