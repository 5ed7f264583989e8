//! Binds a native method of a class outside the JDK.

use super::{Argument, Env, Local, Object};
use crate::jvm::Result;
use jvmti_bindings::sys::jni::JNINativeMethod;
use std::ffi::{CStr, c_void};

impl Env {
    /// Asks `loader` for a class, without initialising it.
    pub fn class_for_name(&self, name: &str, loader: &Object) -> Result<Local<'_>> {
        let (class, name) = (self.find_class(c"java/lang/Class")?, self.string(name)?);
        let arguments = [Argument::Object(&name), Argument::Boolean(false), Argument::Object(loader)];
        let descriptor = c"(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;";
        self.call_static_for_object(&class, c"forName", descriptor, &arguments)
    }

    /// # Safety
    /// `function` has the JNI signature of that method, and is never unloaded.
    pub unsafe fn bind_native(
        &self,
        class: &Object,
        name: &CStr,
        descriptor: &CStr,
        function: *mut c_void,
    ) -> Result<()> {
        let method = JNINativeMethod { name: name.as_ptr(), signature: descriptor.as_ptr(), fnPtr: function };
        // SAFETY: the JVM reads one description, whose names end in NUL.
        unsafe { jni!(self, RegisterNatives, class.0, &method, 1) };
        self.check()
    }
}
