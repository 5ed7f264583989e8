//! Tells JaCoCo's instructions from the program's.
//!
//! ```text
//! aload array; push n; iconst_1; bastore     a probe
//! ifne L; PROBE; goto T; L:                  was `ifeq T`
//! switch; PROBE; goto T                      was a case that led straight to T
//! ```

use rustc_hash::FxHashMap;

use super::flow::Role;
use super::graph::{Graph, Op};
use crate::class::Class;
use crate::code::Code;
use crate::instruction::{Instruction, Kind};
use crate::jacoco;
use crate::opcode::*;

const PROBE_LEN: usize = 4;

/// The opcodes of each method's conditional branches before JaCoCo inverted some, by name and descriptor.
#[derive(Default)]
pub(super) struct OriginalBranches(FxHashMap<Vec<u8>, Vec<u8>>);

impl OriginalBranches {
    pub fn read(class_file: &[u8]) -> Option<Self> {
        let (class, mut methods) = (Class::parse(class_file).ok()?, FxHashMap::default());
        for method in &class.methods().ok()? {
            let code = Code::parse(&class, method).ok().filter(|it| jacoco::prologue_end(it).is_none())?;
            let branches = Instruction::all(code.instructions).filter(Instruction::is_conditional);
            methods
                .insert([method.name, method.descriptor].concat(), branches.map(|it| it.opcode()).collect());
        }
        Some(Self(methods))
    }
}

pub(super) fn mark<'o>(
    graph: &mut Graph<'_>,
    code: &Code<'_>,
    original: impl FnOnce() -> &'o OriginalBranches,
) {
    let Some(store) = jacoco::prologue_end(code) else { return };
    let (array, body) = (store.reference_local(ASTORE, ASTORE_0), graph.index(store.end()));
    let ops = &mut graph.ops;
    ops[..body].iter_mut().for_each(|op| op.role = Role::Foreign);
    // No other instruction reads that local.
    for index in body..ops.len().saturating_sub(PROBE_LEN) {
        let is_probe = ops[index].instruction.reference_local(ALOAD, ALOAD_0) == array
            && ops[index + PROBE_LEN - 1].instruction.opcode() == BASTORE;
        ops[index..][..PROBE_LEN].iter_mut().filter(|_| is_probe).for_each(|op| op.role = Role::Foreign);
    }

    let branches: Vec<usize> = (0..ops.len()).filter(|&it| ops[it].instruction.is_conditional()).collect();
    let original = original().0.get(&[code.method.name, code.method.descriptor].concat());
    let original = original.filter(|opcodes| opcodes.len() == branches.len());
    for (nth, &branch) in branches.iter().enumerate() {
        let Some(goto) = detour_at(ops, branch + 1) else { continue };
        let was_inverted = match original {
            Some(opcodes) => opcodes[nth] != ops[branch].instruction.opcode(),
            None => !starts_line_with_call(&ops[goto + 1..]),
        };
        if was_inverted && ops[branch].instruction.branch_target() == ops[goto].instruction.end() {
            ops[goto].role = Role::Foreign;
        }
    }
    for index in 0..ops.len() {
        let mut last = Some(index).filter(|_| ops[index].instruction.kind == Kind::Switch);
        while let Some(goto) = last.and_then(|last| detour_at(ops, last + 1)) {
            (ops[goto].role, last) = (Role::Foreign, Some(goto));
        }
    }
}

/// The index of the `goto`, if one follows a probe at `index`. JaCoCo's own starts no line.
fn detour_at(ops: &[Op<'_>], index: usize) -> Option<usize> {
    let (probe, goto) = (ops.get(index)?, ops.get(index + PROBE_LEN)?);
    let is_detour = probe.role == Role::Foreign && !probe.starts_line && !probe.is_entry;
    (is_detour && goto.instruction.opcode() == GOTO && !goto.is_target() && !goto.starts_line)
        .then_some(index + PROBE_LEN)
}

/// `if (done) break;` looks just like an inverted branch. But JaCoCo puts a probe before a line with a call if the
/// code before falls into it, as that after a branch did.
fn starts_line_with_call(ops: &[Op<'_>]) -> bool {
    let [first, rest @ ..] = ops else { return false };
    let mut line = std::iter::once(first).chain(rest.iter().take_while(|op| !op.starts_line));
    first.starts_line && line.any(|op| op.instruction.kind == Kind::Invoke)
}
