//! Decides whether probes may use what a thread's `stackSize` holds without testing it.
//!
//! The test is a branch in every probe, which slows a program by several per cent. It can go only if the agent
//! hears of each thread before that thread runs the program's code.

use crate::jvm::{flags::Flags, tool};
use pprof_native::symbols;
use pprof_options::{Options, Probe};

/// For a JVM that started with the agent, once all its threads have blocks and before the probe class is initialised.
pub fn is_deserved(options: &Options) -> bool {
    // A native thread that is still attaching calls the security manager.
    suits(options)
        && !tool::facts().allows_security_manager
        && announces_every_thread()
        && is_only_native_agent()
}

/// An unsure root needs the test, to take each probe off its fast path. The JDK's own code runs on a native thread that
/// is still attaching, and on a virtual one whose mount is not yet announced.
pub fn suits(options: &Options) -> bool {
    options.probe == Probe::Fast && options.roots.is_empty() && !options.filter.names_jdk()
}

fn announces_every_thread() -> bool {
    let (Some(flags), java) = (Flags::find(), tool::facts().java_version) else { return false };
    // Otherwise a hidden thread calls the program's GC listeners. Recent JDKs have dropped the choice.
    let notifies_openly = flags.is_on("UseNotificationThread").unwrap_or(java >= 21);
    // Otherwise each virtual thread is a kernel thread, unannounced and with a stack size of -1.
    let has_carriers = java < 19 || flags.is_on("VMContinuations") == Some(true);
    notifies_openly && has_carriers
}

/// Another agent may call the program when a thread starts, before we have heard of it. The one that runs Java
/// agents does not listen to threads.
fn is_only_native_agent() -> bool {
    let ours = symbols::library_at(is_only_native_agent as fn() -> bool as usize);
    symbols::loaded_libraries().is_some_and(|libraries| {
        let mut others = libraries
            .iter()
            .filter(|&path| Some(path) != ours.as_ref() && !path.to_bytes().ends_with(b"/libinstrument.so"));
        !others.any(|path| {
            [c"Agent_OnLoad", c"JVM_OnLoad"].iter().any(|entry| symbols::exported_by(path, entry).is_some())
        })
    })
}
