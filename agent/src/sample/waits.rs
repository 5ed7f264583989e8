//! Tells from its stack what a thread waits for, and whether it is only waiting for work.

use super::names::Names;
use super::sink::{Activity, Frame};
use pprof_bytecode::LoopPosition;
use pprof_frameworks::waiting::Role;
pub use pprof_profile::Held;
use pprof_profile::{Wait, classify_wait};

/// A queue's `take` has up to ten frames, and a pool or a thread adds as many. A server's request has dozens more.
const MOST_FRAMES_OF_A_WORKER: usize = 30;

pub fn classify(names: &Names, frames: &[Frame], held: Held, opens_own_loop: bool) -> Activity {
    let outwards = frames.iter().rev().map(|frame| (names.role(frame.method), frame.method));
    let (kind, lock, is_pools) = classify_wait(outwards, |method| names.class(method), held);
    let idle = is_pools || kind != Wait::Lock && opens_own_loop;
    Activity::Waiting { kind, lock: lock.map(Into::into), idle }
}

/// Whether the wait is the first thing in the program's outermost loop, which is how a worker of its own asks for work.
/// `position_of` takes a frame's index, since two calls on one line are equal as frames. It has none for the JDK's code.
pub fn opens_own_loop(
    names: &Names,
    frames: &[Frame],
    mut position_of: impl FnMut(usize) -> Option<LoopPosition>,
) -> bool {
    let caller = frames.iter().rposition(|it| matches!(names.role(it.method), Role::Other | Role::MayTake));
    let Some(caller) = caller.filter(|_| frames.len() <= MOST_FRAMES_OF_A_WORKER) else { return false };
    let has = |role| frames[caller + 1..].iter().any(|it| names.role(it.method) == role);
    let waits_for_condition = has(Role::ObjectWait) || has(Role::Await);
    if !(has(Role::Takes) || waits_for_condition) || position_of(caller).is_none() {
        return false;
    }
    // A wait for a condition has a loop of its own, which tests that.
    let mut missing_loops: usize = if has(Role::Takes) { 1 } else { 2 };
    for position in (0..=caller).rev().filter_map(position_of) {
        missing_loops = missing_loops.saturating_sub(position.opened_loops);
        if position.is_amid_loop || missing_loops > 0 && !position.opens_method {
            return false;
        }
    }
    missing_loops == 0
}

#[cfg(test)]
mod tests {
    use super::super::names::Found;
    use super::*;
    use crate::support::forever;

    /// For a stack that is given from its top, with `~` for `java.util.concurrent`.
    fn classified(stack: &str, held: Held) -> String {
        let mut names = Names::new(forever(Default::default()));
        let stack = stack.replace('~', "java.util.concurrent");
        let frame = |name: &str| {
            let ((class, name), loader) = (name.rsplit_once('.').unwrap(), pprof_options::Loader::Jdk);
            let found = Found {
                class,
                name,
                descriptor: "()V",
                loader,
                is_native: false,
                is_hidden: false,
                source_file: None,
            };
            Frame { method: names.register(&found).unwrap(), line: 0 }
        };
        let frames: Vec<_> = stack.split_whitespace().rev().map(frame).collect();
        let Activity::Waiting { kind, lock, idle } = classify(&names, &frames, held, false) else { panic!() };
        format!("{kind:?} {} {}", lock.unwrap_or_default(), if idle { "idle" } else { "" })
            .trim()
            .replace("  ", " ")
    }

    #[test]
    fn a_pool_is_idle_only_while_it_asks_for_work() {
        let take = "jdk.internal.misc.Unsafe.park ~.locks.LockSupport.park \
            ~.locks.AbstractQueuedSynchronizer$ConditionNode.block ~.ForkJoinPool.managedBlock \
            ~.locks.AbstractQueuedSynchronizer$ConditionObject.await ~.LinkedBlockingQueue.take";
        let select = "sun.nio.ch.EPoll.wait sun.nio.ch.SelectorImpl.select";
        for (top, rest, expected) in [
            (
                take,
                "org.apache.tomcat.util.threads.TaskQueue.take org.apache.tomcat.util.threads.ThreadPoolExecutor.getTask",
                "Park idle",
            ),
            (
                take,
                "~.ScheduledThreadPoolExecutor$DelayedWorkQueue.take ~.ThreadPoolExecutor.getTask",
                "Park idle",
            ),
            (take, "lib.Backlog.refill lib.Backlog.poll ~.ThreadPoolExecutor.getTask", "Park idle"),
            (take, "app.PrintQueue.take app.PrintQueue.run", "Park"),
            (take, "app.Job.run ~.ThreadPoolExecutor.runWorker", "Park"),
            ("java.lang.Object.wait", "java.util.TimerThread.mainLoop", "ObjectWait idle"),
            ("java.lang.Thread.sleep", "app.Task.run java.util.TimerThread.mainLoop", "Sleep"),
            (select, "org.apache.tomcat.util.net.NioEndpoint$Poller.run", "Native idle"),
            (select, "org.eclipse.jetty.io.ManagedSelector.nioSelect", "Native idle"),
            (select, "io.grpc.netty.shaded.io.netty.channel.nio.NioEventLoop.select", "Native idle"),
            (select, "app.Client.fetch org.xnio.nio.WorkerThread.run", "Native"),
        ] {
            assert_eq!(classified(&format!("{top} {rest}"), Held::InNative), expected, "{rest}");
        }
    }

    #[test]
    fn a_lock_of_the_programs_own_is_named() {
        let stack = "sun.misc.Unsafe.park ~.locks.LockSupport.park ~.locks.AbstractQueuedSynchronizer.acquire app.Mutex.lock";
        assert_eq!(classified(stack, Held::InJvm(Wait::GcPause)), "Lock app.Mutex");
    }
}
