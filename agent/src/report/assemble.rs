//! The steps from a recording to a profile.

use super::builder::Builder;
use super::stacks::Stacks;
use super::{entries, lines, measured, notes, scopes};
use crate::jvm::tool;
use crate::methods::Methods;
use crate::probe::Probes;
use crate::record::{Recorder, Recording};
use crate::session::{Findings, Session};
use crate::support::lock;
use pprof_profile::{Analysis, Measure, Mode, Profile, Run, Timeline};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub fn assemble(session: &Session, recorder: &Recorder, methods: &Methods, probes: &Probes) -> Profile {
    let (recording, mode) = (&recorder.recording, session.options.mode);
    let (findings, registry) = (lock(&session.findings), methods.lock());
    let mut builder = Builder::new(run(session, recorder), recording, &registry, &findings, probes);
    builder
        .profile
        .measures
        .recorded
        .set(&[Measure::Bytes, Measure::Objects], session.has_allocations.load(Relaxed));
    let survivors = recorder.survivors.as_ref().filter(|_| session.has_allocations.load(Relaxed));
    builder.add_calls();
    builder.scopes = scopes::add(&mut builder, probes);
    let logs = entries::add(&mut builder, probes);
    if mode.records_samples() {
        Stacks::new(&mut builder).add_all(&logs, survivors);
    }
    if mode.records_lines() {
        lines::add_lines(&mut builder, probes, &recorder.doubts());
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
    profile.notes.extend(survivors.and_then(|it| notes::about_survivors(it, recording, &registry)));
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
    let (findings, registry) = (Findings::default(), methods.lock());
    let mut builder = Builder::new(run, recording, &registry, &findings, probes);
    builder.add_calls();
    Stacks::new(&mut builder).add_all(&[], None);
    builder.profile.join_rows();
    builder.profile
}

fn run(session: &Session, recorder: &Recorder) -> Run {
    let (facts, options) = (tool::facts(), &session.options);
    Run {
        command: facts.command.clone(),
        jvm: format!("{} {}", facts.vm_name, facts.vm_version),
        pid: std::process::id(),
        mode: options.mode,
        options: pprof_options::mask_text(&options.text),
        include: options.filter.includes().iter().map(ToString::to_string).collect(),
        exclude: options.filter.excludes().iter().map(ToString::to_string).collect(),
        started_unix_ms: session.started_unix_ms,
        duration_ns: recorder.recorded().as_nanos() as u64,
        interval_ns: recorder.recording.interval_ns(),
        samples: recorder.recording.samples,
        unwalked_samples: recorder.recording.unwalked_samples,
        has_whole_scopes: true,
        ..Run::default()
    }
}
