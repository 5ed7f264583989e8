//! Turns copies of stacks into frames of the registry.

use super::collector::ConcurrentCollector;
use super::names::{Found, Names};
use super::pauses::Pauses;
use super::sink::{Activity, Frame};
use super::waits::{Held, classify, opens_own_loop};
use crate::instrument::Instrumenter;
use crate::jvm::{Counter, tool};
use crate::methods::loader_named;
use pprof_bytecode::LoopPosition;
use pprof_native::sampling::{LARGEST_COPY, OwnMemory};
use pprof_options::{Loader, is_jdk_class};
use pprof_profile::Wait;
use pprof_walker::{
    ChunkReader, Epoch, Failure, Memory, Method, MethodRef, Snapshot, ThreadLayout, ThreadState, ThreadView,
    Walker,
};
use rustc_hash::FxHashMap;
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::fence;
use std::time::Instant;

pub struct Stacks {
    pub memory: &'static OwnMemory,
    pub walker: Walker,
    pub layout: ThreadLayout,
    pauses: &'static Pauses,
    instrumenter: &'static Instrumenter,
    collector: Option<ConcurrentCollector>,
    born: Instant,
    /// Counts down. It is the epoch of the present batch's copies that are older than a pause.
    late_epoch: u64,
    unloaded_classes: Option<Counter>,
    /// Their number, and by when it was reached.
    last_unloading: (u64, Instant),
    found: Vec<pprof_walker::Frame>,
    frames: Vec<Frame>,
    buffer: Vec<u8>,
    /// Of the calls under which a thread has waited, by frame and bytecode index.
    loop_positions: FxHashMap<(Frame, usize), LoopPosition>,
}

pub type Walk = Result<Arc<[Frame]>, Failure>;

impl Stacks {
    /// The error says why this JVM's stacks cannot be walked.
    pub fn new(pauses: &'static Pauses, instrumenter: &'static Instrumenter) -> Result<Self, String> {
        let memory = OwnMemory::get().ok_or("the system does not let the sampler read the JVM's memory")?;
        let library = pprof_native::symbols::library_at(tool::library_address())
            .ok_or("the JVM's library was not found")?;
        memory.keep_library(tool::library_address() as u64);
        let exports = |name: &str| {
            Some(pprof_native::symbols::exported_by(&library, &CString::new(name).ok()?)? as u64)
        };
        let walker = Walker::new(memory, &exports).map_err(|unsupported| unsupported.to_string())?;
        let (layout, born, (found, frames, buffer)) =
            (walker.thread_layout(), Instant::now(), Default::default());
        Ok(Self {
            memory,
            walker,
            layout,
            pauses,
            instrumenter,
            collector: ConcurrentCollector::find(),
            born,
            late_epoch: u64::MAX,
            unloaded_classes: Counter::find("java.cls.unloadedClasses"),
            last_unloading: (0, born),
            found,
            frames,
            buffer,
            loop_positions: FxHashMap::default(),
        })
    }

    pub fn begin_batch(&mut self) {
        self.late_epoch -= 1;
    }

    /// Methods are freed only after a pause of the collector. Another agent's redefinitions are not announced, so an
    /// epoch also ends each second. Without a moment, it is for a copy that is still to be made.
    pub fn epoch_at(&mut self, moment: Option<Instant>) -> Epoch {
        let methods = self
            .pauses
            .count_if_none_since(moment.unwrap_or_else(Instant::now))
            .map_or(self.late_epoch, |pauses| {
                pauses + self.instrumenter.epoch.load(Relaxed) + self.born.elapsed().as_secs()
            });
        let Some(unloaded) = self.unloaded_classes.map(Counter::read) else {
            return Epoch { methods, classes: methods, is_outdated: false };
        };
        if unloaded != self.last_unloading.0 {
            let was_in_a_pause = self.collector.is_none() && self.pauses.current().is_none();
            let over = self.pauses.last_end().filter(|_| was_in_a_pause).unwrap_or_else(Instant::now);
            self.last_unloading = (unloaded, over);
        }
        let is_outdated = moment.is_some_and(|it| it < self.last_unloading.1);
        Epoch { methods, classes: if is_outdated { self.late_epoch } else { unloaded }, is_outdated }
    }

