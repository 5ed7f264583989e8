//! The files of `loop=`: new ones for each period, of which the latest stay.

use super::format::{Format, write_as};
use super::save::draft;
use crate::analysis::View;
use crate::model::units::plural;
use crate::model::{Error, Profile};
use pprof_options::{expand_file, time_in_utc};
use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct PeriodFiles {
    series: Vec<Series>,
    pid: u32,
    keep: Option<usize>,
    view: View,
}

/// The files of one pattern.
#[derive(Default)]
struct Series {
    pattern: String,
    /// Oldest first, whatever the clock did.
    written: VecDeque<(PathBuf, Identity)>,
    /// The latest name, and how many files have had it.
    latest: (PathBuf, u32),
    /// Since the latest file: how many periods, when the first began, and why.
    lost: Option<(u64, u64, String)>,
}

/// Tells a file from another that has been put in its place, and from itself once it has been changed.
type Identity = (u64, u64, i64, i64);

fn identity(file: &Metadata) -> Identity {
    (file.ino(), file.len(), file.mtime(), file.mtime_nsec())
}

impl PeriodFiles {
    pub fn new(patterns: Vec<String>, pid: u32, keep: Option<usize>, view: View) -> Self {
        let mut series: Vec<Series> = Vec::new();
        for pattern in patterns {
            if series.iter().all(|it| it.pattern != pattern) {
                series.push(Series { pattern, ..Series::default() });
            }
        }
        Self { series, pid, keep, view }
    }

    /// Returns the failures that are news: none is told again while it lasts.
    pub fn write(&mut self, period: &mut Profile) -> Vec<Error> {
        let (notes, mut faults) = (period.notes.len(), Vec::new());
        for series in &mut self.series {
            period.notes.extend(series.lost.as_ref().map(|(count, since, cause)| {
                let (lost, since) = (plural(*count, "period"), time_in_utc(*since));
                format!("Lost: {lost} from {since} UTC on, which could not be written: {cause}.")
            }));
            let path = expand_file(&series.pattern, self.pid, period.run.started_unix_ms);
            let added = series.add(period, &path, &self.view).or_else(|error| {
                let is_full = matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
                // The oldest was to go now, and its room may be enough.
                let keep = self.keep.filter(|&keep| is_full && keep > 1 && series.written.len() == keep);
                series.delete_all_but(keep.ok_or(error)? - 1);
                series.add(period, &path, &self.view)
            });
            match added {
                Ok(file) => {
                    series.lost = None;
                    series.written.extend(self.keep.and(Some(file)));
                    self.keep.inspect(|&keep| series.delete_all_but(keep));
                }
                Err(error) => {
                    faults.extend(series.lost.is_none().then(|| Error::write(&path, &error)));
                    series.lost.get_or_insert((0, period.run.started_unix_ms, error.to_string())).0 += 1;
                }
            }
            period.notes.truncate(notes);
        }
        faults
    }
}

impl Series {
    /// It replaces no file. If the name is taken, the time in it gets `_2`, `_3` and so on.
    fn add(&mut self, period: &Profile, path: &Path, view: &View) -> io::Result<(PathBuf, Identity)> {
        let format = Format::from_path(path).map_err(io::Error::other)?;
        let mut file = draft(path, |out| write_as(period, format, view, out))?;
        // A network's disk tells only now that it is full.
        file.as_file().sync_data()?;
        let identity = identity(&file.as_file().metadata()?);
        if self.latest.0 != path {
            self.latest = (path.into(), 0);
        }
        let time = expand_file("%t", 0, period.run.started_unix_ms).display().to_string();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        loop {
            self.latest.1 += 1;
            let path = match self.latest.1 {
                1 => path.into(),
                nth => path.with_file_name(name.replacen(&time, &format!("{time}_{nth}"), 1)),
            };
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok((path, identity)),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
                Err(failure) => return Err(failure.error),
            }
        }
    }

    fn delete_all_but(&mut self, keep: usize) {
        for (path, ours) in self.written.drain(..self.written.len().saturating_sub(keep)) {
            if fs::symlink_metadata(&path).is_ok_and(|it| identity(&it) == ours) {
                let _ = fs::remove_file(path);
            }
        }
    }
}
