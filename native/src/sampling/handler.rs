//! The signal and its handler, which only copies: it takes no lock, allocates nothing and cannot fault.

use super::allowance::{Allowance, Permit};
use super::captures::{Capture, Captures, Taken};
use super::system::{self, FineTimer, TickTimer};
use super::targets::{Identity, Target};
use super::{Cause, OwnMemory};
use crate::thread::OsThread;
use libc::{c_int, c_void};
use pprof_walker::{ChunkReader, Memory, Registers, ThreadLayout, ThreadState};
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

struct Shared {
    memory: &'static OwnMemory,
    layout: ThreadLayout,
    captures: Captures,
    chunks: OnceLock<ChunkReader>,
}

static SHARED: OnceLock<Option<Shared>> = OnceLock::new();
/// Each holds one of the signals that may be pending for all of the user's processes.
static TICK_TIMERS: LazyLock<Allowance> =
    LazyLock::new(|| Allowance::new(system::pending_signal_limit() / 8));
/// Each holds a file descriptor.
static FINE_TIMERS: LazyLock<Allowance> =
    LazyLock::new(|| Allowance::new((system::descriptor_limit() / 128).max(1)));
static HANDLER: system::Handler = on_signal;

/// A signal that nobody else handled when it was claimed.
#[derive(Clone, Copy)]
pub struct Signal {
    number: c_int,
    shared: &'static Shared,
}

impl Signal {
    /// `None` if no signal is free, or there is no memory for the copies.
    pub fn claim(memory: &'static OwnMemory, layout: ThreadLayout) -> Option<Self> {
        let new = || Some(Shared { memory, layout, captures: Captures::new()?, chunks: OnceLock::new() });
        let shared = SHARED.get_or_init(new).as_ref()?;
        // A program that restores what it found puts ours back.
        let is_free = |&number: &c_int| {
            [libc::SIG_DFL, HANDLER as usize].contains(&system::handler_of(number))
                && !system::is_blocked(number)
        };
        let number = system::SIGNALS.into_iter().find(is_free)?;
        system::set_handler(number, Some(HANDLER)).then_some(Self { number, shared })
    }

    /// False once the program has put a handler of its own in place.
    pub fn is_ours(self) -> bool {
        system::handler_of(self.number) == HANDLER as usize
    }

    pub fn release(self) {
        if self.is_ours() {
            system::set_handler(self.number, None);
        }
    }

    /// What was copied since the last call, oldest first.
    pub fn captures(self) -> Vec<Capture<'static>> {
        self.shared.captures.take()
    }

    pub fn chunk_reader(self) -> &'static OnceLock<ChunkReader> {
        &self.shared.chunks
    }

    /// Starts to copy a thread's stack. `java_thread` is the address of the JVM's record of it. `None` if
    /// there is no timer left for it.
    pub fn arm(self, thread: OsThread, key: u64, java_thread: u64, period: Duration) -> Option<Armed> {
        let permit = TICK_TIMERS.take(u64::MAX)?;
        let stack = self.shared.layout.stack(self.shared.memory, java_thread)?;
        let timer = TickTimer::new(thread, self.number)?;
        let target = Target::claim(thread, Identity { key, java_thread, stack });
        let armed = Armed { thread, signal: self.number, target, timer, _permit: permit, fine: None };
        armed.set_period(period);
        Some(armed)
    }
}

/// A thread that is sampled until this is dropped. It costs nothing while it uses no CPU time.
pub struct Armed {
    thread: OsThread,
    signal: c_int,
    target: &'static Target,
    timer: TickTimer,
    _permit: Permit,
    fine: Option<(FineTimer, Permit)>,
}

impl Armed {
    pub fn set_period(&self, period: Duration) {
        let tick_period = period.max(system::kernel_tick());
        self.target.tick_period.store(tick_period.as_nanos() as u64, Relaxed);
        self.timer.start(random_part_of(tick_period), tick_period);
        if let Some((fine, _)) = &self.fine {
            system::set_fine_period(fine.descriptor(), random_part_of(period));
            self.announce_fine(fine, period);
        }
    }

    fn announce_fine(&self, fine: &FineTimer, period: Duration) {
        self.target.starting_fine_timer.store(fine.descriptor(), Relaxed);
        self.target.fine_period.store(period.as_nanos() as u64, Release);
    }

    /// The thread's CPU time since the last call, as the kernel's ticks have it.
    pub fn take_ticked_ns(&self) -> u64 {
        self.target.ticked_ns.swap(0, Relaxed)
    }

    pub fn is_fine(&self) -> bool {
        self.fine.is_some()
    }

