//! What a reader must know about a profile that its figures do not show.

use crate::methods::Entries;
use crate::probe::Probes;
use crate::record::{Alive, Recording, tree};
use crate::sample::{MAX_PAUSES, Precision};
use crate::session::{Findings, MAX_SKIPPED, Session};
use pprof_options::{Pattern, nearest};
use pprof_profile::{Kind, Profile, format_count};
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

const LISTED_PACKAGES: usize = 12;

pub fn about(
    session: &Session,
    findings: &Findings,
    registry: &Entries,
    probes: &Probes,
    recording: &Recording,
    profile: &Profile,
) -> Vec<String> {
    let mut notes = unmatched(session, findings, recording, profile);
    if is_empty(profile) {
        notes.push(format!("The profile is empty: {}.", why_empty(session, findings, profile)));
    }
    if !findings.relieved.is_empty() {
        let names = findings.relieved.iter().filter_map(|&id| Some(registry.get(id)?.name()));
        let patterns: BTreeSet<_> = names.map(|method| format!("{}.{}", method.class, method.name)).collect();
        notes.push(format!(
            "To fit the budget, {} methods lost their probes. Their calls are lower bounds. To leave them out from the start: exclude={}",
            findings.relieved.len(),
            Vec::from_iter(patterns).join(":")
        ));
    }
    notes.extend(findings.notes.iter().cloned());

    let sampled = session.options.mode.records_samples();
    let lost_calls: u64 = recording.lost_calls.values().sum();
    let limits = [
        (probes.shim.is_portable() && session.options.mode.records_calls(), "The portable probe was used, since the JVM's internals were not recognised or probe=portable was given. Counts are exact, but the overhead is several times higher.".into()),
        (lost_calls > 0, format!("At least {} calls are missing: they were made on threads before the JVM announced them, or after it announced their end. Their methods' counts are lower bounds. To count them, start the JVM with probe=checked.", format_count(lost_calls))),
        (probes.counter_pool.out_of_address_space.load(Relaxed), "Some threads could get no address space for their counters, so their calls are missing and all counts are lower bounds. Raise ulimit -v.".into()),
        (recording.tree.is_thinned, format!("There were more than {} call paths, so only some of the later ones were kept, each in place of several. Their times are rougher.", format_count(tree::MAX_UNTHINNED as u64))),
        (recording.gc_pauses.len() >= MAX_PAUSES, format!("Only the first {} GC pauses are shown.", format_count(MAX_PAUSES as u64))),
        (findings.skipped.len() >= MAX_SKIPPED, format!("Only the first {} skipped methods are listed.", format_count(MAX_SKIPPED as u64))),
        (recording.tree.is_coarse, "There were too many call paths to keep all whole. Later ones have no lines and name each caller once, so the times of lines are lower bounds. Those of methods are unaffected.".into()),
        (sampled && !pprof_native::thread::HAS_CPU_CLOCKS, "This system has no CPU clocks for threads, so a thread that is blocked in native code, or queues for a CPU, is shown as running.".into()),
        (session.options.filter.names_jdk() && session.options.mode.records_calls(), "The JDK's methods are counted from the end of the JVM's start-up, and not where the JIT replaces them with code of its own.".into()),
    ];
    notes.extend(limits.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note));
    notes.extend(imprecise(session, recording));
    notes
}

/// About the kinds of stack that more than a tenth of the samples have.
fn imprecise(session: &Session, recording: &Recording) -> impl Iterator<Item = String> {
    recording.common_precisions().filter_map(|(precision, percent)| {
        match precision {
            Precision::Coarse if session.attached => Some(format!("{percent}% of the samples are in code that the JIT compiled before the attach. There, the time of an inlined method or of a line may go to a neighbour. To avoid that, start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.")),
            Precision::Traced(reason) => Some(format!("{percent}% of the stacks come from JVMTI, because {reason}. They are taken at safepoints, so their times are biased towards calls and loops that have one.")),
            _ => None,
        }
    })
}

