//! The one pass over a method's instructions that every plan needs.

use crate::code::Code;
use crate::coroutine::StateMachine;
use crate::instruction::{Instruction, Kind};
use crate::limits::FIRST_VERSION_WITH_FRAMES;
use crate::opcode::NEW;
use crate::{Error, MethodInfo, jacoco};

pub(crate) struct Scan<'a, 's> {
    pub info: MethodInfo<'a>,
    /// The returns, branches and switches, in order. All else can be copied as it is.
    pub transfers: &'s [Instruction<'a>],
    pub can_throw: bool,
    pub state_machine: Option<StateMachine>,
    /// Whether new branch targets and handlers need frames. Not so in old classes, nor in code that
    /// has branches without frames: that is verified by inference (version 50), or not at all.
    pub uses_frames: bool,
    /// The instruction at which the scan had to stop. Such a method cannot be probed.
    pub unknown: Option<Error>,
}

/// `transfers` is only a buffer, to be shared by a class's methods.
pub(crate) fn scan<'a, 's>(
    code: &Code<'a>,
    transfers: &'s mut Vec<Instruction<'a>>,
) -> Result<Scan<'a, 's>, Error> {
    let (method, pool) = (code.method, &code.class.pool);
    let mut info = MethodInfo {
        name: method.name,
        descriptor: method.descriptor,
        is_resumable: false,
        is_jacocos: jacoco::made_method(code),
        super_constructor: None,
        code_len: code.instructions.len(),
        has_loop: code.handlers().any(|handler| handler.target < handler.end),
        calls: 0,
        may_initialise: false,
        has_monitor: false,
        is_intrinsic_candidate: method.is_intrinsic_candidate,
    };
    let is_constructor = method.is_constructor();
    let mut can_throw = false;
    let mut needs_frames = code.handlers().len() > 0;
    transfers.clear();
    let mut pc = 0;
    while pc < info.code_len {
        let instruction = match Instruction::decode(code, pc) {
            Ok(instruction) => instruction,
            Err(error) => {
                return Ok(Scan {
                    info,
                    transfers: &[],
                    can_throw,
                    state_machine: None,
                    uses_frames: false,
                    unknown: Some(error),
                });
            }
        };
        pc = instruction.end();
        can_throw = can_throw || instruction.can_throw(pool);
        match instruction.kind {
            Kind::Quiet | Kind::Throw => {}
            Kind::Fallible | Kind::LoadConstant => {
                info.may_initialise |= instruction.may_initialise(pool, code.class.this_class);
            }
            Kind::Invoke => {
                info.calls +=
                    u32::from(!(is_constructor && pool.is_object_constructor(instruction.pool_index())));
            }
            Kind::Monitor => info.has_monitor = true,
            Kind::Return => transfers.push(instruction),
            Kind::Branch | Kind::Switch => {
                let (first, last) = target_bounds(&instruction);
                if last >= info.code_len {
                    return Err(code.error_at(instruction.pc, "branch out of the code"));
                }
                info.has_loop |= first <= instruction.pc;
                needs_frames = true;
                transfers.push(instruction);
            }
        }
    }
    check_no_branch_enters_a_switch(code, transfers)?;
    let uses_frames =
        code.class.major_version >= FIRST_VERSION_WITH_FRAMES && (code.stack_map.is_some() || !needs_frames);
    let state_machine = StateMachine::find(code, transfers);
    info.is_resumable = state_machine.is_some();
    info.super_constructor = (is_constructor && info.calls > 0).then(|| super_constructor(code)).flatten();
    Ok(Scan { info, transfers, can_throw, state_machine, uses_frames, unknown: None })
}

/// The first constructor that is called with no `new` to match.
fn super_constructor<'a>(code: &Code<'a>) -> Option<(&'a [u8], &'a [u8])> {
    let (pool, mut unfinished) = (&code.class.pool, 0);
    let call = Instruction::all(code.instructions).find(|it| {
        unfinished += i32::from(it.opcode() == NEW) - i32::from(it.calls(pool, b"<init>"));
        unfinished < 0
    });
    let index = call.map(|it| it.pool_index()).filter(|&it| !pool.is_object_constructor(it))?;
    Some((pool.method_owner(index)?, pool.name_and_type(index)?.1))
}

/// A target inside any other instruction stays there, for the verifier to refuse. A switch can lose
/// padding, which would move the target out of it.
fn check_no_branch_enters_a_switch(code: &Code<'_>, transfers: &[Instruction<'_>]) -> Result<(), Error> {
    let switches: Vec<_> = transfers.iter().filter(|it| it.kind == Kind::Switch).collect();
    if switches.is_empty() {
        return Ok(());
    }
    let is_inside = |target: usize| {
        let before = &switches[..switches.partition_point(|switch| switch.pc < target)];
        before.last().is_some_and(|switch| target < switch.end())
    };
    let stray = transfers.iter().find(|it| match it.kind {
        Kind::Branch => is_inside(it.branch_target()),
        Kind::Switch => it.switch_targets().any(|(_, target)| is_inside(target)),
        _ => false,
    });
    stray.map_or(Ok(()), |it| Err(code.error_at(it.pc, "branch into the middle of a switch")))
}

fn target_bounds(instruction: &Instruction<'_>) -> (usize, usize) {
    if instruction.kind == Kind::Branch {
        return (instruction.branch_target(), instruction.branch_target());
    }
    let targets = instruction.switch_targets();
    targets.fold((usize::MAX, 0), |(first, last), (_, target)| (first.min(target), last.max(target)))
}
