//! Decides which of a class's methods get these probes.

use super::outlines::{OutlineCache, Outlines};
use super::plan::{API_COUNT, Planned, SCOPE, STATEMENT, ScopePlan};
use super::subject::Subject;
use super::{endpoints, matching, one_time, test_methods};
use crate::jvm::{Env, Object};
use crate::methods::{MethodName, is_hidden, is_ours};
use crate::probe::Probes;
use crate::probe::scopes::{Match, ONE_TIME, Role, packed};
use crate::session::Session;
use pprof_bytecode::{Class, Error, Member};
use pprof_options::{Loader, Pattern, Verdict};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub struct ScopePlanner {
    probes: &'static Probes,
    outlines: OutlineCache,
    statements: Pattern,
    has_jax_rs: AtomicBool,
}

impl ScopePlanner {
    pub fn new(probes: &'static Probes) -> Self {
        let statements = Pattern::parse("java.sql.Statement.execute*").expect("it is a pattern");
        Self { probes, outlines: OutlineCache::default(), statements, has_jax_rs: false.into() }
    }

    /// Whether the class must be looked at. Nearly any class may have a test, a handler or an initialiser.
    pub fn concerns(&self, session: &Session, class: &str, loader: Loader, is_new: bool) -> bool {
        let options = &session.options;
        if endpoints::is_of_jax_rs(class) {
            self.has_jax_rs.store(true, Relaxed);
        }
        let is_named = || options.scopes.patterns.iter().any(|it| it.may_match_class(class));
        let is_open = loader != Loader::Jdk
            || options.filter.names_jdk() && (is_new || one_time::is_listed(class) || is_named());
        !is_ours(class)
            && !is_hidden(class)
            && (options.scopes.any() && is_open || loader != Loader::Jdk && session.api_patterns.any())
    }

    pub fn plan<'a>(
        &self,
        env: &Env,
        session: Option<&'a Session>,
        class: &Class,
        loader: (Option<&Object>, Loader),
    ) -> Result<ScopePlan<'a>, Error> {
        let Some(session) = session.filter(|it| it.options.scopes.any() || it.api_patterns.any()) else {
            return Ok(ScopePlan::default());
        };
        let (scopes, api_patterns) = (&session.options.scopes, session.api_patterns.patterns());
        let (outline, in_jdk) = (class.outline()?, loader.1 == Loader::Jdk);
        let outlines = Outlines {
            cache: &self.outlines,
            env,
            probes: self.probes,
            loader: loader.0.filter(|_| !in_jdk),
        };
        let subject = Subject::new(&outline, outlines);
        let is_selected = |method: &Member| {
            session.options.filter.class(&outline.name, loader.1).method(&method.name) == Verdict::In
        };
        let mut plan = Vec::new();
        for method in outline.methods.iter().filter(|it| !it.is_abstract()) {
            let matching = |pattern| matching::how_matched(pattern, &outline, method, || subject.ancestry());
            let api_counts = (0..).zip(&api_patterns).filter_map(|(pattern, text)| {
                let implements = matching(text).filter(|_| !in_jdk || is_selected(method))?;
                Some((API_COUNT, Match { pattern, implements }.packed()))
            });
            let mut hooks: Vec<_> = api_counts.collect();
            let scope = self.scope_of(session, &subject, method, in_jdk);
            if scopes.any() && !in_jdk && matching(&self.statements).is_some() {
                hooks.push((STATEMENT, 0));
            }
            if let Some((name, role)) = &scope {
                hooks.push((SCOPE, packed(self.probes.scopes.names().id(name, *role), *role)));
            } else if scopes.any() && one_time::is_one_time(&outline.name, &method.name, &method.descriptor) {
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
        Ok(ScopePlan { session: Some(session), methods: plan })
    }

    fn scope_of(
        &self,
        session: &Session,
        subject: &Subject,
        method: &Member,
        in_jdk: bool,
    ) -> Option<(String, Role)> {
        let (scopes, class) = (&session.options.scopes, &subject.class.name);
        let own_name = |role| (format!("{class}.{}", method.name), role);
        // A package or a class stands for the methods that one calls by name.
        let is_unnamed = method.is_synthetic() || method.name == "<clinit>";
        let names = |it: &Pattern| it.matches(class, &method.name) && !(is_unnamed && it.matches(class, ""));
        // No handler can cover `super()`, so a constructor's scope would stay open if that threw.
        let can_be_named = !method.is_bridge() && method.name != "<init>";
        let test =
            (scopes.tests && !in_jdk && test_methods::is_test(subject, method)).then(|| own_name(Role::Test));
        test.or_else(|| {
            (scopes.endpoints && !in_jdk)
                .then(|| endpoints::handler(subject, method, self.has_jax_rs.load(Relaxed)))?
        })
        .or_else(|| (can_be_named && scopes.patterns.iter().any(names)).then(|| own_name(Role::Named)))
    }
}
