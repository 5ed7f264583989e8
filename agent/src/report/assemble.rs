//! The steps from a recording to a profile.

use super::builder::Builder;
use super::period_lines::PeriodLines;
use super::stacks::Stacks;
use super::{entries, lines, measured, notes, proved_calls, scopes};
use crate::jvm::tool;
use crate::methods::Methods;
use crate::probe::Probes;
use crate::record::{Ending, Recording};
use crate::session::{Findings, Session};
use crate::support::lock;
use pprof_profile::{Analysis, Measure, Mode, Periods, Profile, Run, Timeline};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// It works on copies of what the program's threads need as they load classes and enter scopes.
pub fn assemble(
    session: &Session,
    (recording, ending): (&Recording, &Ending),
    period: Option<(Periods, &mut PeriodLines)>,
    methods: &Methods,
    probes: &Probes,
) -> Profile {
    let (mode, (periods, period_lines)) = (session.options.mode, period.unzip());
    let findings = lock(&session.findings).clone();
    let registry = methods.lock().snapshot();
    let run = run(session, recording, ending, periods);
    let mut builder = Builder::new(run, (recording, ending), &registry, &findings, probes);
    builder
        .profile
        .measures
        .recorded
        .set(&[Measure::Bytes, Measure::Objects], session.has_allocations.load(Relaxed));
    let alive = ending.alive.as_ref().filter(|_| session.has_allocations.load(Relaxed));
    builder.add_calls();
    builder.scopes = scopes::add(&mut builder, probes);
    let logs = entries::add(&mut builder, probes);
    if mode.records_samples() {
        Stacks::new(&mut builder).add_all(&logs, alive);
    }
    if mode.records_lines() {
        let mut returns = lines::add_lines(&mut builder, probes, &ending.doubts);
        period_lines.into_iter().for_each(|it| it.subtract_earlier(&mut builder, &mut returns));
        proved_calls::add(&mut builder, &returns, &session.dispatch, methods);
    }
    let Builder { mut profile, indexes, .. } = builder;
    profile.skipped = findings.skipped.iter().cloned().collect();
    if mode.records_calls() && notes::is_empty(&profile) {
        // The JVM's own rows would only hide that nothing of the program was recorded.
        let timeline = profile.timeline.map(|it| Timeline { tracks: Vec::new(), ..it });
        let Profile { run, measures, skipped, gc_pauses, .. } = profile;
        profile = Profile { run, measures, skipped, gc_pauses, timeline, ..Profile::default() };
    }
    profile.join_rows();
    profile.sort_out_entries();
    if mode.records_durations() {
        measured::replace_sampled_times(&mut profile, recording, &indexes, probes.timing);
    }
    profile.notes = notes::about(session, &findings, &registry, probes, recording, &profile);
    if mode.records_lines() {
        let notes = lines::notes(&Analysis::of(&profile));
        profile.notes.extend(notes);
    }
    profile.notes.extend(alive.and_then(|it| notes::about_survivors(it, recording, &registry)));
    profile.notes.extend(scopes::notes(&session.options, &profile));
    profile
}

/// For a recording that belongs to no session, and has only samples.
pub fn assemble_samples(
    recording: &Recording,
    duration: Duration,
    methods: &Methods,
    probes: &Probes,
) -> Profile {
    let (command, duration_ns) = (tool::facts().command.clone(), duration.as_nanos() as u64);
    let run = Run { command, duration_ns, mode: Mode::Sample, ..Run::default() };
    let (findings, ending, registry) = (Findings::default(), Ending::default(), methods.lock().snapshot());
    let mut builder = Builder::new(run, (recording, &ending), &registry, &findings, probes);
    builder.add_calls();
    Stacks::new(&mut builder).add_all(&[], None);
    builder.profile.join_rows();
    builder.profile
}

fn run(session: &Session, recording: &Recording, ending: &Ending, periods: Option<Periods>) -> Run {
    let (facts, options) = (tool::facts(), &session.options);
    Run {
        command: facts.command.clone(),
        jvm: format!("{} {}", facts.vm_name, facts.vm_version),
        pid: std::process::id(),
        mode: options.mode,
        options: pprof_options::mask_text(&options.text),
        include: options.filter.includes().iter().map(ToString::to_string).collect(),
        exclude: options.filter.excludes().iter().map(ToString::to_string).collect(),
        mine: options.mine.iter().map(ToString::to_string).collect(),
        started_unix_ms: options.period.and(recording.began_unix_ms).unwrap_or(session.started_unix_ms),
        periods,
        duration_ns: ending.duration.as_nanos() as u64,
        interval_ns: recording.interval_ns(),
        samples: recording.samples,
        unwalked_samples: recording.unwalked_samples,
        has_whole_scopes: true,
        ..Run::default()
    }
}
