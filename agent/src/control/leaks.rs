//! What `live` does when the heap runs out, and as the JVM ends.

use super::agent::Agent;
use crate::jvm::flags::Flags;
use crate::jvm::tool::{self, Events};
use crate::jvm::{Argument, Env, Tracked};
use crate::record::Recorder;
use std::time::{Duration, Instant};

/// Enough for some ten million objects, and well within the ten seconds that Docker gives a process to stop.
const LONGEST_WALK: Duration = Duration::from_secs(3);
/// An `OutOfMemoryError` follows a collection at once, unless the heap is dumped first.
const AFTER_A_COLLECTION: Duration = Duration::from_secs(60);

/// HotSpot logs each such event to the program's stdout. So they are asked for only if that log can be told to leave them out.
pub fn hear_of_exhaustion(env: &Env) -> Option<()> {
    let instance = |class| env.allocate(&*env.find_class(class).ok()?).ok();
    // Its initialiser loads the library that runs the commands of `jcmd`.
    instance(c"com/sun/management/internal/PlatformMBeanProviderImpl")?;
    let commands = instance(c"com/sun/management/internal/DiagnosticCommandImpl")?;
    let run = |command: &str| {
        let (name, descriptor) = (c"executeDiagnosticCommand", c"(Ljava/lang/String;)Ljava/lang/String;");
        Some(env.text(&*env.invoke(
            &commands,
            name,
            descriptor,
            &[Argument::Object(&*env.string(command).ok()?)],
        )?))
    };
    // A change to an output also sets its decorators, which follow its selection in this list.
    let outputs = run("VM.log list")?;
    let decorators = outputs.split_once("#0: stdout ")?.1.split_whitespace().nth(1)?;
    run(&format!("VM.log output=#0 what=jvmti=off decorators={decorators}"))?.is_empty().then_some(())?;
    tool::listen(Events::Exhaustion, true).ok()
}

/// The recorder has dropped its survivors.
pub fn end_session(env: &Env) {
    let _ = tool::listen(Events::Exhaustion, false);
    Tracked::release(env, usize::MAX);
}

pub fn heap_ran_out(agent: &Agent) {
    agent.sampler.allocations.flush();
    let mut recorder = agent.recorder.lock();
    if recorder.is_recording()
        && let Recorder { survivors: Some(survivors), recording, .. } = &mut *recorder
    {
        survivors.heap_ran_out(&recording.tree);
    }
}

/// The process is ending without a word from the JVM.
pub fn ending_abruptly(agent: &Agent) {
    let has_collected = agent.pauses.last_end().is_some_and(|end| end.elapsed() < AFTER_A_COLLECTION);
    if has_collected && Flags::find().is_some_and(|flags| flags.exits_when_out_of_memory()) {
        heap_ran_out(agent);
    }
}

/// Walks the heap if the collections have left open what is alive. The program is over, so that holds up none of its work.
pub fn settle_doubts(agent: &Agent, env: &Env) {
    agent.sampler.allocations.flush();
    let mut recorder = agent.recorder.lock();
    let is_recording = recorder.is_recording();
    let Recorder { survivors: kept, recording, .. } = &mut *recorder;
    let Some(survivors) = kept.as_mut().filter(|_| is_recording) else { return };
    survivors.review();
    let walks_twice = survivors.lacks_second_census(&recording.tree);
    let is_in_doubt =
        walks_twice || survivors.unexamined().is_some() || survivors.doubtful(&recording.tree).is_some();
    let Some(mut survivors) = kept.take_if(|_| is_in_doubt) else { return };
    drop(recorder);
    let (objects, deadline) = (Vec::from_iter(survivors.objects()), Instant::now() + LONGEST_WALK);
    let walk = |even_weakly| env.reachable(&objects, even_weakly, deadline).ok().flatten();
    if let Some(reached) = walk(false) {
        walks_twice.then(|| walk(true)).flatten().into_iter().for_each(|it| survivors.take_weak_walk(it));
        survivors.take_walk(reached);
    }
    agent.recorder.lock().survivors = Some(survivors);
}
