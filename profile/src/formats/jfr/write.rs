//! Writes a profile as one chunk: the JDK's events for viewers, ours for counts, and the stored profile for us.

use super::bytes::Out;
use super::constants::{Constants, ONLY, key};
use super::schema::{self, id};
use super::times::Times;
use super::{CHECKPOINT, HEADER_BYTES, MAGIC, METADATA};
use crate::analysis::stacks::{Stack, stacks};
use crate::analysis::{Analysis, GroupBy};
use crate::formats::json;
use crate::model::apportion::apportion;
use crate::model::limits::MAX_BYTES;
use crate::model::{Figure, Label, Measure, Span, Unit, Wait, What};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::{self, Write};

const MS: u64 = 1_000_000;
/// Past this many the period grows, which keeps the events to about 30 MB.
const MOST_SAMPLES: u64 = 2_000_000;
const MOST_PERIOD_NS: u64 = 1000 * MS;
/// A wait that is longer than the recording is of several threads, and is cut into this many at most.
const MOST_PARTS: u64 = 100;

pub(crate) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let mut writer =
        Writer { profile, out: Out::default(), constants: Constants::default(), times: Times::new(profile) };
    let stacks = stacks(profile);
    writer.facts();
    writer.samples(&stacks);
    for stack in &stacks {
        match stack.measure {
            Measure::Waiting => writer.waits(stack),
            Measure::Bytes => writer.allocation(stack),
            _ => {}
        }
    }
    writer.counts();

    let (Writer { out: mut chunk, constants, .. }, mut stored) = (writer, Vec::new());
    json::write_gzipped(profile, &mut stored)?;
    let end = |chunk: &Out| (HEADER_BYTES + chunk.0.len()) as u64;
    let checkpoint = end(&chunk);
    chunk.event(CHECKPOINT, |it| constants.write(profile, &BASE64_STANDARD.encode(stored), it));
    let metadata = end(&chunk);
    chunk.event(METADATA, schema::write);
    if end(&chunk) > MAX_BYTES {
        return Err(io::Error::other("its stacks would take more than 1 GiB as JFR; write .json.gz"));
    }
    let (start_ns, duration_ns) = (profile.run.started_unix_ms.saturating_mul(MS), profile.run.duration_ns);
    let header =
        [end(&chunk), checkpoint, metadata, start_ns, duration_ns, 0, 1_000_000_000].map(u64::to_be_bytes);
    // Version 2.0, and at the end: finished, with compressed numbers.
    [MAGIC, &[0, 2, 0, 0], header.as_flattened(), &[0, 0, 0, 1], &chunk.0]
        .iter()
        .try_for_each(|it| out.write_all(it))
}

struct Writer<'a> {
    profile: &'a Analysis<'a>,
    out: Out,
    constants: Constants,
    times: Times<'a>,
}

