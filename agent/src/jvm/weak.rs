//! References that do not keep their object alive.

use super::{Env, Local, Object};
use jvmti_bindings::sys::jni::jobject;
use std::ptr::null_mut;

#[derive(Debug, PartialEq, Eq)]
pub struct Weak(pub(super) usize);

impl Weak {
    pub fn new(env: &Env, object: &Object) -> Option<Self> {
        // SAFETY: `object` is a live reference.
        let raw = unsafe { jni!(env, NewWeakGlobalRef, object.0) };
        env.check().ok().filter(|()| !raw.is_null()).map(|()| Self(raw as usize))
    }

    pub fn get<'e>(&self, env: &'e Env) -> Option<Local<'e>> {
        // SAFETY: we own the reference.
        env.own(unsafe { jni!(env, NewLocalRef, self.0 as jobject) })
    }

    pub fn is(&self, env: &Env, object: &Object) -> bool {
        self.equals(env, object.0)
    }

    pub fn is_gone(&self, env: &Env) -> bool {
        self.equals(env, null_mut())
    }

    fn equals(&self, env: &Env, other: jobject) -> bool {
        // SAFETY: we own the one reference, and the other is live or null.
        unsafe { jni!(env, IsSameObject, self.0 as jobject, other) != 0 }
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        if let Some(env) = Env::current() {
            // SAFETY: we own the reference.
            unsafe { jni!(env, DeleteWeakGlobalRef, self.0 as jobject) }
        }
    }
}
