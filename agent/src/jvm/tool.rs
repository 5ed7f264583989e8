//! The agent's one JVMTI environment: capabilities, events, properties and allocations.

use super::{Error, Result};
use jvmti_bindings::sys::jni::{JNI_OK, JNI_VERSION_1_8, JNIEnv, JavaVM, jobject};
use jvmti_bindings::sys::jvmti::{self as sys, jvmtiCapabilities, jvmtiEnv, jvmtiEventCallbacks};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{LazyLock, OnceLock};

/// Told of a virtual thread that gets on or off its carrier.
pub type MountCallback = extern "C" fn(*mut jvmtiEnv);

// A process has one JVM, and references are dropped without a context.
static VM: AtomicPtr<JavaVM> = AtomicPtr::new(null_mut());
static JVMTI: AtomicPtr<jvmtiEnv> = AtomicPtr::new(null_mut());
const MOUNT_EVENTS: [&str; 2] =
    ["com.sun.hotspot.events.VirtualThreadMount", "com.sun.hotspot.events.VirtualThreadUnmount"];
static MOUNT_CALLBACKS: OnceLock<[MountCallback; 2]> = OnceLock::new();

#[derive(Clone, Copy)]
pub enum Events {
    Start,
    DeathAndDumps,
    Threads,
    VirtualThreadStarts,
    ClassLoads,
    ClassLinks,
    GarbageCollections,
    Exhaustion,
}

pub(super) fn raw() -> *mut jvmtiEnv {
    JVMTI.load(Acquire)
}

/// Null until the environment is made.
pub fn vm() -> *mut JavaVM {
    VM.load(Acquire)
}

/// Makes the environment on the first call.
///
/// # Safety
/// `vm` is the running JVM.
pub unsafe fn connect(
    vm: *mut JavaVM,
    callbacks: &jvmtiEventCallbacks,
    mounts: [MountCallback; 2],
) -> Result<()> {
    if !raw().is_null() {
        return Ok(());
    }
    // SAFETY: each pointer is to a local of the type that the function expects.
    unsafe {
        let mut jvmti = null_mut();
        if ((**vm).GetEnv)(vm, &mut jvmti, sys::JVMTI_VERSION_1_2) != JNI_OK {
            return Err(Error::Missing("JVMTI"));
        }
        VM.store(vm, Release);
        JVMTI.store(jvmti.cast(), Release);

        // Only capabilities that cost nothing to hold. Being able to retransform also puts our hook after
        // those of agents that cannot, such as JaCoCo, so they see the classes as they were compiled.
        let (mut possible, mut wanted) = (jvmtiCapabilities::default(), jvmtiCapabilities::default());
        jvmti!(GetPotentialCapabilities, &mut possible)?;
        wanted.set_can_retransform_classes(true);
        wanted.set_can_generate_garbage_collection_events(possible.can_generate_garbage_collection_events());
        wanted.set_can_get_thread_cpu_time(possible.can_get_thread_cpu_time());
        // HotSpot keeps the extension only of the classes that it loads while someone has this.
        wanted.set_can_get_source_debug_extension(possible.can_get_source_debug_extension());
        wanted.set_can_get_source_file_name(possible.can_get_source_file_name());
        wanted.set_can_generate_resource_exhaustion_heap_events(
            possible.can_generate_resource_exhaustion_heap_events(),
        );
        wanted.set_can_get_line_numbers(possible.can_get_line_numbers());
        wanted.set_can_support_virtual_threads(possible.can_support_virtual_threads());
        jvmti!(AddCapabilities, &wanted)?;
        facts();
        let _ = MOUNT_CALLBACKS.set(mounts);
        jvmti!(SetEventCallbacks, callbacks, size_of_val(callbacks) as i32)
    }
}

/// An address in the JVM's library.
pub fn library_address() -> usize {
    // SAFETY: the environment has been made, and its function table is static data of that library.
    unsafe { (*raw()).functions as usize }
}

