//! What pprof-jvm needs from the CPU and the operating system.
pub mod launch;
