//! Small profiles, written down as call counts and stacks.

use pprof_profile::{Analysis, Diff, Format, Kind, Mode, Node, Run, View, write};
use pprof_testkit::stored::{Method, PathTime, Profile, Thread, derive_times, of_run, tables};
use proptest::test_runner::{Config, RngSeed};

pub const MS: u64 = 1_000_000;

/// `calls` names methods as `a.B.c`, perhaps with a descriptor. Each stack lists its frames from the root,
/// with its running samples of a millisecond; `[a.b]` is an excluded package, and `?a.B.c` has no probes.
pub fn profile(mode: Mode, calls: &[(&str, u64)], stacks: &[(&str, u64)]) -> Profile {
    let run = Run { mode, interval_ns: MS, samples: stacks.iter().map(|it| it.1).sum(), ..Run::default() };
    let mut profile = of_run(run);
    let mut thread = Thread { name: "main".into(), count: 1, calls: Vec::new() };
    for &(name, calls) in calls {
        let method = index(&mut profile, name);
        profile.methods[method as usize].calls = calls;
        thread.calls.push((method, calls));
    }
    profile.threads.push(thread);
    for &(stack, samples) in stacks {
        let node = node(&mut profile, stack);
        profile.paths.push(PathTime { node, running_ns: samples * MS, samples, ..PathTime::default() });
    }
    derive_times(&mut profile);
    profile
}

pub fn counts(calls: &[(&str, u64)]) -> Profile {
    profile(Mode::Count, calls, &[])
}

pub fn node(profile: &mut Profile, stack: &str) -> u32 {
    let mut parent = None;
    for frame in stack.split(' ') {
        let node = Node { parent, method: index(profile, frame) };
        parent = Some(place(&mut profile.nodes, node, PartialEq::eq));
    }
    parent.unwrap()
}

pub fn index(profile: &mut Profile, name: &str) -> u32 {
    let method = if let Some(package) = name.strip_prefix('[') {
        Method { class: package.trim_end_matches(']').into(), kind: Kind::Package, ..Method::default() }
    } else {
        let kind = if name.starts_with('?') { Kind::Unprobed } else { Kind::Probed };
        let (name, descriptor) = name.find('(').map_or((name, "()V"), |at| name.split_at(at));
        let (class, name) = name.trim_start_matches('?').rsplit_once('.').unwrap();
        Method {
            class: class.into(),
            name: name.into(),
            descriptor: descriptor.into(),
            kind,
            ..Method::default()
        }
    };
    place(&mut profile.methods, method, |a, b| {
        (&a.class, &a.name, &a.descriptor) == (&b.class, &b.name, &b.descriptor)
    })
}

pub fn method<'a>(profile: &'a mut Profile, name: &str) -> &'a mut Method {
    let known = profile.methods.len();
    let index = index(profile, name) as usize;
    assert!(index < known, "there is no {name}");
    &mut profile.methods[index]
}

fn place<T>(list: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> u32 {
    list.iter().position(|it| is_same(it, &item)).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}

pub fn bytes(profile: &Profile, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&tables(profile), format, &mut bytes).unwrap();
    bytes
}

pub fn written(profile: &Profile, format: Format) -> String {
    String::from_utf8(bytes(profile, format)).unwrap()
}

pub fn parsed(bytes: &[u8]) -> Result<Profile, String> {
    pprof_profile::parse(bytes).map(|it| Profile::from(&it))
}

/// As its own JSON reads: in order, and with all that follows from the rest.
pub fn normal(profile: &Profile) -> Profile {
    Profile::from(&tables(profile))
}

pub fn analysed<T>(profile: &Profile, read: impl FnOnce(&Analysis) -> T) -> T {
    read(&Analysis::shown(tables(profile), &View::default()))
}

pub fn compared(before: (&str, &Profile), after: (&str, &Profile)) -> Diff {
    Diff::new((before.0, &tables(before.1)), (after.0, &tables(after.1))).unwrap()
}

pub fn summary(profile: &Profile, rows: usize) -> String {
    pprof_profile::summary(&tables(profile), rows)
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
