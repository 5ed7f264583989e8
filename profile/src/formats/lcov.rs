//! LCOV's tracefile, for coverage tools and editors: how often each method and line ran, by source file.

use crate::analysis::source::Sources;
use crate::analysis::{Analysis, View};
use crate::model::Measure;
use crate::model::names::terminal_safe;
use std::collections::BTreeMap;
use std::io::{self, Write};

#[derive(Default)]
struct Record {
    /// The first line, name and calls of each method.
    methods: Vec<(u32, String, u64)>,
    counts: BTreeMap<u32, u64>,
}

pub(crate) fn write(profile: &Analysis, view: &View, out: &mut dyn Write) -> io::Result<()> {
    let mut records = records(profile, &Sources::new(profile, &view.sources));
    if records.is_empty() {
        return Err(io::Error::other(match profile.has(Measure::Executions) {
            true => "the profile's classes have no line tables; compile them with javac -g",
            false => "the profile has no counts of lines; record it with mode=lines",
        }));
    }
    // Readers stop at a file that they cannot open, such as a library's.
    if records.keys().any(|&(is_found, _)| is_found) {
        records.retain(|&(is_found, _), _| is_found);
    }
    records.iter().try_for_each(|((_, path), record)| write_record(path, record, out))
}

/// By whether the file was found, and its path.
fn records(profile: &Analysis, sources: &Sources) -> BTreeMap<(bool, String), Record> {
    let mut records: BTreeMap<_, Record> = BTreeMap::new();
    for ((index, method), name) in (0..).zip(&profile.methods).zip(profile.names()) {
        for lines in Vec::from_iter(profile.lines(Some(index))).chunk_by(|a, b| a.file == b.file) {
            let mut counts = lines
                .iter()
                .filter_map(|it| Some((it.line, it.count().value()?)))
                .filter(|it| it.0 > 0)
                .peekable();
            let Some(&(first_line, _)) = counts.peek() else { continue };
            let file = lines[0].file;
            let found = sources.on_disk(index, file);
            let key = (found.is_some(), found.unwrap_or_else(|| method.source_path(file)));
            let record = records.entry(key).or_default();
            if file.is_none() {
                // A comma ends the name.
                record.methods.push((
                    first_line,
                    terminal_safe(name).replace(',', ";"),
                    profile.calls(index).weight(),
                ));
            }
            for (line, count) in counts {
                let sum = record.counts.entry(line).or_default();
                // Inlined lines are copies of one line. Other methods on one line are parts of it, as a lambda is.
                *sum = if file.is_some() { *sum + count } else { count.max(*sum) };
            }
        }
    }
    records
}

fn write_record(path: &str, Record { methods, counts }: &Record, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "TN:\nSF:{}", terminal_safe(path))?;
    methods.iter().try_for_each(|(line, name, _)| writeln!(out, "FN:{line},{name}"))?;
    methods.iter().try_for_each(|(_, name, calls)| writeln!(out, "FNDA:{calls},{name}"))?;
    writeln!(out, "FNF:{}\nFNH:{}", methods.len(), methods.iter().filter(|it| it.2 > 0).count())?;
    counts.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
    writeln!(out, "LF:{}\nLH:{}", counts.len(), counts.values().filter(|&&count| count > 0).count())?;
    writeln!(out, "end_of_record")
}
