//! Awkward methods, probed and then run on every JDK.

use pprof_bytecode::{Class, MethodInfo, Outcome, Plan, Probes, Reason, decode_name};
use pprof_testkit::Jdk;

use crate::judge::{Classes, HOOKS, Judge, assert_identity, counted, framed, lined, rewrite, write_jar};

fn probe(bytes: &[u8], plan: &Plan<'static>) -> (Vec<u8>, Outcome) {
    let is_harness = |method: &MethodInfo| method.name == b"run" || method.name.starts_with(b"lambda$");
    let rewritten = rewrite(bytes, |method| if is_harness(method) { Plan::Keep } else { plan.clone() });
    (rewritten.bytes, rewritten.outcomes.into_iter().rfind(|it| *it != Outcome::Kept).unwrap())
}

/// A shape's name, what `judge.Run` should print for it, and what became of its last probed method.
fn expectations() -> Vec<(String, &'static str, Outcome)> {
    use Outcome::*;
    let timed = "0 1 2 | in 3 out 3 caught 0 counted 0 depth 0";
    let counted = "0 1 2 | in 0 out 0 caught 0 counted 3 depth 0";
    let wide = "1000 1001 1002 | in 3 out 3 caught 0 counted 0 depth 0";
    let subroutine = "A 4 9 | in 3 out 3 caught 0 counted 0 depth 0";
    let single = [
        ("LoopAtStart", "0 | in 1 out 1 caught 0 counted 0 depth 0", Probed),
        ("Switches", "[10, 12, 13, 14, 15, 16] | in 6 out 6 caught 0 counted 0 depth 0", Probed),
        ("Unwinding", "1 | in 5 out 5 caught 1 counted 0 depth 0", Probed),
        ("NewAcrossBranch", "yes no | in 2 out 2 caught 2 counted 0 depth 0", Probed),
        // The one exit that is missed is where this() itself throws.
        ("Constructors", "!0!0!10 | in 8 out 7 caught 0 counted 0 depth 0", Probed),
        ("Monitors", "75000 30000 | in 30000 out 30000 caught 5000 counted 0 depth 0", Probed),
        ("OverflowOnEntry", "true | in 1 out 1 caught 0 counted 0 depth 0", Probed),
        ("Annotated", "text [] | in 2 out 2 caught 0 counted 0 depth 0", Probed),
        ("Length7980", timed, Probed),
        ("Length7994", counted, CountedOnly(Reason::WouldNotCompile)),
        ("Length8000", counted, TooBigToCompile),
        ("Length8001", timed, Probed),
        ("Length65500", timed, Probed),
        ("Length65529", counted, CountedOnly(Reason::CodeTooLong)),
        ("Length65535", "0 1 2 | in 0 out 0 caught 0 counted 0 depth 0", Skipped(Reason::CodeTooLong)),
        ("Locals254", wide, Probed),
        ("Locals255", wide, Probed),
        ("Locals300", wide, Probed),
        (
            "Locals65533",
            "1000 1001 1002 | in 0 out 0 caught 0 counted 3 depth 0",
            CountedOnly(Reason::TooMany("local variables")),
        ),
        ("PoolWithRoomFor0", "A 4 2 | in 0 out 0 caught 0 counted 0 depth 0", Skipped(Reason::PoolFull)),
        ("PoolWithRoomFor6", "A 4 2 | in 0 out 0 caught 0 counted 3 depth 0", CountedOnly(Reason::PoolFull)),
        ("PoolWithRoomFor20", "A 4 2 | in 3 out 3 caught 0 counted 0 depth 0", Probed),
        ("Subroutine45", subroutine, Probed),
        ("Subroutine50", subroutine, Probed),
        ("FarSubroutine", subroutine, Probed),
        ("FarBeforeSuper", "new A new | in 3 out 3 caught 0 counted 0 depth 0", Probed),
    ];
    let in_each_version = [
        ("FarBranches", "7 7 7 | in 3 out 3 caught 3 counted 0 depth 0"),
        ("NoRoomForRelay", "2 1 1 | in 3 out 3 caught 0 counted 0 depth 0"),
        ("ReturnInTry", "1 S 1 | in 3 out 3 caught 0 counted 0 depth 0"),
        ("TwoSupers", "A A new | in 3 out 3 caught 0 counted 0 depth 0"),
        // No handler fits while this is uninitialised and not in local 0.
        ("MovedThis", "A A A | in 3 out 2 caught 0 counted 0 depth 1"),
        ("NewAroundSuper", "A A new | in 3 out 3 caught 0 counted 0 depth 0"),
        ("CatchBeforeSuper", "A new new | in 3 out 3 caught 2 counted 0 depth 0"),
    ];
    let versions = |(name, line)| [45, 50, 52].map(|version| (format!("{name}{version}"), line, Probed));
    let single = single.into_iter().map(|(name, line, outcome)| (name.to_owned(), line, outcome));
    single.chain(in_each_version.into_iter().flat_map(versions)).collect()
}

