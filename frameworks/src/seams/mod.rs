//! The methods where a request, a test, a task or a statement begins, each with what happens there.

pub mod jdbc;
pub mod one_time;
pub mod requests;
pub mod routes;
pub mod tasks;
pub mod test_engines;

/// A method, in any version of its class that has it.
pub struct Place {
    pub classes: Classes,
    /// Names, with `|` between them. A `*` may stand for the end of one.
    pub methods: &'static str,
    /// The start of the descriptor, or its end after a `*`.
    pub descriptor: &'static str,
}

pub enum Classes {
    /// A `*` may stand for the start of the name, which shading changes, or for its end.
    Named(&'static str),
    /// This class, and any outside the JDK that declares such a method, since a class's supertypes and subtypes are not
    /// known when it loads. An attach looks only at the kin of this one: its subtypes, and their superclasses.
    KinOf(&'static str),
}

pub const fn at(class: &'static str, methods: &'static str, descriptor: &'static str) -> Place {
    Place { classes: Classes::Named(class), methods, descriptor }
}

pub const fn in_kin_of(class: &'static str, methods: &'static str, descriptor: &'static str) -> Place {
    Place { classes: Classes::KinOf(class), methods, descriptor }
}

impl Place {
    pub fn names_class(&self, class: &str) -> bool {
        let (Classes::Named(name) | Classes::KinOf(name)) = self.classes;
        match (name.strip_prefix('*'), name.strip_suffix('*')) {
            (Some(end), _) => class.ends_with(end),
            (_, Some(start)) => class.starts_with(start),
            _ => class == name,
        }
    }

    pub fn may_be_in(&self, class: &str, is_jdks: bool) -> bool {
        !is_jdks && matches!(self.classes, Classes::KinOf(_)) || self.names_class(class)
    }

    pub fn names_method(&self, name: &str, descriptor: &str) -> bool {
        let fits = match self.descriptor.strip_prefix('*') {
            Some(end) => descriptor.ends_with(end),
            None => descriptor.starts_with(self.descriptor),
        };
        fits && self.has_name(name.as_bytes())
    }

    pub fn has_name(&self, method: &[u8]) -> bool {
        self.methods.split('|').any(|it| match it.strip_suffix('*') {
            Some(start) => method.starts_with(start.as_bytes()),
            None => method == it.as_bytes(),
        })
    }
}
