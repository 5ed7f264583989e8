//! Reads the profiles that a command is given.

use crate::terminal::{Phase, shown};
use anyhow::{Context, Result, ensure};
use pprof_profile::{Merger, Profile, load};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The sum of the inputs, of which one at a time is in memory.
pub fn load_all(inputs: &[PathBuf], outputs: &[PathBuf]) -> Result<Profile> {
    let outputs: HashSet<PathBuf> = outputs.iter().filter_map(|it| it.canonicalize().ok()).collect();
    let files = inputs.iter().map(|input| profiles_at(input)).collect::<Result<Vec<_>>>()?.concat();
    let (mut merger, reading) = (Merger::default(), Phase::counting("Reading profiles", files.len()));
    for file in files {
        // `merge *.json -o all.json`, run twice, would count everything twice.
        let is_output = file.canonicalize().is_ok_and(|it| outputs.contains(&it));
        ensure!(!is_output, "{} is both an input and an output; write to another place", shown(&file));
        merger.add(load(&file)?).with_context(|| format!("cannot merge {}", shown(&file)))?;
        reading.advance();
    }
    Ok(merger.finish())
}

fn profiles_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<PathBuf> = entries.with_context(|| format!("cannot read {}", shown(path)))?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !name.starts_with('.') && (name.ends_with(".json") || name.ends_with(".json.gz"))
    });
    ensure!(!files.is_empty(), "the directory {} holds no .json or .json.gz file", shown(path));
    files.sort();
    Ok(files)
}