#[test]
fn probed_shapes_verify_and_count_right() {
    let Some(judge) = Judge::new() else { return };
    let (shapes, expectations) = (judge.shapes(), expectations());
    let mut probed = Classes::new();
    for (name, _, expected) in &expectations {
        let (name, bytes) = shapes.iter().find(|(found, _)| *found == format!("shape/{name}")).unwrap();
        assert_identity(name, bytes);
        let (rewritten, outcome) = probe(bytes, &framed(7));
        assert_eq!(outcome, *expected, "{name}");
        assert_eq!(rewritten == *bytes, matches!(outcome, Outcome::Skipped(_)), "{name}");
        probed.push((name.clone(), rewritten));
    }
    for jdk in Jdk::all() {
        let lines = judge.run(jdk, &[], &probed);
        assert_eq!(lines.len(), expectations.len());
        for ((name, expected, _), line) in expectations.iter().zip(lines) {
            assert_eq!(line.rsplit_once(" | ").unwrap().0, *expected, "{name} on JDK {}", jdk.version);
        }
    }
}

#[test]
fn ids_of_every_width_reach_the_hook() {
    let Some(judge) = Judge::new() else { return };
    let ids = [0, 5, 6, 127, 128, 32_767, 32_768, 1 << 22];
    let original = judge.shape("Switches");
    for plan in [framed, counted] {
        // Each pass wraps the last, and moves the switches by another amount.
        let bytes = ids.iter().fold(original.clone(), |bytes, &id| probe(&bytes, &plan(id)).0);
        let line = &judge.run(Jdk::usual(), &[], &vec![("shape/Switches".into(), bytes)])[0];
        assert!(line.starts_with("[10, 12, 13, 14, 15, 16] |"), "{line}");
        assert!(line.ends_with(&format!("depth 0 | {}", 6 * ids.iter().sum::<u32>())), "{line}");
    }
}

#[test]
fn synchronized_blocks_are_still_compiled() {
    let Some(judge) = Judge::new() else { return };
    let cases = [("Monitors", framed(7)), ("Monitors", lined(7)), ("ExitsOutsideTry52", lined(7))];
    for (jdk, (shape, plan)) in Jdk::all().iter().flat_map(|jdk| cases.iter().map(move |case| (jdk, case))) {
        let (bytes, outcome) = probe(&judge.shape(shape), plan);
        assert_eq!(outcome, Outcome::Probed);
        let probed = vec![(format!("shape/{shape}"), bytes)];
        let (only, mention) =
            (format!("-XX:CompileCommand=compileonly,shape.{shape}::test"), format!("{shape}::test ("));
        let when = if *shape == "Monitors" { "-Xbatch" } else { "-Xcomp" };
        for compiler in ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"] {
            let log = judge.run(jdk, &[when, "-XX:+PrintCompilation", &only, compiler], &probed).join("\n");
            let mut mentions = log.lines().filter(|line| line.contains(&mention)).peekable();
            assert!(mentions.peek().is_some(), "JDK {}: {log}", jdk.version);
            for line in mentions {
                assert!(
                    !line.contains("SKIPPED") && !line.contains("not compilable"),
                    "JDK {}: {line}",
                    jdk.version
                );
            }
        }
    }
}

#[test]
fn type_annotations_stay_on_their_instructions() {
    let Some(judge) = Judge::new() else { return };
    let scratch = tempfile::tempdir().unwrap();
    let jar = |file, bytes| write_jar(scratch.path().join(file), &vec![("shape/Annotated".into(), bytes)]);
    let original = judge.shape("Annotated");
    let probed = probe(&original, &framed(7)).0;
    assert_eq!(judge.compare(&jar("original.jar", original), &jar("probed.jar", probed)), 3);
}

/// The name, length, loop, calls and monitor of each method.
fn summaries(bytes: &[u8]) -> Vec<(String, usize, bool, u32, bool)> {
    let mut found = Vec::new();
    rewrite(bytes, |it| {
        found.push((decode_name(it.name).into(), it.code_len, it.has_loop, it.calls, it.has_monitor));
        Plan::Keep
    });
    found
}

#[test]
fn methods_are_described() {
    let Some(judge) = Judge::new() else { return };
    let expected = [
        ("<init>".into(), 5, false, 0, false),
        ("test".into(), 9, true, 0, false),
        ("run".into(), 9, false, 2, false),
    ];
    assert_eq!(summaries(&judge.shape("LoopAtStart")), expected);
    assert!(matches!(summaries(&judge.shape("Monitors"))[1], (_, _, true, 0, true)));
    assert_eq!(decode_name(b"a\xC0\x80\xED\xA0\xBD\xED\xB8\x80\xFF"), "a\0\u{1F600}\u{FFFD}");
}

#[test]
fn probes_are_short_and_can_be_noticed() {
    let Some(judge) = Judge::new() else { return };
    let original = judge.shape("LoopAtStart");
    let length = |plan| summaries(&probe(&original, &plan).0)[1].1;
    assert_eq!(length(counted(1)), 9 + 4);
    // Nothing in it can throw, so it gets no handler.
    assert_eq!(length(framed(1)), 9 + 5 + 4);
    let mentions_hooks = |bytes: &[u8]| Class::parse(bytes).unwrap().mentions(HOOKS.as_bytes());
    assert!(!mentions_hooks(&original) && mentions_hooks(&probe(&original, &counted(1)).0));
}

#[test]
fn without_a_fallback_a_probe_is_whole_or_absent() {
    let Some(judge) = Judge::new() else { return };
    let Plan::Probe(probes) = framed(1) else { unreachable!() };
    let plan = Plan::Probe(Probes { fallback: None, ..probes });
    assert_eq!(probe(&judge.shape("Length7994"), &plan).1, Outcome::TooBigToCompile);
    assert_eq!(probe(&judge.shape("Length65529"), &plan).1, Outcome::Skipped(Reason::CodeTooLong));
}
