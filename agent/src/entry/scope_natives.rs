//! The probe class's natives for scopes and the Java API's counts.

use super::context::agent;
use super::natives::{object_or_null, opening, with_counters};
use crate::control::recording::follow_tasks;
use crate::control::{Agent, api_counts};
use crate::jvm::{Env, Object};
use crate::probe::Probes;
use crate::probe::scopes::{Role, unpacked};
use crate::probe::thread_counters::ThreadCounters;
use crate::support::guarded;
use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use pprof_bytecode::RESUMED;

const TRACED_FRAMES: usize = 512;

/// # Safety
/// `string` is null or a `String` that the JVM lends for this call.
unsafe fn text(env: &Env, string: jobject) -> String {
    // SAFETY: by the caller's promise.
    unsafe { Object::from_raw(string) }.map(|it| env.text(&it)).unwrap_or_default()
}

/// A refusal starts with an exclamation mark.
fn reply(
    jni: *mut JNIEnv,
    work: impl FnOnce(&Agent, &Env, &ThreadCounters) -> Result<String, String>,
) -> jobject {
    object_or_null(jni, |agent, env| {
        let counters = agent
            .probes
            .counter_pool
            .current(env)
            .ok_or("this thread could get no memory to count in".into());
        let reply =
            counters.and_then(|counters| work(agent, env, counters)).unwrap_or_else(|it| format!("!{it}"));
        agent.probes.unobserved(env, || env.string(&reply).ok())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterScope(jni: *mut JNIEnv, _: jobject, number: u32) -> u64 {
    opening(jni, |probes, env, counters| {
        let (scope, role) = unpacked(number & !RESUMED);
        probes.scopes.enter(env, counters, (scope, role), None, number & RESUMED == 0)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_openScope(jni: *mut JNIEnv, _: jobject, name: jobject) -> u64 {
    let Some(session) = guarded(|| agent().session.get()).flatten() else { return 0 };
    opening(jni, |Probes { scopes, .. }, env, counters| {
        follow_tasks(agent(), env, &session);
        // SAFETY: the JVM lends the argument for this call.
        let name = unsafe { text(env, name) };
        let (scope, name) = scopes.names().for_entry(&name, Role::Named);
        scopes.enter(env, counters, (scope, Role::Named), Some((scopes.new_token(), name)), true)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_exitScope(jni: *mut JNIEnv, _: jobject, token: u64) {
    if token != 0 {
        with_counters(jni, |probes, env, counters| probes.scopes.exit(env, counters, token));
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterApiCount(jni: *mut JNIEnv, _: jobject, number: u32) -> u64 {
    opening(jni, |probes, env, counters| {
        let (token, tracing, is_traced) = probes.scopes.with_context(counters, |it| {
            let is_in_test = it.entry_as(Role::Test).is_some();
            it.task.api_counts.enter(number, is_in_test)
        });
        if !tracing.is_empty()
            && let Ok(stack) = env.own_stack_trace(TRACED_FRAMES)
        {
            tracing.iter().for_each(|count| count.add_stack(&stack, is_traced));
        }
        token
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_exitApiCount(jni: *mut JNIEnv, _: jobject, token: u64) {
    if token != 0 {
        with_counters(jni, |probes, _, counters| {
            probes.scopes.with_context(counters, |it| it.task.api_counts.exit(token))
        });
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_startWatch(
    jni: *mut JNIEnv,
    _: jobject,
    pattern: jobject,
) -> jobject {
    reply(jni, |agent, env, counters| {
        // SAFETY: the JVM lends the argument for this call.
        let pattern = (!pattern.is_null()).then(|| unsafe { text(env, pattern) });
        api_counts::start(agent, env, counters, pattern.as_deref())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_endWatch(
    jni: *mut JNIEnv,
    _: jobject,
    token: u64,
    may_wait: u8,
) -> jobject {
    reply(jni, |agent, env, counters| api_counts::end(agent, env, counters, (token, may_wait != 0)))
}
