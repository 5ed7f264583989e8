//! A small profile whose figures can be worked out by hand: 2 s of running time, sampled each millisecond.

use pprof_profile::*;
use pprof_testkit::stored::{self, Method, PathTime, Profile, Thread, derive_times};

const MS: u64 = 1_000_000;

/// A class, a name by which the other tables know the method, and a kind.
const METHODS: [(&str, &str, Kind); 12] = [
    ("shop.Main", "main", Kind::Probed),
    ("shop.Shop", "checkout", Kind::Probed),
    ("shop.Shop", "browse", Kind::Probed),
    ("shop.data.Prices", "lookup", Kind::Probed),
    ("shop.data.Tree", "walk", Kind::Probed),
    ("shop.data.Item", "price", Kind::Counted),
    ("org.xml", "xml", Kind::Package),
    ("shop.Handler", "element", Kind::Probed),
    ("", "gc", Kind::Gc),
    ("shop.jobs.Pool", "work", Kind::Probed),
    ("shop.jobs.Jobs", "run", Kind::Probed),
    ("java.util.zip.CRC32", "update", Kind::Native),
];

/// A thread, a stack, milliseconds, and whether it waits; in order of time.
const SLICES: [(u32, &str, u64, bool); 15] = [
    (0, "main", 50, false),
    (0, "main checkout", 100, false),
    (0, "main checkout lookup", 400, false),
    (0, "main checkout xml", 200, false),
    (0, "main checkout xml element", 80, false),
    (0, "main browse", 45, false),
    (0, "main browse lookup", 5, false),
    (0, "main browse gc", 20, false),
    (0, "main walk", 20, false),
    (0, "main walk walk", 30, false),
    (0, "main walk walk lookup", 150, false),
    (1, "work", 1000, true),
    (1, "work run", 800, false),
    (1, "work run update", 100, false),
    (1, "work", 100, true),
];

/// A thread, a caller, a callee and the calls.
const CALLS: [(usize, &str, &str, u64); 12] = [
    (0, "", "main", 1),
    (0, "main", "checkout", 2),
    (0, "main", "browse", 500),
    (0, "main", "walk", 1),
    (0, "checkout", "lookup", 10),
    (0, "browse", "lookup", 1000),
    (0, "walk", "lookup", 90),
    (0, "walk", "walk", 99),
    (0, "lookup", "price", 5000),
    (0, "checkout", "element", 40),
    (1, "", "work", 1),
    (1, "work", "run", 3),
];

fn index(name: &str) -> Option<u32> {
    METHODS.iter().position(|it| it.1 == name).map(|index| index as u32)
}

pub fn profile(mode: Mode) -> Profile {
    let methods = METHODS.map(|(class, name, kind)| Method {
        class: class.into(),
        name: name.into(),
        descriptor: "(I)V".into(),
        kind,
        calls_at_least: name == "element",
        ..Method::default()
    });
    let mut profile = Profile {
        methods: methods.into(),
        threads: ["main", "worker"].map(|name| Thread { name: name.into(), count: 1, calls: vec![] }).into(),
        skipped: vec![Skipped {
            class: "shop.Huge".into(),
            reason: "its constant pool is full".into(),
            ..Skipped::default()
        }],
        notes: vec!["exclude=no.such matched nothing.".into()],
        ..stored::of_run(Run {
            command: "shop.Main --sale".into(),
            mode,
            duration_ns: 2000 * MS,
            ..Run::default()
        })
    };
    for (thread, caller, callee, calls) in CALLS {
        let callee = index(callee).unwrap();
        profile.methods[callee as usize].calls += calls;
        profile.threads[thread].calls.push((callee, calls));
        if mode.records_edges() {
            profile.edges.push(Edge { caller: index(caller), callee, calls: Some(calls), ..Edge::default() });
        }
    }
    if mode != Mode::Count {
        sample(&mut profile);
    }
    if mode == Mode::Exact {
        measure(&mut profile);
    }
    profile
}

fn sample(profile: &mut Profile) {
    let mut tracks = ["main", "worker"].map(|name| Track { name: name.into(), ..Track::default() });
    for (thread, stack, ms, waiting) in SLICES {
        let node = stack.split(' ').fold(None, |parent, name| {
            let node = Node { parent, method: index(name).unwrap() };
            if !profile.nodes.contains(&node) {
                profile.nodes.push(node);
            }
            profile.nodes.iter().position(|it| *it == node).map(|index| index as u32)
        });
        let node = node.unwrap();
        let (samples, waiting_ns) = if waiting { (0, ms * MS) } else { (ms, 0) };
        profile.paths.push(PathTime { thread, node, running_ns: samples * MS, waiting_ns, samples });
        let slices = &mut tracks[thread as usize].slices;
        let start_ns = slices.last().map_or(0, |it| it.start_ns + it.duration_ns);
        slices.push(Slice { start_ns, duration_ns: ms * MS, node, waiting });
        profile.run.samples += ms;
    }
    profile.run.interval_ns = MS;
    profile.timeline = Some(Timeline { interval_ns: MS, tracks: tracks.into(), ..Timeline::default() });
    profile.gc_pauses.push(Span { start_ns: 880 * MS, duration_ns: 20 * MS });
    derive_times(profile);
}

/// The clock finds that `run` took twice what the samples say.
fn measure(profile: &mut Profile) {
    profile.run.probe_cost_ns = Some(17.5);
    let run = &mut profile.methods[index("run").unwrap() as usize];
    run.self_ns += 900 * MS;
    run.total_ns += 900 * MS;
    let durations = run.durations.insert(Histogram::default());
    [200, 600, 1000].into_iter().for_each(|ms| durations.record(ms * MS));
}

pub fn with_hostile_names() -> Profile {
    let markup = "</script><!--<script><img src=x onerror=window.hacked=1>\"'&amp;\u{202e}";
    let mut profile = profile(Mode::Graph);
    profile.run.command = markup.into();
    profile.notes = vec![markup.into()];
    profile.skipped[0] = Skipped { class: markup.into(), reason: markup.into(), ..Skipped::default() };
    profile.threads[0].name = markup.into();
    profile.timeline.as_mut().unwrap().tracks[0].name = markup.into();
    profile.run.exclude = vec![markup.into()];
    profile.methods[index("lookup").unwrap() as usize].class = format!("{markup}#?%.shop.data.Prices");
    profile.methods[index("run").unwrap() as usize].class = "=1+1".into();
    profile
}
