//! Hears of a thread's new name, for which JVMTI has no event, by standing in for `Thread.setNativeName`.

use super::context::serve;
use crate::jvm::{Object, tool};
use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use std::ffi::c_void;
use std::sync::LazyLock;

type SetName = extern "system" fn(*mut JNIEnv, jobject, jobject);

static HOTSPOTS_OWN: LazyLock<Option<SetName>> = LazyLock::new(|| {
    let address = pprof_native::symbols::beside(tool::library_address(), c"JVM_SetNativeThreadName")?;
    // SAFETY: `Thread.setNativeName` is bound to it, so it has that method's signature.
    Some(unsafe { std::mem::transmute::<*mut c_void, SetName>(address) })
});

/// The JVM prints a warning unless a class of the boot loader asks for this, as the probe class does.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_PprofProbe_followThreadNames(jni: *mut JNIEnv, _: jobject) {
    serve(jni, |_, env| {
        let class = HOTSPOTS_OWN.and_then(|_| env.find_class(c"java/lang/Thread").ok())?;
        let function = set_name as SetName as *mut c_void;
        // SAFETY: that is the method's signature, and this library is never unloaded.
        unsafe { env.bind_native(&class, c"setNativeName", c"(Ljava/lang/String;)V", function) }.ok()
    });
}

extern "system" fn set_name(jni: *mut JNIEnv, thread: jobject, name: jobject) {
    // SAFETY: the JVM lends the arguments for this call.
    if let (Some(thread), Some(name)) = unsafe { (Object::from_raw(thread), Object::from_raw(name)) } {
        serve(jni, |agent, env| {
            let (live, name) = (agent.threads.of(env, &thread)?, env.text(&name));
            agent.session.get().map(|_| agent.recorder.lock().rename(&live, name))
        });
    }
    HOTSPOTS_OWN.inspect(|own| own(jni, thread, name));
}
