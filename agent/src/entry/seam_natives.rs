//! The probe class's natives for seams.

use super::context::agent;
use super::natives::{opening, with_counters};
use crate::jvm::{Env, Object};
use crate::probe::Probes;
use crate::probe::scopes::NOTES;
use crate::probe::thread_counters::ThreadCounters;
use crate::seams::Call;
use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use pprof_bytecode::THREW;

/// # Safety
/// Each object is null, or lent by the JVM for this call.
unsafe fn call<'a>(
    probes: &'a Probes,
    env: &'a Env,
    counters: &'a ThreadCounters,
    objects: [jobject; 4],
) -> Call<'a> {
    // SAFETY: by the caller's promise.
    let [outcome, this, first, second] = objects.map(|it| unsafe { Object::from_raw(it) });
    Call { env, probes, counters, this, first, second, outcome, threw: false }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_notes(_: *mut JNIEnv, _: jobject) -> u64 {
    NOTES.as_ptr() as u64
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_seamEntered(
    jni: *mut JNIEnv,
    _: jobject,
    this: jobject,
    first: jobject,
    second: jobject,
    number: u32,
) -> u64 {
    opening(jni, |probes, env, counters| {
        // SAFETY: the JVM lends the arguments for this call.
        agent().seams.enter(number, &unsafe {
            call(probes, env, counters, [std::ptr::null_mut(), this, first, second])
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_seamExited(
    jni: *mut JNIEnv,
    _: jobject,
    outcome: jobject,
    this: jobject,
    first: jobject,
    second: jobject,
    number: u32,
    token: u64,
) {
    with_counters(jni, |probes, env, counters| {
        // SAFETY: the JVM lends the arguments for this call.
        let call = unsafe { call(probes, env, counters, [outcome, this, first, second]) };
        agent().seams.exit(number & !THREW, &Call { threw: number & THREW != 0, ..call }, token);
    });
}
