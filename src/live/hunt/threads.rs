//! Step 1: which thread uses the CPU?

use crate::live::hotspot::{Jvm, JvmThread, Role};
use crate::live::terminal::{Interrupt, percent, text};
use anstream::println;
use anyhow::Result;
use std::time::{Duration, Instant};

const SHOWN: usize = 6;
/// Less than this share of one CPU is not a load.
const IDLE: f64 = 0.01;
/// Threads that mostly queue for a CPU are watched until one has had this much of it, or for this many windows.
const TELLING_CPU: Duration = Duration::from_millis(150);
const MOST_WINDOWS: u32 = 5;

/// A thread's use of the CPU over a window, in shares of one CPU.
#[derive(Clone, Debug)]
pub(super) struct Consumer {
    pub tid: u32,
    pub thread: JvmThread,
    pub cpu: f64,
    /// Running or ready to run: what it would use of an idle machine, at most.
    pub runnable: f64,
}

impl Consumer {
    pub fn is_idle(&self) -> bool {
        self.cpu < IDLE && self.runnable < 0.5
    }
}

/// The threads that lived to the end of the window, busiest first.
pub(super) fn rank(jvm: &Jvm, window: Duration, interrupt: &Interrupt) -> Result<Vec<Consumer>> {
    let (before, start) = (jvm.process.threads_usage(), Instant::now());
    let (after, elapsed) = loop {
        interrupt.sleep(window)?;
        let (after, elapsed) = (jvm.process.threads_usage(), start.elapsed());
        let used = || after.iter().map(|(tid, usage)| usage.since(before.get(tid)));
        let is_starved =
            used().all(|used| used.cpu < TELLING_CPU) && used().any(|used| used.queued > elapsed / 2);
        if !is_starved || elapsed >= window * MOST_WINDOWS {
            break (after, elapsed);
        }
    };
    let measure = |(tid, thread)| {
        let used = after.get(&tid)?.since(before.get(&tid));
        let cpu = used.cpu.div_duration_f64(elapsed).min(1.0);
        let queued = used.queued.div_duration_f64(elapsed);
        Some(Consumer { tid, thread, cpu, runnable: (cpu + queued).min(1.0) })
    };
    let mut consumers: Vec<_> = jvm.threads()?.into_iter().filter_map(measure).collect();
    consumers.sort_by(|a, b| b.cpu.total_cmp(&a.cpu).then(a.tid.cmp(&b.tid)));
    Ok(consumers)
}

pub(super) fn show(consumers: &[Consumer]) {
    println!("  {:>5} {:>9} {:>8}  thread", "CPU", "runnable", "tid");
    let busy = consumers.iter().filter(|consumer| consumer.cpu >= IDLE / 2.0).count();
    let (shown, rest) = consumers.split_at(busy.clamp(1, SHOWN).min(consumers.len()));
    for Consumer { tid, thread, cpu, runnable } in shown {
        let role = match thread.role {
            Role::Java(_) => "",
            Role::Collector => "  (garbage collector)",
            Role::Compiler => "  (JIT compiler)",
            Role::Other => "  (not a Java thread)",
        };
        println!("  {:>5} {:>9} {tid:>8}  {}{role}", percent(*cpu), percent(*runnable), text(&thread.name));
    }
    let others: f64 = rest.iter().map(|consumer| consumer.cpu).sum();
    println!("  {:>5} {:>18}  {} other threads", percent(others), "", rest.len());
}

/// A sentence on the part of the JVM that uses more CPU than any Java thread, if one does.
pub(super) fn jvm_as_consumer(consumers: &[Consumer]) -> Option<String> {
    let total = |role| consumers.iter().filter(|c| c.thread.role == role).map(|c| c.cpu).sum::<f64>();
    let java = consumers.iter().find(|c| matches!(c.thread.role, Role::Java(_))).map_or(0.0, |c| c.cpu);
    let other = consumers.iter().find(|c| c.thread.role == Role::Other).map_or(0.0, |c| c.cpu);
    let parts = [
        (
            total(Role::Collector),
            "The garbage collector",
            "Look at the heap's size (-Xmx), and at what fills it.",
        ),
        (total(Role::Compiler), "The JIT compiler", "That passes once the program has warmed up."),
        (other, "A thread that runs no Java code", "A native profiler, such as perf, can see into it."),
    ];
    let (cpu, part, advice) = parts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    (cpu > java.max(IDLE))
        .then(|| format!("{part} is the main consumer, with {} of a CPU. {advice}", percent(cpu)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_starved_thread_is_not_idle() {
        let thread = JvmThread { name: String::new(), role: Role::Java(1), inner_tid: 1 };
        let starved = Consumer { tid: 1, thread, cpu: 0.008, runnable: 0.8 };
        assert!(!starved.is_idle() && Consumer { runnable: 0.02, ..starved }.is_idle());
    }

    #[test]
    fn the_threads_of_a_part_of_the_jvm_count_together() {
        let blame = |threads: &[(Role, f64)]| {
            let consumer = |&(role, cpu)| Consumer {
                tid: 1,
                thread: JvmThread { name: String::new(), role, inner_tid: 1 },
                cpu,
                runnable: cpu,
            };
            jvm_as_consumer(&threads.iter().map(consumer).collect::<Vec<_>>())
        };
        let found = blame(&[(Role::Java(1), 0.4), (Role::Compiler, 0.3), (Role::Compiler, 0.2)]).unwrap();
        assert!(found.starts_with("The JIT compiler is the main consumer, with 50%"), "{found}");
        assert_eq!(blame(&[(Role::Java(1), 0.4), (Role::Compiler, 0.3), (Role::Collector, 0.2)]), None);
    }
}
