//! `pprof-jvm diff`

use super::GATE_FAILED;
use crate::inputs::load_all;
use crate::output::open;
use crate::terminal::{print, shown};
use anyhow::{Result, anyhow, bail};
use pprof_profile::{CallLimit, Diff, Format, Gate, Rule, check_creatable, load_differential, save_with};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier profile or .counts baseline, or a directory of profiles to merge
    before: PathBuf,
    /// The later one. Without it, BEFORE is collapsed stacks with two counts a line, as difffolded.pl writes
    after: Option<PathBuf>,
    /// Write the comparison to a .txt or .html file, or to .md for a pull request, in place of stdout. May be repeated
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Show the comparison in a browser
    #[arg(long)]
    open: bool,
    /// How many rows of each table to print on stdout and in Markdown
    #[arg(long, value_name = "ROWS", default_value_t = 25)]
    top: usize,
    /// Exit with 3 if the calls of a scope (without scopes, the whole run), or of a method in it, grew by more than this, as in +10%
    #[arg(long, value_name = "GROWTH", allow_hyphen_values = true)]
    fail_on_calls: Option<CallLimit>,
    /// Let --fail-on-calls pass over methods that have fewer calls than this
    #[arg(long, value_name = "CALLS", default_value_t = 0, requires = "fail_on_calls")]
    min_calls: u64,
    /// The same for the bytecodes executed, which mode=lines counts
    #[arg(long, value_name = "GROWTH", allow_hyphen_values = true)]
    fail_on_work: Option<CallLimit>,
    /// Let --fail-on-work pass over methods that executed fewer bytecodes than this
    #[arg(long, value_name = "BYTECODES", default_value_t = 0, requires = "fail_on_work")]
    min_work: u64,
}

enum Medium {
    Text,
    Html,
    Markdown,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut outputs = args.outputs;
    for output in &outputs {
        medium(output)?;
        check_creatable(output)?;
    }
    let ([before, after], labels) = match &args.after {
        Some(after) => {
            let load = |path| load_all(slice::from_ref(path), &outputs);
            ([load(&args.before)?, load(after)?], [shown(&args.before), shown(after)])
        }
        None => {
            let labels = ["first", "second"].map(|it| format!("{}, {it} counts", shown(&args.before)));
            (load_differential(&args.before)?, labels)
        }
    };
    let (before, after) = ((labels[0].as_str(), &before), (labels[1].as_str(), &after));
    let diff = Diff::new(before, after)?;
    let gate = Gate {
        calls: args.fail_on_calls.map(|limit| Rule { limit, floor: args.min_calls }),
        bytecodes: args.fail_on_work.map(|limit| Rule { limit, floor: args.min_work }),
    };
    let judgement = gate.calls.or(gate.bytecodes).map(|_| gate.judge(before, after));

    if args.open && open::choose(&outputs).is_none() {
        outputs.push(open::temporary_page()?);
    }
    if outputs.is_empty() {
        print(|out| diff.write_text(args.top, out))?;
    }
    for output in &outputs {
        let medium = medium(output)?;
        save_with(output, |out| match medium {
            Medium::Text => diff.write_text(usize::MAX, out),
            Medium::Html => diff.write_html(out),
            Medium::Markdown => {
                if let Some(Ok(judgement)) = &judgement {
                    judgement.write_markdown(out)?;
                    writeln!(out)?;
                }
                diff.write_markdown(args.top, out)
            }
        })?;
        anstream::eprintln!("pprof-jvm: wrote {}", shown(output));
    }
    if let Some(output) = open::choose(&outputs).filter(|_| args.open) {
        open::open(output)?;
    }

    let Some(judgement) = judgement else { return Ok(ExitCode::SUCCESS) };
    let judgement = judgement.map_err(|cause| anyhow!("the gate cannot judge: {cause}"))?;
    anstream::eprint!("\n{}", judgement.text());
    Ok(if judgement.passed() { ExitCode::SUCCESS } else { GATE_FAILED.into() })
}

fn medium(output: &Path) -> Result<Medium> {
    match Format::from_path(output) {
        Ok(Format::Text) => Ok(Medium::Text),
        Ok(Format::Html) => Ok(Medium::Html),
        _ if output.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) => Ok(Medium::Markdown),
        _ => bail!("cannot write {}: a comparison is written as .txt or .html, or as .md", shown(output)),
    }
}
