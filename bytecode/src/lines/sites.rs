//! Finds the calls, allocations, throws and catches of a method, and names their targets.

use rustc_hash::FxHashMap;

use super::flow::{Role, Site, SiteKind};
use super::graph::Graph;
use super::target::Target;
use super::way::Way;
use crate::code::Code;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;
use crate::pool::{Pool, decode_name};
use crate::{coroutine, descriptor};

/// The targets of one class.
#[derive(Default)]
pub(super) struct Targets {
    /// By opcode and operand.
    known: FxHashMap<(u8, u16), Target>,
    text: Vec<u8>,
}

impl Targets {
    pub fn sites(&mut self, graph: &Graph<'_>, code: &Code<'_>, counted: &[Way]) -> Box<[Site]> {
        let pool = &code.class.pool;
        self.known.reserve((pool.count() / 8).saturating_sub(self.known.len()));
        let mut sites = Vec::with_capacity(counted.len() * 2);
        for (index, op) in graph.ops.iter().enumerate().filter(|(_, op)| op.role != Role::Foreign) {
            let instruction = &op.instruction;
            let (kind, target) = match instruction.opcode() {
                INVOKESPECIAL => (SiteKind::SpecialCall, self.named_by(instruction, pool)),
                INVOKEVIRTUAL..=INVOKEDYNAMIC => (SiteKind::Call, self.named_by(instruction, pool)),
                NEW | NEWARRAY | ANEWARRAY | MULTIANEWARRAY => {
                    (SiteKind::New, self.named_by(instruction, pool))
                }
                ATHROW => (
                    SiteKind::Throw,
                    Target::of_type(&dotted(&thrown_at(graph, code, index).unwrap_or_default())),
                ),
                _ => continue,
            };
            sites.push(Site { kind, at: op.step, target });
        }
        if coroutine::resumes_a_function(code) {
            // It is no call.
            sites.pop();
        }
        for (edge, counted) in counted.iter().enumerate() {
            if let Way::Entry(index) = *counted
                && let Some(types) = caught_at(code, graph.ops[index].instruction.pc)
            {
                sites.push(Site {
                    kind: SiteKind::Catch,
                    at: edge as u16,
                    target: Target::of_type(&dotted(&types)),
                });
            }
        }
        sites[..].into()
    }

    fn named_by(&mut self, instruction: &Instruction<'_>, pool: &Pool<'_>) -> Target {
        let opcode = instruction.opcode();
        let operand = if opcode == NEWARRAY { instruction.bytes[1].into() } else { instruction.pool_index() };
        *self.known.entry((opcode, operand)).or_insert_with(|| {
            if instruction.kind != Kind::Invoke {
                return Target::of_type(&allocated(opcode, operand, pool));
            }
            let owner = pool.method_owner(operand).unwrap_or(b"invokedynamic");
            let (name, descriptor) = pool.name_and_type(operand).unwrap_or_default();
            self.text.clear();
            self.text.extend(owner.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }));
            Target::of_method([&decode_name(&self.text), &decode_name(name), &decode_name(descriptor)])
        })
    }
}

fn dotted(name: &[u8]) -> String {
    decode_name(name).replace('/', ".")
}

/// The type as Java source spells it.
fn allocated(opcode: u8, operand: u16, pool: &Pool<'_>) -> String {
    // By `atype` (6.5.newarray).
    const PRIMITIVES: &[u8] = b"????ZCFDBSIJ";
    let element = match opcode {
        NEWARRAY => descriptor::source_name(PRIMITIVES.get(operand.into()..=operand.into()).unwrap_or(b"?")),
        _ => match pool.class_name(operand).unwrap_or_default() {
            array @ [b'[', ..] => descriptor::source_name(array),
            class => dotted(class),
        },
    };
    if matches!(opcode, NEWARRAY | ANEWARRAY) { element + "[]" } else { element }
}

/// The types that the handler at `pc` names. A `finally` names none.
fn caught_at(code: &Code<'_>, pc: usize) -> Option<Vec<u8>> {
    let mut types = Vec::new();
    for name in code
        .handlers()
        .filter(|it| it.target == pc)
        .filter_map(|it| code.class.pool.class_name(it.catch_type))
    {
        if !types.contains(&name) {
            types.push(name);
        }
    }
    (!types.is_empty()).then(|| types.join(&b" | "[..]))
}

/// The type of what the `athrow` at `index` throws, if the straight code before it names one.
fn thrown_at(graph: &Graph<'_>, code: &Code<'_>, index: usize) -> Option<Vec<u8>> {
    let pool = &code.class.pool;
    // The value sought is on top of the stack, or in this local.
    let mut local = None;
    for index in (0..=index).rev() {
        let op = &graph.ops[index];
        if op.is_target() || !graph.is_fallen_into(index) || index == 0 {
            let is_caught = local.is_none() && op.jumps_in == 0 && !graph.is_fallen_into(index);
            return caught_at(code, op.instruction.pc).filter(|_| is_caught);
        }
        let before = &graph.ops[index - 1].instruction;
        match (local, before.opcode()) {
            _ if graph.ops[index - 1].role == Role::Foreign => {}
            (Some(_), _) if local == before.reference_local(ASTORE, ASTORE_0) => local = None,
            (Some(_), _) => {}
            (None, CHECKCAST) => return pool.class_name(before.pool_index()).map(<[u8]>::to_vec),
            (None, INVOKEVIRTUAL..=INVOKEDYNAMIC) => {
                let (name, method_type) = pool.name_and_type(before.pool_index())?;
                let returned = || descriptor::split(method_type)?.1.strip_prefix(b"L")?.strip_suffix(b";");
                let class =
                    if name == b"<init>" { pool.method_owner(before.pool_index()) } else { returned() };
                return class.map(<[u8]>::to_vec);
            }
            (None, _) => local = Some(before.reference_local(ALOAD, ALOAD_0)?),
        }
    }
    None
}
