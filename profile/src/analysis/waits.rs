//! Tells from its stack what a thread waits for, for the agent and for the readers of other tools' recordings.

use crate::model::Wait;
use pprof_frameworks::waiting::Role;

/// What the JVM says of a thread that uses no CPU.
#[derive(Clone)]
pub enum Held {
    /// A virtual thread has left its carrier to park.
    Parked,
    InNative,
    /// With its object's class, if that is known.
    AtMonitor(Option<String>),
    /// For this reason, unless its stack tells another.
    InJvm(Wait),
}

/// The kind of wait, the lock's class, and whether a pool waits for work. `outwards` has the methods from the top down.
pub fn classify_wait(
    outwards: impl Iterator<Item = (Role, u32)> + Clone,
    class_of: impl Fn(u32) -> String,
    held: Held,
) -> (Wait, Option<String>, bool) {
    let roles = outwards.clone().map(|(role, _)| role);
    let (kind, lock) = match (roles.clone().next(), held) {
        (Some(Role::ObjectWait), _) => (Wait::ObjectWait, None),
        (Some(Role::Sleep), _) => (Wait::Sleep, None),
        (Some(Role::Park), _) | (_, Held::Parked) => parked(outwards, class_of),
        (_, Held::AtMonitor(class)) => (Wait::Lock, class),
        (_, Held::InNative) => (Wait::Native, None),
        (Some(Role::AwaitsWork) | None, Held::InJvm(_)) => (Wait::Jvm, None),
        (_, Held::InJvm(kind)) => (kind, None),
    };
    let waiter = roles.clone().find(|role| matches!(role, Role::Other | Role::MayTake | Role::AwaitsWork));
    let asks_own_queue =
        roles.clone().zip(roles.skip(1)).any(|pair| pair == (Role::MayTake, Role::AwaitsWork));
    (kind, lock, asks_own_queue || waiter.is_none_or(|role| role == Role::AwaitsWork))
}

/// The frames below `LockSupport.park` name the synchroniser as the program knows it. The object that the thread
/// parks on would only be its private `Sync`.
fn parked(
    outwards: impl Iterator<Item = (Role, u32)>,
    class_of: impl Fn(u32) -> String,
) -> (Wait, Option<String>) {
    let mut acquires = false;
    for (role, method) in outwards {
        match role {
            Role::Sleep => return (Wait::Sleep, None),
            Role::Await => break,
            Role::Acquire => acquires = true,
            Role::Park | Role::Hidden => {}
            _ => {
                let class = class_of(method);
                let own =
                    ["$Sync", "$NonfairSync", "$FairSync"].iter().find_map(|sync| class.strip_suffix(sync));
                match own.unwrap_or(&class) {
                    "java.util.concurrent.CountDownLatch" => break,
                    class if acquires || class.ends_with(".locks.StampedLock") => {
                        return (Wait::Lock, Some(class.into()));
                    }
                    // A virtual thread parks where a platform thread would block in the kernel.
                    class if class.starts_with("sun.nio.ch.") => return (Wait::Native, None),
                    _ if matches!(role, Role::Plumbing | Role::Takes) => {}
                    _ => break,
                }
            }
        }
    }
    (Wait::Park, None)
}
