//! Finds the running calls whose line counters do not say all that they have done.
//!
//! The counters of a frame that stands at a call are complete, unless the callee is too brief to park. So only the top of
//! a stack can be such a one, or a frame that waits for a class.
//! A virtual thread that is not mounted stands at calls throughout.

use super::agent::Agent;
use crate::jvm::{Env, Frame, MethodId, Object};
use crate::record::lines::Cut;
use crate::session::Session;
use crate::threads::LiveThread;
use pprof_bytecode::{Flow, Progress, progress_at};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const USUAL_DEPTH: usize = 1024;

struct Method {
    /// Its id and its code, if it has had line counters.
    counted: Option<(u32, Vec<u8>)>,
    is_obsolete: bool,
    /// Like `java.lang.String.length()I`, as are its `brief_callees`.
    name: String,
    brief_callees: Vec<String>,
}

impl Method {
    /// Whether its frame can be between two counters while that one is above it.
    fn passes_through(&self, callee: &Self) -> bool {
        let name = &callee.name;
        // The JVM calls these as it links a call, or throws.
        let is_the_jvms =
            || name.contains(".loadClass(") || name.starts_with("java.lang.") && name.contains(".<");
        name.starts_with("java.lang.PprofProbe")
            || name == "java.lang.Object.<init>()V"
            || self.brief_callees.contains(name)
            || !self.brief_callees.is_empty() && is_the_jvms()
    }
}

pub fn lines_session(agent: &Agent) -> Option<Arc<Session>> {
    agent.session.get().filter(|session| session.options.mode.records_lines())
}

/// The JVM announces the end of a thread that calls `System.exit`, though its frames are still there.
pub fn thread_ending(agent: &Agent, env: &Env, thread: &Arc<LiveThread>) {
    if let Some(session) = lines_session(agent) {
        let calls = look(agent, env, &session, std::slice::from_ref(thread));
        agent.recorder.lock().abandon(thread, &calls);
    }
}

/// A cut with the calls of these threads, in which nothing has moved yet.
pub fn look(agent: &Agent, env: &Env, session: &Session, threads: &[Arc<LiveThread>]) -> Cut {
    let has_roots = !session.options.roots.is_empty();
    let (mut cut, mut methods) = (Cut::default(), FxHashMap::default());
    for thread in threads {
        let is_muted = || agent.probes.counter_pool.of(thread).is_some_and(|counters| counters.is_muted());
        let (was_muted, Some(java)) = (is_muted(), thread.java()) else { continue };
        let stacks = [Some(stack(env, &java)), env.mounted_on(&java).map(|mounted| stack(env, &mounted))];
        for frames in stacks.into_iter().flatten().filter(|_| !(was_muted && is_muted())) {
            for frame in &frames {
                methods.entry(frame.method).or_insert_with(|| describe(agent, env, frame.method));
            }
            let mut callee = None;
            for frame in frames {
                let method = &methods[&frame.method];
                if let Some((id, code)) = &method.counted {
                    cut.outdated.extend(method.is_obsolete.then_some(*id));
                    match progress_at(code, frame.location.max(0) as usize) {
                        Progress::Settled => {}
                        Progress::AtCall if callee.is_some_and(|it| !method.passes_through(it)) => {}
                        // A frame below a root has counted nothing.
                        Progress::Linking(position) if !has_roots && !method.is_obsolete => {
                            cut.linking.push((*id, position))
                        }
                        _ => cut.in_transit.push(*id),
                    }
                }
                callee = Some(method);
            }
        }
    }
    cut
}

/// A cut for which no stack could be read, so that each of the threads may have been in any method.
pub fn unknown(agent: &Agent, threads: usize) -> Cut {
    let running = |(&id, &calls): (&u32, &u64)| (id, calls.min(threads as u64));
    Cut { moved: agent.recorder.lock().lifetime_calls().iter().map(running).collect(), ..Cut::default() }
}

/// Empty if the thread has ended.
fn stack(env: &Env, thread: &Object) -> Vec<Frame> {
    let mut limit = USUAL_DEPTH;
    loop {
        let frames = env.stack_trace(thread, limit).unwrap_or_default();
        if frames.len() < limit {
            return frames;
        }
        limit *= 16;
    }
}

fn describe(agent: &Agent, env: &Env, method: MethodId) -> Method {
    let name = env.method_name(method).unwrap_or_default();
    let id = agent.methods.lock().find(&name.class, &name.name, &name.descriptor);
    let tables = agent.probes.lines.lock();
    let flows: Vec<_> = id.into_iter().flat_map(|id| tables.versions(id)).map(|it| it.flow()).collect();
    let brief_callees = flows.iter().flat_map(Flow::brief_callees).map(|it| it.to_string()).collect();
    drop(tables);
    Method {
        counted: id.filter(|_| !flows.is_empty()).map(|id| (id, env.code(method).unwrap_or_default())),
        is_obsolete: env.is_obsolete(method),
        name: format!("{}.{}{}", name.class, name.name, name.descriptor),
        brief_callees,
    }
}