/// The JVM is always doing something.
pub fn is_empty(profile: &Profile) -> bool {
    profile.methods.iter().all(|method| method.kind == Kind::Jvm)
        && profile.scopes.iter().all(|it| it.queries.is_empty())
}

fn unmatched(
    session: &Session,
    findings: &Findings,
    recording: &Recording,
    profile: &Profile,
) -> Vec<String> {
    let options = &session.options;
    let was_called = |pattern: &&Pattern| {
        profile.methods.iter().any(|method| pattern.matches(&method.class, &method.name))
    };
    let mut notes = Vec::new();
    for pattern in options.filter.unmatched() {
        let key = if options.filter.includes().contains(pattern) { "include" } else { "exclude" };
        let hint = nearest(&pattern.to_string(), findings.packages.keys().map(String::as_str))
            .map_or_else(String::new, |package| format!(" Did you mean {package}?"));
        notes.push(format!("{key}={pattern} matched nothing.{hint} {}", packages_seen(findings)));
    }
    for (key, patterns) in [("root", &options.roots), ("knockout", &options.knockouts)] {
        let idle = patterns.iter().filter(|pattern| !was_called(pattern));
        notes.extend(idle.map(|pattern| {
            let seen = if key == "root" && !options.mode.records_calls() { "sampled" } else { "called" };
            format!("{key}={pattern} matched no method that was {seen}. {}", packages_seen(findings))
        }));
    }
    for glob in &options.threads {
        if !is_empty(profile) && !recording.matched_globs.contains(glob) {
            notes.push(format!("threads={glob} matched no thread."));
        }
    }
    notes
}

fn packages_seen(findings: &Findings) -> String {
    let mut packages: Vec<_> = findings.packages.iter().collect();
    packages.sort_by_key(|&(_, &classes)| std::cmp::Reverse(classes));
    let named = packages
        .iter()
        .take(LISTED_PACKAGES)
        .map(|(name, _)| if name.is_empty() { "(unnamed)" } else { name });
    match (named.collect::<Vec<_>>().join(", "), packages.len().saturating_sub(LISTED_PACKAGES)) {
        (list, _) if list.is_empty() => "No class outside the JDK was loaded.".into(),
        (list, 0) => format!("Packages seen: {list}."),
        (list, more) => format!("Packages seen: {list} and {more} more."),
    }
}

fn why_empty(session: &Session, findings: &Findings, profile: &Profile) -> String {
    let options = &session.options;
    if profile.run.duration_ns == 0 {
        let cause =
            if options.manual_start { "nothing started it (start=manual)" } else { "delay= had not passed" };
        format!("recording never began, because {cause}")
    } else if !options.mode.records_calls() {
        "no sample found a thread in code that the options select".into()
    } else if findings.packages.is_empty() && findings.probed_methods == 0 {
        "no class outside the JDK was loaded; use include= to profile the JDK's own packages".into()
    } else if findings.probed_methods == 0 {
        format!("the filters left no method to probe. {}", packages_seen(findings).trim_end_matches('.'))
    } else if !options.roots.is_empty() {
        "no root= method was called while recording".into()
    } else if !options.threads.is_empty() {
        format!("no thread named {} called a probed method", options.threads.join(" or "))
    } else {
        "no probed method was called while recording".into()
    }
}

/// What the collections have left open.
pub fn about_survivors(alive: &Alive, recording: &Recording, registry: &Entries) -> Option<String> {
    let advice = "To tell, record for longer or with a smaller heap, or run `jcmd PID GC.run` before a dump.";
    if let Some(time) = alive.unexamined {
        let time = pprof_profile::format_duration(time.as_nanos() as u64);
        return Some(format!(
            "Live bytes leave out the last {time}, whose objects no collection has examined. {advice}"
        ));
    }
    let method = registry.get(recording.tree.place(alive.doubtful?).frame.method)?;
    Some(format!(
        "What {}.{} allocates piles up, but may be garbage: the old generation has not been collected of late. {advice}",
        method.class(),
        method.simple_name()
    ))
}
