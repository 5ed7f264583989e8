use crate::build::parsed;
use crate::build::{MS, bytes, counts, method, profile};
use crate::detailed;
use pprof_profile::*;
use pprof_testkit::stored::{self, Profile, tables};

fn merged(profiles: impl IntoIterator<Item = Profile>) -> Profile {
    let mut merger = Merger::default();
    profiles.into_iter().for_each(|profile| merger.add(tables(&profile)).unwrap());
    let sum = Profile::from(&merger.finish());
    assert_eq!(parsed(&bytes(&sum, Format::Json)).unwrap(), sum);
    sum
}

fn exact() -> Profile {
    parsed(include_bytes!("version-1.json")).unwrap()
}

#[test]
fn a_lone_profile_is_unchanged() {
    assert_eq!(merged([exact()]), exact());
}

#[test]
fn figures_add_up_whatever_the_order_of_the_rows() {
    let one = profile(Mode::Time, &[("A.a", 1), ("A.b", 10)], &[("A.a A.b", 5), ("A.a", 1)]);
    let two = profile(Mode::Time, &[("A.c", 7), ("A.b", 20), ("A.a", 2)], &[("A.c A.b", 3), ("A.a A.b", 2)]);
    let sum = merged([one, two]);
    let calls = [("A.a", 3), ("A.b", 30), ("A.c", 7)];
    let mut expected = profile(Mode::Time, &calls, &[("A.a", 1), ("A.a A.b", 7), ("A.c A.b", 3)]);
    (expected.run.merged, expected.threads[0].count) = (2, 2);
    assert_eq!(sum, crate::build::normal(&expected));
}

#[test]
fn a_sum_of_sums_is_the_sum() {
    let (mut flat, nested) =
        (merged([exact(), exact(), exact()]), merged([merged([exact(), exact()]), exact()]));
    assert_eq!((&flat.run, &flat.methods, &flat.edges), (&nested.run, &nested.methods, &nested.edges));
    assert_eq!((flat.run.merged, flat.run.probe_cost_ns, flat.skipped.len()), (3, Some(21.5), 1));
    let durations = method(&mut flat, "shop.Cart.load(Ljava/io/File;I)V").durations.clone().unwrap();
    assert_eq!(durations.counts.iter().sum::<u64>(), 9);
    assert!(flat.timeline.is_none() && flat.notes.iter().any(|it| it.contains("no timeline")));
}

#[test]
fn mixed_modes_keep_only_what_all_have() {
    let sum = merged([exact(), counts(&[("A.a", 5)])]);
    assert_eq!((sum.run.mode, stored::total_calls(&sum), stored::running_ns(&sum)), (Mode::Count, 9_009, 0));
    assert!(sum.notes[0].contains("different modes (count, exact)"));

    let sum = merged([exact(), profile(Mode::Time, &[("A.a", 5)], &[("A.a", 10)])]);
    assert_eq!((sum.run.mode, stored::running_ns(&sum)), (Mode::Time, 60 * MS));
    assert!(
        sum.edges.iter().all(|it| it.calls.is_none()) && sum.methods.iter().all(|it| it.durations.is_none())
    );
}

#[test]
fn a_method_without_probes_in_one_jvm_has_at_least_its_calls() {
    let profiles = [profile(Mode::Time, &[], &[("?A.a", 1)]), profile(Mode::Time, &[("A.a", 5)], &[])];
    let sum = merged(profiles).methods.remove(0);
    assert_eq!((sum.kind, sum.calls, sum.calls_at_least), (Kind::Probed, 5, true));
}

#[test]
fn other_units_are_refused_and_the_sum_is_unharmed() {
    let mut foreign = counts(&[("A.a", 1)]);
    (foreign.run.unit, foreign.run.imported_from) = (Unit::Ticks, Some("trace.log".into()));
    let mut merger = Merger::default();
    for _ in 0..2 {
        merger.add(tables(&exact())).unwrap();
        assert!(
            merger.add(tables(&foreign.clone())).unwrap_err().to_string().contains("ticks from trace.log")
        );
    }
    assert_eq!(Profile::from(&merger.finish()), merged([exact(), exact()]));
}

