//! `.pftrace` files, as Perfetto's trace processor reads them.

mod trace_processor;

use pprof_profile::{Format, Node, ScopeSlice, Slice, Track, readable_names, write};
use pprof_testkit::stored;
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{PathTime, Profile};
use pprof_testkit::{Jdk, agent_flag, load_profile, repository, run};
use std::collections::HashMap;
use trace_processor::query;

/// Each slice as `track|depth|start|duration|name`, in milliseconds.
const SLICES: &str = "
    select printf('%s|%d|%d|%d|%s', coalesce(thread.name, track.name), depth, ts / 1000000, dur / 1000000, slice.name)
    from slice join track on track.id = track_id
    left join thread_track on thread_track.id = track_id left join thread using (utid)
    order by tid, ts, depth";

/// Each name with the time of its slices that no slice above them covers.
const SELF_TIMES: &str = "
    select sum(dur - coalesce(covered, 0)) || ' ' || name
    from slice left join (select parent_id as id, sum(dur) as covered from slice group by 1) using (id)
    where track_id in (select id from thread_track) group by name";

const MS: u64 = 1_000_000;

fn stored() -> Profile {
    pprof_testkit::load_profile(repository("profile/tests/profiles/version-1.json"))
}

fn trace(profile: &Profile) -> Vec<u8> {
    let mut trace = Vec::new();
    write(&tables(profile), Format::Perfetto, &mut trace).unwrap();
    trace
}

fn slice(start_ms: u64, duration_ms: u64, node: u32) -> Slice {
    Slice { start_ns: start_ms * MS, duration_ns: duration_ms * MS, node, waiting: false }
}

fn self_times(trace: &[u8]) -> Option<HashMap<String, u64>> {
    let rows = query(trace, SELF_TIMES)?;
    let pairs = rows.iter().map(|row| row.split_once(' ').unwrap());
    Some(pairs.map(|(ns, name)| (name.into(), ns.parse().unwrap())).collect())
}

#[test]
fn neighbours_join_and_gaps_do_not() {
    let mut profile = stored();
    let slices = vec![slice(0, 2, 0), slice(5, 2, 0), slice(6, 3, 1), slice(9, 0, 2)];
    // A second thread of the same name is a track of its own.
    profile.timeline.as_mut().unwrap().tracks.push(Track { name: "main".into(), slices, ..Track::default() });
    let Some(rows) = query(&trace(&profile), SLICES) else { return };
    assert_eq!(
        rows,
        [
            "GC pauses|0|57|2|[GC pause]",
            "main|0|1|55|shop.Main.main(String[])",
            "main|1|1|55|shop.Cart.load(File, int)",
            "main|2|31|5|[waiting]",
            "main|2|36|20|[org.apache.xerces]",
            "main|0|0|2|shop.Main.main(String[])",
            "main|0|5|4|shop.Main.main(String[])",
            "main|1|7|2|shop.Cart.load(File, int)",
        ]
    );
}

#[test]
fn a_scope_is_a_slice_below_its_frames() {
    let mut profile = stored();
    profile.scopes.push(stored::Scope { name: "GET /cart".into(), ..Default::default() });
    let track = &mut profile.timeline.as_mut().unwrap().tracks[0];
    track.slices = vec![slice(0, 2, 0), slice(2, 3, 0), slice(5, 1, 1), slice(6, 1, 0)];
    track.scopes = vec![ScopeSlice { start_ns: 2 * MS, duration_ns: 4 * MS, scope: 0 }];
    let Some(rows) = query(&trace(&profile), SLICES) else { return };
    assert_eq!(
        rows[1..],
        [
            "main|0|0|2|shop.Main.main(String[])",
            "main|0|2|4|GET /cart",
            "main|1|2|4|shop.Main.main(String[])",
            "main|2|5|1|shop.Cart.load(File, int)",
            "main|0|6|1|shop.Main.main(String[])",
        ]
    );
}

#[test]
fn a_deep_stack_keeps_its_top() {
    let mut profile = stored();
    profile.nodes = (0..5000u32).map(|it| Node { parent: it.checked_sub(1), method: it / 4999 }).collect();
    profile.timeline.as_mut().unwrap().tracks[0].slices = vec![slice(0, 7, 4999), slice(7, 2, 3000)];
    let Some(times) = self_times(&trace(&profile)) else { return };
    assert_eq!((times["shop.Cart.load(File, int)"], times["shop.Main.main(String[])"]), (7 * MS, 2 * MS));
}

#[test]
fn a_profile_without_a_timeline_says_so() {
    let error = write(&tables(&Profile { timeline: None, ..stored() }), Format::Perfetto, &mut Vec::new())
        .unwrap_err();
    assert!(error.to_string().contains("no timeline"));
}

const BUSY: &str = r#"
public class Busy {
    static volatile long sink;

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> { for (int i = 0; i < 10; i++) { spin(); nap(); } }, "worker");
        worker.start();
        for (int i = 0; i < 10; i++) recurse(i);
        System.gc();
        worker.join();
    }

    static void recurse(int depth) { if (depth > 0) recurse(depth - 1); else spin(); }
    static void spin() { for (int i = 0; i < 3_000_000; i++) sink += i; }
    static void nap() { try { Thread.sleep(10); } catch (InterruptedException e) {} }
}
"#;

#[test]
fn a_real_trace_agrees_with_the_flat_profile() {
    let directory = tempfile::tempdir().unwrap();
    let classes = Jdk::usual().compile_text("Busy", BUSY);
    let mut java = Jdk::usual().java();
    java.current_dir(&directory).arg(agent_flag("file=p.json,file=p.pftrace")).arg("-cp").arg(classes);
    run(java.arg("Busy")).assert_success();
    let profile = load_profile(directory.path().join("p.json"));
    let Some(times) = self_times(&std::fs::read(directory.path().join("p.pftrace")).unwrap()) else { return };

    assert!(times["Busy.spin()"] > 0 && !profile.gc_pauses.is_empty());
    let tracks = &profile.timeline.as_ref().unwrap().tracks;
    let waits = tracks.iter().flat_map(|track| &track.slices).filter(|slice| slice.waiting);
    assert_eq!(times["[waiting]"], waits.map(|slice| slice.duration_ns).sum::<u64>());
    // A track also waits in a pause in which no sample found its thread.
    let paused_ns = profile.gc_pauses.iter().map(|it| it.duration_ns).sum::<u64>() * tracks.len() as u64;
    let sampled_ns = stored::waiting_ns(&profile);
    assert!((sampled_ns..=sampled_ns + paused_ns).contains(&times["[waiting]"]), "{times:?} {sampled_ns}");
    // The JVM's own threads are read from their clocks. They have no samples, and so no track.
    let clocked_ns = |method: u32| {
        let is_its =
            |path: &&PathTime| path.samples == 0 && profile.nodes[path.node as usize].method == method;
        profile.paths.iter().filter(is_its).map(|path| path.running_ns).sum::<u64>()
    };
    for ((method, name), index) in
        profile.methods.iter().zip(readable_names(&tables(&profile).methods)).zip(0..)
    {
        let traced_ns = times.get(&name).copied().unwrap_or(0);
        assert_eq!(traced_ns + clocked_ns(index), method.self_ns, "{name}");
    }
}
