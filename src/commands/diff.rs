//! `pprof-jvm diff`

use super::GATE_FAILED;
use crate::inputs::Sides;
use crate::output::open;
use crate::terminal::{print, shown};
use anyhow::{Result, anyhow, bail};
use pprof_profile::{CallLimit, Diff, Format, Gate, Judgement, Rule, check_creatable, save_with};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sides: Sides,
    /// Write the comparison to a .txt or .html file, or to .md for a pull request, in place of stdout. May be repeated
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Show the comparison in a browser
    #[arg(long)]
    open: bool,
    /// How many rows of each table to print on stdout and in Markdown
    #[arg(long, value_name = "ROWS", default_value_t = 25)]
    top: usize,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
pub(super) struct Limits {
    /// Exit with 3 if a scope's calls or SQL statements grew by more than this, as in +10%. Without scopes, the run's calls or a method's
    #[arg(long, value_name = "GROWTH", allow_hyphen_values = true)]
    fail_on_calls: Option<CallLimit>,
    /// Let --fail-on-calls pass over just what has fewer calls than this [default: a test may gain a few]
    #[arg(long, value_name = "CALLS", requires = "fail_on_calls")]
    min_calls: Option<u64>,
    /// The same for the bytecodes executed, which mode=lines counts
    #[arg(long, value_name = "GROWTH", allow_hyphen_values = true)]
    fail_on_work: Option<CallLimit>,
    /// Let --fail-on-work pass over just what executed fewer bytecodes than this
    #[arg(long, value_name = "BYTECODES", requires = "fail_on_work")]
    min_work: Option<u64>,
    /// The same for the bytes allocated: each scope's exact ones, or else the run's sampled ones
    #[arg(long, value_name = "GROWTH", allow_hyphen_values = true)]
    pub fail_on_bytes: Option<CallLimit>,
}

impl Limits {
    fn given(&self) -> Option<Gate> {
        self.fail_on_calls.or(self.fail_on_work).or(self.fail_on_bytes).map(|_| Gate {
            calls: self.fail_on_calls.map(|limit| Rule { limit, floor: self.min_calls }),
            bytecodes: self.fail_on_work.map(|limit| Rule { limit, floor: self.min_work }),
            statements: self.fail_on_calls,
            bytes: self.fail_on_bytes,
        })
    }

    /// Calls get more room, since extracting a method adds calls and hardly any work.
    pub(super) fn or_usual(&self) -> Gate {
        let (given, percent) = (self.given().unwrap_or_default(), CallLimit::percent);
        Gate {
            calls: given.calls.or(Some(Rule { limit: percent(25), floor: None })),
            bytecodes: given.bytecodes.or(Some(Rule { limit: percent(10), floor: None })),
            statements: given.statements.or(Some(percent(10))),
            ..given
        }
    }
}

enum Medium {
    Text,
    Html,
    Markdown,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut outputs = args.outputs;
    check_outputs(&outputs)?;
    let ([before, after_profile], mut labels) = args.sides.load(&outputs)?;
    let scaled = before.scaled_to(&after_profile).map(|(scaled, factor)| {
        labels[0] += &format!(", ×{factor:.3} to be as long as the other");
        scaled
    });
    let (earlier, after) =
        ((labels[0].as_str(), scaled.as_ref().unwrap_or(&before)), (labels[1].as_str(), &after_profile));
    let diff = Diff::new(earlier, after)?;
    // The gate holds a scope against its entries, which must not be rounded.
    let judged = if before.scopes.is_empty() { earlier } else { (earlier.0, &before) };
    let judgement = args.limits.given().map(|gate| gate.judge(judged, after));

    if args.open && open::choose(&outputs).is_none() {
        outputs.push(open::temporary_page()?);
    }
    if outputs.is_empty() {
        print(|out| diff.write_text(args.top, out))?;
    }
    write_outputs(&outputs, &diff, judgement.as_ref().and_then(|it| it.as_ref().ok()), args.top)?;
    if let Some(output) = open::choose(&outputs).filter(|_| args.open) {
        open::open(output)?;
    }

    // Freeing them piece by piece would take a tenth of the time.
    std::mem::forget((diff, before, after_profile));

    let Some(judgement) = judgement else { return Ok(ExitCode::SUCCESS) };
    let judgement = judgement.map_err(|cause| anyhow!("the gate cannot judge: {cause}"))?;
    anstream::eprint!("\n{}", judgement.text());
    Ok(if judgement.passed() { ExitCode::SUCCESS } else { GATE_FAILED.into() })
}

pub(super) fn check_outputs(outputs: &[PathBuf]) -> Result<()> {
    outputs.iter().try_for_each(|output| medium(output).and_then(|_| Ok(check_creatable(output)?)))
}

pub(super) fn write_outputs(
    outputs: &[PathBuf],
    diff: &Diff,
    judgement: Option<&Judgement>,
    rows: usize,
) -> Result<()> {
    for output in outputs {
        let medium = medium(output)?;
        save_with(output, |out| match (medium, judgement) {
            (Medium::Text, _) => diff.write_text(usize::MAX, out),
            (Medium::Html, _) => diff.write_html(out),
            (Medium::Markdown, None) => diff.write_markdown(rows, out),
            (Medium::Markdown, Some(judgement)) => {
                judgement.write_markdown(out)?;
                // New tests and a noisy machine count in it, so it must not look like the verdict.
                writeln!(out, "\n<details><summary>The whole runs, new scopes included</summary>\n")?;
                diff.write_markdown(rows, out)?;
                writeln!(out, "\n</details>")
            }
        })?;
        anstream::eprintln!("pprof-jvm: wrote {}", shown(output));
    }
    Ok(())
}

fn medium(output: &Path) -> Result<Medium> {
    match Format::from_path(output) {
        Ok(Format::Text) => Ok(Medium::Text),
        Ok(Format::Html) => Ok(Medium::Html),
        _ if output.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) => Ok(Medium::Markdown),
        _ => bail!("cannot write {}: a comparison is written as .txt or .html, or as .md", shown(output)),
    }
}
