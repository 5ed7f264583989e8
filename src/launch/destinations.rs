//! Who writes each output of a command that may start many JVMs, and from which profile.

use crate::output::{OutputFlags, Outputs};
use anyhow::{Context, Result};
use pprof_options::expand_file;
use pprof_profile::{Format, Profile, View};
use std::path::{Path, PathBuf};

pub(crate) struct Destinations {
    /// Patterns with `%p`, which each JVM fills itself. They are absolute: the JVMs may run in any directory.
    per_jvm: Vec<String>,
    pub(super) merged: Outputs,
    all_timelines: bool,
    always_gathers: bool,
}

impl Destinations {
    /// Refuses now what could not be written later.
    pub(crate) fn new(patterns: &[String], flags: &OutputFlags) -> Result<Self> {
        let has_pid = |pattern: &String| expand_file(pattern, 1, 0) != expand_file(pattern, 2, 0);
        let (per_jvm, merged): (Vec<_>, Vec<_>) = patterns.iter().cloned().partition(has_pid);
        Self::split(&per_jvm, &merged, flags)
    }

    /// Each JVM writes its own periods.
    pub(crate) fn of_periods(patterns: &[String], flags: &OutputFlags) -> Result<Self> {
        Self::split(patterns, &[], flags)
    }

    fn split(per_jvm: &[String], merged: &[String], flags: &OutputFlags) -> Result<Self> {
        Outputs::named(per_jvm, 1, false, View::default())?;
        Ok(Self {
            per_jvm: per_jvm.iter().map(|pattern| absolute(pattern)).collect::<Result<_>>()?,
            merged: Outputs::named(merged, 1, flags.open, flags.sources.view())?,
            all_timelines: false,
            always_gathers: false,
        })
    }

    pub(crate) fn per_jvm(&self) -> &[String] {
        &self.per_jvm
    }

    /// Whether the JVMs must hand their profiles to us.
    pub(super) fn gathers(&self) -> bool {
        self.always_gathers || !self.merged.paths().is_empty()
    }

    /// Gathers the profiles even if each JVM writes its own files, so that those can be amended.
    pub(crate) fn for_amending(self) -> Self {
        Self { always_gathers: true, ..self }
    }

    /// Gives every file the profile of a single JVM, as timelines cannot be merged.
    pub(crate) fn for_timeline(self) -> Self {
        Self { all_timelines: true, ..self }
    }

    pub(super) fn needs_timeline(&self, path: &Path) -> bool {
        self.all_timelines || Format::from_path(path).is_ok_and(|format| format == Format::Perfetto)
    }

    pub(super) fn has_timelines(&self) -> bool {
        self.merged.paths().iter().any(|path| self.needs_timeline(path))
    }

    pub(super) fn write(
        &self,
        merged: &Profile,
        busiest: Option<&Profile>,
    ) -> (Vec<(PathBuf, pprof_profile::Saved)>, Vec<pprof_profile::Error>) {
        self.merged.write(|path| busiest.filter(|_| self.needs_timeline(path)).unwrap_or(merged))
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