impl Writer<'_> {
    fn facts(&mut self) {
        let run = &self.profile.run;
        self.out.event(id("JVMInformation"), |it| {
            it.numbers(&[0])
                .text(&run.jvm)
                .text(&run.jvm)
                .text("")
                .text("")
                .text(&run.command)
                .unknown()
                .numbers(&[run.pid.into()])
        });
        for (&Span { start_ns, duration_ns: ns }, index) in self.profile.gc_pauses.iter().zip(0..) {
            self.out.event(id("GCPhasePause"), |it| it.numbers(&[start_ns, ns, 0, index]).text("GC Pause"));
            self.out.event(id("GarbageCollection"), |it| {
                it.numbers(&[start_ns, ns, index]).text("Unknown").text("Unknown").numbers(&[ns, ns])
            });
        }
        let waits = ["JavaMonitorEnter", "JavaMonitorWait", "ThreadPark", "ThreadSleep"]
            .map(|it| (it, Measure::Waiting));
        for (event, measure) in
            [("ExecutionSample", Measure::Running), ("ObjectAllocationSample", Measure::Bytes)]
                .into_iter()
                .chain(waits)
        {
            self.setting(event, "enabled", &self.profile.has(measure).to_string());
        }
    }

    fn setting(&mut self, event: &str, name: &str, value: &str) {
        self.out.event(id("ActiveSetting"), |it| it.numbers(&[0, id(event)]).text(name).text(value));
    }

    /// Viewers count events, so each stands for the same time, whatever our samples weighed.
    fn samples(&mut self, stacks: &[Stack]) {
        let running: Vec<&Stack> = stacks.iter().filter(|it| it.measure == Measure::Running).collect();
        let (sum, is_time) =
            (running.iter().map(|it| it.value).sum::<u64>(), self.profile.measures.unit == Unit::Nanoseconds);
        let mut period =
            self.profile.run.interval_ns.min(MOST_PERIOD_NS).max(sum.div_ceil(MOST_SAMPLES)).max(1);
        if is_time && period >= MS {
            period = (period + MS / 2) / MS * MS;
        }
        if is_time && sum > 0 {
            let text = if period % MS == 0 { format!("{} ms", period / MS) } else { format!("{period} ns") };
            self.setting("ExecutionSample", "period", &text);
        }
        // What one stack leaves over goes to the next. They come by method, so each has its share to within one event.
        let (kind, mut left) = (id("ExecutionSample"), period / 2);
        for stack in running {
            let count = (left + stack.value) / period;
            left = (left + stack.value) % period;
            for ns in self.times.of_samples(stack, count) {
                let [thread, stack] = self.keys(stack);
                self.out.event(kind, |it| it.numbers(&[ns, thread, stack, ONLY]));
            }
        }
    }

    fn keys(&mut self, stack: &Stack) -> [u64; 2] {
        [key(stack.thread.unwrap_or(self.profile.threads.len() as u32)), self.constants.stack(stack)]
    }

    fn waits(&mut self, stack: &Stack) {
        let (mut spans, left) = self.times.take(stack);
        let parts = left
            .div_ceil(self.profile.run.duration_ns.max(1))
            .min(if self.profile.run.duration_ns > 0 { MOST_PARTS } else { 1 });
        let parts = apportion(left, &vec![1; parts as usize]).into_iter();
        spans.extend(
            parts.map(|duration_ns| Span { start_ns: self.times.anywhere(duration_ns), duration_ns }),
        );

        let (kind, lock) = (
            stack.state.and_then(|it| it.waiting).unwrap_or(Wait::Unknown),
            stack.state.and_then(|it| it.lock_class()),
        );
        let (class, keys) = (lock.as_deref().map_or(0, |it| self.constants.class(it)), self.keys(stack));
        let event = match kind {
            Wait::Lock if lock.is_some_and(|it| it.starts_with("java.util.concurrent.locks.")) => {
                "ThreadPark"
            }
            Wait::Lock => "JavaMonitorEnter",
            Wait::Park => "ThreadPark",
            Wait::ObjectWait => "JavaMonitorWait",
            Wait::Sleep => "ThreadSleep",
            _ => "Wait",
        };
        for span in spans {
            self.out.event(id(event), |it| {
                it.numbers(&[span.start_ns, span.duration_ns]).numbers(&keys);
                match event {
                    "JavaMonitorEnter" => it.numbers(&[class, 0, 0]),
                    "ThreadPark" => it.numbers(&[class]).unknown().unknown().numbers(&[0]),
                    "JavaMonitorWait" => it.numbers(&[class, 0]).unknown().numbers(&[0, 0]),
                    "ThreadSleep" => it.unknown(),
                    _ => it.text(kind.label()),
                }
            });
        }
    }

    fn allocation(&mut self, stack: &Stack) {
        let class =
            self.constants.class(stack.state.and_then(|it| it.allocated.as_deref()).unwrap_or_default());
        let (ns, [thread, trace]) = (self.times.anywhere(0), self.keys(stack));
        self.out
            .event(id("ObjectAllocationSample"), |it| it.numbers(&[ns, thread, trace, class, stack.value]));
    }

    /// They are those at the end.
    fn counts(&mut self) {
        let (profile, kinds) = (self.profile, ["Calls", "ScopeCalls"].map(id));
        let ns = profile.run.duration_ns;
        for count in profile.counts.iter().filter(|it| it.measure == Measure::Calls) {
            let What::Method(method) = count.what else { continue };
            let calls = [key(method), count.value, profile.methods[method as usize].calls_at_least.into()];
            match count.label {
                Label::Run => self.out.event(kinds[0], |it| it.numbers(&[ns]).numbers(&calls)),
                Label::Scope(scope) => {
                    self.out.event(kinds[1], |it| {
                        it.numbers(&[ns]).text(&profile.scopes[scope as usize].name).numbers(&calls)
                    });
                }
                Label::Thread(_) => {}
            }
        }
        for (scope, row) in profile.scopes.iter().zip(profile.by(GroupBy::Scope)) {
            use Measure::{Entries, Running, ScopeBytes, Statements, Waiting};
            let figures =
                [Entries, Statements, Running, Waiting, ScopeBytes].map(|it| row.own(it)).map(Figure::value);
            self.out.event(id("Scope"), |it| {
                figures.iter().fold(it.numbers(&[ns]).text(&scope.name), |it, figure| match figure {
                    Some(figure) => it.numbers(&[*figure]),
                    None => it.unknown(),
                })
            });
        }
    }
}
