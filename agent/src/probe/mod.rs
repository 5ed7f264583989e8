//! The native half of the probes: what runs on the program's own threads, and the memory that they write.

pub mod block;
pub mod calibration;
pub mod hooks;
pub mod journal;
pub mod ledger;
pub mod roots;
pub mod shim;
mod shim_classes;
pub mod stopwatch;
pub mod strays;
pub mod trust;
pub mod virtual_threads;
pub mod workers;
