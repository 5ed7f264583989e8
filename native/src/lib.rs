//! What pprof-jvm needs from the CPU and the operating system, each with a portable fallback.

pub mod arena;
pub mod clock;
pub mod exit;
pub mod launch;
pub mod memory;
pub mod other_process;
pub mod own_descriptors;
pub mod pages;
pub mod relay;
pub mod sampling;
pub mod symbols;
pub mod thread;
