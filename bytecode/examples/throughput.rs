//! Measures how fast one core reads and probes the classes of the jars named on the command line.

#[path = "../tests/rewriter/jar.rs"]
mod jar;
#[path = "../tests/rewriter/tables.rs"]
mod tables;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use pprof_bytecode::{Class, Error, FrameHooks, Plan, Probes};
use tables::Tables;

const ROUNDS: usize = 15;

fn main() -> ExitCode {
    let jars = std::env::args_os().skip(1);
    let classes: Vec<_> = jars.flat_map(|path| jar::classes(path.as_ref())).collect();
    if classes.is_empty() {
        eprintln!("usage: throughput JAR...");
        return ExitCode::FAILURE;
    }
    let megabytes = classes.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() as f64 / 1e6;
    println!("{} classes, {megabytes:.1} MB, best of {ROUNDS} rounds", classes.len());
    let probes = |frame| Plan::Probe(Probes { id: 1000, enter: "enter", frame, fallback: Some("count") });
    for (label, plan) in [
        ("counting", probes(None)),
        ("timing", probes(Some(FrameHooks { exit: "exit", caught: "caught", calling: Some("calling") }))),
        ("line", Plan::Lines { hook: "count", id: 1000, may_grow_huge: false }),
    ] {
        // Each class keeps its own best time, which other work on the machine disturbs least.
        let mut best = vec![Duration::MAX; classes.len()];
        for _ in 0..ROUNDS {
            let mut tables = Tables::default();
            for ((name, bytes), best) in classes.iter().zip(&mut best) {
                let start = Instant::now();
                if let Err(error) = probe(bytes, &plan, &mut tables) {
                    eprintln!("{name}: {error}");
                    return ExitCode::FAILURE;
                }
                *best = start.elapsed().min(*best);
            }
        }
        println!("{label} probes: {:.0} MB/s", megabytes / best.iter().sum::<Duration>().as_secs_f64());
    }
    ExitCode::SUCCESS
}

fn probe(bytes: &[u8], plan: &Plan<'_>, tables: &mut Tables) -> Result<(), Error> {
    black_box(Class::parse(bytes)?.rewrite_with_counters("java/lang/Probe", tables, |_| plan.clone())?);
    Ok(())
}
