//! The two profiles of a comparison.

use super::{READING, Span, add_up, list};
use crate::terminal::{Phase, shown};
use anyhow::{Result, ensure};
use pprof_profile::{Profile, load_differential};
use std::path::PathBuf;
use std::slice;

/// Each end of a span is this part of its periods.
const END_PART: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Sides {
    /// The earlier profile or .counts baseline, or a directory of profiles to merge
    before: PathBuf,
    /// The later one. Without it, --from and --to compare the first tenth of BEFORE's periods with the last; or BEFORE
    /// is collapsed stacks with two counts a line, as difffolded.pl writes
    after: Option<PathBuf>,
    #[command(flatten)]
    span: Span,
    /// Compare the periods of this span, such as 13:00..14:00 or 20m..10m
    #[arg(long = "before", value_name = "FROM..TO", requires = "after_span", conflicts_with = "Span")]
    before_span: Option<Span>,
    /// With those of this one, such as 14:00..15:00 or 10m..
    #[arg(long = "after", value_name = "FROM..TO", requires = "before_span")]
    after_span: Option<Span>,
}

impl Sides {
    /// With what to call them.
    pub(crate) fn load(&self, outputs: &[PathBuf]) -> Result<([Profile; 2], [String; 2])> {
        let paths = [&self.before, self.after.as_ref().unwrap_or(&self.before)];
        let spans = [&self.before_span, &self.after_span].map(|it| it.as_ref().unwrap_or(&self.span));
        let is_one_span = self.after.is_none() && self.before_span.is_none();
        if is_one_span && !self.span.is_given() {
            ensure!(
                !self.before.is_dir(),
                "name a second profile, or a span of this directory, as in --from 14:00 --to 15:00"
            );
            let labels = ["first", "second"].map(|it| format!("{}, {it} counts", shown(&self.before)));
            return Ok((load_differential(&self.before)?, labels));
        }
        let listed = |side: usize| list(slice::from_ref(paths[side]), spans[side]);
        let mut files = [listed(0)?, listed(1)?];
        if is_one_span {
            let (all, only) = (files[0].len(), self.span.describe(&files[0]).unwrap_or_default());
            ensure!(all > 1, "the span has only {only}, and a comparison takes two; widen it");
            files[1] = files[0].split_off(all - all.div_ceil(END_PART));
            files[0].truncate(files[1].len());
        }
        let labels = [0, 1].map(|side| {
            let chosen = spans[side].describe(&files[side]).map(|it| format!(", {it}"));
            shown(paths[side]) + &chosen.unwrap_or_default()
        });
        std::thread::scope(|threads| {
            let before = threads.spawn(|| add_up(&files[0], outputs, Phase::begin(None)));
            let after = add_up(&files[1], outputs, Phase::counting(READING, files[1].len()));
            Ok(([before.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, after?], labels))
        })
    }
}
