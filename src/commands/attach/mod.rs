//! `pprof-jvm attach`: records a running JVM for a time, and takes any probes out again.

mod periods;

use crate::agent_flags::{AgentFlags, PeriodFlags};
use crate::live::agent::Agent;
use crate::live::hotspot::{Exited, Jvm, pid_of};
use crate::live::terminal::{INTERPRETED, Interrupt, consent, time};
use crate::output::{OutputFlags, Outputs};
use crate::terminal::Phase;
use anstream::eprintln;
use anyhow::{Result, ensure};
use clap::builder::ArgPredicate;
use pprof_options::control::Status;
use pprof_options::{Options, mask_text};
use pprof_profile::{Analysis, Method, Profile, format_count, readable_name};
use std::process::ExitCode;
use std::time::{Duration, Instant};

const DEFAULT_DURATION: &str = "30s";
const MODE_HELP: &str = "sample, count, time, lines, graph or exact [default: sample, which changes no class; time with --include]";
/// A recording that ends this close to its time has ended by itself.
const ON_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(mut_arg("duration", |flag| flag.default_value(DEFAULT_DURATION).default_value_if("period", ArgPredicate::IsPresent, None)))]
#[command(mut_arg("mode", |flag| flag.help(MODE_HELP)))]
pub(crate) struct Args {
    /// The JVM: its pid, main class or jar, as `pprof-jvm ps` lists it
    jvm: String,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    periods: PeriodFlags,
    /// Agree to --knockout without being asked
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    flags: AgentFlags,
}

pub(crate) fn run(Args { jvm, output, periods, yes, mut flags }: Args) -> Result<ExitCode> {
    let pid = pid_of(&jvm)?;
    flags.periods = periods;
    // The agent is told of none of these files, so it cannot choose the mode by them.
    let asked = Options::parse_attach(&flags.inlined()?.text(&output.output))?;
    let has_probes = asked.mode.records_calls();
    if has_probes {
        flags.mode = Some(asked.mode.name().into());
    }
    ensure!(!asked.manual_start, "attach records at once; leave out --start, or wait with --delay");
    let is_endless = asked.duration.is_none();
    ensure!(!is_endless || asked.knockouts.is_empty(), "--knockout must end; give --loop a --duration");
    ensure!(
        asked.period.is_none() || !output.open,
        "--open shows one file, and --loop writes many; drop one of them"
    );
    let outputs = match asked.period {
        Some(_) => Outputs::named(&asked.file_patterns(), pid, false, output.sources.view())?,
        None => Outputs::new(&output, pid)?,
    };
    let jvm = Jvm::find(pid)?;
    let interrupt = Interrupt::catch()?;
    let length = asked.delay + asked.duration.unwrap_or_default();
    if !asked.knockouts.is_empty() {
        consent(
            &format!("The methods of --knockout will return at once, for {}.", time(length)),
            yes,
            &interrupt,
        )?;
    }
    let phase = |label| Phase::begin((!asked.quiet).then_some(label));
    let agent = {
        let _phase = phase("Reaching the JVM");
        Agent::reach(&jvm)?
    };
    flags.quiet = true;
    flags.periods.keep = asked.period.map(periods::waiting);
    let of_periods = asked.period.map(|_| agent.scratch.period_pattern());
    let options = flags.options(&[of_periods.unwrap_or_else(|| agent.profile_path())])?;
    let status = {
        let _phase =
            phase(if has_probes { "Putting probes into the loaded classes" } else { "Starting the sampler" });
        agent.attach(options.text)?
    };
    if !asked.quiet {
        announce(&jvm, has_probes, &status, (!is_endless).then_some(length));
    }
    if asked.period.is_some() {
        return periods::fetch(&agent, &asked, outputs.view, &interrupt).map(|()| ExitCode::SUCCESS);
    }

    wait(&agent, &asked, &outputs, &interrupt);
    let ending = phase(if has_probes { "Taking the probes out" } else { "Fetching the profile" });
    let detached = agent.detach();
    drop(ending);
    allow_for_exit(detached, &agent, &asked)?;
    let mut profile = {
        let _phase = phase("Reading the profile");
        agent.read_profile()?
    };
    drop(agent);
    profile.run.options = mask_text(&asked.text);
    profile.notes.extend(slowed_methods(&profile));
    outputs.deliver(&profile, asked.quiet)?;
    Ok(ExitCode::SUCCESS)
}

fn announce(jvm: &Jvm, has_probes: bool, status: &Status, length: Option<Duration>) {
    let pid = jvm.pid();
    let done = match has_probes {
        true => format!("Probed {} methods in JVM {pid}", format_count(status.probed_methods)),
        false => format!("Sampling JVM {pid}"),
    };
    eprintln!(
        "{done}; recording {}.",
        length.map_or("until Ctrl-C".into(), |it| format!("for {}", time(it)))
    );
    let keeps_lines = jvm.java_version().is_some_and(|version| version.starts_with("1.8"));
    if status.probed_methods > 0 && !keeps_lines {
        eprintln!(
            "Until it returns, a call that was already running shows as \"Unknown Source\" in stack traces."
        );
    }
}

/// Returns when the time is up, or when the user, the JVM's exit or another command ends the recording.
fn wait(agent: &Agent, asked: &Options, outputs: &Outputs, interrupt: &Interrupt) {
    let (start, length) = (Instant::now(), asked.delay + asked.duration.unwrap_or_default());
    let (mut written, mut was_ended) = (None, false);
    interrupt.wait_with_bar((!asked.quiet).then_some("Recording"), length, agent.jvm, || {
        let latest = agent.profile_written();
        if latest != std::mem::replace(&mut written, latest) {
            was_ended =
                start.elapsed() + ON_TIME < length && agent.is_attached().is_ok_and(|attached| !attached);
            if asked.every.is_some() {
                // The last write reports any failure.
                let _ = agent.read_profile().and_then(|profile| outputs.save(&profile));
            }
        }
        !was_ended
    });
    if was_ended {
        eprintln!("Another command ended the recording early; the profile has what came before.");
    }
}

/// A note for each method that used much CPU time in a call that began before the attach.
fn slowed_methods(profile: &Profile) -> Vec<String> {
    let profile = Analysis::of(profile);
    let least = (profile.running_ns() / 10).max(profile.run.duration_ns / 100);
    let slowed = profile
        .methods
        .iter()
        .zip(&profile.rows)
        .filter(|(_, row)| row.figures().calls.value() == Some(0) && row.figures().own.weight() > least);
    let slowed = slowed.map(|(method, _)| method);
    let note = |method: &Method| {
        let name = readable_name(&method.class, &method.name, &method.descriptor);
        format!(
            "{name} was already running. {INTERPRETED} Next time, --exclude {} avoids that.",
            method.class
        )
    };
    slowed.map(note).collect()
}

fn allow_for_exit(detached: Result<()>, agent: &Agent, options: &Options) -> Result<()> {
    match detached {
        Err(error) if error.is::<Exited>() && agent.profile_written().is_some() => {
            let kept = if options.every.is_some() { "what it last wrote" } else { "what came before" };
            eprintln!("JVM {} exited during the recording; the profile has {kept}.", agent.jvm.pid());
            Ok(())
        }
        Err(error) if error.is::<Exited>() => Err(error
            .context("the JVM was killed before it wrote the profile (--every 5s would keep most of it)")),
        outcome => outcome,
    }
}
