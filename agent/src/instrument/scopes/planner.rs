//! Decides which of a class's methods get these probes.

use super::ancestry::Ancestry;
use super::loaded::Loaded;
use super::matching;
use super::plan::{API_COUNT, Planned, SCOPE, ScopePlan};
use crate::instrument::by_loader::ByLoader;
use crate::jvm::{ClassState, Env, Object};
use crate::methods::{MethodName, Methods, is_hidden, is_ours};
use crate::probe::Probes;
use crate::probe::scopes::{Match, ONE_TIME, Role, packed};
use crate::session::Session;
use pprof_bytecode::{Class, Error, Member, Outline};
use pprof_options::{Loader, Pattern, Verdict};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

pub struct ScopePlanner {
    methods: &'static Methods,
    probes: &'static Probes,
    pub supertypes: Loaded,
    /// The classes that were planned without their supertypes, which the JVM loads only after the class hook.
    provisional: ByLoader<FxHashMap<String, (Outline, Vec<Planned>)>>,
}

impl ScopePlanner {
    pub fn new(methods: &'static Methods, probes: &'static Probes) -> Self {
        let (supertypes, provisional) = Default::default();
        Self { methods, probes, supertypes, provisional }
    }

    /// Whether the class must be looked at. Any new one may have an initialiser, which is one-time work.
    pub fn concerns(&self, session: &Session, class: &str, loader: Loader, is_new: bool) -> bool {
        let options = &session.options;
        let is_named = || options.scopes.patterns.iter().any(|it| it.may_match_class(class));
        let is_open = (loader != Loader::Jdk || options.filter.names_jdk()) && (is_new || is_named());
        !is_ours(class)
            && !is_hidden(class)
            && (options.scopes.any() && is_open || loader != Loader::Jdk && session.api_patterns.any())
    }

    pub fn plan<'a>(
        &self,
        env: &Env,
        session: Option<&'a Session>,
        (class, redefined): (&Class, Option<&Object>),
        (loader, kind): (Option<&Object>, Loader),
    ) -> Result<ScopePlan<'a>, Error> {
        let Some(session) = session.filter(|it| it.options.scopes.any() || it.api_patterns.any()) else {
            return Ok(ScopePlan::default());
        };
        let outline = class.outline()?;
        let is_linked = |class: &&Object| env.class_state(class) != ClassState::Loaded;
        if let Some(class) = redefined.filter(|it| !is_linked(it))
            && self.provisional.with(env, loader, |it| it.remove(&outline.name)).is_some()
        {
            // The JVM is about to link it in the middle of this redefinition, when no other can follow.
            env.link(class);
        }
        let linked = redefined.filter(is_linked);
        let (methods, needed_ancestry) = self.choose(env, session, &outline, linked, kind);
        if needed_ancestry && linked.is_none() && kind != Loader::Jdk {
            self.provisional.take_collected(env);
            self.provisional
                .with(env, loader, |it| it.insert(outline.name.clone(), (outline, methods.clone())));
        }
        Ok(ScopePlan { session: Some(session), methods })
    }

    /// Whether a class that has just been linked needs other probes, now that its supertypes are known.
    pub fn is_outdated(
        &self,
        env: &Env,
        session: &Session,
        (class, name): (&Object, &str),
        (loader, kind): (&Object, Loader),
    ) -> bool {
        self.provisional.take_collected(env);
        let provisional = self.provisional.with(env, Some(loader), |it| it.remove(name));
        provisional
            .is_some_and(|(outline, old)| self.choose(env, session, &outline, Some(class), kind).0 != old)
    }

    /// Also says whether the supertypes mattered.
    fn choose(
        &self,
        env: &Env,
        session: &Session,
        outline: &Outline,
        linked: Option<&Object>,
        loader: Loader,
    ) -> (Vec<Planned>, bool) {
        let (scopes, api_patterns) = (&session.options.scopes, session.api_patterns.patterns());
        let (in_jdk, family) = (loader == Loader::Jdk, self.methods.lock().family_of(&outline.name, loader));
        let read_ancestry = || {
            linked
                .filter(|_| !in_jdk)
                .map_or_else(Ancestry::default, |it| self.supertypes.ancestry(env, it, outline))
        };
        // A new class that needs it must be looked at twice.
        let ancestry = OnceCell::new();
        let is_selected = |method: &Member| {
            session.options.filter.class(&outline.name, loader).method(&method.name) == Verdict::In
        };
        let mut plan = Vec::new();
        for method in outline.methods.iter().filter(|it| !it.is_abstract()) {
            let matching = |pattern| {
                matching::how_matched(pattern, outline, method, || ancestry.get_or_init(read_ancestry))
            };
            let api_counts = (0..).zip(&api_patterns).filter_map(|(pattern, text)| {
                let inherited =
                    || session.api_patterns.is_inherited(pattern, &outline.name, method).then_some(true);
                let implements =
                    matching(text).or_else(inherited).filter(|_| !in_jdk || is_selected(method))?;
                Some((API_COUNT, Match { pattern, implements }.packed()))
            });
            let mut hooks: Vec<_> = api_counts.collect();
            let scope = scope_of(session, &outline.name, method, family.as_ref());
            if let Some((name, role)) = &scope {
                hooks.push((SCOPE, packed(self.probes.scopes.names().for_probes(name, *role), *role)));
            } else if scopes.any() && method.name == "<clinit>" {
                hooks.push((SCOPE, packed(ONE_TIME, Role::Named)));
            }
            if !hooks.is_empty() {
                let (class, name, descriptor) =
                    (outline.name.clone(), method.name.clone(), method.descriptor.clone());
                plan.push(Planned {
                    method: MethodName { class, name, descriptor },
                    opens_scope: scope.is_some(),
                    hooks,
                });
            }
        }
        (plan, ancestry.get().is_some() && outline.supertypes != ["java.lang.Object"])
    }
}

fn scope_of(
    session: &Session,
    class: &String,
    method: &Member,
    family: Option<&String>,
) -> Option<(String, Role)> {
    let own_name = |role| (format!("{}.{}", family.unwrap_or(class), method.name), role);
    // A package or a class stands for the methods that one calls by name.
    let is_unnamed = method.is_synthetic() || method.name == "<clinit>";
    let names = |it: &Pattern| it.matches(class, &method.name) && !(is_unnamed && it.matches(class, ""));
    // No handler can cover `super()`, so a constructor's scope would stay open if that threw.
    let can_be_named = !method.is_bridge() && method.name != "<init>";
    let role = if pprof_bytecode::may_suspend(method.name.as_bytes(), method.descriptor.as_bytes()) {
        Role::Suspending
    } else {
        Role::Named
    };
    (can_be_named && session.options.scopes.patterns.iter().any(names)).then(|| own_name(role))
}
