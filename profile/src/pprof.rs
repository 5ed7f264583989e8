//! The format of Go's pprof: a gzipped `perftools.profiles.Profile` message.

use crate::weighted_stacks::weighted_stacks;
use crate::{Profile, Unit, readable_names, terminal_safe};
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use std::io::{self, BufWriter, Write};

/// Times go by stack and calls by method, since calls are not counted by stack.
pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let columns = columns(profile);
    let mut header = header(profile, &columns);
    let key = header.string("thread");
    let labels: Vec<_> =
        profile.threads.iter().map(|it| Label { key, text: header.string(&it.name) }).collect();
    let mut out = BufWriter::new(GzEncoder::new(out, Compression::default()));
    out.write_all(&header.encode_to_vec())?;

    // Joined messages read as one, so the samples need not all be in memory.
    let mut write_sample = |location_ids, label, figures: [u64; 3]| {
        let values: Vec<u64> = columns.iter().map(|&column| figures[column as usize]).collect();
        if values.iter().all(|&value| value == 0) {
            return Ok(());
        }
        let samples = vec![Sample { location_ids, values, label }];
        out.write_all(&Root { samples, ..Root::default() }.encode_to_vec())
    };
    for stack in weighted_stacks(profile) {
        let label = stack.thread.map(|thread| labels[thread as usize]);
        write_sample(
            stack.methods(profile).map(id).collect(),
            label,
            [0, stack.waiting_ns, stack.running_ns],
        )?;
    }
    for (method, index) in profile.methods.iter().zip(0..) {
        write_sample(vec![id(index)], None, [method.calls, 0, 0])?;
    }
    out.into_inner()?.finish().map(drop)
}

/// Viewers show the last by default.
#[derive(Clone, Copy)]
enum Column {
    Calls,
    Waiting,
    Running,
}

fn columns(profile: &Profile) -> Vec<Column> {
    let calls = (!profile.run.no_call_counts || !profile.has_times()).then_some(Column::Calls);
    let waiting = (profile.has_times() && profile.run.imported_from.is_none()).then_some(Column::Waiting);
    [calls, waiting, profile.has_times().then_some(Column::Running)].into_iter().flatten().collect()
}

/// A method's function and location. Id 0 is reserved.
fn id(method: u32) -> u64 {
    u64::from(method) + 1
}

/// Everything but the samples.
fn header(profile: &Profile, columns: &[Column]) -> Root {
    let run = &profile.run;
    let mut root = Root { strings: vec![String::new()], ..Root::default() };
    for column in columns {
        let (name, unit) = match (column, run.unit) {
            (Column::Calls, _) => ("calls", "count"),
            (Column::Waiting, _) => ("waiting", "nanoseconds"),
            (Column::Running, Unit::Nanoseconds) => ("running", "nanoseconds"),
            (Column::Running, Unit::Ticks) => ("ticks", "count"),
            (Column::Running, Unit::Samples) => ("samples", "count"),
        };
        let sample_type = ValueType { name: root.string(name), unit: root.string(unit) };
        root.sample_types.push(sample_type);
    }
    root.period_type = root.sample_types.last().copied();
    root.period = run.interval_ns;
    root.time_nanos = run.started_unix_ms.saturating_mul(1_000_000);
    root.duration_nanos = run.duration_ns;
    // Without this, pprof looks for a binary to take the names from.
    root.mapping = Some(Mapping { id: 1, has_functions: true });
    for (name, index) in readable_names(&profile.methods).iter().zip(0..) {
        let function = Function { id: id(index), name: root.string(name) };
        root.functions.push(function);
        root.locations.push(Location {
            id: id(index),
            mapping_id: 1,
            line: Some(Line { function_id: id(index) }),
        });
    }
    let comments = [&run.command, &run.jvm].into_iter().chain(&profile.notes).filter(|text| !text.is_empty());
    root.comments = comments.map(|text| root.string(text)).collect();
    root
}

/// The fields of `profile.proto` that we fill. Its `int64` is encoded as `uint64` is, and a repeated field
/// with one element as an optional one is. Text is an index into `strings`.
#[derive(Message)]
struct Root {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, optional, tag = "3")]
    mapping: Option<Mapping>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Function>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
    #[prost(uint64, tag = "9")]
    time_nanos: u64,
    #[prost(uint64, tag = "10")]
    duration_nanos: u64,
    #[prost(message, optional, tag = "11")]
    period_type: Option<ValueType>,
    #[prost(uint64, tag = "12")]
    period: u64,
    #[prost(uint64, repeated, tag = "13")]
    comments: Vec<u64>,
}

impl Root {
    /// pprof prints these to a terminal as they are.
    fn string(&mut self, text: &str) -> u64 {
        self.strings.push(terminal_safe(text).into_owned());
        self.strings.len() as u64 - 1
    }
}

#[derive(Clone, Copy, Message)]
struct ValueType {
    #[prost(uint64, tag = "1")]
    name: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    /// From the top of the stack down.
    #[prost(uint64, repeated, tag = "1")]
    location_ids: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    values: Vec<u64>,
    #[prost(message, optional, tag = "3")]
    label: Option<Label>,
}

#[derive(Clone, Copy, Message)]
struct Label {
    #[prost(uint64, tag = "1")]
    key: u64,
    #[prost(uint64, tag = "2")]
    text: u64,
}

#[derive(Message)]
struct Mapping {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(bool, tag = "7")]
    has_functions: bool,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    mapping_id: u64,
    #[prost(message, optional, tag = "4")]
    line: Option<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function_id: u64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
}
