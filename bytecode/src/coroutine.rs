//! The state machine that Kotlin makes of a `suspend` function or lambda. The method is entered again for each
//! resumption, and a switch on its continuation's `label` finds the place to go on from.

use crate::bytes::{Put, u16_at};
use crate::code::Code;
use crate::descriptor;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;

const LAST_PARAMETER: &[u8] = b"Lkotlin/coroutines/Continuation;)Ljava/lang/Object;";
/// The body of a lambda, and the method by which a function's continuation resumes it.
const INVOKE_SUSPEND: &[u8] = b"invokeSuspend";

#[derive(Clone, Copy)]
pub(crate) struct StateMachine {
    pub switch_pc: usize,
    /// Where a call goes on from the switch, and a resumption never does.
    pub start_pc: usize,
    /// The constants of the continuation's class and of its field.
    class: u16,
    label: u16,
    /// The local that holds a function's continuation. A lambda is its own.
    parameter: Option<u8>,
}

impl StateMachine {
    /// It finds one that has probes too, whoever put them there.
    pub fn find(code: &Code<'_>, transfers: &[Instruction<'_>]) -> Option<Self> {
        let (method, pool) = (code.method, &code.class.pool);
        let is_lambda = method.name == INVOKE_SUSPEND;
        may_suspend(method.name, method.descriptor).then_some(())?;
        let switch = transfers.iter().find(|it| it.kind == Kind::Switch)?;
        let prologue = || Instruction::all(&code.instructions[..switch.pc]);
        let label = u16_at(prologue().last().filter(|it| it.opcode() == GETFIELD)?.bytes, 1);
        let class = pool.field_owner(label).filter(|_| pool.member_name(label) == Some(b"label"))?;
        let is_continuation =
            is_lambda || prologue().any(|it| it.opcode() == INSTANCEOF && it.pool_index() == class);
        (is_continuation && prologue().any(|it| it.calls(pool, b"getCOROUTINE_SUSPENDED"))).then_some(())?;
        let slots: usize = method.signature().ok()?.0.map(descriptor::slots).sum();
        let last = u8::try_from(slots.checked_sub(method.is_static().into())?).ok()?;
        let (_, start_pc) = switch.switch_targets().nth(1)?;
        Some(Self { switch_pc: switch.pc, start_pc, class, label, parameter: (!is_lambda).then_some(last) })
    }

    /// `-> state`, which is negative in a resumption. A branch may lead to its end.
    pub fn test(&self) -> Vec<u8> {
        let mut code = Vec::new();
        let mut emit = |opcodes: &[u8], operand: u16| {
            code.extend_from_slice(opcodes);
            code.put_u16(operand);
        };
        if let Some(local) = self.parameter {
            // A function that calls itself passes a continuation of the same class, without the label's sign.
            emit(&[ICONST_0, ALOAD, local, INSTANCEOF], self.class);
            emit(&[IFEQ], 12);
            emit(&[POP, ALOAD, local, CHECKCAST], self.class);
            emit(&[GETFIELD], self.label);
        } else {
            emit(&[ALOAD_0, GETFIELD], self.label);
            code.push(INEG);
        }
        code
    }
}

/// Whether it is a `suspend` function or lambda. One that only ends in a call of another has no state machine.
pub fn may_suspend(name: &[u8], descriptor: &[u8]) -> bool {
    name == INVOKE_SUSPEND || descriptor.ends_with(LAST_PARAMETER)
}

/// Whether the method is that by which a continuation resumes its function.
pub(crate) fn resumes_a_function(code: &Code<'_>) -> bool {
    code.method.name == INVOKE_SUSPEND
        && code.class.super_name() == Some(b"kotlin/coroutines/jvm/internal/ContinuationImpl")
}