/// The calling thread's JNI interface, if it is a Java thread.
pub(super) fn current_jni() -> Option<*mut JNIEnv> {
    let (vm, mut env) = (vm(), null_mut());
    // SAFETY: `vm` is the running JVM.
    let attached = !vm.is_null() && unsafe { ((**vm).GetEnv)(vm, &mut env, JNI_VERSION_1_8) } == JNI_OK;
    attached.then(|| env.cast())
}

fn set_event(event: u32, on: bool) -> Result<()> {
    // SAFETY: takes no pointers.
    unsafe { jvmti!(SetEventNotificationMode, on.into(), event, null_mut()) }
}

pub fn listen(events: Events, on: bool) -> Result<()> {
    let events: &[u32] = match events {
        Events::Start => &[sys::JVMTI_EVENT_VM_INIT],
        Events::DeathAndDumps => &[sys::JVMTI_EVENT_VM_DEATH, sys::JVMTI_EVENT_DATA_DUMP_REQUEST],
        Events::Threads => &[sys::JVMTI_EVENT_THREAD_END, sys::JVMTI_EVENT_THREAD_START],
        Events::VirtualThreadStarts => &[sys::JVMTI_EVENT_VIRTUAL_THREAD_START],
        Events::Exhaustion => &[sys::JVMTI_EVENT_RESOURCE_EXHAUSTED],
        Events::ClassLoads => &[sys::JVMTI_EVENT_CLASS_FILE_LOAD_HOOK],
        Events::ClassLinks => &[sys::JVMTI_EVENT_CLASS_PREPARE],
        Events::GarbageCollections => {
            &[sys::JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, sys::JVMTI_EVENT_GARBAGE_COLLECTION_START]
        }
    };
    events.iter().try_for_each(|&event| set_event(event, on))
}

/// Asks for HotSpot's events of virtual threads getting on and off their carriers; false if there are none.
pub fn listen_to_mounts(mounts: bool, unmounts: bool) -> Result<bool> {
    let (mut count, mut start, mut found) = (0, null_mut(), false);
    // SAFETY: JVMTI allocates the list and all that it points to. The callbacks have the documented parameters.
    unsafe {
        jvmti!(GetExtensionEvents, &mut count, &mut start)?;
        for event in take_array(start, count) {
            let id = take_extension(event.id, event.short_description, event.params, event.param_count);
            if let Some(index) = MOUNT_EVENTS.iter().position(|&known| known == id) {
                let (on, callback) = ([mounts, unmounts][index], mount_callback(index));
                jvmti!(SetExtensionEventCallback, event.extension_event_index, callback.filter(|_| on))?;
                set_event(event.extension_event_index as u32, on)?;
                found = true;
            }
        }
    }
    if found {
        set_event(sys::JVMTI_EVENT_VIRTUAL_THREAD_END, unmounts)?;
    }
    Ok(found)
}

fn mount_callback(index: usize) -> Option<sys::jvmtiExtensionEvent> {
    let callback = MOUNT_CALLBACKS.get()?[index];
    // SAFETY: the JVM calls it as a variadic function. The callback reads only the one named parameter.
    Some(unsafe { std::mem::transmute::<MountCallback, sys::jvmtiExtensionEvent>(callback) })
}

