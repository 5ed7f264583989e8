//! The system calls, on Linux.

use super::Cause;
use super::context::{registers, was_in_kernel};
use crate::thread::OsThread;
use libc::{c_int, c_void};
use pprof_walker::{Memory, Registers};
use std::fs::{self, File};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;
use std::time::Duration;
use std::{io, mem, ptr};

/// Both are ignored by default, so a late one cannot end the process. JFR and async-profiler use neither.
pub const SIGNALS: [c_int; 2] = [libc::SIGURG, libc::SIGWINCH];

pub type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// A filter may end the process for a call that it does not allow, as systemd's does.
fn has_system_call_filter() -> bool {
    static FILTERED: LazyLock<bool> = LazyLock::new(|| {
        let status = fs::read_to_string("/proc/thread-self/status").unwrap_or_default();
        status.lines().filter_map(|line| line.strip_prefix("Seccomp:")).any(|mode| mode.trim() != "0")
    });
    *FILTERED
}

/// A way to have the kernel read this process's memory, which reports a bad address as an error.
pub enum Reader {
    Call(libc::pid_t),
    File(File),
}

impl Reader {
    pub fn candidates() -> impl Iterator<Item = Self> {
        let call = (!has_system_call_filter()).then(|| Self::Call(std::process::id() as libc::pid_t));
        call.into_iter()
            .chain(std::iter::once_with(|| File::open("/proc/self/mem").ok().map(Self::File)).flatten())
    }

    pub fn read(&self, address: u64, into: &mut [u8]) -> bool {
        match self {
            Self::Call(process) => {
                let local = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
                let remote = libc::iovec { iov_base: address as *mut c_void, iov_len: into.len() };
                // SAFETY: the kernel writes only into `into`, and checks the other address.
                unsafe { libc::process_vm_readv(*process, &local, 1, &remote, 1, 0) == into.len() as isize }
            }
            Self::File(file) => file.read_exact_at(into, address).is_ok(),
        }
    }
}

/// The readable segments of the library that holds this address.
pub fn library_segments(inside: u64) -> Vec<Range<u64>> {
    unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, state: *mut c_void) -> c_int {
        // SAFETY: the loader describes one library, and passes on the state given below.
        let (info, (inside, found)) = unsafe { (&*info, &mut *state.cast::<(u64, Vec<Range<u64>>)>()) };
        // SAFETY: the library has this many headers.
        let headers = unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
        let loaded = headers
            .iter()
            .filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_R != 0);
        *found = loaded
            .map(|header| (info.dlpi_addr + header.p_vaddr, header.p_memsz))
            .map(|(at, size)| at..at + size)
            .collect();
        if !found.iter().any(|segment| segment.contains(inside)) {
            found.clear();
        }
        c_int::from(!found.is_empty())
    }
    let mut state = (inside, Vec::new());
    // SAFETY: `state` outlives the call, and is of the type that `visit` expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut state).cast()) };
    state.1
}

/// The address of the signal's handler, or `SIG_DFL` or `SIG_IGN`.
pub fn handler_of(signal: c_int) -> usize {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut old: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut old);
        old.sa_sigaction
    }
}

/// A program that blocks a signal may be waiting for it with `sigwait`.
pub fn is_blocked(signal: c_int) -> bool {
    // SAFETY: with no new mask the call only fills in the old one.
    unsafe {
        let mut blocked: libc::sigset_t = mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &mut blocked);
        libc::sigismember(&blocked, signal) == 1
    }
}

/// `None` restores the default.
pub fn set_handler(signal: c_int, handler: Option<Handler>) -> bool {
    // SAFETY: the handler has the signature that `SA_SIGINFO` asks for, and its library is never unloaded.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler.map_or(libc::SIG_DFL, |handler| handler as usize);
        // Native code with small stacks, such as Go's, relies on `SA_ONSTACK`.
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
        // Another profiler's handler would find itself in ours, and not in the program.
        libc::sigaddset(&mut action.sa_mask, libc::SIGPROF);
        libc::sigaddset(&mut action.sa_mask, libc::SIGVTALRM);
        libc::sigaction(signal, &action, ptr::null_mut()) == 0
    }
}

