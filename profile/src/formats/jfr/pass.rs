//! Adds one chunk's events to a recording, and counts nothing twice.

use super::bytes::Fault;
use super::chunk::{Value, Wanted};
use super::events::{Event, Events, Kind, damaged};
use super::recording::{Recording, Thread};
use super::weights::native_weights;
use crate::analysis::waits::Held;
use crate::formats::folding::{Activity, Place};
use crate::model::{self, Measure, SiteKind, Slice, State, Wait};
use pprof_frameworks::jvm_threads::Family;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Events are put in order of time this many at once, which is more than an ordinary chunk has.
const BATCH: usize = 500_000;

/// What a stack is folded for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Running,
    Asleep,
    /// With the key of its class.
    Event(Kind, u64),
    Allocation(u64, Option<u8>),
}

impl Use {
    fn activity(self, class: impl FnOnce() -> Result<String, Fault>) -> Result<Activity, Fault> {
        Ok(match self {
            Self::Running => Activity::As(State::default()),
            Self::Asleep => Activity::OffCpu,
            Self::Allocation(_, size_class) => {
                let allocated = Some(SiteKind::New.readable_target(&class()?));
                Activity::As(State { allocated, size_class, ..State::default() })
            }
            Self::Event(Kind::Native, _) => Activity::InNative,
            Self::Event(kind, _) => Activity::Waiting(match kind {
                Kind::Monitor => Held::AtMonitor(Some(class()?).filter(|it| !it.is_empty())),
                Kind::Park => Held::Parked,
                Kind::ObjectWait => Held::InJvm(Wait::ObjectWait),
                Kind::Sleep => Held::InJvm(Wait::Sleep),
                Kind::Stall => Held::InJvm(Wait::GcStall),
                _ => Held::InNative,
            }),
        })
    }
}

pub(super) struct Pass<'r, 'a> {
    recording: &'r mut Recording,
    events: &'r Events<'a>,
    kinds: &'r [Kind],
    is_first: bool,
    is_async_profilers: bool,
    thread_fields: Wanted<5>,
    /// These are by the chunk's keys.
    threads: FxHashMap<u64, [u64; 2]>,
    places: FxHashMap<(u64, Use, Option<&'static str>), Place>,
    states: FxHashMap<u64, String>,
    /// For the uses whose stacks say nothing of what was being done.
    activities: FxHashMap<Use, u32>,
    /// By thread: its bytes at the start of the recording.
    old_bytes: FxHashMap<u64, u64>,
    /// By thread and stack: the CPU time that no native sample has been set against yet.
    cpu_ns: FxHashMap<(u64, u64), u64>,
}

impl<'r, 'a> Pass<'r, 'a> {
    pub fn new(
        recording: &'r mut Recording,
        events: &'r Events<'a>,
        kinds: &'r [Kind],
        is_first: bool,
    ) -> Self {
        let is_async_profilers = events.chunk.types.iter().any(|it| it.name == "profiler.types.LogLevel");
        recording.has_async_profiler |= is_async_profilers;
        let names = ["javaName", "osName", "javaThreadId", "osThreadId", "virtual"];
        let thread_fields = events.chunk.wanted_of("java.lang.Thread", names);
        let (threads, places, states, activities, old_bytes, cpu_ns) = Default::default();
        Self {
            recording,
            events,
            kinds,
            is_first,
            is_async_profilers,
            thread_fields,
            activities,
            threads,
            places,
            states,
            old_bytes,
            cpu_ns,
        }
    }

