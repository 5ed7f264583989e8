//! Loaded classes and their methods.

use super::tool::take_string;
use super::{Env, Local, Object, Result};
use jvmti_bindings::sys::jni::{jmethodID, jvalue};
use jvmti_bindings::sys::jvmti as sys;
use pprof_options::MethodName;
use std::ptr::null_mut;

/// A method that was on a stack a moment ago. The JVM reports one that has since been unloaded as an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassState {
    /// None of its code can run yet.
    Loaded,
    Linked,
    /// Its initialiser threw.
    Failed,
}

impl Env {
    pub fn loaded_classes(&self) -> Result<Vec<Local<'_>>> {
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: on success JVMTI has allocated `count` local references.
        unsafe { jvmti!(GetLoadedClasses, &mut count, &mut start).map(|()| self.own_all(start, count)) }
    }

    /// The name with dots. A hidden class ends in `/` and an address, as `Class.getName` has it.
    pub fn class_name(&self, class: &Object) -> Result<String> {
        let mut signature = null_mut();
        // SAFETY: on success JVMTI has allocated `signature`.
        let signature = unsafe {
            jvmti!(GetClassSignature, class.0, &mut signature, null_mut())?;
            take_string(signature)
        };
        let name = signature.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(&signature);
        let swapped = |character| match character {
            '/' => '.',
            '.' => '/',
            other => other,
        };
        // JDK 8 has no hidden classes. It gives an anonymous one a slash and its hash code.
        let is_hash =
            |(_, last): &(&str, &str)| last.parse().is_ok_and(|hash| self.hash_code(class) == Some(hash));
        Ok(match name.rsplit_once('/').filter(is_hash) {
            Some((host, hash)) => format!("{}/{hash}", host.replace('/', ".")),
            None => name.chars().map(swapped).collect(),
        })
    }

    pub fn hash_code(&self, object: &Object) -> Option<i32> {
        let mut hash = 0;
        // SAFETY: writes only `hash`.
        unsafe { jvmti!(GetObjectHashCode, object.0, &mut hash) }.ok().map(|()| hash)
    }

    /// Of a class of the boot loader, which this loads.
    pub fn is_initialised(&self, name: &std::ffi::CStr) -> bool {
        self.find_class(name)
            .is_ok_and(|class| self.status(&class) & sys::JVMTI_CLASS_STATUS_INITIALIZED != 0)
    }

    fn status(&self, class: &Object) -> i32 {
        let mut status = 0;
        // SAFETY: JVMTI checks that `class` is one.
        let _ = unsafe { jvmti!(GetClassStatus, class.0, &mut status) };
        status
    }

    pub fn class_state(&self, class: &Object) -> ClassState {
        let status = self.status(class);
        match (status & sys::JVMTI_CLASS_STATUS_ERROR, status & sys::JVMTI_CLASS_STATUS_PREPARED) {
            (0, 0) => ClassState::Loaded,
            (0, _) => ClassState::Linked,
            _ => ClassState::Failed,
        }
    }

    /// Links the class if it can be, and runs none of its code.
    pub fn link(&self, class: &Object) {
        let (name, descriptor) = (c"getDeclaredFields0", c"(Z)[Ljava/lang/reflect/Field;");
        if let Some(Ok(method)) = self.class_of(class).map(|classes| self.method(&classes, name, descriptor))
        {
            // SAFETY: `class` is a class, and the argument follows the descriptor.
            let _ = self.checked(unsafe { jni!(self, CallObjectMethodA, class.0, method, &jvalue { z: 1 }) });
        }
    }

    /// Whether the JVM has this loader's answer for a class. It runs none of the loader's code and takes no lock.
    pub fn has_loaded(&self, loader: &Object, class: &str) -> bool {
        let find = || {
            let (loaders, name) = (self.find_class(c"java/lang/ClassLoader")?, self.string(class)?);
            let find =
                self.method(&loaders, c"findLoadedClass0", c"(Ljava/lang/String;)Ljava/lang/Class;")?;
            // SAFETY: `loader` is a class loader, and the argument follows the descriptor.
            self.checked(unsafe { jni!(self, CallObjectMethodA, loader.0, find, &jvalue { l: name.0 }) })
        };
        find().is_ok()
    }

    /// `None` is the boot loader.
    pub fn loader_of(&self, class: &Object) -> Result<Option<Local<'_>>> {
        let mut loader = null_mut();
        // SAFETY: JVMTI checks that `class` is one.
        unsafe { jvmti!(GetClassLoader, class.0, &mut loader) }.map(|()| self.own(loader))
    }

    pub fn is_modifiable(&self, class: &Object) -> bool {
        let mut modifiable = 0;
        // SAFETY: JVMTI checks that `class` is one.
        unsafe { jvmti!(IsModifiableClass, class.0, &mut modifiable) }.is_ok() && modifiable != 0
    }

    /// Passes the classes, as they were first defined, through the class-load hook again. All or none change.
    pub fn retransform(&self, classes: &[&Object]) -> Result<()> {
        let raw: Vec<_> = classes.iter().map(|class| class.0).collect();
        // SAFETY: the JVM reads as many references as there are.
        unsafe { jvmti!(RetransformClasses, raw.len() as i32, raw.as_ptr()) }
    }

    pub fn declaring_class(&self, method: MethodId) -> Result<Local<'_>> {
        let mut class = null_mut();
        // SAFETY: JVMTI checks the id.
        unsafe { jvmti!(GetMethodDeclaringClass, method.0 as jmethodID, &mut class) }?;
        self.own(class).ok_or(super::Error::Missing("class for a method"))
    }

    pub fn method_name(&self, method: MethodId) -> Result<MethodName> {
        // Holding the class keeps the method from being unloaded.
        let class = self.declaring_class(method)?;
        let (mut name, mut descriptor) = (null_mut(), null_mut());
        // SAFETY: on success JVMTI has allocated both strings.
        let (name, descriptor) = unsafe {
            jvmti!(GetMethodName, method.0 as jmethodID, &mut name, &mut descriptor, null_mut())?;
            (take_string(name), take_string(descriptor))
        };
        Ok(MethodName { class: self.class_name(&class)?, name, descriptor })
    }

    /// Whether this is the code that a method had before its class was last retransformed.
    pub fn is_obsolete(&self, method: MethodId) -> bool {
        let mut obsolete = 0;
        // SAFETY: JVMTI checks the id.
        unsafe { jvmti!(IsMethodObsolete, method.0 as jmethodID, &mut obsolete) }.is_ok() && obsolete != 0
    }
}