    /// Adds the timer that does not depend on the kernel's tick, unless `most` threads have one. False if the
    /// system allows none.
    pub fn refine(&mut self, period: Duration, most: u64) -> bool {
        let Some(permit) = FINE_TIMERS.take(most) else { return true };
        let timer = FineTimer::new(self.thread, self.signal, random_part_of(period));
        let is_allowed = !timer.as_ref().is_err_and(|error| {
            !matches!(error.raw_os_error(), Some(libc::ESRCH | libc::EMFILE | libc::ENFILE))
        });
        self.fine =
            timer.inspect(|timer| self.announce_fine(timer, period)).ok().map(|timer| (timer, permit));
        is_allowed
    }

    pub fn coarsen(&mut self) {
        self.target.fine_period.store(0, Relaxed);
        self.fine = None;
    }

    /// Also copies up to this much of a virtual thread's frames on the heap.
    pub fn make_room_for_chunks(&self, bytes: usize) {
        self.target.chunk_bytes.fetch_max(bytes as u64, Relaxed);
    }

    /// Each capture gets the value that this had at its moment.
    pub fn set_label(&self, label: &[AtomicU32; 2]) {
        self.target.label.store(label.as_ptr() as u64, Relaxed);
    }
}

/// With a random phase, a timer is as likely to sample its first moments as any other. A fine timer repeats this until
/// it finds the thread outside the kernel, so it is not very short.
fn random_part_of(period: Duration) -> Duration {
    period.mul_f64(fastrand::f64()).max(Duration::from_micros(25))
}

impl Drop for Armed {
    fn drop(&mut self) {
        self.coarsen();
        self.target.vacate();
    }
}

extern "C" fn on_signal(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(Some(shared)) = SHARED.get() else { return };
    // SAFETY: these are the handler's own arguments.
    unsafe {
        system::with_context(info, context, shared.memory, |cause, periods, registers| {
            _ = capture(cause, periods, registers)
        })
    }
}

fn capture(cause: Cause, periods: u64, registers: Registers) -> Option<()> {
    let (shared, thread) = (SHARED.get()?.as_ref()?, OsThread::current());
    let (target, Identity { key, java_thread, stack }) = Target::find(thread)?;
    if cause != Cause::Fine {
        target.ticked_ns.fetch_add(periods * target.tick_period.load(Relaxed), Relaxed);
    }
    let period = match (cause, target.fine_period.load(Acquire)) {
        (Cause::Tick, 0) | (Cause::TickInKernel, _) => target.tick_period.load(Relaxed),
        (Cause::Tick, _) | (Cause::Fine, 0) => return None,
        (Cause::Fine, fine) => {
            if let descriptor @ 0.. = target.starting_fine_timer.swap(-1, Relaxed) {
                system::set_fine_period(descriptor, Duration::from_nanos(fine));
            }
            fine
        }
    };
    let base = stack.end;
    let view = shared.layout.view(shared.memory, java_thread)?;
    let wanted = if view.state == ThreadState::Java { Some(registers.sp) } else { view.anchored_start() };
    let start = wanted.filter(|start| stack.contains(start)).unwrap_or(base);
    let chunks = shared.chunks.get().zip(Some(target.chunk_bytes.load(Relaxed)).filter(|&bytes| bytes > 0));

    let mut label = [[0; 4]; 2];
    shared.memory.read(target.label.load(Relaxed), label.as_flattened_mut());

    shared.captures.fill((base - start + chunks.map_or(0, |(_, bytes)| bytes)) as usize, |buffer| {
        let stack_bytes = copy_stack(shared.memory, &stack, registers.sp, start, buffer);
        let rest = &mut buffer[stack_bytes..];
        Taken {
            key,
            label: label.map(u32::from_ne_bytes),
            chunk_bytes: chunks.map_or(0, |(reader, _)| reader.copy(shared.memory, java_thread, rest)),
            at: Instant::now(),
            period: Duration::from_nanos(period * periods),
            view,
            registers,
            start,
            base,
            stack_bytes,
        }
    });
    Some(())
}

/// Copies from `start` towards the base, and returns how many bytes.
fn copy_stack(memory: &OwnMemory, stack: &Range<u64>, sp: u64, start: u64, buffer: &mut [u8]) -> usize {
    let length = buffer.len().min((stack.end - start) as usize);
    // Native code may have moved to a stack of its own.
    if !(stack.start..=start).contains(&sp) {
        return if memory.read(start, &mut buffer[..length]) { length } else { 0 };
    }
    // SAFETY: the thread runs on this stack, so all of it above the stack pointer is mapped.
    unsafe { std::ptr::copy_nonoverlapping(start as *const u8, buffer.as_mut_ptr(), length) };
    length
}
