//! Finding a HotSpot JVM and talking to it from outside, with no JDK tools.

mod attach;
mod directory;
mod flags;
mod jvm;
mod names;
mod perf_data;
mod process;
mod socket;
mod thread_dump;

pub(crate) use attach::LoadingForbidden;
pub(crate) use directory::Directory;
pub(crate) use jvm::{Exited, Jvm};
pub(crate) use names::pid_of;
pub(crate) use process::Process;
pub(crate) use thread_dump::{JvmThread, Role};
