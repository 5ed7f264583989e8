//! Which instructions can fail to reach the next. Each that is proved not to saves a few bytes of probe.

use rustc_hash::FxHashMap;

use super::brief_calls::BriefCalls;
use super::flow::Role;
use super::graph::{Graph, Hazard, Op};
use crate::bytes::u16_at;
use crate::class::{ACC_FINAL, ACC_STATIC, Class};
use crate::code::Code;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;
use crate::scan::Scan;
use crate::this_tracker::This;
use crate::{Reason, constructor, descriptor};

/// The access flags of the fields that a class declares, by the constants of their names and types.
pub(super) struct OwnFields(FxHashMap<(u16, u16), u16>);

impl OwnFields {
    pub fn new(class: &Class<'_>) -> Self {
        let mut fields = FxHashMap::default();
        // The walk to the methods has already succeeded.
        let _ = class.read_fields(|[access, name, descriptor]| _ = fields.insert((name, descriptor), access));
        Self(fields)
    }

    fn access(&self, class: &Class<'_>, instruction: &Instruction<'_>) -> Option<u16> {
        let index = instruction.pool_index();
        class.pool.field_owner(index).filter(|&owner| owner == class.this_class)?;
        self.0.get(&class.pool.field_key(index)?).copied()
    }

    /// A field that is named through this class may be an interface's, which has an initialiser of its own.
    pub fn may_initialise(&self, class: &Class<'_>, instruction: &Instruction<'_>) -> bool {
        match instruction.opcode() {
            GETSTATIC | PUTSTATIC => self.access(class, instruction).is_none(),
            _ => instruction.may_initialise(&class.pool, class.this_class),
        }
    }

    /// Whether the field instruction links without fail, and starts or awaits no initialiser (5.4.3.2, 5.5).
    fn links(&self, code: &Code<'_>, instruction: &Instruction<'_>) -> bool {
        let (method, Some(access)) = (code.method, self.access(code.class, instruction)) else {
            return false;
        };
        let (is_static, is_final) = (access & ACC_STATIC != 0, access & ACC_FINAL != 0);
        match instruction.opcode() {
            // An instance can outlive an initialiser that failed.
            GETSTATIC => is_static && method.is_static(),
            PUTSTATIC => is_static && method.is_static() && (!is_final || method.name == b"<clinit>"),
            GETFIELD => !is_static,
            _ => !is_static && (!is_final || method.is_constructor()),
        }
    }
}

pub(super) fn mark<'a>(
    graph: &mut Graph<'_>,
    code: &Code<'a>,
    scan: &Scan<'_, '_>,
    fields: &OwnFields,
    brief_calls: &mut BriefCalls<'a>,
) -> Result<(), Reason> {
    let pool = &code.class.pool;
    let has_this = !code.method.is_static() && !graph.ops.iter().any(stores_local_0);
    let mut this = This::ON_ENTRY;
    let mut previous: &[u8] = &[];
    for op in &mut graph.ops {
        let instruction = &op.instruction;
        if op.is_target() {
            (this, previous) = (This::ON_ENTRY, &[]);
        }
        let is_safe = match instruction.opcode() {
            GETSTATIC | PUTSTATIC => fields.links(code, instruction),
            GETFIELD => this.is_on_stack(0) && fields.links(code, instruction),
            PUTFIELD => {
                let value = pool.name_and_type(instruction.pool_index()).map(|(_, it)| descriptor::slots(it));
                value.is_some_and(|slots| this.is_on_stack(slots)) && fields.links(code, instruction)
            }
            BASTORE => op.role == Role::Foreign,
            IDIV | IREM => pushes_int_other_than_0(previous),
            // `monitors` checks that the exits match the entries.
            MONITOREXIT => true,
            INVOKESPECIAL => pool.is_object_constructor(instruction.pool_index()),
            _ => !instruction.can_throw(pool),
        };
        op.hazard = match instruction.kind {
            _ if op.is_jsr() => Hazard::Leaves,
            _ if is_safe => Hazard::None,
            Kind::Fallible | Kind::LoadConstant => Hazard::Throws,
            // In a `try`, the marks would be longer than the counter.
            Kind::Invoke if !op.in_try && brief_calls.has(code.class, fields, instruction, 0) => {
                Hazard::Throws
            }
            _ => Hazard::Leaves,
        };
        if has_this && (this != This::ON_ENTRY || instruction.opcode() == ALOAD_0) {
            let next = this.after(instruction, pool).filter(|next| !next.is_initialized());
            this = next.filter(|_| instruction.falls_through() && !op.is_jsr()).unwrap_or(This::ON_ENTRY);
        }
        previous = instruction.bytes;
    }
    if code.must_initialize_this() && graph.ops.iter().any(|op| op.hazard == Hazard::Throws) {
        count_past_hazards_before_super(graph, code, scan)?;
    }
    Ok(())
}

/// The handler that counts losses has a frame that fits only once `this` is initialised.
fn count_past_hazards_before_super(
    graph: &mut Graph<'_>,
    code: &Code<'_>,
    scan: &Scan<'_, '_>,
) -> Result<(), Reason> {
    let after = constructor::catch_alls(code, scan)?.into_iter().find(|it| !it.before_super);
    let ranges = after.map(|it| it.ranges).unwrap_or_default();
    for op in graph.ops.iter_mut().filter(|op| op.hazard == Hazard::Throws) {
        let pc = op.instruction.pc;
        if !ranges.get(ranges.partition_point(|range| range.end <= pc)).is_some_and(|it| it.contains(&pc)) {
            op.hazard = Hazard::Leaves;
        }
    }
    Ok(())
}

fn stores_local_0(op: &Op<'_>) -> bool {
    match *op.instruction.bytes {
        [opcode @ ISTORE_0..=ASTORE_3] => (opcode - ISTORE_0).is_multiple_of(4),
        [ISTORE..=ASTORE, 0] | [WIDE, ISTORE..=ASTORE, 0, 0] => true,
        _ => false,
    }
}

fn pushes_int_other_than_0(bytes: &[u8]) -> bool {
    match *bytes {
        [opcode @ ICONST_M1..=ICONST_5] => opcode != ICONST_0,
        [BIPUSH, value] => value != 0,
        [SIPUSH, ..] => u16_at(bytes, 1) != 0,
        _ => false,
    }
}
