//! The JVM's sampling of allocated objects. It exists from JDK 11 on, and serves one agent at a time.

use super::structures::Structure;
use super::{Env, Error, Result, tool};
use jvmti_bindings::sys::jvmti::{JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, jvmtiCapabilities};
use pprof_native::sampling::OwnMemory;
use pprof_walker::Memory;
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// The JVM's mean distance between samples, until an agent sets another.
const USUAL_INTERVAL: u32 = 512 << 10;
const WORD: usize = size_of::<usize>();

/// Takes the sampler, and sets its mean distance in bytes.
pub fn acquire(interval: u32) -> Result<()> {
    if tool::facts().java_version < 11 {
        return Err(Error::Missing("samples of allocations"));
    }
    // SAFETY: the JVM only reads the capabilities, and its table of functions has the second since JDK 11.
    unsafe {
        jvmti!(AddCapabilities, &capability())?;
        jvmti!(SetHeapSamplingInterval, interval as i32)
    }
}

/// These two need `acquire` to have succeeded.
pub fn listen(on: bool) -> Result<()> {
    // SAFETY: takes no pointers.
    unsafe { jvmti!(SetEventNotificationMode, on.into(), JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, null_mut()) }
}

pub fn release() -> Result<()> {
    listen(false)?;
    // SAFETY: as in `acquire`.
    unsafe {
        jvmti!(SetHeapSamplingInterval, USUAL_INTERVAL as i32)?;
        jvmti!(RelinquishCapabilities, &capability())
    }
}

fn capability() -> jvmtiCapabilities {
    let mut wanted = jvmtiCapabilities::default();
    wanted.set_can_generate_sampled_object_alloc_events(true);
    wanted
}

/// Each thread's bytes until its next sample. HotSpot's own choice of them is biased: every new thread seeds the one
/// generator with its address, which later threads reuse, and JDK 11 shortens the distance after a large object.
///
/// Its fields are offsets from a thread's JNI interface, which lies in the thread's record too.
pub struct Countdown {
    bytes: isize,
    /// These are of the thread's allocation buffer (TLAB).
    size: isize,
    top: isize,
    end: isize,
    /// JDK 11 does not stop at the next sample after an object that did not fit in the buffer, and so misses what
    /// fills the rest. There, this has the bytes that the JVM takes to have been allocated when the end is reached.
    planned: Option<isize>,
}

impl Countdown {
    /// HotSpot does not describe the field. So it is believed only if threads that have never been sampled hold in it
    /// just the distance that follows from its address.
    pub fn find(env: &Env) -> Option<Self> {
        let (thread, buffer) = (Structure::find(&["Thread"])?, Structure::find(&["ThreadLocalAllocBuffer"])?);
        let (memory, field) = (OwnMemory::get()?, thread.offset("_allocated_bytes")? + size_of::<u64>());
        let is_untouched = |record: &u64| {
            let (address, mut value) = (record + field as u64, [0; WORD]);
            memory.read(address, &mut value) && is_first_distance(address, usize::from_ne_bytes(value))
        };
        // The oldest are the JDK's own, which allocate next to nothing.
        let oldest =
            env.threads().ok()?.iter().take(8).map(|it| env.record_of(it)).filter(is_untouched).count();
        let own =
            Some(env.record_of(&*env.current_platform_thread()?)).filter(|&it| it != 0 && oldest >= 2)?;
        let record = own as isize - env.raw as isize;
        let in_buffer = |name| Some(record + (thread.offset("_tlab")? + buffer.offset(name)?) as isize);
        let planned = in_buffer("_refill_waste_limit").map(|it| it + 2 * WORD as isize).filter(|it| {
            tool::facts().java_version == 11 && in_buffer("_number_of_refills") == Some(it + WORD as isize)
        });
        let (size, top, end) = (in_buffer("_desired_size")?, in_buffer("_top")?, in_buffer("_end")?);
        Some(Self { bytes: record + field as isize, size, top, end, planned })
    }

    /// Of the calling thread's next buffer.
    pub fn buffer_bytes(&self, env: &Env) -> usize {
        // SAFETY: it is a field of the thread's own record.
        unsafe { field(env, self.size) }.load(SeqCst) * WORD
    }

    /// For the calling thread, as it starts or has just been sampled. A buffer that it had before sampling began would
    /// be filled unseen, so the `first` distance ends that early too.
    pub fn set(&self, env: &Env, bytes: usize, first: bool) {
        // SAFETY: these are fields of the thread's own record. Only `end` says where objects may go. A collection can
        // meanwhile take the buffer away or remap it: the end is then either changed already, or set after this.
        unsafe {
            field(env, self.bytes).store(bytes, Relaxed);
            if self.planned.is_none() && !first {
                return;
            }
            let (end, room) = (field(env, self.end), bytes / WORD * WORD);
            let (old_end, top) = (end.load(SeqCst), field(env, self.top).load(SeqCst));
            let is_sooner = top != 0 && (room + 1..1 << 31).contains(&old_end.wrapping_sub(top));
            if is_sooner && end.compare_exchange(old_end, top + room, SeqCst, SeqCst).is_ok() {
                self.planned.inspect(|&planned| field(env, planned).store(bytes, Relaxed));
            }
        }
    }
}

/// # Safety
/// The calling thread's record has a word there.
unsafe fn field(env: &Env, offset: isize) -> &AtomicUsize {
    // SAFETY: by the caller's promise.
    unsafe { AtomicUsize::from_ptr(env.raw.wrapping_byte_offset(offset).cast()) }
}

/// Whether `ThreadHeapSampler` draws this first. It takes 26 bits of one step of `drand48` from its address, and then
/// their logarithm: to 10 bits, or on JDK 11 to none until sampling is first turned on.
fn is_first_distance(address: u64, bytes: usize) -> bool {
    let random = u64::from(address as u32).wrapping_mul(0x5_DEEC_E66D).wrapping_add(11) % (1 << 48);
    let drawn = 26.0 - bytes as f64 / f64::from(USUAL_INTERVAL) / std::f64::consts::LN_2;
    let exact = (((random >> 22) + 1) as f64).log2();
    [exact, exact.floor()].iter().any(|it| (it - drawn).abs() < 1.0 / 1024.0)
}
