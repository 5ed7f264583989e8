//! `pprof-jvm run --auto`: count, then time with the excludes that the counts suggest.

use crate::agent_flags::AgentFlags;
use crate::launch::{Destinations, Ending, Launcher, Round};
use crate::terminal::{Rounds, say};
use anyhow::{Result, ensure};
use pprof_options::{Loader, Options, Verdict};
use pprof_profile::{
    Analysis, Count, Kind, Label, Measure, Method, Profile, What, format_count, suggest_excludes_for,
};
use std::collections::HashMap;
use std::ffi::OsString;
use std::process::ExitCode;

pub(crate) fn run(command: Vec<OsString>, mut flags: AgentFlags, outputs: &Destinations) -> Result<ExitCode> {
    let mode = flags.options(&[])?.mode;
    ensure!(
        mode.records_samples() && mode.records_calls(),
        "--auto counts and then times with fewer probes; drop --mode {}, or --auto",
        mode.name()
    );
    let quiet = flags.quiet;
    let tell = |text: &str| {
        if !quiet {
            say!("{text}");
        }
    };
    tell("the command will run twice: first to count its calls, then to time them");
    let mut launcher = Launcher::new(command)?;
    let counting = AgentFlags { mode: Some("count".into()), frames: None, every: None, ..flags.clone() };
    let mut rounds = (!quiet).then(|| Rounds::of(2));
    rounds.iter_mut().for_each(|rounds| rounds.announce("counting calls"));
    let mut first = launcher.round(&counting, None)?;
    let ending = launcher.interruption().unwrap_or(first.ending);
    let Some(counts) = first.profile.as_ref().filter(|_| ending == Ending::SUCCESS) else {
        if first.profile.is_some() {
            say!("the first run ended with {ending}, so there is no second; the profile is of the first");
        }
        first.amend_own_files(outputs, |_| ());
        return Ok(launcher.conclude(first, outputs, ending));
    };

    let suggestion = suggest_excludes_for(&Analysis::of(counts), mode);
    match &suggestion {
        Some(suggestion) => {
            tell(&suggestion.saving());
            tell(&format!("{}; timing with that", suggestion.sentence()));
            flags.exclude.clone_from(&suggestion.patterns);
        }
        None => tell("no library has enough calls to be worth excluding; timing everything"),
    }
    rounds.iter_mut().for_each(|rounds| rounds.announce("timing"));
    let mut second = launcher.round(&flags, Some(outputs))?;
    if let (Some(times), Some(_), Ending::SUCCESS) = (&mut second.profile, suggestion, second.ending) {
        let options = flags.options(&[])?;
        add_counts(times, counts, &options, first.is_partial);
        if !outputs.per_jvm().is_empty() {
            add_counts_to_own_files(&mut second, &first, outputs, &options);
        }
    }
    let ending = second.ending;
    Ok(launcher.conclude(second, outputs, ending))
}

/// A JVM's counts are those of the first run's only JVM with the same command. Where the commands differ from run
/// to run, by a temporary file's name, that is the only JVM with the same main class or jar.
fn add_counts_to_own_files(second: &mut Round, first: &Round, outputs: &Destinations, options: &Options) {
    let commands = |round: &Round| round.each_jvm().map(|jvm| jvm.run.command).collect::<Vec<_>>();
    let (earlier, later) = (commands(first), commands(second));
    // Test runners number their jars.
    let program = |command: &str| command.split(' ').next().unwrap_or_default().replace(char::is_numeric, "");
    let partner = |command: &str| {
        [str::to_owned, program].into_iter().find_map(|key| {
            let alike = |all: &[String]| {
                (0..all.len()).filter(|&it| key(&all[it]) == key(command)).collect::<Vec<_>>()
            };
            match (&alike(&earlier)[..], alike(&later).len()) {
                (&[index], 1) => Some(index),
                _ => None,
            }
        })
    };
    second.amend_own_files(outputs, |times| {
        match partner(&times.run.command).and_then(|index| first.each_jvm().nth(index)) {
            Some(counts) => add_counts(times, &counts, options, false),
            None => times.notes.push(
                "The calls of the excluded methods are missing: which JVM of the first, counting run matches this \
                 one cannot be told. An output without %p has them for all JVMs together."
                    .into(),
            ),
        }
    });
}

/// Gives the methods that the second run excluded their counts from the first, and says how well the two
/// runs agree on the rest.
fn add_counts(times: &mut Profile, counts: &Profile, second: &Options, counts_are_partial: bool) {
    let key = |method: &Method| (method.class.clone(), method.name.clone(), method.descriptor.clone());
    let rows: HashMap<_, _> = times.methods.iter().map(key).zip(0..).collect();
    let (mut added, mut differing) = (0, 0);
    let calls_of =
        |profile: &Profile, method| profile.count(Label::Run, What::Method(method), Measure::Calls);
    let mut more = Vec::new();
    for (counted, index) in counts.methods.iter().zip(0..) {
        let (Some(calls), row) = (calls_of(counts, index), rows.get(&key(counted)).copied()) else {
            continue;
        };
        let verdict = second.filter.class(&counted.class, Loader::System).method(&counted.name);
        if !matches!(verdict, Verdict::Excluded(_)) {
            differing += u64::from(row.and_then(|row| calls_of(times, row)) != Some(calls));
            continue;
        }
        added += 1;
        // With a row, frames=all sampled it.
        let kind = if row.is_some() { Kind::Probed } else { Kind::Counted };
        let row = row.unwrap_or_else(|| {
            times.methods.push(counted.clone());
            times.methods.len() as u32 - 1
        });
        let method = &mut times.methods[row as usize];
        (method.kind, method.calls_at_least) = (kind, counted.calls_at_least || counts_are_partial);
        more.push(Count::of_run(What::Method(row), Measure::Calls, calls));
    }
    times.counts.extend(more);
    times.join_rows();
    let agreement = match differing {
        0 => "The two runs agree on the calls of every other method.".to_string(),
        _ => format!(
            "The program does not repeat exactly: other methods whose calls differed: {}.",
            format_count(differing)
        ),
    };
    let place = if second.excluded_to_package { "the [bracketed] rows" } else { "their callers" };
    times.notes.push(format!(
        "The calls of the excluded methods ({}) come from a first, counting run, and are in no thread's or \
         caller's figures. Their time is in {place}. {agreement}",
        format_count(added)
    ));
}