    pub fn run(mut self) -> Result<(), String> {
        let (events, mut batch) = (self.events, Vec::new());
        let is_fact = |kind| matches!(kind, Kind::Setting | Kind::Jvm | Kind::Allocated);
        events.each(is_fact, |event| {
            batch.extend((batch.len() < BATCH).then_some(*event));
            Ok(())
        })?;
        batch.sort_by_key(|it| it.start_unix_ns);
        self.add_facts(&batch)?;
        batch.clear();
        let Recording { settings, stacks, folder, .. } = self.recording;
        let [most_frames, interval] =
            ["jstackdepth", "alloc"].map(|it| settings.number(it).filter(|_| self.is_async_profilers));
        stacks.start(events.chunk, most_frames, folder).map_err(damaged)?;

        // Of two accounts of the same thing, the finer one is taken.
        let is_outdone = |kind| match kind {
            Kind::Execution => self.kinds.contains(&Kind::CpuTime),
            Kind::AllocationSample => self.kinds.contains(&Kind::Allocation),
            _ => false,
        };
        let wanted: Vec<Kind> =
            self.kinds.iter().copied().filter(|&it| !is_fact(it) && !is_outdone(it)).collect();
        // There can be millions, from few places.
        let mut allocations = FxHashMap::<_, (Event, u64)>::default();
        events.each(
            |kind| wanted.contains(&kind),
            |event| {
                match event.kind {
                    Kind::Allocation => {
                        let size = event.extra.number();
                        let key = [event.thread.number(), event.stack.number(), event.subject.number(), size];
                        let amount = event.amount.max(size).max(interval.unwrap_or(0));
                        match allocations.get_mut(&key) {
                            Some((sum, count)) => {
                                (sum.amount, *count) = (sum.amount.saturating_add(amount), *count + 1)
                            }
                            None => _ = allocations.insert(key, (Event { amount, ..*event }, 1)),
                        }
                    }
                    Kind::Pause => self.recording.tracks.add_pause(event.start_unix_ns, event.duration_ns),
                    _ => batch.push(*event),
                }
                if batch.len() + allocations.len() < BATCH {
                    Ok(())
                } else {
                    self.add_batch(&mut batch, &mut allocations)
                }
            },
        )?;
        self.add_batch(&mut batch, &mut allocations)
    }

