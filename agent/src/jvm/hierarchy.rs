//! What loaded classes declare and extend.

use super::tool::take_string;
use super::{Env, Local, MethodId, Object, Result};
use jvmti_bindings::sys::jni::jmethodID;
use pprof_bytecode::{Member, Outline};
use pprof_options::MethodName;
use std::ptr::null_mut;

impl Env {
    /// The superclass and the interfaces. It fails for a class that the JVM has not yet linked.
    pub fn supertypes(&self, class: &Object) -> Result<Vec<Local<'_>>> {
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: JVMTI checks that `class` is one, and on success has allocated `count` local references.
        unsafe {
            jvmti!(GetImplementedInterfaces, class.0, &mut count, &mut start)?;
            let interfaces = self.own_all(start, count);
            Ok(self.own(jni!(self, GetSuperclass, class.0)).into_iter().chain(interfaces).collect())
        }
    }

    /// It fails for a class that the JVM has not yet linked.
    pub fn outline(&self, class: &Object) -> Result<Outline> {
        let (ids, mut is_interface) = (self.methods_of(class)?, 0);
        // SAFETY: JVMTI checks that `class` is one.
        unsafe { jvmti!(IsInterface, class.0, &mut is_interface) }?;
        let member = |id: MethodId| {
            let id = id.0 as jmethodID;
            let (mut access, mut name, mut descriptor) = (0, null_mut(), null_mut());
            // SAFETY: holding the class keeps its ids valid, and on success JVMTI has allocated both strings.
            unsafe {
                jvmti!(GetMethodModifiers, id, &mut access)?;
                jvmti!(GetMethodName, id, &mut name, &mut descriptor, null_mut())?;
                let (name, descriptor) = (take_string(name), take_string(descriptor));
                Ok(Member { access: access as u16, name, descriptor })
            }
        };
        Ok(Outline {
            name: self.class_name(class)?,
            is_interface: is_interface != 0,
            supertypes: self
                .supertypes(class)?
                .iter()
                .map(|it| self.class_name(it))
                .collect::<Result<_>>()?,
            methods: ids.into_iter().map(member).collect::<Result<_>>()?,
        })
    }

    /// Its methods with `ACC_BRIDGE` (JVMS 4.6). A class that the JVM has not yet linked has run none.
    pub fn bridges(&self, class: &Object) -> Vec<MethodName> {
        const ACC_BRIDGE: i32 = 0x40;
        let is_bridge = |id: &MethodId| {
            let mut access = 0;
            // SAFETY: holding the class keeps its ids valid.
            unsafe { jvmti!(GetMethodModifiers, id.0 as jmethodID, &mut access) }.is_ok()
                && access & ACC_BRIDGE != 0
        };
        let ids = self.methods_of(class).unwrap_or_default().into_iter();
        ids.filter(is_bridge).filter_map(|id| self.method_name(id).ok()).collect()
    }
}
