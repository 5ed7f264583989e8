//! Reads objects of classes that we know only by name. What a version of the class lacks is `None`.

use super::env::values;
use super::{Argument, Env, Local, Object};
use std::ffi::CStr;

impl Env {
    /// Calls a method that returns a reference. `arguments` must follow the descriptor.
    pub fn invoke(
        &self,
        object: &Object,
        name: &CStr,
        descriptor: &CStr,
        arguments: &[Argument],
    ) -> Option<Local<'_>> {
        descriptor.to_bytes().ends_with(b";").then_some(())?;
        let method = self.method(&*self.class_of(object)?, name, descriptor).ok()?;
        // SAFETY: the method is found by its descriptor, which the arguments follow.
        self.checked(unsafe { jni!(self, CallObjectMethodA, object.0, method, values(arguments).as_ptr()) })
            .ok()
    }

    /// `array` must be one of references.
    pub fn element(&self, array: &Object, index: i32) -> Option<Local<'_>> {
        // SAFETY: the JVM checks the index.
        self.checked(unsafe { jni!(self, GetObjectArrayElement, array.0, index) }).ok()
    }
}