    pub fn walk(&mut self, snapshot: &Snapshot, at_monitor: bool, names: &mut Names) -> Walk {
        self.walker.walk(self.memory, snapshot, &mut self.found)?;
        if self.unloaded_classes.is_some_and(|it| it.read() != self.last_unloading.0) {
            return Err(Failure::UnknownMethod);
        }
        // The interpreter steps past `monitorenter` before it blocks.
        if let Some(top) = self.found.first_mut().filter(|_| at_monitor) {
            *top = self.walker.just_before(*top);
        }
        self.frames.clear();
        for frame in self.found.iter().rev() {
            let known = self.walker.method(frame.method).tag;
            let id = known.or_else(|| register(&mut self.walker, self.memory, frame.method, names));
            let id = id.ok_or(Failure::UnknownMethod)?;
            self.frames.push(Frame { method: id, line: frame.line.into() });
        }
        Ok(self.frames.as_slice().into())
    }

    /// Copies and walks the stack of a thread that is blocked or in native code. `None` unless `held_still` then
    /// confirms that the thread has not run.
    pub fn walk_still(
        &mut self,
        (java_thread, base, view): (u64, u64, ThreadView),
        at_monitor: bool,
        chunks: Option<&ChunkReader>,
        held_still: impl FnOnce() -> bool,
        names: &mut Names,
    ) -> Option<Walk> {
        let epoch = self.epoch_at(None);
        let start = view.anchored_start().unwrap_or(base);
        let length = (base.checked_sub(start)? as usize).min(LARGEST_COPY);
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.resize(buffer.len().max(if chunks.is_some() { LARGEST_COPY } else { length }), 0);
        let (stack, rest) = buffer.split_at_mut(length);
        // The copy must lie between the two looks at the thread, also on a CPU that reorders loads.
        fence(Acquire);
        let copied = self.memory.read(start, stack);
        let chunk_bytes = chunks.map_or(0, |reader| reader.copy(self.memory, java_thread, rest));
        fence(Acquire);
        let ThreadView { state, anchor } = view;
        let snapshot = Snapshot {
            state,
            anchor,
            registers: None,
            stack,
            start,
            base,
            chunks: &rest[..chunk_bytes],
            epoch,
        };
        let walked = (copied && held_still()).then(|| self.walk(&snapshot, at_monitor, names));
        self.buffer = buffer;
        walked
    }

    /// Of the last walk, which gave these frames.
    pub fn wait_of(&mut self, frames: Option<&[Frame]>, held: Held, names: &Names) -> Activity {
        let stack = frames.unwrap_or_default();
        let mut activity = classify(names, stack, held, self.opens_own_loop(stack, names));
        if let Activity::Waiting { idle, .. } = &mut activity {
            *idle &= frames.is_some();
        }
        activity
    }

    fn opens_own_loop(&mut self, frames: &[Frame], names: &Names) -> bool {
        opens_own_loop(names, frames, |index| {
            let found = self.found.iter().rev().nth(index)?;
            let (method, pc) = (self.walker.method(found.method), found.bci.into());
            let position = || LoopPosition::of(self.walker.bytecodes(self.memory, found.method)?, pc);
            (!method.is_hidden && !is_jdk_class(&method.class, loader_of(method))).then(|| {
                *self
                    .loop_positions
                    .entry((frames[index], pc))
                    .or_insert_with(|| position().unwrap_or_default())
            })
        })
    }

    pub fn is_collector_working(&mut self) -> bool {
        self.collector.as_mut().is_some_and(ConcurrentCollector::is_working)
    }

    pub fn held(&self, java_thread: u64, state: ThreadState) -> Held {
        if state == ThreadState::Native {
            return Held::InNative;
        }
        match self.walker.pending_monitor(self.memory, java_thread) {
            Some(monitor) => Held::AtMonitor(self.walker.monitor_class(self.memory, monitor)),
            None if self.pauses.current().is_some() => Held::InJvm(Wait::GcPause),
            None => Held::InJvm(Wait::Jvm),
        }
    }
}

fn loader_of(method: &Method) -> Loader {
    if method.loader.is_empty() { Loader::Jdk } else { loader_named(&method.loader) }
}

fn register(walker: &mut Walker, memory: &OwnMemory, reference: MethodRef, names: &mut Names) -> Option<u32> {
    let method = walker.method(reference);
    let id = names.register(&Found {
        class: &method.class,
        name: &method.name,
        descriptor: &method.descriptor,
        loader: loader_of(method),
        is_native: method.is_native,
        is_hidden: method.is_hidden,
        source_file: method.source_file.as_deref(),
    })?;
    if let Some(file) = method.source_file.as_ref().filter(|file| !file.ends_with(".java"))
        && let Some(text) = walker.debug_extension(memory, reference)
    {
        names.set_source_map(id, &text, file);
    }
    walker.set_tag(reference, id);
    Some(id)
}
