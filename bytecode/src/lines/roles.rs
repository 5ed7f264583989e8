//! Finds the instructions whose counts are not those of the line that the compiler gave them.

use super::flow::Role;
use super::graph::{Graph, Op, targets_of};
use crate::Reason;
use crate::code::Code;
use crate::coroutine::StateMachine;
use crate::frames::Frames;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;
use crate::pool::Pool;

pub(super) fn mark(
    graph: &mut Graph<'_>,
    code: &Code<'_>,
    machine: Option<StateMachine>,
) -> Result<(), Reason> {
    let mut own = Own::new(graph);
    if let Some(machine) = machine {
        own.mark_state_machine(machine);
    }
    own.mark_pattern_switches(&code.class.pool);
    own.mark_lone_branches();
    own.mark_early_operands();
    own.mark_tails(code)
}

/// A method's instructions without those that another tool added. A place is an index into these.
struct Own<'g, 'a> {
    graph: &'g mut Graph<'a>,
    indexes: Vec<usize>,
}

impl<'g, 'a> Own<'g, 'a> {
    fn new(graph: &'g mut Graph<'a>) -> Self {
        let (mut indexes, mut starts_line) = (Vec::with_capacity(graph.ops.len()), false);
        for (index, op) in graph.ops.iter_mut().enumerate() {
            op.starts_line |= starts_line;
            starts_line = op.starts_line && op.role == Role::Foreign;
            indexes.extend((op.role != Role::Foreign).then_some(index));
        }
        Self { graph, indexes }
    }

