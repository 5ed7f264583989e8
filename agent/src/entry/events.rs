//! The agent's entry points and event callbacks.

use super::context::{agent, serve};
use super::copies;
use crate::control::{Agent, ending, leaks, lifecycle, requests};
use crate::instrument::hook::Offered;
use crate::jvm::flags::Flags;
use crate::jvm::{self, Env, Object, tool};
use crate::support::{guarded, say};
use jvmti_bindings::sys::jni::{JNI_ERR, JNI_OK, JNIEnv, JavaVM, jobject};
use jvmti_bindings::sys::jvmti::{JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP, jvmtiEnv, jvmtiEventCallbacks};
use pprof_native::exit;
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::Ordering::Release;

type Start = fn(&'static Agent, &str) -> Result<(), String>;

/// # Safety
/// `vm` is the running JVM.
pub(super) unsafe fn connect(vm: *mut JavaVM) -> jvm::Result<()> {
    // SAFETY: by the caller's promise.
    unsafe { tool::connect(vm, &callbacks(), [mount, unmount]) }
}

/// This copy of the library serves the JVM from now until the process ends.
pub(super) fn take_charge() {
    if agent().is_in_charge.swap(true, Release) {
        return;
    }
    // With a full heap, the launcher cannot attach the thread that would end the JVM, and just exits.
    exit::on_exit(|| _ = guarded(|| ending::abrupt(agent())));
    // HotSpot's `report_java_out_of_memory` acts on these flags before any event is sent.
    let Some(flags) = Flags::find() else { return };
    if flags.exits_when_out_of_memory() {
        exit::on_quick_exit_of(tool::library_address());
    }
    if flags.text("OnOutOfMemoryError").is_some() {
        let write = || _ = guarded(|| ending::threatened(agent()));
        let _ = exit::before_commands_of(tool::library_address(), write, ending::LONGEST_DELAY);
    }
}

/// # Safety
/// `vm` is the running JVM, and `options` is null or ends in NUL.
unsafe fn start(entry: &CStr, vm: *mut JavaVM, options: *const c_char, work: Start) -> i32 {
    if let Some(other) = guarded(|| copies::in_charge_elsewhere(entry)).flatten() {
        // SAFETY: by the caller's promise.
        return unsafe { other(vm, options, std::ptr::null_mut()) };
    }
    let outcome = guarded(|| {
        // SAFETY: by the caller's promise.
        let options = unsafe {
            connect(vm)?;
            if options.is_null() { "".into() } else { CStr::from_ptr(options).to_string_lossy() }
        };
        work(agent(), &options).inspect(|()| take_charge())
    });
    match outcome {
        Some(Ok(())) => JNI_OK,
        Some(Err(message)) => {
            say(&message);
            JNI_ERR
        }
        None => JNI_ERR,
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnLoad(vm: *mut JavaVM, options: *const c_char, _: *mut c_void) -> i32 {
    // SAFETY: the JVM passes itself and its option string.
    if unsafe { start(c"Agent_OnLoad", vm, options, lifecycle::load) } != JNI_OK {
        // Returning an error would make the JVM write its own, vaguer message to the program's stdout.
        std::process::exit(1);
    }
    JNI_OK
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnAttach(vm: *mut JavaVM, options: *const c_char, _: *mut c_void) -> i32 {
    let attach: Start = |agent, options| {
        requests::loaded_live(agent, &Env::current().ok_or("not on a Java thread")?, options)
    };
    // SAFETY: the JVM passes itself and its option string.
    unsafe { start(c"Agent_OnAttach", vm, options, attach) }
}

fn callbacks() -> jvmtiEventCallbacks {
    let mut callbacks = jvmtiEventCallbacks::default();
    callbacks.VMInit = Some(vm_init);
    callbacks.VMDeath = Some(vm_death);
    callbacks.ThreadStart = Some(thread_start);
    callbacks.ThreadEnd = Some(thread_end);
    callbacks.VirtualThreadEnd = Some(virtual_thread_end);
    callbacks.VirtualThreadStart = Some(virtual_thread_start);
    callbacks.ClassFileLoadHook = Some(class_file_load);
    callbacks.ClassPrepare = Some(class_prepare);
    callbacks.SampledObjectAlloc = Some(object_sampled);
    callbacks.ResourceExhausted = Some(resource_exhausted);
    callbacks.DataDumpRequest = Some(data_dump);
    callbacks.GarbageCollectionStart = Some(gc_start);
    callbacks.GarbageCollectionFinish = Some(gc_finish);
    callbacks
}

extern "system" fn vm_init(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    serve(jni, lifecycle::started);
}

extern "system" fn vm_death(_: *mut jvmtiEnv, jni: *mut JNIEnv) {
    serve(jni, ending::announced);
}

extern "system" fn data_dump(_: *mut jvmtiEnv) {
    guarded(|| Env::current().map(|env| requests::dump_requested(agent(), &env)));
}

extern "system" fn thread_start(_: *mut jvmtiEnv, jni: *mut JNIEnv, thread: jobject) {
    // SAFETY: the JVM lends the thread for this call.
    let thread = unsafe { Object::from_raw(thread) };
    serve(jni, |agent, env| thread.map(|thread| lifecycle::thread_started(agent, env, &thread)));
}

// Without continuations, HotSpot passes these two a handle of its own for the thread, which is no JNI reference.
extern "system" fn virtual_thread_end(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    serve(jni, |agent, env| env.current_thread().map(|it| agent.probes.mounts.ended(env.thread_id(&it))));
}

extern "system" fn virtual_thread_start(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    serve(jni, |agent, env| env.current_thread().map(|it| agent.sampler.virtual_thread_started(env, &it)));
}

extern "system" fn thread_end(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject) {
    serve(jni, lifecycle::thread_ended);
}

extern "system" fn class_prepare(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jobject, class: jobject) {
    // SAFETY: the JVM lends the class for this call.
    let class = unsafe { Object::from_raw(class) };
    serve(jni, |agent, env| class.map(|class| agent.instrumenter.linked(env, &class)));
}

extern "system" fn object_sampled(
    _: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    _: jobject,
    object: jobject,
    class: jobject,
    size: i64,
) {
    // SAFETY: the JVM lends the object and its class for this call.
    let (object, class) = unsafe { (Object::from_raw(object), Object::from_raw(class)) };
    serve(jni, |agent, env| agent.sampler.allocations.sampled(env, &object?, &class?, size as u64));
}

extern "system" fn resource_exhausted(
    _: *mut jvmtiEnv,
    _: *mut JNIEnv,
    what: i32,
    _: *const c_void,
    _: *const c_char,
) {
    if what & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP != 0 {
        guarded(|| leaks::heap_ran_out(agent()));
    }
}

extern "system" fn gc_start(_: *mut jvmtiEnv) {
    guarded(|| agent().pauses.started());
}

extern "system" fn gc_finish(_: *mut jvmtiEnv) {
    guarded(|| agent().pauses.finished());
}

// Some ABIs pass variadic arguments on the stack, so these two ask the JVM for its JNI interface.
extern "C" fn mount(_: *mut jvmtiEnv) {
    guarded(|| Env::current().map(|env| agent().probes.mounts.mounted(&env)));
}

extern "C" fn unmount(_: *mut jvmtiEnv) {
    guarded(|| Env::current().map(|env| agent().probes.mounts.unmounting(&env)));
}

unsafe extern "system" fn class_file_load(
    _: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    redefined: jobject,
    loader: jobject,
    name: *const c_char,
    domain: jobject,
    length: i32,
    bytes: *const u8,
    new_length: *mut i32,
    new_bytes: *mut *mut u8,
) {
    if jni.is_null() || bytes.is_null() {
        return;
    }
    // SAFETY: the JVM lends the name and `length` bytes for this call, and takes over what it allocated for us.
    serve(jni, |agent, env| unsafe {
        let (loader, redefined) = (Object::from_raw(loader), Object::from_raw(redefined));
        let domain = Object::from_raw(domain);
        let class = Offered {
            domain: domain.as_ref(),
            loader: loader.as_ref(),
            name: (!name.is_null()).then(|| CStr::from_ptr(name).to_bytes()),
            bytes: std::slice::from_raw_parts(bytes, length as usize),
            redefined: redefined.as_ref(),
        };
        let rewritten = lifecycle::class_offered(agent, env, &class)?;
        (*new_length, *new_bytes) = (rewritten.len() as i32, tool::give(&rewritten).ok()?);
        Some(())
    });
}
