use crate::build::parsed;
use crate::build::written;
use crate::method;
use pprof_profile::{Format, Merger, Unit, readable_names};
use pprof_testkit::stored::Profile;
use pprof_testkit::stored::tables;
use std::fmt::Write;

pub const ONE_RUN: &str = include_str!("d/one-run.log");
pub const NAMES: &str = include_str!("d/names.log");
const TWO_RUNS: &str = include_str!("d/two-runs.log");
const BLOCK: &str = "------------------";

fn read(text: &str) -> Profile {
    parsed(text.as_bytes()).unwrap()
}

fn figures(profile: &Profile, name: &str) -> (u64, u64, u64) {
    let method = method(profile, name);
    (method.calls, method.total_ns, method.self_ns)
}

#[test]
fn figures_are_those_of_the_file() {
    let profile = read(ONE_RUN);
    assert_eq!((profile.run.unit, profile.run.edge_times_estimated), (Unit::Ticks, true));
    assert_eq!(figures(&profile, "shop.fib(int)"), (15, 1150, 1150));
    assert_eq!(figures(&profile, "shop.checkout(immutable(char)[])"), (1, 4694, 2234));
    assert_eq!(figures(&profile, "shop.Cart!(int).Cart.add(int)"), (4, 1310, 352));
    assert_eq!(figures(&profile, "_Dmain"), (1, 5498, 804));
    assert!(method(&profile, "_Dmain").calls_at_least && !method(&profile, "shop.fib(int)").calls_at_least);
    assert_eq!(method(&read(TWO_RUNS), "shop.price(int)").calls, 24);
}

/// `main` calls `a` and `b`, which spend `room` ticks in callees, and call `f` once and three times.
fn stacks_through_two_callers(room: [u64; 2]) -> String {
    let [a, b] = room;
    let callers = format!("{BLOCK}\n1 main\na 1 {a} 0\n{BLOCK}\n1 main\nb 1 {b} 0");
    let text = format!("{BLOCK}\nmain 0 {} 0\n{callers}\n{BLOCK}\n1 a\n3 b\nf 4 400 400\n", a + b);
    written(&read(&text), Format::Collapsed)
}

#[test]
fn time_is_shared_among_callers_by_their_calls_as_far_as_their_times_allow() {
    for (room, [a, b]) in [([500, 500], [100, 300]), ([390, 10], [390, 10]), ([0, 0], [100, 300])] {
        let stacks = stacks_through_two_callers(room);
        let mut stacks: Vec<&str> = stacks.lines().collect();
        stacks.sort_unstable();
        assert_eq!(stacks, [format!("main;a;f {a}"), format!("main;b;f {b}")]);
    }
}

#[test]
fn a_nameless_record_is_left_out_unless_it_takes_part_in_calls() {
    assert_eq!(read(&format!("{BLOCK}\n\t0\t70\t70\n{ONE_RUN}")), read(ONE_RUN));
    let profile = read(&format!("{BLOCK}\n\t0\t9\t4\n\t2\tf\n{BLOCK}\n\t2\t\nf\t2\t5\t5\n========"));
    assert_eq!((figures(&profile, "[unnamed]"), figures(&profile, "f")), ((1, 9, 4), (2, 5, 5)));
}

#[test]
fn edges_and_stacks_add_up() {
    for profile in [ONE_RUN, TWO_RUNS, NAMES].map(read) {
        for (method, index) in profile.methods.iter().zip(0..) {
            let incoming = || profile.edges.iter().filter(|edge| edge.callee == index);
            let outgoing = profile.edges.iter().filter(|edge| edge.caller == Some(index));
            let on_top =
                profile.paths.iter().filter(|path| profile.nodes[path.node as usize].method == index);
            assert_eq!(incoming().map(|edge| edge.calls.unwrap()).sum::<u64>(), method.calls);
            assert_eq!(incoming().map(|edge| edge.callee_ns).sum::<u64>(), method.total_ns);
            // These two call each other, so the total of one holds self time of the other.
            if !["even", "odd"].contains(&&*method.name) {
                assert_eq!(
                    outgoing.map(|edge| edge.caller_ns).sum::<u64>(),
                    method.total_ns - method.self_ns
                );
            }
            assert_eq!(on_top.map(|path| path.running_ns).sum::<u64>(), method.self_ns);
        }
        assert!(profile.edges.iter().all(|edge| edge.caller_ns == edge.callee_ns));
        assert!(written(&profile, Format::Collapsed).lines().all(|stack| stack.starts_with("_Dmain")));
    }
}

