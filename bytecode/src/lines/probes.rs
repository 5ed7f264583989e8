//! The code that counts a method's edges and losses.

use super::brief_calls::BriefCalls;
use super::flow::Flow;
use super::graph::Graph;
use super::hazards::{self, OwnFields};
use super::jacoco_probes::{self, OriginalBranches};
use super::marks::{mark_hazards, set_mark};
use super::placement::Placement;
use super::sites::Targets;
use super::way::Way;
use super::{monitors, roles, tabulate};
use crate::Reason;
use crate::changes::{CatchAll, Changes, Insert, Local};
use crate::code::Code;
use crate::limits::MAX_CODE_LEN;
use crate::opcode::IADD;
use crate::pool_additions::{Constant, PoolAdditions};
use crate::scan::Scan;
use crate::snippet::Snippet;

/// Hands out the numbers that probes pass to their hook, and keeps what they mean.
pub trait Counters {
    /// Counters for the method that was planned with `id`. They are in use only if it comes out as
    /// [`Outcome::Probed`](crate::Outcome::Probed). `None` if there are none left.
    fn for_lines(&mut self, id: u32, flow: Flow) -> Option<Slots>;

    /// One counter for the calls of a method that has no room for more.
    fn for_calls(&mut self, id: u32) -> Option<u32>;

    /// The class file as it was compiled, if it can be found. It is asked for only if JaCoCo has changed the class.
    fn original_class(&mut self) -> Option<Vec<u8>> {
        None
    }
}

/// The first of each of a flow's two runs of counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slots {
    pub edges: u32,
    pub losses: u32,
}

/// Plans the probes for the methods of one class.
#[derive(Default)]
pub(crate) struct Weaver<'a> {
    graph: Graph<'a>,
    fields: Option<OwnFields>,
    brief_calls: BriefCalls<'a>,
    original: Option<OriginalBranches>,
    targets: Targets,
}

impl<'a> Weaver<'a> {
    pub fn changes(
        &mut self,
        pool: &mut PoolAdditions<'a>,
        code: &Code<'a>,
        scan: &Scan<'a, '_>,
        (hook, id): (&'a str, u32),
        counters: &mut dyn Counters,
    ) -> Result<Changes, Reason> {
        let graph = &mut self.graph;
        if code.instructions.len() == MAX_CODE_LEN {
            return Err(Reason::CodeTooLong);
        }
        graph.read(code)?;
        jacoco_probes::mark(graph, code, || {
            let read =
                || counters.original_class().and_then(|it| OriginalBranches::read(&it)).unwrap_or_default();
            self.original.get_or_insert_with(read)
        });
        roles::mark(graph, code, scan.state_machine)?;
        let fields = self.fields.get_or_insert_with(|| OwnFields::new(code.class));
        hazards::mark(graph, code, scan, fields, &mut self.brief_calls)?;
        if scan.info.has_monitor {
            monitors::bar_probes(graph, code)?;
        }
        let placement =
            Placement::new(graph, &|it| fields.may_initialise(code.class, it), scan.state_machine);
        let mut spots = Vec::with_capacity(placement.counted.len());
        for (counter, &edge) in (0..).zip(&placement.counted).filter(|it| *it.1 != Way::Return(0)) {
            let mut spot = edge.spot(graph).ok_or(Reason::Monitors)?;
            // A handler would run in a call that has not been counted.
            spot.is_protected &= counter as usize >= placement.call_edges || scan.state_machine.is_some();
            spots.push((counter, edge, spot));
        }
        if spots.len() * SHORTEST_COUNTER > MAX_CODE_LEN {
            return Err(Reason::CodeTooLong);
        }

        let sites = self.targets.sites(graph, code, &placement.counted);
        let flow = tabulate::flow(graph, code, &placement, sites);
        let losses = flow.loss_counters();
        let slots = counters.for_lines(id, flow).ok_or(Reason::NoCounters)?;

        let call = Snippet::default().then_call(pool, Constant::Hook(hook, "(I)V"))?;
        let mut count = |slot: u32| Snippet::push_int(pool, slot as i32).map(|push| push.then(&call));
        let max_stack = code.max_stack.checked_add(1).ok_or(Reason::TooMany("operand stack slots"))?;
        let entry = placement.counted.iter().take(2).position(|&it| it == Way::Return(0));
        let entry = entry.map(|counter| count(slots.edges + counter as u32)).transpose()?.unwrap_or_default();
        let mut changes = Changes { entry, max_stack, ..Changes::none(code) };
        changes.inserts.reserve(spots.len() + losses);
        for &(counter, _, spot) in &spots {
            changes.inserts.push(Insert { code: count(slots.edges + counter)?, ..spot });
        }
        if losses == 1 {
            changes.unwind = count(slots.losses)?;
        } else if losses > 1 {
            code.max_locals.checked_add(1).ok_or(Reason::TooMany("local variables"))?;
            // exception -> exception, mark, first -> exception
            let first = Snippet::push_int(pool, slots.losses as i32)?;
            changes.unwind = Snippet::load_int(code.max_locals).then(&first).then(&[IADD]).then(&call);
            changes.local = Local::MarkInCatchAll;
        }
        if tabulate::handlers_see_losses(graph) {
            changes.local = Local::Mark;
            changes.entry = changes.entry.then(&set_mark(pool, code, 0)?);
            let mut handlers: Vec<_> = code.handlers().map(|it| graph.index(it.target)).collect();
            handlers.sort_unstable();
            for &(_, edge, spot) in &spots {
                if matches!(edge, Way::Entry(index) if handlers.binary_search(&index).is_ok()) {
                    changes.inserts.push(Insert { code: changes.unwind, ..spot });
                }
            }
        }
        if losses > 0 {
            changes.max_stack =
                changes.max_stack.checked_add(1).ok_or(Reason::TooMany("operand stack slots"))?.max(3);
            let ranges = mark_hazards(graph, pool, code, &mut changes)?;
            changes.catch_alls.push(CatchAll { before_super: false, ranges });
        }
        Ok(changes)
    }
}

const SHORTEST_COUNTER: usize = 4;