/// Runs `work` on what a timer's signal interrupted, with the number of its periods that have passed. Keeps `errno`
/// for the interrupted code.
///
/// # Safety
/// The arguments are those of a running signal handler.
pub(super) unsafe fn with_context(
    info: *mut libc::siginfo_t,
    context: *mut c_void,
    memory: &dyn Memory,
    work: fn(Cause, u64, Registers),
) {
    const POLL_IN: c_int = 1;
    // SAFETY: by the caller's promise, and every thread has an `errno`.
    let (code, saved, errno) = unsafe {
        ((*info).si_code, &(*context.cast::<libc::ucontext_t>()).uc_mcontext, *libc::__errno_location())
    };
    let cause = match code {
        POLL_IN => Cause::Fine,
        libc::SI_TIMER if was_in_kernel(saved, memory) => Cause::TickInKernel,
        libc::SI_TIMER => Cause::Tick,
        _ => return,
    };
    // SAFETY: a POSIX timer's signal has this field. It counts the periods that passed in a long system call.
    let missed = if code == libc::SI_TIMER { unsafe { (*info).si_overrun() } } else { 0 };
    work(cause, 1 + missed.max(0) as u64, registers(saved));
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
}

/// How often the kernel looks at timers on CPU time: 1 to 10 ms, as it was built.
pub fn kernel_tick() -> Duration {
    let mut tick = libc::timespec { tv_sec: 0, tv_nsec: 4_000_000 };
    // SAFETY: writes only `tick`.
    unsafe { libc::clock_getres(libc::CLOCK_MONOTONIC_COARSE, &mut tick) };
    Duration::from_nanos(tick.tv_nsec as u64)
}

pub fn pending_signal_limit() -> u64 {
    limit(libc::RLIMIT_SIGPENDING as c_int)
}

pub fn descriptor_limit() -> u64 {
    limit(libc::RLIMIT_NOFILE as c_int)
}

fn limit(resource: c_int) -> u64 {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: writes only `limit`.
    unsafe { libc::getrlimit(resource as _, &mut limit) };
    limit.rlim_cur
}

/// For how long in all the thread has been ready to run without getting a CPU, and how often it has got one.
pub fn queued_ns_and_runs(thread: OsThread) -> Option<(u64, u64)> {
    let mut text = [0; 64];
    let length =
        File::open(format!("/proc/self/task/{}/schedstat", thread.0)).ok()?.read_at(&mut text, 0).ok()?;
    let mut numbers = str::from_utf8(&text[..length]).ok()?.split_ascii_whitespace().map(str::parse);
    Some((numbers.nth(1)?.ok()?, numbers.next()?.ok()?))
}

/// From Linux 5.10, and 5.16 on AArch64, a timer that expires during a system call raises its signal when the call has
/// returned (`HAVE_POSIX_CPU_TIMERS_TASK_WORK`).
fn timers_wait_for_user_code() -> bool {
    static WAIT: LazyLock<bool> = LazyLock::new(|| {
        let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        let mut numbers =
            release.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse::<u32>().ok());
        (numbers.next().flatten(), numbers.next().flatten())
            >= (Some(5), Some(if cfg!(target_arch = "aarch64") { 16 } else { 10 }))
    });
    *WAIT
}

/// Signals a thread at every so many of the kernel's ticks that find it running.
///
/// Its clock counts those ticks. On the exact clock, a tick would be the likelier to fire the longer the thread had run
/// since the last one, which favours the end of each burst of work.
pub struct TickTimer(c_int);

