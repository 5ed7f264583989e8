//! How a directive names methods.

use pprof_testkit::stored::{Method, Profile};
use std::fmt;
use wildmatch::WildMatch;

/// `work` and `$Inner.work` are relative to the program's class; `gen.Old.work` is a full name.
/// `*` is a wildcard, and a descriptor picks one overload.
pub struct Methods {
    class: WildMatch,
    name: WildMatch,
    descriptor: Option<String>,
}

impl Methods {
    pub fn parse(text: &str, app_class: &str) -> Self {
        let (text, descriptor) = text.find('(').map_or((text, None), |at| (&text[..at], Some(&text[at..])));
        let (class, name) = text.rsplit_once('.').unwrap_or(("", text));
        let outer = if class.is_empty() || class.starts_with('$') { app_class } else { "" };
        Self {
            class: WildMatch::new(&format!("{outer}{class}")),
            name: WildMatch::new(name),
            descriptor: descriptor.map(str::to_owned),
        }
    }

    pub fn matches(&self, class: &str, name: &str, descriptor: &str) -> bool {
        self.class.matches(class)
            && self.name.matches(name)
            && self.descriptor.as_ref().is_none_or(|wanted| wanted == descriptor)
    }

    pub fn has(&self, method: &Method) -> bool {
        self.matches(&method.class, &method.name, &method.descriptor)
    }

    pub fn rows<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = &'a Method> {
        profile.methods.iter().filter(|method| self.has(method))
    }
}

impl fmt::Display for Methods {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}{}", self.class, self.name, self.descriptor.as_deref().unwrap_or(""))
    }
}
