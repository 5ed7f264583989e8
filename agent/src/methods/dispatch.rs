//! Which methods a call can reach, among all the classes that have been linked, and so may have had objects.
//!
//! Classes are noted as they come, since one may be gone again when the profile is written.

use super::is_hidden;
use crate::jvm::{ClassState, Env, Object};
use crate::support::lock;
use pprof_bytecode::{Member, Outline};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, Mutex, MutexGuard};

/// Four times a Spring Boot service's. It bounds the memory for classes that come and go.
const MOST_TYPES: usize = 65_536;

/// `None` unless it is being followed.
#[derive(Default)]
pub struct Dispatch(Mutex<Option<Hierarchy>>);

impl Dispatch {
    pub fn follow(&self, env: &Env) {
        *self.lock() = Some(Hierarchy::default());
        let Ok(classes) = env.loaded_classes() else { return *self.lock() = None };
        let linked = classes.iter().filter(|it| env.class_state(it) != ClassState::Loaded);
        linked.for_each(|class| self.linked(env, class));
    }

    pub fn linked(&self, env: &Env, class: &Object) {
        let Some(has_room) = self.lock().as_ref().map(Hierarchy::has_room) else { return };
        let Ok(name) = env.class_name(class) else { return *self.lock() = None };
        if let Some(outline) = (has_room && !is_hidden(&name)).then(|| env.outline(class).ok()).flatten() {
            return self.lock().iter_mut().for_each(|it| it.add(&outline));
        }
        let supertypes = env.supertypes(class).unwrap_or_default();
        let supertypes = Vec::from_iter(supertypes.iter().filter_map(|it| env.class_name(it).ok()));
        self.lock().iter_mut().for_each(|it| it.add_unknown(&name, &supertypes));
    }

    /// The classes whose method may answer a call that names this one (JVMS 5.4.3.3, 5.4.6), and perhaps a few more.
    /// `special_in` is the class that has the call, if it is an `invokespecial`. `None` if they are not all known.
    pub fn targets(&self, method: [&str; 3], special_in: Option<&str>) -> Option<Vec<Arc<str>>> {
        let guard = self.lock();
        let hierarchy = guard.as_ref()?;
        Some(
            hierarchy
                .targets(method, special_in)?
                .iter()
                .map(|&it| hierarchy.types[it].name.clone())
                .collect(),
        )
    }

    fn lock(&self) -> MutexGuard<'_, Option<Hierarchy>> {
        lock(&self.0)
    }
}

#[derive(Default)]
struct Hierarchy {
    types: Vec<Type>,
    indexes: FxHashMap<Arc<str>, usize>,
}

#[derive(Default)]
struct Type {
    name: Arc<str>,
    is_interface: bool,
    /// Its methods are known only if this is 1. Namesakes of several loaders may differ, also in having probes.
    definitions: u32,
    /// In order of their keys.
    methods: Box<[(u64, Binding)]>,
    /// A class's superclass comes first.
    supertypes: Vec<usize>,
    subtypes: Vec<usize>,
    /// Such as a lambda's class.
    has_unknown_subtype: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    /// Static, private or a constructor.
    Direct,
    Final,
    Virtual,
    Abstract,
}

/// It stands for a name and a descriptor in an eighth of their room.
fn key(name: &str, descriptor: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    [name, descriptor].iter().for_each(|it| hasher.write(it.as_bytes()));
    hasher.finish()
}

fn binding(method: &Member) -> Binding {
    match method {
        _ if !method.is_virtual() => Binding::Direct,
        _ if method.is_abstract() => Binding::Abstract,
        _ if method.is_final() => Binding::Final,
        _ => Binding::Virtual,
    }
}

