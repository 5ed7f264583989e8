//! Callgrind's format, for KCachegrind and `callgrind_annotate`.

mod calls;

use super::columns::{Cell, cells, columns, name_and_unit};
use crate::analysis::source::Sources;
use crate::analysis::{Analysis, View};
use crate::model::names::terminal_safe;
use crate::model::{Interner, Measure, Profile};
use calls::{Body, Callee, Cost};
use std::collections::BTreeMap;
use std::io::{self, Write};

/// The format's name for a file that is not known.
const NO_FILE: &str = "???";

pub(crate) fn write(profile: &Analysis, view: &View, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(profile, &view.sources);
    let mut measures = columns(profile);
    // Viewers sort by the first.
    measures.reverse();
    write_header(profile, &measures, out)?;
    let mut writer = Writer {
        names: profile.names(),
        paths: (0..profile.methods.len() as u32).map(|method| sources.path(method, &None)).collect(),
        sources,
        measures,
        files: Interner::default(),
        functions: Interner::default(),
        out,
    };
    for (index, (body, cells)) in calls::bodies(profile).iter().zip(cells(profile)).enumerate() {
        writer.write_method(index, &cells, body)?;
    }
    Ok(())
}

fn write_header(profile: &Profile, measures: &[Measure], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# callgrind format\nversion: 1\ncreator: pprof-jvm")?;
    writeln!(out, "cmd: {}", terminal_safe(&profile.run.command))?;
    writeln!(out, "desc: Calls: 1x may stand for a number that was not recorded")?;
    if profile.methods.iter().any(|it| it.calls_at_least || it.counts_at_least) {
        writeln!(out, "desc: Counts: some are lower bounds, which the text profile marks")?;
    }
    let events = measures.iter().map(|&measure| match name_and_unit(measure, profile.measures.unit) {
        (name, "nanoseconds") => format!("{name}_ns"),
        (name, _) => name,
    });
    writeln!(out, "positions: line\nevents: {}", events.collect::<Vec<_>>().join(" "))
}

struct Writer<'a> {
    sources: Sources<'a>,
    measures: Vec<Measure>,
    /// Of each method.
    names: &'a [String],
    paths: Vec<Option<String>>,
    files: Interner<String>,
    functions: Interner<String>,
    out: &'a mut dyn Write,
}

impl Writer<'_> {
    fn write_method(&mut self, index: usize, cells: &[Cell], body: &Body) -> io::Result<()> {
        let mut lines: BTreeMap<_, Vec<u64>> =
            body.costs.iter().map(|(&line, &cost)| ((&None, line), self.costs(cost))).collect();
        for it in cells {
            if let Some(column) = self.measures.iter().position(|&measure| measure == it.measure) {
                let costs = lines.entry((it.file, it.line)).or_insert_with(|| self.costs(Cost::default()));
                costs[column] += it.count;
            }
        }
        if lines.is_empty() && body.calls.is_empty() {
            return Ok(());
        }
        writeln!(self.out)?;
        self.write_file("fl", self.paths[index].clone())?;
        self.write_function("fn", self.names[index].clone())?;
        for ((callee, line), call) in &body.calls {
            let (path, name) = match callee {
                Callee::Method(at) => (self.paths[*at as usize].clone(), self.names[*at as usize].clone()),
                Callee::Other(name) => (None, name.clone()),
            };
            self.write_file("cfi", path)?;
            self.write_function("cfn", name)?;
            // Readers take the time of a call that has no count for the caller's own.
            writeln!(self.out, "calls={} 0", call.count.unwrap_or(1))?;
            self.write_costs(*line, &self.costs(call.cost))?;
        }
        let mut current_file = &None;
        for ((file, line), costs) in lines {
            if std::mem::replace(&mut current_file, file) != file {
                self.write_file("fi", self.sources.path(index as u32, file))?;
            }
            self.write_costs(line, &costs)?;
        }
        Ok(())
    }

    fn costs(&self, sampled: Cost) -> Vec<u64> {
        self.measures.iter().map(|&it| sampled.get(it as usize).copied().unwrap_or(0)).collect()
    }

    fn write_costs(&mut self, line: u32, costs: &[u64]) -> io::Result<()> {
        write!(self.out, "{line}")?;
        costs.iter().try_for_each(|cost| write!(self.out, " {cost}"))?;
        writeln!(self.out)
    }

    fn write_file(&mut self, key: &str, path: Option<String>) -> io::Result<()> {
        write_name(key, path.unwrap_or_else(|| NO_FILE.into()), &mut self.files, self.out)
    }

    fn write_function(&mut self, key: &str, name: String) -> io::Result<()> {
        write_name(key, name, &mut self.functions, self.out)
    }
}

/// A name is spelled out once, with a number that stands for it afterwards.
fn write_name(key: &str, name: String, known: &mut Interner<String>, out: &mut dyn Write) -> io::Result<()> {
    let count = known.values().len();
    let index = known.intern(name) as usize;
    write!(out, "{key}=({})", index + 1)?;
    match known.values()[index].trim() {
        _ if index < count => writeln!(out),
        "" => writeln!(out, " [unnamed]"),
        name => writeln!(out, " {}", terminal_safe(name)),
    }
}
