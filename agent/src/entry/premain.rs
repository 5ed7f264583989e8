//! The way in from `-javaagent:pprof-jvm.jar`, whose `Premain` loads this library for the boot loader.

use super::natives::object_or_null;
use super::{copies, events};
use crate::control::{Agent, lifecycle};
use crate::jvm::{self, Env, Object, tool};
use crate::session::Session;
use crate::support::guarded;
use jvmti_bindings::sys::jni::{JNI_ERR, JNI_VERSION_1_8, JNIEnv, JavaVM, jobject};
use std::ffi::{CString, c_void};

#[unsafe(no_mangle)]
unsafe extern "system" fn JNI_OnLoad(vm: *mut JavaVM, _: *mut c_void) -> i32 {
    let is_wanted = guarded(|| {
        // SAFETY: the JVM passes itself.
        unsafe { events::connect(vm) }.ok()?;
        pprof_native::symbols::keep_loaded(start as *const () as usize);
        bind(&Env::current()?).ok()?;
        // Among the boot loader's libraries, this copy would get the native calls of another copy's probes.
        copies::in_charge_elsewhere(c"Agent_OnLoad").is_none().then_some(())
    });
    if is_wanted.flatten().is_some() { JNI_VERSION_1_8 } else { JNI_ERR }
}

/// The JVM would look for the method only in the libraries of the system loader.
fn bind(env: &Env) -> jvm::Result<()> {
    let loader = env.call_static_for_object(
        &*env.find_class(c"java/lang/ClassLoader")?,
        c"getSystemClassLoader",
        c"()Ljava/lang/ClassLoader;",
        &[],
    )?;
    let premain = env.class_for_name("pprof.agent.Premain", &loader)?;
    // SAFETY: `start` takes and returns what the descriptor says, and the library stays loaded.
    unsafe {
        env.bind_native(&premain, c"start", c"(Ljava/lang/String;)Ljava/lang/String;", start as *mut c_void)
    }
}

extern "system" fn start(jni: *mut JNIEnv, _: jobject, options: jobject) -> jobject {
    // SAFETY: the JVM lends the argument for this call.
    let options = unsafe { Object::from_raw(options) };
    object_or_null(jni, |agent, env| {
        let options = options.map(|options| env.text(&options)).unwrap_or_default();
        let outcome =
            guarded(|| load(agent, env, &options)).unwrap_or(Err("the agent failed to start".into()));
        env.string(&outcome.err()?).ok()
    })
}

fn load(agent: &'static Agent, env: &Env, options: &str) -> Result<(), String> {
    let Some(other) = copies::in_charge_elsewhere(c"Agent_OnLoad") else {
        return lifecycle::load_started(agent, env, options).map(|()| events::take_charge());
    };
    // The other copy would end the process under the running JVM's feet.
    Session::new(options, false)?;
    let options = CString::new(options).map_err(|error| error.to_string())?;
    // SAFETY: this is the running JVM, and the text ends in NUL.
    unsafe { other(tool::vm(), options.as_ptr(), std::ptr::null_mut()) };
    Ok(())
}
