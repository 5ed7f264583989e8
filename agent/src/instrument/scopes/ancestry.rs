//! A class's supertypes, and which of their methods it implements.

use pprof_bytecode::{Member, Outline};
use pprof_options::Pattern;
use std::sync::Arc;

/// Nearest first, without `Object`.
#[derive(Default)]
pub struct Ancestry {
    types: Vec<Arc<Outline>>,
    /// For each type, the places of its own direct supertypes.
    parents: Vec<Vec<usize>>,
}

impl Ancestry {
    pub fn of(class: &Outline, mut find: impl FnMut(&str) -> Option<Arc<Outline>>) -> Self {
        let mut place = |types: &mut Vec<Arc<Outline>>, name: &String| {
            types.iter().position(|it| it.name == *name).or_else(|| {
                types.push((name != "java.lang.Object").then(|| find(name))?.filter(|it| it.name == *name)?);
                Some(types.len() - 1)
            })
        };
        let (mut types, mut parents) = (Vec::new(), Vec::new());
        class.supertypes.iter().for_each(|name| _ = place(&mut types, name));
        while let Some(next) = types.get(parents.len()).cloned() {
            parents.push(next.supertypes.iter().filter_map(|name| place(&mut types, name)).collect());
        }
        Self { types, parents }
    }

    pub fn types(&self) -> impl Iterator<Item = &Outline> {
        self.types.iter().map(|it| &**it)
    }

    /// The supertypes whose method this is: those that declare or inherit it, and those to which an interface
    /// adds it as an overload, as `PreparedStatement` adds `executeQuery()` to `Statement`.
    pub fn implemented_by(&self, method: &Member) -> Vec<&str> {
        let each = |holds: &dyn Fn(&Member) -> bool| -> Vec<bool> {
            self.types().map(|it| it.methods.iter().any(holds)).collect()
        };
        let declares = each(&|it| it.is_like(method));
        if !declares.contains(&true) {
            return Vec::new();
        }
        let (has_name, mut found) = (each(&|it| it.name == method.name), declares.clone());
        for index in 0..self.types.len() {
            for above in self.above(index) {
                found[index] |= declares[above];
                found[above] |= declares[index] && self.types[index].is_interface && has_name[above];
            }
        }
        self.types().zip(found).filter(|it| it.1).map(|(it, _)| it.name.as_str()).collect()
    }

    pub fn implements(&self, method: &Member, pattern: &Pattern) -> bool {
        let is_named = |name: &str| pattern.matches_member(name, &method.name);
        self.types().any(|it| is_named(&it.name)) && self.implemented_by(method).into_iter().any(is_named)
    }

    fn above(&self, index: usize) -> Vec<usize> {
        let (mut above, mut done) = (self.parents[index].clone(), 0);
        while let Some(&next) = above.get(done) {
            let new: Vec<_> = self.parents[next].iter().filter(|it| !above.contains(it)).collect();
            above.extend(new);
            done += 1;
        }
        above
    }
}
