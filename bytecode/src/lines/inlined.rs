//! Finds the copies of functions and lambdas that Kotlin has inlined. It declares a variable over each, named
//! `$i$f$FUNCTION` or `$i$a$LAMBDA`, and stores 0 in it first.

use super::flow::{Inlined, Role};
use super::graph::Graph;
use crate::bytes::u16_at;
use crate::code::Code;
use crate::opcode::*;

const FUNCTION: &[u8] = b"$i$f$";
const LAMBDA: &[u8] = b"$i$a$";

/// The copies, outermost first, and whether the method is itself an inline function.
pub(super) fn copies(graph: &Graph<'_>, code: &Code<'_>) -> (Box<[Inlined]>, bool) {
    let marker = |entry: &[u8]| {
        let name = code
            .class
            .pool
            .utf8(u16_at(entry, 4))
            .filter(|it| it.starts_with(FUNCTION) || it.starts_with(LAMBDA))?;
        let (start, len) = (usize::from(u16_at(entry, 0)), usize::from(u16_at(entry, 2)));
        let index = |pc| graph.ops.partition_point(|op| op.instruction.pc < pc);
        // Newer compilers number each copy after a backslash.
        let name = name.split(|&byte| byte == b'\\').next()?;
        Some((index(start)..index(start + len), name, u16_at(entry, 8))).filter(|it| !it.0.is_empty())
    };
    let mut markers: Vec<_> = code.table(b"LocalVariableTable", 10).filter_map(marker).collect();
    markers.sort_by_key(|(range, ..)| range.start);
    let mut copies: Vec<Inlined> = Vec::with_capacity(markers.len());
    for (nth, (range, name, local)) in markers.iter().enumerate() {
        // A suspension or a `finally` block cuts a copy's variable in parts.
        let before = graph.ops[..range.start].iter().rev().find(|op| op.role != Role::Foreign);
        let is_new = before.is_some_and(|op| {
            op.role != Role::Machinery
                && matches!(op.instruction.bytes, [ISTORE | ISTORE_0..=ISTORE_3, ..] | [WIDE, ISTORE, ..])
        });
        let earlier =
            markers[..nth].iter().rposition(|it| (it.1, it.2) == (name, *local)).filter(|_| !is_new);
        copies.push(Inlined {
            first_step: graph.ops[range.start].step,
            last_step: graph.ops[range.end - 1].step,
            original: markers.iter().position(|it| it.1 == *name).unwrap_or(nth) as u16,
            copy: earlier.map_or(nth as u16, |it| copies[it].copy),
        });
    }
    // Only there does the variable start before the first line.
    let is_own = |(range, name, _): &(std::ops::Range<usize>, &[u8], u16)| {
        name.strip_prefix(FUNCTION) == Some(code.method.name)
            && graph.ops[range.start.saturating_sub(1)].line == 0
    };
    (copies.into(), markers.first().is_some_and(is_own))
}
