//! `pprof-jvm merge`, and the reading of inputs that it shares with `report` and `diff`.

use crate::progress::Phase;
use anyhow::{Context, Result, ensure};
use pprof_profile::{Merger, Profile, check_writable, format_count, load, save, terminal_safe};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Profiles, or directories of .json and .json.gz profiles
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the sum; the extension picks the format. May be repeated
    #[arg(short, long = "output", required = true, value_name = "OUT")]
    outputs: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.outputs.iter().try_for_each(|output| check_writable(output))?;
    let profile = load_all(&args.files, &args.outputs)?;
    for output in &args.outputs {
        let writing = Phase::begin("Writing the sum");
        save(&profile, output)?;
        drop(writing);
        let count = profile.run.merged.max(1);
        let profiles = if count == 1 { "profile" } else { "profiles" };
        anstream::eprintln!("pprof-jvm: wrote {}, from {} {profiles}", shown(output), format_count(count));
    }
    Ok(ExitCode::SUCCESS)
}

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

pub fn shown(path: &Path) -> String {
    terminal_safe(&path.to_string_lossy()).into_owned()
}
