//! The native methods of the probe class.
//!
//! The JVM finds them by name. `RegisterNatives` on a class of `java.base` would print a warning on stdout.

use super::{Env, Local, Object, guarded};
use crate::probe::block::{EdgeKey, Top};
use crate::probe::{journal, roots, shim, strays, trust, workers};
use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use std::ptr::null_mut;

/// Gives the JVM the object that `work` makes, or null.
fn object_or_null(raw: *mut JNIEnv, work: impl FnOnce(&Env) -> Option<Local<'_>>) -> jobject {
    guarded(|| work(&Env { raw }).map(Local::into_raw)).flatten().unwrap_or(null_mut())
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_00024Ready_check(_: *mut JNIEnv, _: jobject) {}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_origin(_: *mut JNIEnv, _: jobject) -> u64 {
    guarded(|| shim::origin().address() as u64).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_trusted(_: *mut JNIEnv, _: jobject) -> u8 {
    trust::is_granted().into()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_reader(raw: *mut JNIEnv, _: jobject) -> jobject {
    object_or_null(raw, shim::new_reader)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_hasHolder(_: *mut JNIEnv, _: jobject) -> u8 {
    shim::has_holder().into()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_stackSizeField(raw: *mut JNIEnv, _: jobject) -> jobject {
    object_or_null(raw, shim::reflect_field)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_adopt(raw: *mut JNIEnv, _: jobject) -> u64 {
    guarded(|| {
        let own = workers::with_current(&Env { raw }, workers::Worker::active_block);
        shim::distance(own.unwrap_or_else(shim::spare))
    })
    .unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_placeEdge(raw: *mut JNIEnv, _: jobject, entry: usize, key: u64) {
    guarded(|| {
        if !strays::count_edge(entry, EdgeKey(key)) {
            workers::with_current(&Env { raw }, |worker| worker.place_edge(entry, key));
        }
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterTimed(raw: *mut JNIEnv, _: jobject, id: u32) -> u64 {
    guarded(|| workers::with_current(&Env { raw }, |worker| journal::enter(worker, id).0))
        .flatten()
        .unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_exitTimed(raw: *mut JNIEnv, _: jobject, caller: u64) {
    guarded(|| workers::with_current(&Env { raw }, |worker| journal::unwind(worker, Top(caller))));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_caughtTimed(raw: *mut JNIEnv, _: jobject, caller: u64, id: u32) {
    guarded(|| workers::with_current(&Env { raw }, |worker| journal::unwind(worker, Top(caller).pushed(id))));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_enterRoot(raw: *mut JNIEnv, _: jobject, id: u32) -> u64 {
    let env = Env { raw };
    guarded(|| workers::with_current(&env, |worker| roots::enter(&env, worker, id).0)).flatten().unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_exitRoot(raw: *mut JNIEnv, _: jobject, caller: u64) {
    let env = Env { raw };
    guarded(|| workers::with_current(&env, |worker| roots::exit(&env, worker, Top(caller))));
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_control(
    raw: *mut JNIEnv,
    _: jobject,
    request: jobject,
) -> jobject {
    object_or_null(raw, |env| {
        let request = if request.is_null() { String::new() } else { env.text(&Object(request)) };
        env.string(&crate::control::serve_json(env, &request)).ok()
    })
}
