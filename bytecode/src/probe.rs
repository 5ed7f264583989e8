//! Decides which probes a method gets, and where.

use crate::changes::{CatchAll, Changes, Insert, Local, Spot};
use crate::code::Code;
use crate::instruction::{Instruction, Kind};
use crate::opcode::{GETFIELD, IAND, IOR};
use crate::pool_additions::{Constant, PoolAdditions};
use crate::scan::Scan;
use crate::snippet::Snippet;
use crate::{FrameHooks, Probes, RESUMED, Reason, constructor};

/// One call for each of the method's, and nothing else.
pub(crate) fn counting<'a>(
    pool: &mut PoolAdditions<'a>,
    code: &Code<'a>,
    scan: &Scan<'a, '_>,
    hook: &'a str,
    id: u32,
) -> Result<Changes, Reason> {
    let (count, mut changes) = (Snippet::count(pool, hook, id)?, Changes::none(code));
    changes.max_stack = code.max_stack.max(1);
    match scan.state_machine {
        Some(machine) => changes.inserts.push(Insert::new(machine.start_pc, Spot::Label, count)),
        None => changes.entry = count,
    }
    Ok(changes)
}

/// Where the `caught` hook goes.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    CatchBlocks,
    AfterSuper,
    /// Both, and this hook goes before `super()`.
    AroundSuper((&'a str, u32)),
}

/// A call on entry whose result is handed back on every way out.
pub(crate) fn framing<'a>(
    pool: &mut PoolAdditions<'a>,
    code: &Code<'a>,
    scan: &Scan<'a, '_>,
    probes: &Probes<'a>,
    hooks: FrameHooks<'a>,
    places: Places<'a>,
) -> Result<Changes, Reason> {
    let local = code.max_locals;
    local.checked_add(2).ok_or(Reason::TooMany("local variables"))?;
    let id = Snippet::push_int(pool, probes.id as i32)?;
    let load = Snippet::load_long(local);

    let (prelude, number) = match scan.state_machine {
        // state -> state, RESUMED -> its sign, id -> number
        Some(machine) => {
            (machine.test(), Snippet::push_int(pool, RESUMED as i32)?.then(&[IAND]).then(&id).then(&[IOR]))
        }
        None => (Vec::new(), id),
    };
    // number -> token ->
    let entry =
        number.then_call(pool, Constant::Hook(probes.enter, "(I)J"))?.then(&Snippet::store_long(local));
    // ..., result -> ..., result, token -> ..., result
    let exit = load.then_call(pool, Constant::Hook(hooks.exit, "(J)V"))?;
    let mut max_stack = code.max_stack.checked_add(2).ok_or(Reason::TooMany("operand stack slots"))?;

    let catches = if matches!(places, Places::AfterSuper) { Vec::new() } else { catch_blocks(code) };
    let supers = if matches!(places, Places::CatchBlocks) {
        Vec::new()
    } else {
        constructor::super_calls(code, scan)?
    };
    let mut inserts = Vec::new();
    if let Some(hook) = hooks.calling {
        for pc in announced_calls(code, scan).filter(|&pc| supers.iter().all(|it| it.start != pc)) {
            inserts.push(Insert::new(pc, Spot::Instruction, Snippet::count(pool, hook, probes.id)?));
        }
    }
    if !(catches.is_empty() && supers.is_empty()) {
        // exception -> exception, token, id -> exception
        let caught = load.then(&id).then_call(pool, Constant::Hook(hooks.caught, "(JI)V"))?;
        max_stack = if supers.is_empty() { max_stack.max(4) } else { max_stack.saturating_add(1).max(4) };
        inserts.extend(catches.into_iter().map(|pc| Insert::new(pc, Spot::Label, caught)));
        for call in supers {
            if let Places::AroundSuper((hook, number)) = places {
                inserts.push(Insert::new(call.start, Spot::Instruction, Snippet::count(pool, hook, number)?));
            }
            inserts.push(Insert::new(call.end, Spot::FallThrough, caught));
        }
    }

    let catch_alls = if code.must_initialize_this() {
        constructor::catch_alls(code, scan)?
    } else if scan.can_throw {
        vec![CatchAll { before_super: false, ranges: std::iter::once(0..code.instructions.len()).collect() }]
    } else {
        Vec::new()
    };
    if !catch_alls.is_empty() {
        // exception -> exception, token -> exception
        max_stack = max_stack.max(3);
    }
    Ok(Changes { prelude, entry, exit, unwind: exit, inserts, catch_alls, local: Local::Token, max_stack })
}

/// The calls of code outside the JDK. One that follows the entry with nothing but loads between needs no hook, since
/// the JIT still knows what the entry has stored.
fn announced_calls<'a>(code: &Code<'a>, scan: &Scan<'a, '_>) -> impl Iterator<Item = usize> {
    let (pool, has_loop) = (&code.class.pool, scan.info.has_loop);
    let is_load =
        |it: &Instruction| matches!(it.kind, Kind::Quiet | Kind::LoadConstant) || it.opcode() == GETFIELD;
    let later = Instruction::all(code.instructions).skip_while(is_load).skip(usize::from(!has_loop));
    let owner = |it: &Instruction| (it.kind == Kind::Invoke).then(|| pool.method_owner(it.pool_index()))?;
    let may_get_hot = has_loop || code.method.name != b"<clinit>";
    later
        .filter(move |it| may_get_hot && owner(it).is_some_and(|it| !it.starts_with(b"java/")))
        .map(|it| it.pc)
}

/// The handlers that are `catch` blocks. A call in a handler that catches everything could leave a
/// monitor held, so the JIT compilers would refuse the method; in one that protects itself, a call
/// that overflows the stack would be tried for ever.
fn catch_blocks(code: &Code<'_>) -> Vec<usize> {
    let mut handlers: Vec<(usize, bool)> = code
        .handlers()
        .map(|it| (it.target, it.catch_type != 0 && !(it.start..it.end).contains(&it.target)))
        .collect();
    // Entries may share a handler. One that rules it out sorts first, and so is the one kept.
    handlers.sort_unstable();
    handlers.dedup_by_key(|(target, _)| *target);
    handlers.into_iter().filter_map(|(target, is_catch)| is_catch.then_some(target)).collect()
}
