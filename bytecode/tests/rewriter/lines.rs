//! Line counters in the shapes that javac does not make. `tests/lines` has the rest, through the agent.

use std::collections::BTreeMap;

use pprof_bytecode::{Class, Flow, Outcome, Plan, Reading, Reason, decode_name};
use pprof_testkit::{Jdk, read_steps, step_flags};

use crate::judge::{Classes, HOOKS, Judge, lined, rewrite};
use crate::tables::Tables;

/// Shapes that look at the other hooks, or have no `run`.
fn is_for_other_probes(name: &str) -> bool {
    name.contains('$') || ["shape/OverflowOnEntry", "shape/Returns", "shape/Monitors"].contains(&name)
}

#[test]
fn each_shape_executes_the_bytecodes_that_the_jvm_steps_through() {
    let steps = tempfile::NamedTempFile::new().unwrap();
    let (Some(judge), Some(flags)) = (Judge::new(), step_flags(steps.path())) else { return };
    let shapes: Classes = judge.shapes().into_iter().filter(|(name, _)| !is_for_other_probes(name)).collect();
    let results = |lines: &[String]| -> Vec<String> {
        lines.iter().take(shapes.len()).map(|line| line.split(" | ").next().unwrap().to_owned()).collect()
    };
    let plain = results(&judge.run(Jdk::usual(), &[&flags[0], &flags[1]], &shapes));
    let judged = read_steps(steps.path());

    let mut tables = Tables { next_slot: 32_700, ..Tables::default() };
    let (mut names, mut outcomes, mut probed) = (Vec::new(), Vec::new(), Classes::new());
    for (class, bytes) in &shapes {
        let rewritten = Class::parse(bytes).unwrap().rewrite_with_counters(HOOKS, &mut tables, |method| {
            let (name, descriptor) = (decode_name(method.name), decode_name(method.descriptor));
            names.push(format!("{}.{name}{descriptor}", class.replace('/', ".")));
            Plan::Lines { hook: "tally", id: names.len() as u32 - 1, may_grow_huge: false }
        });
        let rewritten = rewritten.unwrap();
        outcomes.extend(rewritten.outcomes);
        probed.push((class.clone(), rewritten.bytes));
    }
    let without_lines = names.iter().zip(&outcomes).filter(|(_, outcome)| **outcome != Outcome::Probed);
    let mut without_lines: Vec<_> =
        without_lines.map(|(name, outcome)| (name.split('.').nth(1).unwrap(), outcome.clone())).collect();
    without_lines.dedup();
    let too_far = || Outcome::CountedOnly(Reason::BranchTooFar);
    assert_eq!(
        without_lines,
        [
            ("FarBranches45", too_far()),
            ("FarBranches50", too_far()),
            ("FarBranches52", too_far()),
            ("Length65535", Outcome::Skipped(Reason::CodeTooLong)),
            ("Length8000", Outcome::TooBigToCompile),
            ("Looping7990", Outcome::CountedOnly(Reason::LinesWouldNotCompile)),
            ("PoolWithRoomFor0", Outcome::Skipped(Reason::PoolFull)),
            ("PoolWithRoomFor6", Outcome::Skipped(Reason::PoolFull)),
        ]
    );

    for jdk in Jdk::all() {
        let lines = judge.run(jdk, &[], &probed);
        assert_eq!(results(&lines), plain, "JDK {}", jdk.version);
        let number = |text: &str| text.parse::<u64>().unwrap();
        let tallies = lines[shapes.len()..].iter().map(|line| line.split_once(' ').unwrap());
        let tallies: BTreeMap<_, _> = tallies.map(|(slot, count)| (number(slot), number(count))).collect();
        for (id, first, flow) in
            tables.flows.iter().filter(|(id, ..)| outcomes[*id as usize] == Outcome::Probed)
        {
            let flow = Flow::unpack(flow);
            let slots = (u64::from(*first)..).take(flow.edge_counters() + flow.loss_counters());
            let counters = slots.map(|slot| tallies.get(&slot).copied().unwrap_or(0)).collect();
            let counts = flow.solve(&Reading { counters, ..Reading::default() });
            let name = &names[*id as usize];
            assert_eq!(counts.bytecodes, judged.get(name).map_or(0, |it| it.bytecodes), "{name}");
        }
    }
}

#[test]
fn a_jvm_that_compiles_huge_methods_has_room_for_more() {
    let Some(judge) = Judge::new() else { return };
    let plan = Plan::Lines { hook: "tally", id: 0, may_grow_huge: true };
    assert_eq!(rewrite(&judge.shape("Looping7990"), |_| plan.clone()).outcomes[0], Outcome::Probed);
}

#[test]
fn first_tests_and_brief_calls_need_no_counters_of_their_own() {
    let text = "class Few {
        static int sign(int n) { return n > 0 ? 1 : n < 0 ? -1 : 0; }
        static int brief(String text) { return sign(Math.abs(text.length())); }
        static int other(Object any) { return sign(any.hashCode()); }
    }";
    let bytes = std::fs::read(Jdk::usual().compile_text("Few", text).join("Few.class")).unwrap();
    let mut tables = Tables::default();
    Class::parse(&bytes).unwrap().rewrite_with_counters(HOOKS, &mut tables, |_| lined(0)).unwrap();
    let flows = tables.flows[1..].iter().map(|it| Flow::unpack(&it.2));
    let counters: Vec<_> = flows.map(|it| (it.edge_counters(), it.calls.len())).collect();
    assert_eq!(counters, [(3, 3), (1, 1), (2, 1)], "all of them, and those of which each call passes one");
}

#[test]
fn calls_between_two_counters_give_lower_bounds() {
    let Some(judge) = Judge::new() else { return };
    let mut tables = Tables::default();
    let bytes = judge.shape("LoopAtStart");
    let plan = Plan::Lines { hook: "tally", id: 0, may_grow_huge: false };
    Class::parse(&bytes).unwrap().rewrite_with_counters(HOOKS, &mut tables, |_| plan.clone()).unwrap();
    // `do n--; while (n > 0); return n;` has a counter on its entry, and one on its way back.
    let solve = |counters: [u64; 2], in_transit| {
        let counts = Flow::unpack(&tables.flows[1].2).solve(&Reading {
            counters: counters.into(),
            in_transit,
            begun: 0,
        });
        (counts.lines[0].1, counts.lines[1].1, counts.loops[0].1)
    };
    assert_eq!(solve([0, 40], 1), (40, 0, 40), "after a reset in the loop");
    assert_eq!(solve([3, 40], 0), (43, 3, 40));
    assert_eq!(solve([3, 40], 1), (43, 2, 40));
}
