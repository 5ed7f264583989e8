//! The native methods of the probe class.
//!
//! The JVM finds them by name. `RegisterNatives` on a class of `java.base` would print a warning on stdout.

use super::context::{agent, serve};
use crate::control::{Agent, requests};
use crate::jvm::{Env, Local, Object};
use crate::probe::block::Top;
use crate::probe::edges::EdgeKey;
use crate::probe::exact::journal;
use crate::probe::thread_counters::ThreadCounters;
use crate::probe::{Probes, moves, stack_room};
use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

/// Gives the JVM the object that `work` makes, or null.
pub(super) fn object_or_null(
    jni: *mut JNIEnv,
    work: impl for<'e> FnOnce(&'static Agent, &'e Env) -> Option<Local<'e>>,
) -> jobject {
    serve(jni, |agent, env| work(agent, env).map(Local::into_raw)).flatten().unwrap_or(null_mut())
}

fn with_probes<T: Default>(jni: *mut JNIEnv, work: impl FnOnce(&Probes, &Env) -> T) -> T {
    serve(jni, |agent, env| work(agent.probes, env)).unwrap_or_default()
}

#[inline]
pub(super) fn with_counters<T: Default>(
    jni: *mut JNIEnv,
    work: impl FnOnce(&Probes, &Env, &ThreadCounters) -> T,
) -> T {
    with_probes(jni, |probes, env| {
        let counters =
            probes.counter_pool.current(env).inspect(|counters| probes.roots.verify(env, counters, false));
        counters.map(|counters| work(probes, env, counters)).unwrap_or_default()
    })
}

/// The same for work that a later call must undo.
#[inline]
pub(super) fn opening<T: Default>(
    jni: *mut JNIEnv,
    work: impl FnOnce(&Probes, &Env, &ThreadCounters) -> T,
) -> T {
    with_counters(jni, |probes, env, counters| {
        let has_room = stack_room::require(env, probes.shim, counters, stack_room::TO_CLOSE);
        if has_room { work(probes, env, counters) } else { T::default() }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_requireStack(jni: *mut JNIEnv, _: jobject) {
    with_counters(jni, |probes, env, counters| {
        stack_room::require(env, probes.shim, counters, stack_room::FOR_REQUEST)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_00024Ready_check(_: *mut JNIEnv, _: jobject) {}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_origin(jni: *mut JNIEnv, _: jobject) -> u64 {
    with_probes(jni, |probes, _| probes.shim.origin().address() as u64)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_trusted(jni: *mut JNIEnv, _: jobject) -> u8 {
    with_probes(jni, |probes, _| probes.is_trusted().into())
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_reader(jni: *mut JNIEnv, _: jobject, by_carrier: u8) -> jobject {
    object_or_null(jni, |agent, env| agent.probes.shim.new_reader(env, by_carrier != 0))
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_hasMoves(jni: *mut JNIEnv, _: jobject) -> u8 {
    with_probes(jni, |probes, _| probes.shim.has_moves().into())
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_moveEntry(
    jni: *mut JNIEnv,
    _: jobject,
    slot: u32,
    is_busy: u8,
) -> i32 {
    serve(jni, |agent, _| agent.probes.shim.moves.entry(slot, is_busy != 0)).unwrap_or(moves::STAYS)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_stackSizeField(jni: *mut JNIEnv, _: jobject) -> jobject {
    object_or_null(jni, |agent, env| agent.probes.shim.reflect_field(env))
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_adopt(jni: *mut JNIEnv, _: jobject) -> u64 {
    with_probes(jni, |Probes { counter_pool, shim, roots, .. }, env| {
        let counters = counter_pool.current(env).inspect(|counters| roots.verify(env, counters, false));
        shim.distance(counters.map_or_else(|| shim.spare(), ThreadCounters::active_block))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_wordOfEdge(
    jni: *mut JNIEnv,
    _: jobject,
    caller: u32,
    callee: u32,
    is_busy: u8,
) -> i64 {
    let word = serve(jni, |&Agent { probes, .. }, _| {
        let slot = probes.slots.for_edge(EdgeKey::new(caller, callee));
        let slot = slot.inspect_err(|_| probes.counter_pool.out_of_address_space.store(true, Relaxed));
        slot.ok().map(|slot| probes.shim.moves.word(slot, is_busy != 0))
    });
    word.flatten().map_or(-1, i64::from)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterTimed(jni: *mut JNIEnv, _: jobject, number: u32) -> u64 {
    with_counters(jni, |probes, env, counters| {
        if counters.block.top().is_marked() {
            probes.super_calls.settle(env, agent().methods, counters, number);
        }
        journal::enter(counters, number).0
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_settleTop(jni: *mut JNIEnv, _: jobject) -> u64 {
    with_counters(jni, |probes, env, counters| {
        probes.super_calls.settle(env, agent().methods, counters, u32::MAX).0
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_exitTimed(jni: *mut JNIEnv, _: jobject, caller: u64) {
    with_counters(jni, |_, _, counters| journal::unwind(counters, Top(caller)));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_caughtTimed(jni: *mut JNIEnv, _: jobject, caller: u64, id: u32) {
    with_counters(jni, |_, _, counters| journal::unwind(counters, Top(caller).pushed(id)));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterRoot(jni: *mut JNIEnv, _: jobject, id: u32) -> u64 {
    opening(jni, |probes, env, counters| probes.roots.enter(env, counters, id).0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterRootConstructor(
    jni: *mut JNIEnv,
    _: jobject,
    id: u32,
) -> u64 {
    opening(jni, |Probes { roots, .. }, env, counters| {
        roots.verify(env, counters, true);
        roots.enter_constructor(env, counters, id).0
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_rootInitialised(
    jni: *mut JNIEnv,
    _: jobject,
    caller: u64,
    _: u32,
) {
    with_counters(jni, |probes, env, counters| probes.roots.initialised(env, counters, Top(caller)));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_caughtRoot(jni: *mut JNIEnv, _: jobject, caller: u64, id: u32) {
    with_counters(jni, |probes, _, counters| probes.roots.caught(counters, Top(caller), id));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_exitRoot(jni: *mut JNIEnv, _: jobject, caller: u64) {
    with_counters(jni, |probes, env, counters| probes.roots.exit(env, counters, Top(caller)));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_control(
    jni: *mut JNIEnv,
    _: jobject,
    request: jobject,
) -> jobject {
    // SAFETY: the JVM lends the argument for this call.
    let request = unsafe { Object::from_raw(request) };
    object_or_null(jni, |agent, env| {
        let request = request.map(|request| env.text(&request)).unwrap_or_default();
        env.string(&requests::serve_json(agent, env, &request)).ok()
    })
}
