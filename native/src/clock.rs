//! The cheapest trustworthy clock, and precise sleeps.
#![allow(unsafe_code)]

use std::time::{Duration, Instant};

/// The CPU's cycle counter where the kernel itself trusts it, and the monotonic clock elsewhere.
#[derive(Clone, Copy, Debug)]
pub struct FastClock {
    origin: Instant,
    cycles: bool,
    /// In units of 2^-32, since converting to a float and back would cost more than reading the counter.
    ns_per_tick: u64,
}

impl FastClock {
    /// Takes about 2 ms, to measure the counter's rate.
    pub fn calibrate() -> Self {
        let mut clock = Self { origin: Instant::now(), cycles: cycles_are_steady(), ns_per_tick: 1 << 32 };
        if clock.cycles {
            let (start, first) = paired_reading();
            std::thread::sleep(Duration::from_millis(2));
            let (end, last) = paired_reading();
            clock.ns_per_tick = (((end - start).as_nanos() << 32) / u128::from(last - first)) as u64;
        }
        clock
    }

    #[inline]
    pub fn ticks(&self) -> u64 {
        if self.cycles { cycles() } else { self.origin.elapsed().as_nanos() as u64 }
    }

    #[inline]
    pub fn to_ns(&self, ticks: u64) -> u64 {
        ((u128::from(ticks) * u128::from(self.ns_per_tick)) >> 32) as u64
    }

    pub fn name(&self) -> &'static str {
        if self.cycles { "the CPU's cycle counter" } else { "the monotonic clock" }
    }
}

/// The CPU time of all this process's threads, with those that have ended.
pub fn process_cpu() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: writes only `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Both clocks at one moment: the tightest of a few tries, since the thread may be preempted in one.
fn paired_reading() -> (Instant, u64) {
    let tries = (0..8).map(|_| (cycles(), Instant::now(), cycles()));
    let (before, now, after) =
        tries.min_by_key(|(before, _, after)| after.wrapping_sub(*before)).expect("8 tries");
    (now, before.midpoint(after))
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn cycles() -> u64 {
    // SAFETY: every x86-64 CPU has the instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(target_arch = "aarch64")]
#[inline]
fn cycles() -> u64 {
    let ticks;
    // SAFETY: Linux lets every process read the counter. Without the barrier, the CPU may read it long before the
    // instructions that it is to time.
    unsafe {
        std::arch::asm!("isb", "mrs {}, cntvct_el0", out(reg) ticks, options(nostack, preserves_flags))
    };
    ticks
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn cycles() -> u64 {
    0
}

/// Whether the counter runs at one rate, and in step, on all cores. AArch64 requires that. On x86-64, Linux keeps
/// time by the counter only if it does.
fn cycles_are_steady() -> bool {
    const SOURCE: &str = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    cfg!(all(target_os = "linux", target_arch = "aarch64"))
        || cfg!(target_arch = "x86_64")
            && std::fs::read_to_string(SOURCE).is_ok_and(|source| source.trim() == "tsc")
}

/// A sleep shorter than this overshoots by about its own length, so it is spun instead.
const SHORTEST_SLEEP: Duration = Duration::from_micros(40);

/// Asks the kernel not to round up the calling thread's sleeps.
pub fn sleep_precisely() {
    #[cfg(target_os = "linux")]
    // SAFETY: sets one number of the calling thread.
    unsafe {
        libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong)
    };
}

/// Waits until `deadline`. A longer wait also ends when the thread is unparked.
pub fn wait_until(deadline: Instant) {
    let left = deadline.saturating_duration_since(Instant::now());
    if left >= SHORTEST_SLEEP {
        return std::thread::park_timeout(left);
    }
    while Instant::now() < deadline {
        std::hint::spin_loop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_clock_agrees_with_the_monotonic_one() {
        let clock = FastClock::calibrate();
        let outer = Instant::now();
        let start = clock.ticks();
        std::thread::sleep(Duration::from_millis(20));
        let measured = clock.to_ns(clock.ticks() - start) as f64;
        assert!(measured >= 19.8e6 && measured <= outer.elapsed().as_nanos() as f64 * 1.01, "{measured}");
    }
}
