//! What a profile holds of a method's inside.

use crate::{assert_commented_counts, classes, method, profile_of, source_of};
use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, has_note};

fn sites(profile: &Profile, name: &str) -> Vec<String> {
    let sites = method(profile, name).sites.iter();
    sites.map(|site| format!("{} {:?} {} {}", site.line, site.kind, site.target, site.count)).collect()
}

#[test]
fn lines_sites_and_loops_are_counted_and_named() {
    let profile = profile_of(Jdk::usual(), &classes(), "", &["Sites"]);
    assert_commented_counts(&profile, "Sites", "runs");
    assert_eq!(
        sites(&profile, "Sites.parse"),
        [
            "8 Call java.lang.Integer.parseInt(Ljava/lang/String;)I 12",
            "9 Call java.lang.Math.abs(I)I 6",
            "10 Call java.io.IOException.<init>()V 3",
            "10 New java.io.IOException 3",
            "10 Throw java.io.IOException 3",
            "12 Catch java.lang.NumberFormatException | java.lang.ArrayIndexOutOfBoundsException 6",
            "14 Catch java.io.IOException 3",
        ]
    );
    let allocations: Vec<_> =
        sites(&profile, "Sites.allocate").into_iter().filter(|it| it.contains("New")).collect();
    assert_eq!(
        allocations,
        [
            "20 New java.util.ArrayList 2",
            "22 New int[] 20",
            "23 New java.lang.String[] 6",
            "23 New long[][] 4"
        ]
    );
    let passed_on = sites(&profile, "Sites.passOn");
    assert_eq!([&passed_on[0], &passed_on[3]], ["29 Throw  1", "32 Throw java.lang.IllegalStateException 1"]);
    assert!(
        sites(&profile, "Sites.main").contains(&"48 Call invokedynamic.run()Ljava/lang/Runnable; 1".into())
    );

    let allocate = method(&profile, "Sites.allocate");
    assert_eq!(
        allocate.loops.iter().map(|it| (it.line, it.iterations)).collect::<Vec<_>>(),
        [(21, 10), (22, 20)]
    );
    assert_eq!((allocate.calls, allocate.source_file.as_deref()), (2, Some("Sites.java")));
    assert_eq!(method(&profile, "Sites.never").bytecodes, Some(0));
    assert_eq!(profile.notes, [""; 0]);
}

#[test]
fn without_line_tables_the_rest_is_counted_and_a_note_says_how_to_compile() {
    // Of javac's two -g options, the later does not win, so the usual helper will not do.
    let bare = tempfile::tempdir().unwrap();
    let mut javac = Jdk::all()[0].command("javac");
    pprof_testkit::run(javac.arg("-g:none").arg("-d").arg(bare.path()).arg(source_of("Sites")))
        .assert_success();
    let profile = profile_of(Jdk::usual(), bare.path(), "", &["Sites"]);
    let parse = method(&profile, "Sites.parse");
    assert!(parse.lines.is_empty() && parse.bytecodes > Some(100), "{parse:?}");
    assert!(sites(&profile, "Sites.parse").contains(&"0 New java.io.IOException 3".into()));
    assert!(has_note(&profile, "such as Sites, have no line tables") && has_note(&profile, "javac -g"));
}

#[test]
fn a_method_without_room_keeps_its_calls_and_says_why() {
    let text = format!(
        "class Wide {{ static void idle() {{}} static void big() {{ {} }} public static void main(String[] a) {{ big(); big(); }} }}",
        "idle();".repeat(2000)
    );
    let classes = Jdk::all()[0].compile_text("Wide", &text);
    let profile = profile_of(Jdk::usual(), &classes, "", &["Wide"]);
    let big = method(&profile, "Wide.big");
    assert_eq!((big.calls, big.bytecodes, method(&profile, "Wide.idle").bytecodes), (2, None, Some(4000)));
    assert!(has_note(&profile, "The lines of Wide.big are not counted, only its calls: counters would take"));

    let profile = profile_of(Jdk::usual(), &classes, "", &["-XX:-DontCompileHugeMethods", "Wide"]);
    assert_eq!(method(&profile, "Wide.big").bytecodes, Some(2 * 2001));
}
