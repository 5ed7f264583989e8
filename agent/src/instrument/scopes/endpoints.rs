//! `scope=endpoints`: recognises the handlers of Spring MVC, JAX-RS and servlets, and names them.

use super::subject::Subject;
use crate::probe::scopes::Role;
use pprof_bytecode::{Annotation, Member};
use pprof_frameworks::scopes::handlers::{Mark, SERVLETS, is_of_jax_rs, servlet_verb};

/// The scope's name, if the method is a handler. With `has_jax_rs`, a class without any annotation may inherit them.
pub fn handler(subject: &Subject, method: &Member, has_jax_rs: bool) -> Option<(String, Role)> {
    if !method.is_virtual() || method.is_synthetic() {
        return None;
    }
    let annotated = spring(subject, method).or_else(|| has_jax_rs.then(|| jax_rs(subject, method))?);
    annotated.map(|name| (name, Role::Endpoint)).or_else(|| servlet(subject, method))
}

fn find<'a>(
    subject: &Subject,
    annotations: impl IntoIterator<Item = &'a Annotation>,
    mark: Mark,
) -> Option<Vec<Annotation>> {
    subject.find(annotations, &|name| Mark::of(name) == Some(mark))
}

fn on_class(subject: &Subject, mark: Mark) -> Option<Vec<Annotation>> {
    find(subject, &subject.class.annotations, mark)
        .or_else(|| find(subject, subject.annotated_supertypes().iter().flat_map(|it| &it.annotations), mark))
}

fn inherited(subject: &Subject, method: &Member) -> Vec<Annotation> {
    let supertypes = subject.annotated_supertypes();
    let overridden = supertypes.iter().flat_map(|it| &it.methods).filter(|it| it.is_like(method));
    overridden.flat_map(|it| it.annotations.clone()).collect()
}

/// The values of the first annotation in the chain that has any for these elements.
fn values(chain: &[Annotation], elements: &[&str]) -> Vec<String> {
    let mut lists = chain.iter().map(|it| it.values_of(elements).map(String::from).collect::<Vec<_>>());
    lists.find(|it| !it.is_empty()).unwrap_or_default()
}

fn spring(subject: &Subject, method: &Member) -> Option<String> {
    let mark = Mark::SpringMapping;
    let is_controller = || find(subject, &subject.class.annotations, Mark::SpringController).is_some();
    let mapping = find(subject, &method.annotations, mark)
        .or_else(|| is_controller().then(|| find(subject, &inherited(subject, method), mark))?)?;
    let outer = on_class(subject, mark);
    let is_whole = outer.is_some() || is_controller();
    let chains = [outer.unwrap_or_default(), mapping];
    let verbs: Vec<_> = chains.iter().flat_map(|it| values(it, &[mark.verb_element()])).collect();
    Some(name(subject, &verbs, chains.map(|it| values(&it, mark.route_elements())), is_whole))
}

fn jax_rs(subject: &Subject, method: &Member) -> Option<String> {
    if !method.is_public()
        || method.annotations.is_empty() && subject.class.supertypes == ["java.lang.Object"]
    {
        return None;
    }
    // A method inherits annotations only if it has none of JAX-RS's itself (section 3.6 of the specification).
    let has_own = method.annotations.iter().any(|it| is_of_jax_rs(&it.name));
    let mut annotations = method.annotations.clone();
    annotations.extend((!has_own).then(|| inherited(subject, method)).into_iter().flatten());
    let verb = find(subject, &annotations, Mark::JaxRsVerb)?.pop()?;
    let outer = on_class(subject, Mark::JaxRsPath);
    let is_whole = outer.is_some();
    let paths = [outer, find(subject, &annotations, Mark::JaxRsPath)]
        .map(|it| values(&it.unwrap_or_default(), Mark::JaxRsPath.route_elements()));
    Some(name(subject, &values(&[verb], &[Mark::JaxRsVerb.verb_element()]), paths, is_whole))
}

/// `GET /books/{id}`. Where the start of the route is decided elsewhere, as for a base class or a sub-resource, the
/// class tells such handlers apart.
fn name(subject: &Subject, verbs: &[String], paths: [Vec<String>; 2], is_whole: bool) -> String {
    let parts =
        paths.iter().filter_map(|it| it.first()).map(|it| it.trim_matches('/')).filter(|it| !it.is_empty());
    let route = parts.collect::<Vec<_>>().join("/");
    let verbs = if verbs.is_empty() { "ANY".into() } else { verbs.join(",") };
    if is_whole { format!("{verbs} /{route}") } else { format!("{verbs} /{route} ({})", subject.class.name) }
}

fn servlet(subject: &Subject, method: &Member) -> Option<(String, Role)> {
    let class = subject.class;
    let verb = servlet_verb(&class.name, &method.name, &method.descriptor)
        .filter(|_| subject.ancestry().has(&SERVLETS))?;
    // `service` may well call `doGet`, which must then be a scope of its own.
    let (verb, role) = verb.map_or(("ANY".into(), Role::Named), |verb| (verb, Role::Endpoint));
    let mapping = class.annotations.iter().find(|it| Mark::of(&it.name) == Some(Mark::WebServlet));
    let route = mapping.and_then(|it| it.values_of(Mark::WebServlet.route_elements()).next());
    Some((format!("{verb} {}", route.unwrap_or(&class.name)), role))
}
