//! The files that the user asked for.

use anyhow::{Context, Result, ensure};
use pprof_options::expand_file;
use pprof_profile::{Format, Profile, check_writable, save};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    /// Where to write: .txt, .html, .json, .json.gz, .csv, .collapsed, .pb.gz or .pftrace. Repeat it for
    /// several. %t is the time; with %p, the pid, each JVM writes a file of its own
    #[arg(short, long, alias = "file", value_name = "FILE")]
    pub output: Vec<String>,
    /// Show the result: an .html file in the browser, a .pftrace file in the Perfetto UI
    #[arg(long)]
    pub open: bool,
}

pub(crate) struct Outputs {
    /// Patterns with `%p`, made absolute: the JVMs may run in any directory.
    per_jvm: Vec<String>,
    merged: Vec<PathBuf>,
    all_timelines: bool,
    open: bool,
}

impl OutputFlags {
    /// The patterns given, or else one file of this type in the working directory.
    pub(crate) fn patterns(&self, default_extension: &str) -> Vec<String> {
        match self.output.is_empty() {
            true => vec![format!("pprof-{}.{default_extension}", std::process::id())],
            false => self.output.clone(),
        }
    }
}

impl Outputs {
    /// Refuses now what could not be written later.
    pub(crate) fn new(patterns: &[String], open: bool) -> Result<Outputs> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let mut outputs = Outputs { per_jvm: Vec::new(), merged: Vec::new(), all_timelines: false, open };
        for pattern in patterns {
            let path = expand_file(pattern, 1, now);
            check_writable(&path)?;
            if path == expand_file(pattern, 2, now) {
                outputs.merged.push(path);
            } else {
                outputs.per_jvm.push(absolute(pattern)?);
            }
        }
        let can_open = crate::open::choose(&outputs.merged).is_some();
        ensure!(
            can_open || !open,
            "--open needs an .html or .pftrace output without %p; add -o profile.html"
        );
        Ok(outputs)
    }

    pub(crate) fn per_jvm(&self) -> &[String] {
        &self.per_jvm
    }

    pub(super) fn merges(&self) -> bool {
        !self.merged.is_empty()
    }

    /// Gives every file the profile of a single JVM, as timelines cannot be merged.
    pub(crate) fn for_timeline(self) -> Outputs {
        Outputs { all_timelines: true, ..self }
    }

    pub(super) fn needs_timeline(&self, path: &Path) -> bool {
        self.all_timelines || Format::from_path(path).is_ok_and(|format| format == Format::Perfetto)
    }

    pub(super) fn has_timelines(&self) -> bool {
        self.merged.iter().any(|path| self.needs_timeline(path))
    }

    /// Tries every file, whatever becomes of the others.
    pub(super) fn write(
        &self,
        merged: &Profile,
        busiest: Option<&Profile>,
    ) -> (Vec<PathBuf>, Vec<pprof_profile::Error>) {
        let (mut written, mut failures) = (Vec::new(), Vec::new());
        for path in &self.merged {
            match save(busiest.filter(|_| self.needs_timeline(path)).unwrap_or(merged), path) {
                Ok(()) => written.push(path.clone()),
                Err(error) => failures.push(error),
            }
        }
        (written, failures)
    }

    pub(super) fn open(&self, written: &[PathBuf]) -> Result<()> {
        crate::open::choose(written).filter(|_| self.open).map_or(Ok(()), crate::open::open)
    }
}

fn absolute(pattern: &str) -> Result<String> {
    if pattern.starts_with('/') {
        return Ok(pattern.to_string());
    }
    let directory = std::env::current_dir().context("cannot find the working directory")?;
    let directory =
        directory.to_str().context("the working directory's name is not UTF-8; give -o a full path")?;
    Ok(format!("{}/{pattern}", directory.replace('%', "%%")))
}
