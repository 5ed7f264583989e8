//! Serves the Java API's `Calls` and `Bytes`. A count that could be too low is refused, so that no assertion passes by mistake.

use super::agent::Agent;
use super::callers;
use super::recording::follow_tasks;
use crate::instrument::scopes::{Loaded, how_matched};
use crate::jvm::{Env, Global};
use crate::methods::{is_hidden, is_ours, loader_kind};
use crate::probe::scopes::Sum;
use crate::probe::thread_counters::ThreadCounters;
use crate::session::Session;
use pprof_options::{Loader, Pattern, Verdict};
use rustc_hash::FxHashSet;
use std::sync::atomic::Ordering::Relaxed;

const NO_SESSION: &str = "nothing can be counted, since the agent has been detached";
/// Only deeper stacks than this hide what started their thread.
const DEEPEST_TEST: usize = 4096;

/// Counts the calls that a pattern names, or else bytes. Returns the token that `end` takes.
pub fn start(
    agent: &Agent,
    env: &Env,
    counters: &ThreadCounters,
    text: Option<&str>,
) -> Result<String, String> {
    let session = agent.session.get().ok_or(NO_SESSION)?;
    let pattern = text.map(Pattern::parse).transpose().map_err(|error| error.to_string())?;
    if pattern.is_none() && env.allocated_bytes().is_none() {
        return Err("bytes cannot be counted, since this JVM does not tell what a thread allocates".into());
    }
    follow_tasks(agent, env, &session);
    let number = pattern.map(|it| add_probes(agent, env, &session, &it));
    let token = agent.probes.scopes.new_token();
    agent.probes.scopes.edit(env, counters, |context| context.task.api_counts.start(token, number));
    Ok(token.to_string())
}

/// Returns the pattern's number.
fn add_probes(agent: &Agent, env: &Env, session: &Session, pattern: &Pattern) -> u32 {
    // A parallel test must not go on before the probes are in.
    let _alone = agent.service.exclusive();
    let (number, is_new) = session.api_patterns.add(pattern);
    if is_new {
        let is_open = |(name, class): &(String, Global)| {
            env.loader_of(class)
                .is_ok_and(|loader| is_open(session, name, loader_kind(env, loader.as_deref())))
        };
        let (mut names, supertypes) = (FxHashSet::default(), &agent.instrumenter.scopes.supertypes);
        for (name, class) in candidates(env, pattern).into_iter().filter(is_open) {
            names.extend(supertypes.note_inherited(env, &class, &session.api_patterns));
            names.insert(name);
        }
        for (class, reason) in agent.instrumenter.retransform(env, &names) {
            session.api_patterns.note(number, Some(format!("{class} can have no probes: {reason}")));
        }
    }
    number
}

/// Returns nothing if the caller `may_wait` for unfinished tasks, and has to. Else it returns the bytes, or else the
/// calls with their callers, a blank line, and the same for those that could not be traced.
pub fn end(
    agent: &Agent,
    env: &Env,
    counters: &ThreadCounters,
    (token, may_wait): (u64, bool),
) -> Result<String, String> {
    let scopes = agent.probes.scopes;
    let count = scopes.edit(env, counters, |context| context.task.api_counts.leave(token));
    let count = count.ok_or("the count has ended already")?;
    let unfinished = count.unfinished();
    if unfinished != 0 && may_wait && agent.session.get().is_some() {
        return Ok(String::new());
    }
    scopes.edit(env, counters, |context| context.task.api_counts.end(&count));
    let session = agent.session.get().ok_or(NO_SESSION)?;
    if unfinished != 0 {
        return Err(format!(
            "the count is not complete, since {unfinished} of the tasks that the code handed over did not finish; let it wait for them, or cancel them"
        ));
    }
    let Some(number) = count.pattern else {
        agent.probes.counter_pool.all().into_iter().for_each(|it| scopes.catch_up_on_bytes(it));
        return Ok(count.own.total.load(Relaxed).to_string());
    };
    search_for_unseen(env, &session, number);
    let entry = session.api_patterns.get(number).ok_or(NO_SESSION)?;
    let pattern = &entry.pattern;
    match entry.fault {
        Some(fault) => Err(format!("the calls to {pattern} cannot all be counted: {fault}")),
        None if !entry.has_probes => Err(format!(
            "{pattern} matches no method of a loaded class, so its calls cannot be counted; check its spelling, and give the class with its package"
        )),
        None => {
            let none = Sum::default();
            let matters = count.untraced.total.load(Relaxed) != 0 && runs_alone(env);
            let sums = [&count.own, if matters { &count.untraced } else { &none }];
            Ok(sums.map(|it| callers::describe(env, it)).join("\n\n"))
        }
    }
}

/// The engines run parallel tests on pools. There, another thread's calls may well be another test's.
fn runs_alone(env: &Env) -> bool {
    let stack = env.own_stack_trace(DEEPEST_TEST).unwrap_or_default();
    stack.last().is_some_and(|it| env.method_name(it.method).is_ok_and(|it| it.name == "main"))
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