#[test]
fn joined_files_add_up_as_merged_ones_do() {
    let mut merger = Merger::default();
    (0..2).for_each(|_| merger.add(tables(&read(ONE_RUN))).unwrap());
    for sum in [read(&ONE_RUN.repeat(2)), (&merger.finish()).into()] {
        assert_eq!(figures(&sum, "shop.fib(int)"), (30, 2300, 2300));
        assert_eq!(figures(&sum, "_Dmain"), (2, 10996, 1608));
        assert_eq!(sum.edges.iter().filter_map(|edge| edge.calls).sum::<u64>(), 66);
    }
}

#[test]
fn names_are_those_that_the_runtime_prints() {
    let summary = NAMES.split_once("Call\n\n").unwrap().1;
    let names = readable_names(&tables(&read(NAMES)).methods);
    assert_eq!(names.len(), summary.lines().count());
    for name in names {
        let name = format!(" {}", name.trim_end_matches(" const"));
        assert!(summary.lines().any(|line| line.ends_with(&name)), "{name}");
    }
}

#[test]
fn functions_that_read_the_same_stay_apart() {
    let profile = read(&format!("{BLOCK}\n_D1a1fFZi 1 2 2\n{BLOCK}\n_D1a1fFNaZi 1 3 3\n"));
    assert_eq!(readable_names(&tables(&profile).methods), ["a.f() [_D1a1fFZi]", "a.f() [_D1a1fFNaZi]"]);
}

fn with_rate(rate: u64) -> String {
    format!("{BLOCK}\nf\t3\t56\t56\n\n======== Timer Is {rate} Ticks/Sec, Times are in Microsecs ========\n")
}

#[test]
fn a_stated_rate_turns_ticks_into_time() {
    let profile = read(&with_rate(3_579_545));
    assert_eq!((profile.run.unit, figures(&profile, "f")), (Unit::Nanoseconds, (3, 15_644, 15_644)));
}

#[test]
fn untidy_files_read_like_clean_ones() {
    for untidy in
        [ONE_RUN.replace('\n', " \r\n\r\n"), ONE_RUN.replace('\t', "    "), format!("\u{feff}\n{ONE_RUN}")]
    {
        assert_eq!(read(&untidy), read(ONE_RUN));
    }
}

#[test]
fn no_truncation_goes_unmentioned() {
    for len in BLOCK.len()..ONE_RUN.find("========").unwrap() {
        let said =
            parsed(&ONE_RUN.as_bytes()[..len]).map_or_else(|cause| cause, |profile| profile.notes.concat());
        assert!(said.contains("truncated"), "{len}: {said}");
    }
}

#[test]
fn a_bad_line_is_named() {
    for (text, expected) in [
        (ONE_RUN.replace("\t1150\t", "\t1,150\t"), "line 4 "),
        (with_rate(1000) + ONE_RUN, "another clock"),
        (format!("{BLOCK}\nf 1 {0} {0}\n", u64::MAX), "63 bits"),
        ("\n======== Timer frequency unknown ========\n".into(), "no functions"),
    ] {
        let cause = parsed(text.as_bytes()).unwrap_err();
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn a_graph_with_countless_paths_gets_a_bounded_tree() {
    let mut text = String::new();
    for (layer, side) in (1..=200).flat_map(|layer| [(layer, 'a'), (layer, 'b')]) {
        writeln!(text, "{BLOCK}\n1 a{0}\n1 b{0}\n{side}{layer} 2 1000000 1000000", layer - 1).unwrap();
    }
    let profile = read(&(text + "========"));
    assert_eq!(profile.paths.iter().map(|path| path.running_ns).sum::<u64>(), 400_000_000);
    assert!(profile.nodes.len() < 1_000_000);
}
