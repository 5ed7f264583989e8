//! Servers of many shapes, which measure the CPU time of their own methods.

use crate::{Run, signals};
use pprof_testkit::Jdk;

/// Each method's share is within 3 points. `cpu_seconds` must give so many samples that chance makes half a point at most.
fn check(seed: u64, has_perf_events: bool, options: &str, cpu_seconds: u32) {
    let Some(library) = signals::library() else { return };
    let filter = format!("-agentpath:{library}=filter");
    let flags = if has_perf_events { &[][..] } else { &[filter.as_str()] };
    let run = Run::of(
        Jdk::usual(),
        flags,
        options,
        &["Generated", &seed.to_string(), &format!("{cpu_seconds}000")],
    );
    let methods = (0..8).map(|n| [run.under(&format!("app.Generated.m{n}")), run.printed(&format!("m{n}"))]);
    let times: Vec<_> = methods.collect();
    let [sampled, measured] = [0, 1].map(|side| times.iter().map(|pair| pair[side]).sum::<f64>());
    let errors: Vec<_> = times.iter().map(|pair| 100.0 * (pair[0] / sampled - pair[1] / measured)).collect();
    let whole = sampled / measured;
    println!(
        "seed {seed}, perf events {has_perf_events}: {errors:.1?} points off, {whole:.3} of the CPU time"
    );
    assert!(errors.iter().all(|error| error.abs() <= 3.0) && (0.93..1.07).contains(&whole), "{}", run.output);
}

#[test]
fn each_method_of_a_server_gets_its_share() {
    check(1, true, "interval=500us", 4);
    // Most threads of this one are too brief or too many for a perf event, and are sampled at the tick.
    check(3, true, "interval=500us", 16);
}

#[test]
fn each_method_of_a_server_gets_its_share_at_the_kernels_tick() {
    check(7, false, "interval=1ms", 10);
}

#[test]
#[ignore = "slow: twenty minutes of CPU time"]
fn each_method_of_many_servers_gets_its_share_at_the_default_interval() {
    for seed in 1..=20 {
        [true, false].into_iter().for_each(|has_perf_events| check(seed, has_perf_events, "", 30));
    }
}
