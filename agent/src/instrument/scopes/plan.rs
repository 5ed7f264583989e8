//! The probes that one class's methods get. They are added around the mode's own, in further passes.

use crate::methods::MethodName;
use crate::probe::scopes::Match;
use crate::probe::shim;
use crate::session::Session;
use crate::support::lock;
use pprof_bytecode::{Class, Error, FrameHooks, Outcome, Plan, decode_name};

pub(super) const SCOPE: Hooks = Hooks { enter: "enterScope", exit: "exitScope" };
pub(super) const API_COUNT: Hooks = Hooks { enter: "enterApiCount", exit: "exitApiCount" };

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Hooks {
    enter: &'static str,
    exit: &'static str,
}

/// The methods of one class that get probes.
#[derive(Default)]
pub struct ScopePlan<'a> {
    pub(super) session: Option<&'a Session>,
    pub(super) methods: Vec<Planned>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Planned {
    pub(super) method: MethodName,
    pub(super) opens_scope: bool,
    /// Innermost first, each with the number that it passes.
    pub(super) hooks: Vec<(Hooks, u32)>,
}

impl ScopePlan<'_> {
    fn find(&self, name: &str, descriptor: &str) -> Option<&Planned> {
        self.methods.iter().find(|it| it.method.name == name && it.method.descriptor == descriptor)
    }

    /// Such a method is counted whatever the filter says.
    pub fn opens_scope(&self, name: &str, descriptor: &str) -> bool {
        self.find(name, descriptor).is_some_and(|it| it.opens_scope)
    }

    /// Adds the probes to what the mode has `changed`, or else to the `original`, one layer in each pass.
    pub fn apply(&self, original: &[u8], mut changed: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, Error> {
        for layer in 0..self.methods.iter().map(|it| it.hooks.len()).max().unwrap_or(0) {
            let mut asked = Vec::new();
            let rewritten =
                Class::parse(changed.as_deref().unwrap_or(original))?.rewrite(shim::CLASS, |method| {
                    let planned = self.find(&decode_name(method.name), &decode_name(method.descriptor));
                    let chosen = planned.and_then(|it| Some((it, *it.hooks.get(layer)?)));
                    // The JIT may replace such a method, probes and all.
                    let chosen = chosen.filter(|_| !method.is_intrinsic_candidate);
                    asked.push(chosen);
                    chosen.map_or(Plan::Keep, |(_, (hooks, id))| {
                        let frame =
                            Some(FrameHooks { exit: hooks.exit, caught: "caughtNothing", calling: None });
                        Plan::Probe(pprof_bytecode::Probes { id, enter: hooks.enter, frame, fallback: None })
                    })
                })?;
            for (asked, outcome) in asked.into_iter().zip(&rewritten.outcomes) {
                asked
                    .zip(self.session)
                    .inspect(|&((planned, hook), session)| record(session, planned, hook, outcome));
            }
            changed = Some(rewritten.bytes);
        }
        Ok(changed)
    }
}

fn record(session: &Session, planned: &Planned, (hooks, number): (Hooks, u32), outcome: &Outcome) {
    let label = format!("{}.{}", planned.method.class, planned.method.name);
    let fault = if let Outcome::Skipped(reason) = outcome { Some(reason.to_string()) } else { None };
    if hooks == API_COUNT {
        session.api_patterns.note(
            Match::unpacked(number).pattern,
            fault.map(|it| format!("{label} can have no probe: {it}")),
        );
    } else if let Some(reason) = fault.filter(|_| planned.opens_scope) {
        lock(&session.findings).notes.insert(format!("{label} is no scope: {reason}."));
    }
}
