//! Any bytes: an error, or a class that re-encodes to itself and can be read again after every plan.

#![no_main]

#[path = "../../bytecode/tests/rewriter/tables.rs"]
mod tables;

use pprof_bytecode::{Class, FrameHooks, Plan, Probes, ReturnValue};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(class) = Class::parse(bytes) else { return };
    let Ok(reencoded) = class.reencode() else { return };
    assert!(reencoded.bytes == bytes);

    let frame = Some(FrameHooks { exit: "exit", caught: "caught", calling: Some("count") });
    for plan in [
        Plan::Probe(Probes { id: 70_000, enter: "enter", frame, fallback: Some("count") }),
        Plan::Probe(Probes { id: 1, enter: "count", frame: None, fallback: None }),
        Plan::Lines { hook: "count", id: 1, may_grow_huge: false },
        Plan::Return { count: Some(("count", 1)), value: ReturnValue::Literal("1".into()) },
    ] {
        let rewritten = class.rewrite_with_counters("Probe", &mut tables::Tables::default(), |_| plan.clone()).unwrap();
        Class::parse(&rewritten.bytes).unwrap().rewrite("Probe", |_| Plan::Keep).unwrap();
    }
});
