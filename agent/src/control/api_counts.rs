//! Serves the Java API's `Calls`. A count that could be too low is refused, so that no assertion passes by mistake.

use super::agent::Agent;
use super::callers;
use super::recording::follow_tasks;
use crate::instrument::scopes::{Loaded, how_matched};
use crate::jvm::{Env, Global};
use crate::methods::{is_hidden, is_ours, loader_kind};
use crate::probe::thread_counters::ThreadCounters;
use crate::session::Session;
use pprof_options::{Loader, Pattern, Verdict};
use rustc_hash::FxHashSet;

const NO_SESSION: &str = "calls cannot be counted, since the agent has been detached";

/// Returns the token that `end` takes.
pub fn start(agent: &Agent, env: &Env, counters: &ThreadCounters, text: &str) -> Result<String, String> {
    let session = agent.session.get().ok_or(NO_SESSION)?;
    let pattern = Pattern::parse(text).map_err(|error| error.to_string())?;
    follow_tasks(agent, env, &session);
    // A parallel test must not go on before the probes are in.
    let _alone = agent.service.exclusive();
    let (number, is_new) = session.api_patterns.add(&pattern);
    if is_new {
        let is_open = |(name, class): &(String, Global)| {
            env.loader_of(class)
                .is_ok_and(|loader| is_open(&session, name, loader_kind(env, loader.as_deref())))
        };
        let mut names = FxHashSet::default();
        for (name, class) in candidates(env, &pattern).into_iter().filter(is_open) {
            names.extend(agent.instrumenter.scopes.supertypes.note_inherited(
                env,
                &class,
                &session.api_patterns,
            ));
            names.insert(name);
        }
        for (class, reason) in agent.instrumenter.retransform(env, &names) {
            session.api_patterns.note(number, Some(format!("{class} can have no probes: {reason}")));
        }
    }
    let token = agent.probes.scopes.new_token();
    agent.probes.scopes.edit(env, counters, |context| context.task.api_counts.start(token, number));
    Ok(token.to_string())
}

/// Returns the calls on one line, and then a line for each caller.
pub fn end(agent: &Agent, env: &Env, counters: &ThreadCounters, token: u64) -> Result<String, String> {
    let count = agent.probes.scopes.edit(env, counters, |context| context.task.api_counts.end(token));
    let (count, session) =
        (count.ok_or("the count has ended already")?, agent.session.get().ok_or(NO_SESSION)?);
    search_for_unseen(env, &session, count.pattern);
    let entry = session.api_patterns.get(count.pattern).ok_or(NO_SESSION)?;
    let pattern = &entry.pattern;
    match entry.fault {
        Some(fault) => Err(format!("the calls to {pattern} cannot all be counted: {fault}")),
        None if !entry.has_probes => Err(format!(
            "{pattern} matches no method of a loaded class, so its calls cannot be counted; check its spelling, and give the class with its package"
        )),
        None => Ok(callers::describe(env, &count)),
    }
}

/// The JDK's classes get probes only where the filter asks for them.
fn is_open(session: &Session, class: &str, loader: Loader) -> bool {
    !is_hidden(class) && (loader != Loader::Jdk || session.options.filter.class(class, loader).any())
}

/// The loaded classes that the pattern names, or that extend a type that it names.
fn candidates(env: &Env, pattern: &Pattern) -> Vec<(String, Global)> {
    let loaded = env.loaded_classes().unwrap_or_default();
    let named: Vec<_> = loaded.iter().filter_map(|it| Some((env.class_name(it).ok()?, it))).collect();
    let types: Vec<_> = named.iter().filter(|it| pattern.names_class(&it.0)).collect();
    let classes = named.iter().filter(|(name, _)| !name.starts_with('[') && !is_ours(name));
    classes
        .filter(|(name, class)| {
            pattern.may_match_class(name) || types.iter().any(|it| env.is_subtype(class, it.1))
        })
        .filter_map(|(name, class)| Some((name.clone(), env.keep(class)?)))
        .collect()
}

/// Looks for a matching method that the class hook cannot reach: a lambda's, or the JDK's.
fn search_for_unseen(env: &Env, session: &Session, number: u32) {
    let classes = env.loaded_classes().map_or(0, |it| it.len());
    let Some(entry) = session.api_patterns.get(number).filter(|it| it.classes_searched != classes) else {
        return;
    };
    let (pattern, loaded) = (&entry.pattern, Loaded::default());
    let fault = candidates(env, pattern).into_iter().find_map(|(name, class)| {
        let loader = loader_kind(env, env.loader_of(&class).ok()?.as_deref());
        // A lambda's body is a method of the class around it, so only a pattern for its interface misses it.
        let is_hidden = is_hidden(&name);
        let (outline, ancestry) =
            (is_hidden || loader == Loader::Jdk).then(|| loaded.read(env, &class))??;
        outline.methods.iter().filter(|_| !outline.is_interface).find_map(|method| {
            let implements = how_matched(pattern, &outline, method, || &ancestry)?;
            let is_selected = session.options.filter.class(&name, loader).method(&method.name) == Verdict::In;
            if is_hidden {
                implements.then(|| {
                    format!("a lambda or hidden class, {name}, implements it; name the classes instead")
                })
            } else {
                let method = format!("{name}.{}", method.name);
                (implements || !is_selected).then(|| {
                    format!(
                        "{method} is the JDK's; name such a method by its own class, and add it to include="
                    )
                })
            }
        })
    });
    if fault.is_some() {
        session.api_patterns.note(number, fault);
    }
    session.api_patterns.note_search(number, classes);
}
