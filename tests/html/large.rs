//! 50,000 methods with long names, 200,000 call paths and 400,000 slices.

use pprof_profile::*;
use pprof_testkit::stored::{self, Method, PathTime, Profile, Thread, derive_times, tables};

const METHODS: u64 = 50_000;
const NODES: u32 = 200_000;
const THREADS: u32 = 8;
const SLICES_A_THREAD: u64 = 50_000;
const INTERVAL_NS: u64 = 1_000_000;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % limit
    }
}

pub fn profile() -> pprof_profile::Profile {
    let random = &mut Random(1);
    let run =
        Run { command: "large.Main".into(), mode: Mode::Graph, interval_ns: INTERVAL_NS, ..Run::default() };
    let mut profile = Profile { methods: (0..METHODS).map(method).collect(), ..stored::of_run(run) };
    let mut stack = Vec::new();
    for node in 0..NODES {
        if stack.len() > 60 || random.below(2) == 0 {
            stack.truncate(stack.len().saturating_sub(1 + random.below(3) as usize).max(1));
        }
        profile.nodes.push(Node { parent: stack.last().copied(), method: random.below(METHODS) as u32 });
        stack.push(node);
    }
    let tracks = (0..THREADS).map(|thread| track(&mut profile, thread, random)).collect();
    profile.timeline = Some(Timeline { interval_ns: INTERVAL_NS, tracks, ..Timeline::default() });
    derive_times(&mut profile);
    for edge in &mut profile.edges {
        profile.methods[edge.callee as usize].calls += *edge.calls.insert(1 + random.below(100_000));
    }
    tables(&profile)
}

fn method(index: u64) -> Method {
    let (package, class) = (index % 250, index % 5000);
    Method {
        class: format!("org.example.framework.beans.module{package}.AbstractAutowireCapableFactory{class}"),
        name: format!("resolveBeforeInstantiation{index}"),
        descriptor: "(Ljava/lang/String;Lorg/example/RootBeanDefinition;[Ljava/lang/Object;)V".into(),
        calls: 1,
        ..Method::default()
    }
}

fn track(profile: &mut Profile, thread: u32, random: &mut Random) -> Track {
    let name = format!("worker-{thread}");
    profile.threads.push(Thread { name: name.clone(), count: 1, calls: vec![] });
    let slices = (0..SLICES_A_THREAD).map(|index| {
        let node = (index * 4 + random.below(4)) as u32;
        let waiting = (index / 500 + u64::from(thread)).is_multiple_of(5);
        let (samples, waiting_ns) = if waiting { (0, INTERVAL_NS) } else { (1, 0) };
        profile.paths.push(PathTime { thread, node, running_ns: samples * INTERVAL_NS, waiting_ns, samples });
        Slice { start_ns: index * INTERVAL_NS, duration_ns: INTERVAL_NS, node, waiting }
    });
    Track { name, slices: slices.collect(), ..Track::default() }
}
