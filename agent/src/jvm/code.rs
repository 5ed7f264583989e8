//! What a loaded class is made of: its methods, their code and their lines.

use super::tool::{take_array, take_string};
use super::{Env, FieldId, MethodId, Object, Result};
use jvmti_bindings::sys::jni::{jfieldID, jmethodID};
use jvmti_bindings::sys::jvmti::jvmtiCapabilities;
use std::ptr::null_mut;

/// Where each of a method's lines starts. A class file has 16 bits for both.
pub struct Lines(Box<[(u16, u16)]>);

impl Lines {
    pub fn at(&self, location: i64) -> Option<u32> {
        // Compiled code that has only just been entered reports -1.
        let begun = self.0.iter().filter(|&&(start, _)| i64::from(start) <= location.max(0));
        begun.max_by_key(|(start, _)| start).map(|&(_, line)| line.into())
    }
}

impl Env {
    /// Fails for a class that is loaded but not yet linked.
    pub fn methods_of(&self, class: &Object) -> Result<Vec<MethodId>> {
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: on success JVMTI has allocated `count` ids.
        let ids = unsafe {
            jvmti!(GetClassMethods, class.0, &mut count, &mut start).map(|()| take_array(start, count))
        }?;
        Ok(ids.into_iter().map(|id| MethodId(id as usize)).collect())
    }

    pub fn has_code(&self, method: MethodId) -> bool {
        const NATIVE_OR_ABSTRACT: i32 = 0x0100 | 0x0400;
        let mut access = 0;
        // SAFETY: JVMTI checks the id.
        unsafe { jvmti!(GetMethodModifiers, method.0 as jmethodID, &mut access) }.is_ok()
            && access & NATIVE_OR_ABSTRACT == 0
    }

    pub fn line_at(&self, method: MethodId, location: i64) -> Option<u32> {
        self.lines_of(method).at(location)
    }

    pub fn lines_of(&self, method: MethodId) -> Lines {
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: on success JVMTI has allocated `count` entries.
        let lines = unsafe {
            jvmti!(GetLineNumberTable, method.0 as jmethodID, &mut count, &mut start)
                .map(|()| take_array(start, count))
        };
        Lines(lines.iter().flatten().map(|it| (it.start_location as u16, it.line_number as u16)).collect())
    }

    /// The method's instructions, as the JVM runs them.
    pub fn code(&self, method: MethodId) -> Result<Vec<u8>> {
        let mut wanted = jvmtiCapabilities::default();
        wanted.set_can_get_bytecodes(true);
        let (mut length, mut start) = (0, null_mut());
        // SAFETY: on success JVMTI has allocated `length` bytes.
        unsafe {
            jvmti!(AddCapabilities, &wanted)?;
            jvmti!(GetBytecodes, method.0 as jmethodID, &mut length, &mut start)
                .map(|()| take_array(start, length))
        }
    }

    pub fn source_file(&self, class: &Object) -> Result<String> {
        let mut name = null_mut();
        // SAFETY: JVMTI checks that `class` is one, and on success has allocated `name`.
        unsafe { jvmti!(GetSourceFileName, class.0, &mut name).map(|()| take_string(name)) }
    }

    pub fn source_debug_extension(&self, class: &Object) -> Result<String> {
        let mut text = null_mut();
        // SAFETY: JVMTI checks that `class` is one, and on success has allocated `text`.
        unsafe { jvmti!(GetSourceDebugExtension, class.0, &mut text).map(|()| take_string(text)) }
    }

    pub fn is_subtype(&self, class: &Object, of: &Object) -> bool {
        // SAFETY: both are live references to classes.
        unsafe { jni!(self, IsAssignableFrom, class.0, of.0) != 0 }
    }

    pub fn long_field(&self, object: &Object, field: FieldId) -> u64 {
        // SAFETY: `field` is a long field of the object's class.
        unsafe { jni!(self, GetLongField, object.0, field.0 as jfieldID) as u64 }
    }
}
