//! A thread's JNI interface, and references to Java objects.

mod binding;
mod code_source;

use super::{Error, Result, tool};
use jvmti_bindings::sys::jni::{JNIEnv, jfieldID, jmethodID, jobject, jvalue};
use std::ffi::CStr;
use std::ops::Deref;

/// The calling thread's way into the JVM. Lent to callbacks; it cannot leave its thread.
pub struct Env {
    pub(super) raw: *mut JNIEnv,
}

/// A non-null reference that somebody else keeps valid.
#[repr(transparent)]
pub struct Object(pub(super) jobject);

pub struct Local<'e> {
    object: Object,
    env: &'e Env,
}

pub struct Global(Object);

// SAFETY: a global reference is valid on every thread.
unsafe impl Send for Global {}
// SAFETY: as above, and it is never changed.
unsafe impl Sync for Global {}

#[derive(Clone, Copy)]
pub struct FieldId(pub(super) usize);

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Int(i32),
    Long(i64),
    Boolean(bool),
    Object(&'a Object),
    Null,
}

impl Deref for Local<'_> {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl Deref for Global {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Local<'_> {
    /// Gives the reference to the JVM, as the result of a native method.
    pub fn into_raw(self) -> jobject {
        std::mem::ManuallyDrop::new(self).object.0
    }
}

impl Drop for Local<'_> {
    fn drop(&mut self) {
        // SAFETY: we own the reference, and are still on its thread.
        unsafe { jni!(self.env, DeleteLocalRef, self.object.0) }
    }
}

impl Drop for Global {
    fn drop(&mut self) {
        if let Some(env) = Env::current() {
            // SAFETY: we own the reference.
            unsafe { jni!(env, DeleteGlobalRef, self.0.0) }
        }
    }
}

impl Object {
    /// `None` for null.
    ///
    /// # Safety
    /// `raw` is null, or a reference that stays valid for as long as the result is used.
    pub unsafe fn from_raw(raw: jobject) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }
}

impl Env {
    /// The calling thread's, if it is a Java thread.
    pub fn current() -> Option<Self> {
        tool::current_jni().map(|raw| Self { raw })
    }

    /// # Safety
    /// `raw` is the calling thread's JNI interface.
    #[inline]
    pub unsafe fn from_raw(raw: *mut JNIEnv) -> Self {
        Self { raw }
    }