/// A copy of `bytes` that the JVM can free.
pub fn give(bytes: &[u8]) -> Result<*mut u8> {
    let mut copy = null_mut();
    // SAFETY: on success JVMTI has allocated as many bytes as are copied.
    unsafe {
        jvmti!(Allocate, bytes.len() as i64, &mut copy)?;
        copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    Ok(copy)
}

fn extension_function(wanted: &str) -> Option<sys::jvmtiExtensionFunction> {
    let (mut count, mut start, mut found) = (0, null_mut(), None);
    // SAFETY: JVMTI allocates the list and all that it points to.
    unsafe {
        jvmti!(GetExtensionFunctions, &mut count, &mut start).ok()?;
        for function in take_array(start, count) {
            take_array(function.errors, function.error_count);
            let id = take_extension(
                function.id,
                function.short_description,
                function.params,
                function.param_count,
            );
            found = found.or(function.func.filter(|_| id == wanted));
        }
    }
    found
}

/// Frees the description of an extension, and returns its id.
///
/// # Safety
/// The arguments are fields of one description that JVMTI returned.
unsafe fn take_extension(
    id: *mut c_char,
    about: *mut c_char,
    params: *mut sys::jvmtiParamInfo,
    count: i32,
) -> String {
    // SAFETY: by the caller's promise.
    unsafe {
        take_string(about);
        take_array(params, count).iter().for_each(|param| drop(take_string(param.name)));
        take_string(id)
    }
}

type FindClass = unsafe extern "system" fn(*mut JNIEnv, *const c_char) -> jobject;

/// What the agent knows of the JVM. JVMTI does not tell it while the JVM is starting, so it is read beforehand.
pub struct Facts {
    /// 8, 11, 17 and so on.
    pub java_version: u32,
    pub vm_name: String,
    pub vm_version: String,
    /// The main class or jar and its arguments, without their secrets.
    pub command: String,
    pub class_path: String,
    /// The class of the system loader, if the program brings its own.
    pub system_loader: Option<String>,
    /// The command line names or allows one. Up to JDK 17 a program can install one anyway.
    pub allows_security_manager: bool,
    pub(super) find_boot_class: Option<FindClass>,
    pub(super) carrier_of: Option<sys::jvmtiExtensionFunction>,
    pub(super) mounted_on: Option<sys::jvmtiExtensionFunction>,
}

pub fn facts() -> &'static Facts {
    static FACTS: LazyLock<Facts> = LazyLock::new(|| Facts {
        java_version: property(c"java.vm.specification.version")
            .and_then(|text| text.parse().ok())
            .unwrap_or(8),
        vm_name: property(c"java.vm.name").unwrap_or_default(),
        vm_version: property(c"java.vm.version").unwrap_or_default(),
        command: masked(&property(c"sun.java.command").unwrap_or_default()),
        class_path: property(c"java.class.path").unwrap_or_default(),
        system_loader: property(c"java.system.class.loader"),
        allows_security_manager: property(c"java.security.manager").is_some_and(|value| value != "disallow"),
        find_boot_class: pprof_native::symbols::beside(library_address(), c"JVM_FindClassFromBootLoader")
            // SAFETY: `jvm.h` declares it with this type.
            .map(|address| unsafe { std::mem::transmute::<*mut c_void, FindClass>(address) }),
        carrier_of: extension_function("com.sun.hotspot.functions.GetCarrierThread"),
        mounted_on: extension_function("com.sun.hotspot.functions.GetVirtualThread"),
    });
    &FACTS
}

fn masked(command: &str) -> String {
    let arguments = std::fs::read("/proc/self/cmdline").unwrap_or_default();
    let arguments: Vec<_> =
        String::from_utf8_lossy(&arguments).split_terminator('\0').map(Into::into).collect();
    pprof_options::mask_java_command(command, &arguments)
}

fn property(name: &CStr) -> Option<String> {
    let mut value = null_mut();
    // SAFETY: on success JVMTI has allocated `value`.
    unsafe { jvmti!(GetSystemProperty, name.as_ptr(), &mut value).ok().map(|()| take_string(value)) }
}

/// Copies and frees an array.
///
/// # Safety
/// `start` is null, or a JVMTI allocation of `count` items that nothing else refers to.
pub(super) unsafe fn take_array<T>(start: *mut T, count: i32) -> Vec<T> {
    if start.is_null() {
        return Vec::new();
    }
    // SAFETY: by the caller's promise.
    unsafe {
        let items = (0..count as usize).map(|index| start.add(index).read()).collect();
        let _ = jvmti!(Deallocate, start.cast());
        items
    }
}

/// Decodes and frees a string.
///
/// # Safety
/// `start` is null, or a JVMTI allocation that ends in NUL and that nothing else refers to.
pub(super) unsafe fn take_string(start: *mut c_char) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: by the caller's promise.
    unsafe {
        let text = pprof_bytecode::decode_name(CStr::from_ptr(start).to_bytes()).into_owned();
        let _ = jvmti!(Deallocate, start.cast());
        text
    }
}