impl Hierarchy {
    fn index(&mut self, name: &str) -> usize {
        self.indexes.get(name).copied().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            self.indexes.insert(name.clone(), self.types.len());
            self.types.push(Type { name, ..Type::default() });
            self.types.len() - 1
        })
    }

    fn add(&mut self, class: &Outline) {
        let index = self.index(&class.name);
        for name in &class.supertypes {
            let supertype = self.index(name);
            if !self.types[index].supertypes.contains(&supertype) {
                self.types[index].supertypes.push(supertype);
                self.types[supertype].subtypes.push(index);
            }
        }
        let it = &mut self.types[index];
        it.methods = class.methods.iter().map(|it| (key(&it.name, &it.descriptor), binding(it))).collect();
        it.methods.sort_unstable();
        (it.is_interface, it.definitions) = (class.is_interface, it.definitions.saturating_add(1));
    }

    fn has_room(&self) -> bool {
        self.types.len() < MOST_TYPES
    }

    fn add_unknown(&mut self, class: &str, supertypes: &[String]) {
        self.indexes.get(class).inspect(|&&namesake| self.types[namesake].definitions = u32::MAX);
        for name in supertypes {
            // Past the limit, a supertype that is missing is unknown itself.
            if self.has_room() || self.indexes.contains_key(&**name) {
                let index = self.index(name);
                self.types[index].has_unknown_subtype = true;
            }
        }
    }

    fn targets(&self, [class, name, descriptor]: [&str; 3], special_in: Option<&str>) -> Option<Vec<usize>> {
        let (named, key) = (*self.indexes.get(class)?, key(name, descriptor));
        let starts = match (self.nearest(named, key, |_| true)?, special_in) {
            (Some((owner, Binding::Direct | Binding::Final)), _) => return Some(vec![owner]),
            (_, Some(caller)) if caller == class || self.types[named].is_interface => vec![named],
            // It starts at the caller's superclass, whichever it names (6.5.invokespecial).
            (_, Some(caller)) => vec![self.superclass(*self.indexes.get(caller)?)?],
            (_, None) => {
                let mut below =
                    self.closure(named, |it| (!it.has_unknown_subtype).then_some(&it.subtypes))?;
                below.retain(|&it| !self.types[it].is_interface);
                below
            }
        };
        let mut owners = Vec::new();
        for start in starts {
            match self.nearest(start, key, |it| it != Binding::Direct)? {
                Some((_, Binding::Abstract)) => {}
                Some((owner, _)) => owners.push(owner),
                None => {
                    let above = self.closure(start, |it| Some(&it.supertypes))?.into_iter();
                    owners.extend(above.filter(|&it| self.types[it].binding(key) == Some(Binding::Virtual)));
                }
            }
        }
        owners.sort_unstable();
        owners.dedup();
        Some(owners)
    }

    fn superclass(&self, index: usize) -> Option<usize> {
        Some(&self.types[index]).filter(|it| it.is_known() && !it.is_interface)?.supertypes.first().copied()
    }

    /// The first declaration that `counts`, up the superclasses. `None` if an unknown class comes before it.
    fn nearest(
        &self,
        from: usize,
        key: u64,
        counts: fn(Binding) -> bool,
    ) -> Option<Option<(usize, Binding)>> {
        for index in std::iter::successors(Some(from), |&it| self.superclass(it)) {
            let class = Some(&self.types[index]).filter(|it| it.is_known())?;
            if let Some(binding) = class.binding(key).filter(|&it| counts(it)) {
                return Some(Some((index, binding)));
            }
        }
        Some(None)
    }

    /// The type and all that `next` leads to from it, if they are all known.
    fn closure(&self, from: usize, next: fn(&Type) -> Option<&Vec<usize>>) -> Option<Vec<usize>> {
        let (mut all, mut seen, mut done) = (vec![from], FxHashSet::from_iter([from]), 0);
        while let Some(&index) = all.get(done) {
            let more = Some(&self.types[index]).filter(|it| it.is_known()).and_then(next)?;
            all.extend(more.iter().filter(|&&it| seen.insert(it)));
            done += 1;
        }
        Some(all)
    }
}

impl Type {
    fn is_known(&self) -> bool {
        self.definitions == 1
    }

    fn binding(&self, key: u64) -> Option<Binding> {
        self.methods.binary_search_by_key(&key, |it| it.0).ok().map(|at| self.methods[at].1)
    }
}
