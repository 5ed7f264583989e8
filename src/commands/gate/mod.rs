//! `pprof-jvm gate`: records a build's tests, and judges them against a baseline or another commit.

mod build;
mod merge_base;
mod packages;

use super::GATE_FAILED;
use super::diff::{Limits, check_outputs, write_outputs};
use crate::agent_flags::AgentFlags;
use crate::terminal::{print, say, shown};
use anyhow::{Context, Result, anyhow, ensure};
use merge_base::MergeBase;
use pprof_profile::{
    Diff, Format, OUTDATED, Profile, check_creatable, format_count, load, save, terminal_safe,
};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Of each table of the comparison, in Markdown.
const ROWS: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the baseline, in place of judging by it
    #[arg(long, conflicts_with_all = ["against", "outputs", "Limits"])]
    update: bool,
    /// Judge by the commit where this branch left REF, such as origin/main, measured in a temporary work tree
    #[arg(long, value_name = "REF", conflicts_with = "baseline")]
    against: Option<String>,
    /// The baseline's file
    #[arg(long, value_name = "FILE", default_value = "baseline.counts")]
    baseline: PathBuf,
    /// Also write the result to .md for a pull request, or the comparison to .txt or .html. May be repeated
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Count in these too [default: the packages of your sources, java.util, and what the baseline names]
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Count nothing in these
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The command that runs the tests: mvn -B test, ./gradlew test
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(
        flatten,
        next_help_heading = "Limits [default: +25% calls, +10% bytecodes, +10% SQL statements]"
    )]
    limits: Limits,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    check_outputs(&args.outputs)?;
    let file = shown(&args.baseline);
    if args.update {
        ensure!(
            matches!(Format::from_path(&args.baseline), Ok(Format::Counts)),
            "a baseline's name ends in .counts, unlike {file}"
        );
        check_creatable(&args.baseline)?;
        // A merge conflict in it is mended by writing it anew.
        let old = load(&args.baseline).unwrap_or_default();
        let profile = build::record(&args.command, &flags(&args, &old)?)?;
        save(&profile.as_baseline_after(&old), &args.baseline)?;
        say!(
            "wrote {file}, of {} tests",
            format_count(profile.scopes.iter().filter(|it| it.is_test).count() as u64)
        );
        return Ok(ExitCode::SUCCESS);
    }
    let (label, before, flags) = match &args.against {
        Some(reference) => {
            let (flags, base) = (flags(&args, &Profile::default())?, MergeBase::check_out(reference)?);
            say!("measuring {}, where this branch left {}", base.commit, terminal_safe(reference));
            let before = base.within(&args.command, |command| build::record(command, &flags));
            (base.commit.clone(), before.with_context(|| format!("at {}", base.commit))?, flags)
        }
        None => {
            ensure!(
                args.baseline.exists(),
                "there is no {file}; write it with --update, or do without by --against origin/main"
            );
            let before = load(&args.baseline)?;
            ensure!(!before.has_outdated_scopes(), "{file} {OUTDATED}");
            ensure!(
                args.limits.fail_on_bytes.is_none() || !before.run.is_baseline,
                "a baseline has no bytes; --fail-on-bytes needs --against"
            );
            let flags = flags(&args, &before)?;
            (file, before, flags)
        }
    };
    let after = build::record(&args.command, &flags)?;
    let (before, after) = ((&*label, &before), ("this build", &after));
    let judgement = args
        .limits
        .or_usual()
        .judge(before, after)
        .map_err(|cause| anyhow!("the gate cannot judge: {cause}"))?;
    if !args.outputs.is_empty() {
        write_outputs(&args.outputs, &Diff::new(before, after)?, Some(&judgement), ROWS)?;
    }
    print(|out| write!(out, "\n{}", judgement.text()))?;
    Ok(if judgement.passed() { ExitCode::SUCCESS } else { GATE_FAILED.into() })
}

/// With the filters of the `earlier` profile, so that they need be given only once.
fn flags(args: &Args, earlier: &Profile) -> Result<AgentFlags> {
    let mut include = BTreeSet::from_iter(args.include.iter().chain(&earlier.run.include).cloned());
    // A package that the baseline lacks could not be compared.
    if args.update || earlier.run.include.is_empty() {
        include.extend(packages::under(Path::new(".")));
    }
    ensure!(
        !include.is_empty(),
        "there are no sources under this directory; run the gate in your project, or name your packages with --include"
    );
    // That is where quadratic work most often hides.
    include.insert("java.util".into());
    let exclude = BTreeSet::from_iter(args.exclude.iter().chain(&earlier.run.exclude).cloned());
    let flags = AgentFlags {
        mode: Some("lines".into()),
        scope: vec!["tests".into()],
        include: include.into_iter().collect(),
        exclude: exclude.into_iter().collect(),
        quiet: true,
        ..AgentFlags::default()
    };
    flags.settled(&[])
}
