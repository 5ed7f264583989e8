//! Where a class came from, read from the JDK's fields so that none of the program's code runs.

use super::{Env, Local, Object};
use crate::jvm::tool;
use std::ffi::CStr;

impl Env {
    /// The URL of the class's `CodeSource`, without a host.
    pub fn code_source(&self, class: &Object) -> Option<String> {
        self.location(&*self.protection_domain(class)?)
    }

    /// The same for a `ProtectionDomain`.
    pub fn location(&self, domain: &Object) -> Option<String> {
        let source = self.named_field(domain, c"codesource", c"Ljava/security/CodeSource;")?;
        let url = self.named_field(&source, c"location", c"Ljava/net/URL;")?;
        let part = |name| Some(self.text(&*self.named_field(&url, name, c"Ljava/lang/String;")?));
        Some(format!("{}:{}", part(c"protocol")?, part(c"path")?))
    }

    /// The main class, which `launcher`, the JDK's `sun.launcher.LauncherHelper`, has kept.
    pub fn launched_class(&self, launcher: &Object) -> Option<Local<'_>> {
        // SAFETY: `launcher` is a class, and the field is read only if it is there with this type.
        unsafe {
            let field =
                jni!(self, GetStaticFieldID, launcher.0, c"appClass".as_ptr(), c"Ljava/lang/Class;".as_ptr());
            self.check().ok()?;
            self.own(jni!(self, GetStaticObjectField, launcher.0, field))
        }
    }

    /// The public getter would ask a security manager.
    fn protection_domain(&self, class: &Object) -> Option<Local<'_>> {
        if tool::facts().java_version >= 25 {
            return self.named_field(class, c"protectionDomain", c"Ljava/security/ProtectionDomain;");
        }
        let (name, descriptor) = (c"getProtectionDomain0", c"()Ljava/security/ProtectionDomain;");
        let of_classes = self.class_of(class)?;
        // SAFETY: the method is called only if it is there, and it has no parameters.
        unsafe {
            let method = jni!(self, GetMethodID, of_classes.0, name.as_ptr(), descriptor.as_ptr());
            self.check().ok()?;
            let domain = jni!(self, CallObjectMethodA, class.0, method, std::ptr::null());
            self.check().ok()?;
            self.own(domain)
        }
    }

    fn named_field(&self, object: &Object, name: &CStr, descriptor: &CStr) -> Option<Local<'_>> {
        self.object_field(object, self.field(&*self.class_of(object)?, name, descriptor).ok()?)
    }
}
