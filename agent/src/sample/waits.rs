//! Tells from its stack what a thread waits for, and whether it is only waiting for work.

use super::names::Names;
use super::roles::Role;
use super::sink::{Activity, Frame};
use pprof_profile::Wait;

/// What the JVM says of a thread that uses no CPU.
pub enum Held {
    InNative,
    /// With its object's class, if that is known.
    AtMonitor(Option<String>),
    /// For this reason, unless its stack tells another.
    InJvm(Wait),
}

pub fn classify(names: &Names, frames: &[Frame], held: Held) -> Activity {
    let outwards = || frames.iter().rev().map(|frame| (names.role(frame.method), frame.method));
    let (kind, lock) = match (outwards().next().map(|(role, _)| role), held) {
        (Some(Role::ObjectWait), _) => (Wait::ObjectWait, None),
        (Some(Role::Sleep), _) => (Wait::Sleep, None),
        (Some(Role::Park), _) => parked(names, outwards()),
        (_, Held::AtMonitor(class)) => (Wait::Lock, class),
        (_, Held::InNative) => (Wait::Native, None),
        (Some(Role::AwaitsWork) | None, Held::InJvm(_)) => (Wait::Jvm, None),
        (_, Held::InJvm(kind)) => (kind, None),
    };
    let waiter = outwards().map(|(role, _)| role).find(|role| matches!(role, Role::Other | Role::AwaitsWork));
    Activity::Waiting { kind, lock: lock.map(Into::into), idle: waiter != Some(Role::Other) }
}

/// The frames below `LockSupport.park` name the synchroniser as the program knows it. The object that the thread
/// parks on would only be its private `Sync`.
fn parked(names: &Names, outwards: impl Iterator<Item = (Role, u32)>) -> (Wait, Option<String>) {
    let mut acquires = false;
    for (role, method) in outwards {
        match role {
            Role::Sleep => return (Wait::Sleep, None),
            Role::Await => break,
            Role::Acquire => acquires = true,
            Role::Park => {}
            _ => {
                let class = names.class(method);
                let own =
                    ["$Sync", "$NonfairSync", "$FairSync"].iter().find_map(|sync| class.strip_suffix(sync));
                match own.unwrap_or(&class) {
                    "java.util.concurrent.CountDownLatch" => break,
                    class if acquires || class.ends_with(".locks.StampedLock") => {
                        return (Wait::Lock, Some(class.into()));
                    }
                    _ if role == Role::Plumbing => {}
                    _ => break,
                }
            }
        }
    }
    (Wait::Park, None)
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
        let Activity::Waiting { kind, lock, idle } = classify(&names, &frames, held) else { panic!() };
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
