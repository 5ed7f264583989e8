//! Profiles with lines and states, written down as what each thread did.

use crate::build::{MS, index, node, profile};
use pprof_profile::*;
use pprof_testkit::stored::{PathTime, Place, PlaceTime, Profile, Site, derive_times};

/// Each sample is a stack from its root, with `:line` after a frame, and its milliseconds. After ` | ` come
/// `lock CLASS`, `inside METHOD`, `throwing`, `io`, `sleep` or `cpu`. With `new CLASS` or `live CLASS`,
/// the number is of megabytes, in objects of 100 bytes. `[JIT_compiler]` is the JVM's own work.
pub fn story(mode: Mode, calls: &[(&str, u64)], samples: &[(&str, u64)]) -> Profile {
    let mut profile = profile(mode, calls, &[]);
    (profile.run.mine, profile.run.no_call_counts) = (vec!["app".into()], !mode.records_calls());
    let mut places = Interner::default();
    for &(sample, ms) in samples {
        let (stack, words) = sample.split_once(" | ").unwrap_or((sample, ""));
        let (mut path, mut place, mut last) = (Vec::new(), None, 0);
        for frame in stack.split_whitespace() {
            let (name, line) = frame.split_once(':').unwrap_or((frame, "0"));
            path.push(name);
            last = node(&mut profile, &path.join(" "));
            place = Some(places.intern(Place { parent: place, node: last, line: line.parse().unwrap() }));
        }
        let (state, ns) = (state(words), ms * MS);
        if state.allocated.is_some() {
            let (place, index) = (place.unwrap(), profile.states.len() as u32);
            let row = |ns| PlaceTime { place, state: index, ns, samples: ms, ..PlaceTime::default() };
            if words.contains("live ") {
                profile.place_live_bytes.get_or_insert_default().push(row(ns));
            } else {
                profile.place_bytes.get_or_insert_default().push(row(ns));
                profile.place_objects.get_or_insert_default().push(row(ns / 100));
            }
            profile.states.push(state);
            continue;
        }
        profile.paths.push(match state.waiting {
            Some(_) => PathTime { node: last, waiting_ns: ns, ..PathTime::default() },
            None => PathTime { node: last, running_ns: ns, samples: ms, ..PathTime::default() },
        });
        let (place, index) = (place.unwrap(), profile.states.len() as u32);
        profile.place_times.push(PlaceTime { place, state: index, ns, samples: ms, ..PlaceTime::default() });
        profile.states.push(state);
    }
    profile.places = places.into_values();
    for method in profile.methods.iter_mut().filter(|it| it.kind == Kind::Package && it.class.contains('_')) {
        (method.kind, method.class) = (Kind::Jvm, method.class.replace('_', " "));
    }
    derive_times(&mut profile);
    profile
}

fn state(words: &str) -> State {
    let (mut state, mut words) = (State::default(), words.split_whitespace());
    while let Some(word) = words.next() {
        match word {
            "lock" => (state.waiting, state.lock) = (Some(Wait::Lock), words.next().map(String::from)),
            "inside" => state.inside = words.next().map(String::from),
            "new" | "live" => state.allocated = words.next().map(String::from),
            "size" => state.size_class = words.next().map(|it| it.parse().unwrap()),
            "throwing" => state.throwing = true,
            "io" => state.waiting = Some(Wait::Native),
            "sleep" => state.waiting = Some(Wait::Sleep),
            "cpu" => state.waiting = Some(Wait::Cpu),
            _ => panic!("no state is called {word}"),
        }
    }
    state
}

pub fn add_site(profile: &mut Profile, method: &str, line: u32, kind: SiteKind, target: &str, count: u64) {
    let method = index(profile, method) as usize;
    profile.methods[method].sites.push(Site { line, kind, target: target.into(), count, file: None });
}
