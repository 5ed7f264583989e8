//! The agent's entry points and event callbacks. Each only converts its arguments and passes them on.

use super::{Env, Object, guarded, tool};
use crate::probe::{virtual_threads, workers};
use crate::record::gc;
use crate::{lifecycle, transform};
use jvmti_bindings::sys::jni::{JNI_ERR, JNI_OK, JNIEnv, JavaVM, jobject};
use jvmti_bindings::sys::jvmti::{jvmtiEnv, jvmtiEventCallbacks, jvmtiExtensionEvent};
use std::ffi::{CStr, c_char, c_void};

/// # Safety
/// `vm` is the running JVM, and `options` is null or ends in NUL.
unsafe fn start(vm: *mut JavaVM, options: *const c_char, work: fn(&str) -> Result<(), String>) -> i32 {
    let outcome = guarded(|| {
        // SAFETY: by the caller's promise.
        let options = unsafe {
            tool::connect(vm)?;
            if options.is_null() { "".into() } else { CStr::from_ptr(options).to_string_lossy() }
        };
        work(&options)
    });
    match outcome {
        Some(Ok(())) => JNI_OK,
        Some(Err(message)) => {
            crate::say(&message);
            JNI_ERR
        }
        None => JNI_ERR,
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnLoad(vm: *mut JavaVM, options: *const c_char, _: *mut c_void) -> i32 {
    // SAFETY: the JVM passes itself and its option string.
    if unsafe { start(vm, options, lifecycle::load) } != JNI_OK {
        // Returning an error would make the JVM write its own, vaguer message to the program's stdout.
        std::process::exit(1);
    }
    JNI_OK
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnAttach(vm: *mut JavaVM, options: *const c_char, _: *mut c_void) -> i32 {
    let attach =
        |options: &str| lifecycle::attach(&tool::current_env().ok_or("not on a Java thread")?, options);
    // SAFETY: the JVM passes itself and its option string.
    unsafe { start(vm, options, attach) }
}

pub(super) fn callbacks() -> jvmtiEventCallbacks {
    let mut callbacks = jvmtiEventCallbacks::default();
    callbacks.VMInit = Some(vm_init);
    callbacks.VMDeath = Some(vm_death);
    callbacks.ThreadStart = Some(thread_start);
    callbacks.ThreadEnd = Some(thread_end);
    callbacks.ClassFileLoadHook = Some(class_file_load);
    callbacks.DataDumpRequest = Some(data_dump);
    callbacks.GarbageCollectionStart = Some(gc_start);
    callbacks.GarbageCollectionFinish = Some(gc_finish);
    callbacks
}

pub(super) fn extension_callback(id: &str) -> Option<jvmtiExtensionEvent> {
    let callback: extern "C" fn(*mut jvmtiEnv, *mut JNIEnv) = match id {
        "com.sun.hotspot.events.VirtualThreadMount" => mount,
        "com.sun.hotspot.events.VirtualThreadUnmount" => unmount,
        _ => return None,
    };
    // SAFETY: the JVM calls it as a variadic function. The callback reads only the one named parameter.
    Some(unsafe {
        std::mem::transmute::<extern "C" fn(*mut jvmtiEnv, *mut JNIEnv), jvmtiExtensionEvent>(callback)
    })
}

extern "system" fn vm_init(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    guarded(|| lifecycle::started(&Env { raw: jni }));
}

extern "system" fn vm_death(_: *mut jvmtiEnv, jni: *mut JNIEnv) {
    guarded(|| lifecycle::ending(&Env { raw: jni }));
}

extern "system" fn data_dump(_: *mut jvmtiEnv) {
    guarded(|| tool::current_env().map(|env| lifecycle::dump_requested(&env)));
}

extern "system" fn thread_start(_: *mut jvmtiEnv, jni: *mut JNIEnv, thread: jobject) {
    guarded(|| workers::thread_started(&Env { raw: jni }, &Object(thread)));
}

extern "system" fn thread_end(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    guarded(|| lifecycle::thread_ended(&Env { raw: jni }));
}

extern "system" fn gc_start(_: *mut jvmtiEnv) {
    guarded(gc::started);
}

extern "system" fn gc_finish(_: *mut jvmtiEnv) {
    guarded(gc::finished);
}

// Some ABIs pass variadic arguments on the stack, so these two ask the JVM for its JNI interface.
extern "C" fn mount(_: *mut jvmtiEnv, _: *mut JNIEnv) {
    guarded(|| tool::current_env().map(|env| virtual_threads::mounted(&env)));
}

extern "C" fn unmount(_: *mut jvmtiEnv, _: *mut JNIEnv) {
    guarded(|| tool::current_env().map(|env| virtual_threads::unmounting(&env)));
}

unsafe extern "system" fn class_file_load(
    _: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    redefined: jobject,
    loader: jobject,
    name: *const c_char,
    _domain: jobject,
    length: i32,
    bytes: *const u8,
    new_length: *mut i32,
    new_bytes: *mut *mut u8,
) {
    if jni.is_null() || bytes.is_null() {
        return;
    }
    // SAFETY: the JVM lends the name and `length` bytes for this call, and takes over what it allocated for us.
    guarded(|| unsafe {
        let name = (!name.is_null()).then(|| CStr::from_ptr(name).to_bytes());
        let loader = (!loader.is_null()).then_some(Object(loader));
        let bytes = std::slice::from_raw_parts(bytes, length as usize);
        let rewritten =
            transform::class_loading(&Env { raw: jni }, loader.as_ref(), name, bytes, redefined.is_null())?;
        let mut copy = std::ptr::null_mut();
        jvmti!(Allocate, rewritten.len() as i64, &mut copy).ok()?;
        copy.copy_from_nonoverlapping(rewritten.as_ptr(), rewritten.len());
        (*new_length, *new_bytes) = (rewritten.len() as i32, copy);
        Some(())
    });
}
