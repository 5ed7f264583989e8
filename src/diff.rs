//! `pprof-jvm diff`

use crate::merge::{load_all, shown};
use crate::{open, report};
use anyhow::{Result, anyhow, bail};
use pprof_profile::{CallLimit, Diff, Format, check_writable, save_with};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

/// Apart from 1, an error, and 2, a wrong command line.
const GATE_FAILED: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier profile, or a directory of profiles to merge
    before: PathBuf,
    /// The later one
    after: PathBuf,
    /// Write the whole comparison to a .txt or .html file, in place of stdout. May be repeated
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Show the comparison in a browser
    #[arg(long)]
    open: bool,
    /// How many rows of each table to print on stdout
    #[arg(long, value_name = "ROWS", default_value_t = 25)]
    top: usize,
    /// Exit with 3 if the calls of the whole run, or of any method in both, grew by more than this, as in +10%
    #[arg(long, value_name = "GROWTH", allow_hyphen_values = true)]
    fail_on_calls: Option<CallLimit>,
    /// Let --fail-on-calls pass over methods that have fewer calls than this
    #[arg(long, value_name = "CALLS", default_value_t = 0, requires = "fail_on_calls")]
    min_calls: u64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut outputs = args.outputs;
    for output in &outputs {
        is_html(output)?;
        check_writable(output)?;
    }
    let before = load_all(slice::from_ref(&args.before), &outputs)?;
    let after = load_all(slice::from_ref(&args.after), &outputs)?;
    let diff = Diff::new((&shown(&args.before), &before), (&shown(&args.after), &after))?;

    if args.open && open::choose(&outputs).is_none() {
        outputs.push(open::temporary_page()?);
    }
    if outputs.is_empty() {
        report::print(|out| diff.write_text(args.top, out))?;
    }
    for output in &outputs {
        let is_html = is_html(output)?;
        save_with(
            output,
            |out| if is_html { diff.write_html(out) } else { diff.write_text(usize::MAX, out) },
        )?;
        anstream::eprintln!("pprof-jvm: wrote {}", shown(output));
    }
    if let Some(output) = open::choose(&outputs).filter(|_| args.open) {
        open::open(output)?;
    }

    let Some(limit) = args.fail_on_calls else { return Ok(ExitCode::SUCCESS) };
    let verdict =
        diff.judge_calls(limit, args.min_calls).map_err(|cause| anyhow!("--fail-on-calls: {cause}"))?;
    anstream::eprint!("\n{}", verdict.explanation);
    Ok(if verdict.passed { ExitCode::SUCCESS } else { GATE_FAILED.into() })
}

fn is_html(output: &Path) -> Result<bool> {
    match Format::from_path(output) {
        Ok(format @ (Format::Text | Format::Html)) => Ok(format == Format::Html),
        _ => bail!("cannot write {}: a comparison is written as .txt or .html", shown(output)),
    }
}
