//! The files that a command writes from the profile that it recorded.

pub(crate) mod open;
mod perfetto;

use crate::terminal::Phase;
use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use pprof_options::expand_file;
use pprof_profile::{Profile, Saved, View};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

pub(crate) const SUMMARY_ROWS: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    /// Where to write; the extension picks the format, such as .txt, .html or .json. Repeat it for several.
    /// %t is the time; with %p, the pid, each JVM has a file of its own
    #[arg(short, long, alias = "file", value_name = "FILE")]
    pub output: Vec<String>,
    /// Show the result: an .html file in the browser, a .pftrace file in the Perfetto UI
    #[arg(long)]
    pub open: bool,
    #[command(flatten)]
    pub sources: SourceFlags,
}

#[derive(clap::Args)]
pub(crate) struct SourceFlags {
    /// A directory or a jar with source files, for the outputs that show lines. May be repeated. Maven's and
    /// Gradle's usual places under the working directory are found without it
    #[arg(long, value_name = "PATH", value_parser = PathBufValueParser::new().try_map(checked_source))]
    source: Vec<PathBuf>,
    /// Put no source code in an .html page, which otherwise has that of the methods that ran
    #[arg(long)]
    no_source: bool,
}

fn checked_source(root: PathBuf) -> Result<PathBuf, pprof_profile::Error> {
    pprof_profile::check_source(&root).map(|()| root)
}

impl SourceFlags {
    pub(crate) fn view(&self) -> View {
        View { sources: self.source.clone(), no_source: self.no_source, ..View::default() }
    }
}

/// To follow the name of a file that was written.
pub(crate) fn source_remark(saved: Saved) -> &'static str {
    match saved.has_source {
        true => "; it holds the source of methods that ran, which --no-source leaves out",
        false => "",
    }
}

impl OutputFlags {
    /// The patterns given, or else one file of this type in the working directory.
    pub(crate) fn patterns(&self, pid: u32, default_extension: &str) -> Vec<String> {
        match self.output.is_empty() {
            true => vec![format!("pprof-{pid}.{default_extension}")],
            false => self.output.clone(),
        }
    }
}

pub(crate) struct Outputs {
    paths: Vec<PathBuf>,
    open: bool,
    pub(crate) view: View,
}

impl Outputs {
    /// The files for the profile of one running JVM.
    pub(crate) fn new(flags: &OutputFlags, pid: u32) -> Result<Self> {
        Self::named(&flags.patterns(pid, "txt"), pid, flags.open, flags.sources.view())
    }

    /// Fails now if a file could not be written later.
    pub(crate) fn named(patterns: &[String], pid: u32, open: bool, view: View) -> Result<Self> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let paths: Vec<_> = patterns.iter().map(|pattern| expand_file(pattern, pid, now)).collect();
        paths.iter().try_for_each(|path| pprof_profile::check_writable(path))?;
        ensure!(
            open::choose(&paths).is_some() || !open,
            "--open needs an .html or .pftrace output of the whole run; add -o profile.html"
        );
        Ok(Self { paths, open, view })
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Tries every file, whatever becomes of the others. Returns those written, and the failures.
    pub(crate) fn write<'a>(
        &self,
        profile_for: impl Fn(&Path) -> &'a Profile,
    ) -> (Vec<(PathBuf, Saved)>, Vec<pprof_profile::Error>) {
        let (mut written, mut failures) = (Vec::new(), Vec::new());
        for path in &self.paths {
            match pprof_profile::save_as(profile_for(path), path, &self.view) {
                Ok(saved) => written.push((path.clone(), saved)),
                Err(error) => failures.push(error),
            }
        }
        (written, failures)
    }

    /// Writes every file that can be written, and returns the first failure.
    pub(crate) fn save(&self, profile: &Profile) -> Result<Vec<(PathBuf, Saved)>> {
        let (written, failures) = self.write(|_| profile);
        failures.into_iter().next().map_or(Ok(written), |failure| Err(failure.into()))
    }

    /// Saves the profile, or else a spare copy of it, and shows its top rows on stdout.
    pub(crate) fn deliver(&self, profile: &Profile, quiet: bool) -> Result<()> {
        let writing = Phase::begin((!quiet).then_some("Writing the profile"));
        let saved = self.save(profile);
        drop(writing);
        if let Err(error) = &saved {
            let spare = rescue(profile).with_context(|| format!("{error}, and no copy could be kept"))?;
            bail!("{error}; the profile is in {} instead", spare.display());
        }
        if !quiet {
            let _ = std::io::stdout().write_all(pprof_profile::summary(profile, SUMMARY_ROWS).as_bytes());
            for (path, saved) in saved? {
                eprintln!("Wrote {}{}", path.display(), source_remark(saved));
            }
        }
        self.open(&self.paths)
    }

    /// With `--open`, shows one of the files that were written.
    pub(crate) fn open(&self, written: &[PathBuf]) -> Result<()> {
        open::choose(written).filter(|_| self.open).map_or(Ok(()), open::open)
    }
}

fn rescue(profile: &Profile) -> Result<PathBuf> {
    let (_, path) = tempfile::Builder::new().prefix("pprof-").suffix(".json").tempfile()?.keep()?;
    pprof_profile::save(profile, &path)?;
    Ok(path)
}