    pub(super) fn own(&self, raw: jobject) -> Option<Local<'_>> {
        (!raw.is_null()).then(|| Local { object: Object(raw), env: self })
    }

    /// Clears the pending exception, if there is one, and makes it the error.
    pub(super) fn check(&self) -> Result<()> {
        // SAFETY: these are the functions that may be called with an exception pending.
        let thrown = unsafe {
            if jni!(self, ExceptionCheck) == 0 {
                return Ok(());
            }
            let thrown = jni!(self, ExceptionOccurred);
            jni!(self, ExceptionClear);
            self.own(thrown)
        };
        let name = thrown.and_then(|thrown| self.class_name(&*self.class_of(&thrown)?).ok());
        Err(Error::Thrown(name.unwrap_or_default()))
    }

    pub(super) fn checked(&self, raw: jobject) -> Result<Local<'_>> {
        self.check()?;
        self.own(raw).ok_or(Error::Missing("object to return"))
    }

    pub fn keep(&self, object: &Object) -> Option<Global> {
        // SAFETY: `object` is a live reference.
        let raw = unsafe { jni!(self, NewGlobalRef, object.0) };
        (!raw.is_null()).then(|| Global(Object(raw)))
    }

    pub fn is_same(&self, one: &Object, other: &Object) -> bool {
        // SAFETY: both are live references.
        unsafe { jni!(self, IsSameObject, one.0, other.0) != 0 }
    }

    /// Fails unless the heap has room for this much.
    pub fn check_heap(&self, bytes: i32) -> Result<()> {
        // SAFETY: takes no pointers.
        self.checked(unsafe { jni!(self, NewByteArray, bytes) }).map(drop)
    }

    pub fn class_of(&self, object: &Object) -> Option<Local<'_>> {
        // SAFETY: `object` is a live reference.
        self.own(unsafe { jni!(self, GetObjectClass, object.0) })
    }

    /// A class of the boot loader. JNI's own function would ask the system loader, which may be the program's code.
    pub fn find_class(&self, name: &CStr) -> Result<Local<'_>> {
        // SAFETY: the name ends in NUL.
        self.checked(unsafe {
            match tool::facts().find_boot_class {
                Some(find) => find(self.raw, name.as_ptr()),
                None => jni!(self, FindClass, name.as_ptr()),
            }
        })
    }

    pub fn define_boot_class(&self, name: &CStr, bytes: &[u8]) -> Result<Local<'_>> {
        let (start, length) = (bytes.as_ptr().cast(), bytes.len() as i32);
        // SAFETY: the JVM reads `length` bytes from `start`.
        self.checked(unsafe { jni!(self, DefineClass, name.as_ptr(), std::ptr::null_mut(), start, length) })
    }

    /// Defines a hidden class in the nest of `host`, a class of the boot loader, as `Lookup.defineHiddenClass` would.
    pub fn define_nestmate(&self, host: &Object, name: &str, bytes: &[u8]) -> Result<Local<'_>> {
        const NESTMATE_HIDDEN_STRONG: i32 = 7;
        let length = bytes.len() as i32;
        // SAFETY: the array is made for `length` bytes, and that many are copied.
        let array = unsafe {
            let array = self.checked(jni!(self, NewByteArray, length))?;
            jni!(self, SetByteArrayRegion, array.0, 0, length, bytes.as_ptr().cast());
            self.check().map(|()| array)?
        };
        let (loader, name) = (self.find_class(c"java/lang/ClassLoader")?, self.string(name)?);
        let descriptor = c"(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;";
        use Argument::{Boolean, Int, Null, Object};
        let arguments = [
            Null,
            Object(host),
            Object(&name),
            Object(&array),
            Int(0),
            Int(length),
            Null,
            Boolean(false),
            Int(NESTMATE_HIDDEN_STRONG),
            Null,
        ];
        self.call_static_for_object(&loader, c"defineClass0", descriptor, &arguments)
    }

    /// An instance on which no constructor has run.
    pub fn allocate(&self, class: &Object) -> Result<Local<'_>> {
        // SAFETY: `class` is a class.
        self.checked(unsafe { jni!(self, AllocObject, class.0) })
    }

    pub fn field(&self, class: &Object, name: &CStr, descriptor: &CStr) -> Result<FieldId> {
        // SAFETY: `class` is a class, and the names end in NUL.
        let field = unsafe { jni!(self, GetFieldID, class.0, name.as_ptr(), descriptor.as_ptr()) };
        self.check().map(|()| FieldId(field as usize))
    }

    pub fn has_static_method(&self, class: &Object, name: &CStr, descriptor: &CStr) -> bool {
        self.static_method(class, name, descriptor).is_ok()
    }

    pub fn reflect_field(&self, class: &Object, field: FieldId) -> Result<Local<'_>> {
        // SAFETY: `field` is an instance field of `class`.
        self.checked(unsafe { jni!(self, ToReflectedField, class.0, field.0 as jfieldID, 0) })
    }

    pub fn object_field(&self, object: &Object, field: FieldId) -> Option<Local<'_>> {
        // SAFETY: `field` is a reference field of the object's class.
        self.own(unsafe { jni!(self, GetObjectField, object.0, field.0 as jfieldID) })
    }

    pub fn set_object_field(&self, object: &Object, field: FieldId, value: &Object) {
        // SAFETY: `field` is a field of the object's class, and of the value's type.
        unsafe { jni!(self, SetObjectField, object.0, field.0 as jfieldID, value.0) }
    }

    pub fn set_long_field(&self, object: &Object, field: FieldId, value: u64) {
        // SAFETY: `field` is a long field of the object's class.
        unsafe { jni!(self, SetLongField, object.0, field.0 as jfieldID, value as i64) }
    }

    pub fn string(&self, text: &str) -> Result<Local<'_>> {
        let units: Vec<u16> = text.encode_utf16().collect();
        // SAFETY: the JVM reads as many units as there are.
        self.checked(unsafe { jni!(self, NewString, units.as_ptr(), units.len() as i32) })
    }

    pub fn text(&self, string: &Object) -> String {
        // SAFETY: `string` is a String, and the buffer has its length.
        unsafe {
            let mut units = vec![0; jni!(self, GetStringLength, string.0) as usize];
            jni!(self, GetStringRegion, string.0, 0, units.len() as i32, units.as_mut_ptr());
            self.check().map_or_else(|_| String::new(), |()| String::from_utf16_lossy(&units))
        }
    }

    /// Calls a static method that returns nothing.
    pub fn call_static(
        &self,
        class: &Object,
        name: &CStr,
        descriptor: &CStr,
        arguments: &[Argument],
    ) -> Result<()> {
        let method = self.static_method(class, name, descriptor)?;
        // SAFETY: the method is found by its descriptor, which the arguments follow.
        unsafe { jni!(self, CallStaticVoidMethodA, class.0, method, values(arguments).as_ptr()) };
        self.check()
    }

    /// Calls a static method without parameters or result. False if it threw, which the running native then does.
    pub fn call_for_caller(&self, class: &Object, name: &CStr) -> bool {
        // SAFETY: the method is found by its descriptor.
        self.static_method(class, name, c"()V").map_or(true, |method| unsafe {
            jni!(self, CallStaticVoidMethodA, class.0, method, std::ptr::null());
            jni!(self, ExceptionCheck) == 0
        })
    }

    pub fn call_static_for_object(
        &self,
        class: &Object,
        name: &CStr,
        descriptor: &CStr,
        arguments: &[Argument],
    ) -> Result<Local<'_>> {
        let method = self.static_method(class, name, descriptor)?;
        // SAFETY: the method is found by its descriptor, which the arguments follow.
        self.checked(unsafe {
            jni!(self, CallStaticObjectMethodA, class.0, method, values(arguments).as_ptr())
        })
    }

    fn static_method(&self, class: &Object, name: &CStr, descriptor: &CStr) -> Result<jmethodID> {
        // SAFETY: `class` is a class, and the names end in NUL.
        let method = unsafe { jni!(self, GetStaticMethodID, class.0, name.as_ptr(), descriptor.as_ptr()) };
        self.check().map(|()| method)
    }

    pub(super) fn method(&self, class: &Object, name: &CStr, descriptor: &CStr) -> Result<jmethodID> {
        // SAFETY: `class` is a class, and the names end in NUL.
        let method = unsafe { jni!(self, GetMethodID, class.0, name.as_ptr(), descriptor.as_ptr()) };
        self.check().map(|()| method)
    }

    pub(super) fn construct(
        &self,
        class: &Object,
        descriptor: &CStr,
        arguments: &[Argument],
    ) -> Result<Local<'_>> {
        let constructor = self.method(class, c"<init>", descriptor)?;
        // SAFETY: the constructor is found by its descriptor, which the arguments follow.
        self.checked(unsafe { jni!(self, NewObjectA, class.0, constructor, values(arguments).as_ptr()) })
    }

    /// Takes over an array of local references that JVMTI returned.
    ///
    /// # Safety
    /// `start` is a JVMTI allocation of `count` local references.
    pub(super) unsafe fn own_all(&self, start: *mut jobject, count: i32) -> Vec<Local<'_>> {
        // SAFETY: by the caller's promise. `-Xcheck:jni` complains on stdout unless it is told of the references.
        unsafe {
            jni!(self, EnsureLocalCapacity, (count + 64).min(65_536));
            jni!(self, ExceptionClear);
            tool::take_array(start, count).into_iter().filter_map(|raw| self.own(raw)).collect()
        }
    }
}

pub(super) fn values(arguments: &[Argument]) -> Vec<jvalue> {
    let value = |argument: &Argument| match *argument {
        Argument::Int(i) => jvalue { i },
        Argument::Long(j) => jvalue { j },
        Argument::Boolean(z) => jvalue { z: z.into() },
        Argument::Object(object) => jvalue { l: object.0 },
        Argument::Null => jvalue { l: std::ptr::null_mut() },
    };
    arguments.iter().map(value).collect()
}
