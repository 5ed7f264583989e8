//! LCOV's tracefile, for coverage tools and editors: how often each method and line ran, by source file.

use crate::analysis::coverage::{LineCounts, with_unused_classes};
use crate::analysis::source::Sources;
use crate::analysis::{Analysis, View};
use crate::model::Measure;
use crate::model::names::terminal_safe;
use std::collections::BTreeMap;
use std::io::{self, Write};

#[derive(Default)]
struct Record {
    /// The names and calls of the methods that start at each line.
    methods: BTreeMap<u32, Vec<(String, u64)>>,
    counts: BTreeMap<u32, u64>,
}

pub(crate) fn write(profile: &Analysis, view: &View, out: &mut dyn Write) -> io::Result<()> {
    if !profile.lines(None).any(|it| it.line > 0 && it.count().is_recorded()) {
        return Err(io::Error::other(match profile.has(Measure::Executions) {
            true => "the profile's classes have no line tables; compile them with javac -g",
            false => "the profile has no counts of lines; record it with mode=lines",
        }));
    }
    let whole = with_unused_classes(profile);
    let profile = &Analysis::of(&whole);
    let mut records = records(profile, &Sources::new(profile, &view.sources));
    // Readers stop at a file that they cannot open, such as a library's.
    if records.keys().any(|&(is_found, _)| is_found) {
        records.retain(|&(is_found, _), _| is_found);
    }
    records.into_iter().try_for_each(|((_, path), record)| write_record(&path, record.consistent(), out))
}

/// By whether the file was found, and its path.
fn records(profile: &Analysis, sources: &Sources) -> BTreeMap<(bool, String), Record> {
    let (mut records, counts) = (BTreeMap::<_, Record>::new(), LineCounts::of(profile));
    for ((index, method), name) in (0..).zip(&profile.methods).zip(profile.names()) {
        let counted = profile.lines(Some(index)).filter(|it| it.line > 0 && it.count().is_recorded());
        for lines in Vec::from_iter(counted).chunk_by(|a, b| a.file == b.file) {
            let file = lines[0].file;
            let found = sources.on_disk(index, file);
            let key = (found.is_some(), found.unwrap_or_else(|| method.source_path(file)));
            let record = records.entry(key).or_default();
            let first = lines
                .iter()
                .min_by_key(|it| (method.inlined_lines.contains(&it.line), it.count().weight() == 0));
            if let Some(first) = first.filter(|_| file.is_none()) {
                // A comma ends the name.
                let name = terminal_safe(name).replace(',', ";");
                record.methods.entry(first.line).or_default().push((name, profile.calls(index).weight()));
            }
            for line in lines {
                // Other methods on one line are parts of it, as a lambda is.
                let most = record.counts.entry(line.line).or_default();
                *most = counts.count(line).weight().max(*most);
            }
        }
    }
    records
}

impl Record {
    /// LCOV 2 takes a method to reach as far as the next that is no lambda, and refuses one that never ran if a line
    /// there did. Such a method, as of an anonymous class, is moved to the start of the one around it. LCOV 1 would
    /// misread a last line, which is the other cure.
    fn consistent(mut self) -> Self {
        let (mut end, mut moving) = (u32::MAX, Vec::new());
        let has_run = |methods: &[(String, u64)]| methods.iter().any(|it| it.1 > 0);
        for (line, mut methods) in std::mem::take(&mut self.methods).into_iter().rev() {
            methods.append(&mut moving);
            let is_hit = self.counts.range(line..end.max(line)).any(|(_, &count)| count > 0);
            if is_hit != has_run(&methods) {
                moving = methods;
                continue;
            }
            end = if methods.iter().any(|it| it.0.contains(".lambda$")) && is_hit { end } else { line };
            self.methods.insert(line, methods);
        }
        self.methods.values_mut().find(|it| has_run(it)).into_iter().for_each(|it| it.append(&mut moving));
        self
    }
}

fn write_record(path: &str, Record { methods, counts }: Record, out: &mut dyn Write) -> io::Result<()> {
    let methods: Vec<_> = methods
        .iter()
        .flat_map(|(line, all)| all.iter().map(move |(name, calls)| (line, name, *calls)))
        .collect();
    writeln!(out, "TN:\nSF:{}", terminal_safe(path))?;
    methods.iter().try_for_each(|(line, name, _)| writeln!(out, "FN:{line},{name}"))?;
    methods.iter().try_for_each(|(_, name, calls)| writeln!(out, "FNDA:{calls},{name}"))?;
    writeln!(out, "FNF:{}\nFNH:{}", methods.len(), methods.iter().filter(|it| it.2 > 0).count())?;
    counts.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
    writeln!(out, "LF:{}\nLH:{}", counts.len(), counts.values().filter(|&&count| count > 0).count())?;
    writeln!(out, "end_of_record")
}
