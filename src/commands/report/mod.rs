//! `pprof-jvm report`

mod question;

use crate::agent_flags::AgentFlags;
use crate::inputs::{Span, load_all};
use crate::output::open;
use crate::output::{SourceFlags, source_remark};
use crate::terminal::{print, shown};
use anyhow::{Context, Result, anyhow, ensure};
use pprof_profile::{
    Analysis, Format, View, check_writable, find_method, save_as, ticks_to_time, write_annotated, write_as,
    write_slowest, write_tree,
};
use question::QuestionFlags;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A .json, .json.gz, .jfr or .pb.gz profile, collapsed stacks, or D's trace.log. Several, or a directory, are merged
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write a file in place of the text on stdout: .txt, .json, .json.gz, .csv, .html, .collapsed, .pb.gz, .jfr,
    /// .pftrace, .lcov or .callgrind. May be repeated
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Show the result in a browser: a .pftrace in the Perfetto UI, or else the HTML report
    #[arg(long)]
    open: bool,
    /// The clock rate of a trace.log that does not state it
    #[arg(long, value_name = "RATE")]
    ticks_per_second: Option<NonZeroU64>,
    /// Which code is yours, for the findings and the "my code" view [default: found by where classes came from]
    #[arg(long, value_name = "PATTERN")]
    mine: Vec<String>,
    /// Show the work of the build tools and compilers that `run` left out, in place of the program's
    #[arg(long)]
    helpers: bool,
    /// Show only what ran in this test, endpoint or other scope. A part of its name is enough
    #[arg(long, value_name = "NAME")]
    scope: Option<String>,
    /// Say why the slowest entries of each scope were slow. With --scope, show their figures too
    #[arg(long, conflicts_with_all = ["outputs", "open", "lines", "tree", "QuestionFlags"])]
    slowest: bool,
    /// Count as waiting the time that threads waited for work, as a pool's do
    #[arg(long)]
    idle: bool,
    /// Print this method's source, with each line's count and time. May be repeated
    #[arg(long, value_name = "METHOD", conflicts_with_all = ["outputs", "open", "QuestionFlags"])]
    lines: Vec<String>,
    /// Print the heavy paths from the top down, in a screen
    #[arg(long, conflicts_with_all = ["outputs", "open", "lines", "QuestionFlags"])]
    tree: bool,
    #[command(flatten)]
    span: Span,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    question: QuestionFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let ([file], [], true) = (&args.files[..], &args.outputs[..], args.open)
        && open::choose(&args.files).is_some()
    {
        return open::open(file).map(|()| ExitCode::SUCCESS);
    }
    args.outputs.iter().try_for_each(|output| check_writable(output))?;
    let mut profile = load_all(&args.files, &args.span, &args.outputs)?;
    if args.helpers {
        profile = *profile
            .helpers
            .context("the profile has no helper JVM; give one .json file that `run` wrote")?;
    }
    if let Some(rate) = args.ticks_per_second {
        ticks_to_time(&mut profile, rate.get())
            .map_err(|cause| anyhow!("--ticks-per-second does not fit {}: {cause}", shown(&args.files[0])))?;
    }
    if !args.mine.is_empty() {
        profile.run.mine = AgentFlags { mine: args.mine, ..AgentFlags::default() }.inlined()?.mine;
    }
    let scope =
        args.scope.map(|name| profile.find_scope(&name)).transpose().map_err(|cause| anyhow!(cause))?;
    let view = View { idle: args.idle, ..args.sources.view() };
    if args.slowest {
        let (profile, scope) = (Analysis::shown(profile, &view), scope.map(|it| it as u32));
        return print(|out| write_slowest(&profile, scope, out)).map(|()| ExitCode::SUCCESS);
    }
    if let Some(scope) = scope {
        profile = profile.only_scope(scope);
    }
    if args.tree {
        ensure!(
            profile.times().next().is_some(),
            "--tree needs sampled stacks, and the profile has none; record it in another mode than count"
        );
        return print(|out| write_tree(&Analysis::shown(profile, &view), out)).map(|()| ExitCode::SUCCESS);
    }
    if !args.lines.is_empty() {
        let profile = Analysis::shown(profile, &view);
        let methods = args.lines.iter().map(|typed| find_method(&profile, typed));
        let methods = methods.collect::<Result<Vec<_>, _>>().map_err(|cause| anyhow!(cause))?;
        return print(|out| write_annotated(&profile, &methods, &view, out)).map(|()| ExitCode::SUCCESS);
    }
    if args.question.is_asked() {
        let profile = Analysis::shown(profile, &view);
        return args
            .question
            .answer(&profile, &args.outputs, |content| print(content))
            .map(|()| ExitCode::SUCCESS);
    }

    let mut outputs = args.outputs;
    if args.open && open::choose(&outputs).is_none() {
        outputs.push(open::temporary_page()?);
    }
    if outputs.is_empty() {
        print(|out| write_as(&profile, Format::Text, &view, out))?;
    }
    for output in &outputs {
        let saved = save_as(&profile, output, &view)?;
        anstream::eprintln!("pprof-jvm: wrote {}{}", shown(output), source_remark(saved));
    }
    if let Some(output) = open::choose(&outputs).filter(|_| args.open) {
        open::open(output)?;
    }
    Ok(ExitCode::SUCCESS)
}
