//! Reads objects of classes that we know only by name. What a version of the class lacks is `None`.

use super::env::values;
use super::{Argument, Env, FieldId, Local, Object, ObjectMap};
use std::ffi::CStr;
use std::sync::LazyLock;

/// A field that holds a reference. It remembers which classes have it, since the JVM throws when asked for one that lacks it.
pub struct Field {
    name: &'static CStr,
    descriptor: &'static CStr,
    by_class: LazyLock<ObjectMap<Option<FieldId>>>,
}

impl Field {
    pub const fn new(name: &'static CStr, descriptor: &'static CStr) -> Self {
        assert!(matches!(descriptor.to_bytes(), [b'L' | b'[', ..]));
        Self { name, descriptor, by_class: LazyLock::new(ObjectMap::default) }
    }

    pub fn of<'e>(&self, env: &'e Env, object: &Object) -> Option<Local<'e>> {
        let class = env.class_of(object)?;
        let field = self.by_class.get(env, &class).unwrap_or_else(|| {
            let field = env.field(&class, self.name, self.descriptor).ok();
            self.by_class.put(env, &class, field);
            field
        });
        env.object_field(object, field?)
    }
}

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
