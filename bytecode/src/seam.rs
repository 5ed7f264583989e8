//! The hooks of [`Plan::Seam`](crate::Plan::Seam). They name no field and no type of the class, so they fit any version of it.

use crate::changes::{CatchAll, Changes, Local};
use crate::code::Code;
use crate::opcode::{ACONST_NULL, DUP, POP2};
use crate::pool_additions::{Constant, PoolAdditions};
use crate::snippet::Snippet;
use crate::{Reason, THREW, descriptor};

const ENTER: &str = "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;I)J";
const EXIT: &str = "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;IJ)V";
/// With more, the hooks would need `wide` instructions, and outgrow a snippet.
const MAX_LOCALS: u16 = 251;

pub(crate) fn changes<'a>(
    pool: &mut PoolAdditions<'a>,
    code: &Code<'a>,
    (enter, exit): (&'a str, &'a str),
    number: u32,
) -> Result<Changes, Reason> {
    let token =
        Some(code.max_locals).filter(|&it| it <= MAX_LOCALS).ok_or(Reason::TooMany("local variables"))?;
    let max_stack = code.max_stack.max(1).checked_add(7).ok_or(Reason::TooMany("operand stack slots"))?;
    let (null, mut changes) = (Snippet::of(&[ACONST_NULL]), Changes { max_stack, ..Changes::none(code) });
    let operands = operand_locals(code)?.map(|local| local.map_or(null, Snippet::load_reference));
    // operands -> operands, number -> token
    let enter = Snippet::push_int(pool, number as i32)?.then_call(pool, Constant::Hook(enter, ENTER))?;
    if code.must_initialize_this() {
        changes.exit = operands[0].then(&operands[1]).then(&operands[2]).then(&enter).then(&[POP2]);
        return Ok(changes);
    }

    // The method may reuse its parameters' locals, so the exit loads copies.
    let mut copies = Snippet::default();
    for (operand, copy) in operands.iter().zip(token + 2..) {
        changes.entry = changes.entry.then(operand).then(&[DUP]).then(&Snippet::store_reference(copy));
        copies = copies.then(&Snippet::load_reference(copy));
    }
    changes.entry = changes.entry.then(&enter).then(&Snippet::store_long(token));
    // ... -> ..., outcome, operands, number, token -> ...
    let mut leave = |outcome: Snippet, number: u32| {
        let pushed = outcome.then(&copies).then(&Snippet::push_int(pool, number as i32)?);
        pushed.then(&Snippet::load_long(token)).then_call(pool, Constant::Hook(exit, EXIT))
    };
    let result = if is_reference(code.method.signature()?.1) { Snippet::of(&[DUP]) } else { null };
    (changes.exit, changes.unwind) = (leave(result, number)?, leave(Snippet::of(&[DUP]), number | THREW)?);
    let ranges = std::iter::once(0..code.instructions.len()).collect();
    let catch_alls = vec![CatchAll { before_super: false, ranges }];
    Ok(Changes { catch_alls, local: Local::TokenAndOperands, ..changes })
}

fn operand_locals(code: &Code<'_>) -> Result<[Option<u16>; 3], Reason> {
    let has_this = !code.method.is_static();
    let mut next = u16::from(has_this);
    let mut references = code.method.signature()?.0.filter_map(|parameter| {
        next += descriptor::slots(parameter) as u16;
        is_reference(parameter).then(|| next - 1)
    });
    let parameters = [(); 2].map(|()| references.next().filter(|&it| it < code.max_locals));
    Ok([has_this.then_some(0), parameters[0], parameters[1]])
}

fn is_reference(field_type: &[u8]) -> bool {
    matches!(field_type, [b'L' | b'[', ..])
}
