use crate::build::{MS, index, method, profile, seeded};
use pprof_profile::{Mode, Node};
use pprof_testkit::stored::{Edge, PathTime, Profile, derive_times};
use proptest::prelude::*;
use std::collections::BTreeMap;

/// The calls, the callee's milliseconds and the caller's.
fn edge(profile: &mut Profile, caller: &str, callee: &str) -> (Option<u64>, u64, u64) {
    let ends = (Some(index(profile, caller)), index(profile, callee));
    let edge = profile.edges.iter().find(|it| (it.caller, it.callee) == ends).unwrap();
    (edge.calls, edge.callee_ns / MS, edge.caller_ns / MS)
}

#[test]
fn recursion_counts_once() {
    let mut profile = profile(Mode::Time, &[], &[("A.a A.b A.a A.c", 5), ("A.a A.b", 2), ("A.a A.a", 1)]);
    assert_eq!(method(&mut profile, "A.a").total_ns, 8 * MS);
    assert_eq!(edge(&mut profile, "A.a", "A.b"), (None, 7, 2));
    assert_eq!(edge(&mut profile, "A.b", "A.a"), (None, 0, 5));
    assert_eq!(edge(&mut profile, "A.a", "A.c"), (None, 5, 5));
}

#[test]
fn a_callback_is_a_callee_of_the_probed_method_under_it() {
    let mut profile =
        profile(Mode::Graph, &[], &[("A.parse [xerces]", 6), ("A.parse [xerces] A.element", 3)]);
    assert_eq!(edge(&mut profile, "A.parse", "[xerces]"), (None, 9, 6));
    assert_eq!(edge(&mut profile, "A.parse", "A.element"), (None, 3, 3));
    assert_eq!(edge(&mut profile, "[xerces]", "A.element"), (None, 0, 3));
    let package = method(&mut profile, "[xerces]");
    assert_eq!((package.self_ns, package.total_ns), (6 * MS, 9 * MS));
}

#[test]
fn counted_edges_keep_their_calls_and_deriving_twice_changes_nothing() {
    let mut profile = profile(Mode::Graph, &[], &[("A.a A.b", 4)]);
    profile.edges = vec![Edge {
        caller: Some(0),
        callee: 1,
        calls: Some(7),
        callee_ns: 99,
        caller_ns: 99,
        least_calls: None,
    }];
    derive_times(&mut profile);
    assert_eq!(edge(&mut profile, "A.a", "A.b"), (Some(7), 4, 4));
    let once = profile.clone();
    derive_times(&mut profile);
    assert_eq!(profile, once);
}

#[test]
fn a_very_deep_tree_needs_no_deep_stack() {
    let mut profile = profile(Mode::Time, &[("A.a", 1), ("A.b", 1)], &[]);
    profile.nodes = (0..100_000u32).map(|it| Node { parent: it.checked_sub(1), method: it % 2 }).collect();
    profile.paths = vec![PathTime { node: 99_999, running_ns: 3, waiting_ns: 4, ..PathTime::default() }];
    derive_times(&mut profile);
    assert_eq!((profile.methods[0].total_ns, profile.methods[0].total_waiting_ns), (3, 4));
    assert_eq!((profile.methods[0].self_ns, profile.methods[1].self_ns), (0, 3));
}

const FRAMES: [&str; 5] = ["A.a", "A.b", "A.c", "[p]", "?U.u"];
const PROBED: usize = 3;

/// The model's rules, applied to one stack at a time: each edge's time as the callee and as the caller sees it.
fn edges_by_the_rules(stacks: &[(Vec<usize>, u64)]) -> BTreeMap<(Option<usize>, usize), [u64; 2]> {
    let mut edges: BTreeMap<_, [u64; 2]> = BTreeMap::new();
    for (stack, samples) in stacks {
        for method in (0..FRAMES.len()).filter(|it| stack.contains(it)) {
            let is_probed = |frame: &&usize| **frame < PROBED;
            let below = &stack[..stack.iter().position(|&it| it == method).unwrap()];
            let above = &stack[stack.iter().rposition(|&it| it == method).unwrap() + 1..];
            let (caller, callee) = if method < PROBED {
                (below.iter().rfind(is_probed), above.iter().find(is_probed).or(above.first()))
            } else {
                (below.last(), above.first())
            };
            edges.entry((caller.copied(), method)).or_default()[0] += samples * MS;
            if let Some(&callee) = callee {
                edges.entry((Some(method), callee)).or_default()[1] += samples * MS;
            }
        }
    }
    edges
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn edges_follow_the_rules_and_add_up(
        stacks in prop::collection::vec((prop::collection::vec(0..FRAMES.len(), 1..9), 1..50u64), 1..20)
    ) {
        let spell = |stack: &[usize]| stack.iter().map(|&it| FRAMES[it]).collect::<Vec<_>>().join(" ");
        let spelled: Vec<_> = stacks.iter().map(|(stack, samples)| (spell(stack), *samples)).collect();
        let spelled: Vec<_> = spelled.iter().map(|(stack, samples)| (stack.as_str(), *samples)).collect();
        let profile = profile(Mode::Time, &FRAMES.map(|it| (it, 0)), &spelled);

        let timed = profile.edges.iter().filter(|it| it.callee_ns + it.caller_ns > 0);
        let derived: BTreeMap<_, _> = timed
            .map(|it| ((it.caller.map(|it| it as usize), it.callee as usize), [it.callee_ns, it.caller_ns]))
            .collect();
        prop_assert_eq!(derived, edges_by_the_rules(&stacks));
        for (method, index) in profile.methods.iter().zip(0..) {
            let on_stack: u64 = stacks.iter().filter(|it| it.0.contains(&(index as usize))).map(|it| it.1).sum();
            let incoming: u64 = profile.edges.iter().filter(|it| it.callee == index).map(|it| it.callee_ns).sum();
            let outgoing: u64 = profile.edges.iter().filter(|it| it.caller == Some(index)).map(|it| it.caller_ns).sum();
            prop_assert_eq!([method.total_ns, incoming, method.self_ns + outgoing], [on_stack * MS; 3]);
            prop_assert_eq!(method.total_samples, on_stack);
        }
    }
}