    fn op(&self, place: usize) -> Op<'a> {
        self.graph.ops[self.indexes[place]]
    }

    /// The first place from this offset on.
    fn place(&self, pc: usize) -> usize {
        self.indexes.partition_point(|&index| index < self.graph.index(pc))
    }

    fn set(&mut self, places: impl IntoIterator<Item = usize>, role: Role) {
        for place in places {
            let op = &mut self.graph.ops[self.indexes[place]];
            op.role = op.role.max(role);
        }
    }

    /// All up to the switch, each return that suspends, and each block that restores the locals after that.
    fn mark_state_machine(&mut self, machine: StateMachine) {
        let switch = self.place(machine.switch_pc);
        self.set(0..=switch, Role::Machinery);
        for (_, pc) in self.op(switch).instruction.switch_targets().filter(|it| it.1 != machine.start_pc) {
            let (first, after) = (self.place(pc), &self.graph.ops[self.graph.index(pc) + 1..]);
            let end = after.iter().find(|op| op.is_target()).map(|op| self.place(op.instruction.pc));
            let suspends =
                first > 2 && matches!(self.op(first - 3).instruction.opcode(), IF_ACMPEQ | IF_ACMPNE);
            let is_default = self.graph.ops[self.graph.index(pc)].instruction.opcode() == NEW;
            let start = if suspends && !is_default { first - 2 } else { first };
            self.set(start..end.unwrap_or(self.indexes.len()), Role::Machinery);
        }
    }

    /// A failed guard starts the search for a case anew. javac also nests a search for a record's component, and
    /// gives it the line of the last case.
    fn mark_pattern_switches(&mut self, pool: &Pool<'_>) {
        let is_load = |it: &Instruction<'_>| matches!(it.opcode(), ILOAD..=ALOAD_3);
        let mut searches = Vec::new();
        for place in 0..self.indexes.len() {
            let it = &self.op(place).instruction;
            if it.kind == Kind::Switch && place > 0 && is_search(&self.op(place - 1).instruction, pool) {
                // iconst_0; istore from; load value; [valueOf]; iload from; invokedynamic; switch
                let is_operand = |it: &Instruction<'_>| {
                    is_load(it) || it.calls(pool, b"valueOf") || it.opcode() == CHECKCAST
                };
                let operands = (0..place - 1).rev().take_while(|&it| is_operand(&self.op(it).instruction));
                let first = operands.last().unwrap_or(place);
                searches.push(first);
                self.set(first.saturating_sub(2)..=place, Role::Machinery);
            } else if it.opcode() == GOTO && searches.contains(&self.place(it.branch_target())) {
                // push next case; istore from; goto search
                self.set(place - 2..=place, Role::Machinery);
            }
        }
    }

    /// ecj gives a loop's test the line of its `for`, and the jump over a `catch` block the line of that.
    fn mark_lone_branches(&mut self) {
        for place in 0..self.indexes.len().saturating_sub(1) {
            let Op { instruction, starts_line, .. } = self.op(place);
            let is_alone = starts_line && (!instruction.falls_through() || self.op(place + 1).starts_line);
            if instruction.kind == Kind::Branch && is_alone {
                self.set([place], Role::Glue);
            }
        }
    }

    /// javac gives the first operands of `a() && b()` the line of the operator, and a record that it takes apart the
    /// line of the last case.
    fn mark_early_operands(&mut self) {
        let mut first = None;
        for place in 0..self.indexes.len() {
            let op = self.op(place);
            if op.starts_line {
                let operands = first.filter(|&first| self.op(first).line > op.line).map(|first| first..place);
                self.set(operands.unwrap_or_default(), Role::Glue);
                first = Some(place);
            }
            first = first.filter(|_| !ends_statement(&op.instruction) && (op.starts_line || !op.is_target()));
        }
    }

    /// Where the arms of an expression meet, the code that takes their value has the last arm's line for lack of
    /// one of its own. Such a tail lasts until something that must be written on that line: a call, or a statement.
    fn mark_tails(&mut self, code: &Code<'_>) -> Result<(), Reason> {
        let mut is_entered_from_elsewhere = vec![false; self.indexes.len() + 1];
        let (mut in_tail, mut in_expression) = (false, false);
        let (mut targets, mut in_expressions) = (Vec::new(), None);
        for place in 0..self.indexes.len() {
            let op = self.op(place);
            let it = &op.instruction;
            in_tail = (in_tail || is_entered_from_elsewhere[place]) && !op.starts_line;
            in_expression &= in_tail;
            if in_tail {
                let places = match &mut in_expressions {
                    Some(places) => places,
                    None => in_expressions.insert(self.frames_with_operands(code)?),
                };
                // Old classes have no frames.
                let takes_value = is_entered_from_elsewhere[place] && matches!(it.opcode(), ISTORE..=LXOR);
                in_expression |= takes_value || places.binary_search(&place).is_ok();
                let (is_glue, goes_on) = match it.kind {
                    Kind::Branch if !it.falls_through() => (true, false),
                    Kind::Invoke => [is_implicit(it, &code.class.pool, in_expression); 2].into(),
                    Kind::Return | Kind::Throw if self.may_end_finally(place) => (true, false),
                    _ if ends_statement(it) => {
                        (in_expression, std::mem::take(&mut in_expression) && it.falls_through())
                    }
                    _ => (true, true),
                };
                self.set(is_glue.then_some(place), Role::Glue);
                in_tail = goes_on;
            }
            self.jumps_from(place, &mut targets);
            for &target in targets.iter().filter(|&&it| it > place && it < self.indexes.len()) {
                is_entered_from_elsewhere[target] |=
                    self.op(target).line != op.line || self.op(place).role == Role::Glue;
            }
        }
        Ok(())
    }

    /// A `finally` block is followed by a load of what to return or throw. In `if (a || b) return c;` a branch is.
    fn may_end_finally(&self, place: usize) -> bool {
        let before = |by: usize| self.op(place.saturating_sub(by)).instruction;
        matches!(before(1).opcode(), ILOAD..=ALOAD_3) && !before(2).is_conditional()
    }

    /// The places that a branch or a switch led to before another tool added detours.
    fn jumps_from(&self, place: usize, targets: &mut Vec<usize>) {
        let (ops, index) = (&self.graph.ops, self.indexes[place]);
        targets_of(&ops[index].instruction, targets);
        let detour = |index: usize| {
            let mut foreign = ops[index..].iter().take_while(|op| op.role == Role::Foreign);
            foreign.find(|op| op.instruction.opcode() == GOTO).map(|op| op.instruction.branch_target())
        };
        let inverted = ops[index].instruction.is_conditional().then(|| detour(index + 1)).flatten();
        for target in targets {
            *target = self.place(inverted.or_else(|| detour(self.graph.index(*target))).unwrap_or(*target));
        }
    }

    /// The places whose frames have something on the operand stack, in order.
    fn frames_with_operands(&self, code: &Code<'_>) -> Result<Vec<usize>, Reason> {
        let (mut frames, mut places) = (Frames::new(code)?, Vec::new());
        while let Some(frame) = frames.next()? {
            places.extend((!frame.stack.is_empty()).then(|| self.place(frame.pc)));
        }
        Ok(places)
    }
}

fn is_search(instruction: &Instruction<'_>, pool: &Pool<'_>) -> bool {
    instruction.opcode() == INVOKEDYNAMIC
        && matches!(pool.member_name(instruction.pool_index()), Some(b"typeSwitch" | b"enumSwitch"))
}

/// Whether a compiler would make the call without naming its line: to construct, to box or to join strings.
fn is_implicit(call: &Instruction<'_>, pool: &Pool<'_>, in_expression: bool) -> bool {
    let (Some(owner), Some(name)) =
        (pool.method_owner(call.pool_index()), pool.member_name(call.pool_index()))
    else {
        return true;
    };
    let converts = owner.starts_with(b"java/lang/") && (name == b"valueOf" || name.ends_with(b"Value"));
    let helpers: [&[u8]; 3] =
        [b"java/lang/StringBu", b"kotlin/jvm/internal/", b"kotlin/coroutines/jvm/internal/"];
    name == b"<init>" || in_expression && (converts || helpers.iter().any(|it| owner.starts_with(it)))
}

fn ends_statement(instruction: &Instruction<'_>) -> bool {
    !matches!(instruction.kind, Kind::Quiet | Kind::Fallible | Kind::LoadConstant)
        || matches!(instruction.opcode(), ISTORE..=POP2 | IINC | WIDE | PUTSTATIC | PUTFIELD)
}
