//! Chooses the periods of a span of time by the names of their files, so that no other is opened.

use super::moment::{Moment, as_in_a_name};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::path::{Path, PathBuf};
use std::str::FromStr;

#[derive(Clone, Default, clap::Args)]
pub(crate) struct Span {
    /// Only the periods of --loop that began from then on: 14:00, '2026-01-31 14:00 UTC', or 10m for ten minutes ago
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// Only those that began before then. A time without a zone is this machine's
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<Moment>,
}

impl FromStr for Span {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (from, to) =
            text.split_once("..").context("write a span such as 13:00..14:00, 20m..10m or 10m..")?;
        let moment = |text: &str| (!text.trim().is_empty()).then(|| text.parse()).transpose();
        Ok(Self { from: moment(from)?, to: moment(to)? })
    }
}

/// The time that `%t` has put into the file's name.
pub(super) fn start_of(file: &Path) -> Option<Timestamp> {
    let name = file.file_name()?.to_string_lossy();
    (0..name.len()).rev().find_map(|at| as_in_a_name(name.get(at..at + 15)?))
}

impl Span {
    pub(crate) fn is_given(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// The earliest first. At least one is left.
    pub(super) fn choose(&self, files: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        if !self.is_given() {
            return Ok(files);
        }
        let mut periods: Vec<_> = files.into_iter().filter_map(|it| Some((start_of(&it)?, it))).collect();
        periods.sort();
        let (first, last) =
            periods.first().zip(periods.last()).map(|(first, last)| (first.0, last.0)).context(
                "a span chooses files by the time in their names, and these have none; record them as with \
             `--loop 1m -o profiles/%t.json.gz`",
            )?;
        let from = self.from.as_ref().map(|it| it.among([first, last])).transpose()?;
        let to = self
            .to
            .as_ref()
            .map(|to| from.map_or_else(|| to.among([first, last]), |from| to.after(from, last)));
        let to = to.transpose()?;
        periods.retain(|&(start, _)| from.is_none_or(|from| from <= start) && to.is_none_or(|to| start < to));
        let bounds =
            [("from", from), ("before", to)].map(|(word, it)| Some(format!("{word} {}", self.shown(it?))));
        ensure!(
            !periods.is_empty(),
            "no period began {}; those that there are began {}",
            Vec::from_iter(bounds.into_iter().flatten()).join(" and "),
            self.shown_both(first, last)
        );
        Ok(periods.into_iter().map(|it| it.1).collect())
    }

    /// What was chosen, in the zone that the user named.
    pub(crate) fn describe(&self, files: &[PathBuf]) -> Option<String> {
        let (first, last) = (start_of(files.first().filter(|_| self.is_given())?)?, start_of(files.last()?)?);
        Some(match files.len() {
            1 => format!("1 period that began at {}", self.shown(first)),
            count => format!("{count} periods that began {}", self.shown_both(first, last)),
        })
    }

    fn shown_both(&self, first: Timestamp, last: Timestamp) -> String {
        format!("from {} to {}", self.shown(first), self.shown(last))
    }

    fn shown(&self, time: Timestamp) -> String {
        let zone = self.from.as_ref().or(self.to.as_ref()).map_or(TimeZone::UTC, |it| it.zone().clone());
        time.to_zoned(zone).strftime("%F %T %Z").to_string()
    }
}
