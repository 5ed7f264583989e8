//! `pprof-jvm merge`: adds up profiles.

use crate::inputs::{Span, load_all};
use crate::output::{SourceFlags, source_remark};
use crate::terminal::{Phase, shown};
use anyhow::Result;
use pprof_profile::{check_writable, format_count, save_as};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Profiles, or directories of .json and .json.gz profiles
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the sum; the extension picks the format. May be repeated
    #[arg(short, long = "output", required = true, value_name = "OUT")]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    span: Span,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.outputs.iter().try_for_each(|output| check_writable(output))?;
    let profile = load_all(&args.files, &args.span, &args.outputs)?;
    let view = args.sources.view();
    for output in &args.outputs {
        let writing = Phase::begin("Writing the sum");
        let remark = source_remark(save_as(&profile, output, &view)?);
        drop(writing);
        let run = &profile.run;
        let (count, noun) = run.periods.map_or((run.merged.max(1), "profile"), |it| (it.count, "period"));
        let profiles = format!("{noun}{}", if count == 1 { "" } else { "s" });
        anstream::eprintln!(
            "pprof-jvm: wrote {}, from {} {profiles}{remark}",
            shown(output),
            format_count(count)
        );
    }
    Ok(ExitCode::SUCCESS)
}
