//! The exact bytes of scopes and of `Pprof.bytes`, against the JVM's own count.

use crate::Programs;
use pprof_testkit::Jdk;

fn assert_exact(jdk: &'static Jdk, mode: &str, flags: &str) {
    let words = format!("{flags}-Xmx48m -Djdk.virtualThreadScheduler.parallelism=1 app.Allocating");
    let (profile, output) = Programs::plain(jdk).profile(&format!("{mode},scope=api"), &words);
    let lines: Vec<_> = output.stdout.lines().collect();
    let [truth, handed_over] = [0, 1].map(|it| lines[it].parse::<u64>().unwrap());
    assert_eq!(lines[2..], ["0", "1024 bytes were allocated, but expected at most 1000"], "{output}");
    let of = |name: &str| profile.scopes.iter().find(|it| it.name == name).unwrap().bytes.unwrap();
    let all = ["own", "inner", "pooled", "virtual", "open"].map(of);
    assert!(all.iter().chain([&handed_over]).all(|it| it.abs_diff(truth) < truth / 1000), "{all:?} {output}");
}

#[test]
fn a_scope_has_the_bytes_of_all_its_threads_and_no_others() {
    Jdk::all().iter().zip(["count", "sample", "exact", "graph", "time"].iter().cycle()).for_each(
        |(jdk, mode)| {
            assert_exact(jdk, mode, "");
        },
    );
}

#[test]
#[ignore = "slow"]
fn bytes_are_exact_under_each_collector() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    for flag in ["+UseParallelGC", "+UseG1GC", "+UseZGC", "+UseShenandoahGC", "-UseTLAB"] {
        assert_exact(jdk, "time", &format!("-XX:-UseSerialGC -XX:{flag} "));
    }
}
