//! A class may implement an interface with methods that it inherits from one that knows nothing of that interface.

use super::loaded::Loaded;
use crate::api_patterns::ApiPatterns;
use crate::instrument::history::Names;
use crate::jvm::{Env, Object};
use pprof_options::MethodName;

impl Loaded {
    /// Notes such methods of a linked class for each pattern. Returns the superclasses that need new probes.
    pub fn note_inherited(&self, env: &Env, class: &Object, patterns: &ApiPatterns) -> Names {
        let mut outdated = Names::default();
        let has_interfaces = patterns.any() && env.supertypes(class).is_ok_and(|it| it.len() > 1);
        let Some((outline, ancestry)) = has_interfaces.then(|| self.read(env, class)).flatten() else {
            return outdated;
        };
        for (number, pattern) in (0..).zip(patterns.patterns()) {
            if !ancestry.types().any(|it| it.is_interface && pattern.names_class(&it.name)) {
                continue;
            }
            let mut nearer: Vec<_> = outline.methods.iter().collect();
            for superclass in ancestry.types().filter(|it| !it.is_interface) {
                let methods = superclass
                    .methods
                    .iter()
                    .filter(|it| it.is_virtual() && !it.is_abstract() && !it.is_bridge());
                for method in methods.filter(|it| pattern.may_name_method(&it.name)) {
                    let (class, name, descriptor) =
                        (superclass.name.clone(), method.name.clone(), method.descriptor.clone());
                    if !nearer.iter().any(|it| it.is_like(method) && !it.is_bridge())
                        && ancestry.implements(method, &pattern)
                        && patterns.add_inherited(number, MethodName { class, name, descriptor })
                    {
                        outdated.insert(superclass.name.clone());
                    }
                }
                nearer.extend(&superclass.methods);
            }
        }
        outdated
    }
}