    fn add_facts(&mut self, in_order: &[Event<'a>]) -> Result<(), String> {
        let Recording { run, settings, .. } = self.recording;
        let of = |kind| in_order.iter().filter(move |it| it.kind == kind);
        let text = |value| self.events.chunk.text(value).map_err(damaged);
        if let Some(event) = of(Kind::Jvm).next().filter(|_| run.jvm.is_empty()) {
            // It goes on with the platform, the builder and the compiler.
            run.jvm = text(event.extra)?.split(" for ").next().unwrap_or_default().into();
            (run.command, run.pid) = (text(event.subject)?, event.amount as u32);
        }
        // Each thread is listed as the recording starts, and again later.
        for event in of(Kind::Allocated).filter(|_| self.is_first) {
            let Entry::Vacant(entry) = self.old_bytes.entry(event.thread.number()) else { break };
            entry.insert(event.amount);
        }
        settings.read(self.events, of(Kind::Setting))
    }

    fn add_batch(
        &mut self,
        batch: &mut Vec<Event<'a>>,
        allocations: &mut FxHashMap<[u64; 4], (Event<'a>, u64)>,
    ) -> Result<(), String> {
        allocations.drain().try_for_each(|(_, (sum, count))| self.add_allocation(sum, count))?;
        // A wait comes before those inside it.
        batch.sort_by_cached_key(|it| (it.start_unix_ns, std::cmp::Reverse(it.duration_ns)));
        let (mut natives, mut cpu_period) = (Vec::new(), 0);
        for event in batch.iter() {
            if event.kind == Kind::Native {
                natives.push((event.start_unix_ns, self.thread_ids(event.thread)?[1]));
            } else if event.kind == Kind::CpuTime {
                let (sum, ns) = (
                    self.cpu_ns.entry((event.thread.number(), event.stack.number())).or_default(),
                    self.events.header.ns(event.amount),
                );
                // A late signal stands for several periods.
                (*sum, cpu_period) =
                    (sum.saturating_add(ns), if cpu_period == 0 { ns } else { ns.min(cpu_period) });
            }
        }
        let Recording { settings, tally, .. } = self.recording;
        if !self.is_async_profilers {
            [Kind::Execution, Kind::Native].into_iter().for_each(|kind| settings.guess_period(kind, batch));
            tally.crowded += settings.crowded_samples(batch);
        }
        let native_period = natives.first().and_then(|it| settings.period(Kind::Native, it.0));
        let mut native_weights = native_weights(&natives, native_period.unwrap_or(0)).into_iter();
        for event in batch.drain(..) {
            match event.kind {
                Kind::Execution | Kind::Wall if self.is_async_profilers => self.add_async_profilers(event)?,
                Kind::Execution => {
                    self.recording.tally.in_java += 1;
                    let period = self.recording.settings.period(event.kind, event.start_unix_ns);
                    self.add_time(event, Use::Running, period.unwrap_or(0), 1)?;
                }
                Kind::CpuTime => {
                    self.add_time(event, Use::Running, self.events.header.ns(event.amount), 1)?
                }
                Kind::LostCpuTime => {
                    let lost = u64::from(event.amount as u32);
                    self.add_time(event, Use::Running, cpu_period.saturating_mul(lost), lost)?;
                }
                Kind::Native => self.add_native(event, native_weights.next().unwrap_or(0))?,
                Kind::AllocationSample => self.add_allocation(event, 1)?,
                _ => self.add_wait(event)?,
            }
        }
        Ok(())
    }

    fn add_async_profilers(&mut self, event: Event<'a>) -> Result<(), String> {
        let key = event.subject.number();
        if !self.states.contains_key(&key) {
            self.states.insert(key, self.events.chunk.text(event.subject).map_err(damaged)?);
        }
        let (settings, state) = (&self.recording.settings, self.states[&key].as_str());
        let (is_asleep, cpu_ns) = (state == "STATE_SLEEPING", settings.cpu_period());
        let is_of_cpu = state == "STATE_DEFAULT" || event.kind == Kind::Execution && !settings.has_wall();
        let samples = if event.kind == Kind::Wall { u64::from(event.amount as u32) } else { 1 };
        let wall_ns = settings.wall_period().saturating_mul(samples);
        let has_cpu = !settings.is_wall_only() && settings.enabled.contains(&Kind::Execution);
        match () {
            _ if is_asleep && self.is_in_wait(event)? => Ok(()),
            _ if is_asleep => self.add_time(event, Use::Asleep, wall_ns, samples),
            _ if is_of_cpu => self.add_time(event, Use::Running, cpu_ns, 1),
            _ if has_cpu => Ok(()),
            _ => self.add_time(event, Use::Running, wall_ns, samples),
        }
    }

    /// Whether a sample is of a wait that has an event. If that comes in a later chunk, it starts after the sample.
    fn is_in_wait(&mut self, sample: Event<'a>) -> Result<bool, String> {
        let end = sample.start_unix_ns.saturating_add(self.events.header.ns(sample.extra.number()));
        let thread = self.thread(sample.thread)?;
        thread.sampled_until = thread.sampled_until.max(end);
        Ok(thread.waited_until > sample.start_unix_ns)
    }

    /// It adds nothing where its thread's CPU time was sampled.
    fn add_native(&mut self, event: Event<'a>, ns: u64) -> Result<(), String> {
        if self.is_in_wait(event)? {
            return Ok(());
        }
        let cpu_ns = self.cpu_ns.entry((event.thread.number(), event.stack.number())).or_default();
        let off_cpu_ns = ns.saturating_sub(*cpu_ns);
        *cpu_ns = cpu_ns.saturating_sub(ns);
        let why = Use::Event(Kind::Native, 0);
        let is_counted =
            self.kinds.contains(&Kind::CpuTime) && self.place(event, why)?.measure == Measure::Running;
        if is_counted { Ok(()) } else { self.add_time(event, why, off_cpu_ns, 1) }
    }

    /// Only its part in the recording, and outside another wait, as a park within a socket's read is not.
    fn add_wait(&mut self, event: Event<'a>) -> Result<(), String> {
        let (first, end) =
            (self.recording.start_unix_ns, event.start_unix_ns.saturating_add(event.duration_ns));
        let thread = self.thread(event.thread)?;
        let start_unix_ns = event.start_unix_ns.max(thread.waited_until).max(thread.sampled_until).max(first);
        thread.waited_until = thread.waited_until.max(end);
        let why = Use::Event(event.kind, event.subject.number());
        self.add_time(Event { start_unix_ns, ..event }, why, end.saturating_sub(start_unix_ns), 1)
    }

    fn add_time(&mut self, event: Event<'a>, why: Use, ns: u64, samples: u64) -> Result<(), String> {
        if ns == 0 {
            return Ok(());
        }
        let (place, Thread { row, track, .. }) = (self.place(event, why)?, *self.thread(event.thread)?);
        let Recording { folder, tally, run, tracks, .. } = self.recording;
        let waiting = place.measure != Measure::Running;
        if place.measure != Measure::Idle {
            tally.times.add(place, samples);
            tracks.add(
                track,
                Slice { start_ns: event.start_unix_ns, duration_ns: ns, node: place.frame, waiting },
            );
        }
        if why == Use::Running {
            (tally.running, tally.running_ns) =
                (tally.running.saturating_add(samples), tally.running_ns.saturating_add(ns));
        }
        run.unwalked_samples =
            run.unwalked_samples.saturating_add(if place.is_unwalked && !waiting { samples } else { 0 });
        folder.add(row, None, place, ns, samples)
    }

    fn add_allocation(&mut self, event: Event<'a>, count: u64) -> Result<(), String> {
        let (size, old_bytes) = (event.extra.number(), self.old_bytes.get(&event.thread.number()).copied());
        let mut bytes = event.amount;
        let thread = self.thread(event.thread)?;
        // Most JDKs weigh a thread's first sample by all that it ever allocated, even before the recording.
        if event.kind == Kind::AllocationSample && !std::mem::replace(&mut thread.has_allocated, true) {
            bytes = bytes.saturating_sub(old_bytes.filter(|old| bytes > old / 2).unwrap_or(0));
        }
        let row = thread.row;
        let place = self.place(
            event,
            Use::Allocation(event.subject.number(), (size >= 512).then(|| size.ilog2() as u8)),
        )?;
        let Recording { folder, tally, .. } = self.recording;
        tally.allocations.add(place, count);
        folder.add(row, None, place, bytes, count)?;
        match bytes.saturating_add(size / 2).checked_div(size) {
            Some(objects) => {
                folder.add(row, None, Place { measure: Measure::Objects, ..place }, objects, count)?
            }
            None => tally.without_size += 1,
        }
        Ok(())
    }

    fn place(&mut self, event: Event<'a>, why: Use) -> Result<Place, String> {
        let family = self.thread(event.thread)?.family;
        let key = (event.stack.number(), why, family.map(Family::label));
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        let (chunk, Recording { folder, stacks, .. }) = (self.events.chunk, &mut *self.recording);
        let activity = match self.activities.get(&why) {
            Some(&known) => known,
            None => {
                let activity = why.activity(|| stacks.class_name(chunk, event.subject)).map_err(damaged)?;
                let is_told = matches!(activity, Activity::As(_));
                let stack = stacks
                    .read(chunk, if is_told { Value::Missing } else { event.stack }, folder)
                    .map_err(damaged)?;
                let activity = folder.activity(&stack, activity);
                self.activities.extend(is_told.then_some((why, activity)));
                activity
            }
        };
        let path = stacks.path(chunk, event.stack, folder).map_err(damaged)?;
        Ok(*self.places.entry(key).or_insert(folder.place(path, activity, family)))
    }

    fn thread(&mut self, thread: Value<'a>) -> Result<&mut Thread, String> {
        let ids = self.thread_ids(thread)?;
        Ok(self.recording.threads.get_mut(&ids).expect("it was added with its ids"))
    }

    fn thread_ids(&mut self, thread: Value<'a>) -> Result<[u64; 2], String> {
        if let Some(&ids) = self.threads.get(&thread.number()) {
            return Ok(ids);
        }
        let chunk = self.events.chunk;
        let [java_name, os_name, java_id, os_id, is_virtual] =
            chunk.read_value(&self.thread_fields, thread).map_err(damaged)?;
        let (ids, Recording { threads, folder, tracks, .. }) =
            ([java_id.number(), os_id.number()], &mut *self.recording);
        self.threads.insert(thread.number(), ids);
        if let Entry::Vacant(entry) = threads.entry(ids) {
            let [java_name, os_name] = [java_name, os_name].map(|it| chunk.text(it).map_err(damaged));
            let (java_name, os_name) = (java_name?, os_name?);
            let unnamed = if is_virtual.number() == 0 { "(unnamed)" } else { "(virtual threads)" };
            let name = [&*java_name, &os_name].into_iter().find(|it| !it.is_empty()).unwrap_or(unnamed);
            // async-profiler has a thread's last name.
            let name = if name == "DestroyJavaVM" && self.is_async_profilers { "main" } else { name };
            let family = match Family::of(name) {
                Family::Other if java_id.number() != 0 || ids == [0; 2] => None,
                family => Some(family),
            };
            // A row's name may have its numbers starred, which would hide the shape of a secret that has some among its letters.
            let is_mixed =
                name.as_bytes().windows(2).any(|it| it[0].is_ascii_digit() && it[1].is_ascii_alphabetic());
            let name = if is_mixed { pprof_options::mask_text(name) } else { name.into() };
            let row = folder.labels.thread(&model::Thread { name: name.clone(), count: 1 }, false);
            entry.insert(Thread {
                row,
                track: tracks.add_track(name),
                family,
                waited_until: 0,
                sampled_until: 0,
                has_allocated: false,
            });
        }
        Ok(ids)
    }
}
