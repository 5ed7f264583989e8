//! Reads the JDK's own objects, without running any of their code.

use super::{Env, Error, FieldId, Global, Local, Object, Result};
use jvmti_bindings::sys::jni::jfieldID;
use std::ffi::CStr;
use std::ptr::null_mut;

impl Env {
    pub fn kept(&self, object: Result<Local>) -> Result<Global> {
        self.keep(&*object?).ok_or(Error::Missing("room for a reference"))
    }

    pub fn is_instance(&self, object: &Object, class: &Object) -> bool {
        // SAFETY: both are live references, and `class` is a class.
        unsafe { jni!(self, IsInstanceOf, object.0, class.0) != 0 }
    }

    pub fn int_field(&self, object: &Object, field: FieldId) -> i32 {
        // SAFETY: `field` is an int field of the object's class.
        unsafe { jni!(self, GetIntField, object.0, field.0 as jfieldID) }
    }

    fn static_field(&self, class: &Object, name: &CStr, descriptor: &CStr) -> Result<jfieldID> {
        // SAFETY: `class` is a class, and the names end in NUL.
        let field = unsafe { jni!(self, GetStaticFieldID, class.0, name.as_ptr(), descriptor.as_ptr()) };
        self.check().map(|()| field)
    }

    pub fn static_int(&self, class: &Object, name: &CStr) -> Result<i32> {
        let field = self.static_field(class, name, c"I")?;
        // SAFETY: the field was found by its type.
        Ok(unsafe { jni!(self, GetStaticIntField, class.0, field) })
    }

    pub fn static_object(&self, class: &Object, name: &CStr, descriptor: &CStr) -> Result<Local<'_>> {
        let field = self.static_field(class, name, descriptor)?;
        // SAFETY: the descriptor is a class's.
        self.checked(unsafe { jni!(self, GetStaticObjectField, class.0, field) })
    }

    /// Of nulls.
    pub fn new_array(&self, class: &Object, length: i32) -> Result<Local<'_>> {
        // SAFETY: `class` is a class.
        self.checked(unsafe { jni!(self, NewObjectArray, length, class.0, null_mut()) })
    }

    pub fn array_length(&self, array: &Object) -> i32 {
        // SAFETY: `array` is an array.
        unsafe { jni!(self, GetArrayLength, array.0) }
    }

    pub fn set_element(&self, array: &Object, index: i32, value: Option<&Object>) {
        // SAFETY: `array` holds references of the value's class, and has this index.
        unsafe { jni!(self, SetObjectArrayElement, array.0, index, value.map_or(null_mut(), |it| it.0)) }
    }
}

impl Local<'_> {
    /// Where the object is, until a collector moves it. Only for HotSpot.
    pub fn address(&self) -> u64 {
        // SAFETY: HotSpot's local reference points to a slot of this thread's, which holds the address.
        unsafe { self.0.cast::<u64>().read_volatile() }
    }
}
