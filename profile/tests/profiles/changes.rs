use crate::build::compared;
use crate::build::{method, profile};
use crate::story::{add_site, story};
use pprof_profile::*;
use pprof_testkit::stored::{Line, Profile};

fn diff(before: &Profile, after: &Profile) -> Diff {
    compared(("old", before), ("new", after))
}

fn causes(before: &Profile, after: &Profile) -> Vec<String> {
    let cause =
        |it: &Change| format!("{:?} {}{} {}", it.trend, if it.is_thin { "~" } else { "" }, it.name, it.cause);
    diff(before, after).changes().iter().map(cause).collect()
}

#[test]
fn each_change_has_its_cause_and_the_largest_comes_first() {
    let run = |more: u64, [dearer, moved, inlined, cheaper, thin]: [u64; 5]| {
        let same = ["A.dearer", "A.caller", "A.moved", "A.inlined", "A.cheaper", "A.thin"].map(|it| (it, 10));
        let stacks = [
            ("A.more", more),
            ("A.caller A.dearer", dearer),
            ("A.moved", moved),
            ("A.moved A.inlined", inlined),
            ("A.cheaper", cheaper),
            ("A.thin", thin),
        ];
        profile(Mode::Time, &[&same[..], &[("A.more", more)]].concat(), &stacks)
    };
    assert_eq!(
        causes(&run(100, [200, 11, 989, 5000, 2]), &run(400, [600, 524, 494, 1000, 40])),
        [
            "Improved A.cheaper() cheaper calls (-80.0%)",
            "Improved A.inlined() cheaper calls (-50.1%)",
            "Regressed A.dearer() dearer calls (×3.00)",
            "Regressed A.more() more calls (×4.00)",
            "Regressed ~A.thin() dearer calls (×20.0)",
            "Regressed A.caller() dearer callees (×3.00)",
            "Moved A.moved() time moved in from its callees",
        ]
    );
}

#[test]
fn sampled_profiles_show_no_calls_and_a_lock_is_a_regression_where_a_busy_cpu_is_not() {
    let run = |work, lock, cpu| {
        story(Mode::Sample, &[], &[("A.work", work), ("A.book | lock L", lock), ("A.work | cpu", cpu)])
    };
    let (before, after) = (run(100, 50, 10), run(300, 900, 5000));
    let expected = ["Regressed A.book() more waiting (×18.0)", "Regressed A.work() more time (×3.00)"];
    assert_eq!(causes(&before, &after), expected);
    let mut text = Vec::new();
    diff(&before, &after).write_text(9, &mut text).unwrap();
    assert!(!String::from_utf8(text).unwrap().contains("calls"));
}

/// One method, whose lines from `first` on have these counts. The second of them allocates.
fn counted(first: u32, counts: &[u64]) -> Profile {
    let mut profile = profile(Mode::Lines, &[("A.a", 1)], &[]);
    let row = method(&mut profile, "A.a");
    row.bytecodes = Some(counts.iter().sum());
    row.lines =
        (first..).zip(counts).map(|(line, &it)| Line { line, count: Some(it), ..Line::default() }).collect();
    add_site(&mut profile, "A.a", first + 1, SiteKind::New, "a.B", counts[1]);
    profile
}

fn code_changes(before: &Profile, after: &Profile) -> Vec<(bool, [Option<u32>; 2], [u64; 2])> {
    diff(before, after).code_changes().iter().map(|it| (it.site.is_some(), it.lines, it.counts)).collect()
}

#[test]
fn lines_that_only_moved_are_no_change() {
    let before = counted(10, &[1, 50, 7, 1]);
    for after in [counted(25, &[1, 50, 7, 1]), counted(10, &[7, 50, 1, 1])] {
        assert_eq!((code_changes(&before, &after), causes(&before, &after)), (vec![], vec![]));
    }
}

#[test]
fn a_loop_that_grew_shows_in_bytecodes_lines_and_sites() {
    let (before, after) = (counted(10, &[1, 98, 1]), counted(20, &[1, 398, 1]));
    assert_eq!(causes(&before, &after), ["Regressed A.a() dearer calls (×4.00)"]);
    let grown = ([Some(11), Some(21)], [98, 398]);
    assert_eq!(code_changes(&before, &after), [(false, grown.0, grown.1), (true, grown.0, grown.1)]);
    assert_eq!(code_changes(&before, &counted(10, &[1, 98, 40, 1])), [(false, [None, Some(12)], [0, 40])]);
}

#[test]
fn counts_that_are_lower_bounds_are_not_compared() {
    let (before, mut after) = (counted(10, &[1, 98]), counted(10, &[1, 5]));
    method(&mut after, "A.a").counts_at_least = true;
    assert_eq!((code_changes(&before, &after), causes(&before, &after)), (vec![], vec![]));
}