impl TickTimer {
    pub fn new(thread: OsThread, signal: c_int) -> Option<Self> {
        const ALL_TIME: c_int = 4;
        const USER_TIME: c_int = 5;
        // The kernel's encoding of a thread's clocks. User time only passes on ticks that interrupt user code.
        let clock =
            (!(thread.0 as c_int) << 3) | if timers_wait_for_user_code() { ALL_TIME } else { USER_TIME };
        let mut id: c_int = 0;
        // SAFETY: zeros are a valid `sigevent`, and the kernel writes only `id`.
        let made = unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, signal);
            event.sigev_notify_thread_id = thread.0 as c_int;
            libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut id) == 0
        };
        made.then(|| Self(id))
    }

    pub fn start(&self, first: Duration, period: Duration) {
        let [it_value, it_interval] = [first, period]
            .map(|it| libc::timespec { tv_sec: it.as_secs() as _, tv_nsec: it.subsec_nanos().into() });
        let times = libc::itimerspec { it_interval, it_value };
        // SAFETY: the timer is ours, and the kernel only reads `times`.
        unsafe { libc::syscall(libc::SYS_timer_settime, self.0, 0, &raw const times, 0_usize) };
    }
}

impl Drop for TickTimer {
    fn drop(&mut self) {
        // SAFETY: the timer is ours.
        unsafe { libc::syscall(libc::SYS_timer_delete, self.0) };
    }
}

/// Signals a thread after each period of its CPU time, unless it is in the kernel at that moment.
pub struct FineTimer(OwnedFd);

impl FineTimer {
    pub fn new(thread: OsThread, signal: c_int, period: Duration) -> io::Result<Self> {
        const SOFTWARE: u64 = 1;
        const CPU_CLOCK: u64 = 0;
        const EXCLUDE_KERNEL_AND_HYPERVISOR: u64 = 0b11 << 5;
        const CLOSE_ON_EXEC: u64 = 8;
        const F_SETSIG: c_int = 10;
        const F_SETOWN_EX: c_int = 15;
        // A real-time kernel raises the signal later, from a thread of its own.
        static IS_REAL_TIME: LazyLock<bool> =
            LazyLock::new(|| fs::exists("/sys/kernel/realtime").unwrap_or(false));
        if has_system_call_filter() || *IS_REAL_TIME {
            return Err(io::ErrorKind::Unsupported.into());
        }
        // The first version of `perf_event_attr`: its type and size, the event, the period, and the flags.
        let attributes = [
            SOFTWARE | 64 << 32,
            CPU_CLOCK,
            period.as_nanos() as u64,
            0,
            0,
            EXCLUDE_KERNEL_AND_HYPERVISOR,
            0,
            0,
        ];
        let owner: [c_int; 2] = [0, thread.0 as c_int];
        // SAFETY: the kernel only reads `attributes` and `owner`, and nothing else owns the new descriptor.
        unsafe {
            let fd = libc::syscall(
                libc::SYS_perf_event_open,
                &raw const attributes,
                owner[1],
                -1,
                -1,
                CLOSE_ON_EXEC,
            ) as c_int;
            let timer =
                (fd >= 0).then(|| Self(OwnedFd::from_raw_fd(fd))).ok_or_else(io::Error::last_os_error)?;
            let directed =
                libc::fcntl(fd, F_SETSIG, signal) == 0 && libc::fcntl(fd, F_SETOWN_EX, &raw const owner) == 0;
            (directed && libc::fcntl(fd, libc::F_SETFL, libc::O_ASYNC) == 0)
                .then_some(timer)
                .ok_or_else(io::Error::last_os_error)
        }
    }

    pub fn descriptor(&self) -> c_int {
        self.0.as_raw_fd()
    }
}

/// Starts a fine timer's period anew. A signal handler may call this.
pub fn set_fine_period(descriptor: c_int, period: Duration) {
    const SET_PERIOD: u32 = 0x4008_2404;
    let period = period.as_nanos() as u64;
    // SAFETY: the kernel only reads `period`. If the timer has just been closed, no other kind of file knows the request.
    unsafe { libc::ioctl(descriptor, SET_PERIOD as _, &raw const period) };
}
