//! Chooses the methods of the probe class that a method calls.

use pprof_bytecode::{FrameHooks, MethodInfo, Plan, Probes, decode_name};
use pprof_options::Mode;

pub const COUNT: &str = "count";
const COUNT_EDGE: &str = "countEdge";
const PLAIN: FrameHooks = FrameHooks { exit: "exit", caught: "caught", calling: Some("calling") };
const TIMED: FrameHooks = FrameHooks { exit: "exitTimed", caught: "caughtTimed", calling: None };

/// A method this small, without calls or loops, is nobody's caller, and so needs no frame.
const TRIVIAL_BYTES: usize = 40;

pub fn count_only(id: u32, mode: Mode) -> Probes<'static> {
    let enter = if mode.records_edges() { COUNT_EDGE } else { COUNT };
    Probes { id, enter, frame: None, fallback: None }
}

/// `constructor` gives the id of one by its class and descriptor.
pub fn for_method(
    id: u32,
    mode: Mode,
    method: &MethodInfo,
    constructor: impl Fn(&str, &str) -> u32,
) -> Plan<'static> {
    let trivial =
        method.calls == 0 && !method.has_loop && !method.has_monitor && method.code_len <= TRIVIAL_BYTES;
    // Without a frame, the edge to an initialiser would come from the wrong caller.
    let may_be_caller = !trivial || method.may_initialise;
    let (enter, frame) = match mode {
        _ if mode.records_durations() => ("enterTimed", TIMED),
        _ if mode.records_edges() && method.is_resumable => ("enterOrResume", PLAIN),
        _ if mode.records_edges() && may_be_caller => ("enterEdge", PLAIN),
        _ => return Plan::Probe(count_only(id, mode)),
    };
    let probes = Probes { id, enter, frame: Some(frame), fallback: Some(COUNT_EDGE) };
    let Some((class, descriptor)) = method.super_constructor else { return Plan::Probe(probes) };
    let expected = constructor(&decode_name(class).replace('/', "."), &decode_name(descriptor));
    Plan::AroundSuper { probes, before_super: ("beforeSuper", expected) }
}

pub fn for_root(id: u32, method: &MethodInfo) -> Plan<'static> {
    let probes = |enter, caught| Probes {
        id,
        enter,
        frame: Some(FrameHooks { exit: "exitRoot", caught, calling: None }),
        fallback: None,
    };
    match method.name {
        b"<init>" => Plan::Constructor(probes("enterRootConstructor", "rootInitialised")),
        _ => Plan::Probe(probes("enterRoot", "caughtRoot")),
    }
}
