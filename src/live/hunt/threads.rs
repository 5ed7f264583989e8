//! Step 1: which threads use the CPU?

use crate::live::hotspot::{Jvm, JvmThread, Role};
use crate::live::terminal::{Interrupt, percent, text};
use anstream::println;
use anyhow::Result;
use pprof_frameworks::generated::without_numbers;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

const SHOWN: usize = 6;
/// Less than this share of one CPU is not a load.
pub(super) const IDLE: f64 = 0.01;
/// Threads that mostly queue for a CPU are watched until one has had this much of it, or for this many windows.
const TELLING_CPU: Duration = Duration::from_millis(150);
const MOST_WINDOWS: u32 = 5;

/// A thread's use of the CPU over a window, in shares of one CPU.
#[derive(Clone, Debug)]
pub(super) struct ThreadCpu {
    pub tid: u32,
    pub thread: JvmThread,
    pub cpu: f64,
    /// Running or ready to run: what it would use of an idle machine, at most.
    pub runnable: f64,
}

/// The threads that lived to the end of the window, busiest first.
pub(super) fn rank(jvm: &Jvm, window: Duration, interrupt: &Interrupt) -> Result<Vec<ThreadCpu>> {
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
        Some(ThreadCpu { tid, thread, cpu, runnable: (cpu + queued).min(1.0) })
    };
    let mut consumers: Vec<_> = jvm.threads()?.into_iter().filter_map(measure).collect();
    consumers.sort_by(|a, b| b.cpu.total_cmp(&a.cpu).then(a.tid.cmp(&b.tid)));
    Ok(consumers)
}

/// A glob of names that differ only in their numbers. It keeps the numbers that they share.
pub(super) fn pool_name(names: BTreeSet<&str>) -> String {
    let parts = |name: &str| -> Vec<String> {
        let letters: Vec<char> = name.chars().collect();
        letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter).collect()
    };
    let common = |glob: Vec<String>, name: Vec<String>| {
        glob.into_iter()
            .zip(name)
            .map(|(ours, theirs)| if ours == theirs { ours } else { "*".into() })
            .collect()
    };
    names.into_iter().map(parts).reduce(common).unwrap_or_default().concat()
}

fn cpu(threads: &[&ThreadCpu]) -> f64 {
    threads.iter().map(|it| it.cpu).sum()
}

/// Threads of one role whose names differ only in their numbers, the busiest pool first.
fn pools(consumers: &[ThreadCpu]) -> Vec<Vec<&ThreadCpu>> {
    let mut pools: BTreeMap<_, Vec<&ThreadCpu>> = BTreeMap::new();
    for consumer in consumers {
        pools.entry((without_numbers(&consumer.thread.name), remark(consumer))).or_default().push(consumer);
    }
    let mut pools: Vec<_> = pools.into_values().collect();
    pools.sort_by(|a, b| cpu(b).total_cmp(&cpu(a)));
    pools
}

fn remark(consumer: &ThreadCpu) -> &'static str {
    match consumer.thread.role {
        Role::Java(_) => "",
        Role::Collector => "  (garbage collector)",
        Role::Compiler => "  (JIT compiler)",
        Role::Other => "  (not a Java thread)",
    }
}

pub(super) fn show(consumers: &[ThreadCpu]) {
    println!("  {:>5} {:>9} {:>11}  thread", "CPU", "runnable", "tid");
    let pools = pools(consumers);
    let busy = pools.iter().filter(|pool| cpu(pool) >= IDLE / 2.0).count();
    let (shown, rest) = pools.split_at(busy.clamp(1, SHOWN).min(pools.len()));
    for pool in shown {
        let tid = if pool.len() == 1 { pool[0].tid.to_string() } else { format!("{} threads", pool.len()) };
        let name = text(&pool_name(pool.iter().map(|it| &*it.thread.name).collect()));
        let runnable = percent(pool.iter().map(|it| it.runnable).sum());
        println!("  {:>5} {runnable:>9} {tid:>11}  {name}{}", percent(cpu(pool)), remark(pool[0]));
    }
    let rest = rest.concat();
    println!("  {:>5} {:>21}  {} other threads", percent(cpu(&rest).abs()), "", rest.len());
}

/// A sentence on the part of the JVM that uses more CPU than any pool of Java threads, if one does.
pub(super) fn jvm_as_consumer(consumers: &[ThreadCpu]) -> Option<String> {
    let total = |role| consumers.iter().filter(|c| c.thread.role == role).map(|c| c.cpu).sum::<f64>();
    let java = pools(consumers).iter().find(|pool| remark(pool[0]).is_empty()).map_or(0.0, |pool| cpu(pool));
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
    fn a_pools_name_keeps_the_numbers_that_its_threads_share() {
        assert_eq!(pool_name(["http-8080-exec-1", "http-8080-exec-12"].into()), "http-8080-exec-*");
        assert_eq!(pool_name(["worker-7"].into()), "worker-7");
    }

    #[test]
    fn the_threads_of_a_part_of_the_jvm_count_together() {
        let blame = |threads: &[(Role, f64)]| {
            let consumer = |&(role, cpu)| ThreadCpu {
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
        assert_eq!(blame(&[(Role::Compiler, 0.5), (Role::Java(1), 0.3), (Role::Java(2), 0.3)]), None);
    }
}
