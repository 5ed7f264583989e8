//! A small server with lines, scopes and kinds of waiting: 1 s of running time, sampled each millisecond.
//! Its source is in `store/`.

use pprof_profile::*;
use pprof_testkit::stored::{
    self, Line, Loop, Method, PathTime, Place, PlaceTime, Profile, Scope, Site, Thread, derive_times,
};

const MS: u64 = 1_000_000;
const CART: Option<u32> = Some(0);
const RESERVE: Option<u32> = Some(1);

/// A class, a name by which the other tables know the method, and its calls.
const METHODS: [(&str, &str, u64); 10] = [
    ("store.Main", "main", 1),
    ("org.web.Server", "handle", 14),
    ("store.Cart$$SpringCGLIB$$0", "invoke", 10),
    ("store.Cart", "total", 10),
    ("store.Cart", "price", 510),
    ("store.Cart", "unused", 0),
    ("store.Stock", "reserve", 4),
    ("org.db.Driver", "query", 510),
    ("org.db.Driver", "nextByte", 50_000_000),
    ("org.dbcp.Pool", "borrow", 4),
];

/// A thread, a scope, a stack with its lines, milliseconds, and the wait; in order of time.
type Sample = (u32, Option<u32>, &'static str, u64, Option<Wait>);
const SAMPLES: [Sample; 9] = [
    (0, None, "main:3", 4, Some(Wait::Sleep)),
    (0, CART, "handle:1 invoke:0 total:7 price:13 query:5", 600, None),
    (0, CART, "handle:1 invoke:0 total:6", 100, None),
    (0, CART, "handle:1 invoke:0 total:7 price:13 query:5", 200, Some(Wait::Native)),
    (0, RESERVE, "handle:1 reserve:40 borrow:3", 900, Some(Wait::Lock)),
    (0, RESERVE, "handle:1 reserve:41", 50, None),
    (0, None, "handle:2", 50, None),
    (1, None, "borrow:9", 1900, Some(Wait::Park)),
    (2, None, "jit:0", 200, None),
];

fn index(name: &str) -> u32 {
    METHODS.iter().position(|it| it.1 == name).unwrap_or(METHODS.len()) as u32
}

pub fn profile(mode: Mode) -> Profile {
    let methods = METHODS.map(|(class, name, calls)| Method {
        class: class.into(),
        name: name.into(),
        descriptor: "()V".into(),
        kind: if mode.records_calls() { Kind::Probed } else { Kind::Unprobed },
        calls: if mode.records_calls() { calls } else { 0 },
        ..Method::default()
    });
    let jit = Method { class: "JIT compiler".into(), kind: Kind::Jvm, ..Method::default() };
    let run =
        Run { command: "store.Main".into(), mode, duration_ns: 2000 * MS, interval_ns: MS, ..Run::default() };
    let mut profile = Profile {
        methods: methods.into_iter().chain([jit]).collect(),
        threads: ["http", "pool", "C2"]
            .map(|name| Thread { name: name.into(), count: 1, calls: vec![] })
            .into(),
        jvms: [("store.Main", false), ("org.apache.maven.cli.MavenCli test", true)]
            .map(|(command, helper)| Jvm { command: command.into(), helper, ..Jvm::default() })
            .into(),
        ..stored::of_run(run)
    };
    profile.scopes = vec![
        Scope { statements: 510, ..scope("GET /cart", 10, &["invoke", "total", "price", "query"], &profile) },
        scope("POST /reserve", 4, &["reserve", "borrow"], &profile),
    ];
    let text = "select <b>a</b> from `</script>` where c < ?".into();
    let stacks = vec![pprof_profile::SqlStack { count: 40, frames: vec![0] }];
    profile.scopes[0].queries =
        vec![pprof_profile::Query { text, count: 40, ns: 8_000_000, stacks, ..Default::default() }];
    profile.sql_frames = vec![("store.Cart".into(), "price".into(), Some("Cart.java".into()), 21).into()];
    if mode.records_lines() {
        count_lines(&mut profile);
    }
    sample(&mut profile);
    profile
}

fn scope(name: &str, entries: u64, methods: &[&str], profile: &Profile) -> Scope {
    let calls = methods.iter().map(|name| (index(name), profile.methods[index(name) as usize].calls));
    Scope { name: name.into(), entries, calls: calls.filter(|it| it.1 > 0).collect(), ..Scope::default() }
}

fn count_lines(profile: &mut Profile) {
    let mut count = |name, bytecodes, lines: &[(u32, u64)], sites: &[(u32, SiteKind, &str, u64)]| {
        let method = &mut profile.methods[index(name) as usize];
        method.bytecodes = Some(bytecodes);
        method.counts_at_least = name == "reserve";
        method.lines =
            lines.iter().map(|&(line, count)| Line { line, count: Some(count), ..Line::default() }).collect();
        let sites = sites.iter().map(|&(line, kind, target, count)| Site {
            line,
            kind,
            target: target.into(),
            count,
            file: None,
        });
        method.sites = sites.collect();
    };
    let (builder, exception) = ("java.lang.StringBuilder", "java.lang.IllegalStateException");
    let sites = [
        (5, SiteKind::Call, "java.util.Currency.price()V", 10),
        (7, SiteKind::Call, "store.Cart.price()V", 510),
        (9, SiteKind::New, builder, 10),
    ];
    count("total", 6000, &[(5, 10), (6, 520), (7, 510), (9, 10)], &sites);
    count("price", 2000, &[(13, 510), (14, 7)], &[(14, SiteKind::Catch, exception, 7)]);
    count("unused", 0, &[(18, 0)], &[]);
    count(
        "reserve",
        40,
        &[(40, 4), (41, 3)],
        &[(41, SiteKind::New, builder, 3), (41, SiteKind::Catch, "java.io.IOException", 450)],
    );
    count("query", 900, &[(5, 510), (6, 7)], &[(6, SiteKind::Throw, exception, 7)]);
    profile.methods[index("total") as usize].loops = vec![Loop { line: 6, file: None, iterations: 510 }];
    profile.scopes[0].bytecodes = vec![(index("total"), 6000), (index("price"), 2000), (index("query"), 900)];
}

fn sample(profile: &mut Profile) {
    let (mut nodes, mut places, mut states) = (Interner::default(), Interner::default(), Interner::default());
    let mut tracks: Vec<Track> =
        profile.threads.iter().map(|it| Track { name: it.name.clone(), ..Track::default() }).collect();
    for (thread, scope, stack, samples, waiting) in SAMPLES {
        let top = stack.split(' ').fold(None, |below: Option<(u32, u32)>, frame| {
            let (name, line) = frame.split_once(':').unwrap();
            let node = nodes.intern(Node { parent: below.map(|it| it.0), method: index(name) });
            Some((
                node,
                places.intern(Place { parent: below.map(|it| it.1), node, line: line.parse().unwrap() }),
            ))
        });
        let ((node, place), ns, idle) = (top.unwrap(), samples * MS, waiting == Some(Wait::Park));
        let lock = (waiting == Some(Wait::Lock)).then(|| "store.Shelf".into());
        let state = states.intern(State { waiting, lock, idle, ..State::default() });
        profile.place_times.push(PlaceTime { thread, place, state, scope, ns, samples });
        let path = PathTime { thread, node, ..PathTime::default() };
        match waiting {
            None => profile.paths.push(PathTime { running_ns: ns, samples, ..path }),
            Some(_) if idle => continue,
            Some(_) => profile.paths.push(PathTime { waiting_ns: ns, ..path }),
        }
        let slices = &mut tracks[thread as usize].slices;
        let start_ns = slices.last().map_or(0, |it| it.start_ns + it.duration_ns);
        slices.push(Slice { start_ns, duration_ns: ns, node, waiting: waiting.is_some() });
        profile.run.samples += samples;
    }
    (profile.nodes, profile.places, profile.states) =
        (nodes.into_values(), places.into_values(), states.into_values());
    profile.timeline = Some(Timeline { interval_ns: MS, tracks, ..Timeline::default() });
    derive_times(profile);
}

/// The same server, which allocates 1 GB wherever it runs in a scope.
pub fn with_bytes() -> Profile {
    const MB: u64 = 1_000_000;
    let mut profile = profile(Mode::Lines);
    let [mut bytes, mut objects, mut live] = [vec![], vec![], vec![]];
    // The sample whose stack it has, a class, the JDK's method, and the megabytes that are allocated and that survive.
    for (sample, class, inside, all, kept) in [
        (1, "byte[]", Some("java.lang.StringBuilder.append"), 600, 0),
        (2, "store.<i>Item", None, 250, 50),
        (2, "byte[]", None, 145, 0),
        (5, "byte[]", None, 5, 0),
    ] {
        let (state, time) = (profile.states.len() as u32, profile.place_times[sample]);
        let row = |ns, samples| PlaceTime { state, ns, samples, ..time };
        profile.states.push(State {
            allocated: Some(class.into()),
            inside: inside.map(Into::into),
            ..State::default()
        });
        bytes.push(row(all * MB, all));
        objects.push(row(all * 1000, all));
        live.extend((kept > 0).then(|| row(kept * MB, kept)));
    }
    (profile.place_bytes, profile.place_objects, profile.place_live_bytes) =
        (Some(bytes), Some(objects), Some(live));
    profile
}

/// The same server with twice the queries, which take twice the time, and with a shorter loop.
pub fn changed() -> Profile {
    let mut profile = profile(Mode::Lines);
    let query = index("query");
    profile.methods[query as usize].calls *= 2;
    profile.scopes[0].statements *= 2;
    profile.methods[index("total") as usize].lines[1].count = Some(260);
    for time in &mut profile.place_times {
        let is_running = profile.states[time.state as usize].waiting.is_none();
        if is_running && profile.nodes[profile.places[time.place as usize].node as usize].method == query {
            (time.ns, time.samples) = (time.ns * 2, time.samples * 2);
        }
    }
    for path in profile.paths.iter_mut().filter(|it| profile.nodes[it.node as usize].method == query) {
        (path.running_ns, path.samples) = (path.running_ns * 2, path.samples * 2);
    }
    derive_times(&mut profile);
    profile
}