#[test]
fn nested_proxies_that_share_a_row_count_their_time_once() {
    let nested = profile(Mode::Time, &[], &[("a.$Proxy1.get a.$Proxy2.get", 4)]);
    assert_eq!(method(&mut merged([nested.clone(), nested]), "a.$Proxy*.get").total_ns, 8 * MS);
}

#[test]
fn the_sum_does_not_grow_with_the_number_of_profiles() {
    let jvm = |number: u64| {
        let proxy = format!("jdk.proxy2.$Proxy{number}.get");
        let mut profile = profile(Mode::Time, &[(&proxy, 2)], &[(&proxy, 1)]);
        let letters: String = number.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
        profile.threads[0].name = format!("task {number} {letters}");
        profile.notes.push(format!("Note {number}."));
        profile
    };
    let sizes = |sum: &Profile| [sum.methods.len(), sum.threads.len(), sum.paths.len(), sum.notes.len()];
    let (some, many) = (merged((0..300).map(jvm)), merged((0..3_000).map(jvm)));
    assert_eq!(sizes(&some), sizes(&many));
    assert_eq!((stored::total_calls(&many), many.paths.iter().map(|it| it.samples).sum()), (6_000, 3_000));
}

#[test]
fn lines_sites_loops_and_waits_add_up() {
    let (one, sum) = (detailed::stored(), merged([detailed::stored(), detailed::stored()]));
    let figures = |profile: &Profile| {
        let methods = profile.methods.iter().flat_map(|method| {
            let lines = method.lines.iter().flat_map(|it| [it.count.unwrap(), it.self_ns, it.total_ns]);
            let sites = method.sites.iter().map(|it| it.count);
            lines.chain(sites).chain(method.loops.iter().map(|it| it.iterations)).chain(method.bytecodes)
        });
        let waits = profile.place_times.iter().map(|it| it.ns);
        methods.chain(waits).chain([profile.run.unwalked_samples]).collect::<Vec<_>>()
    };
    assert_eq!(figures(&sum), figures(&one).iter().map(|it| 2 * it).collect::<Vec<_>>());
    assert_eq!(sum.methods.iter().map(|it| it.counts_at_least).collect::<Vec<_>>()[..2], [false, true]);
}

#[test]
fn line_counts_that_cover_only_some_calls_are_marked_or_dropped() {
    let without = |mode| {
        let mut profile = detailed::stored();
        let total = &mut profile.methods[0];
        (profile.run.mode, total.bytecodes, total.lines) = (mode, None, Vec::new());
        profile
    };
    assert!(merged([detailed::stored(), without(Mode::Lines)]).methods[0].counts_at_least);
    assert!(merged([without(Mode::Lines), detailed::stored()]).methods[0].counts_at_least);

    let total = merged([detailed::stored(), without(Mode::Time)]).methods.remove(0);
    assert_eq!((total.bytecodes, total.sites.len(), total.loops.len()), (None, 0, 0));
    let lines: Vec<_> = total.lines.iter().map(|it| (it.line, it.count, it.total_ns / MS)).collect();
    assert_eq!(lines, [(10, None, 40), (12, None, 140), (17, None, 0)]);
}

#[test]
fn a_sum_with_a_sampled_profile_has_no_calls() {
    let mut sampled = detailed::stored();
    (sampled.run.mode, sampled.run.no_call_counts) = (Mode::Sample, true);
    let sum = merged([detailed::stored(), sampled]);
    assert_eq!((sum.run.mode, sum.run.no_call_counts, stored::total_calls(&sum)), (Mode::Sample, true, 0));
    assert_eq!(stored::running_ns(&sum), 2 * stored::running_ns(&detailed::stored()));
}

#[test]
fn times_by_line_that_one_profile_lacks_are_left_out() {
    let sum = merged([detailed::stored(), exact()]);
    assert!(sum.place_times.is_empty() && sum.methods.iter().all(|it| it.lines.is_empty()));
    assert!(sum.notes.iter().any(|it| it.starts_with("Times by line")));
    assert_eq!(merged([detailed::stored(), counts(&[])]).methods[0].lines, []);
}
