//! What JaCoCo adds to a class besides its probes: the code that fetches the array which those write to.

use crate::code::Code;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;

/// The longest prologue, which asks the runtime itself, has 24 instructions.
const LONGEST_PROLOGUE: usize = 32;

/// Whether JaCoCo made the whole method. It gives an interface an initialiser if that had none.
pub(crate) fn made_method(code: &Code<'_>) -> bool {
    let ends_it = |last: Instruction<'_>| last.kind == Kind::Return;
    match code.method.name {
        b"<clinit>" => code.method.is_synthetic() && prologue_end(code).is_some_and(ends_it),
        name => name == b"$jacocoInit",
    }
}

/// The last instruction of the code with which JaCoCo starts a method: as a rule, a store of the array.
pub(crate) fn prologue_end<'a>(code: &Code<'a>) -> Option<Instruction<'a>> {
    let pool = &code.class.pool;
    let mut is_jacocos = false;
    for instruction in Instruction::all(code.instructions).take(LONGEST_PROLOGUE) {
        match instruction.opcode() {
            ASTORE | ASTORE_0..=ASTORE_3 | WIDE | RETURN => return is_jacocos.then_some(instruction),
            LDC | LDC_W | GETSTATIC | PUTSTATIC | INVOKESTATIC => {
                let index = instruction.pool_index();
                let owner = pool.method_owner(index).or_else(|| pool.class_name(pool.field_owner(index)?));
                is_jacocos |= pool.member_name(index).is_some_and(|name| name.starts_with(b"$jacoco"))
                    || owner.is_some_and(|it| {
                        it == b"java/lang/$JaCoCo" || it.starts_with(b"org/jacoco/agent/rt/internal")
                    });
            }
            _ if !instruction.falls_through() || instruction.kind == Kind::Branch => return None,
            _ => {}
        }
    }
    None
}
