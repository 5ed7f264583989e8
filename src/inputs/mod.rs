//! Reads the profiles that a command is given.

mod moment;
mod sides;
mod span;

pub(crate) use sides::Sides;
pub(crate) use span::Span;

use crate::terminal::{Phase, say, shown};
use anyhow::{Context, Result, bail, ensure};
use pprof_profile::{Merger, Profile, load};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const READING: &str = "Reading profiles";
/// A directory gives the first of these that it has, since each profile may be there in several.
const FORMATS: [&[&str]; 3] = [&[".json", ".json.gz"], &[".jfr"], &[".pb.gz"]];
/// A file that has changed this lately may be a copy that is still being made.
const JUST_NOW: Duration = Duration::from_secs(5);

/// The sum of the inputs in the span.
pub fn load_all(inputs: &[PathBuf], span: &Span, outputs: &[PathBuf]) -> Result<Profile> {
    let files = list(inputs, span)?;
    span.describe(&files).inspect(|chosen| say!("{chosen}"));
    add_up(&files, outputs, Phase::counting(READING, files.len()))
}

fn list(inputs: &[PathBuf], span: &Span) -> Result<Vec<PathBuf>> {
    span.choose(inputs.iter().map(|input| profiles_at(input)).collect::<Result<Vec<_>>>()?.concat())
}

/// One file at a time is in memory.
fn add_up(files: &[PathBuf], outputs: &[PathBuf], reading: Phase) -> Result<Profile> {
    let outputs: HashSet<PathBuf> = outputs.iter().filter_map(|it| it.canonicalize().ok()).collect();
    let (mut merger, mut passed_over) = (Merger::default(), Vec::new());
    for file in files {
        // `merge *.json -o all.json`, run twice, would count everything twice.
        let is_output = file.canonicalize().is_ok_and(|it| outputs.contains(&it));
        ensure!(!is_output, "{} is both an input and an output; write to another place", shown(file));
        match load(file) {
            Err(fault) if passed_over.len() + 1 < files.len() && is_in_flux(file) => passed_over.push(fault),
            loaded => merger.add(loaded?).with_context(|| format!("cannot merge {}", shown(file)))?,
        }
        reading.advance();
    }
    drop(reading);
    let mut sum = merger.finish();
    for fault in passed_over {
        let note = format!("A period that was just being written or deleted is left out: {fault}.");
        say!("{note}");
        sum.notes.push(note);
    }
    Ok(sum)
}

fn is_in_flux(file: &Path) -> bool {
    let age = fs::metadata(file).and_then(|it| it.modified()).map(|it| it.elapsed().unwrap_or_default());
    span::start_of(file).is_some()
        && age.map_or_else(|it| it.kind() == std::io::ErrorKind::NotFound, |it| it < JUST_NOW)
}

fn profiles_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path).with_context(|| format!("cannot read {}", shown(path)))?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<PathBuf> = entries.with_context(|| format!("cannot read {}", shown(path)))?;
    let has = |file: &Path, extensions: &[&str]| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !name.starts_with('.') && extensions.iter().any(|it| name.ends_with(it))
    };
    let Some(extensions) = FORMATS.iter().find(|it| files.iter().any(|file| has(file, it))) else {
        bail!("the directory {} holds no .json or .json.gz file, and no .jfr or .pb.gz", shown(path));
    };
    files.retain(|file| has(file, extensions));
    files.sort();
    Ok(files)
}
